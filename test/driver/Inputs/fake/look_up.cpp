#include "state.h"

#include <dlfcn.h>

namespace {

struct version {
  std::string_view name;
  const char* symbol;
  const char* per_thread_symbol;
  int since;
};

#define FAKE_VERSION(name, suffix, since, per_thread, ...)                                         \
  version{#name, #name #suffix, #name #suffix #per_thread, since},
const version versions[] = {
    DEBUG_PRINT_DRIVER_CALLS(FAKE_VERSION)
    // One that the runtime cannot know.
    {"cuCtxSynchronize", "fake_future_synchronize", "fake_future_synchronize", 99000}};

} // namespace

extern "C" [[gnu::visibility("default")]] int fake_future_synchronize(double seconds) {
  return static_cast<int>(seconds);
}

int cuGetProcAddress_v2(const char* name, void** function, int release, u64 flags, int* /*how*/) {
  void* const self = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD);
  *function = nullptr;
  for (const version& v : versions)
    if (v.name == name && v.since <= release)
      *function = dlsym(self, flags == cu::look_up_per_thread ? v.per_thread_symbol : v.symbol);
  return cu::success;
}
