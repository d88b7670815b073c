#include "trace/arrays/safetensors.h"

#include "trace/read/elements.h"

#include <llvm/Support/JSON.h>

#include <algorithm>

namespace debug_print::tools {
namespace {

constexpr int max_nesting = 16;

struct known_type {
  dtype type;
  std::string_view name;
  bool is_recent = false;
};

constexpr std::array<known_type, 19> known_types{{{dtype::boolean, "BOOL"},
                                                  {dtype::i8, "I8"},
                                                  {dtype::i16, "I16"},
                                                  {dtype::i32, "I32"},
                                                  {dtype::i64, "I64"},
                                                  {dtype::u8, "U8"},
                                                  {dtype::u16, "U16"},
                                                  {dtype::u32, "U32"},
                                                  {dtype::u64, "U64"},
                                                  {dtype::f16, "F16"},
                                                  {dtype::bf16, "BF16"},
                                                  {dtype::f32, "F32"},
                                                  {dtype::f64, "F64"},
                                                  {dtype::e4m3, "F8_E4M3"},
                                                  {dtype::e5m2, "F8_E5M2"},
                                                  {dtype::e4m3fnuz, "F8_E4M3FNUZ", true},
                                                  {dtype::e5m2fnuz, "F8_E5M2FNUZ", true},
                                                  {dtype::e8m0, "F8_E8M0", true},
                                                  {dtype::c64, "C64", true}}};

// LLVM's parser recurses without a limit.
bool nests_too_deeply(std::string_view json) {
  i64 depth = 0;
  bool in_string = false;
  for (size_t i = 0; i < json.size() && depth <= max_nesting; ++i) {
    if (json[i] == '"')
      in_string = !in_string;
    else if (in_string)
      i += json[i] == '\\' ? 1 : 0;
    else if (json[i] == '[' || json[i] == '{')
      ++depth;
    else if (json[i] == ']' || json[i] == '}')
      --depth;
  }
  return depth > max_nesting;
}

std::optional<std::vector<i64>> whole_numbers(const llvm::json::Array* list) {
  if (list == nullptr)
    return std::nullopt;
  std::vector<i64> numbers;
  for (const llvm::json::Value& item : *list) {
    // A larger one has been parsed as a float, which LLVM would convert out of range.
    if (item.getAsNumber().value_or(0) > 0x1p62 ||
        numbers.emplace_back(item.getAsInteger().value_or(-1)) < 0)
      return std::nullopt;
  }
  return numbers;
}

} // namespace

std::string_view safetensors_name(dtype type) {
  const auto* found = std::ranges::find(known_types, type, &known_type::type);
  return found == known_types.end() || found->is_recent ? "" : found->name;
}

safetensors_reader::safetensors_reader(std::string path, mapped_bytes file)
    : path_(std::move(path)), file_(std::move(file)) {
  const std::string_view all = file_.text();
  require(all.size() > sizeof(u64) && all[sizeof(u64)] == '{', "it does not start as one");
  const auto size = bit_copy<u64>(all.front());
  require(size <= max_safetensors_header, "its header is longer than 100 MB");
  require(size <= all.size() - sizeof size, "its header is cut short");
  const std::string_view header = all.substr(sizeof size, size);
  const std::span<const u8> data = file_.view.subspan(sizeof size + size);
  require(!nests_too_deeply(header), "its header nests more than 16 deep");
  llvm::Expected<llvm::json::Value> parsed = llvm::json::parse(header);
  if (!parsed)
    require(false, "its header is not JSON: " + llvm::toString(parsed.takeError()));

  for (const auto& [key, value] : *parsed->getAsObject()) {
    const std::string name = key.str();
    if (name == "__metadata__")
      continue;
    const llvm::json::Object* fields = value.getAsObject();
    require(fields != nullptr, fmt::format("{} is not described by an object", name));
    const auto type = fields->getString("dtype");
    const auto shape = whole_numbers(fields->getArray("shape"));
    const auto ends = whole_numbers(fields->getArray("data_offsets"));
    require(type && shape && ends && ends->size() == 2 && ends->front() <= ends->back(),
            fmt::format("{} lacks a valid dtype, shape or data_offsets", name));
    const auto start = static_cast<u64>(ends->front());
    const auto end = static_cast<u64>(ends->back());
    require(end <= data.size(), fmt::format("it is cut short: {} ends at byte {} of the data, and "
                                            "there are {}",
                                            name, end, data.size()));
    members_.push_back({name, type->str(), *shape, data.subspan(start, end - start)});
  }
  std::ranges::sort(members_, {}, [](const member& m) {
    return std::tuple(m.bytes.data(), m.bytes.size(), std::string_view(m.name));
  });
  const u8* next = data.data();
  for (const member& m : members_) {
    require(m.bytes.data() == next, fmt::format("there is a gap or an overlap before {}", m.name));
    next += m.bytes.size();
  }
  require(next == data.data() + data.size(), "it has bytes that belong to no tensor");
}

void safetensors_reader::require(bool condition, std::string_view problem) const {
  if (!condition)
    refuse(fmt::format("{} cannot be read as a safetensors file: {}", path_, problem));
}

record safetensors_reader::read(const member& m) const {
  const auto* found = std::ranges::find(known_types, m.type, &known_type::name);
  require(found != known_types.end(),
          fmt::format("{} has the type {}; save it in a type of 8 bits or more", m.name,
                      m.type.substr(0, 40)));
  require(m.shape.size() <= max_rank, fmt::format("{} has more than 12 axes", m.name));
  require(bytes_for(found->type, m.shape) == m.bytes.size(),
          fmt::format("the {} bytes of {} do not fit its shape {}", m.bytes.size(), m.name,
                      shape_text(m.shape)));
  return dense_array(m.name, found->type, m.shape, {m.bytes, file_.owner});
}

} // namespace debug_print::tools
