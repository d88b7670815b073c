#include "trace/compare/pairing.h"

#include "trace/compare/reference.h"

#include <algorithm>

namespace debug_print::tools {
namespace {

// 128 bits, so that two keys among billions do not collide.
using key_hash = std::array<u64, 2>;

struct entry {
  key_hash key;
  u64 kernel;
  program_order order;
  record_location where;
};

struct match {
  std::optional<record_location> a;
  std::optional<record_location> b;
  program_order order;
};

// It leaves out the line, which edits move, and the kernel, whose name may hold an element type.
key_hash key_of(const record& r) {
  const thread_origin place = r.thread.value_or(thread_origin{});
  const std::array<u32, 11> numbers{
      static_cast<u32>(r.kind),
      static_cast<u32>(r.when),
      r.file.empty() ? 0 : r.pass, // the C function counts all names as passes of one site
      is_from_kernel(r) ? r.launch->number : 0,
      r.launch ? r.launch->replay.value_or(0) : 0,
      place.block[0],
      place.block[1],
      place.block[2],
      place.thread[0],
      place.thread[1],
      place.thread[2]};
  const std::string words =
      std::string(reinterpret_cast<const char*>(numbers.data()), sizeof numbers) + r.name;
  return {trace::checksum_of(words), trace::checksum_of(words + '\1')};
}

class run_index {
public:
  explicit run_index(trace_set& traces) {
    scan_in_order(traces, "indexing", [&](const stored_record& s, const program_order& order) {
      const record& r = s.value;
      several_ranks = several_ranks || order.rank != last_rank_.value_or(order.rank);
      last_rank_ = order.rank;
      entries.add({key_of(r), is_from_kernel(r) ? trace::checksum_of(r.launch->kernel) : 0, order,
                   s.where});
    });
  }

  spilled_list<entry> entries;
  bool several_ranks = false;

private:
  std::optional<int> last_rank_;
};

// Entries with one key pair up in program order. The rest go to `left_a` and `left_b`.
void join(std::span<entry> a, std::span<entry> b, bool by_rank, bool by_kernel,
          spilled_list<match>& matches, spilled_list<entry>& left_a, spilled_list<entry>& left_b) {
  const auto key = [&](const entry& e) {
    return std::tuple(e.key[0], e.key[1], by_rank ? e.order.rank : 0, by_kernel ? e.kernel : 0);
  };
  for (const std::span<entry> side : {a, b})
    std::ranges::sort(side, [&](const entry& x, const entry& y) {
      return key(x) != key(y) ? key(x) < key(y)
                              : std::tie(x.order, x.where) < std::tie(y.order, y.where);
    });
  for (size_t i = 0, j = 0; i < a.size() || j < b.size();) {
    if (j == b.size() || (i < a.size() && key(a[i]) < key(b[j]))) {
      left_a.add(a[i++]);
    } else if (i == a.size() || key(b[j]) < key(a[i])) {
      left_b.add(b[j++]);
    } else {
      matches.add({a[i].where, b[j++].where, a[i].order});
      ++i;
    }
  }
}

spilled_list<match> match_runs(trace_set& a, trace_set& b) {
  run_index index_a(a);
  run_index index_b(b);
  // One rank may be compared with another.
  const bool by_rank = index_a.several_ranks || index_b.several_ranks;
  spilled_list<match> matches;
  for (const bool by_kernel : {true, false}) {
    spilled_list<entry> left_a;
    spilled_list<entry> left_b;
    join(index_a.entries.items(), index_b.entries.items(), by_rank, by_kernel, matches, left_a,
         left_b);
    index_a.entries = std::move(left_a);
    index_b.entries = std::move(left_b);
  }
  for (const entry& e : index_a.entries.items())
    matches.add({e.where, std::nullopt, e.order});
  for (const entry& e : index_b.entries.items())
    matches.add({std::nullopt, e.where, e.order});
  return matches;
}

void pair_runs(trace_set& a, trace_set& b, const pair_visitor& visit) {
  spilled_list<match> matches = match_runs(a, b);
  const std::span<match> all = matches.items();
  // In the order of the files, so that they are read from start to end.
  std::ranges::sort(all, {}, [](const match& m) { return std::tuple(!m.a, m.a ? *m.a : *m.b); });
  progress_bar progress("comparing", all.size());
  for (size_t i = 0; i < all.size(); progress.set(++i)) {
    const match& m = all[i];
    const record in_a = m.a ? a.load(*m.a) : record();
    const record in_b = m.b ? b.load(*m.b) : record();
    visit({m.a ? &in_a : nullptr, m.b ? &in_b : nullptr, m.order});
  }
}

} // namespace

void pairing_outcome::include(const trace_set& traces) {
  std::ranges::copy(traces.paths(), std::back_inserter(inputs));
  std::ranges::copy(traces.problems(), std::back_inserter(problems));
  records_are_missing = records_are_missing || traces.records_are_missing();
}

pairing_outcome for_each_pair(const std::string& a, const std::string& b,
                              const record_filters& filters, const pair_visitor& visit) {
  const bool a_is_array = is_reference(a);
  if (a_is_array && is_reference(b))
    refuse("at least one of the two must be a trace");
  pairing_outcome outcome;
  trace_set traces({a_is_array ? b : a}, filters);
  if (a_is_array || is_reference(b)) {
    outcome.inputs.push_back(a_is_array ? a : b);
    pair_with_reference(traces, outcome.inputs.front(), filters, [&](const record_pair& p) {
      visit(a_is_array ? record_pair{p.b, p.a, p.order, true, false} : p);
    });
    outcome.include(traces);
  } else {
    trace_set others({b}, filters);
    pair_runs(traces, others, visit);
    outcome.include(traces);
    outcome.include(others);
  }
  return outcome;
}

} // namespace debug_print::tools
