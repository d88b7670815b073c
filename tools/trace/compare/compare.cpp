#include "trace/compare/compare.h"

#include "core/text.h"
#include "core/value_text.h"
#include "trace/compare/lanes.h"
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
  const int exponent = std::max(std::ilogb(value), least_exponent(type));
  return std::copysign(
      std::ldexp(static_cast<long double>(exponent - least_exponent(type)), type.mantissa_bits) +
          std::ldexp(std::abs(value), type.mantissa_bits - exponent),
      value);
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

dtype_facts coarser(dtype_facts a, dtype_facts b) {
  if (!a.is_float() || !b.is_float())
    return a.is_float() ? a : b;
  return a.mantissa_bits <= b.mantissa_bits ? a : b;
}

bool is_reshaped(const record& a, const record& b) {
  return a.has_elements && b.has_elements && is_whole(a) && is_whole(b) &&
         a.kept_count() == b.kept_count() && squeezed(full_shape(a)) != squeezed(full_shape(b));
}

comparer::comparer(const record& in_a, const record& in_b, const tolerance& within)
    : a(in_a), b(in_b), allowed(within), a_parts_(parts_of(a)), b_parts_(parts_of(b)) {}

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

std::string comparer::obstacle() const {
  if (a.status != b.status || a.has_elements != b.has_elements)
    return fmt::format("in A, {}; in B, {}", state_of(a), state_of(b));
  if (squeezed(full_shape(a)) != squeezed(full_shape(b))) {
    if (!is_reshaped(a, b))
      return fmt::format("the shape is {} in A and {} in B", shape_text(full_shape(a)),
                         shape_text(full_shape(b)));
  } else if (slices_of(a) != slices_of(b)) {
    return "A and B hold different slices of it";
  }
  if (a_parts_.size() != b_parts_.size())
    return fmt::format("its elements are {} in A and {} in B, of {} and {} numbers each",
                       name_of(a.type), name_of(b.type), a_parts_.size(), b_parts_.size());
  return "";
}

bool comparer::is_plain() const {
  return facts_of(a.type).is_real() && facts_of(b.type).is_real() &&
         std::ranges::count(a.owners, absent) + std::ranges::count(b.owners, absent) == 0;
}

number_pair comparer::numbers(u64 position, size_t index) const {
  const auto read = [&](const record& r, const part& p) {
    return value_of(p.facts, bits_in(r.item(position).subspan(p.offset, p.facts.bytes())));
  };
  const part& in_a = a_parts_[index];
  const part& in_b = b_parts_[index];
  return {read(a, in_a), read(b, in_b), in_a.facts, in_b.facts};
}

gap comparer::between(const number_pair& n, bool needs_ulps) const {
  if (n.a == n.b || (std::isnan(n.a) && std::isnan(n.b)))
    return {};
  // Addresses change from run to run.
  if (n.a_type.kind == encoding::address && n.b_type.kind == encoding::address)
    return n.a == 0 || n.b == 0 ? unbridgeable : gap{};
  if (!std::isfinite(n.a) || !std::isfinite(n.b))
    return unbridgeable;
  const long double error = std::abs(n.a - n.b);
  gap g{error > allowed.atol + (allowed.rtol * std::abs(n.b)), error, error / std::abs(n.b), 0};
  if (needs_ulps || (g.differs && allowed.ulp != 0)) {
    const dtype_facts unit = coarser(n.a_type, n.b_type);
    g.ulps = std::abs(steps_from_zero(unit, n.a) - steps_from_zero(unit, n.b));
    g.differs = g.differs && (allowed.ulp == 0 || g.ulps > allowed.ulp);
  }
  return g;
}

gap comparer::at(u64 position, bool needs_ulps) const {
  if (!a.is_present(position) || !b.is_present(position))
    return (a.is_present(position) ? b : a).is_masked ||
                   a.is_present(position) == b.is_present(position)
               ? gap{}
               : unbridgeable;
  gap worst;
  for (size_t i = 0; i < parts(); ++i) {
    const gap g = between(numbers(position, i), needs_ulps);
    if (std::pair(g.differs, g.error) > std::pair(worst.differs, worst.error))
      worst = g;
  }
  return worst;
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
