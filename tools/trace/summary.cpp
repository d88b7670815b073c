// debug-print summary: the storage, the tensors and the launches of a run.
#include "format/header.h"
#include "trace/read/elements.h"
#include "trace/read/storage_map.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

namespace debug_print::tools {
namespace {

constexpr size_t max_rows = 10000;
constexpr size_t max_names_in_cell = 8;

struct storage_row {
  storage_map::key start;
  std::set<size_t> tensors = {};
  bool written = false;
  bool read_after_write = false;
};

struct tensor_row {
  std::string name;
  dtype type;
  std::vector<i64> shape;
  memory_space space;
  std::optional<size_t> storage;
  std::string_view role = {}; // if the record itself tells it
  u64 hits = 0;
  summary values = {};
  std::optional<u64> last_checksum = {}; // of host memory, which no launch accounts for
};

// What one launch's records show of one tensor.
struct use {
  std::optional<u64> before;
  std::optional<u64> after;
  bool was_assigned = false;
};

struct launch_row {
  launch_id id;
  std::optional<finished_launch> shape = {};
  std::map<size_t, use> uses = {};
  std::set<size_t> read = {};
  std::set<size_t> wrote = {};
};

// The Python module's watch names its sites for what they are. Addresses would mislead there, since
// a caching allocator hands the same ones to one layer after another.
std::string_view role_in_model(const record& r) {
  static const std::map<std::string_view, std::string_view> roles{
      {"model input", "input"},
      {"model output", "output"},
      {"module input", "intermediate"},
      {"module output", "intermediate"},
      {"operator output", "intermediate"},
      {"model gradient", "gradient"}};
  const auto found = roles.find(r.expression);
  return found != roles.end() ? found->second : "";
}

class overview {
public:
  overview(trace_set& traces, const option_values& options) : options_(options) {
    traces.scan("mapping memory", {[&](const stored_record& s) { memory_.add(s); }});
    traces.scan("summing up", {[&](const stored_record& s) { add(s); },
                               [&](const finished_launch& launch, const process_id& process) {
                                 if (launch_row* row = launch_for(process, launch.origin))
                                   row->shape = launch;
                                 else if (wants(process, launch.origin))
                                   ++unlisted_launches_;
                               }});
    infer_data_flow();
  }

  void print() const {
    print_storage();
    print_tensors();
    print_launches();
  }

private:
  // Views of one storage under one name are one tensor in all kernels; locals are not.
  using tensor_key = std::tuple<process_id, std::string, dtype, std::vector<i64>, memory_space,
                                std::optional<storage_map::key>, std::string>;

  bool wants(const process_id& process, const launch_origin& origin) const {
    return options_.ranks.passes(static_cast<u64>(process.rank.value_or(0))) &&
           options_.launches.passes(origin.replay.value_or(origin.number));
  }

  launch_row* launch_for(const process_id& process, const launch_origin& origin) {
    const launch_id id(process, origin);
    if (const auto found = launch_numbers_.find(id); found != launch_numbers_.end())
      return &launches_[found->second];
    if (launches_.size() == max_rows || !wants(process, origin))
      return nullptr;
    has_ranks_ = has_ranks_ || process.rank;
    launch_numbers_.emplace(id, launches_.size());
    return &launches_.emplace_back(launch_row{id});
  }

  std::optional<size_t> tensor_for(const stored_record& s) {
    const record& r = s.value;
    const std::optional<storage_map::key> start = memory_.find(s);
    const tensor_key key{s.process,
                         r.name,
                         r.type,
                         full_shape(r),
                         r.space,
                         start,
                         !start && r.launch ? r.launch->kernel : ""};
    if (const auto found = tensor_numbers_.find(key); found != tensor_numbers_.end())
      return found->second;
    if (tensors_.size() == max_rows)
      return std::nullopt;
    has_ranks_ = has_ranks_ || s.process.rank;
    tensor_row row{r.name, r.type, full_shape(r), r.space, {}, role_in_model(r)};
    if (start) {
      row.storage = storage_numbers_.try_emplace(*start, storages_.size()).first->second;
      if (row.storage == storages_.size())
        storages_.push_back({*start});
      storages_[*row.storage].tensors.insert(tensors_.size());
    }
    tensors_.push_back(std::move(row));
    return tensor_numbers_[key] = tensors_.size() - 1;
  }

