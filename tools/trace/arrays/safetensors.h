// The safetensors format.
#ifndef DEBUG_PRINT_TOOLS_TRACE_ARRAYS_SAFETENSORS_H
#define DEBUG_PRINT_TOOLS_TRACE_ARRAYS_SAFETENSORS_H

#include "trace/read/files.h"

namespace debug_print::tools {

constexpr u64 max_safetensors_header = 100000000;

// Empty unless every release of the format's library reads the type.
std::string_view safetensors_name(dtype type);

class safetensors_reader {
public:
  struct member {
    std::string name;
    std::string type;
    std::vector<i64> shape;
    std::span<const u8> bytes;
  };

  safetensors_reader(std::string path, mapped_bytes file);

  // In the order of their data.
  const std::vector<member>& members() const { return members_; }
  record read(const member& m) const;

private:
  void require(bool condition, std::string_view problem) const;

  std::string path_;
  mapped_bytes file_;
  std::vector<member> members_;
};

} // namespace debug_print::tools

#endif
