#include "cuda/launch/kernels.h"

#include "cuda/launch/kernel_names.h"

#include <dlfcn.h>

#include <cstdlib>

namespace debug_print::runtime::cuda {
namespace {

// By the key of a kernel's name, what its marker says; see detail/device/thread_dump.h.
using module_markers = std::map<u64, u32>;

struct kernel_cache {
  std::mutex mutex;
  std::map<std::pair<u64, module_handle>, module_markers> modules;
  std::map<std::pair<u64, const void*>, std::shared_ptr<const annotated_kernel>> kernels;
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

function_handle function_for(const void* name, const runtime_api* runtime) {
  function_handle function = nullptr;
  Dl_info object;
  if (runtime != nullptr && dladdr(name, &object) != 0) {
    const error_state_guard guard(*runtime);
    void* found = nullptr;
    runtime->get_function(&found, name);
    return static_cast<function_handle>(found);
  }
  // The driver's launches take a function or a kernel, and only the former has a module.
  module_handle module = nullptr;
  if (runtime == nullptr &&
      api().cuFuncGetModule(&module, bit_copy<function_handle>(name)) == cu::success)
    return bit_copy<function_handle>(name);
  api().cuKernelGetFunction(&function, name);
  return function;
}

std::optional<u64> global_named(module_handle module, const std::string& name) {
  u64 address = 0;
  size_t size = 0;
  if (api().cuModuleGetGlobal(&address, &size, module, name.c_str()) != cu::success)
    return std::nullopt;
  return address;
}

module_markers read_markers(module_handle module) {
  unsigned count = 0;
  check(api().cuModuleGetFunctionCount(&count, module), "list a module's kernels");
  std::vector<function_handle> functions(count);
  check(api().cuModuleEnumerateFunctions(functions.data(), count, module),
        "list a module's kernels");
  module_markers markers;
  for (function_handle function : functions) {
    const char* mangled = "";
    api().cuFuncGetName(&mangled, function);
    constexpr std::string_view prefix = "21debug_print_marker_v1ILm";
    const size_t start = std::string_view(mangled).find(prefix);
    if (start == std::string_view::npos)
      continue;
    char* rest = nullptr;
    const u64 key = std::strtoull(mangled + start + prefix.size(), &rest, 10);
    const auto parameters =
        static_cast<u32>(std::strtoul(rest + std::size("ELi") - 1, nullptr, 10));
    // Files that are linked together may each have one.
    u32& known = markers[key];
    known = known == 0 || parameters == 0 ? known + parameters : std::min(known, parameters);
  }
  return markers;
}

// The first time, this also binds the module to the channel.
module_markers markers_of(session& s, u64 context, module_handle module) {
  kernel_cache& known = cache();
  {
    const std::scoped_lock lock(known.mutex);
    if (const auto found = known.modules.find({context, module}); found != known.modules.end())
      return found->second;
  }
  const module_markers markers = read_markers(module);
  if (!markers.empty()) {
    const std::optional<u64> variable = global_named(module, "debug_print_channel_v1");
    if (!variable)
      throw std::runtime_error("the device linker removed their sites; build without -dlto");
    device_channel::current(s)->bind(*variable);
  }
  const std::scoped_lock lock(known.mutex);
  return known.modules[{context, module}] = markers;
}

// A site needs a stack. CUDA reports none for a kernel with recursion, but counts its registers.
bool is_too_small_for_a_site(function_handle function) {
  return attribute_of(function, cu::local_bytes) == 0 &&
         attribute_of(function, cu::register_count) < 32;
}

std::shared_ptr<const annotated_kernel> examine(session& s, u64 context, function_handle function) {
  module_handle module = nullptr;
  if (function == nullptr || api().cuFuncGetModule(&module, function) != cu::success)
    return nullptr; // the launch will fail too, and say why
  const module_markers markers = markers_of(s, context, module);
  if (markers.empty())
    return nullptr;

  const char* symbol = "";
  check(api().cuFuncGetName(&symbol, function), "find the kernel's name");
  const std::string mangled(without_file_tag(symbol));
  const std::string name = short_kernel_name(mangled);
  const std::string_view own_name = std::string_view(name).substr(name.rfind(':') + 1);
  const auto marker = markers.find(hash_text(own_name.data(), own_name.size()));
  // A name that could not be demangled may be any.
  if (marker == markers.end() && !markers.contains(0) && !name.starts_with("_Z"))
    return nullptr;
  if (marker == markers.end() && is_too_small_for_a_site(function))
    return nullptr;
  // An overload may have no probe. Probing it would run it, so its variable has the last word. That
  // has no tag of its file, so for a kernel that has one, it may belong to a namesake.
  const bool has_probe = marker != markers.end() && marker->second != 0 && mangled == symbol &&
                         global_named(module, probe_marker_of(mangled));
  return std::make_shared<const annotated_kernel>(
      annotated_kernel{function, device_channel::current(s), name, s.kernel_number(name),
                       has_probe ? marker->second : 0});
}

} // namespace

std::shared_ptr<const annotated_kernel> find_kernel(session& s, const void* name,
                                                    const runtime_api* runtime) {
  std::optional<u64> context = current_context_id();
  if (!context && runtime != nullptr) {
    start_context(*runtime);
    context = current_context_id();
  }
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
    kernel = examine(s, *context, function_for(name, runtime));
  } catch (const std::exception& error) {
    warn_once(fmt::format("annotated kernels print nothing: {}", error.what()));
  }
  const std::scoped_lock lock(known.mutex);
  return known.kernels[key] = kernel;
}

void forget_kernels() {
  kernel_cache& known = cache();
  const std::scoped_lock lock(known.mutex);
  known.kernels.clear();
  known.modules.clear();
}

} // namespace debug_print::runtime::cuda
