#include "trace/pair/runs.h"

#include "trace/pair/likeness.h"

#include <algorithm>

namespace debug_print::tools {
namespace {

constexpr size_t max_paired_by_likeness = 1024;

struct entry {
  u64 name;
  u64 place;
  u64 kernel;
  u64 site; // of a host record, within its process
  u64 checksum;
  u64 elements;
  u32 number; // the launch's; for a host record, the pass
  u32 replay; // from 1; 0 outside graphs
  u32 turn;
  u32 step; // from 1; 0 if none was named
  u32 host_thread;
  program_order order;
  record_location where;
};

using group = std::span<entry>;
using group_key = std::array<u64, 7>;

template <class T> u64 hash_of(const T& numbers) {
  return trace::checksum_of({reinterpret_cast<const char*>(&numbers), sizeof numbers});
}

// It leaves out the line, which edits move.
u64 place_of(const record& r) {
  const auto [block, thread] = r.thread.value_or(thread_origin{});
  return hash_of(std::array{static_cast<u32>(r.kind), static_cast<u32>(r.when),
                            is_from_kernel(r) ? r.pass : 0, block[0], block[1], block[2], thread[0],
                            thread[1], thread[2]});
}

class run_index {
public:
  run_index(trace_set& source, const renames& new_names) : traces(source) {
    order_counter counter;
    const auto on_record = [&](const stored_record& s) {
      const program_order order = counter.next(s.value, s.process);
      const u32 turn = is_from_kernel(s.value) ? counter.turn_of({s.process, *s.value.launch}) : 0;
      add(s, new_names.applied_to(s.value.name), order, turn);
    };
    const auto on_launch = [&](const finished_launch& launch, const process_id& by) {
      counter.end({by, launch.origin});
    };
    // A thread that the filters leave out has still taken some of its site's passes.
    const auto on_filtered = [&](const stored_record& s) {
      if (!is_from_kernel(s.value))
        note_host_site(s);
    };
    traces.scan("indexing", {on_record, on_launch, {}, on_filtered});
  }

  bool is_at_shared_site(const entry& e) const { return shared_sites.contains(e.site); }

  trace_set& traces;
  spilled_list<entry> entries;
  name_list names;
  std::set<int> ranks;
  std::set<u64> shared_sites; // those that several host threads reached
  std::set<u32> processes;
  bool has_replays = false;
  bool has_steps = false;

private:
  u64 note_host_site(const stored_record& s) {
    const u64 site = hash_of(std::array<u64, 3>{s.value.site, s.process.file, s.process.process});
    if (first_threads_.try_emplace(site, s.value.host_thread).first->second != s.value.host_thread)
      shared_sites.insert(site);
    return site;
  }

  void add(const stored_record& s, const std::string& name, const program_order& order, u32 turn) {
    const record& r = s.value;
    entry e{};
    e.name = trace::checksum_of(name);
    e.place = place_of(r);
    e.checksum = s.checksum;
    e.elements = r.has_elements ? r.selected_count() : 0;
    e.replay = is_replayed(r) ? *r.launch->replay + 1 : 0;
    e.turn = turn;
    e.step = r.step ? *r.step + 1 : 0;
    e.order = order;
    e.where = s.where;
    if (is_from_kernel(r)) {
      e.kernel = trace::checksum_of(r.launch->kernel);
      e.number = r.launch->number;
    } else {
      e.number =
          r.file.empty() ? 0 : r.pass; // the C function counts all names as one site's passes
      e.site = note_host_site(s);
      e.host_thread = r.host_thread;
    }
    entries.add(e);
    ranks.insert(order.rank);
    processes.insert(s.process.process);
    has_replays = has_replays || e.replay != 0;
    has_steps = has_steps || e.step != 0;
    if (r.has_elements)
      names.add(name, e.elements);
  }

