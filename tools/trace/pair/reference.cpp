#include "trace/pair/reference.h"

#include "trace/arrays/array_names.h"
#include "trace/read/elements.h"

#include <algorithm>

namespace debug_print::tools {
namespace {

struct candidate {
  program_order order;
  record_location where;
};

// The records of one name. An array is a result, so it stands for each rank's last.
struct namesakes {
  std::map<int, candidate> last_by_rank;
  u64 count = 0;

  void add(const candidate& c) {
    ++count;
    candidate& last = last_by_rank.try_emplace(c.order.rank, c).first->second;
    last = last.order <= c.order ? c : last;
  }
};

class reference_matcher {
public:
  reference_matcher(trace_set& traces, const array_file& arrays, bool arrays_are_a,
                    const pairing_options& options)
      : traces_(traces), arrays_(arrays), arrays_are_a_(arrays_are_a), options_(options) {}

  match_list run() {
    index_names();
    if (arrays_.is_archive())
      match_archive();
    else
      match_only_name();
    return std::move(matches_);
  }

private:
  static constexpr size_t max_names = 500000;

  std::string tensor_name(const std::string& name) const {
    return arrays_are_a_ ? name : options_.names.applied_to(name);
  }

  std::string array_name(const std::string& key) const {
    return arrays_are_a_ ? options_.names.applied_to(key) : key;
  }

  void index_names() {
    scan_in_order(traces_, "indexing", [&](const stored_record& s, const program_order& order) {
      if (s.value.kind == record_kind::tensor)
        by_name_[tensor_name(s.value.name)].add({order, s.where});
      if (by_name_.size() > max_names)
        refuse(fmt::format("the trace has more than {} names; pick some with --name", max_names));
    });
  }

  // An archive may also name a record by the key that `export` gives it.
  void index_keys() {
    const auto has_numbers = [](const record& r) { return r.type != dtype::composite; };
    for (const named_array& array : name_arrays(traces_, has_numbers))
      by_key_[tensor_name(array.key)] = {array.order, array.where};
  }

  void match_archive() {
    const std::vector<std::string>& keys = arrays_.keys();
    if (!std::ranges::all_of(keys, [&](auto& key) { return by_name_.contains(array_name(key)); }))
      index_keys();
    const option_values& filters = options_.filters.options;
    size_t passed_over = 0;
    for (size_t i = 0; i < keys.size(); ++i) {
      const std::string name = array_name(keys[i]);
      if (const auto found = by_key_.find(name); found != by_key_.end())
        add({&found->second.where, 1}, i, found->second.order);
      else if (by_name_.contains(name))
        match_name(name, i);
      else if (!filters.names.empty() && keys.size() == 1)
        match_only_name();
      else if (filters.wants_name(keys[i], name, "", 0))
        add({}, i, {no_index, static_cast<u32>(i)});
      else
        ++passed_over;
    }
    if (passed_over == keys.size())
      list_keys();
  }

  void match_only_name() {
    if (by_name_.size() > 1)
      refuse(fmt::format("the trace has {} names ({}, {}{}); say with --name which one {} is",
                         by_name_.size(), by_name_.begin()->first,
                         std::next(by_name_.begin())->first, by_name_.size() > 2 ? ", ..." : "",
                         arrays_.keys().front()));
    if (!by_name_.empty())
      match_name(by_name_.begin()->first, 0);
  }

  void match_name(const std::string& name, size_t array) {
    const namesakes& group = by_name_.at(name);
    if (group.count > group.last_by_rank.size())
      matches_.remarks.push_back(
          fmt::format("comparing the last of the {} records of {}{}; --at, --launch, --hit, "
                      "--block and --thread pick another",
                      group.count, name, group.last_by_rank.size() > 1 ? " in each rank" : ""));
    std::vector<record_location> shards;
    shards.reserve(group.last_by_rank.size());
    for (const auto& [rank, last] : group.last_by_rank)
      shards.push_back(last.where);
    if (options_.concat_axis && shards.size() > 1 && !are_copies(shards, array)) {
      add(shards, array, group.last_by_rank.begin()->second.order);
      return;
    }
    for (const auto& [rank, last] : group.last_by_rank)
      add({&last.where, 1}, array, last.order);
  }

