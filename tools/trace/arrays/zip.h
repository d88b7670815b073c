// As much of the ZIP format as .npz files use: stored and deflated members, and ZIP64.
#ifndef DEBUG_PRINT_TOOLS_TRACE_ARRAYS_ZIP_H
#define DEBUG_PRINT_TOOLS_TRACE_ARRAYS_ZIP_H

#include "trace/read/files.h"

namespace debug_print::tools {

constexpr std::string_view zip_signature = "PK";

using byte_sink = std::function<void(std::string_view)>;

class zip_writer {
public:
  explicit zip_writer(output_file& out) : out_(out) {}

  // Stores what `produce` writes.
  void add(std::string_view name, const std::function<void(const byte_sink&)>& produce);
  void finish();

private:
  output_file& out_;
  std::string directory_;
  u64 members_ = 0;
};

class zip_reader {
public:
  struct member {
    std::string name;
    u64 method;
    u64 crc;
    u64 packed_bytes;
    u64 bytes;
    u64 offset;
  };

  zip_reader(std::string path, mapped_bytes file);

  const std::vector<member>& members() const { return members_; }
  mapped_bytes extract(const member& m) const;

private:
  void require(bool condition, std::string_view problem) const;
  std::string_view bytes_at(u64 offset, u64 size) const;
  u64 number_at(u64 offset, u64 size) const;
  u64 read_entry(u64 at);
  mapped_bytes inflate_member(const member& m, std::string_view packed) const;

  std::string path_;
  mapped_bytes file_;
  std::vector<member> members_;
};

} // namespace debug_print::tools

#endif
