// debug-print export: writes a trace's tensors as .npy, .npz or safetensors.
#include "core/value_text.h"
#include "format/json.h"
#include "trace/arrays/array_names.h"
#include "trace/arrays/npy.h"
#include "trace/arrays/safetensors.h"
#include "trace/arrays/zip.h"
#include "trace/read/elements.h"

#include <fmt/ranges.h>
#include <llvm/ADT/StringRef.h>

#include <algorithm>
#include <filesystem>

namespace debug_print::tools {
namespace {

// How a record's elements are written in a format that may lack their type.
class exported_array {
public:
  exported_array(record r, bool for_safetensors, bool raw)
      : record_(std::move(r)), shape(held_shape(record_)), type(record_.type) {
    const auto format_has = [&](dtype t) {
      return for_safetensors ? !safetensors_name(t).empty() : numpy_has(t);
    };
    if (!format_has(type) && facts_of(type).kind == encoding::complex) {
      type = part_of(facts_of(type));
      shape.push_back(2);
    }
    const dtype_facts facts = facts_of(type);
    if (format_has(type))
      return;
    if (type == dtype::composite) {
      type = dtype::u8;
      shape.push_back(record_.item_bytes);
    } else if (raw || (!facts.is_float() && facts.kind != encoding::signed_integer)) {
      type = std::array{dtype::u8, dtype::u16, dtype::u32, dtype::u64}.at(
          static_cast<size_t>(std::countr_zero(facts.bytes())));
    } else {
      type = facts.is_float() ? dtype::f32 : dtype::i8;
      widens_ = true;
    }
  }

  u64 bytes() const {
    return widens_ ? record_.kept_count() * facts_of(type).bytes() : record_.elements.view.size();
  }

  void write(const byte_sink& sink) const {
    constexpr size_t piece_bytes = size_t{1} << 20;
    const std::string_view all = trace::as_chars(record_.elements.view);
    for (size_t at = 0; !widens_ && at < all.size(); at += piece_bytes)
      sink(all.substr(at, piece_bytes));
    if (!widens_)
      return;
    const dtype_facts facts = facts_of(record_.type);
    text_buffer out(sink);
    for (u64 i = 0, count = record_.kept_count(); i < count; ++i) {
      const u64 bits = bits_in(record_.item(i));
      if (facts.is_float()) {
        const auto value = static_cast<float>(decode_float(facts, bits));
        out.put({reinterpret_cast<const char*>(&value), sizeof value});
      } else {
        out.put(static_cast<char>(sign_extend(bits, facts.bits)));
      }
      out.flush_if_large();
    }
    out.flush();
  }

private:
  record record_;
  bool widens_ = false;

public:
  std::vector<i64> shape;
  dtype type;
};

class exporter {
public:
  exporter(trace_set& traces, bool raw) : traces_(traces), raw_(raw) {
    arrays_ = name_arrays(traces, [&](const record& r) { return admit(r); });
    for (const auto& [remark, count] : remarks_)
      note(fmt::format("{} {}", counted(count, "record"), remark));
    if (arrays_.empty())
      refuse("there is no tensor to export");
  }

  void write_npy(const std::string& path) const {
    if (arrays_.size() > 1)
      refuse(fmt::format("a .npy file holds one tensor, and there are {} ({}, {}{}); pick one with "
                         "--name, --at, --launch or --hit, or write a .npz file",
                         arrays_.size(), arrays_[0].key, arrays_[1].key,
                         arrays_.size() > 2 ? ", ..." : ""));
    write_npy(arrays_.front(), path);
  }

  void write_folder(const std::filesystem::path& folder) const {
    std::filesystem::create_directories(folder);
    for_each([&](const named_array& array) { write_npy(array, folder / (array.key + ".npy")); });
  }

  void write_npz(const std::string& path) const {
    output_file out(path, traces_.paths());
    zip_writer archive(out);
    for_each([&](const named_array& array) {
      archive.add(array.key + ".npy", [&](const byte_sink& sink) { write_npy(array, sink); });
    });
    archive.finish();
    out.commit();
  }

