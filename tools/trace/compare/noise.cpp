#include "trace/compare/noise.h"

#include <algorithm>
#include <cmath>

namespace debug_print::tools {
namespace {

// Correct runs of GPT-2, MiniLM and SmolLM2 in bf16 reach about four fifths of these limits.
constexpr error_levels growth{2.5F, 3, 2.5F, 3};
constexpr error_levels units{5, 16, 28, 3};
constexpr error_levels storage_units{1, 2, 2, 0.5F};
// Unrelated values are off by 1.41, and so are zeros.
constexpr error_levels ceilings{0.5F, 1, 1, 0.5F};

// Long sums are taken in f32 and f64 themselves, and their order alone moves them by many steps.
constexpr int long_sum_bits = 5;

constexpr u64 least_peers = 2;
constexpr size_t max_roles = 100000;

} // namespace

void raise_to(error_levels& levels, const error_levels& other) {
  for (size_t m = 0; m < error_measures; ++m)
    levels[m] = std::max(levels[m], other[m]);
}

rounding rounding::of(dtype_facts type) {
  if (!type.is_float()) {
    const bool is_quantized = type.kind == encoding::signed_integer && type.bits <= 8;
    return {is_quantized ? std::ldexp(1.0F, 1 - type.bits) : 0, is_quantized, is_quantized};
  }
  const int bits = type.mantissa_bits + 1 - (type.mantissa_bits >= 23 ? long_sum_bits : 0);
  return {std::ldexp(1.0F, -bits), type.bits < 16, false};
}

rounding rounding::of(const comparer& values) {
  rounding coarsest;
  for (size_t part = 0; part < values.parts(); ++part) {
    const number_pair n = values.numbers(0, part);
    const rounding r = of(coarser(n.a_type, n.b_type));
    if (r.unit > coarsest.unit && (!r.is_quantized || values.parts() == 1))
      coarsest = r;
  }
  return coarsest;
}

noise_rule::noise_rule(std::optional<dtype> hidden) {
  if (!hidden)
    return;
  const rounding type = rounding::of(facts_of(*hidden));
  hidden_unit_ = coarsest_unit_ = type.is_storage ? type.unit / 4 : type.unit;
}

error_levels noise_rule::limits_for(error_levels noise, float unit, rounding type) {
  noise[worst_column] = std::max(noise[worst_column], noise[worst_row]);
  error_levels limits{};
  for (size_t m = 0; m < error_measures; ++m)
    limits[m] = std::min((growth[m] * noise[m]) + (units[m] * unit) +
                             (type.is_storage ? storage_units[m] * type.unit : 0),
                         ceilings[m]);
  return limits;
}

ruling noise_rule::judge(const error_levels& errors, const error_levels& limits, bool is_small) {
  // A small record is one stretch, and chance moves it as far as it moves any other.
  const error_measure first = is_small ? worst_row : overall;
  ruling worst{first, errors[first], limits[first]};
  for (const error_measure m : {worst_row, worst_column, drift})
    if (!is_small && double{errors[m]} * worst.limit > double{worst.error} * limits[m])
      worst = {m, errors[m], limits[m]};
  worst.row_limit = limits[worst_row];
  return worst;
}

// Some of a layer's tensors are several times as noisy as others, and should excuse nothing there.
error_levels noise_rule::expected_in(u64 role) const {
  const auto found = by_role_.find(role);
  if (found == by_role_.end() || found->second.count < least_peers)
    return earlier_;
  error_levels expected = found->second.errors;
  for (const error_levels& errors : latest_)
    raise_to(expected, errors);
  return expected;
}

void noise_rule::remember(const evidence& pair) {
  raise_to(earlier_, pair.errors);
  // A weight or an index that is equal says nothing of the noise that flows past it.
  if (pair.errors[worst_row] == 0)
    return;
  latest_ = {latest_[1], pair.errors};
  if (pair.role == 0 || (by_role_.size() >= max_roles && !by_role_.contains(pair.role)))
    return;
  peers& same = by_role_[pair.role];
  ++same.count;
  raise_to(same.errors, pair.errors);
}

ruling noise_rule::by_history(const evidence& pair) {
  const rounding type = pair.type;
  if (!type.is_storage)
    coarsest_unit_ = std::max(coarsest_unit_, type.unit);
  const bool is_exact = type.unit == 0 || (type.is_quantized && earlier_[worst_row] == 0);
  const error_levels limits =
      is_exact ? error_levels{} : limits_for(expected_in(pair.role), coarsest_unit_, type);
  const ruling r = judge(pair.errors, limits, pair.is_small);
  if (!r.is_out_of_line())
    remember(pair);
  return r;
}

ruling noise_rule::by_second_run(const evidence& pair, const error_levels& noise) {
  by_history(pair); // for the records that the second run lacks
  const rounding type = pair.type.is_quantized && noise[worst_row] == 0 ? rounding{} : pair.type;
  // The second run shows the noise itself, so the types need only allow for its chance.
  const float unit = type.is_storage || type.unit == 0 ? 0 : std::max(type.unit, hidden_unit_) / 2;
  return judge(pair.errors, limits_for(noise, unit, type), pair.is_small);
}

} // namespace debug_print::tools
