#include "format/heat.h"

#include "core/value_text.h"

#include <fmt/ranges.h>

#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <limits>

namespace debug_print::runtime {
namespace {

constexpr u64 max_side = 64;
constexpr u64 max_wide_columns = 32; // up to here, a cell is two characters, and so about square
constexpr double infinity = std::numeric_limits<double>::infinity();
constexpr double largest = std::numeric_limits<double>::max();

constexpr std::string_view shades = ".:-=+*#%@";
constexpr std::array<int, shades.size()> colours{53, 54, 61, 31, 30, 36, 71, 149, 226};

class palette {
public:
  palette(bool colour, size_t width) : colour_(colour), width_(width) {}

  void include(double value) {
    if (std::isfinite(value)) {
      low = std::min(low, value);
      high = std::max(high, value);
    }
  }

  void paint(text_buffer& out, double value) {
    if (std::isnan(value)) {
      paint(out, 'N', 196);
    } else if (std::isinf(value)) {
      paint(out, value > 0 ? 'I' : 'i', 231);
    } else {
      // Halves keep the widest range finite.
      const double range = (high / 2) - (low / 2);
      const double share = range > 0 ? ((value / 2) - (low / 2)) / range : 0.5;
      paint_shade(out, std::min(static_cast<size_t>(share * shades.size()), shades.size() - 1));
    }
  }

  void paint_shade(text_buffer& out, size_t shade) {
    paint(out, colour_ ? ' ' : shades[shade], colours[shade]);
  }

  void paint_absent(text_buffer& out) {
    reset(out);
    out.pad(width_, '_');
  }

  void reset(text_buffer& out) {
    if (std::exchange(background_, 0) != 0)
      out.put("\033[0m");
  }

  double low = infinity;
  double high = -infinity;

private:
  void paint(text_buffer& out, char symbol, int background) {
    if (colour_ && std::exchange(background_, background) != background)
      out.print("\033[30;48;5;{}m", background);
    out.pad(width_, symbol);
  }

  bool colour_;
  size_t width_;
  int background_ = 0;
};

void write_legend(text_buffer& out, const record& r, const heat_grid& grid, palette& paints,
                  int precision) {
  out.put("scale: ");
  if (paints.low <= paints.high) {
    write_real(out, paints.low, true, {notation::fitting, precision});
    out.put(' ');
    for (size_t shade = 0; shade < shades.size(); ++shade)
      paints.paint_shade(out, shade);
    paints.reset(out);
    out.put(' ');
    write_real(out, paints.high, true, {notation::fitting, precision});
    out.put(facts_of(r.type).kind == encoding::complex ? " (magnitudes), " : ", ");
  }
  out.put("N=nan, I=inf, i=-inf");
  if (grid.patch_rows * grid.patch_columns > 1)
    out.print("; a cell is the largest in magnitude of {}x{} elements", grid.patch_rows,
              grid.patch_columns);
  out.put('\n');
}

} // namespace

heat_grid plan_grid(const record& r, u64 max_rows, u64 max_columns) {
  const u64 count = r.kept_count();
  heat_grid grid;
  if (r.axes.size() > 1) {
    grid.row_length = static_cast<u64>(r.axes.back().kept);
  } else { // a patch of a vector is a run of neighbours
    const u64 run = divide_up(count, max_rows * max_columns);
    grid.row_length = std::min(count, run * max_columns);
  }
  const u64 element_rows = divide_up(count, grid.row_length);
  grid.patch_rows = divide_up(element_rows, max_rows);
  grid.patch_columns = divide_up(grid.row_length, max_columns);
  grid.rows = divide_up(element_rows, grid.patch_rows);
  grid.columns = divide_up(grid.row_length, grid.patch_columns);
  grid.positions.assign(grid.rows * grid.columns, no_index);
  return grid;
}

heat_grid lay_flat(const record& r, u64 max_rows, u64 max_columns,
                   const std::function<double(u64 position)>& weight) {
  const u64 count = r.kept_count();
  heat_grid grid = plan_grid(r, max_rows, max_columns);
  std::vector<double> heaviest(grid.positions.size());
  for (u64 row = 0, position = 0; position < count; ++row) {
    const u64 row_end = std::min(count, position + grid.row_length);
    for (u64 cell = row / grid.patch_rows * grid.columns; position < row_end; ++cell)
      for (const u64 end = std::min(row_end, position + grid.patch_columns); position < end;
           ++position)
        if (const double w = weight(position);
            grid.positions[cell] == no_index || w > heaviest[cell]) {
          grid.positions[cell] = position;
          heaviest[cell] = w;
        }
  }
  return grid;
}

bool has_heat(const record& r) {
  const dtype_facts facts = facts_of(r.type);
  return r.has_elements && r.kept_count() != 0 && r.kept_count() == r.selected_count() &&
         (facts.is_real() || facts.kind == encoding::complex);
}

double heat_of(const record& r, u64 position) {
  const std::span<const u8> item = r.item(position);
  const dtype_facts facts = facts_of(r.type);
  if (facts.kind != encoding::complex)
    return to_double(facts, bits_in(item));
  const dtype_facts part = facts_of(part_of(facts_of(r.type)));
  const double real = decode_float(part, bits_in(item.first(item.size() / 2)));
  const double imaginary = decode_float(part, bits_in(item.subspan(item.size() / 2)));
  if (std::isfinite(real) && std::isfinite(imaginary))
    return std::min(std::hypot(real, imaginary), largest);
  return std::abs(real) + std::abs(imaginary);
}

double weight_of(const record& r, u64 position) {
  if (!r.is_present(position))
    return -1;
  const double value = heat_of(r, position);
  return std::isnan(value) ? infinity : std::min(std::abs(value) / 2, largest);
}

bool takes_colour(std::string_view destination) {
  const char* refusal = std::getenv("NO_COLOR");
  const char* terminal = std::getenv("TERM");
  if ((refusal != nullptr && *refusal != '\0') ||
      (terminal != nullptr && std::string_view(terminal) == "dumb"))
    return false;
  return (destination == "stdout" && isatty(STDOUT_FILENO) != 0) ||
         (destination == "stderr" && isatty(STDERR_FILENO) != 0);
}

void write_heat(text_buffer& out, const record& r, bool colour, int precision) {
  const heat_grid grid = lay_flat(r, max_side, max_side, [&](u64 at) { return weight_of(r, at); });
  palette paints(colour, grid.columns <= max_wide_columns ? 2 : 1);
  for (const u64 position : grid.positions)
    if (position != no_index && r.is_present(position))
      paints.include(heat_of(r, position));

  std::vector<std::string> labels;
  size_t label_width = 0;
  for (u64 row = 0; row < grid.rows; ++row) {
    const std::vector<i64> first = r.index_of(row * grid.patch_rows * grid.row_length);
    labels.push_back(fmt::format("[{}]", fmt::join(first, ", ")));
    label_width = std::max(label_width, labels.back().size());
  }
  for (u64 row = 0; row < grid.rows; ++row) {
    out.print("{:>{}} ", labels[row], label_width);
    for (const u64 position : std::span(grid.positions).subspan(row * grid.columns, grid.columns)) {
      if (position == no_index)
        break;
      if (r.is_present(position))
        paints.paint(out, heat_of(r, position));
      else
        paints.paint_absent(out);
    }
    paints.reset(out);
    out.put('\n');
  }
  write_legend(out, r, grid, paints, precision);
}

} // namespace debug_print::runtime
