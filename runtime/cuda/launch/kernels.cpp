#include "cuda/launch/kernels.h"

#include "cuda/driver/loaded_objects.h"
#include "cuda/driver/loading.h"
#include "cuda/launch/kernel_names.h"
#include "cuda/launch/modules.h"

#include <dlfcn.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <set>

namespace debug_print::runtime::cuda {
namespace {

struct kernel_cache {
  std::mutex mutex;
  std::map<std::pair<u64, module_handle>, std::shared_ptr<const module_table>> modules;
  std::map<std::pair<u64, const void*>, std::shared_ptr<const annotated_kernel>> kernels;
  std::set<std::pair<u64, const void*>> plain; // what was met while the runtime was dormant
  std::set<const void*> library_kernels;       // handles that have been CUkernels
  std::map<std::string, launch_count> counts;
};

kernel_cache& cache() {
  static auto& instance = *new kernel_cache;
  return instance;
}

// Takes back an error that our own calls to the program's CUDA runtime have left there.
class error_state_guard {
public:
  explicit error_state_guard(const runtime_api& runtime)
      : runtime_(runtime), was_clear_(runtime.peek_error() == cu::success) {}
  ~error_state_guard() {
    if (was_clear_)
      runtime_.take_error();
  }
  error_state_guard(const error_state_guard&) = delete;
  error_state_guard& operator=(const error_state_guard&) = delete;

private:
  const runtime_api& runtime_;
  bool was_clear_;
};

// Does what the launch is about to do anyway.
void start_context(const runtime_api& runtime) {
  const error_state_guard guard(runtime);
  int device = 0;
  if (runtime.get_device(&device) == cu::success)
    runtime.set_device(device);
}

bool is_host_stub(const void* name, const runtime_api* runtime) {
  Dl_info object;
  return runtime != nullptr && dladdr(name, &object) != 0;
}

bool was_library_kernel(const void* handle) {
  const std::scoped_lock lock(cache().mutex);
  return cache().library_kernels.contains(handle);
}

function_handle function_for(const void* name, const runtime_api* runtime) {
  function_handle function = nullptr;
  if (is_host_stub(name, runtime)) {
    const error_state_guard guard(*runtime);
    void* found = nullptr;
    runtime->get_function(&found, name);
    return static_cast<function_handle>(found);
  }
  // The driver's launches take a function or a kernel, and only the former has a module.
  // compute-sanitizer reports a call that fails, so the likelier comes first.
  if (was_library_kernel(name) && api().cuKernelGetFunction(&function, name) == cu::success)
    return function;
  module_handle module = nullptr;
  if (runtime == nullptr &&
      api().cuFuncGetModule(&module, bit_copy<function_handle>(name)) == cu::success)
    return bit_copy<function_handle>(name);
  api().cuKernelGetFunction(&function, name);
  return function;
}

std::shared_ptr<const module_table> table_of(session& s, u64 context, module_handle module,
                                             bool may_lack_host_code) {
  kernel_cache& known = cache();
  {
    const std::scoped_lock lock(known.mutex);
    if (const auto found = known.modules.find({context, module}); found != known.modules.end())
      return found->second;
  }
  auto table = std::make_shared<const module_table>(open_module(s, module, may_lack_host_code));
  const std::scoped_lock lock(known.mutex);
  return known.modules[{context, module}] = std::move(table);
}

function_handle function_named(const module_table& table, module_handle module,
                               const std::string& symbol) {
  if (const auto found = table.apart.find(symbol); found != table.apart.end())
    module = found->second;
  function_handle function = nullptr;
  check(api().cuModuleGetFunction(&function, module, symbol.c_str()), "load a kernel that dumps");
  return function;
}

bool are_all_muted(session& s, const std::vector<u64>& sites) {
  const std::vector<u64> muted = s.sites().muted();
  return !sites.empty() &&
         std::ranges::all_of(sites, [&](u64 id) { return std::ranges::count(muted, id) != 0; });
}

crumb_needs crumbs_for(session& s, const annotated_kernel& kernel, std::string_view listed_places) {
  std::vector<known_place> places = decode_places(listed_places);
  const u32 trail_bytes =
      kernel.has(has_twin | holds_sites) ? trail_bytes_for(static_cast<u32>(places.size())) : 0;
  return {s.flights().add_places(std::move(places)), trail_bytes, kernel.has(has_ledger) ? 1U : 0U};
}

void load_companions(session& s, annotated_kernel& kernel, const module_table& table,
                     module_handle module, const std::string& symbol, const std::string& code) {
  if (kernel.has(has_twin))
    kernel.twin = function_named(table, module, symbol + symbols::twin);
  if (kernel.has(loses_parameters))
    warn_once(fmt::format("the tensor parameters of {} are not dumped: in a module with no host "
                          "code, their annotations cannot name device variables",
                          kernel.name));
  if (!code.empty())
    module = load_parameter_code(s, code);
  if (kernel.has(needs_before))
    kernel.before = function_named(table, module, symbol + symbols::before);
  if (kernel.has(sends_at_exit))
    kernel.after = function_named(table, module, symbol + symbols::after);
}

// CUDA gives a kernel no size of stack if it can come to a recursion, perhaps in another file. A kernel
// that has no twin may also just need none.
void allow_for_unseen_recursion(annotated_kernel& kernel, const module_table& table) {
  if (!kernel.has(calls_out) || (kernel.twin == nullptr && !kernel.has_sites_in_place) ||
      attribute_of(kernel.twin != nullptr ? kernel.twin : kernel.function, cu::local_bytes) != 0)
    return;
  stack_growth& stack = kernel.listed.stack;
  stack = {std::max({stack.factor, table.stack.factor, 1U}),
           stack.extra_bytes + table.stack.extra_bytes};
}

std::shared_ptr<const annotated_kernel> examine(session& s, u64 context, const void* name,
                                                const runtime_api* runtime, bool has_stub) {
  function_handle function = function_for(name, runtime);
  module_handle module = nullptr;
  if (function == nullptr || api().cuFuncGetModule(&module, function) != cu::success)
    return nullptr; // the launch will fail too, and say why
  const bool is_handle = !has_stub && !is_host_stub(name, runtime);
  const std::shared_ptr<const module_table> table =
      table_of(s, context, module, is_handle && may_hold_state(function));
  if (table->kernels.empty() && !table->has_sites_in_place)
    return nullptr;

  const char* symbol = "";
  check(api().cuFuncGetName(&symbol, function), "find the kernel's name");
  // A kernel of a file with no annotations may have been linked to functions that have some.
  listed_kernel listed;
  listed.entry.flags = calls_out;
  if (const auto found = table->kernels.find(symbol); found != table->kernels.end())
    listed = found->second;
  auto kernel = std::make_shared<annotated_kernel>();
  kernel->listed = listed.entry;
  kernel->has_sites_in_place = table->has_sites_in_place && kernel->has(holds_sites | calls_out);
  if (!kernel->has(dumps) && !kernel->has_sites_in_place)
    return nullptr;

  if (table->withholds_sites && kernel->has(calls_out))
    warn_once("annotations in relocatable code may print nothing where calls are not inlined, "
              "since their registers could make a launch fail; use CUDA 13, or have debug-print "
              "nvcc or debug-print clang++ compile a program for this GPU");

  kernel->function = function;
  kernel->is_named_by_handle = is_handle;
  kernel->channel = device_channel::current(s);
  kernel->name = shown_name(symbol);
  kernel->number = s.kernel_number(kernel->name);
  kernel->sites = listed.sites;
  if (s.options().follows_launches())
    kernel->crumbs = crumbs_for(s, *kernel, listed.places);
  else
    kernel->is_muted =
        are_all_muted(s, listed.sites) || (listed.sites.empty() && kernel->has(marks_waits) &&
                                           !kernel->has(dumps_parameters | calls_out));
  if (!kernel->is_muted)
    load_companions(s, *kernel, *table, module, symbol, listed.code);
  allow_for_unseen_recursion(*kernel, *table);
  const std::scoped_lock lock(cache().mutex);
  kernel->count = &cache().counts[kernel->name];
  return kernel;
}

// For a kernel that cannot be set up yet. Its launches still take their numbers.
std::shared_ptr<const annotated_kernel> muted_stand_in(function_handle function) {
  const char* symbol = "";
  api().cuFuncGetName(&symbol, function);
  auto kernel = std::make_shared<annotated_kernel>();
  kernel->is_muted = true;
  const std::scoped_lock lock(cache().mutex);
  kernel->count = &cache().counts[shown_name(symbol)];
  return kernel;
}

// Whether the program has had the driver at hand before it loaded the runtime.
bool follows_driver() {
  void* const program = dlopen(nullptr, RTLD_LAZY);
  const bool follows =
      dlsym(program, "debug_print_register_v1") == nullptr &&
      std::ranges::any_of(loaded_objects(nullptr), [](const loaded_object& object) {
        return base_name(object.path).starts_with("libcuda.so");
      });
  dlerror();
  return follows;
}

// NOLINTNEXTLINE(bugprone-throwing-static-initialization): it tells of the moment of loading
std::atomic<bool> came_late{follows_driver()};

// Whether a variable of the program's points straight at a launching function.
bool holds_unhooked_launcher() {
  void* const driver = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD);
  std::vector<void*> launchers;
  for (const std::string name : {"cuLaunchKernel", "cuLaunchKernelEx", "cuLaunchCooperativeKernel"})
    for (const char* suffix : {"", "_ptsz"})
      if (void* function = dlsym(driver, (name + suffix).c_str()))
        launchers.push_back(function);
  for (const loaded_object& object : loaded_objects(betrays_cuda_runtime))
    if (object.imports.empty() && !object.holds(&came_late) && !object.holds(launchers.front()))
      for (const std::span<void*> variables : object.variables)
        if (std::ranges::find_first_of(variables, launchers) != variables.end())
          return true;
  return false;
}

void report_unseen_kernels() {
  const guest_scope guest;
  const std::scoped_lock lock(cache().mutex);
  for (const auto& [name, count] : cache().counts) {
    constexpr const char* reason =
        "a launch through a function that dlsym found before debug_print "
        "was loaded prints nothing; use debug-print run";
    if (!count.is_awaited)
      continue;
    if (count.launches == 0)
      warn(fmt::format("the program looked up {}, but no launch of it was seen; {}", name, reason));
    else if (!count.has_handle_launch)
      warn(fmt::format("the program looked up {}, but no launch by that handle was seen; {}", name,
                       reason));
    else if (came_late || holds_unhooked_launcher())
      warn(fmt::format("launches of {} may be missing; {}", name, reason));
  }
}

std::optional<u64> context_for(const runtime_api* runtime) {
  if (const std::optional<u64> context = current_context_id(); context || runtime == nullptr)
    return context;
  start_context(*runtime);
  return current_context_id();
}

} // namespace

