#include "cuda/launch/allocations.h"

#include "cuda/driver/memory.h"

#include <algorithm>

namespace debug_print::runtime::cuda {
namespace {

// Calls `visit` with each aligned word, since any may be a pointer that a view is built on.
template <class Visit> void visit_words(const void* bytes, size_t size, const Visit& visit) {
  for (size_t at = 0; bytes != nullptr && at + sizeof(u64) <= size; at += sizeof(u64))
    visit(bit_copy<u64>(static_cast<const u8*>(bytes)[at]), size == sizeof(u64));
}

const void* value_in(void** extra, u64 key) {
  for (; extra != nullptr && extra[0] != nullptr; extra += 2)
    if (bit_copy<u64>(extra[0]) == key)
      return extra[1];
  return nullptr;
}

// The search for a stray pointer's neighbour is too slow for every pair of ints in a struct.
bool looks_like_pointer(u64 word, bool is_whole_parameter, u64 device_memory) {
  constexpr u64 reach = u64{1} << 40;
  return word - (device_memory - reach) < 2 * reach ||
         (is_whole_parameter && word >> 32 != 0 && word >> 47 == 0);
}

} // namespace

void list_allocations(session& s, launch_plan& plan, const annotated_kernel& kernel,
                      void** arguments, void** extra, bool is_in_graph) {
  plan.trust_views = is_in_graph;
  plan.allocation_count = 0;
  const bool has_parameters = plan.parameter_flags != 0;
  if (kernel.has(checks_views | calls_out))
    kernel.channel->note_heap();
  else if (!has_parameters)
    return;
  const auto add = [&](u64 word, bool is_whole_parameter) {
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
    else if (has_parameters && !is_in_graph &&
             looks_like_pointer(word, is_whole_parameter, kernel.channel->address()))
      s.launches().note_stray(word, distance_from_allocations(word));
  };

  size_t offset = 0;
  size_t size = 0;
  for (size_t i = 0; arguments != nullptr && i < kernel.listed.parameters &&
                     api().cuFuncGetParamInfo(kernel.function, i, &offset, &size) == cu::success;
       ++i)
    visit_words(arguments[i], size, add);
  if (const void* buffer_size = value_in(extra, cu::launch_buffer_size))
    visit_words(value_in(extra, cu::launch_buffer), *static_cast<const size_t*>(buffer_size), add);
}

void note_pointer_arguments(session& s, const annotated_kernel& kernel, u32 number,
                            void** arguments) {
  if ((s.options().trigger.active && !kernel.has(sweeps_floats)) || arguments == nullptr)
    return;
  std::vector<pointer_argument> found;
  size_t offset = 0;
  size_t size = 0;
  for (size_t i = 0; i < kernel.listed.parameters &&
                     api().cuFuncGetParamInfo(kernel.function, i, &offset, &size) == cu::success;
       ++i) {
    const u64 word = size == sizeof(u64) ? bit_copy<u64>(*static_cast<u8*>(arguments[i])) : 0;
    if (!looks_like_pointer(word, true, kernel.channel->address()))
      continue;
    if (const std::optional<allocation> memory = allocation_at(word))
      found.push_back({i, word, {memory->extent.first, memory->extent.last}});
  }
  if (!found.empty())
    s.launches().note_allocations(kernel.number, number, std::move(found));
}

} // namespace debug_print::runtime::cuda
