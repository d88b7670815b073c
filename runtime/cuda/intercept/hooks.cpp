#include "cuda/intercept/hooks.h"

#include "core/writing.h"
#include "cuda/driver/driver.h"
#include "cuda/driver/loaded_objects.h"
#include "cuda/intercept/call_table.h"
#include "cuda/launch/kernels.h"

#include <dlfcn.h>
#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <mutex>

namespace debug_print::runtime::cuda {
namespace {

// Annotated CUDA code always refers to this, so its absence from the imports means a static runtime.
constexpr std::string_view telltale = "cudaGetLastError";

bool is_wanted(std::string_view symbol) {
  return (symbol.starts_with("cu") || symbol.starts_with("__cu")) &&
         (symbol == telltale || call_named(symbol) != nullptr);
}

// A loaded object that stays loaded while we work on it.
class open_object {
public:
  explicit open_object(const loaded_object& object)
      : object_(object), handle_(dlopen(object.path.empty() ? nullptr : object.path.c_str(),
                                        RTLD_LAZY | RTLD_NOLOAD)) {}
  ~open_object() {
    if (handle_ != nullptr)
      dlclose(handle_);
  }
  open_object(const open_object&) = delete;
  open_object& operator=(const open_object&) = delete;

  bool is_open() const { return handle_ != nullptr; }

  // The function that the object's calls to `symbol` reach.
  template <class Function> Function* find(const char* symbol) const {
    void* found = dlsym(handle_, symbol);
    const auto address = reinterpret_cast<u64>(found);
    // A program that is not position-independent offers its own stub as the function's address.
    if (object_.first <= address && address <= object_.last)
      found = dlsym(RTLD_NEXT, symbol);
    return reinterpret_cast<Function*>(found != nullptr ? found : dlsym(RTLD_DEFAULT, symbol));
  }

private:
  const loaded_object& object_;
  void* handle_;
};

// A hook outlives its callers, so the library behind it must never be unloaded.
void keep_loaded(any_function* function) {
  Dl_info info;
  if (dladdr(reinterpret_cast<void*>(function), &info) != 0)
    dlopen(info.dli_fname, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
}

// The hook that stands for `real`, or that itself if there is none left.
any_function* hook_for(const known_call& call, any_function* real,
                       const std::optional<runtime_api>& runtime) {
  keep_loaded(real);
  // No call into the loader under this lock: our caller may hold the loader's own.
  static std::mutex mutex;
  const std::scoped_lock lock(mutex);
  for (hook& candidate : call.hooks) {
    call_target& target = candidate.target;
    if (target.real == nullptr) {
      candidate.runtime = runtime.value_or(runtime_api{});
      target = {real, runtime ? &candidate.runtime : nullptr, call.per_thread_stream};
    }
    if (target.real == real && target.per_thread_stream == call.per_thread_stream)
      return candidate.function;
  }
  warn_once(fmt::format("this process holds too many CUDA runtimes; some calls to {} will not be "
                        "seen",
                        call.name));
  return real;
}

runtime_api runtime_of(const open_object& object) {
  return {object.find<int(void**, const void*)>("cudaGetFuncBySymbol"),
          object.find<int()>("cudaPeekAtLastError"), object.find<int()>("cudaGetLastError"),
          object.find<int(int*)>("cudaGetDevice"), object.find<int(int)>("cudaSetDevice")};
}

void redirect(const open_object& object, const import_slot& import) {
  const known_call* call = call_named(import.symbol);
  if (call == nullptr ||
      std::ranges::count(call->hooks, bit_copy<any_function*>(*import.slot), &hook::function) != 0)
    return;
  any_function* const real = object.find<any_function>(import.symbol.c_str());
  if (real == nullptr)
    return;
  any_function* const replacement =
      hook_for(*call, real, call->is_drivers() ? std::nullopt : std::optional(runtime_of(object)));
  import.redirect(reinterpret_cast<void*>(replacement));
}

// Versions of a call differ in their parameters, and only the driver knows which one it gave out.
bool is_implemented_by(const known_call& call, const void* function) {
  void* found = nullptr;
  return api().cuGetProcAddress(call.name, &found, call.since,
                                call.per_thread_stream ? cu::look_up_per_thread
                                                       : cu::look_up_legacy,
                                nullptr) == cu::success &&
         found == function;
}

void warn_if_static(const module_facts& facts) {
  const auto address = reinterpret_cast<u64>(facts.cuda_runtime);
  Dl_info info;
  if (facts.launches_wrapped || dladdr(facts.cuda_runtime, &info) == 0 ||
      base_name(info.dli_fname).starts_with("libcudart"))
    return;
  for (const loaded_object& object : loaded_objects(is_wanted))
    if (object.first <= address && address <= object.last &&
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
  for (const loaded_object& object : loaded_objects(is_wanted)) {
    if (object.imports.empty())
      continue;
    if (const open_object open(object); open.is_open())
      for (const import_slot& import : object.imports)
        redirect(open, import);
  }
  covered = loads;
}

void* hooked_driver_function(std::string_view name, void* real) {
  if (real == nullptr || loaded_driver() == nullptr)
    return real;
  for (const known_call& call : known_calls())
    if (call.is_drivers() && call.name == name && is_implemented_by(call, real))
      return reinterpret_cast<void*>(
          hook_for(call, reinterpret_cast<any_function*>(real), std::nullopt));
  return real;
}

void module_was_loaded(const module_facts& facts) {
  // Its kernels may sit at the addresses of a library that was unloaded.
  forget_kernels();
  hook_new_objects();
  if (facts.cuda_runtime != nullptr && facts.sites == nullptr)
    warn_if_static(facts);
}

} // namespace debug_print::runtime::cuda
