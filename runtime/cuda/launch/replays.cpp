#include "cuda/launch/replays.h"

#include "cuda/launch/graph_edits.h"

#include <fmt/format.h>

#include <algorithm>
#include <list>

namespace debug_print::runtime::cuda {
namespace {

struct source_graph {
  graph_handle handle;
  bool is_destroyed = false; // as far as the program knows
};

class switched_launch {
public:
  switched_launch(captured_launch launch, u64& replays)
      : launch_(std::move(launch)), plain_(launch_.own()), replays_(replays) {}

  bool holds(const void* node) const { return std::ranges::count(launch_.nodes, node) != 0; }
  void count_replay() { ++replays_; }

  // Where a step fails, the nodes still compute what they should, and the marker has the right number.
  void prepare(session& s, void* executable) try {
    const bool may_dump =
        s.choices().state() == activity::dumping && s.options().launches.passes(replays_);
    if (may_dump || !is_plain_)
      number(executable, static_cast<u32>(replays_));
    set_form(executable, !may_dump);
  } catch (const std::runtime_error& error) {
    warn_once(fmt::format("records may be missing: {}", error.what()));
  }

  void restore(void* executable) {
    number(executable, not_replayed);
    set_form(executable, false);
    hand_count_to_device();
  }

  void hand_count_to_device() const {
    const relaxed_capture_scope relaxed;
    launch_.channel->copy_in(launch_.counter, &replays_, sizeof replays_);
  }

private:
  void number(void* executable, u32 replay) {
    launch_.plan.label.replay = replay;
    set_first_marker(executable, launch_);
  }

  // No twin is ever left without its markers.
  void set_form(void* executable, bool is_plain) {
    if (is_plain == is_plain_)
      return;
    if (is_plain)
      set_kernel(executable, plain_.launch().function);
    is_plain_ = true;
    enable_helpers(executable, !is_plain);
    if (!is_plain)
      set_kernel(executable, plain_.traced().function);
    is_plain_ = is_plain;
  }

  void enable_helpers(void* executable, bool is_enabled) const {
    const bool is_queued_dump = launch_.plan.label.kernel == 0;
    for (void* node : launch_.nodes)
      if (is_queued_dump || node != launch_.own())
        check(api().cuGraphNodeSetEnabled(executable, node, is_enabled ? 1 : 0),
              "switch a graph's dumps");
  }

  void set_kernel(void* executable, const void* function) const {
    if (plain_.get() == nullptr)
      return;
    kernel_node launch = plain_.launch();
    launch.function = function;
    check(set_node(executable, launch_.own(), launch), "switch a graph's kernel");
  }

  captured_launch launch_;
  plain_node plain_; // keeps the arguments as they were instantiated
  u64& replays_;
  bool is_plain_ = false;
};

struct switched_graph {
  u64 context;
  std::shared_ptr<source_graph> source;
  std::list<switched_launch> launches;
};

struct registry {
  std::mutex mutex;
  std::map<void*, switched_graph> graphs;
  std::map<std::pair<u64, u64>, u64> replays; // by context and counter; instances share them
};

// The registry, locked, and rid of the graphs whose context has ended.
struct open_registry {
  open_registry() {
    std::erase_if(all.graphs,
                  [](const auto& entry) { return !device_channel::find(entry.second.context); });
  }

  static registry& instance() {
    static auto& one = *new registry;
    return one;
  }

  registry& all = instance();
  std::unique_lock<std::mutex> lock{all.mutex};
};

std::vector<void*> nodes_of(graph_handle graph) {
  size_t count = 0;
  check(api().cuGraphGetNodes(graph, nullptr, &count), "read a graph");
  std::vector<void*> nodes(count);
  if (count != 0)
    check(api().cuGraphGetNodes(graph, nodes.data(), &count), "read a graph");
  return nodes;
}

std::shared_ptr<source_graph> source_named(const registry& all, graph_handle graph) {
  for (const auto& [executable, known] : all.graphs)
    if (known.source->handle == graph)
      return known.source;
  return nullptr;
}

void restore(void* executable, switched_graph& graph, void* node) {
  graph.launches.remove_if([&](switched_launch& launch) {
    if (node != nullptr && !launch.holds(node))
      return false;
    launch.restore(executable);
    return true;
  });
}

} // namespace

void note_instantiation(session& s, void* executable, graph_handle graph) {
  const option_values& options = s.options();
  const u64 context = current_context_id().value_or(0);
  const std::shared_ptr<device_channel> channel = device_channel::find(context);
  std::uint64_t flags = 0;
  // Nothing tells the host of a replay that the device starts.
  if (!channel || !(options.launches.active || options.steps.active) ||
      options.follows_launches() || api().cuGraphExecGetFlags(executable, &flags) != cu::success ||
      (flags & cu::launched_by_device) != 0)
    return;
  const relaxed_capture_scope relaxed;
  const auto [all, lock] = open_registry();
  switched_graph made{context, source_named(all, graph), {}};
  if (!made.source)
    made.source = std::make_shared<source_graph>(source_graph{graph});
  for (void* node : nodes_of(graph)) {
    std::optional<captured_launch> launch =
        channel->is_begin_kernel(kernel_of_node(node)) ? launch_around(node) : std::nullopt;
    if (!launch || launch->plan.needs_markers)
      continue;
    u64& replays = all.replays[{context, launch->counter}];
    replays = std::max(replays, bit_copy<u64>(channel->read(launch->counter, sizeof(u64)).front()));
    made.launches.emplace_back(std::move(*launch), replays);
  }
  if (!made.launches.empty())
    all.graphs.insert_or_assign(executable, std::move(made));
}

void replay(session& s, void* executable, const std::function<int()>& own_launch) {
  const auto [all, lock] = open_registry();
  const auto found = all.graphs.find(executable);
  if (found == all.graphs.end())
    return;
  for (switched_launch& launch : found->second.launches)
    launch.prepare(s, executable);
  if (own_launch() == cu::success)
    std::ranges::for_each(found->second.launches, &switched_launch::count_replay);
}

void stop_switching(void* executable, void* node) {
  const auto [all, lock] = open_registry();
  for (auto& [known, graph] : all.graphs)
    if (executable == nullptr || known == executable)
      restore(known, graph, node);
}

void forget_executable(void* executable) {
  const auto [all, lock] = open_registry();
  const auto entry = all.graphs.extract(executable);
  if (!entry)
    return;
  const switched_graph& graph = entry.mapped();
  // For an instance that is made later, under no filter.
  std::ranges::for_each(graph.launches, &switched_launch::hand_count_to_device);
  if (graph.source.use_count() == 1 && graph.source->is_destroyed)
    api().cuGraphDestroy(graph.source->handle);
}

bool defer_destruction(graph_handle graph) {
  const auto [all, lock] = open_registry();
  const std::shared_ptr<source_graph> source = source_named(all, graph);
  if (source)
    source->is_destroyed = true;
  return source != nullptr;
}

} // namespace debug_print::runtime::cuda
