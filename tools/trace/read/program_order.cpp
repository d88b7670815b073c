#include "trace/read/program_order.h"

namespace debug_print::tools {

program_order order_counter::next(const record& r, const process_id& process) {
  program_order order{0, 0, r.line, {}, r.process_rank.value_or(0)};
  u64& events = events_[process];
  if (!is_from_kernel(r)) {
    order.event = events++;
    return order;
  }
  const auto [found, is_new] = launches_.try_emplace({process, *r.launch}, open_launch{});
  if (is_new)
    found->second = {events++, turns_[{process, r.launch->kernel}]++, {}};
  order.event = found->second.event;
  if (r.thread) {
    const auto& [block, thread] = *r.thread;
    order.place = {block[2], block[1], block[0], thread[2], thread[1], thread[0]};
    order.step = ++found->second.steps[order.place];
  } else if (r.when != moment::init) {
    order.step = ~u32{0};
  }
  return order;
}

} // namespace debug_print::tools
