#include "cuda/launch/modules.h"

#include "cuda/driver/loading.h"
#include "cuda/driver/stack.h"
#include "cuda/launch/kernel_names.h"

#include <algorithm>

namespace debug_print::runtime::cuda {
namespace {

// What release 0.1 had in place of an anchor.
constexpr std::string_view released_anchor = "debug_print_marker_v1";

// In the names of the kernels that come with the library for dynamic parallelism.
constexpr std::string_view device_runtime = "cuda_device_runtime";

struct global_variable {
  u64 address = 0;
  size_t size = 0;
};

std::optional<global_variable> global_named(module_handle module, const std::string& name) {
  global_variable found;
  if (api().cuModuleGetGlobal(&found.address, &found.size, module, name.c_str()) != cu::success)
    return std::nullopt;
  return found;
}

std::vector<std::string> kernel_symbols(module_handle module) {
  unsigned count = 0;
  check(api().cuModuleGetFunctionCount(&count, module), "list a module's kernels");
  std::vector<function_handle> functions(count);
  check(api().cuModuleEnumerateFunctions(functions.data(), count, module),
        "list a module's kernels");
  std::vector<std::string> all;
  for (function_handle function : functions) {
    const char* symbol = "";
    api().cuFuncGetName(&symbol, function);
    all.emplace_back(symbol);
  }
  return all;
}

bool add_table(session& s, module_table& table, module_handle module, const std::string& name) {
  const std::optional<global_variable> found = global_named(module, name);
  if (found)
    table.add(device_channel::current(s)->read(found->address, found->size));
  return found.has_value();
}

void bind(session& s, module_handle module, bool has_sites_in_place) {
  const std::optional<global_variable> state = global_named(module, symbols::state);
  if (!state)
    throw std::runtime_error("the device linker removed their sites; build without -dlto");
  device_channel::current(s)->bind(state->address, has_sites_in_place);
}

// The kernels are forgotten whenever any module is unloaded, so these are kept apart from them.
struct apart_modules {
  std::mutex mutex;
  std::map<std::tuple<u64, module_handle, size_t>, module_handle> by_origin; // and image's hash
  std::map<module_handle, module_handle> origins;
};

apart_modules& all_apart() {
  static auto& instance = *new apart_modules;
  return instance;
}

void load_apart(session& s, module_table& table, module_handle origin) {
  const std::string image = std::exchange(table.apart_image, {});
  apart_modules& all = all_apart();
  const std::scoped_lock lock(all.mutex);
  module_handle& module =
      all.by_origin[{current_context_id().value_or(0), origin, std::hash<std::string>()(image)}];
  if (module == nullptr)
    module = load_module(image.data(), "load the kernels that dump");
  all.origins[module] = origin;
  bind(s, module, false);
  for (std::string& symbol : kernel_symbols(module))
    table.apart.emplace(std::move(symbol), module);
}

void warn_of_device_launches(const module_table& table, bool launches_from_device) {
  for (const auto& [symbol, kernel] : table.kernels) {
    if ((kernel.entry.flags & (has_twin | dumps_parameters)) == 0)
      continue;
    if ((kernel.entry.flags & named_by_device_code) != 0)
      warn_once(fmt::format("{} prints nothing when the device launches it", shown_name(symbol)));
    else if (launches_from_device) // perhaps from another file
      warn_once("the program uses CUDA's device runtime; a kernel prints nothing when the device "
                "launches it");
  }
}

} // namespace

module_table open_module(session& s, module_handle module, bool may_lack_host_code) {
  module_table table;
  bool has_anchor = false;
  bool launches_from_device = false;
  for (const std::string& symbol : kernel_symbols(module)) {
    const auto holds = [&](std::string_view part) { return symbol.find(part) != symbol.npos; };
    if (holds(released_anchor))
      throw std::runtime_error("release 0.1 of debug_print built them; rebuild them");
    if (holds(symbols::anchor) && !add_table(s, table, module, symbol + symbols::table_suffix))
      throw std::runtime_error("they were compiled for link-time optimization; build annotated "
                               "files without -dlto or -foffload-lto");
    table.has_sites_in_place = table.has_sites_in_place || holds(symbols::anchor_without_table);
    launches_from_device = launches_from_device || holds(device_runtime);
    has_anchor = has_anchor || holds(symbols::anchor) || holds(symbols::anchor_without_table);
  }
  if (!has_anchor && may_lack_host_code)
    add_table(s, table, module, symbols::lone_table);

  warn_of_device_launches(table, launches_from_device);
  // What can fail comes first, so that sites in place do not run in launches that are not followed.
  if (!table.apart_image.empty())
    load_apart(s, table, module);
  if (const std::string obstacle = make_stack_for(table.stack, true); !obstacle.empty())
    throw std::runtime_error(obstacle);
  if (table.has_sites_in_place || std::ranges::any_of(table.kernels, [](const auto& listed) {
        return (listed.second.entry.flags & dumps) != 0;
      }))
    bind(s, module, table.has_sites_in_place);
  return table;
}

module_handle origin_of(module_handle module) {
  apart_modules& all = all_apart();
  const std::scoped_lock lock(all.mutex);
  const auto found = all.origins.find(module);
  return found != all.origins.end() ? found->second : module;
}

bool may_hold_state(function_handle function) {
  return std::cmp_greater_equal(attribute_of(function, cu::constant_bytes), sizeof(module_state));
}

bool may_have_sites(module_handle module, function_handle function) {
  return (may_hold_state(function) && global_named(module, symbols::state)) ||
         std::ranges::any_of(kernel_symbols(module), [](const std::string& symbol) {
           return symbol.find("debug_print_") != std::string::npos;
         });
}

module_handle load_parameter_code(session& s, const std::string& code) {
  module_handle module = load_module(code.c_str(), "load the kernels for their parameters");
  bind(s, module, false);
  return module;
}

} // namespace debug_print::runtime::cuda
