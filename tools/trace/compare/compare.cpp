#include "trace/compare/compare.h"

#include "core/text.h"
#include "core/value_text.h"
#include "trace/read/elements.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace debug_print::tools {
namespace {

static_assert(std::numeric_limits<long double>::digits >= 64, "64-bit integers must stay exact");

constexpr long double infinity = std::numeric_limits<long double>::infinity();
constexpr gap unbridgeable{true, infinity, infinity, infinity};

long double value_of(dtype_facts type, u64 bits) {
  if (type.is_float())
    return decode_float(type, bits);
  if (type.kind == encoding::signed_integer)
    return static_cast<long double>(sign_extend(bits, type.bits));
  return static_cast<long double>(bits & low_bits(type.bits));
}

// How many of the type's values lie between zero and this one. A value between two is a fraction.
long double steps_from_zero(dtype_facts type, long double value) {
  if (!type.is_float() || value == 0)
    return value;
  const bool shifted =
      type.kind == encoding::nan_for_minus_zero || type.kind == encoding::power_of_two;
  const int least_exponent = 2 - (1 << (type.exponent_bits - 1)) - (shifted ? 1 : 0);
  const int exponent = std::max(std::ilogb(value), least_exponent);
  return std::copysign(
      std::ldexp(static_cast<long double>(exponent - least_exponent), type.mantissa_bits) +
          std::ldexp(std::abs(value), type.mantissa_bits - exponent),
      value);
}

dtype_facts coarser(dtype_facts a, dtype_facts b) {
  if (!a.is_float() || !b.is_float())
    return a.is_float() ? a : b;
  return a.mantissa_bits <= b.mantissa_bits ? a : b;
}

std::vector<std::array<i64, 3>> slices_of(const record& r) {
  std::vector<std::array<i64, 3>> slices;
  for (const axis& a : r.axes)
    if (a.extent != 1 || a.count != 1)
      slices.push_back({a.count == 0 ? 0 : a.start, a.count > 1 ? a.step : 1, a.count});
  return slices;
}

std::string_view state_of(const record& r) {
  if (r.status != view_status::ok)
    return explain(r.status);
  return r.has_elements ? "it has values" : "it has no values";
}

} // namespace

std::vector<flag> tolerance::flags() {
  return {{"atol", "X", "values agree if |a - b| <= atol + rtol * |b|; 0 by default"},
          {"rtol", "X", "see --atol; 0 by default"},
          {"ulp", "N", "they also agree within N steps of the coarser type; 0 by default"}};
}

tolerance tolerance::from(const command_line& line) {
  const auto read = [&](std::string_view name) {
    const std::string words = line.value_of(name).value_or("0");
    const double value = to_number<double>(trim(words)).value_or(-1);
    if (!std::isfinite(value) || value < 0)
      refuse(fmt::format("--{}={} is not valid; it takes a number from 0", name, words));
    return value;
  };
  return {read("atol"), read("rtol"), read("ulp")};
}

std::vector<i64> squeezed(std::vector<i64> shape) {
  std::erase(shape, 1);
  return shape;
}

comparer::comparer(const record& a, const record& b, const tolerance& allowed)
    : a_(a), b_(b), allowed_(allowed), a_parts_(parts_of(a)), b_parts_(parts_of(b)) {}

std::vector<comparer::part> comparer::parts_of(const record& r) {
  const dtype_facts facts = facts_of(r.type);
  if (!r.has_elements || r.kept_count() == 0)
    return {};
  if (facts.kind == encoding::complex)
    return {{facts_of(part_of(facts)), 0}, {facts_of(part_of(facts)), r.item_bytes / 2}};
  if (r.type != dtype::composite)
    return {{facts, 0}};

  std::vector<part> parts;
  size_t offset = 0;
  for (size_t at = 0; at < r.schema.size();) {
    const schema_piece piece = piece_at(r.schema, at);
    at += piece.size;
    const dtype_facts type = facts_of(piece.type);
    const bool is_complex = type.kind == encoding::complex;
    const dtype_facts leaf = is_complex ? facts_of(part_of(type)) : type;
    u64 count = u64{piece.count} * (is_complex ? 2 : 1);
    for (; count != 0 && offset + leaf.bytes() <= r.item_bytes; --count, offset += leaf.bytes())
      parts.push_back({leaf, offset});
  }
  return parts;
}

