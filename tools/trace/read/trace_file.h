// Walks the frames of one trace, and says what is wrong with it.
#ifndef DEBUG_PRINT_TOOLS_TRACE_READ_TRACE_FILE_H
#define DEBUG_PRINT_TOOLS_TRACE_READ_TRACE_FILE_H

#include "trace/contents.h"
#include "trace/read/files.h"

namespace debug_print::tools {

// Each may cost a pass over the rest of the file.
constexpr int max_damaged_places = 100;

// A reader that will go through a large payload anyway may check it then, and so read it once.
enum class checking : u8 { at_once, deferred };

// Checks a payload in steps.
class payload_check {
public:
  explicit payload_check(const trace::frame& f)
      : payload_(f.payload), expected_(f.header.payload_checksum) {}

  // The part between these shares of it. Threads may check different parts at once.
  void advance(double from, double to);
  // Checks all of it, unless the parts have covered it.
  bool finish();

private:
  std::string_view payload_;
  u64 expected_;
  u64 done_ = 0;
  u64 sum_ = 0;
};

class trace_file {
public:
  using frame_visitor = std::function<void(const trace::frame&, const trace::author&, u64 offset)>;
  using problem_visitor = std::function<void(std::string_view problem, bool records_are_missing)>;

  // Refuses anything but a trace of a version that it knows.
  trace_file(std::string path, mapped_bytes bytes, checking when = checking::at_once);

  // Visits the intact records, launches and reports. A frame that the visitor finds malformed is skipped.
  void walk(const frame_visitor& visit, const problem_visitor& complain) const;

  // At an offset that walk() has visited.
  record record_at(u64 offset) const;

  // None if walk() has checked it.
  std::optional<payload_check> check_at(u64 offset) const;
  std::string describe_damage_at(u64 offset) const;

  const std::string& path() const { return path_; }
  u64 size() const { return bytes_.view.size(); }

private:
  trace::frame visited_frame(u64 offset) const;
  bool defers(const trace::frame& f, u64 offset) const;
  u64 next_frame(u64 offset) const;
  void count_use(u64 bytes) const;

  std::string path_;
  mapped_bytes bytes_;
  checking when_;
  mutable u64 used_bytes_ = 0; // since the pages were released
};

} // namespace debug_print::tools

#endif
