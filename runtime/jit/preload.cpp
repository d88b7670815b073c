// What `debug-print run` preloads. It attaches the runtime to a process once that has loaded CUDA.
//
// It enters every program that the command starts, so it needs no C++ library, whose copy the program
// must be free to choose, and it allocates nothing, since allocators call dlsym as they start.
#include "attach_api.h"

#include <dlfcn.h>
#include <link.h>

#include <atomic>
#include <climits>
#include <cstdio>
#include <cstring>

namespace {

using finder = void*(void*, const char*);

#ifdef __x86_64__
constexpr const char* first_glibc = "GLIBC_2.2.5";
#else
constexpr const char* first_glibc = "GLIBC_2.17";
#endif

std::atomic<decltype(&debug_print_look_up_v1)> look_up{nullptr};

finder* next_dlsym() {
  static std::atomic<finder*> next{nullptr};
  if (next == nullptr)
    next = reinterpret_cast<finder*>(dlvsym(RTLD_NEXT, "dlsym", first_glibc));
  return next;
}

int is_cudas(dl_phdr_info* object, size_t /*size*/, void* /*data*/) {
  return static_cast<int>(std::strstr(object->dlpi_name, "libcuda.so") != nullptr ||
                          std::strstr(object->dlpi_name, "libcudart.so") != nullptr ||
                          std::strstr(object->dlpi_name, "libnvrtc") != nullptr);
}

// The program's own copy, if it has one.
void* load_runtime() {
  constexpr const char* name = "libdebug_print.so.1";
  if (void* loaded = dlopen(name, RTLD_LAZY | RTLD_NOLOAD))
    return loaded;
  Dl_info self{};
  dladdr(reinterpret_cast<void*>(&load_runtime), &self);
  char path[PATH_MAX];
  std::snprintf(path, sizeof path, "%.*s/../%s",
                static_cast<int>(std::strrchr(self.dli_fname, '/') - self.dli_fname),
                self.dli_fname, name);
  void* runtime = dlopen(path, RTLD_LAZY);
  if (runtime == nullptr)
    std::fprintf(stderr, "debug_print: kernels will print nothing: %s\n", dlerror());
  return runtime;
}

__attribute__((constructor)) void attach_if_needed() {
  // Threads that race here all attach: one that waited could be holding the loader's lock.
  static std::atomic<bool> is_settled{false};
  static thread_local bool is_attaching = false;
  if (is_settled || is_attaching || dl_iterate_phdr(is_cudas, nullptr) == 0)
    return;
  is_attaching = true;
  void* runtime = load_runtime();
  if (void* attach =
          runtime != nullptr ? next_dlsym()(runtime, "debug_print_attach_v1") : nullptr) {
    reinterpret_cast<decltype(&debug_print_attach_v1)>(attach)();
    look_up = reinterpret_cast<decltype(&debug_print_look_up_v1)>(
        next_dlsym()(runtime, "debug_print_look_up_v1"));
  }
  dlerror();
  is_settled = true;
}

} // namespace

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): glibc's are reserved
extern "C" __attribute__((visibility("default"))) void* dlsym(void* library,
                                                              const char* symbol) noexcept {
  if (library != RTLD_NEXT && (library != RTLD_DEFAULT || std::strncmp(symbol, "cu", 2) == 0 ||
                               std::strncmp(symbol, "nvrtc", std::strlen("nvrtc")) == 0)) {
    attach_if_needed();
    if (auto* const ask = look_up.load())
      if (void* hook = ask(library, symbol, __builtin_return_address(0)))
        return hook;
  }
  // A jump, not a call: dlsym searches from where it would return to.
  return next_dlsym()(library, symbol);
}