  std::map<u64, u32> first_threads_;
};

// Each stage groups the entries that are still unpaired by a key, and pairs what it can of a group.
class run_matcher {
public:
  run_matcher(trace_set& a, trace_set& b, const pairing_options& options)
      : options_(options), a_(a, options.names), b_(b, renames()),
        // One rank may be compared with another.
        by_rank_(!options.concat_axis && (a_.ranks.size() > 1 || b_.ranks.size() > 1)) {}

  match_list run() {
    consider_renames();
    const size_t count = a_.entries.items().size();
    if (!options_.concat_axis && !(a_.shared_sites.empty() && b_.shared_sites.empty()))
      stage([&](const entry& e) { return key(e, e.kernel, 0, counts_turns() ? 0 : e.replay); },
            &run_matcher::pair_across_threads);
    // The kernel's name may hold an element type, so it only breaks ties.
    for (const bool by_kernel : {true, false})
      stage([&](const entry& e) {
        const u64 kernel = by_kernel ? e.kernel : 0;
        return counts_turns() ? key(e, kernel, e.turn, 0) : key(e, kernel, e.number, e.replay);
      });
    // A graph's launches take other numbers after a longer warm-up.
    if (a_.has_replays && b_.has_replays)
      stage([&](const entry& e) { return key(e, 0, e.replay == 0 ? e.number : 0, e.replay); });
    if (count != 0 && a_.entries.items().size() == count && a_.processes == b_.processes) {
      stage([&](const entry& e) { return group_key{e.name, e.place}; });
      if (a_.entries.items().size() != count)
        remark("one process wrote A and B, and its counts ran on, so records are paired in order");
    }
    finish();
    return std::move(matches_);
  }

private:
  using pair_group = void (run_matcher::*)(group& a, group& b);

  // Launch numbers mean nothing between an eager run and a graph, whose replays all share one.
  bool counts_turns() const { return a_.has_replays != b_.has_replays; }

  // Within a step only the order counts, since a run may have been resumed, or traced from some step on.
  group_key key(const entry& e, u64 kernel, u32 number, u32 replay) const {
    const u64 rank = by_rank_ ? static_cast<u64>(e.order.rank) : 0;
    if (e.step != 0 && a_.has_steps && b_.has_steps)
      return {e.name, e.place, rank, kernel, 0, 0, e.step};
    return {e.name, e.place, rank, kernel, number, replay};
  }

  // `pair` leaves in its groups what it has not paired.
  template <class Key> void stage(const Key& key_of, pair_group pair = nullptr) {
    if (pair == nullptr)
      pair = options_.concat_axis ? &run_matcher::pair_shards : &run_matcher::pair_in_order;
    std::array<group, 2> rest{a_.entries.items(), b_.entries.items()};
    for (const group side : rest)
      std::ranges::sort(side, [&](const entry& x, const entry& y) {
        const auto order = key_of(x) <=> key_of(y);
        return order != 0 ? order < 0 : std::tie(x.order, x.where) < std::tie(y.order, y.where);
      });
    std::array<spilled_list<entry>, 2> left;
    while (!rest[0].empty() || !rest[1].empty()) {
      const bool a_is_next =
          rest[1].empty() || (!rest[0].empty() && key_of(rest[0][0]) < key_of(rest[1][0]));
      const group_key next = key_of(rest[a_is_next ? 0 : 1][0]);
      std::array<group, 2> groups;
      for (const size_t i : {0U, 1U})
        groups[i] = take_while(rest[i], [&](const entry& e) { return key_of(e) == next; });
      if (!groups[0].empty() && !groups[1].empty())
        (this->*pair)(groups[0], groups[1]);
      for (const size_t i : {0U, 1U})
        for (const entry& e : groups[i])
          left[i].add(e);
    }
    a_.entries = std::move(left[0]);
    b_.entries = std::move(left[1]);
  }

  template <class Test> static group take_while(group& from, const Test& holds) {
    const group taken(from.begin(), std::ranges::find_if_not(from, holds));
    from = from.subspan(taken.size());
    return taken;
  }

