#include "core/value_text.h"

#include "core/options.h"
#include "core/text.h"

#include <charconv>
#include <cmath>
#include <cstring>
#include <numeric>

namespace debug_print::runtime {
namespace {

constexpr std::array<u64, 13> powers_of_ten{
    1,        10,        100,        1000,        10000,        100000,       1000000,
    10000000, 100000000, 1000000000, 10000000000, 100000000000, 1000000000000};

template <class... Args> void write_chars(text_buffer& out, Args... args) {
  std::array<char, 384> digits; // NOLINT(*-member-init): DBL_MAX with 30 decimals fits
  const auto result = std::to_chars(digits.begin(), digits.end(), args...);
  out.put({digits.data(), result.ptr});
}

// Writes number / 10^decimals, then `suffix`, padded on the left to `width`.
void write_scaled(text_buffer& out, bool negative, u64 number, size_t decimals,
                  std::string_view suffix, size_t width) {
  size_t digits = decimals + 1;
  for (u64 bound = powers_of_ten[decimals] * 10; number >= bound; bound *= 10)
    ++digits;
  const size_t size = std::max(width, negative + digits + (decimals != 0) + suffix.size());
  char* const start = out.extend(size);
  char* first = std::ranges::copy_backward(suffix, start + size).out;
  for (size_t place = 0; place < digits; ++place, number /= 10) {
    if (place == decimals && place != 0)
      *--first = '.';
    *--first = static_cast<char>('0' + (number % 10));
  }
  if (first != start)
    *--first = negative ? '-' : ' ';
  std::fill(start, first, ' ');
}

// A float times 10^12 or less is exact as a double, so rounding that product gives printf's digits.
// False, having written nothing, for the values and styles that this does not cover.
bool write_short(text_buffer& out, double value, number_style style, size_t width) {
  const auto decimals = static_cast<size_t>(style.precision);
  const double magnitude = std::abs(value);
  const auto scaled = [&](size_t power) {
    return magnitude * static_cast<double>(powers_of_ten[power]);
  };
  if (decimals > 9 || !(magnitude < 1e9))
    return false;
  if (style.how == notation::fixed) {
    write_scaled(out, std::signbit(value), static_cast<u64>(std::llrint(scaled(decimals))),
                 decimals, "", width);
    return true;
  }
  const auto least = static_cast<double>(powers_of_ten[decimals]);
  if (style.how != notation::scientific || magnitude >= 10 * least ||
      scaled(powers_of_ten.size() - 1) < least)
    return false;
  size_t power = 0;
  while (scaled(power) < least)
    ++power;
  const auto number = static_cast<u64>(std::llrint(scaled(power)));
  const bool carries = number == powers_of_ten[decimals + 1];
  const int exponent = style.precision - static_cast<int>(power) + (carries ? 1 : 0);
  const std::array suffix{'e', exponent < 0 ? '-' : '+',
                          static_cast<char>('0' + (std::abs(exponent) / 10)),
                          static_cast<char>('0' + (std::abs(exponent) % 10))};
  write_scaled(out, std::signbit(value), carries ? number / 10 : number, decimals,
               {suffix.data(), suffix.size()}, width);
  return true;
}

void write_shortest(text_buffer& out, double value, bool is_double) {
  const size_t start = out.view().size();
  if (is_double)
    write_chars(out, value);
  else
    write_chars(out, static_cast<float>(value));
  if (out.view().find_first_of(".e", start) == std::string_view::npos)
    out.put(".0");
}

void write_complex(text_buffer& out, dtype type, std::span<const u8> item, number_style style) {
  const dtype part = part_of(facts_of(type));
  const std::span<const u8> imaginary = item.subspan(item.size() / 2);
  write_value(out, part, item.first(item.size() / 2), style);
  text_buffer second;
  write_value(second, part, imaginary, style);
  out.print("{}{}j", second.view().starts_with('-') ? "" : "+", second.view());
}

// Only the NULs at the end are left out: the bytes after the first may be data.
void write_characters(text_buffer& out, std::span<const u8> bytes) {
  std::string_view rest(reinterpret_cast<const char*>(bytes.data()), bytes.size());
  for (rest = rest.substr(0, rest.find_last_not_of('\0') + 1); !rest.empty();) {
    const auto first = static_cast<u8>(rest.front());
    const size_t length = utf8_length(rest);
    const bool is_plain = length != 0 && first >= 0x20 && first != 0x7f &&
                          (first != 0xc2 || static_cast<u8>(rest[1]) >= 0xa0);
    if (const size_t named = std::string_view("\"\\\n\r\t").find(rest.front()); named != rest.npos)
      out.print("\\{}", R"("\nrt)"[named]);
    else if (is_plain)
      out.put(rest.substr(0, length));
    else
      out.print("\\x{:02x}", first);
    rest.remove_prefix(is_plain ? length : 1);
  }
}

void write_nested(text_buffer& out, dtype type, std::span<const i64> shape,
                  std::span<const u8>& values, number_style style) {
  if (shape.empty()) {
    write_value(out, type, values.first(facts_of(type).bytes()), style);
    values = values.subspan(facts_of(type).bytes());
    return;
  }
  out.put('[');
  for (i64 i = 0; i < shape.front(); ++i) {
    out.put(i == 0 ? "" : ", ");
    write_nested(out, type, shape.subspan(1), values, style);
  }
  out.put(']');
}

// Takes what follows a schema_tensor from both. A trace may hold anything there.
void write_tensor_field(text_buffer& out, std::string_view& schema, std::span<const u8>& values,
                        number_style style) {
  const schema_piece head = schema.empty() ? schema_piece{} : piece_at(schema, 0);
  if (head.type != dtype::i64 || head.count == 0 || head.count > max_rank + 1 ||
      head.size == schema.size())
    return;
  const schema_piece body = piece_at(schema, head.size);
  const size_t head_bytes = head.count * sizeof(i64);
  const size_t body_bytes = size_t{body.count} * facts_of(body.type).bytes();
  if (body_bytes == 0 || values.size() < head_bytes + body_bytes)
    return;
  std::vector<i64> shape(head.count);
  std::memcpy(shape.data(), values.data(), head_bytes);
  std::span<const u8> elements = values.subspan(head_bytes, body_bytes);
  schema.remove_prefix(head.size + body.size);
  values = values.subspan(head_bytes + body_bytes);

  const double count = std::accumulate(shape.begin(), shape.end(), 1.0, std::multiplies());
  if (std::ranges::min(shape) < 0 || shape.front() != 1 || count > body.count)
    out.put("[... dump it by itself]");
  else if (count == 0)
    out.put("[]");
  else
    write_nested(out, body.type, std::span(shape).subspan(1), elements, style);
}

} // namespace

bool needs_scientific(double value, int precision) {
  const double magnitude = std::abs(value);
  if (magnitude == 0 || !std::isfinite(magnitude) ||
      (magnitude >= (precision > 1 ? 0.01 : 1) && magnitude < 1e8))
    return false;
  // The margin keeps 1e-4f, which is a little below 1e-4, in fixed notation.
  return magnitude >= 1e8 || magnitude < 0.9999 * std::pow(10.0, -precision);
}

bool needs_scientific(dtype type, std::span<const u8> item, int precision) {
  const dtype_facts facts = facts_of(type);
  if (facts.kind == encoding::complex)
    return needs_scientific(part_of(facts_of(type)), item.first(item.size() / 2), precision) ||
           needs_scientific(part_of(facts_of(type)), item.subspan(item.size() / 2), precision);
  return facts.is_float() && needs_scientific(decode_float(facts, bits_in(item)), precision);
}

void write_real(text_buffer& out, double value, bool is_double, number_style style) {
  if (std::isnan(value))
    out.put("nan");
  else if (std::isinf(value))
    out.put(value < 0 ? "-inf" : "inf");
  else if (style.precision == exact_precision)
    write_shortest(out, value, is_double);
  else if (style.how == notation::scientific ||
           (style.how == notation::fitting && needs_scientific(value, style.precision)))
    write_chars(out, value, std::chars_format::scientific, style.precision);
  else if (is_double || !write_short(out, value, {notation::fixed, style.precision}, 0))
    write_chars(out, value, std::chars_format::fixed, style.precision);
}

void write_value(text_buffer& out, dtype type, std::span<const u8> item, number_style style) {
  const dtype_facts facts = facts_of(type);
  const u64 bits = bits_in(item) & low_bits(facts.bits);
  if (facts.kind == encoding::complex)
    write_complex(out, type, item, style);
  else if (style.how == notation::hex)
    out.print("0x{:0{}x}", bits, divide_up(facts.bits, 4));
  else if (facts.is_float())
    write_real(out, decode_float(facts, bits), type == dtype::f64, style);
  else if (facts.kind == encoding::signed_integer)
    write_chars(out, sign_extend(bits, facts.bits));
  else if (facts.kind == encoding::address)
    out.print("{:#x}", bits);
  else if (facts.kind == encoding::truth && bits <= 1) // any other byte is no bool, and is shown
    out.put(bits == 1 ? "true" : "false");
  else
    write_chars(out, bits);
}

void write_composite(text_buffer& out, std::string_view schema, std::span<const u8> values,
                     number_style style) {
  while (!schema.empty()) {
    if (schema.front() == schema_tensor) {
      schema.remove_prefix(1);
      write_tensor_field(out, schema, values, style);
      continue;
    }
    const auto [length, count, type, is_array] = piece_at(schema, 0);
    if (facts_of(type).bits == 0) {
      out.put(schema.front());
      schema.remove_prefix(1);
      continue;
    }
    const size_t size = facts_of(type).bytes();
    schema.remove_prefix(length);
    if (values.size() < count * size) {
      out.put('?');
      continue;
    }
    if (is_array && size == 1 && schema.starts_with(schema_quote)) {
      write_characters(out, values.first(count));
      values = values.subspan(count);
      continue;
    }
    out.put(is_array ? "[" : "");
    for (u32 i = 0; i < count; ++i, values = values.subspan(size)) {
      out.put(i == 0 ? "" : ", ");
      write_value(out, type, values.first(size), style);
    }
    out.put(is_array ? "]" : "");
  }
}

void write_item(text_buffer& out, const record& r, u64 position, number_style style) {
  if (!r.is_present(position))
    out.put('_');
  else if (r.type == dtype::composite)
    write_composite(out, r.schema, r.item(position), style);
  else
    write_value(out, r.type, r.item(position), style);
}

void write_row(text_buffer& out, const record& r, u64 first, u64 count, number_style style,
               size_t width) {
  const bool is_short = is_short_float(r);
  text_buffer item;
  for (u64 position = first; position < first + count; ++position) {
    if (position != first)
      out.put(", ");
    if (!is_short || !write_short(out, short_float_at(r, position), style, width)) {
      item.clear();
      write_item(item, r, position, style);
      out.pad(width - std::min(width, item.view().size()));
      out.put(item.view());
    }
    out.flush_if_large();
  }
}

void write_name(text_buffer& out, std::string_view name) {
  const auto is_plain = [](char c) { return c >= ' ' && c < '\x7f'; };
  size_t i = static_cast<size_t>(std::ranges::find_if_not(name, is_plain) - name.begin());
  out.put(name.substr(0, i));
  for (; i < name.size(); ++i) {
    const char c = name[i];
    if (c == '\n')
      out.put("\\n");
    else if (c == '\xc2' && i + 1 < name.size() && (name[i + 1] & 0xe0) == 0x80) // U+0080 to U+009F
      out.print("\\u{:04x}", static_cast<u8>(name[++i]));
    else if ((static_cast<u8>(c) < 0x20 && c != '\t') || c == 0x7f)
      out.print("\\x{:02x}", c);
    else
      out.put(c);
  }
}

} // namespace debug_print::runtime
