#include "cuda/launch/replays.h"

#include "cuda/driver/contexts.h"
#include "cuda/launch/graph_edits.h"

#include <fmt/format.h>

#include <algorithm>
#include <list>

namespace debug_print::runtime::cuda {
namespace {

// Of one captured launch. All instances of its graph share it, as they share the device's counter.
struct replay_count {
  std::atomic<u64> next{0};
  bool is_on_device = false; // for good, since an instance is no longer switched
};

class switched_launch {
public:
  switched_launch(captured_launch launch, replay_count& count)
      : launch_(std::move(launch)), plain_(launch_.own()), count_(count) {}

  bool holds(const void* node) const { return std::ranges::count(launch_.nodes, node) != 0; }
  replay_count& count() const { return count_; }

  // Where a step fails, the nodes still compute what they should, and the marker has the right number.
  void prepare(session& s, void* executable) try {
    const u64 replay = count_.next++;
    const bool may_dump =
        s.choices().state() == activity::dumping && s.options().launches.passes(replay);
    if (may_dump || !is_plain_)
      number(executable, static_cast<u32>(replay));
    set_form(executable, !may_dump);
  } catch (const std::runtime_error& error) {
    warn_once(fmt::format("records may be missing: {}", error.what()));
  }

  void restore(void* executable) {
    number(executable, not_replayed);
    set_form(executable, false);
  }

  void hand_count_to_device() const {
    const u64 next = count_.next;
    launch_.channel->copy_in(launch_.counter, &next, sizeof next);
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
  replay_count& count_;
  bool is_plain_ = false;
};

struct switched_graph {
  u64 context_id = 0;
  context_handle context = nullptr;
  graph_handle source = nullptr;
  bool is_source_destroyed = false; // as far as the program knows
  // Held during a launch, which may wait for another thread's. The list changes only under both
  // this and the registry's.
  std::mutex mutex;
  std::list<switched_launch> launches;
};

struct registry {
  std::mutex mutex;
  std::map<void*, std::shared_ptr<switched_graph>> graphs;
  std::map<std::pair<u64, u64>, replay_count> counts; // by context and counter
};

// The registry, locked, and rid of the graphs whose context has ended.
struct open_registry {
  open_registry() {
    std::erase_if(all.graphs, [](const auto& entry) {
      return !device_channel::find(entry.second->context_id);
    });
  }

  static registry& instance() {
    static auto& one = *new registry;
    return one;
  }

  registry& all = instance();
  std::unique_lock<std::mutex> lock{all.mutex};
};

std::shared_ptr<switched_graph> find_switched(void* executable) {
  const auto [all, lock] = open_registry();
  const auto found = all.graphs.find(executable);
  return found != all.graphs.end() ? found->second : nullptr;
}

// The launches leave the list first, so that a failure cannot later undo the program's edit.
void restore_those_on_device(void* executable, switched_graph& graph) {
  std::list<switched_launch> leaving;
  const std::scoped_lock lock(graph.mutex);
  for (auto next = graph.launches.begin(); next != graph.launches.end();)
    if (const auto launch = next++; launch->count().is_on_device)
      leaving.splice(leaving.end(), graph.launches, launch);
  const context_scope inside(graph.context);
  const relaxed_capture_scope relaxed;
  for (switched_launch& launch : leaving) {
    launch.restore(executable);
    launch.hand_count_to_device();
  }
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
  auto made = std::make_shared<switched_graph>();
  made->context_id = context;
  made->context = current_home();
  made->source = graph;
  for (void* node : nodes_of(graph)) {
    std::optional<captured_launch> launch =
        channel->is_begin_kernel(kernel_of_node(node)) ? launch_around(node) : std::nullopt;
    if (!launch || launch->plan.needs_markers)
      continue;
    replay_count& count = all.counts[{context, launch->counter}];
    if (count.is_on_device)
      continue;
    const auto counted = bit_copy<u64>(channel->read(launch->counter, sizeof(u64)).front());
    count.next = std::max<u64>(count.next, counted);
    made->launches.emplace_back(std::move(*launch), count);
  }
  if (!made->launches.empty())
    all.graphs.insert_or_assign(executable, std::move(made));
}

void replay(session& s, void* executable, const std::function<int()>& own_launch) {
  const std::shared_ptr<switched_graph> graph = find_switched(executable);
  if (!graph)
    return;
  const std::scoped_lock lock(graph->mutex);
  {
    const context_scope inside(graph->context);
    for (switched_launch& launch : graph->launches)
      launch.prepare(s, executable);
  }
  if (own_launch() != cu::success)
    for (const switched_launch& launch : graph->launches)
      --launch.count().next;
}

void stop_switching(void* executable, void* node) {
  const auto [all, lock] = open_registry();
  for (const auto& [known, graph] : all.graphs)
    for (const switched_launch& launch : graph->launches)
      if ((executable == nullptr || known == executable) && (node == nullptr || launch.holds(node)))
        launch.count().is_on_device = true;
  for (const auto& [known, graph] : all.graphs)
    if (std::ranges::any_of(graph->launches,
                            [](const switched_launch& of) { return of.count().is_on_device; }))
      restore_those_on_device(known, *graph);
}

void forget_executable(void* executable) {
  const auto [all, lock] = open_registry();
  const auto entry = all.graphs.extract(executable);
  if (!entry)
    return;
  const switched_graph& graph = *entry.mapped();
  const auto shares_source = [&](const auto& other) {
    return other.second->source == graph.source;
  };
  if (graph.is_source_destroyed && std::ranges::none_of(all.graphs, shares_source))
    api().cuGraphDestroy(graph.source);
  // For an instance that is made later, under no filter.
  const context_scope inside(graph.context);
  const relaxed_capture_scope relaxed;
  std::ranges::for_each(graph.launches, &switched_launch::hand_count_to_device);
}

bool defer_destruction(graph_handle graph) {
  const auto [all, lock] = open_registry();
  bool is_needed = false;
  for (const auto& [executable, known] : all.graphs)
    if (known->source == graph)
      is_needed = known->is_source_destroyed = true;
  return is_needed;
}

} // namespace debug_print::runtime::cuda
