#include "cuda/launch/launch.h"

#include "cuda/driver/loading.h"
#include "cuda/driver/stack.h"
#include "cuda/launch/allocations.h"

#include <algorithm>

namespace debug_print::runtime::cuda {
namespace {

bool can_dump(session& s, const annotated_kernel& kernel, u32 number, stream_handle stream) {
  // A replay has a number of its own, which the device counts.
  const activity state = s.choices().state();
  const bool is_picked = state == activity::dumping && s.options().launches.passes(number);
  const bool may_dump =
      !kernel.is_muted && state != activity::disabled &&
      (is_picked || s.options().follows_launches() || capturing_graph(stream) != nullptr);
  // A replay that is filtered out runs the plain code too, and so reaches no site.
  if (may_dump && !(s.options().launches.active && capturing_graph(stream) != nullptr))
    return true;
  std::call_once(kernel.first_filtered_launch, [&] {
    for (const u64 site : kernel.sites)
      s.sites().mark_reached(site);
  });
  return may_dump;
}

// A function that is called by pointer or from another file has one symbol, which holds its sites.
void warn_if_too_many_registers(const annotated_kernel& kernel, u64 threads) {
  if (threads > 256 && threads <= 1024 &&
      std::cmp_greater(threads, attribute_of(kernel.function, cu::max_threads_per_block)))
    warn_once(fmt::format("{} cannot run {} threads a block with {} registers each; if that is "
                          "due to annotations in the functions that it calls, compile those with "
                          "-maxrregcount=64",
                          kernel.name, threads, attribute_of(kernel.function, cu::register_count)));
}

void warn_if_serialised(const annotated_kernel& kernel, const launch_config& config, u32 number) {
  if (config.sets(cu::launch_programmatic_serialization) || kernel.has(triggers_dependents))
    std::call_once(kernel.first_serialised_launch, [&] {
      warn(fmt::format("launch {} of {} was serialised, as is each that may dump: it does not "
                       "overlap with its neighbours in a programmatic dependent launch, which can "
                       "hide a race between them",
                       number, kernel.name));
    });
}

// Sites in place run whatever comes of it, so their stack is made as soon as it can be.
std::string obstacle_to_stack(const annotated_kernel& kernel, stream_handle stream) try {
  return make_stack_for(kernel.listed.stack, kernel.has_sites_in_place && capture_id(stream));
} catch (const context_is_busy& busy) {
  return busy.what();
}

// The device could give such a node other arguments, and the kernels around it would keep the old.
bool can_dump_parameters(const annotated_kernel& kernel, const launch_config& config) {
  if (!kernel.has(dumps_parameters) || kernel.is_muted)
    return false;
  if (!config.sets(cu::launch_device_updatable))
    return true;
  warn_once(fmt::format("the tensor parameters of {} are not dumped in a device-updatable node",
                        kernel.name));
  return false;
}

void dump_parameters(const annotated_kernel& kernel, const launch_config& config,
                     const launch_plan& plan, moment when) {
  int status = cu::success;
  if (const kernel_node own = parameter_launch(kernel, plan, when); own.function != nullptr)
    status = launch_node({own.function, own.grid, own.block, 0, config.arguments, config.extra},
                         config.stream);
  if (status == cu::success && kernel.has(when == moment::init ? scans_at_init : scans_at_exit))
    status = kernel.channel->launch_scan(config.stream, plan, when);
  if (status != cu::success && std::ranges::count(cu::fatal_errors, status) == 0)
    warn_once(fmt::format("the tensor parameters of {} were not dumped: {}", kernel.name,
                          error_name(status)));
}

} // namespace

u64 threads_of(const launch_plan& plan) {
  return u64{plan.block[0]} * plan.block[1] * plan.block[2];
}

void plan_dimensions(launch_plan& plan, const option_values& options,
                     const annotated_kernel& kernel, dimensions grid, dimensions block) {
  // With __block_size__, a launch may leave the block out, and count clusters.
  const table_entry& fixed = kernel.listed;
  for (size_t i = 0; i < 3; ++i) {
    plan.grid[i] = grid[i] * (kernel.has(grid_counts_clusters) ? fixed.cluster[i] : 1);
    plan.block[i] = fixed.block[i] != 0 ? fixed.block[i] : block[i];
  }
  plan.blocks = options.blocks.within(plan.grid);
  plan.threads = options.threads.within(plan.block);
  plan.crumbs = kernel.crumbs;
}

kernel_node parameter_launch(const annotated_kernel& kernel, const launch_plan& plan, moment when) {
  // More threads than this cost a small tensor more than they gain a large one.
  constexpr u64 threads_per_sm = 512;
  const u64 blocks = kernel.has(when == moment::init ? sends_at_init : sends_at_exit)
                         ? kernel.channel->multiprocessors() * threads_per_sm /
                               std::clamp<u64>(threads_of(plan), 64, threads_per_sm)
                         : 1;
  // An extent may name blockDim.
  return {when == moment::init ? kernel.before : kernel.after,
          {static_cast<u32>(blocks), 1, 1},
          std::to_array(plan.block),
          0,
          nullptr,
          nullptr};
}

int launch_annotated(session& s, const annotated_kernel& kernel, const launch_config& config,
                     const std::function<int()>& own_call) {
  const u32 number = kernel.count->launches++;
  const bool is_wanted = can_dump(s, kernel, number, config.stream);
  if (!is_wanted && !kernel.has_sites_in_place)
    return own_call();

  s.launches().note_launch(kernel.name, number);
  launch_plan plan{};
  plan.label.kernel = kernel.number;
  plan.label.number = number;
  plan_dimensions(plan, s.options(), kernel, config.grid, config.block);
  plan.needs_markers = kernel.has_sites_in_place || config.sets(cu::launch_device_updatable);
  plan.crumbs = is_wanted ? plan.crumbs : crumb_needs{};
  if (kernel.has_sites_in_place)
    warn_if_too_many_registers(kernel, threads_of(plan));
  if (is_wanted && can_dump_parameters(kernel, config))
    plan.parameter_flags = kernel.listed.flags & dumps_parameters;
  if (is_wanted)
    list_allocations(s, plan, kernel, config.arguments, config.extra,
                     plan.parameter_flags != 0 && capturing_graph(config.stream) != nullptr);

  if (is_wanted && kernel.has(has_twin))
    note_pointer_arguments(s, kernel, number, config.arguments);
  function_handle twin = is_wanted ? kernel.twin : nullptr;
  plan.starts_early = twin != nullptr && kernel.has(twin_awaits_marker) &&
                      plan.parameter_flags == 0 && config.attributes.empty() &&
                      !config.is_cooperative;
  std::string obstacle = obstacle_to_stack(kernel, config.stream);
  int status = cu::success;
  kernel.channel->announce(config.stream, plan, [&] {
    if (plan.parameter_flags != 0)
      dump_parameters(kernel, config, plan, moment::init);
    if (twin != nullptr && obstacle.empty())
      obstacle = prepare_twin(kernel.function, twin, config, threads_of(plan));
    if (twin != nullptr && obstacle.empty())
      if (const int failure = launch_twin(twin, config, plan.starts_early); failure != cu::success)
        obstacle = fmt::format("the launch of its twin failed with {}", error_name(failure));
    // If the launch is at fault, this fails too, and leaves the error where the program looks for it.
    if (twin == nullptr || !obstacle.empty())
      status = own_call();
    if (plan.parameter_flags != 0 && status == cu::success)
      dump_parameters(kernel, config, plan, moment::exit);
  });
  if (status == cu::success && !obstacle.empty())
    warn_once(fmt::format(
        "{} {}: {}", kernel.name,
        kernel.has_sites_in_place ? "may fail or miss dumps" : "ran without its dumps", obstacle));
  if (status == cu::success)
    warn_if_serialised(kernel, config, number);
  if (status == cu::success && is_wanted && obstacle.empty() && kernel.has(sweeps_floats) &&
      s.options().trigger.active)
    s.sites().add_trigger_counts({.on_device = 1U << checked_values});
  return status;
}

} // namespace debug_print::runtime::cuda