  void add(const entry& a, const entry& b) { matches_.add({&a.where, 1}, {&b.where, 1}, a.order); }

  void pair_in_order(group& a, group& b) {
    for (; !a.empty() && !b.empty(); a = a.subspan(1), b = b.subspan(1))
      add(a[0], b[0]);
  }

  static std::vector<group> split_by_rank(group all) {
    std::ranges::sort(all, {},
                      [](const entry& e) { return std::tie(e.order.rank, e.order, e.where); });
    std::vector<group> ranks;
    while (!all.empty())
      ranks.push_back(take_while(
          all, [rank = all[0].order.rank](const entry& e) { return e.order.rank == rank; }));
    return ranks;
  }

  // A rank's nth record goes with every other rank's nth.
  void pair_shards(group& a, group& b) {
    const std::array ranks{split_by_rank(std::exchange(a, {})),
                           split_by_rank(std::exchange(b, {}))};
    for (size_t n = 0;; ++n) {
      std::array<std::vector<record_location>, 2> shards;
      std::set<u64> sizes;
      std::optional<program_order> order;
      for (const size_t side : {0U, 1U})
        for (const group rank : ranks[side])
          if (n < rank.size()) {
            shards[side].push_back(rank[n].where);
            sizes.insert(rank[n].elements);
            order = order.value_or(rank[n].order);
          }
      if (!order)
        return;
      if (sizes.size() > 1) {
        matches_.add(shards[0], shards[1], *order);
        continue;
      }
      for (const size_t side : {0U, 1U})
        if (lone_name_.empty() && !shards[side].empty() &&
            shards[side].size() < (side == 0 ? a_ : b_).ranks.size())
          lone_name_ = (side == 0 ? a_ : b_).traces.load(shards[side][0]).name;
      // Each rank holds as much as the other side does: these are copies, not shards.
      for (size_t i = 0; i < std::max(shards[0].size(), shards[1].size()); ++i) {
        const auto copy = [i](match_list::locations all) {
          return all.empty() ? all : all.subspan(std::min(i, all.size() - 1), 1);
        };
        matches_.add(copy(shards[0]), copy(shards[1]), *order);
      }
    }
  }

  // The threads at a site share its count of passes, so that says nothing.
  void pair_across_threads(group& a, group& b) {
    if (std::ranges::none_of(a, [&](const entry& e) { return a_.is_at_shared_site(e); }) &&
        std::ranges::none_of(b, [&](const entry& e) { return b_.is_at_shared_site(e); }))
      return;
    const auto has_one_thread = [](group g) {
      return std::ranges::all_of(g, [&](auto& e) { return e.host_thread == g[0].host_thread; });
    };
    if (!has_one_thread(a) || !has_one_thread(b)) {
      if (threaded_name_.empty())
        threaded_name_ = a_.traces.load(a[0].where).name;
      pair_equal(a, b);
      pair_alike(a, b);
    }
    pair_in_order(a, b);
  }

  void pair_equal(group& a, group& b) {
    for (const group side : {a, b})
      std::ranges::sort(side, {}, [](const entry& e) { return std::tie(e.checksum, e.order); });
    size_t kept_a = 0;
    size_t kept_b = 0;
    for (size_t i = 0, j = 0; i < a.size() || j < b.size();) {
      if (j == b.size() || (i < a.size() && a[i].checksum < b[j].checksum))
        a[kept_a++] = a[i++];
      else if (i == a.size() || b[j].checksum < a[i].checksum)
        b[kept_b++] = b[j++];
      else
        add(a[i++], b[j++]);
    }
    a = a.first(kept_a);
    b = b.first(kept_b);
    for (const group side : {a, b})
      std::ranges::sort(side, {}, &entry::order);
  }

