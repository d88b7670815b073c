#include "channel/decode.h"

#include "channel/unpack.h"
#include "core/text.h"
#include "core/value_text.h"

#include <fmt/ranges.h>

#include <atomic>
#include <cstring>
#include <numeric>

namespace debug_print::runtime {
namespace {

std::string expression_of(const record_header& header, std::string_view source) {
  if (header.arguments <= 1)
    return std::string(source);
  const std::vector<std::string_view> pieces = split(source, ',');
  if (pieces.size() == header.arguments)
    return std::string(pieces[header.argument]);
  return fmt::format("{}[{}]", source, header.argument);
}

void read_notation(record& r, std::string_view schema, std::string_view values) {
  take_item_parts(r, schema, values);
  text_buffer filled;
  write_composite(filled, schema, {reinterpret_cast<const u8*>(values.data()), values.size()}, {});
  std::string_view rest = filled.view();
  for (std::string* field : {&r.shape_text, &r.stride_text, &r.remark}) {
    *field = rest.substr(0, rest.find(schema_separator));
    rest.remove_prefix(std::min(field->size() + 1, rest.size()));
  }
}

void note_cautions(record& r, const record_header& header) {
  if ((header.cautions & from_tensor_memory) != 0) {
    r.space = memory_space::tensor;
    r.address.reset();
  }
  if ((header.cautions & is_fragment) != 0 && header.gather == gather_scope::none)
    add_remark(r, fragment_remark);
  const bool has_other_writers = r.space == memory_space::shared ||
                                 (r.when == moment::wait && r.space > memory_space::shared &&
                                  r.space != memory_space::constant);
  if ((header.cautions & may_be_torn) != 0 && has_other_writers && r.has_elements)
    add_remark(r, torn_remark);
}

// "with={a=1, b=2}"; empty if none of the names is a scalar's.
std::string describe_surroundings(std::string_view names, std::string_view packed) {
  if (packed.size() != sizeof(values_beside))
    return "";
  const auto values = bit_copy<values_beside>(packed.front());
  const auto types = bit_copy<std::array<dtype, values_beside::capacity>>(values.types);
  text_buffer out;
  size_t i = 0;
  for (const std::string_view name : split(names, '\0')) {
    if (i < types.size() && types[i] != dtype::composite) {
      out.print("{}{}=", out.view().empty() ? "with={" : ", ", name);
      write_value(out, types[i],
                  {reinterpret_cast<const u8*>(&values.bits[i]), facts_of(types[i]).bytes()}, {});
    }
    ++i;
  }
  return out.view().empty() ? "" : fmt::format("{}}}", out.view());
}

size_t padded(size_t bytes) { return divide_up(bytes, sizeof(quad)) * sizeof(quad); }

thread_origin thread_of(const record_header& header) {
  return {{header.block[0], header.block[1], header.block[2]},
          {header.thread[0], header.thread[1], header.thread[2]}};
}

using header_words = std::array<u64, sizeof(record_header) / sizeof(u64)>;

// All but what a form leaves open, and what no record keeps; so a new field tells forms apart.
header_words bits_of_form() {
  header_words ones;
  ones.fill(~u64{0});
  auto header = bit_copy<record_header>(ones);
  header.pass = header.step = 0;
  header.launch = {};
  header.election = header.address = 0;
  header.sender = {};
  header.linear_thread = header.block_threads = header.text_bytes[site_text] = 0;
  std::ranges::fill(header.block, 0);
  std::ranges::fill(header.thread, 0);
  return bit_copy<header_words>(header);
}

bool has_same_form(const record_header& a, const record_header& b) {
  static const header_words mask = bits_of_form();
  const auto* const a_bytes = reinterpret_cast<const u8*>(&a);
  const auto* const b_bytes = reinterpret_cast<const u8*>(&b);
  u64 differences = 0;
  for (size_t i = 0; i < mask.size(); ++i)
    differences |= mask[i] & (bit_copy<u64>(a_bytes[i * sizeof(u64)]) ^
                              bit_copy<u64>(b_bytes[i * sizeof(u64)]));
  return differences == 0;
}

form_id new_form() {
  static std::atomic<form_id> latest{no_form};
  return ++latest;
}

} // namespace

size_t front_size(const record_header& header) {
  const size_t text_bytes =
      std::accumulate(std::begin(header.text_bytes), std::end(header.text_bytes), size_t{0});
  return sizeof header + (header.rank * sizeof(axis)) + padded(text_bytes);
}

record describe(const record_header& header, const axis* axes, const text_views& texts) {
  record r;
  r.kind = header.kind;
  const size_t name_end = texts[site_text].find('\0');
  r.expression = expression_of(header, texts[site_text].substr(0, name_end));
  r.file = texts[site_text].substr(name_end + 1);
  if (texts[title_text].empty())
    r.name = r.expression;
  else if ((header.flags & title_is_prefix) != 0)
    r.name = fmt::format("{}: {}", texts[title_text], r.expression);
  else
    r.name = texts[title_text];
  r.line = header.line;
  r.site = header.site;
  r.when = header.when;
  r.pass = header.pass;
  if (header.launch.kernel == 0) {
    r.host_thread = host_thread_in(header);
    if (step_after_in(header) != 0)
      r.step = step_after_in(header) - 1;
    r.watch = watch_in(header);
    r.watch_pass = watch_pass_in(header);
  }

