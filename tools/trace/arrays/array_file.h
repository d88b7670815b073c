// A file of reference arrays, in any of the formats that are read.
#ifndef DEBUG_PRINT_TOOLS_TRACE_ARRAYS_ARRAY_FILE_H
#define DEBUG_PRINT_TOOLS_TRACE_ARRAYS_ARRAY_FILE_H

#include "trace/arrays/safetensors.h"
#include "trace/arrays/zip.h"
#include "trace/read/command_line.h"

namespace debug_print::tools {

// By our name for it, or by NumPy's or PyTorch's. `flag_name` is for the refusal.
dtype parse_dtype(std::string_view word, std::string_view flag_name);

// What a file does not say of its arrays.
struct array_options {
  std::vector<dtype> types; // at most one of each width
  std::optional<std::vector<i64>> shape;

  static std::vector<flag> flags();
  static array_options from(const command_line& line);
};

// Whether an operand names arrays, and not traces.
bool is_array_file(const std::string& path, const array_options& options);

class array_file {
public:
  array_file(std::string path, mapped_bytes file, array_options options);

  const std::string& path() const { return path_; }
  bool is_archive() const { return zip_ || safetensors_; }
  // A file that is no archive has one array, whose key is the path.
  const std::vector<std::string>& keys() const { return keys_; }

  record read(size_t index) const;

private:
  record read_raw() const;

  std::string path_;
  mapped_bytes file_;
  array_options options_;
  std::optional<zip_reader> zip_;
  std::optional<safetensors_reader> safetensors_;
  std::vector<std::string> keys_;
};

} // namespace debug_print::tools

#endif
