// Asks PyTorch for its current stream, with no link-time tie to it.
#include <debug_print/adapters/torch.h>
#include <dlfcn.h>

#include <cstdint>
#include <exception>

namespace {

// Has the layout of c10::cuda::CUDAStream.
struct torch_stream {
  std::int8_t device_type;
  std::int8_t device;
  std::int64_t id;
};

} // namespace

bool debug_print_torch_stream_v1(int device, CUstream_st** stream) noexcept {
  void* library = dlopen("libc10_cuda.so", RTLD_LAZY | RTLD_NOLOAD);
  if (library == nullptr)
    return false;
  const auto current = reinterpret_cast<torch_stream (*)(signed char)>(
      dlsym(library, "_ZN3c104cuda20getCurrentCUDAStreamEa"));
  const auto handle_of = reinterpret_cast<CUstream_st* (*)(const torch_stream*)>(
      dlsym(library, "_ZNK3c104cuda10CUDAStream6streamEv"));
  dlclose(library);
  if (current == nullptr || handle_of == nullptr)
    return false;
  try {
    const torch_stream found = current(static_cast<signed char>(device));
    *stream = handle_of(&found);
    return true;
  } catch (const std::exception&) {
    return false;
  }
}
