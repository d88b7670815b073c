#include "format/header.h"

#include <fmt/ranges.h>

#include <debug_print/detail/abi/selection.h>

#include <algorithm>
#include <charconv>

namespace debug_print::runtime {
namespace {

void write_axes(text_buffer& out, const record& r, const std::string& own_text, i64 axis::* field) {
  if (!own_text.empty()) {
    write_name(out, own_text);
    return;
  }
  out.put('(');
  for (size_t i = 0; i < r.axes.size(); ++i)
    out.print("{}{}", i == 0 ? "" : ", ", r.axes[i].*field);
  out.put(')');
}

bool is_whole(const axis& a) { return a.count == a.extent && a.step > 0; }

void write_slice(text_buffer& out, const record& r) {
  if (std::ranges::all_of(r.axes, is_whole))
    return;
  std::string_view separator = ", slice=[";
  for (const axis& a : r.axes) {
    out.put(std::exchange(separator, ", "));
    const i64 stop = a.start + ((a.count - 1) * a.step) + (a.step < 0 ? -1 : 1);
    if (is_whole(a))
      out.put(':');
    else if (a.count == 0)
      out.put("0:0");
    else
      out.print("{}:{}{}", a.start, stop < 0 ? "" : std::to_string(stop),
                a.step == 1 ? "" : fmt::format(":{}", a.step));
  }
  out.put(']');
}

// Inline, so that a label's length is a constant. A flood of scalars spends its time here.
[[gnu::always_inline]] inline void write_number(text_buffer& out, std::string_view label,
                                                u32 value) {
  constexpr size_t most_digits = 10;
  char* const digits = std::ranges::copy(label, out.extend(label.size() + most_digits)).out;
  out.end_at(std::to_chars(digits, digits + most_digits, value).ptr);
}

void write_triple(text_buffer& out, const std::array<u32, 3>& xyz) {
  write_number(out, "(", xyz[0]);
  write_number(out, ", ", xyz[1]);
  write_number(out, ", ", xyz[2]);
  out.put(')');
}

void write_count(text_buffer& out, const record& r, std::string_view label, u64 count, u64 first) {
  out.print(", {}={}", label, count);
  if (count != 0)
    out.print(" (first at [{}])", fmt::join(r.index_of(first), ", "));
}

} // namespace

void write_fixed_fields(text_buffer& out, const record& r) {
  out.put("name=");
  write_name(out, r.name);
  if (r.address)
    out.print(", addr={:#x}", *r.address);
  else
    out.put(", addr=none");
  out.put(", shape=");
  write_axes(out, r, r.shape_text, &axis::extent);
  out.put(", stride=");
  if (r.has_stride || !r.stride_text.empty())
    write_axes(out, r, r.stride_text, &axis::stride);
  else
    out.put("none");
  write_slice(out, r);
}

void write_header(text_buffer& out, const record& r, origin_labels labels) {
  write_fixed_fields(out, r);
  out.print(", dtype={}", name_of(r.type));
  if (r.space != memory_space::none)
    out.print(", space={}", name_of(r.space));
  if (!r.remark.empty()) {
    out.put(", ");
    write_name(out, r.remark);
  }
  out.put(", at=");
  write_origin(out, r, labels);
}

void write_origin(text_buffer& out, const record& r, origin_labels labels) {
  write_name(out, r.file.empty() ? "api" : base_name(r.file));
  if (r.line != 0)
    write_number(out, ":", r.line);
  out.put(r.when == moment::statement ? "" : " ");
  out.put(name_of(r.when));
  if (r.thread) {
    out.put(", block=");
    write_triple(out, r.thread->block);
    out.put(", thread=");
    write_triple(out, r.thread->thread);
  }
  if (r.gather != gather_scope::none)
    out.print(", gather={}", name_of(r.gather));
  if (r.launch) {
    if (r.launch->graph)
      write_number(out, ", graph=", *r.launch->graph);
    // A whole grid's record has no thread, so its kernel is all that places it.
    if (!r.launch->kernel.empty() && (labels.launch || !r.thread || r.launch->replay)) {
      out.put(", kernel=");
      write_name(out, r.launch->kernel);
      write_number(out, ", launch=", r.launch->number);
    }
    if (r.launch->replay)
      out.print(", replay={}", *r.launch->replay);
    if (labels.device)
      out.print(", device={}", r.launch->device);
  }
  if (r.step)
    write_number(out, ", step=", *r.step);
  if (r.process_rank)
    out.print(", rank={}", *r.process_rank);
}

void write_extreme(text_buffer& out, dtype type, u64 order, int precision) {
  constexpr u64 top = u64{1} << 63;
  const dtype_facts facts = facts_of(type);
  if (facts.is_float())
    write_real(out, bit_copy<double>((order & top) != 0 ? order ^ top : ~order), type == dtype::f64,
               {notation::fitting, precision});
  else if (facts.kind == encoding::signed_integer)
    out.print("{}", static_cast<i64>(order ^ top));
  else
    out.print("{}", order);
}

void write_statistics(text_buffer& out, const record& r, int precision) {
  const dtype_facts facts = facts_of(r.type);
  const std::optional<summary> stats = r.statistics();
  const u64 counted =
      r.is_masked && stats ? stats->finite + stats->infinities + stats->nans : r.selected_count();
  out.print("stats: count={}", counted);
  if (r.is_masked && stats)
    out.print(", masked={}", r.selected_count() - counted);
  if (!stats) {
    if (facts.is_real())
      out.print(", not scanned: one thread scans at most {} elements", max_solo_scan);
    return;
  }
  if (stats->finite + stats->infinities != 0) {
    out.put(", min=");
    write_extreme(out, r.type, stats->min_order, precision);
    out.put(", max=");
    write_extreme(out, r.type, stats->max_order, precision);
  }
  if (stats->finite != 0) {
    out.put(", mean=");
    write_real(out, stats->sum / static_cast<double>(stats->finite) / sum_scale(facts), true,
               {notation::fitting, precision});
  }
  if (facts.is_float()) {
    write_count(out, r, "nan", stats->nans, stats->first_nan);
    write_count(out, r, "inf", stats->infinities, stats->first_infinity);
  }
}

} // namespace debug_print::runtime