bool is_in_annotated_module(const void* name, const runtime_api* runtime) {
  const std::optional<u64> context = context_for(runtime);
  if (!context || name == nullptr)
    return false;
  kernel_cache& known = cache();
  if (const std::scoped_lock lock(known.mutex); known.plain.contains({*context, name}))
    return false;
  const relaxed_capture_scope relaxed;
  function_handle function = is_host_stub(name, runtime) ? nullptr : function_for(name, runtime);
  module_handle module = nullptr;
  if (function != nullptr && api().cuFuncGetModule(&module, function) == cu::success &&
      may_have_sites(module, function))
    return true;
  const std::scoped_lock lock(known.mutex);
  known.plain.emplace(*context, name);
  return false;
}

std::shared_ptr<const annotated_kernel> find_kernel(session& s, const void* name,
                                                    const runtime_api* runtime, bool has_stub) {
  const std::optional<u64> context = context_for(runtime);
  if (!context || name == nullptr)
    return nullptr;

  kernel_cache& known = cache();
  const std::pair key(*context, name);
  {
    const std::scoped_lock lock(known.mutex);
    if (const auto found = known.kernels.find(key); found != known.kernels.end())
      return found->second;
  }
  std::shared_ptr<const annotated_kernel> kernel;
  try {
    const relaxed_capture_scope relaxed;
    kernel = examine(s, *context, name, runtime, has_stub);
  } catch (const context_is_busy& busy) {
    warn_once(fmt::format("annotated kernels run without their dumps for now: {}; where kernels "
                          "wait for each other, call cudaFuncGetAttributes on each beforehand",
                          busy.what()));
    return muted_stand_in(function_for(name, runtime));
  } catch (const std::exception& error) {
    warn_once(fmt::format("annotated kernels print nothing: {}", error.what()));
  }
  const std::scoped_lock lock(known.mutex);
  return known.kernels[key] = kernel;
}

void await_launch(const annotated_kernel& kernel) {
  // Sites in place report such a launch themselves.
  if (kernel.is_muted || kernel.has_sites_in_place)
    return;
  static const pid_t owner = getpid();
  [[maybe_unused]] static const int registered = std::atexit([] {
    if (owner == getpid())
      report_unseen_kernels();
  });
  kernel.count->is_awaited = true;
}

void note_library_kernel(const void* handle) {
  const std::scoped_lock lock(cache().mutex);
  cache().library_kernels.insert(handle);
}

void trust_look_ups() { came_late = false; }

void forget_kernels() {
  kernel_cache& known = cache();
  const std::scoped_lock lock(known.mutex);
  known.kernels.clear();
  known.modules.clear();
  known.plain.clear();
}

} // namespace debug_print::runtime::cuda