  void write_safetensors(const std::string& path) {
    // The widest elements go first, so that each tensor is aligned with no gap before it.
    std::map<u32, std::vector<named_array>, std::greater<>> by_width;
    for (named_array& array : std::exchange(arrays_, {}))
      by_width[facts_of(load(array, true).type).bytes()].push_back(std::move(array));
    for (auto& [width, arrays] : by_width)
      std::ranges::move(arrays, std::back_inserter(arrays_));

    const std::string header = safetensors_header();
    const u64 header_bytes = header.size();
    if (header_bytes > max_safetensors_header)
      refuse("there are too many tensors for a safetensors header; write a .npz file");
    output_file out(path, traces_.paths());
    out.write({reinterpret_cast<const char*>(&header_bytes), sizeof header_bytes});
    out.write(header);
    for_each([&](const named_array& array) {
      load(array, true).write([&](std::string_view bytes) { out.write(bytes); });
    });
    out.commit();
  }

  u64 count() const { return arrays_.size(); }

private:
  bool admit(const record& r) {
    if (!r.has_elements)
      ++remarks_["left out, with no elements"];
    else if (r.type == dtype::composite && !raw_)
      ++remarks_["of structs left out; --raw writes their bytes"];
    else if (r.is_masked)
      ++remarks_["with a mask; masked elements are written as zero bits"];
    else if (std::ranges::count(r.owners, absent) != 0)
      ++remarks_["gathered with gaps; elements that no thread held are written as zero bits"];
    return r.type != dtype::composite || raw_;
  }

  exported_array load(const named_array& array, bool for_safetensors) const {
    return {traces_.load(array.where), for_safetensors, raw_};
  }

  void for_each(const std::function<void(const named_array&)>& write) const {
    progress_bar progress("writing", arrays_.size());
    for (size_t i = 0; i < arrays_.size(); progress.set(++i))
      write(arrays_[i]);
  }

  void write_npy(const named_array& array, const byte_sink& sink) const {
    const exported_array values = load(array, false);
    sink(npy_header(values.type, values.shape));
    values.write(sink);
  }

  void write_npy(const named_array& array, const std::string& path) const {
    output_file out(path, traces_.paths());
    write_npy(array, [&](std::string_view bytes) { out.write(bytes); });
    out.commit();
  }

  std::string safetensors_header() const {
    text_buffer header;
    u64 offset = 0;
    for (const named_array& array : arrays_) {
      const exported_array values = load(array, true);
      header.put(header.view().empty() ? '{' : ',');
      write_json_string(header, array.key);
      header.print(R"(:{{"dtype":"{}","shape":[{}],"data_offsets":[{},{}]}})",
                   safetensors_name(values.type), fmt::join(values.shape, ","), offset,
                   offset + values.bytes());
      offset += values.bytes();
    }
    header.put('}');
    header.pad((8 - (header.view().size() % 8)) % 8);
    return std::string(header.view());
  }

  trace_set& traces_;
  bool raw_;
  std::map<std::string_view, u64> remarks_;
  std::vector<named_array> arrays_;
};

} // namespace

int run_export(const arguments& args) {
  const std::optional<command_line> line = parse_command_line(
      {"export TRACE... -o OUTPUT [FLAGS]",
       1,
       SIZE_MAX,
       {{"output", "PATH", "a .npy, .npz or .safetensors file, or a folder/ for .npy files"},
        {"raw", "", "write types that the format lacks as their bits, in unsigned integers"}}},
      args);
  if (!line)
    return 0;
  const std::string path = line->value_of("output").value_or("");
  const bool is_folder = path.ends_with('/') || std::filesystem::is_directory(path);
  const auto ends_in = [&](llvm::StringRef end) {
    return llvm::StringRef(path).ends_with_insensitive(end);
  };
  if (!is_folder && !ends_in(".npy") && !ends_in(".npz") && !ends_in(".safetensors"))
    refuse("export needs -o with a .npy, .npz or .safetensors file, or a folder that ends in /");

  trace_set traces(line->operands, line->filters);
  exporter arrays(traces, line->value_of("raw").has_value());
  if (is_folder)
    arrays.write_folder(path);
  else if (ends_in(".npy"))
    arrays.write_npy(path);
  else if (ends_in(".npz"))
    arrays.write_npz(path);
  else
    arrays.write_safetensors(path);
  write_stdout(fmt::format("wrote {} to {}\n", counted(arrays.count(), "tensor"), printable(path)));
  return 0;
}

} // namespace debug_print::tools
