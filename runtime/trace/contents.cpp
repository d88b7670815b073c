#include "trace/contents.h"

#include "trace/codes.h"

#include <algorithm>
#include <cstring>

namespace debug_print::runtime::trace {
namespace {

constexpr size_t max_copied_payload = 32768;

void require(bool condition, const char* problem) {
  if (!condition)
    throw malformed_frame(problem);
}

class field_writer {
public:
  field_writer() { bytes_.reserve(256); }

  template <class... Fields> void operator()(const Fields&... fields) { (put(fields), ...); }

  template <class T> bool has(const std::optional<T>& value) {
    put(value.has_value());
    return value.has_value();
  }
  void count(const std::vector<axis>& axes) { put(axes.size()); }
  static bool goes_on(bool is_needed) { return is_needed; }

  std::string_view bytes() const { return bytes_; }
  std::string take() { return std::move(bytes_); }

private:
  template <class T> void put(const T& value) {
    if constexpr (std::is_enum_v<T>) {
      put(code_of(value));
    } else if constexpr (std::is_signed_v<T>) {
      put((static_cast<u64>(value) << 1) ^ static_cast<u64>(i64{value} >> 63));
    } else {
      u64 rest = value;
      for (; rest >= 0x80; rest >>= 7)
        bytes_ += static_cast<char>(rest | 0x80);
      bytes_ += static_cast<char>(rest);
    }
  }
  void put(const std::string& words) {
    put(words.size());
    bytes_ += words;
  }
  void put(const std::array<u32, 3>& xyz) { (*this)(xyz[0], xyz[1], xyz[2]); }
  template <class T> void put(const std::optional<T>& value) {
    if (has(value))
      put(*value);
  }

  std::string bytes_;
};

class field_reader {
public:
  explicit field_reader(const frame& f) : rest_(f.description) { (*this)(by.process, by.rank); }

  template <class... Fields> void operator()(Fields&... fields) { (get(fields), ...); }

  template <class T> bool has(std::optional<T>& value) {
    if (number() != 0)
      value.emplace();
    return value.has_value();
  }
  void count(std::vector<axis>& axes) {
    const u64 rank = number();
    require(rank <= max_rank, "it has more than 12 axes");
    axes.resize(rank);
  }
  bool goes_on(bool /*is_needed*/) const { return !rest_.empty(); }

  author by;

private:
  u64 number() {
    u64 value = 0;
    for (int shift = 0;; shift += 7) {
      require(!rest_.empty() && shift < 64, "a number does not end");
      const auto byte = static_cast<u8>(rest_.front());
      rest_.remove_prefix(1);
      value |= u64{byte & 0x7FU} << shift;
      if (byte < 0x80)
        return value;
    }
  }

  template <class T> void get(T& value) {
    const u64 raw = number();
    if constexpr (std::is_enum_v<T>) {
      const std::optional<T> known = from_code<T>(raw);
      require(known.has_value(), "it uses a code that this release does not know");
      value = *known;
    } else {
      const u64 wide = std::is_signed_v<T> ? (raw >> 1) ^ (0 - (raw & 1)) : raw;
      value = static_cast<T>(wide);
      require(static_cast<u64>(value) == wide, "a number is out of range");
    }
  }
  void get(std::string& words) {
    const u64 size = number();
    require(size <= rest_.size(), "a text does not end");
    words = rest_.substr(0, size);
    rest_.remove_prefix(size);
  }
  void get(std::array<u32, 3>& xyz) { (*this)(xyz[0], xyz[1], xyz[2]); }
  template <class T> void get(std::optional<T>& value) {
    if (has(value))
      get(*value);
  }

