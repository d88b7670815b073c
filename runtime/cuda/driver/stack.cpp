#include "cuda/driver/stack.h"

#include "core/writing.h"
#include "cuda/driver/contexts.h"
#include "cuda/driver/loading.h"

#include <fmt/format.h>

#include <map>
#include <mutex>

namespace debug_print::runtime::cuda {
namespace {

struct stack_limits {
  size_t asked = 0; // by the program
  size_t raised = 0;
  stack_growth deferred{};
};

// Those of the current context, locked.
struct current_stack {
  static std::mutex& mutex() {
    static std::mutex one;
    return one;
  }
  static stack_limits& find() {
    static auto& contexts = *new std::map<std::optional<u64>, stack_limits>;
    return contexts[id_of(current_home())];
  }

  std::unique_lock<std::mutex> lock{mutex()};
  stack_limits& known = find();
};

} // namespace

std::string make_stack_for(stack_growth growth, bool may_defer) {
  if (growth.factor == 0)
    return "";
  const auto [lock, known] = current_stack();
  size_t limit = 0;
  api().cuCtxGetLimit(&limit, cu::stack_limit);
  known.asked = limit == known.raised ? known.asked : limit;
  const size_t needed = (known.asked * growth.factor) + growth.extra_bytes;
  if (needed <= limit)
    return "";
  if (bounded_waits::is_in_capture()) {
    if (!may_defer)
      return "under recursion its sites need a larger stack, which cannot be had during a capture; "
             "launch it once before";
    known.deferred = larger_of(known.deferred, growth);
    return "";
  }
  bounded_waits::await_context();
  if (api().cuCtxSetLimit(cu::stack_limit, needed) != cu::success)
    return fmt::format("under recursion its sites need a stack of {} bytes, and the device has no "
                       "room for that",
                       needed);
  api().cuCtxGetLimit(&known.raised, cu::stack_limit);
  warn(fmt::format(
      "raised cudaLimitStackSize from {} to {} bytes in case sites run under recursion; "
      "that takes device memory for each thread that could run",
      known.asked, needed));
  return "";
}

void make_deferred_stack() {
  if (loaded_driver() == nullptr)
    return;
  const stack_growth growth = current_stack().known.deferred;
  if (const std::string obstacle = make_stack_for(growth); !obstacle.empty())
    warn_once(fmt::format("a captured kernel may fail: {}", obstacle));
}

} // namespace debug_print::runtime::cuda