std::string comparer::find_obstacle() const {
  if (a_.status != b_.status || a_.has_elements != b_.has_elements)
    return fmt::format("in A, {}; in B, {}", state_of(a_), state_of(b_));
  if (squeezed(full_shape(a_)) != squeezed(full_shape(b_)))
    return fmt::format("the shape is {} in A and {} in B", shape_text(full_shape(a_)),
                       shape_text(full_shape(b_)));
  if (slices_of(a_) != slices_of(b_))
    return "A and B hold different slices of it";
  if (a_parts_.size() != b_parts_.size())
    return fmt::format("its elements are {} in A and {} in B, of {} and {} numbers each",
                       name_of(a_.type), name_of(b_.type), a_parts_.size(), b_parts_.size());
  return "";
}

gap comparer::measure(const part& in_a, const part& in_b, u64 position, bool needs_ulps) const {
  const auto read = [&](const record& r, const part& p) {
    return value_of(p.facts, bits_in(r.item(position).subspan(p.offset, p.facts.bytes())));
  };
  const long double a = read(a_, in_a);
  const long double b = read(b_, in_b);
  if (a == b || (std::isnan(a) && std::isnan(b)))
    return {};
  // Addresses change from run to run.
  if (in_a.facts.kind == encoding::address && in_b.facts.kind == encoding::address)
    return a == 0 || b == 0 ? unbridgeable : gap{};
  if (!std::isfinite(a) || !std::isfinite(b))
    return unbridgeable;
  const long double error = std::abs(a - b);
  gap g{error > allowed_.atol + (allowed_.rtol * std::abs(b)), error, error / std::abs(b), 0};
  if (needs_ulps || (g.differs && allowed_.ulp != 0)) {
    const dtype_facts unit = coarser(in_a.facts, in_b.facts);
    g.ulps = std::abs(steps_from_zero(unit, a) - steps_from_zero(unit, b));
    g.differs = g.differs && (allowed_.ulp == 0 || g.ulps > allowed_.ulp);
  }
  return g;
}

gap comparer::at(u64 position, bool needs_ulps) const {
  if (!a_.is_present(position) || !b_.is_present(position))
    return a_.is_present(position) == b_.is_present(position) ? gap{} : unbridgeable;
  gap worst;
  for (size_t i = 0; i < a_parts_.size(); ++i) {
    const gap g = measure(a_parts_[i], b_parts_[i], position, needs_ulps);
    if (std::pair(g.differs, g.error) > std::pair(worst.differs, worst.error))
      worst = g;
  }
  return worst;
}

verdict comparer::judge() const {
  constexpr u64 run = 256;
  verdict result{find_obstacle()};
  if (!result.obstacle.empty() || !a_.has_elements)
    return result;
  result.elements = a_.kept_count();
  const bool same_encoding = a_.type == b_.type && a_.schema == b_.schema &&
                             a_.item_bytes == b_.item_bytes && a_.owners == b_.owners;
  for (u64 start = 0; start < result.elements; start += run) {
    const u64 end = std::min(start + run, result.elements);
    const auto bytes = [&](const record& r) {
      return r.elements.view.subspan(start * r.item_bytes, (end - start) * r.item_bytes);
    };
    if (same_encoding && std::ranges::equal(bytes(a_), bytes(b_)))
      continue;
    for (u64 position = start; position < end; ++position) {
      const gap g = at(position, false);
      result.max_error = std::max(result.max_error, g.error);
      if (g.differs && result.differing++ == 0)
        result.first = position;
    }
  }
  return result;
}

std::string error_text(long double error) {
  if (error < 0x1p64L && error == std::floor(error))
    return std::to_string(static_cast<u64>(error));
  return fmt::format("{:.6g}", error);
}

std::string value_text(const record& r, u64 position, dtype other) {
  constexpr number_style exact{notation::fitting, exact_precision};
  text_buffer out;
  // 0.1f and 0.1 differ, and so must their texts.
  if (other == dtype::f64 && facts_of(r.type).is_float() && r.is_present(position))
    write_real(out, decode_float(facts_of(r.type), bits_in(r.item(position))), true, exact);
  else
    write_item(out, r, position, exact);
  return std::string(out.view());
}

} // namespace debug_print::tools