  std::string_view rest_;
};

// These two list the fields for writing and reading alike. A new field may only go at the end.
void transfer_origin(auto& fields, auto& origin) {
  fields(origin.kernel, origin.number, origin.replay, origin.device);
}

void transfer_record(auto& fields, auto& r, auto& schema, auto& has_owners) {
  fields(r.kind, r.name, r.expression, r.file, r.line, r.site, r.when, r.pass);
  if (fields.has(r.launch))
    transfer_origin(fields, *r.launch);
  if (fields.has(r.thread))
    fields(r.thread->block, r.thread->thread);
  fields(r.type, schema, r.item_bytes);
  fields.count(r.axes);
  for (auto& a : r.axes)
    fields(a.extent, a.stride, a.start, a.step, a.count);
  fields(r.address, r.has_stride, r.space, r.shape_text, r.stride_text, r.remark, r.status,
         r.has_elements, r.gather, has_owners);
  if (r.launch && fields.goes_on(r.launch->graph || r.host_thread != 0 || r.step || r.is_masked))
    fields(r.launch->graph);
  if (fields.goes_on(r.host_thread != 0 || r.step || r.is_masked))
    fields(r.host_thread);
  if (fields.goes_on(r.step || r.is_masked))
    fields(r.step);
  if (fields.goes_on(r.is_masked))
    fields(r.is_masked);
}

// Rewrites the byte that names each value's type.
template <class Translate> std::string translate_schema(std::string schema, Translate translate) {
  for (size_t at = 0; at < schema.size();) {
    const schema_piece piece = piece_at(schema, at);
    if (piece.is_escape()) {
      schema[at + 1] = static_cast<char>(translate(static_cast<u8>(piece.type)));
    } else {
      require(schema[at] != schema_value && schema[at] != schema_array,
              "a struct's layout does not end");
      require(static_cast<u8>(schema[at]) >= ' ', "a struct's layout holds a control character");
    }
    at += piece.size;
  }
  return schema;
}

field_writer fields_by(const author& by) {
  field_writer fields;
  fields(by.process, by.rank);
  return fields;
}

bool is_sound(const axis& a) {
  if (a.extent < 0 || a.count < 0 || a.count > a.extent || a.step == 0 || a.step < -__INT64_MAX__)
    return false;
  const __int128_t last = a.start + (__int128_t{a.count - 1} * a.step);
  return a.count == 0 || (0 <= a.start && a.start < a.extent && 0 <= last && last < a.extent);
}

void attach_elements(record& r, std::string_view payload, bool has_owners) {
  require(r.status == view_status::ok && r.kind == record_kind::tensor && r.item_bytes != 0 &&
              (r.type == dtype::composite || r.item_bytes == facts_of(r.type).bytes()),
          "its elements do not fit its type");
  const bool empty = std::ranges::any_of(r.axes, [](const axis& a) { return a.count == 0; });
  u64 bytes = empty ? 0 : r.item_bytes + (has_owners ? sizeof(int) : 0);
  for (const axis& a : r.axes)
    require(!__builtin_mul_overflow(bytes, a.count, &bytes), "its shape is too large");
  require(bytes == payload.size(), "its size does not fit its shape");

  r.elements.view = as_octets(payload).first(r.kept_count() * r.item_bytes);
  if (has_owners && !empty) {
    r.owners.resize(r.kept_count());
    std::memcpy(r.owners.data(), &payload[r.elements.view.size()], r.owners.size() * sizeof(int));
  }
}

} // namespace

void encode_mark(std::string& out, const author& by, frame_kind begin_or_end) {
  start_frame(out, begin_or_end, fields_by(by).bytes(), {});
}

void encode_launch(std::string& out, const author& by, const finished_launch& launch) {
  field_writer fields = fields_by(by);
  transfer_origin(fields, launch.origin);
  fields(launch.grid, launch.block);
  start_frame(out, frame_kind::launch, fields.bytes(), {});
}

void encode_loss(std::string& out, const author& by, std::string_view message) {
  field_writer fields = fields_by(by);
  fields(std::string(message));
  start_frame(out, frame_kind::loss, fields.bytes(), {});
}

void encode_flight(std::string& out, const author& by, const flight_report& report) {
  field_writer fields = fields_by(by);
  fields(report.text, report.legend, report.cells, report.blocks_per_cell);
  start_frame(out, frame_kind::flight, fields.bytes(), {});
}

std::string describe_author(const author& by) { return fields_by(by).take(); }

std::string describe_record(const author& by, const record& r) {
  const std::string schema =
      translate_schema(r.schema, [](u8 type) { return code_of(static_cast<dtype>(type)); });
  const bool has_owners = !r.owners.empty();
  field_writer fields = fields_by(by);
  transfer_record(fields, r, schema, has_owners);
  return fields.take();
}

std::string_view encode_record(std::string& out, const author& by, const record& r,
                               frame_kind kind) {
  const bool has_owners = !r.owners.empty();

  std::string_view payload = as_chars(r.elements.view);
  std::string with_owners;
  if (has_owners) {
    with_owners = payload;
    with_owners.append(reinterpret_cast<const char*>(r.owners.data()),
                       r.owners.size() * sizeof(int));
    payload = with_owners;
  }
  start_frame(out, kind, describe_record(by, r), payload);
  if (!has_owners && payload.size() > max_copied_payload)
    return as_chars(r.elements.view);
  out += payload;
  return {};
}

void encode_parts(std::string& out, const author& by, const record& whole) {
  for (const record_part& part : whole.parts) {
    record r = whole;
    r.name.append(".").append(part.name);
    r.expression.append(".").append(part.name);
    r.site = hash_text(part.name.data(), part.name.size(), r.site);
    r.type = part.type;
    r.item_bytes = facts_of(part.type).bytes();
    r.axes = part.axes;
    r.elements = part.elements;
    r.owners = part.owners;
    r.address.reset();
    r.has_stride = false;
    r.shape_text = r.stride_text = r.remark = "";
    const std::string_view tail = encode_record(out, by, r, frame_kind::part);
    out += tail;
  }
}

author decode_author(const frame& f) { return field_reader(f).by; }

finished_launch decode_launch(const frame& f) {
  field_reader fields(f);
  finished_launch launch;
  transfer_origin(fields, launch.origin);
  fields(launch.grid, launch.block);
  return launch;
}

std::string decode_loss(const frame& f) {
  field_reader fields(f);
  std::string message;
  fields(message);
  return message;
}

flight_report decode_flight(const frame& f) {
  field_reader fields(f);
  flight_report report;
  fields(report.text, report.legend, report.cells, report.blocks_per_cell);
  return report;
}

record decode_record(const frame& f) {
  field_reader fields(f);
  record r;
  bool has_owners = false;
  transfer_record(fields, r, r.schema, has_owners);
  r.process_rank = fields.by.rank;
  r.schema = translate_schema(std::move(r.schema), [](u8 code) {
    const std::optional<dtype> type = from_code<dtype>(code);
    require(type && type != dtype::composite, "a struct's field has an unknown type");
    return *type;
  });
  for (axis& a : r.axes) {
    // A view that was not read keeps the extents that its user gave, however wrong.
    const bool is_unread = !r.has_elements && a.start == 0 && a.step == 1 && a.count == a.extent;
    require(is_unread || is_sound(a), "a slice lies outside its axis");
    a.kept = a.count;
  }
  if (r.has_elements)
    attach_elements(r, f.payload, has_owners);
  return r;
}

} // namespace debug_print::runtime::trace
