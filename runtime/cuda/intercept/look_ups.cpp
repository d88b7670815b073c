// The calls that give the program a pointer to a function of CUDA's.
#include "cuda/driver/driver.h"
#include "cuda/driver/loaded_objects.h"
#include "cuda/intercept/call_table.h"
#include "cuda/intercept/handlers.h"
#include "cuda/intercept/hooks.h"

#include <dlfcn.h>

namespace debug_print::runtime::cuda {
namespace {

// Versions of a call differ in their parameters, and only the driver knows which one it gave out.
void* hooked_driver_function(std::string_view name, void* real) {
  if (real == nullptr || loaded_driver() == nullptr)
    return real;
  for (const known_call& call : known_calls())
    if (call.is_drivers() && call.name == name && drivers_own(call) == real)
      return hooked_function(call.symbol, real, RTLD_DEFAULT);
  return real;
}

// cuGetProcAddress_v2, for a CUDA runtime.
int look_up_waits(const char* name, void** function, int release, u64 flags, int* outcome) {
  const int status = api().cuGetProcAddress(name, function, release, flags, outcome);
  if (status != cu::success)
    return status;
  if (may_wait(name))
    *function = hooked_driver_function(name, *function);
  else if (*function == drivers_own(*call_named("cuGetProcAddress_v2")))
    *function = reinterpret_cast<void*>(look_up_waits);
  return status;
}

void* hook_for_caller(void* library, std::string_view symbol, const void* caller) {
  const loaded_object asker = object_holding(caller, betrays_cuda_runtime);
  if (base_name(asker.path).starts_with("libcuda.so"))
    return nullptr;
  void* const real = dlsym(library, std::string(symbol).c_str());
  if (real == nullptr)
    return nullptr;
  if (asker.imports.empty() || !symbol.starts_with("cuGetProcAddress"))
    return hooked_function(symbol, real, library);
  return is_attached() && symbol.ends_with("_v2") && loaded_driver() != nullptr
             ? reinterpret_cast<void*>(look_up_waits)
             : nullptr;
}

} // namespace

void look_up(intercepted_call& call, const char* name, void** function) {
  if (call.forward() == cu::success)
    *function = hooked_driver_function(name, *function);
}

void* drivers_own(const known_call& call) {
  void* found = nullptr;
  const u64 flags = call.per_thread_stream ? cu::look_up_per_thread : cu::look_up_legacy;
  return api().cuGetProcAddress(call.name, &found, call.since, flags, nullptr) == cu::success
             ? found
             : nullptr;
}

bool may_wait(std::string_view drivers_call) {
  return drivers_call.ends_with("Synchronize") || drivers_call.starts_with("cuMemcpy");
}

void* answer_to_dlsym(void* library, const char* symbol, const void* caller) noexcept {
  // An allocator that is starting asks for others, and must not be called.
  if (library == RTLD_NEXT || (library == RTLD_DEFAULT && !is_hooked(symbol)))
    return nullptr;
  // Under `debug-print run`, the runtime's own look-ups come here too.
  if (is_ours(caller))
    return nullptr;
  if (library != RTLD_DEFAULT)
    hook_opened_library(library);
  void* const hook = is_hooked(symbol) ? hook_for_caller(library, symbol, caller) : nullptr;
  if (hook != nullptr)
    dlerror(); // as a dlsym that succeeds leaves none
  return hook;
}

void* dlsym_hook(void* library, const char* symbol) noexcept {
  if (void* hook = answer_to_dlsym(library, symbol, __builtin_return_address(0)))
    return hook;
  // A jump, not a call: dlsym searches from where it would return to.
  return dlsym(library, symbol);
}

} // namespace debug_print::runtime::cuda
