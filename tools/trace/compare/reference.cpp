#include "trace/compare/reference.h"

#include "trace/arrays/array_names.h"
#include "trace/arrays/npy.h"
#include "trace/arrays/zip.h"
#include "trace/compare/compare.h"
#include "trace/read/elements.h"

#include <llvm/ADT/StringRef.h>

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

// The array may be the whole tensor, or just the slice that the record holds.
record fitted(record array, const record& to) {
  const std::vector<i64> shape = squeezed(full_shape(array));
  if (!to.has_elements)
    return array;
  if (shape == squeezed(held_shape(to))) {
    const bool is_reordered = shape == squeezed(full_shape(to)) &&
                              std::ranges::any_of(to.axes, [](axis a) { return a.step < 0; });
    if (!is_reordered) {
      array.axes = to.axes;
      return array;
    }
  }
  if (shape == squeezed(full_shape(to))) {
    array.axes.clear();
    for (const axis& a : to.axes)
      array.axes.push_back(whole_axis(a.extent, 0));
    narrow(array, to.axes);
  }
  return array;
}

class reference_matcher {
public:
  reference_matcher(trace_set& traces, const pair_visitor& visit)
      : traces_(traces), visit_(visit) {}

  void index_names() {
    scan_in_order(traces_, "indexing", [&](const stored_record& s, const program_order& order) {
      if (s.value.kind == record_kind::tensor)
        by_name_[s.value.name].add({order, s.where});
      if (by_name_.size() > max_names)
        refuse(fmt::format("the trace has more than {} names; pick some with --name", max_names));
    });
  }

  // An archive may also name a record by the key that `export` gives it.
  void index_keys() {
    const auto has_numbers = [](const record& r) { return r.type != dtype::composite; };
    for (const named_array& array : name_arrays(traces_, has_numbers))
      by_key_[array.key] = {array.order, array.where};
  }

  void match_only_name(const record& array) const {
    if (by_name_.size() > 1)
      refuse(fmt::format("the trace has {} names ({}, {}{}); say with --name which one {} is",
                         by_name_.size(), by_name_.begin()->first,
                         std::next(by_name_.begin())->first, by_name_.size() > 2 ? ", ..." : "",
                         array.name));
    if (!by_name_.empty())
      match(by_name_.begin()->first, array);
  }

  bool knows(const std::string& name) const {
    return by_key_.contains(name) || by_name_.contains(name);
  }

  void match(const std::string& name, const record& array) const {
    if (const auto found = by_key_.find(name); found != by_key_.end()) {
      compare(found->second, array);
      return;
    }
    const namesakes& group = by_name_.at(name);
    if (group.count > group.last_by_rank.size())
      note(fmt::format("comparing the last of the {} records of {}{}; --at, --launch, --hit, "
                       "--block and --thread pick another",
                       group.count, name, group.last_by_rank.size() > 1 ? " in each rank" : ""));
    for (const auto& [rank, last] : group.last_by_rank)
      compare(last, array);
  }

private:
  static constexpr size_t max_names = 500000;

  void compare(const candidate& c, const record& array) const {
    const record r = traces_.load(c.where);
    const record reference = fitted(array, r);
    visit_({&r, &reference, c.order, false, true});
  }

  trace_set& traces_;
  const pair_visitor& visit_;
  std::map<std::string, namesakes> by_name_;
  std::map<std::string, candidate> by_key_;
};

std::string array_name(const zip_reader::member& m) {
  return m.name.substr(0, m.name.size() - (m.name.ends_with(".npy") ? 4 : 0));
}

void list_keys(const zip_reader& archive, const std::string& path) {
  constexpr size_t max_listed = 20;
  const auto& members = archive.members();
  std::string keys = members.empty() ? "none" : array_name(members.front());
  for (size_t i = 1; i < std::min(members.size(), max_listed); ++i)
    keys += ", " + array_name(members[i]);
  if (members.size() > max_listed)
    keys += fmt::format(" and {} more", members.size() - max_listed);
  note(fmt::format("no key of {} names a chosen tensor; its keys: {}", path, keys));
}

} // namespace

bool is_reference(std::string_view path) {
  const llvm::StringRef name = path;
  return name.ends_with_insensitive(".npy") || name.ends_with_insensitive(".npz");
}

void pair_with_reference(trace_set& traces, const std::string& path, const record_filters& filters,
                         const pair_visitor& visit) {
  const mapped_bytes file = map_file(path);
  reference_matcher matcher(traces, visit);
  if (!file.text().starts_with(zip_signature)) {
    const record array = read_npy(file, path);
    matcher.index_names();
    matcher.match_only_name(array);
    return;
  }

  const zip_reader archive(path, file);
  const auto read = [&](const zip_reader::member& m) {
    return read_npy(archive.extract(m), fmt::format("{} in {}", m.name, path));
  };
  matcher.index_names();
  if (!std::ranges::all_of(archive.members(),
                           [&](const auto& m) { return matcher.knows(array_name(m)); }))
    matcher.index_keys();
  const bool picks_names = !filters.options.names.empty();
  size_t passed_over = 0;
  for (const zip_reader::member& m : archive.members()) {
    const std::string name = array_name(m);
    if (matcher.knows(name)) {
      matcher.match(name, read(m));
    } else if (picks_names && archive.members().size() == 1) {
      matcher.match_only_name(read(m));
    } else if (filters.options.wants_name(name, name, "", 0)) {
      record unpaired;
      unpaired.name = name;
      visit({nullptr, &unpaired, {no_index}, false, true});
    } else {
      ++passed_over;
    }
  }
  if (passed_over == archive.members().size())
    list_keys(archive, path);
}

} // namespace debug_print::tools
