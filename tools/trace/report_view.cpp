#include "trace/report_view.h"

#include "format/header.h"
#include "format/heat.h"
#include "format/json.h"
#include "trace/compare/lanes.h"
#include "trace/read/workers.h"

#include <algorithm>
#include <cmath>
#include <deque>
#include <limits>
#include <ranges>

namespace debug_print::tools {
namespace {

constexpr u64 piece_length = 512;

bool has_short_floats(const record& r) {
  return r.has_elements && facts_of(r.type).is_float() && fits_float(r.type) && r.owners.empty();
}

void add_to(summary& all, const record& r, u64 first, std::span<const float> values) {
  if (std::isfinite(largest_magnitude(values))) {
    all.merge(summarize(values));
    return;
  }
  for (u64 at = first; at < first + values.size(); ++at)
    all.add(facts_of(r.type), bits_in(r.item(at)), at);
}

struct overview {
  heat_grid grid;
  std::optional<summary> statistics;
};

overview survey_any(const record& r, const comparer* values, u64 rows, u64 columns) {
  const auto weight = [&](u64 position) {
    if (values == nullptr)
      return weight_of(r, position);
    // Elements that agree keep their order of weight, below zero and so below any difference.
    const gap g = values->at(position, false);
    return g.differs ? 1 + static_cast<double>(g.error) : -1 / (2 + weight_of(r, position));
  };
  return {lay_flat(r, rows, columns, weight), r.statistics()};
}

// The same for the types that most large tensors have, a piece at a time.
class float_survey {
public:
  float_survey(const record& r, const comparer* values, u64 rows, u64 columns)
      : r_(r), values_(values), grid_(plan_grid(r, rows, columns)),
        heaviest_(grid_.positions.size(), std::numeric_limits<int>::min()) {}

  void run(u64 first, u64 end) {
    for (; first < end; first += piece_length) {
      const size_t count = std::min(piece_length, end - first);
      const std::span a = std::span(a_).first(count);
      const std::span b = std::span(b_).first(count);
      decode(r_, first, a);
      add_to(statistics_, r_, first, a);
      const tolerance allowed = values_ == nullptr ? tolerance() : values_->allowed;
      if (values_ != nullptr)
        decode(values_->b, first, b);
      if (allowed.ulp != 0)
        erase_near(b, a.data(), coarser(facts_of(r_.type), facts_of(values_->b.type)), allowed.ulp);
      weigh(a, values_ == nullptr ? a.data() : b.data(), allowed.atol, allowed.rtol,
            weights_.data());
      pool(first, std::span(weights_).first(count));
    }
  }

  void merge(const float_survey& later) {
    statistics_.merge(later.statistics_);
    for (size_t cell = 0; cell < heaviest_.size(); ++cell)
      if (later.heaviest_[cell] > heaviest_[cell] || grid_.positions[cell] == no_index) {
        heaviest_[cell] = later.heaviest_[cell];
        grid_.positions[cell] = later.grid_.positions[cell];
      }
  }

  overview result() const { return {grid_, statistics_}; }

private:
  void pool(u64 position, std::span<const int> weights) {
    while (!weights.empty()) {
      const u64 column = position % grid_.row_length;
      const u64 in_row = std::min<u64>(weights.size(), grid_.row_length - column);
      u64 cell = (position / grid_.row_length / grid_.patch_rows * grid_.columns) +
                 (column / grid_.patch_columns);
      u64 room = grid_.patch_columns - (column % grid_.patch_columns);
      u64 done = 0;
      const size_t patches =
          greatest_of_runs(weights.first(in_row), room, grid_.patch_columns, greatest_.data());
      for (size_t i = 0; i < patches;
           ++i, ++cell, done += std::exchange(room, grid_.patch_columns)) {
        const int weight = greatest_[i];
        if (weight <= heaviest_[cell] && grid_.positions[cell] != no_index)
          continue;
        heaviest_[cell] = weight;
        grid_.positions[cell] =
            position +
            static_cast<u64>(std::ranges::find(weights.subspan(done), weight) - weights.begin());
      }
      position += in_row;
      weights = weights.subspan(in_row);
    }
  }

