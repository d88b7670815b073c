#include "trace/read/workers.h"

#include <llvm/Support/ThreadPool.h>

#include <atomic>

namespace debug_print::tools {
namespace {

llvm::ThreadPoolStrategy strategy() {
  llvm::ThreadPoolStrategy cores = llvm::hardware_concurrency(16);
  cores.Limit = true;
  return cores;
}

// Its threads start when there is work.
llvm::DefaultThreadPool& pool() {
  static llvm::DefaultThreadPool instance(strategy());
  return instance;
}

} // namespace

unsigned worker_count() { return pool().getMaxConcurrency(); }

std::shared_future<void> start_work(std::function<void()> work) {
  return pool().async(std::move(work));
}

void in_parallel(std::size_t count, const std::function<void(std::size_t)>& work) {
  if (count == 1) {
    work(0);
    return;
  }
  std::atomic<std::size_t> next = 0;
  const auto take_all = [&] {
    for (std::size_t i = 0; (i = next++) < count;)
      work(i);
  };
  std::vector<std::shared_future<void>> shares;
  while (shares.size() < std::min<std::size_t>(count, worker_count()))
    shares.push_back(start_work(take_all));
  // All must have ended before an exception leaves this frame.
  for (auto share = shares.rbegin(); share != shares.rend(); ++share)
    share->wait();
  for (const std::shared_future<void>& share : shares)
    share.get();
}

} // namespace debug_print::tools
