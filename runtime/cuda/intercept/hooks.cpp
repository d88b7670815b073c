#include "cuda/intercept/hooks.h"

#include "core/writing.h"
#include "cuda/driver/driver.h"
#include "cuda/driver/loaded_objects.h"
#include "cuda/intercept/call_table.h"
#include "cuda/launch/kernels.h"
#include "jit/nvrtc_hooks.h"

#include <dlfcn.h>
#include <fmt/format.h>
#include <link.h>
#include <sys/auxv.h>

#include <algorithm>
#include <atomic>
#include <mutex>

namespace debug_print::runtime::cuda {
namespace {

// Annotated CUDA code always refers to this, so its absence from the imports means a static runtime.
constexpr std::string_view telltale = "cudaGetLastError";

std::atomic<bool> attached{false};
std::atomic<bool> awake{false};

bool is_wanted(std::string_view symbol) {
  return symbol == telltale || symbol == "dlsym" || is_hooked(symbol);
}

// A loaded object that stays loaded while we work on it.
class open_object {
public:
  explicit open_object(const loaded_object& object)
      : handle(
            dlopen(object.path.empty() ? nullptr : object.path.c_str(), RTLD_LAZY | RTLD_NOLOAD)) {}
  ~open_object() {
    if (handle != nullptr)
      dlclose(handle);
  }
  open_object(const open_object&) = delete;
  open_object& operator=(const open_object&) = delete;