  bool are_copies(match_list::locations shards, size_t array) const {
    const u64 size = arrays_.read(array).selected_count();
    return std::ranges::all_of(
        shards, [&](record_location at) { return traces_.load(at).selected_count() == size; });
  }

  void add(match_list::locations records, size_t array, const program_order& order) {
    const std::array<record_location, 1> where{{{0, array}}};
    if (arrays_are_a_)
      matches_.add(where, records, order);
    else
      matches_.add(records, where, order);
  }

  void list_keys() {
    constexpr size_t max_listed = 20;
    const std::vector<std::string>& all = arrays_.keys();
    std::string keys = all.empty() ? "none" : all.front();
    for (size_t i = 1; i < std::min(all.size(), max_listed); ++i)
      keys += ", " + all[i];
    if (all.size() > max_listed)
      keys += fmt::format(" and {} more", all.size() - max_listed);
    matches_.remarks.push_back(
        fmt::format("no key of {} names a chosen tensor; its keys: {}", arrays_.path(), keys));
  }

  trace_set& traces_;
  const array_file& arrays_;
  bool arrays_are_a_;
  const pairing_options& options_;
  match_list matches_;
  std::map<std::string, namesakes> by_name_;
  std::map<std::string, candidate> by_key_;
};

bool holds_same_numbers(const record& a, const record& b) {
  if (a.kept_count() != b.kept_count())
    return false;
  for (u64 i = 0, count = a.kept_count(); i < count; ++i)
    if (to_double(facts_of(a.type), bits_in(a.item(i))) !=
        to_double(facts_of(b.type), bits_in(b.item(i))))
      return false;
  return true;
}

// People save the floats that NumPy lacks as integers of the same width.
void fit_type(record& array, const record& to, const array_options& options) {
  const dtype_facts facts = facts_of(array.type);
  if (!facts_of(to.type).is_float() ||
      (facts.kind != encoding::signed_integer && facts.kind != encoding::unsigned_integer))
    return;
  if (const std::optional<dtype> stated = type_of_width(options.types, array.item_bytes))
    array.type = *stated;
  else if (array.item_bytes <= 2 && array.item_bytes == to.item_bytes &&
           !holds_same_numbers(array, to))
    refuse(
        fmt::format("{0} holds {1} and the tensor {2}, so it may hold bits or numbers; say which "
                    "with --dtype {2} or --dtype {1}",
                    array.name, name_of(array.type), name_of(to.type)));
}

// A format that lacks the complex type holds it as a last axis of two.
void fit_complex(record& array, const record& to) {
  if (facts_of(to.type).kind != encoding::complex || array.axes.empty() ||
      array.axes.back().extent != 2)
    return;
  for (const dtype type : {dtype::c32, dtype::c64, dtype::c128})
    if (array.type == part_of(facts_of(type))) {
      array.type = type;
      array.item_bytes *= 2;
      array.axes.pop_back();
    }
}

// The array may be the whole tensor, or just the slice that the record holds.
void fit_slice(record& array, const record& to) {
  const std::vector<i64> shape = squeezed(full_shape(array));
  const auto fits = [&](const std::vector<i64>& extents) {
    const bool is_flat = shape.size() == 1 && !is_whole(to);
    return shape == squeezed(extents) ||
           (is_flat && bytes_for(dtype::u8, extents) == array.selected_count());
  };
  const bool is_reordered =
      fits(full_shape(to)) && std::ranges::any_of(to.axes, [](axis a) { return a.step < 0; });
  if (fits(held_shape(to)) && !is_reordered) {
    array.axes = to.axes;
  } else if (fits(full_shape(to))) {
    reshape(array, full_shape(to));
    narrow(array, to.axes);
  }
}

} // namespace

match_list match_arrays(trace_set& traces, const array_file& arrays, bool arrays_are_a,
                        const pairing_options& options) {
  if (options.names.accepts_guesses())
    refuse("--rename auto goes by the order of two runs, and arrays have none; give OLD=NEW");
  return reference_matcher(traces, arrays, arrays_are_a, options).run();
}

record fitted(record array, const record& to, const array_options& options) {
  if (to.has_elements) {
    fit_complex(array, to);
    fit_slice(array, to);
    fit_type(array, to, options);
  }
  return array;
}

} // namespace debug_print::tools
