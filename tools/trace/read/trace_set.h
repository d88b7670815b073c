// The traces of one run, read as one stream of filtered records.
#ifndef DEBUG_PRINT_TOOLS_TRACE_READ_TRACE_SET_H
#define DEBUG_PRINT_TOOLS_TRACE_READ_TRACE_SET_H

#include "trace/read/command_line.h"
#include "trace/read/program_order.h"
#include "trace/read/trace_file.h"

#include <set>

namespace debug_print::tools {

struct record_location {
  u64 file;
  u64 offset;

  auto operator<=>(const record_location&) const = default;
};

// Its elements are valid as long as the trace_set is.
struct stored_record {
  record value;
  record_location where;
  process_id process;
  u64 checksum; // of the elements as stored
};

struct trace_visitor {
  std::function<void(const stored_record&)> on_record;
  std::function<void(const finished_launch&, const process_id&)> on_launch = {};
  std::function<void()> before_note = {}; // to keep stdout and stderr in order
  std::function<void(const stored_record&)> on_filtered_record = {};
};

// The files that an operand names: itself, or those that its %r, %p and wildcards match.
std::vector<std::string> expand_operand(const std::string& operand);

class trace_set {
public:
  trace_set(const arguments& operands, record_filters filters, checking when = checking::at_once);

  // The first scan tells the user of damage and losses, and of filters that match nothing.
  void scan(std::string_view label, const trace_visitor& visitor);

  record load(record_location where) const;

  // Under checking::deferred, a record counts only once this check, if it has one, has passed.
  std::optional<payload_check> check_of(record_location where) const {
    return files_[where.file].check_at(where.offset);
  }
  void report_damage(record_location where);

  const std::vector<std::string>& paths() const { return paths_; }

  // These are known after a scan.
  u64 matches() const { return matches_; }
  bool records_are_missing() const { return records_are_missing_; }
  const std::vector<flight_report>& flights() const { return flights_; }
  const std::vector<std::string>& problems() const { return problems_; }

private:
  bool passes(const record& r, const process_id& process);
  bool passes_place(const record& r, const process_id& process);
  void collect_launch_shapes();
  void remember_problem(std::string_view problem);
  void explain_silence() const;

  record_filters filters_;
  std::vector<std::string> paths_;
  std::vector<trace_file> files_;
  std::map<launch_id, finished_launch> launch_shapes_; // only if blocks or threads are filtered
  std::set<record_location> damaged_;
  std::set<std::string> rejected_sites_;
  std::vector<std::string> problems_;
  std::vector<flight_report> flights_;
  u64 unlisted_problems_ = 0;
  u64 matches_ = 0;
  bool scanned_ = false;
  bool records_are_missing_ = false;
  bool noted_unknown_shape_ = false;
};

void scan_in_order(trace_set& traces, std::string_view label,
                   const std::function<void(const stored_record&, const program_order&)>& visit);

} // namespace debug_print::tools

#endif
