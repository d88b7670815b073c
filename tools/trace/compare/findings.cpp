#include "trace/compare/findings.h"

#include "format/json.h"
#include "trace/read/elements.h"

#include <fmt/ranges.h>

#include <cmath>

namespace debug_print::tools {
namespace {

constexpr std::array<std::string_view, error_measures> measure_keys{"overall", "row", "column",
                                                                    "drift"};

// To three digits, and strictly upwards, since the greatest error was sought in rounded arithmetic.
std::optional<std::string> passing(long double least) {
  if (least == 0)
    return "0";
  if (least > 1e300L)
    return std::nullopt;
  least = std::max(least, 1e-300L);
  const long double unit = std::pow(10.0L, std::floor(std::log10(least)) - 2);
  return fmt::format("{:.3g}", std::ceil(least * 1.000001L / unit) * unit);
}

std::optional<std::string> passing_rtol(const verdict& v) {
  return v.max_relative < 1e30 ? passing(v.max_relative) : std::nullopt;
}

std::string element_json(const record_pair& p, u64 position, long double error) {
  return fmt::format(R"({{"index":[{}],"a":{},"b":{},"error":{}}})",
                     fmt::join(p.subject().index_of(position), ","),
                     json_string(value_text(*p.a, position, p.b->type)),
                     json_string(value_text(*p.b, position, p.a->type)), json_number(error));
}

std::string side_json(const std::optional<record>& r) {
  if (!r)
    return "null";
  if (!r->has_elements)
    return fmt::format(R"({{"name":{}}})", json_string(r->name));
  return fmt::format(R"({{"name":{},"dtype":"{}","shape":[{}]}})", json_string(r->name),
                     name_of(r->type), fmt::join(full_shape(*r), ","));
}

} // namespace

std::string norms_text(const verdict& v) {
  return fmt::format("relative L2 error {:.3g}, cosine {}", v.relative_l2,
                     std::isnan(v.cosine) ? "undefined" : fmt::format("{:.6f}", v.cosine));
}

std::string worst_text(const record_pair& p, const verdict& v) {
  return fmt::format("[{}], A {}, B {}, error {}", fmt::join(p.subject().index_of(v.worst), ", "),
                     value_text(*p.a, v.worst, p.b->type), value_text(*p.b, v.worst, p.a->type),
                     error_text(v.max_error));
}

std::string passing_text(const verdict& v) {
  const std::optional<std::string> atol = passing(v.max_error);
  const std::optional<std::string> rtol = passing_rtol(v);
  if (!atol)
    return "no tolerance would pass it";
  return fmt::format("passes with --atol {}{}", *atol, rtol ? " or --rtol " + *rtol : "");
}

std::string ruling_text(const pair_result& r) {
  constexpr std::array<std::string_view, error_measures> subjects{
      "it is off by", "its worst row is off by", "its worst column is off by", "it drifts by"};
  if (r.found.stark != 0)
    return fmt::format("{} of its values differ as no rounding makes them, such as NaN on one side",
                       r.found.stark);
  if (r.ruled->limit == 0)
    return fmt::format("{} of its {} differ, and must be equal", r.found.differing,
                       counted(r.found.elements, "integer"));
  return fmt::format("{} {:.3g}, where noise explains up to {:.3g}",
                     subjects[r.is_small() ? overall : r.ruled->by], r.ruled->error,
                     r.ruled->limit);
}

std::string place_text(const record_pair& p) {
  return p.is_bare_array() ? printable(p.subject().name) : describe_place(p.subject());
}

std::string measured_json(const record_pair& p, const pair_result& r, std::string_view obstacle) {
  const verdict& v = r.found;
  text_buffer out;
  out.print(R"("name":{},"place":{},"a":{},"b":{})", json_string(p.subject().name),
            json_string(place_text(p)), side_json(p.a), side_json(p.b));
  if (r.has_obstacle)
    out.print(R"(,"obstacle":{})", json_string(obstacle));
  if (!r.is_paired() || r.has_obstacle)
    return std::string(out.view());
  out.print(R"(,"elements":{},"differing":{},"both_nan":{},"relative_l2":{},"cosine":{})",
            v.elements, v.differing, v.both_nan, json_number(v.relative_l2), json_number(v.cosine));
  out.print(R"(,"atol":{},"rtol":{},"worst":{})", passing(v.max_error).value_or("null"),
            passing_rtol(v).value_or("null"),
            v.worst == no_index ? "null" : element_json(p, v.worst, v.max_error));
  if (v.differing != 0)
    out.print(R"(,"first_index":[{}])", fmt::join(p.subject().index_of(v.first), ","));
  return std::string(out.view());
}

std::string judged_json(const pair_result& r) {
  std::string_view status = r.found.worst == no_index ? "equal" : "close";
  if (!r.is_paired())
    status = r.which.in_a != 0 ? "only_in_a" : "only_in_b";
  else if (r.differs)
    status = "differs";
  std::string members = fmt::format(R"("status":"{}")", status);
  if (!r.ruled)
    return members;
  members += fmt::format(R"(,"rule":{{"measure":"{}","error":{},"limit":{})",
                         measure_keys[r.ruled->by], r.ruled->error, r.ruled->limit);
  for (size_t m = 0; m < error_measures; ++m)
    members += fmt::format(R"(,"{}":{})", measure_keys[m], r.found.profile.errors[m]);
  return members + '}';
}

std::string json_number(long double value) {
  const auto narrow = static_cast<double>(value);
  if (std::isnan(narrow))
    return R"("nan")";
  return std::isfinite(narrow) ? fmt::format("{}", narrow) : fmt::format(R"("{}")", narrow);
}

std::string json_string(std::string_view words) {
  text_buffer out;
  write_json_string(out, words);
  return std::string(out.view());
}

} // namespace debug_print::tools
