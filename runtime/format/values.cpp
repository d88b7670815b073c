#include "format/values.h"

#include "core/value_text.h"
#include "format/parallel.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace debug_print::runtime {
namespace {

class nested_writer {
public:
  nested_writer(const record& r, const option_values& options)
      : record_(r), owners_(options.owners && !r.owners.empty() && r.gather != gather_scope::none) {
    const bool elide = r.selected_count() > options.threshold;
    for (const axis& a : r.axes) {
      const i64 shown = elide ? std::min(a.kept, 2 * options.edge) : a.kept;
      shown_.push_back(static_cast<u64>(shown));
      elides_ = elides_ || shown < a.count;
    }

    style_ = {notation::fixed, options.precision};
    if (options.format == text_format::hex)
      style_.how = notation::hex;
    else if (r.type == dtype::composite)
      style_.how = notation::fitting;
    if (is_short_float(r) && style_.precision != exact_precision)
      choose_columns([extremes = find_extremes()](const auto& visit) {
        std::ranges::for_each(extremes, visit);
      });
    else
      choose_columns([&](const auto& visit) { for_each_shown(visit); });
  }

  bool elides() const { return elides_; }

  void write(text_buffer& out, size_t depth = 0, u64 outer = 0) const {
    if (depth == shown_.size()) {
      const text_buffer words = cell(outer);
      out.pad(width_ - words.view().size());
      out.put(words.view());
      out.flush_if_large();
      return;
    }
    const u64 weight = std::reduce(shown_.begin() + static_cast<std::ptrdiff_t>(depth) + 1,
                                   shown_.end(), u64{1}, std::multiplies());
    out.put('[');
    write_in_pieces(out, shown_[depth], weight, [&](text_buffer& piece, u64 first, u64 end) {
      write_indices(piece, depth, outer, first, end);
    });
    out.put(']');
  }

private:
  void write_indices(text_buffer& out, size_t depth, u64 outer, u64 first, u64 end) const {
    const bool has_gap = shown_[depth] < static_cast<u64>(record_.axes[depth].count);
    if (depth + 1 == shown_.size() && !has_gap && !owners_) {
      out.put(first != 0 ? ", " : "");
      write_row(out, record_, position_of(depth, outer, first), end - first, style_, width_);
      return;
    }
    for (u64 i = first; i < end; ++i) {
      if (i != 0)
        separate(out, depth);
      if (has_gap && 2 * i == shown_[depth]) {
        out.put("...");
        separate(out, depth);
      }
      write(out, depth + 1, position_of(depth, outer, i));
    }
  }

  template <class ForEach> void choose_columns(const ForEach& for_each) {
    for_each([&](u64 position) {
      if (style_.how == notation::fixed && record_.is_present(position) &&
          needs_scientific(record_.type, record_.item(position), style_.precision))
        style_.how = notation::scientific;
    });
    for_each([&](u64 position) { width_ = std::max(width_, cell(position).view().size()); });
  }

  // The few values that decide the notation and the width: the largest of each sign, the smallest
  // that is not zero, and one of each kind that is not finite.
  std::array<u64, 6> find_extremes() {
    std::array<u64, 6> positions{};
    std::array<double, 2> largest{-1, -1};
    double smallest = HUGE_VAL;
    for_each_shown([&](u64 position) {
      const double value = short_float_at(record_, position);
      const double magnitude = std::abs(value);
      const size_t sign = std::signbit(value) ? 1 : 0;
      if (!std::isfinite(value)) {
        positions[std::isnan(value) ? 3 : 4 + sign] = position;
        return;
      }
      if (magnitude > largest[sign]) {
        largest[sign] = magnitude;
        positions[sign] = position;
      }
      if (magnitude < smallest && magnitude != 0) {
        smallest = magnitude;
        positions[2] = position;
      }
    });
    return positions;
  }

  u64 position_of(size_t depth, u64 outer, u64 ordinal) const {
    const auto kept = static_cast<u64>(record_.axes[depth].kept);
    return (outer * kept) + ordinal + (2 * ordinal < shown_[depth] ? 0 : kept - shown_[depth]);
  }

  template <class Visit> void for_each_shown(const Visit& visit, size_t depth = 0, u64 outer = 0) {
    if (depth == shown_.size()) {
      visit(outer);
      return;
    }
    for (u64 i = 0; i < shown_[depth]; ++i) {
      if (depth + 1 == shown_.size())
        visit(position_of(depth, outer, i));
      else
        for_each_shown(visit, depth + 1, position_of(depth, outer, i));
    }
  }

  text_buffer cell(u64 position) const {
    text_buffer words;
    if (owners_ && record_.is_present(position))
      words.print("T{}:", record_.owners[position]);
    write_item(words, record_, position, style_);
    return words;
  }

  void separate(text_buffer& out, size_t depth) const {
    const size_t newlines = shown_.size() - depth - 1;
    out.put(',');
    out.pad(newlines, '\n');
    out.pad(newlines == 0 ? 1 : depth + 1);
  }

  const record& record_;
  bool owners_;
  std::vector<u64> shown_; // indices of each axis
  bool elides_ = false;
  number_style style_;
  size_t width_ = 0;
};

// Writes the `size` elements from `position` on, which make up the axes from `depth` on.
void write_compact_axis(text_buffer& out, const record& r, number_style style, size_t depth,
                        u64 position, u64 size) {
  const auto count = static_cast<u64>(r.axes[depth].kept);
  const u64 weight = count == 0 ? 0 : size / count;
  out.put('[');
  write_in_pieces(out, count, weight, [&](text_buffer& piece, u64 first, u64 end) {
    if (depth + 1 == r.axes.size()) {
      write_row(piece, r, position + first, end - first, style, 0);
      piece.put(", ");
      return;
    }
    for (u64 i = first; i < end; ++i) {
      write_compact_axis(piece, r, style, depth + 1, position + (i * weight), weight);
      piece.put(", ");
    }
  });
  out.put(']');
}

} // namespace

bool write_nested(text_buffer& out, const record& r, const option_values& options) {
  if (r.selected_count() == 0) {
    out.put("[]");
    return false;
  }
  const nested_writer writer(r, options);
  writer.write(out);
  return writer.elides();
}

void write_compact(text_buffer& out, const record& r, const option_values& options) {
  if (r.selected_count() == 0)
    out.put("[]");
  else
    write_compact_axis(out, r, {notation::fixed, options.precision}, 0, 0, r.kept_count());
}

} // namespace debug_print::runtime
