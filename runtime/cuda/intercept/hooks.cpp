#include "cuda/intercept/hooks.h"

#include "core/writing.h"
#include "cuda/driver/loaded_objects.h"
#include "cuda/intercept/calls.h"
#include "cuda/launch/kernels.h"

#include <dlfcn.h>
#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <mutex>

namespace debug_print::runtime::cuda {
namespace {

struct call_spec {
  std::string_view symbol;
  call_kind kind;
  bool per_thread_stream;

  bool is_drivers() const { return !symbol.starts_with("cuda") && !symbol.starts_with("__"); }
};

#define DEBUG_PRINT_SPEC(name, kind, per_thread) {#name, call_kind::kind, per_thread},
constexpr call_spec calls[] = {DEBUG_PRINT_RUNTIME_CALLS(DEBUG_PRINT_SPEC)
                                   DEBUG_PRINT_DRIVER_CALLS(DEBUG_PRINT_SPEC)};
#undef DEBUG_PRINT_SPEC

// A hook stands for one real function. There are spares, as a process may hold several runtimes.
struct hook_target {
  const call_spec* spec;
  any_function* real;
  runtime_api runtime;
};
constexpr size_t max_hooks = 3 * std::size(calls);
std::array<hook_target, max_hooks> targets;
size_t target_count = 0;

template <size_t Index> int hook(DEBUG_PRINT_WORD_PARAMETERS) {
  const hook_target& target = targets[Index];
  intercepted_call call{target.spec->kind,
                        target.spec->per_thread_stream,
                        target.real,
                        target.spec->is_drivers() ? nullptr : &target.runtime,
                        {DEBUG_PRINT_WORDS}};
  return debug_print_intercept_v1(&call);
}

constexpr auto hooks = []<size_t... Index>(std::index_sequence<Index...>) {
  return std::array<any_function*, max_hooks>{hook<Index>...};
}(std::make_index_sequence<max_hooks>());

// Annotated CUDA code always refers to this, so its absence from the imports means a static runtime.
constexpr std::string_view telltale = "cudaGetLastError";

const call_spec* spec_of(std::string_view symbol) {
  const auto* found = std::ranges::find(calls, symbol, &call_spec::symbol);
  return found == std::end(calls) ? nullptr : found;
}

bool is_wanted(std::string_view symbol) {
  return (symbol.starts_with("cu") || symbol.starts_with("__cu")) &&
         (symbol == telltale || spec_of(symbol) != nullptr);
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

// The hook that stands for the target, or its real function if there is none left.
any_function* hook_for(const hook_target& wanted) {
  keep_loaded(wanted.real);
  // No call into the loader under this lock: our caller may hold the loader's own.
  static std::mutex mutex;
  const std::scoped_lock lock(mutex);
  size_t index = 0;
  while (index < target_count &&
         (targets[index].real != wanted.real || targets[index].spec != wanted.spec))
    ++index;
  if (index == max_hooks) {
    warn_once("this process holds too many CUDA runtimes; some launches will not be seen");
    return wanted.real;
  }
  if (index == target_count)
    targets[target_count++] = wanted;
  return hooks[index];
}

void redirect(const open_object& object, const import_slot& import) {
  const call_spec* spec = spec_of(import.symbol);
  if (spec == nullptr || std::ranges::count(hooks, bit_copy<any_function*>(*import.slot)) != 0)
    return;
  const hook_target wanted{
      spec,
      object.find<any_function>(import.symbol.c_str()),
      {object.find<int(void**, const void*)>("cudaGetFuncBySymbol"),
       object.find<int()>("cudaPeekAtLastError"), object.find<int()>("cudaGetLastError"),
       object.find<int(int*)>("cudaGetDevice"), object.find<int(int)>("cudaSetDevice")}};
  if (wanted.real == nullptr)
    return;
  any_function* const replacement = hook_for(wanted);
  // Slots share pages, whose protection is lifted for a moment.
  static std::mutex mutex;
  const std::scoped_lock lock(mutex);
  import.redirect(reinterpret_cast<void*>(replacement));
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

any_function* hooked_driver_function(std::string_view name, bool per_thread_stream,
                                     any_function* real) {
  const call_spec* chosen = nullptr;
  // A symbol adds its version and its default stream to the name.
  for (const call_spec& spec : calls)
    if (spec.is_drivers() && spec.symbol.substr(0, spec.symbol.find('_')) == name &&
        (chosen == nullptr || spec.per_thread_stream == per_thread_stream))
      chosen = &spec;
  return chosen != nullptr && real != nullptr ? hook_for({chosen, real, {}}) : real;
}

void module_was_loaded(const module_facts& facts) {
  // Its kernels may sit at the addresses of a library that was unloaded.
  forget_kernels();
  hook_new_objects();
  if (facts.cuda_runtime != nullptr && facts.sites == nullptr)
    warn_if_static(facts);
}

} // namespace debug_print::runtime::cuda
