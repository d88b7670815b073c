#include "trace/arrays/zip.h"

#define ZLIB_CONST
#include <zlib.h>

#include <cstring>

namespace debug_print::tools {
namespace {

constexpr u32 local_mark = 0x04034b50;
constexpr u32 descriptor_mark = 0x08074b50;
constexpr u32 entry_mark = 0x02014b50;
constexpr u32 end64_mark = 0x06064b50;
constexpr u32 locator_mark = 0x07064b50;
constexpr u32 end_mark = 0x06054b50;

constexpr u32 see_zip64 = 0xffffffff;
constexpr u16 zip64_tag = 1;
constexpr u16 zip64_version = 45;
constexpr u16 sizes_follow_and_utf8_names = 0x0808;
constexpr u16 stored = 0;
constexpr u16 deflated = 8;
constexpr u32 start_of_1980 = 0x00210000;

constexpr u64 max_members = 1000000;
constexpr u64 max_deflate_ratio = 1032;

template <class... Numbers> std::string little_endian(Numbers... numbers) {
  std::string bytes;
  (bytes.append(reinterpret_cast<const char*>(&numbers), sizeof numbers), ...);
  return bytes;
}

u32 update_crc(u32 crc, std::string_view bytes) {
  if (bytes.empty()) // zlib takes a null pointer as a request to start anew
    return crc;
  return static_cast<u32>(crc32_z(crc, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size()));
}

} // namespace

void zip_writer::add(std::string_view name, const std::function<void(const byte_sink&)>& produce) {
  const auto common_fields = [&](u32 crc, u16 extra_bytes) {
    return little_endian(zip64_version, sizes_follow_and_utf8_names, stored, start_of_1980, crc,
                         see_zip64, see_zip64, static_cast<u16>(name.size()), extra_bytes);
  };
  const u64 offset = out_.size();
  out_.write(little_endian(local_mark) + common_fields(0, 20) + std::string(name) +
             little_endian(zip64_tag, u16{16}, u64{0}, u64{0}));
  u32 crc = 0;
  u64 size = 0;
  produce([&](std::string_view bytes) {
    crc = update_crc(crc, bytes);
    size += bytes.size();
    out_.write(bytes);
  });
  out_.write(little_endian(descriptor_mark, crc, size, size));

  directory_ += little_endian(entry_mark, zip64_version) + common_fields(crc, 28) +
                little_endian(u16{0}, u16{0}, u16{0}, u32{0}, see_zip64) + std::string(name) +
                little_endian(zip64_tag, u16{24}, size, size, offset);
  ++members_;
}

void zip_writer::finish() {
  const u64 start = out_.size();
  out_.write(directory_);
  const u64 end = out_.size();
  out_.write(little_endian(end64_mark, u64{44}, zip64_version, zip64_version, u32{0}, u32{0},
                           members_, members_, end - start, start));
  out_.write(little_endian(locator_mark, u32{0}, end, u32{1}));
  out_.write(little_endian(end_mark, u32{0}, see_zip64, see_zip64, see_zip64, u16{0}));
}

zip_reader::zip_reader(std::string path, mapped_bytes file)
    : path_(std::move(path)), file_(std::move(file)) {
  constexpr u64 longest_end = 22 + 65535;
  const u64 tail = file_.view.size() - std::min<u64>(file_.view.size(), longest_end);
  const size_t found = file_.text().substr(tail).rfind(little_endian(end_mark));
  require(found != std::string_view::npos, "it has no directory; is it cut short?");
  const u64 end = tail + found;
  u64 count = number_at(end + 10, 2);
  u64 at = number_at(end + 16, 4);
  if (end >= 20 && number_at(end - 20, 4) == locator_mark) {
    const u64 end64 = number_at(end - 12, 8);
    require(number_at(end64, 4) == end64_mark, "its directory is damaged");
    count = number_at(end64 + 32, 8);
    at = number_at(end64 + 48, 8);
  }
  require(count <= max_members, "it has more than 1000000 members");
  while (members_.size() < count)
    at = read_entry(at);
}

// Returns where the next entry starts.
u64 zip_reader::read_entry(u64 at) {
  require(number_at(at, 4) == entry_mark, "its directory is damaged");
  require((number_at(at + 8, 2) & 1) == 0, "it is encrypted");
  member m{std::string(bytes_at(at + 46, number_at(at + 28, 2))),
           number_at(at + 10, 2),
           number_at(at + 16, 4),
           number_at(at + 20, 4),
           number_at(at + 24, 4),
           number_at(at + 42, 4)};
  u64 extra = at + 46 + m.name.size();
  const u64 extras_end = extra + number_at(at + 30, 2);
  for (; extra + 4 <= extras_end; extra += 4 + number_at(extra + 2, 2)) {
    u64 field = extra + 4;
    for (u64* value : {&m.bytes, &m.packed_bytes, &m.offset})
      if (number_at(extra, 2) == zip64_tag && *value == see_zip64)
        *value = number_at(std::exchange(field, field + 8), 8);
  }
  members_.push_back(std::move(m));
  return extras_end + number_at(at + 32, 2);
}

mapped_bytes zip_reader::extract(const member& m) const {
  require(number_at(m.offset, 4) == local_mark, "its directory is damaged");
  const u64 start = m.offset + 30 + number_at(m.offset + 26, 2) + number_at(m.offset + 28, 2);
  const std::string_view packed = bytes_at(start, m.packed_bytes);
  require(m.method == stored || m.method == deflated, "it is compressed, but not by deflate");
  mapped_bytes bytes = m.method == stored
                           ? mapped_bytes{file_.view.subspan(start, packed.size()), file_.owner}
                           : inflate_member(m, packed);
  require(bytes.view.size() == m.bytes && update_crc(0, bytes.text()) == m.crc,
          fmt::format("{} fails its checksum", m.name));
  return bytes;
}

// Room is taken as bytes come out, never on the word of the directory.
mapped_bytes zip_reader::inflate_member(const member& m, std::string_view packed) const {
  require(m.bytes / max_deflate_ratio <= packed.size() && m.bytes <= max_record_bytes + 65536,
          fmt::format("{} claims {} bytes, which is impossible or over 32 GiB", m.name, m.bytes));
  z_stream stream{};
  require(inflateInit2(&stream, -MAX_WBITS) == Z_OK, "zlib did not start");
  const std::unique_ptr<z_stream, int (*)(z_stream*)> cleanup(&stream, inflateEnd);
  scratch_file out;
  std::string piece(65536, '\0');
  for (int status = Z_OK; status != Z_STREAM_END;) {
    const std::string_view input = packed.substr(stream.total_in, size_t{1} << 30);
    stream.next_in = reinterpret_cast<const Bytef*>(input.data());
    stream.avail_in = static_cast<uInt>(input.size());
    stream.next_out = reinterpret_cast<Bytef*>(piece.data());
    stream.avail_out = static_cast<uInt>(piece.size());
    status = inflate(&stream, Z_NO_FLUSH);
    require((status == Z_OK || status == Z_STREAM_END) && stream.total_out <= m.bytes,
            fmt::format("{} is damaged", m.name));
    out.write({piece.data(), piece.size() - stream.avail_out});
  }
  return out.map();
}

void zip_reader::require(bool condition, std::string_view problem) const {
  if (!condition)
    refuse(fmt::format("{} cannot be read as a .npz archive: {}", path_, problem));
}

std::string_view zip_reader::bytes_at(u64 offset, u64 size) const {
  require(offset <= file_.view.size() && size <= file_.view.size() - offset,
          "it points past its own end");
  return file_.text().substr(offset, size);
}

u64 zip_reader::number_at(u64 offset, u64 size) const {
  u64 value = 0;
  std::memcpy(&value, bytes_at(offset, size).data(), size);
  return value;
}

} // namespace debug_print::tools
