#include "scenario.h"

#include <debug_print/debug_print.h> // starts the runtime, as an annotation would
#include <dlpack/dlpack.h>

#include <map>
#include <numeric>

namespace {

std::map<std::string, void (*)()>& scenarios() {
  static std::map<std::string, void (*)()> all;
  return all;
}

const char* chosen_variant = "";

} // namespace

bool add_scenario(const char* name, void (*run)()) { return scenarios().emplace(name, run).second; }

std::string_view variant() { return chosen_variant; }

void must(int status, int line, const char* file) {
  if (status == cu::success)
    return;
  std::printf("%s:%d failed with %d\n", file, line, status);
  std::exit(1);
}

void finish(const char* step) {
  must(cudaDeviceSynchronize());
  std::printf("done: %s\n", step);
}

stream_handle new_stream() {
  stream_handle stream = nullptr;
  must(cuStreamCreate(&stream, 0));
  return stream;
}

int* ramp() {
  device_address address = 0;
  must(cuMemAlloc_v2(&address, 4 * sizeof(int)));
  int* values = bit_copy<int*>(address);
  std::iota(values, values + 4, 0);
  return values;
}

void dump(const char* name, const int* values, std::optional<stream_handle> stream, i64 count,
          i64 stride) {
  const DLTensor tensor{
      const_cast<int*>(values), {kDLCUDA, 0}, 1, {kDLInt, 32, 1}, &count, &stride, 0};
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  debug_print_tensor(&tensor, name, stream ? *stream : DEBUG_PRINT_NO_STREAM);
}

int main(int argc, char** argv) {
  std::ignore = std::setvbuf(stdout, nullptr, _IONBF, 0); // in step with stderr
  chosen_variant = argc > 2 ? argv[2] : "";
  must(cudaSetDevice(0));
  scenarios().at(argv[1])();
}
