// The threads among which the trace commands share large tensors.
#ifndef DEBUG_PRINT_TOOLS_TRACE_READ_WORKERS_H
#define DEBUG_PRINT_TOOLS_TRACE_READ_WORKERS_H

#include <cstddef>
#include <functional>
#include <future>

namespace debug_print::tools {

// One for each core that the process may use, up to a number that memory can keep busy.
unsigned worker_count();

// Whoever waits for work that has not begun does it.
std::shared_future<void> start_work(std::function<void()> work);

// Calls `work` with each number below `count`, in any order, and waits. Work may call this too.
void in_parallel(std::size_t count, const std::function<void(std::size_t)>& work);

} // namespace debug_print::tools

#endif
