// Measures every pair of two operands, and decides which differ. diff and report present it.
#ifndef DEBUG_PRINT_TOOLS_TRACE_COMPARE_COMPARISON_H
#define DEBUG_PRINT_TOOLS_TRACE_COMPARE_COMPARISON_H

#include "trace/compare/noise.h"
#include "trace/compare/pattern.h"
#include "trace/pair/pairing.h"

namespace debug_print::tools {

constexpr u32 unlisted_site = ~u32{0};

struct compared_site {
  std::string name;
  std::string at;
  // Over its records that are too small to have a typical size of their own.
  i64 octaves = 0;
  i64 small_records = 0;
};

struct pair_result {
  match which;
  verdict found;
  rounding type;
  std::optional<ruling> ruled; // under --auto, for a pair whose elements were compared
  u64 role = 0;
  u32 site = unlisted_site;
  bool has_obstacle = false;
  bool is_unread = false; // on both sides, for the same reason
  bool differs = false;   // beyond the tolerance; under --auto, out of line
  // The text that the visitor gave.
  u64 text_start = 0;
  u64 text_bytes = 0;

  bool is_paired() const { return which.in_a != 0 && which.in_b != 0; }
  bool is_small() const { return found.elements < stretch_length; }
};

// Why its elements cannot be compared, or nothing.
std::string obstacle_in(const record_pair& p);

// Sees each pair while it is loaded, and may give a text to keep with its result.
using pair_visitor = std::function<std::string(const record_pair&, const pair_result&)>;

struct comparison_options {
  tolerance allowed;
  pairing_options pairs;
  bool is_auto = false;
  std::optional<std::string> second_run;
  std::optional<dtype> hidden_type;
  bool ignores_unpaired = false;

  static std::vector<flag> flags();
  static comparison_options from(const command_line& line);
};

class comparison {
public:
  comparison(const std::string& a, const std::string& b, const comparison_options& options,
             const pair_visitor& visit = {});

  const comparison_options& options() const { return options_; }
  // In program order.
  std::span<const pair_result> results() { return results_.items(); }
  std::string_view text_of(const pair_result& r) const {
    return texts_.text().substr(r.text_start, r.text_bytes);
  }
  const std::vector<compared_site>& sites() const { return sites_; }
  // Its name and place.
  std::pair<std::string, std::string> site_of(const pair_result& r);
  pairing_outcome outcome() const;

  record_pair load(const pair_result& r) { return pairs_.load(r.which); }
  std::vector<pattern> patterns_in(const record_pair& p, const pair_result& r) const;

private:
  struct noise_sample {
    record_location in_b;
    error_levels errors;
  };

  void measure_all(const pair_visitor& visit);
  u32 site_number(const record_pair& p, const pair_result& r);
  error_levels errors_of(const pair_result& r) const;
  spilled_list<noise_sample> sample_noise(const std::string& b);
  void apply_rule(std::span<const noise_sample> noise);
  void remark(std::string words);

  comparison_options options_;
  pairing pairs_;
  spilled_list<pair_result> results_;
  mapped_bytes texts_;
  std::vector<compared_site> sites_;
  std::map<std::pair<std::string, std::string>, u32> site_numbers_;
  pairing_outcome besides_; // what the pairing does not know
};

} // namespace debug_print::tools

#endif
