#include "process/launch_book.h"

#include <fmt/format.h>

namespace debug_print::runtime {
namespace {

std::string place_in(range allocation, u64 address) {
  return fmt::format("allocation={} bytes, offset={}", allocation.last - allocation.first + 1,
                     address - allocation.first);
}

} // namespace

u32 launch_book::note_captured(u32 number, u64 capture_id) {
  const std::scoped_lock lock(mutex_);
  const auto [entry, is_new] = graphs_.emplace(capture_id, graph_count_);
  graph_count_ += is_new ? 1 : 0;
  captured_.push_back({number, entry->second});
  // The ids grow, so the lowest is that of a capture that has long ended.
  constexpr size_t most_captures = 256;
  if (graphs_.size() > most_captures)
    graphs_.erase(graphs_.begin());
  return static_cast<u32>(captured_.size() - 1);
}

bool launch_book::has_graphs() const {
  const std::scoped_lock lock(mutex_);
  return graph_count_ != 0;
}

void launch_book::set_step(std::optional<u32> step) {
  const std::scoped_lock lock(mutex_);
  step_ = step;
  has_steps_ = true;
}

void launch_book::note_launch(const std::string& kernel, u32 number) {
  if (!has_steps_)
    return;
  const std::scoped_lock lock(mutex_);
  auto& steps = steps_[kernel];
  if (steps.empty() || steps.rbegin()->second != step_)
    steps[number] = step_;
  // Far more than CUDA lets the host run ahead.
  constexpr size_t most_steps = 16384;
  if (steps.size() > most_steps)
    steps.erase(steps.begin());
}

void launch_book::complete(launch_origin& origin) const {
  if (!origin.replay && !has_steps_)
    return;
  const std::scoped_lock lock(mutex_);
  if (!origin.replay) {
    if (const auto kernel = steps_.find(origin.kernel); kernel != steps_.end())
      if (auto later = kernel->second.upper_bound(origin.number); later != kernel->second.begin())
        origin.step = (--later)->second;
    return;
  }
  origin.step = step_;
  const captured_launch& launch = captured_.at(origin.number);
  origin.number = launch.number;
  origin.graph = launch.graph;
}

void launch_book::note_stray(u64 address, std::string remark) {
  constexpr size_t most_strays = 4096;
  const std::scoped_lock lock(mutex_);
  if (strays_.size() == most_strays)
    strays_.clear();
  strays_[address] = std::move(remark);
}

std::string launch_book::remark_on_stray(u64 address) const {
  const std::scoped_lock lock(mutex_);
  const auto found = strays_.find(address);
  return found != strays_.end() ? found->second : "";
}

void launch_book::note_allocations(u32 kernel, u32 number, std::vector<pointer_argument> pointers) {
  constexpr size_t most_launches = 16384;
  const std::scoped_lock lock(mutex_);
  if (allocations_.insert_or_assign({kernel, number}, std::move(pointers)).second)
    with_allocations_.emplace_back(kernel, number);
  if (with_allocations_.size() > most_launches) {
    allocations_.erase(with_allocations_.front());
    with_allocations_.pop_front();
  }
}

std::string launch_book::remark_on_pointer(u32 kernel, u32 number, u64 address) const {
  const std::scoped_lock lock(mutex_);
  const auto found = allocations_.find({kernel, number});
  if (found == allocations_.end())
    return "";
  for (const pointer_argument& given : found->second)
    if (given.allocation.first <= address && address <= given.allocation.last)
      return place_in(given.allocation, address);
  return "";
}

std::string launch_book::list_pointers(u32 kernel, u32 number) const {
  const std::scoped_lock lock(mutex_);
  std::string list;
  if (const auto found = allocations_.find({kernel, number}); found != allocations_.end())
    for (const auto& [position, address, allocation] : found->second)
      list += fmt::format("{}argument {} = {:#x} ({})", list.empty() ? "" : ", ", position, address,
                          place_in(allocation, address));
  return list;
}

} // namespace debug_print::runtime