  void pair_alike(group& a, group& b) {
    if (std::max(a.size(), b.size()) > max_paired_by_likeness) {
      has_crowded_site_ = true;
      return;
    }
    const auto sketches_of = [](const run_index& index, group g) {
      std::vector<sketch> sketches;
      for (const entry& e : g)
        sketches.emplace_back(index.traces.load(e.where));
      return sketches;
    };
    std::array<std::set<record_location>, 2> paired;
    for (const auto& [i, j] : pair_by_likeness(sketches_of(a_, a), sketches_of(b_, b))) {
      add(a[i], b[j]);
      paired[0].insert(a[i].where);
      paired[1].insert(b[j].where);
    }
    const auto without = [](group g, const std::set<record_location>& gone) {
      return group(g.begin(), std::remove_if(g.begin(), g.end(), [&](const entry& e) {
                     return gone.contains(e.where);
                   }));
    };
    a = without(a, paired[0]);
    b = without(b, paired[1]);
  }

  void consider_renames() {
    constexpr size_t max_listed = 10;
    const rename_guesses guesses = guess_renames(a_.names, b_.names);
    const bool accepts = options_.names.accepts_guesses();
    std::map<u64, u64> new_names;
    for (const auto& [in_a, in_b] : guesses.certain) {
      new_names[trace::checksum_of(in_a)] = trace::checksum_of(in_b);
      if (new_names.size() <= max_listed && accepts)
        remark("pairing {} in A with {} in B", in_a, in_b);
      else if (new_names.size() == 1)
        remark("{} in A may be {} in B; --rename auto pairs such names", in_a, in_b);
    }
    if (!accepts)
      return;
    if (new_names.size() > max_listed)
      remark("and {} more such names", new_names.size() - max_listed);
    if (!guesses.ambiguous.empty())
      remark(
          "it is ambiguous which names from {} on in A are which from {} on in B; pair them with "
          "--rename OLD=NEW",
          guesses.ambiguous[0].first, guesses.ambiguous[0].second);
    for (entry& e : a_.entries.items())
      if (const auto found = new_names.find(e.name); found != new_names.end())
        e.name = found->second;
  }

  void finish() {
    for (const entry& e : a_.entries.items())
      matches_.add({&e.where, 1}, {}, e.order);
    for (const entry& e : b_.entries.items())
      matches_.add({}, {&e.where, 1}, e.order);
    const bool has_unpaired = !a_.entries.items().empty() || !b_.entries.items().empty();
    if (has_unpaired && counts_turns())
      remark(
          "only {} has a graph's replays, so launches are paired in the order in which they ran, "
          "which is ambiguous where their counts differ{}",
          a_.has_replays ? 'A' : 'B',
          options_.eager_against_replay ? "" : "; --replay leaves out a warm-up in B");
    if (has_unpaired && by_rank_ && a_.ranks.size() != b_.ranks.size())
      remark("A has {} and B has {}; --concat AXIS joins the ranks' shards",
             counted(a_.ranks.size(), "rank"), b_.ranks.size());
    if (!lone_name_.empty())
      remark("not every rank has {}; it is compared for those that do", lone_name_);
    if (!threaded_name_.empty())
      remark("several host threads dump {}, so its records are paired by their values, and their "
             "order is not checked",
             threaded_name_);
    if (has_crowded_site_)
      remark("more than {} records of host threads have no equal; those are paired in order, which "
             "is ambiguous; give each thread a title of its own",
             max_paired_by_likeness);
  }

  template <class... Args> void remark(fmt::format_string<Args...> pattern, Args&&... args) {
    matches_.remarks.push_back(fmt::format(pattern, std::forward<Args>(args)...));
  }

  const pairing_options& options_;
  run_index a_;
  run_index b_;
  bool by_rank_;
  match_list matches_;
  std::string threaded_name_;
  std::string lone_name_; // of the first whole tensor that a rank lacks
  bool has_crowded_site_ = false;
};

} // namespace

match_list match_runs(trace_set& a, trace_set& b, const pairing_options& options) {
  return run_matcher(a, b, options).run();
}

} // namespace debug_print::tools