  const record& r_;
  const comparer* values_;
  heat_grid grid_;
  std::vector<int> heaviest_;
  summary statistics_;
  std::array<float, piece_length> a_{};
  std::array<float, piece_length> b_{};
  std::array<int, piece_length> weights_{};
  std::array<int, piece_length> greatest_{}; // of the patches in a piece of a row
};

overview survey_floats(const record& r, const comparer* values, u64 rows, u64 columns) {
  constexpr u64 least_pieces = 1024;
  constexpr u64 most_parts = 32;
  const u64 total = r.kept_count();
  const u64 length =
      std::max(divide_up(total, piece_length * most_parts), least_pieces) * piece_length;
  std::deque<float_survey> parts;
  while (parts.size() * length < total)
    parts.emplace_back(r, values, rows, columns);
  in_parallel(parts.size(),
              [&](size_t i) { parts[i].run(i * length, std::min((i + 1) * length, total)); });
  for (const float_survey& part : parts | std::views::drop(1))
    parts.front().merge(part);
  return parts.front().result();
}

void write_cells(text_buffer& out, std::string_view key, const heat_grid& grid,
                 const std::function<std::string(u64 position)>& text_at) {
  out.print("\"{}\":[", key);
  for (size_t i = 0; i < grid.positions.size() && grid.positions[i] != no_index; ++i) {
    out.put(i == 0 ? "" : ",");
    write_json_string(out, text_at(grid.positions[i]));
  }
  out.put("],");
}

void write_values(text_buffer& out, const std::string& key, const heat_grid& grid, const record& r,
                  dtype other) {
  write_cells(out, key, grid, [&](u64 position) { return value_text(r, position, other); });
  if (facts_of(r.type).kind == encoding::complex)
    write_cells(out, key + "Magnitudes", grid,
                [&](u64 position) { return fmt::format("{}", heat_of(r, position)); });
}

void write_maps(text_buffer& out, const record& r, const comparer* values, const heat_grid& grid) {
  out.print(R"("rows":{},"columns":{},"patch":[{},{}],"axes":[)", grid.rows, grid.columns,
            grid.patch_rows, grid.patch_columns);
  for (size_t i = 0; i < r.axes.size(); ++i)
    out.print("{}[{},{},{}]", i == 0 ? "" : ",", r.axes[i].start, r.axes[i].step, r.axes[i].count);
  out.put("],");
  if (grid.patch_rows * grid.patch_columns > 1)
    write_cells(out, "positions", grid, [](u64 position) { return std::to_string(position); });
  write_values(out, "a", grid, r, values == nullptr ? r.type : values->b.type);
  if (values == nullptr)
    return;
  write_values(out, "b", grid, values->b, r.type);
  write_cells(out, "error", grid, [&](u64 position) {
    const gap g = values->at(position, false);
    return g.differs ? error_text(g.error) : "";
  });
}

void write_facts(text_buffer& out, record r, const std::optional<summary>& statistics) {
  text_buffer facts;
  write_fixed_fields(facts, r);
  facts.print(", dtype={}{}{}", name_of(r.type), r.remark.empty() ? "" : ", ", r.remark);
  if (r.status != view_status::ok)
    facts.print(", not read: {}", explain(r.status));
  // Without its elements, the record gives the statistics that it is handed, and makes no pass.
  if (std::exchange(r.has_elements, false)) {
    r.grid_summary = statistics;
    facts.put('\n');
    write_statistics(facts, r, 4);
  }
  write_field(out, "facts", facts.view());
}

} // namespace

void write_field(text_buffer& out, std::string_view key, std::string_view words) {
  out.print("\"{}\":", key);
  write_json_string(out, words);
  out.put(',');
}

std::optional<summary> statistics_of(const record& r) {
  if (!has_short_floats(r))
    return r.statistics();
  summary all;
  std::array<float, piece_length> piece;
  for (u64 first = 0, total = r.kept_count(); first < total; first += piece_length) {
    const std::span values = std::span(piece).first(std::min(piece_length, total - first));
    decode(r, first, values);
    add_to(all, r, first, values);
  }
  return all;
}

void write_view(text_buffer& out, const record& r, const comparer* values, bool small) {
  if (!has_heat(r)) {
    if (r.kind == record_kind::tensor)
      write_facts(out, r, r.statistics());
    if (r.has_elements && r.kept_count() != 0)
      write_field(out, "firstElement", value_text(r, 0, r.type));
    return;
  }
  const u64 rows = small ? 16 : 64;
  const u64 columns = small ? 32 : 64;
  const overview found = has_short_floats(r) && (values == nullptr || has_short_floats(values->b))
                             ? survey_floats(r, values, rows, columns)
                             : survey_any(r, values, rows, columns);
  write_facts(out, r, found.statistics);
  write_maps(out, r, values, found.grid);
}

} // namespace debug_print::tools
