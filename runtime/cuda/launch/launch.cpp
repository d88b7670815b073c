#include "cuda/launch/launch.h"

#include "cuda/driver/memory.h"

#include <algorithm>

namespace debug_print::runtime::cuda {
namespace {

u32 next_launch_number(u32 kernel) {
  static std::mutex mutex;
  static auto& launches = *new std::unordered_map<u32, u32>;
  const std::scoped_lock lock(mutex);
  return launches[kernel]++;
}

void add_allocation(launch_plan& plan, u64 word) {
  const std::span known(plan.allocations, plan.allocation_count);
  constexpr u64 lowest_address = u64{1} << 20;
  if (word < lowest_address || word >> 57 != 0 ||
      std::ranges::any_of(known, [&](range r) { return r.first <= word && word <= r.last; }))
    return;
  const std::optional<address_range> found = readable_around(word);
  if (found && plan.allocation_count == max_allocations)
    plan.trust_views = true;
  else if (found)
    plan.allocations[plan.allocation_count++] = {found->first, found->last};
}

// Any aligned word of the arguments may be a pointer that a view is built on.
void list_allocations(launch_plan& plan, const annotated_kernel& kernel,
                      const launch_config& config) {
  // Memory that a capture allocates does not exist until the graph runs.
  plan.trust_views = config.arguments == nullptr || capturing_graph(config.stream) != nullptr;
  size_t offset = 0;
  size_t size = 0;
  for (size_t i = 0; config.arguments != nullptr && i < kernel.probed_parameters &&
                     api().cuFuncGetParamInfo(kernel.function, i, &offset, &size) == cu::success;
       ++i)
    for (size_t at = 0; at + sizeof(u64) <= size; at += sizeof(u64))
      add_allocation(plan, bit_copy<u64>(static_cast<const u8*>(config.arguments[i])[at]));
}

void launch_probe(const annotated_kernel& kernel, const launch_config& config, u32 signature) {
  const auto [x, y, z] = config.block;
  // More threads than this cost a small tensor more than they gain a large one.
  constexpr u32 threads_per_sm = 512;
  const u32 blocks = kernel.channel->multiprocessors() * threads_per_sm /
                     std::clamp(x * y * z, 64U, threads_per_sm);
  std::array<u32, 3> grid{divide_up(blocks, probe_grid_rows), probe_grid_rows, 1};
  for (int i = 0; i < 3; ++i)
    grid[static_cast<size_t>(i)] *= static_cast<u32>(
        std::max(1, attribute_of(kernel.function, cu::required_cluster_width + i)));
  // The static shared memory may have used up the default allowance.
  const int allowance = attribute_of(kernel.function, cu::max_dynamic_shared_bytes);
  if (std::cmp_less(allowance, signature))
    api().cuFuncSetAttribute(kernel.function, cu::max_dynamic_shared_bytes,
                             static_cast<int>(exit_probe_shared_bytes));
  if (api().cuLaunchKernel(kernel.function, grid[0], grid[1], grid[2], x, y, z, signature,
                           config.stream, config.arguments, config.extra) != cu::success)
    warn_once(fmt::format("the tensor parameters of {} are not dumped: it cannot be launched in "
                          "another configuration",
                          kernel.name));
}

void warn_if_too_many_registers(const annotated_kernel& kernel, const launch_config& config) {
  const u64 threads = u64{config.block[0]} * config.block[1] * config.block[2];
  if (threads > 256 && threads <= 1024 &&
      std::cmp_greater(threads, attribute_of(kernel.function, cu::max_threads_per_block)))
    warn_once(fmt::format("{} cannot run {} threads a block with {} registers each; if that is "
                          "due to its annotations, give it __launch_bounds__({})",
                          kernel.name, threads, attribute_of(kernel.function, cu::register_count),
                          threads));
}

} // namespace

bool looks_like_probe(u64 shared_bytes) {
  return shared_bytes == init_probe_shared_bytes || shared_bytes == exit_probe_shared_bytes;
}

u64 disguised(u64 shared_bytes) { return shared_bytes + (looks_like_probe(shared_bytes) ? 1 : 0); }

void launch_annotated(session& s, const annotated_kernel& kernel, const launch_config& config,
                      const std::function<void(u64 shared_bytes)>& launch) {
  warn_if_too_many_registers(kernel, config);
  launch_plan plan{};
  plan.label.kernel = kernel.number;
  plan.label.number = next_launch_number(kernel.number);
  std::ranges::copy(config.grid, plan.grid);
  std::ranges::copy(config.block, plan.block);
  plan.blocks = s.options().blocks.within(plan.grid);
  plan.threads = s.options().threads.within(plan.block);
  plan.probed = kernel.probed_parameters != 0;
  if (!plan.probed) {
    kernel.channel->announce(config.stream, plan, 0, [&] { launch(config.shared_bytes); });
    return;
  }

  list_allocations(plan, kernel, config);
  kernel.channel->announce(config.stream, plan, 1, [&] {
    launch_probe(kernel, config, init_probe_shared_bytes);
    launch(disguised(config.shared_bytes));
    launch_probe(kernel, config, exit_probe_shared_bytes);
  });
}

} // namespace debug_print::runtime::cuda