  void* const handle;
};

// The function that calls to `symbol` reach, from `library` and from what it has brought in.
template <class Function> Function* find(void* library, const char* symbol) {
  static const loaded_object& program =
      *new loaded_object(object_holding(bit_copy<void*>(getauxval(AT_PHDR))));
  void* found = dlsym(library, symbol);
  // A program that is not position-independent offers its own stub as the function's address.
  if (program.holds(found))
    found = dlsym(RTLD_NEXT, symbol);
  return reinterpret_cast<Function*>(found != nullptr ? found : dlsym(RTLD_DEFAULT, symbol));
}

// A hook outlives its callers, so the library behind it must never be unloaded.
void keep_loaded(void* function) {
  Dl_info info;
  if (dladdr(function, &info) != 0)
    dlopen(info.dli_fname, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
}

// The hook that stands for `real`, or that itself if there is none left.
any_function* hook_for(const known_call& call, any_function* real,
                       const std::optional<runtime_api>& runtime) {
  // No call into the loader under this lock: our caller may hold the loader's own.
  static std::mutex mutex;
  const std::scoped_lock lock(mutex);
  for (hook& candidate : call.hooks) {
    call_target& target = candidate.target;
    if (target.real == nullptr) {
      candidate.runtime = runtime.value_or(runtime_api{});
      target = {real, runtime ? &candidate.runtime : nullptr, call.per_thread_stream};
    }
    if (candidate.function == real ||
        (target.real == real && target.per_thread_stream == call.per_thread_stream))
      return candidate.function;
  }
  warn_once(fmt::format("this process holds too many CUDA runtimes; some calls to {} will not be "
                        "seen",
                        call.name));
  return real;
}

runtime_api runtime_of(void* library) {
  return {find<int(void**, const void*)>(library, "cudaGetFuncBySymbol"),
          find<int()>(library, "cudaPeekAtLastError"), find<int()>(library, "cudaGetLastError"),
          find<int(int*)>(library, "cudaGetDevice"), find<int(int)>(library, "cudaSetDevice")};
}

// `is_sure` tells that the object's own search for a function is that from `library`.
void redirect(const loaded_object& object, void* library, bool is_sure) {
  if (object.holds(&attached))
    return;
  for (const import_slot& import : object.imports) {
    const bool is_unbound = object.holds(*import.slot);
    if (import.symbol == "dlsym") {
      // Whatever else has taken dlsym's place keeps it.
      if (is_unbound || *import.slot == reinterpret_cast<void*>(&dlsym))
        import.redirect(reinterpret_cast<void*>(dlsym_hook));
      continue;
    }
    if (!is_hooked(import.symbol) || is_ours(*import.slot))
      continue;
    void* const real = find<void>(library, import.symbol.c_str());
    if (real != nullptr && (is_sure || is_unbound || *import.slot == real))
      import.redirect(hooked_function(import.symbol, real, library));
  }
}

// Also waits for another thread that may still be relocating it.
bool is_still_loaded(const loaded_object& object) {
  Dl_info info;
  return dladdr(object.imports.front().slot, &info) != 0;
}

void warn_if_static(const module_facts& facts) {
  Dl_info info;
  if (facts.launches_wrapped || dladdr(facts.cuda_runtime, &info) == 0 ||
      base_name(info.dli_fname).starts_with("libcudart"))
    return;
  for (const loaded_object& object : loaded_objects(is_wanted))
    if (object.holds(facts.cuda_runtime) &&
        std::ranges::count(object.imports, telltale, &import_slot::symbol) == 0)
      warn_once(fmt::format("the kernels in {} print nothing, because it has a static CUDA runtime "
                            "whose launches cannot be seen; link it through debug-print, or with "
                            "the flags of `pkg-config --libs debug_print`, or with -lcudart",
                            info.dli_fname));
}

} // namespace

void hook_new_objects() {
  static std::atomic<u64> covered{0};
  const u64 loads = library_loads();
  if (covered == loads)
    return;
  end_dormancy();
  hook_all_objects();
  covered = loads;
}

void hook_all_objects() {
  for (const loaded_object& object : loaded_objects(is_wanted)) {
    const bool calls_cuda = std::ranges::any_of(object.imports, is_hooked, &import_slot::symbol);
    if (calls_cuda) {
      if (const open_object open(object); open.handle != nullptr)
        redirect(object, open.handle, true);
    } else if (!object.imports.empty() && is_still_loaded(object)) {
      redirect(object, RTLD_DEFAULT, false);
    }
  }
}

void hook_opened_library(void* library) {
  static std::atomic<u64> covered{0};
  const u64 loads = library_loads();
  const link_map* opened = nullptr;
  if (covered == loads || dlinfo(library, RTLD_DI_LINKMAP, static_cast<void*>(&opened)) != 0)
    return;
  covered = loads;
  bool has_come = false;
  for (const loaded_object& object : loaded_objects(is_wanted, [&](const loaded_object& candidate) {
         return has_come = has_come || candidate.holds(opened->l_ld);
       }))
    if (!object.imports.empty() && is_still_loaded(object))
      redirect(object, library, false);
}

void attach() {
  attached = true;
  trust_look_ups();
  for (const loaded_object& object : loaded_objects(is_wanted))
    if (!object.imports.empty() && is_still_loaded(object))
      redirect(object, RTLD_DEFAULT, false);
}

bool is_attached() { return attached; }

bool is_dormant() { return attached && !awake; }

void end_dormancy() { awake = true; }

bool is_ours(const void* address) {
  static const loaded_object& self = *new loaded_object(object_holding(&attached));
  return self.holds(address);
}

bool is_hooked(std::string_view symbol) {
  if (symbol.starts_with("nvrtc"))
    return attached && std::ranges::count(jit::nvrtc_calls(), symbol) != 0;
  return (symbol.starts_with("cu") || symbol.starts_with("__cu")) && call_named(symbol) != nullptr;
}

void* hooked_function(std::string_view symbol, void* real, void* library) {
  keep_loaded(real);
  const known_call* call = call_named(symbol);
  if (call == nullptr)
    return jit::hooked_nvrtc_function(symbol, real);
  const auto runtime = call->is_drivers() ? std::nullopt : std::optional(runtime_of(library));
  if (runtime && runtime->peek_error == nullptr)
    return real;
  return reinterpret_cast<void*>(hook_for(*call, reinterpret_cast<any_function*>(real), runtime));
}

void module_was_loaded(const module_facts& facts) {
  // Its kernels may sit at the addresses of a library that was unloaded.
  forget_kernels();
  hook_new_objects();
  if (facts.cuda_runtime != nullptr && facts.sites == nullptr)
    warn_if_static(facts);
}

} // namespace debug_print::runtime::cuda
