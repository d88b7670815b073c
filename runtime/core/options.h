// The run-time options. One table in options.cpp defines their names, values, defaults and help.
#ifndef DEBUG_PRINT_CORE_OPTIONS_H
#define DEBUG_PRINT_CORE_OPTIONS_H

#include "core/record.h"

#include <debug_print/detail/abi/channel.h>

namespace debug_print::runtime {

enum class text_format : u8 { nested, compact, meta, stats, hex, heat, json, banks };

constexpr int exact_precision = -1;
constexpr u64 no_limit = ~u64{0};

// Picks blocks or threads, by linear index or by (x, y, z).
struct place_filter {
  range_filter linear{};
  std::vector<std::array<u32, 3>> points;

  range_filter within(const u32 (&extents)[3]) const;
};

// What a glob of DEBUG_PRINT_NAME is matched against.
struct name_subjects {
  name_subjects(std::string_view title, std::string_view source_text, std::string_view file,
                u32 line);

  bool match(const std::string& glob) const;

  std::string name;
  std::string expression;
  std::string place;      // gemm.cu:12
  std::string full_place; // src/gemm.cu:12
  std::string file_name;
  std::string file_path;
};

struct option_values {
  bool enabled = true;
  std::vector<std::string> names; // the whole value, then each glob; none means all
  place_filter blocks;
  place_filter threads;
  range_filter launches{};
  range_filter hits{};
  range_filter ranks{};
  range_filter steps{};
  std::vector<slice> slices;
  u64 limit = 0;
  text_format format = text_format::nested;
  int precision = 0;
  u64 threshold = 0;
  i64 edge = 0;
  trigger_rule trigger;
  trigger_rule history_trigger; // has the trigger instead under DEBUG_PRINT_LAST
  bool stops = false;
  double hang_seconds = 0;
  int signal = 0;
  bool crumbs_on_host = false;
  u64 last = 0;
  bool owners = false;
  bool list_sites = false;
  std::string output;
  bool output_is_set = false;
  std::string trace; // empty if there is none
  u64 buffer_bytes = 0;
  bool drop_when_full = false;

  // The table's defaults.
  static option_values defaults();

  bool wants_name(std::string_view name, std::string_view expression, std::string_view file,
                  u32 line) const;
  bool wants_step(std::optional<u32> step) const {
    return step ? steps.passes(*step) : !steps.active;
  }
  bool filters_anything() const;

  bool follows_launches() const { return hang_seconds > 0 || signal != 0; }

  bool prints_text() const { return trace.empty() || output_is_set; }

  // A trace takes every record, and the limit then applies only to text. The last records are past any.
  u64 capture_limit() const { return trace.empty() && last == 0 ? limit : no_limit; }

  // Whether text may leave out the middle of a large tensor, and nothing else needs it.
  bool elides() const;

  // The elements that the trace or the chosen format needs.
  selection needed_elements() const { return needed_elements(trigger.active); }
  selection needed_elements(bool for_trigger) const;
};

// What a command line needs to know of an option. The flag of a list may be repeated.
enum class option_kind : u8 { single, list, on_off, path };

struct option_spec {
  std::string_view variable;
  std::string_view fallback;
  std::string_view allowed;
  std::string_view meaning;
  bool (*parse)(std::string_view value, option_values& into);
  option_kind kind = option_kind::single;

  // "--trace" for DEBUG_PRINT_TRACE.
  std::string flag() const;
  std::string plain_allowed() const; // without Markdown
};

std::span<const option_spec> option_table();

// Sets one option. Returns the complaint if the name or the value is bad.
std::optional<std::string> set_option(option_values& options, std::string_view variable,
                                      std::string_view value);

// Reads the DEBUG_PRINT variables from NAME=VALUE strings, which a null pointer ends.
option_values read_options(const char* const* environment, std::vector<std::string>& complaints);

} // namespace debug_print::runtime

#endif
