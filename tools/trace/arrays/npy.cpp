#include "trace/arrays/npy.h"

#include "core/text.h"
#include "trace/read/elements.h"

#include <fmt/ranges.h>

#include <algorithm>

namespace debug_print::tools {
namespace {

constexpr u64 max_header_bytes = 65535;

constexpr std::array<std::pair<dtype, std::string_view>, 14> numpy_types{{{dtype::boolean, "b1"},
                                                                          {dtype::i8, "i1"},
                                                                          {dtype::i16, "i2"},
                                                                          {dtype::i32, "i4"},
                                                                          {dtype::i64, "i8"},
                                                                          {dtype::u8, "u1"},
                                                                          {dtype::u16, "u2"},
                                                                          {dtype::u32, "u4"},
                                                                          {dtype::u64, "u8"},
                                                                          {dtype::f16, "f2"},
                                                                          {dtype::f32, "f4"},
                                                                          {dtype::f64, "f8"},
                                                                          {dtype::c64, "c8"},
                                                                          {dtype::c128, "c16"}}};

const std::pair<dtype, std::string_view>* numpy_type(dtype type) {
  return std::ranges::find(numpy_types, type, [](const auto& entry) { return entry.first; });
}

std::optional<std::string_view> inside(std::string_view words, char open, char close) {
  if (words.size() < 2 || words.front() != open || words.back() != close)
    return std::nullopt;
  return words.substr(1, words.size() - 2);
}

std::string_view unquoted(std::string_view words) {
  return inside(words, '\'', '\'').value_or(inside(words, '"', '"').value_or(words));
}

class npy_reader {
public:
  npy_reader(const mapped_bytes& file, const std::string& label, std::span<const dtype> stated)
      : file_(file), label_(label), stated_(stated) {}

  record read() {
    read_fields(take_header());
    require(bytes_for(type_, shape_).has_value(), "its shape is too large");
    const u64 bytes = *bytes_for(type_, shape_);
    require(bytes <= data_.size(), fmt::format("its shape {} needs {} bytes, and it holds {}",
                                               shape_text(shape_), bytes, data_.size()));
    record r = dense_array(label_, type_, shape_, {data_.first(bytes), file_.owner});
    if (bytes != 0 && (is_fortran_ || is_big_endian_))
      rearrange(r);
    return r;
  }

private:
  void require(bool condition, std::string_view problem) const {
    if (!condition)
      refuse(fmt::format("{} cannot be read as a .npy array: {}", label_, problem));
  }

  std::string_view take_header() {
    const std::string_view all = file_.text();
    require(all.size() >= 12 && all.starts_with(npy_signature), "it does not start as one");
    require(all[6] >= 1 && all[6] <= 3, "its version is not 1, 2 or 3");
    const u64 start = all[6] == 1 ? 10 : 12;
    const u64 size = all[6] == 1 ? bit_copy<u16>(all[8]) : bit_copy<u32>(all[8]);
    require(size <= max_header_bytes, "its header is longer than 65535 bytes");
    require(size <= all.size() - start, "its header is cut short");
    data_ = file_.view.subspan(start + size);
    return trim(all.substr(start, size));
  }

  void read_fields(std::string_view header) {
    const std::optional<std::string_view> dictionary = inside(header, '{', '}');
    require(dictionary.has_value(), "its header is not a dictionary");
    const auto field = [entries = split(*dictionary, ','), this](std::string_view key) {
      const auto found = std::ranges::find(entries, key, [](std::string_view entry) {
        return unquoted(trim(entry.substr(0, entry.find(':'))));
      });
      require(found != entries.end(), fmt::format("its header lacks '{}'", key));
      return trim(found->substr(found->find(':') + 1));
    };
    read_type(unquoted(field("descr")));
    read_shape(field("shape"));
    is_fortran_ = field("fortran_order") == "True";
    require(is_fortran_ || field("fortran_order") == "False", "its order is not True or False");
  }

  void read_type(std::string_view descr) {
    is_big_endian_ = descr.starts_with('>');
    const std::string_view code = descr.substr(descr.find_first_of("<>|=") == 0 ? 1 : 0);
    // ml_dtypes has one float of two bytes and many of one, and marks only e5m2 as a float.
    if (code == "V1" || code == "V2" || code == "f1") {
      const std::optional<dtype> stated = type_of_width(stated_, code == "V2" ? 2 : 1);
      require(stated || code != "V1", "it does not say what its bytes are; give --dtype, such as "
                                      "e4m3 or e5m2");
      type_ = stated.value_or(code == "V2" ? dtype::bf16 : dtype::e5m2);
      return;
    }
    const auto* found =
        std::ranges::find(numpy_types, code, [](const auto& entry) { return entry.second; });
    require(found != numpy_types.end(),
            fmt::format("its type {} is not a boolean, an integer, or a real or complex float "
                        "of up to 64 bits; convert it with astype",
                        descr.substr(0, 40)));
    type_ = found->first;
  }

  void read_shape(std::string_view tuple) {
    const std::optional<std::string_view> list = inside(tuple, '(', ')');
    require(list.has_value(), "its shape is not a tuple");
    std::vector<std::string_view> words = split(*list, ',');
    if (words.back().empty())
      words.pop_back();
    require(words.size() <= max_rank, "it has more than 12 axes");
    for (std::string_view word : words) {
      word.remove_suffix(word.ends_with('L') ? 1 : 0); // as Python 2 wrote it
      shape_.push_back(to_number<i64>(word).value_or(-1));
      require(shape_.back() >= 0, "its shape holds something other than extents");
    }
  }

  void rearrange(record& r) const {
    std::vector<i64> strides(shape_.size());
    i64 stride = 1;
    for (size_t i = 0; i < shape_.size(); ++i) {
      const size_t a = is_fortran_ ? i : shape_.size() - 1 - i;
      strides[a] = std::exchange(stride, stride * shape_[a]);
    }
    const mapped_bytes packed = pack(data_.data(), r.item_bytes, shape_, strides);
    const size_t word = r.item_bytes / (facts_of(type_).kind == encoding::complex ? 2 : 1);
    for (size_t at = 0; is_big_endian_ && at < packed.view.size(); at += word)
      std::ranges::reverse(packed.view.subspan(at, word));
    r.elements = {packed.view, packed.owner};
  }

  const mapped_bytes& file_;
  const std::string& label_;
  std::span<const dtype> stated_;
  std::span<const u8> data_;
  dtype type_ = dtype::f32;
  std::vector<i64> shape_;
  bool is_fortran_ = false;
  bool is_big_endian_ = false;
};

} // namespace

bool numpy_has(dtype type) { return numpy_type(type) != numpy_types.end(); }

std::string npy_header(dtype type, std::span<const i64> shape) {
  constexpr size_t prefix_bytes = 10;
  constexpr size_t alignment = 64;
  std::string fields =
      fmt::format("{{'descr': '{}{}', 'fortran_order': False, 'shape': ({}{}), }}",
                  facts_of(type).bytes() == 1 ? '|' : '<', numpy_type(type)->second,
                  fmt::join(shape, ", "), shape.size() == 1 ? "," : "");
  fields.append(alignment - 1 - ((prefix_bytes + fields.size()) % alignment), ' ');
  fields += '\n';
  return fmt::format("{}\1{}{}{}{}", npy_signature, '\0', static_cast<char>(fields.size() & 0xff),
                     static_cast<char>(fields.size() >> 8), fields);
}

record read_npy(const mapped_bytes& file, const std::string& label, std::span<const dtype> stated) {
  return npy_reader(file, label, stated).read();
}

} // namespace debug_print::tools