  r.type = header.type;
  r.schema = texts[element_schema];
  r.item_bytes = header.item_bytes;
  r.axes.assign(axes, axes + header.rank);
  if ((header.flags & has_address) != 0)
    r.address = header.address;
  r.has_stride = (header.flags & has_stride) != 0;
  r.space = header.space;
  if (texts[layout_schema].starts_with(schema_beside))
    r.remark = describe_surroundings(texts[layout_schema].substr(1), texts[layout_values]);
  else if (!texts[layout_schema].empty())
    read_notation(r, texts[layout_schema], texts[layout_values]);
  if (header.space == memory_space::shared && header.owner != 0)
    r.remark = fmt::format("owner=block {} of the cluster{}{}", header.owner - 1,
                           r.remark.empty() ? "" : ", ", r.remark);
  if (const auto bytes = static_cast<i64>(header.offender);
      header.status == view_status::beyond_allocation && bytes != 0)
    add_remark(r, fmt::format("outside={} {}", counted(static_cast<u64>(std::abs(bytes)), "byte"),
                              bytes > 0 ? "past the end" : "before the start"));
  r.status = header.status;
  r.has_elements = (header.flags & has_elements) != 0 && header.kind != record_kind::mark &&
                   header.kind != record_kind::call;
  r.gather = header.gather;
  note_cautions(r, header);
  r.means_infinity = (header.cautions & means_infinity) != 0;
  r.is_uncompared = (header.cautions & is_uncompared) != 0;
  r.may_be_unwritten = (header.flags & may_be_unwritten) != 0;
  r.holds_banks = header.offender == items_are_banks;
  return r;
}

void note_offender(record& r, const record_header& header) {
  r.offends = (header.flags & has_offender) != 0;
  if (!r.offends || r.axes.empty())
    return;
  text_buffer value;
  write_item(value, r, header.offender, {});
  r.remark += fmt::format("{}offender={} at [{}]", r.remark.empty() ? "" : ", ", value.view(),
                          fmt::join(r.index_of(header.offender), ", "));
}

record decoder::decode(const record_header& header, shared_bytes message,
                       std::shared_ptr<element_store> store) {
  std::span<const u8> rest = message.view.subspan(sizeof header);
  std::array<axis, max_rank> axes; // NOLINT(*-member-init): the first header.rank are filled
  std::memcpy(axes.data(), rest.data(), header.rank * sizeof(axis));
  rest = rest.subspan(header.rank * sizeof(axis));

  text_views texts;
  size_t text_bytes = 0;
  for (size_t i = 0; i < texts.size(); text_bytes += texts[i++].size())
    texts[i] = {reinterpret_cast<const char*>(rest.data()) + text_bytes, header.text_bytes[i]};
  rest = rest.subspan(padded(text_bytes));
  if (texts[site_text].empty())
    texts[site_text] = text_of_site(header.site);
  else
    site_texts_.try_emplace(header.site, texts[site_text]);

  record r = describe(header, axes.data(), texts);
  if (header.sender != role::grid)
    r.thread = thread_of(header);
  r.store = std::move(store);
  if (r.has_elements && !r.store)
    r.elements = {rest.first(r.kept_count() * r.item_bytes), std::move(message.owner)};
  rest = rest.subspan(padded(r.elements.view.size()));

  unpack(r);
  note_offender(r, header);

  if (header.summaries != 0) {
    summary total;
    for (u32 i = 0; i < header.summaries; ++i)
      total.merge(bit_copy<summary>(rest[i * sizeof(summary)]));
    r.grid_summary = total;
  }
  return r;
}

decoder::repeated* decoder::decode_in_place(const record_header& header,
                                            std::span<const u8> message,
                                            const launch_origin& origin) {
  if (header.sender == role::grid || header.summaries != 0 || (header.flags & has_offender) != 0 ||
      header.status == view_status::not_allocated || header.type == dtype::ptr)
    return nullptr;
  const std::span<const u8> axes = message.subspan(sizeof header, header.rank * sizeof(axis));
  const std::span<const u8> rest = message.subspan(sizeof header + axes.size());
  size_t text_bytes = 0;
  for (const u16 size : header.text_bytes)
    text_bytes += size;
  const std::string_view texts =
      std::string_view(reinterpret_cast<const char*>(rest.data()), text_bytes)
          .substr(header.text_bytes[site_text]);

  if (header.text_bytes[layout_schema] != 0 &&
      texts[header.text_bytes[title_text] + header.text_bytes[element_schema]] == schema_wide)
    return nullptr;

  const u64 place =
      (u64{header.line} << 16) | (static_cast<u64>(header.when) << 8) | header.argument;
  repeated& known = recent_[mix(header.site, place) % form_slots];
  record& r = known.latest;
  // A record that is salvaged may come ahead of the one with its site's text.
  const bool is_new = r.file.empty() || !has_same_form(header, known.header) ||
                      !std::ranges::equal(axes, known.axes) || texts != known.texts;
  if (is_new) {
    r = decode(header, {message, nullptr}, nullptr);
    known.axes.assign(axes.begin(), axes.end());
    known.texts = texts;
  }
  if (is_new || header.launch.serial != known.header.launch.serial) {
    r.launch = origin;
    known.header = header;
    known.form = new_form();
  }
  r.pass = header.pass;
  r.thread = thread_of(header);
  if (r.address)
    r.address = header.address;
  r.elements.view = rest.subspan(padded(text_bytes), r.elements.view.size());
  return &known;
}

std::string_view decoder::text_of_site(u64 id) const {
  const auto found = site_texts_.find(id);
  return found == site_texts_.end() ? std::string_view() : found->second;
}

} // namespace debug_print::runtime
