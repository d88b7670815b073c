#include "trace/pair/pairing.h"

#include "core/text.h"
#include "trace/pair/reference.h"
#include "trace/pair/runs.h"
#include "trace/pair/shards.h"
#include "trace/read/elements.h"

#include <algorithm>

namespace debug_print::tools {
namespace {

record_filters filters_for(size_t side, const pairing_options& options) {
  record_filters filters = options.filters;
  if (options.eager_against_replay)
    filters.replayed = side == 1;
  if (side == 1)
    for (const std::string& name : options.filters.options.names)
      filters.options.names.push_back(options.names.applied_to(name));
  return filters;
}

} // namespace

std::vector<flag> pairing_flags() {
  std::vector<flag> flags = array_options::flags();
  flags.insert(flags.end(),
               {{"concat", "AXIS", "join the ranks' shards of each tensor along this axis"},
                {"rename", "OLD=NEW", "A's OLD is B's NEW; * stands for any text; or else auto"},
                {"replay", "", "compare only A's eager launches, with only B's graph replays"}});
  return flags;
}

pairing_options read_pairing_options(const command_line& line) {
  pairing_options options{line.filters, array_options::from(line),
                          renames(line.values_of("rename")), std::nullopt, line.has("replay")};
  if (const std::optional<std::string> words = line.value_of("concat")) {
    options.concat_axis = to_number<int>(trim(*words));
    if (!options.concat_axis)
      refuse(fmt::format("--concat={} is not valid; it takes an axis, such as 0 or -1", *words));
  }
  return options;
}

void pairing_outcome::include(const trace_set& traces) {
  std::ranges::copy(traces.paths(), std::back_inserter(inputs));
  std::ranges::copy(traces.problems(), std::back_inserter(problems));
  records_are_missing = records_are_missing || traces.records_are_missing();
}

void pair_check::advance(double from, double to) {
  for (part& p : parts_)
    p.check.advance(from, to);
}

pairing::pairing(const std::string& a, const std::string& b, pairing_options options)
    : options_(std::move(options)) {
  for (const size_t side : {0U, 1U}) {
    const std::string& operand = side == 0 ? a : b;
    if (!is_array_file(operand, options_.arrays))
      traces_[side].emplace(arguments{operand}, filters_for(side, options_), checking::deferred);
    else if (arrays_)
      refuse("at least one of the two must be a trace");
    else
      arrays_.emplace(operand, map_file(operand), options_.arrays);
  }
  matches_ = arrays_ ? match_arrays(*traces_[traces_[0] ? 0 : 1], *arrays_, !traces_[0], options_)
                     : match_runs(*traces_[0], *traces_[1], options_);
  for (const std::string& remark : matches_.remarks)
    note(remark);
  std::ranges::sort(matches_.all(), {}, [&](const match& m) {
    return std::tuple(m.in_a == 0, locations_of(m, m.in_a == 0 ? 1 : 0).front(), m.first);
  });
}

match_list::locations pairing::locations_of(const match& m, size_t side) {
  return side == 0 ? matches_.a_of(m) : matches_.b_of(m);
}

std::optional<record> pairing::load_side(const match& m, size_t side, std::string& obstacle) {
  const match_list::locations all = locations_of(m, side);
  if (all.empty())
    return std::nullopt;
  if (!traces_[side]) {
    if (m.in_a != 0 && m.in_b != 0)
      return arrays_->read(all.front().offset);
    record unread;
    unread.name = arrays_->keys()[all.front().offset];
    return unread;
  }
  if (all.size() == 1)
    return traces_[side]->load(all.front());
  std::vector<record> shards;
  for (const record_location where : all)
    shards.push_back(traces_[side]->load(where));
  if (obstacle.empty())
    obstacle = obstacle_to_joining(shards, *options_.concat_axis);
  return obstacle.empty() ? joined(shards, *options_.concat_axis) : shards.front();
}

record_pair pairing::load(const match& m) {
  record_pair p{{}, {}, !traces_[0], !traces_[1]};
  p.a = load_side(m, 0, p.obstacle);
  p.b = load_side(m, 1, p.obstacle);
  if (!p.is_paired())
    return p;
  if (arrays_) {
    record& array = p.a_is_array ? *p.a : *p.b;
    array = fitted(std::move(array), p.subject(), options_.arrays);
  }
  // Shards that are joined along the wrong axis have the right size too.
  const auto [in_a, in_b] = std::pair(full_shape(*p.a), full_shape(*p.b));
  if (m.in_a + m.in_b > 2 && p.obstacle.empty() && in_a.size() == in_b.size() && in_a != in_b)
    p.obstacle = fmt::format("joined along axis {}, the shape is {} in A and {} in B",
                             *options_.concat_axis, shape_text(in_a), shape_text(in_b));
  return p;
}

pair_check pairing::start_check(const match& m) {
  pair_check all;
  for (const size_t side : {0U, 1U})
    for (const record_location where : locations_of(m, side))
      if (const auto check = traces_[side] ? traces_[side]->check_of(where) : std::nullopt)
        all.parts_.push_back({side, where, *check});
  return all;
}

match pairing::finish_check(match m, pair_check& check) {
  for (pair_check::part& p : check.parts_) {
    if (p.check.finish())
      continue;
    traces_[p.side]->report_damage(p.where);
    if (p.side == 0)
      m.first += std::exchange(m.in_a, 0);
    else
      m.in_b = 0;
    if (arrays_)
      m.in_a = m.in_b = 0;
  }
  return m;
}

pairing_outcome pairing::outcome() const {
  pairing_outcome outcome;
  for (const std::optional<trace_set>& traces : traces_)
    if (traces)
      outcome.include(*traces);
  if (arrays_)
    outcome.inputs.push_back(arrays_->path());
  std::ranges::copy(matches_.remarks, std::back_inserter(outcome.problems));
  return outcome;
}

} // namespace debug_print::tools
