#include "format/json.h"

#include "core/options.h"
#include "core/text.h"
#include "format/header.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

namespace debug_print::runtime {
namespace {

constexpr number_style exact{notation::fitting, exact_precision};

void write_text(text_buffer& out, std::string_view key, std::string_view words) {
  out.print(",\"{}\":", key);
  write_json_string(out, words);
}

void write_axes(text_buffer& out, std::string_view key, const record& r, i64 axis::* field) {
  out.print(",\"{}\":[", key);
  for (size_t i = 0; i < r.axes.size(); ++i)
    out.print("{}{}", i == 0 ? "" : ",", r.axes[i].*field);
  out.put(']');
}

void write_place(text_buffer& out, const record& r) {
  write_text(out, "file", r.file);
  out.print(R"(,"line":{},"moment":"{}","pass":{})", r.line,
            r.when == moment::statement ? "statement" : name_of(r.when), r.pass);
  if (r.step)
    out.print(",\"step\":{}", *r.step);
  if (r.process_rank)
    out.print(",\"rank\":{}", *r.process_rank);
  if (r.launch) {
    out.print(",\"device\":{}", r.launch->device);
    if (!r.launch->kernel.empty()) {
      write_text(out, "kernel", r.launch->kernel);
      out.print(",\"launch\":{}", r.launch->number);
    }
    if (r.launch->graph)
      out.print(",\"graph\":{}", *r.launch->graph);
    if (r.launch->replay)
      out.print(",\"replay\":{}", *r.launch->replay);
  }
  if (r.thread)
    out.print(R"(,"block":[{}],"thread":[{}])", fmt::join(r.thread->block, ","),
              fmt::join(r.thread->thread, ","));
}

void write_layout(text_buffer& out, const record& r) {
  write_text(out, "dtype", name_of(r.type));
  write_axes(out, "shape", r, &axis::extent);
  if (r.has_stride)
    write_axes(out, "stride", r, &axis::stride);
  if (r.address)
    out.print(R"(,"addr":"{:#x}")", *r.address);
  if (r.space != memory_space::none)
    write_text(out, "space", name_of(r.space));
  if (r.gather != gather_scope::none)
    write_text(out, "gather", name_of(r.gather));
  for (const auto& [key, words] :
       {std::pair{"shape_text", &r.shape_text}, std::pair{"stride_text", &r.stride_text},
        std::pair{"remark", &r.remark}})
    if (!words->empty())
      write_text(out, key, *words);
  if (std::ranges::any_of(r.axes,
                          [](const axis& a) { return a.count != a.extent || a.step < 0; })) {
    write_axes(out, "slice_start", r, &axis::start);
    write_axes(out, "slice_step", r, &axis::step);
    write_axes(out, "slice_shape", r, &axis::count);
  }
}

// JSON has no NaN, infinity or hexadecimal number, so those are strings.
void write_number(text_buffer& out, dtype type, std::span<const u8> item) {
  const dtype_facts facts = facts_of(type);
  const bool quoted = facts.is_float() ? !std::isfinite(decode_float(facts, bits_in(item)))
                                       : facts.kind == encoding::address;
  out.put(quoted ? "\"" : "");
  write_value(out, type, item, exact);
  out.put(quoted ? "\"" : "");
}

void write_element(text_buffer& out, const record& r, u64 position) {
  const std::span<const u8> item = r.item(position);
  if (!r.is_present(position)) {
    out.put("null");
  } else if (r.type == dtype::composite) {
    text_buffer fields;
    write_item(fields, r, position, exact);
    write_json_string(out, fields.view());
  } else if (facts_of(r.type).kind == encoding::complex) {
    out.put('[');
    write_number(out, part_of(facts_of(r.type)), item.first(item.size() / 2));
    out.put(',');
    write_number(out, part_of(facts_of(r.type)), item.subspan(item.size() / 2));
    out.put(']');
  } else {
    write_number(out, r.type, item);
  }
}

void write_values(text_buffer& out, const record& r, size_t depth, u64& position) {
  if (depth == r.axes.size()) {
    write_element(out, r, position++);
    out.flush_if_large();
    return;
  }
  out.put('[');
  for (i64 i = 0; i < r.axes[depth].kept; ++i) {
    out.put(i == 0 ? "" : ",");
    write_values(out, r, depth + 1, position);
  }
  out.put(']');
}

} // namespace

void write_json_string(text_buffer& out, std::string_view words) {
  out.put('"');
  while (!words.empty()) {
    const size_t length = utf8_length(words);
    const auto first = static_cast<u8>(words.front());
    if (length == 0)
      out.put("\\ufffd");
    else if (first == '"' || first == '\\')
      out.print("\\{}", words.front());
    else if (first < 0x20 || first == 0x7f || (first == 0xc2 && static_cast<u8>(words[1]) < 0xa0))
      out.print("\\u{:04x}", static_cast<u8>(words[length - 1]));
    else
      out.put(words.substr(0, length));
    words.remove_prefix(std::max<size_t>(length, 1));
  }
  out.put('"');
}

void start_json(text_buffer& out, const record& r) {
  out.put("{\"name\":");
  write_json_string(out, r.name);
  if (r.kind != record_kind::tensor) {
    write_text(out, "kind", r.kind == record_kind::call ? "call" : "mark");
  } else {
    write_text(out, "kind", "tensor");
    write_layout(out, r);
  }
  write_place(out, r);
  if (r.status != view_status::ok)
    write_text(out, "not_read", explain(r.status));
}

void write_json(text_buffer& out, const record& r) {
  start_json(out, r);
  if (r.kind == record_kind::tensor && r.has_elements) {
    out.put(",\"values\":");
    u64 position = 0;
    if (r.kept_count() == 0)
      out.put("[]");
    else
      write_values(out, r, 0, position);
  }
  out.put('}');
}

} // namespace debug_print::runtime
