#include "trace/arrays/array_file.h"

#include "core/text.h"
#include "trace/arrays/npy.h"
#include "trace/frame.h"
#include "trace/read/elements.h"

#include <llvm/ADT/StringRef.h>

#include <algorithm>
#include <filesystem>

namespace debug_print::tools {
namespace {

bool ends_in(llvm::StringRef path, std::initializer_list<llvm::StringRef> endings) {
  return std::ranges::any_of(endings, [&](auto end) { return path.ends_with_insensitive(end); });
}

bool is_numpy_name(const std::string& path) { return ends_in(path, {".npy", ".npz"}); }

bool is_pickle_name(const std::string& path) {
  return ends_in(path, {".pt", ".pth", ".pkl", ".pickle", ".ckpt"});
}

[[noreturn]] void refuse_pickle(const std::string& path) {
  refuse(fmt::format("{} is a pickle, which may run code when it is read; load it in Python, and "
                     "pass it to debug_print.assert_close",
                     path));
}

// Raw data may start with any short signature by chance, but hardly with these.
bool looks_like_zip(std::string_view bytes) { return bytes.starts_with("PK\3\4"); }

bool looks_like_safetensors(std::string_view bytes) {
  return bytes.size() > 10 && bytes.substr(8, 2) == "{\"" &&
         bit_copy<u64>(bytes.front()) <= max_safetensors_header;
}

std::vector<i64> parse_shape(const std::string& words) {
  std::string list = llvm::StringRef(words).trim().trim("()[]").lower();
  std::ranges::replace(list, 'x', ',');
  std::vector<std::string_view> extents = split(list, ',');
  if (extents.back().empty())
    extents.pop_back();
  std::vector<i64> shape;
  for (const std::string_view extent : extents)
    if (shape.emplace_back(to_number<i64>(extent).value_or(-1)) < 0 || shape.size() > max_rank)
      refuse(fmt::format("--shape={} is not valid; it takes up to 12 extents, as in 2,3", words));
  return shape;
}

} // namespace

dtype parse_dtype(std::string_view word, std::string_view flag_name) {
  constexpr std::array<std::pair<std::string_view, std::string_view>, 12> spellings{
      {{"torch.", ""},
       {"float8_", ""},
       {"float6_", ""},
       {"float4_", ""},
       {"fp8_", ""},
       {"bfloat", "bf"},
       {"float", "f"},
       {"fp", "f"},
       {"uint", "u"},
       {"int", "i"},
       {"complex", "c"},
       {"half", "f16"}}};
  std::string name = llvm::StringRef(word).trim().lower();
  for (const auto& [theirs, ours] : spellings)
    if (name.starts_with(theirs))
      name.replace(0, theirs.size(), ours);
  if (name.ends_with("fn") || name.ends_with("fnu"))
    name.erase(name.rfind("fn"));
  for (const dtype type : all_dtypes)
    if (type != dtype::ptr && type != dtype::composite && name_of(type) == name)
      return type;
  refuse(fmt::format("--{}={} is not valid; it takes an element type, such as f32, bf16, tf32, "
                     "e4m3, e5m2 or i8",
                     flag_name, word));
}

std::vector<flag> array_options::flags() {
  return {{"dtype", "TYPE", "of a raw reference, or of floats that a reference holds as bits"},
          {"shape", "N,N,...", "of a raw reference; by default, that of the tensor"}};
}

array_options array_options::from(const command_line& line) {
  array_options options;
  for (const std::string& list : line.values_of("dtype"))
    for (const std::string_view word : split(list, ',')) {
      const dtype type = parse_dtype(word, "dtype");
      if (const auto other = type_of_width(options.types, facts_of(type).bytes()))
        refuse(fmt::format("--dtype names both {} and {}; it takes one type of each width",
                           name_of(*other), name_of(type)));
      options.types.push_back(type);
    }
  if (const auto shape = line.value_of("shape"))
    options.shape = parse_shape(*shape);
  return options;
}

bool is_array_file(const std::string& path, const array_options& options) {
  if (is_numpy_name(path) || ends_in(path, {".safetensors"}))
    return true;
  // To look into a pipe would use it up.
  if (std::error_code absent_file; !std::filesystem::is_regular_file(path, absent_file))
    return false;
  const mapped_bytes file = map_file(path);
  const std::string_view bytes = file.text();
  return !bytes.starts_with(trace::signature) &&
         (!options.types.empty() || options.shape || is_pickle_name(path) ||
          ends_in(path, {".bin", ".raw"}) || bytes.starts_with(npy_signature) ||
          looks_like_zip(bytes) || looks_like_safetensors(bytes));
}

array_file::array_file(std::string path, mapped_bytes file, array_options options)
    : path_(std::move(path)), file_(std::move(file)), options_(std::move(options)) {
  const std::string_view bytes = file_.text();
  if (is_pickle_name(path_))
    refuse_pickle(path_);
  if (looks_like_safetensors(bytes) || ends_in(path_, {".safetensors"})) {
    for (const auto& m : safetensors_.emplace(path_, file_).members())
      keys_.push_back(m.name);
  } else if (looks_like_zip(bytes) || (is_numpy_name(path_) && bytes.starts_with(zip_signature))) {
    for (const zip_reader::member& m : zip_.emplace(path_, file_).members()) {
      if (m.name.ends_with("/data.pkl"))
        refuse_pickle(path_);
      keys_.push_back(m.name.substr(0, m.name.size() - (m.name.ends_with(".npy") ? 4 : 0)));
    }
  } else {
    keys_ = {path_};
    read(0); // so that a bad file is refused before any trace is indexed
  }
  if (options_.shape && (is_archive() || bytes.starts_with(npy_signature)))
    refuse(fmt::format("--shape is for a raw file, and {} has shapes of its own", path_));
}

record array_file::read(size_t index) const {
  if (safetensors_)
    return safetensors_->read(safetensors_->members()[index]);
  if (zip_) {
    const zip_reader::member& m = zip_->members()[index];
    return read_npy(zip_->extract(m), fmt::format("{} in {}", m.name, path_), options_.types);
  }
  if (is_numpy_name(path_) || file_.text().starts_with(npy_signature))
    return read_npy(file_, path_, options_.types);
  return read_raw();
}

record array_file::read_raw() const {
  if (options_.types.size() != 1)
    refuse(fmt::format("{} is not a trace, and has no header; to read it as raw elements, give "
                       "their one type with --dtype",
                       path_));
  const dtype type = options_.types.front();
  const dtype_facts facts = facts_of(type);
  const u64 size = file_.view.size();
  if (!options_.shape && size % facts.bytes() != 0)
    refuse(fmt::format("{} holds {}, which is no whole number of {} elements", path_,
                       counted(size, "byte"), name_of(type)));
  const auto shape = options_.shape.value_or(std::vector{static_cast<i64>(size / facts.bytes())});
  if (const std::optional<u64> needed = bytes_for(type, shape); needed != size)
    refuse(fmt::format("{} holds {}, and the shape {} of {} needs {}{}", path_,
                       counted(size, "byte"), shape_text(shape), name_of(type),
                       needed ? std::to_string(*needed) : "more than 2^64",
                       facts.bits < 8 ? ", at a byte for each element" : ""));
  return dense_array(path_, type, shape, {file_.view, file_.owner});
}

} // namespace debug_print::tools
