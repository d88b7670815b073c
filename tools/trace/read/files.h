// Files as the trace commands use them, so that memory stays flat whatever their size.
#ifndef DEBUG_PRINT_TOOLS_TRACE_READ_FILES_H
#define DEBUG_PRINT_TOOLS_TRACE_READ_FILES_H

#include "trace/read/console.h"

namespace debug_print::tools {

// A file mapped into memory. The pages of a large one are handed back to the system continually.
struct mapped_bytes {
  std::span<u8> view;
  std::shared_ptr<const void> owner;
  bool is_file = false;

  // Hands the pages back now. They stay readable.
  void release_pages() const;
  std::string_view text() const { return {reinterpret_cast<char*>(view.data()), view.size()}; }
};

// Read-only. A pipe is first copied to a scratch file.
mapped_bytes map_file(const std::string& path);

// Zeroed and writable: on the heap if small, else in a scratch file.
mapped_bytes allocate_bytes(u64 size);

struct file_closer {
  void operator()(std::FILE* file) const { std::ignore = std::fclose(file); }
};
using file_handle = std::unique_ptr<std::FILE, file_closer>;

// Bytes that are appended, and then mapped. Past a megabyte they go to a nameless file in TMPDIR.
class scratch_file {
public:
  void write(std::string_view bytes);
  mapped_bytes map();

private:
  std::string pending_;
  file_handle file_;
};

// A list that may be larger than memory.
template <class T> class spilled_list {
public:
  void add(const T& item) { file_.write({reinterpret_cast<const char*>(&item), sizeof item}); }

  // Nothing may be added after this.
  std::span<T> items() {
    if (!mapped_.owner)
      mapped_ = file_.map();
    return {reinterpret_cast<T*>(mapped_.view.data()), mapped_.view.size() / sizeof(T)};
  }

private:
  static_assert(std::is_trivially_copyable_v<T>);
  scratch_file file_;
  mapped_bytes mapped_;
};

// A result. It is removed unless commit() is reached, so that half of one is never left behind.
class output_file {
public:
  // Refuses to overwrite one of `inputs`.
  output_file(std::string path, std::span<const std::string> inputs);
  ~output_file();
  output_file(const output_file&) = delete;
  output_file& operator=(const output_file&) = delete;

  void write(std::string_view bytes);
  u64 size() const { return size_; }
  void commit();

private:
  std::string path_;
  file_handle file_;
  u64 size_ = 0;
  bool committed_ = false;
};

} // namespace debug_print::tools

#endif