  void add(const stored_record& s) {
    const record& r = s.value;
    launch_row* launch = is_from_kernel(r) ? launch_for(s.process, *r.launch) : nullptr;
    if (r.kind != record_kind::tensor)
      return;
    const std::optional<size_t> number = tensor_for(s);
    if (!number) {
      ++unlisted_records_;
      return;
    }
    tensor_row& tensor = tensors_[*number];
    ++tensor.hits;
    if (const std::optional<summary> values = r.statistics())
      tensor.values.merge(*values);
    if (!tensor.storage || r.space == memory_space::shared)
      return;
    if (launch != nullptr) {
      use& u = launch->uses[*number];
      u.was_assigned = u.was_assigned || r.when == moment::write;
      if (r.when == moment::init)
        u.before = u.before.value_or(0) + s.checksum; // a sum, since threads come in any order
      else if (r.when == moment::exit)
        u.after = u.after.value_or(0) + s.checksum;
    } else if (r.space == memory_space::host) {
      const u64 previous = std::exchange(tensor.last_checksum, s.checksum).value_or(s.checksum);
      const bool changed = previous != s.checksum && r.when != moment::init;
      storages_[*tensor.storage].written |= changed || (r.when == moment::exit && tensor.hits == 1);
    }
  }

  void infer_data_flow() {
    // A kernel that runs again on the same input writes what is already there.
    std::set<std::pair<std::string, size_t>> known_writes;
    for (launch_row& launch : launches_) {
      for (const auto& [tensor, u] : launch.uses) {
        const std::pair write(launch.id.kernel, tensor);
        if (u.was_assigned || (u.after && (u.after != u.before || known_writes.contains(write)))) {
          known_writes.insert(write);
          launch.wrote.insert(tensor);
        } else {
          launch.read.insert(tensor);
          storage_row& storage = storages_[*tensors_[tensor].storage];
          storage.read_after_write = storage.read_after_write || storage.written;
        }
      }
      for (const size_t tensor : launch.wrote)
        storages_[*tensors_[tensor].storage].written = true;
    }
  }

  std::string_view role_of(const tensor_row& tensor) const {
    if (!tensor.role.empty())
      return tensor.role;
    if (tensor.space == memory_space::registers || tensor.space == memory_space::shared)
      return "intermediate";
    if (!tensor.storage)
      return "-";
    const storage_row& storage = storages_[*tensor.storage];
    if (!storage.written)
      return "input";
    return storage.read_after_write ? "intermediate" : "output";
  }

  std::string names_of(const std::set<size_t>& numbers) const {
    std::vector<std::string> names;
    for (const size_t number : numbers) {
      if (names.size() == max_names_in_cell) {
        names.push_back(fmt::format("and {} more", numbers.size() - max_names_in_cell));
        break;
      }
      names.push_back(fmt::format("T{} {}", number, tensors_[number].name));
    }
    return names.empty() ? "-" : fmt::format("{}", fmt::join(names, ", "));
  }

  // Puts the rank second, if the run has ranks.
  std::vector<std::string> with_rank(std::vector<std::string> cells, std::string rank) const {
    if (has_ranks_)
      cells.insert(cells.begin() + 1, std::move(rank));
    return cells;
  }

  static std::string rank_text(const process_id& process) {
    return process.rank ? std::to_string(*process.rank) : "-";
  }

  void print_storage() const {
    write_stdout("storage\n");
    table rows(with_rank({"#", "space", "from", "to", ">bytes", "tensors"}, ">rank"));
    for (size_t i = 0; i < storages_.size(); ++i) {
      const auto& [domain, first] = storages_[i].start;
      const u64 end = memory_.end_of(storages_[i].start);
      rows.add(with_rank({fmt::format("S{}", i), std::string(name_of(domain.space)),
                          fmt::format("{:#x}", first), fmt::format("{:#x}", end),
                          std::to_string(end - first), names_of(storages_[i].tensors)},
                         rank_text(domain.process)));
    }
    rows.print();
    if (memory_.overflowed())
      write_stdout(fmt::format("  only the first {} address ranges were followed\n",
                               storage_map::max_stretches));
  }

