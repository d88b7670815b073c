// Serves a process whose annotated kernels come without host code, and so cannot register themselves.
#include "cuda/driver/driver.h"
#include "cuda/driver/loaded_objects.h"
#include "cuda/intercept/call_table.h"
#include "cuda/intercept/hooks.h"
#include "jit/attach_api.h"
#include "jit/nvrtc_hooks.h"

#include <dlfcn.h>

#include <atomic>
#include <unordered_map>

namespace debug_print::runtime::cuda {
namespace {

struct known_function {
  const char* symbol;
  bool is_wait;
};
using function_map = std::unordered_map<void*, known_function>;

// The driver has two addresses for a call: its symbol's, and the one that cuGetProcAddress gives.
void add_drivers(function_map& all) {
  void* driver = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD);
  if (driver == nullptr || loaded_driver() == nullptr)
    return;
  for (const known_call& call : known_calls())
    if (call.is_drivers())
      for (void* function : {dlsym(driver, call.symbol.c_str()), drivers_own(call)})
        all.insert({function, {call.symbol.c_str(), may_wait(call.name)}});
}

function_map hooked_functions() {
  function_map all;
  add_drivers(all);
  for (const loaded_object& object : loaded_objects(nullptr))
    if (base_name(object.path).starts_with("libnvrtc"))
      if (void* library = dlopen(object.path.c_str(), RTLD_LAZY | RTLD_NOLOAD))
        for (const char* symbol : jit::nvrtc_calls())
          all.insert({dlsym(library, symbol), {symbol, false}});
  all.erase(nullptr);
  return all;
}

void adopt(void*& pointer, const function_map& functions, bool only_waits) {
  void* real = std::atomic_ref(pointer).load(std::memory_order_relaxed);
  const auto found = real != nullptr ? functions.find(real) : functions.end();
  if (found != functions.end() && (found->second.is_wait || !only_waits))
    std::atomic_ref(pointer).compare_exchange_strong(
        real, hooked_function(found->second.symbol, real, RTLD_DEFAULT));
}

// Python never unloads one.
bool is_extension_module(const loaded_object& object) {
  return object.path.find(".cpython-") != std::string::npos || object.path.ends_with(".abi3.so");
}

} // namespace
} // namespace debug_print::runtime::cuda

using namespace debug_print::runtime::cuda; // NOLINT(google-build-using-namespace)

void debug_print_attach_v1() noexcept { attach(); }

void debug_print_adopt_v1(void** const* more, std::size_t count) noexcept {
  hook_all_objects();
  const function_map functions = hooked_functions();
  for (void** pointer : std::span(more, count))
    adopt(*pointer, functions, false);
  for (const loaded_object& object : loaded_objects(betrays_cuda_runtime, is_extension_module))
    for (const std::span<void*> variables : object.variables)
      for (void*& pointer : variables)
        adopt(pointer, functions, !object.imports.empty());
}

void* debug_print_look_up_v1(void* library, const char* symbol, const void* caller) noexcept {
  return answer_to_dlsym(library, symbol, caller);
}
