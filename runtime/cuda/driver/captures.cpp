#include "cuda/driver/captures.h"

#include <algorithm>
#include <thread>

namespace debug_print::runtime::cuda {
namespace {

struct capture {
  stream_handle origin;
  graph_handle graph;
  context_handle home;
  std::thread::id thread;
  bool forked;
};

std::vector<capture>& captures() {
  static auto& all = *new std::vector<capture>;
  return all;
}

std::recursive_mutex& captures_mutex() {
  static std::recursive_mutex mutex;
  return mutex;
}

// cudaStreamPerThread is a different stream in each thread.
bool is_origin(const capture& c, stream_handle stream) {
  return c.origin == stream &&
         (bit_copy<u64>(stream) != cu::stream_per_thread || c.thread == std::this_thread::get_id());
}

} // namespace

capture_guard::capture_guard() : lock_(captures_mutex()) {}

// NOLINTBEGIN(readability-convert-member-functions-to-static): they need the lock to be held
void capture_guard::began(stream_handle origin, context_handle home) {
  captures().push_back({origin, capturing_graph(origin), home, std::this_thread::get_id(), false});
}

void capture_guard::ended(stream_handle origin) {
  std::erase_if(captures(), [&](const capture& c) { return is_origin(c, origin); });
}

void capture_guard::ended_with(context_handle home) {
  std::erase_if(captures(), [&](const capture& c) { return c.home == home; });
}

void capture_guard::waited(stream_handle stream) {
  for (capture& c : captures())
    c.forked = c.forked || (!is_origin(c, stream) && c.graph == capturing_graph(stream));
}

bool capture_guard::any() const { return !captures().empty(); }

std::vector<graph_handle> capture_guard::graphs() const {
  std::vector<graph_handle> all;
  for (const capture& c : captures())
    all.push_back(c.graph);
  return all;
}

context_handle capture_guard::home_of(graph_handle graph) const {
  const auto found = std::ranges::find(captures(), graph, &capture::graph);
  return found != captures().end() ? found->home : nullptr;
}

std::optional<stream_handle> capture_guard::only_choice() const {
  const auto is_mine = [](const capture& c) { return c.thread == std::this_thread::get_id(); };
  const auto mine = std::ranges::find_if(captures(), is_mine);
  if (std::ranges::count_if(captures(), is_mine) != 1 || mine->forked)
    return std::nullopt;
  return mine->origin;
}
// NOLINTEND(readability-convert-member-functions-to-static)

} // namespace debug_print::runtime::cuda