  static std::string range_text(const tensor_row& tensor) {
    if (tensor.values.finite + tensor.values.infinities == 0)
      return "-";
    text_buffer out;
    write_extreme(out, tensor.type, tensor.values.min_order, 4);
    out.put(" to ");
    write_extreme(out, tensor.type, tensor.values.max_order, 4);
    return std::string(out.view());
  }

  static std::string bytes_text(const tensor_row& tensor) {
    long double bits = facts_of(tensor.type).packed_bits();
    for (const i64 extent : tensor.shape)
      bits *= static_cast<long double>(extent);
    const bool is_known = tensor.type != dtype::composite &&
                          std::ranges::all_of(tensor.shape, [](i64 extent) { return extent >= 0; });
    return is_known ? fmt::format("{:.0f}", std::ceil(bits / 8)) : "-";
  }

  void print_tensors() const {
    write_stdout("\ntensors\n");
    table rows(
        {"#", "name", "type", "shape", ">bytes", "role", "storage", ">hits", "range", ">nan"});
    for (size_t i = 0; i < tensors_.size(); ++i) {
      const tensor_row& t = tensors_[i];
      rows.add({fmt::format("T{}", i), t.name, std::string(name_of(t.type)), shape_text(t.shape),
                bytes_text(t), std::string(role_of(t)),
                t.storage ? fmt::format("S{}", *t.storage) : std::string(name_of(t.space)),
                std::to_string(t.hits), range_text(t),
                facts_of(t.type).is_real() ? std::to_string(t.values.nans) : "-"});
    }
    rows.print();
    if (unlisted_records_ != 0)
      write_stdout(fmt::format("  and {} of further tensors; pick some with --name\n",
                               counted(unlisted_records_, "record")));
  }

  void print_launches() const {
    write_stdout("\nlaunches\n");
    table rows(with_rank({"#", "kernel", ">launch", "grid", "block", "read", "wrote"}, ">rank"));
    for (size_t i = 0; i < launches_.size(); ++i) {
      const launch_row& l = launches_[i];
      const auto triple = [&](std::array<u32, 3> finished_launch::* field) {
        return l.shape ? fmt::format("({})", fmt::join((*l.shape).*field, ", ")) : "unfinished";
      };
      rows.add(with_rank({fmt::format("L{}", i), l.id.kernel,
                          fmt::format("{}{}", l.id.number,
                                      l.id.replay ? fmt::format(", replay {}", *l.id.replay) : ""),
                          triple(&finished_launch::grid), triple(&finished_launch::block),
                          names_of(l.read), names_of(l.wrote)},
                         rank_text(l.id.process)));
    }
    rows.print();
    if (unlisted_launches_ != 0)
      write_stdout(fmt::format("  and {} more, which the roles above leave out; pick some with "
                               "--launch\n",
                               unlisted_launches_));
  }

  const option_values& options_;
  storage_map memory_;
  std::vector<storage_row> storages_;
  std::vector<tensor_row> tensors_;
  std::vector<launch_row> launches_;
  std::map<storage_map::key, size_t> storage_numbers_;
  std::map<tensor_key, size_t> tensor_numbers_;
  std::map<launch_id, size_t> launch_numbers_;
  u64 unlisted_records_ = 0;
  u64 unlisted_launches_ = 0;
  bool has_ranks_ = false;
};

} // namespace

int run_summary(const arguments& args) {
  const std::optional<command_line> line =
      parse_command_line({"summary TRACE... [FLAGS]", 1, SIZE_MAX, {}}, args);
  if (!line)
    return 0;
  trace_set traces(line->operands, line->filters);
  overview(traces, line->filters.options).print();
  return 0;
}

} // namespace debug_print::tools
