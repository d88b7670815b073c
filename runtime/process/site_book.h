// Which sites exist and what became of each, so that silence can always be explained.
#ifndef DEBUG_PRINT_PROCESS_SITE_BOOK_H
#define DEBUG_PRINT_PROCESS_SITE_BOOK_H

#include "core/options.h"
#include "core/reentry.h"
#include "format/flight_text.h"
#include "process/name_filter.h"
#include "process/trigger_report.h"

#include <debug_print/detail/abi/host_calls.h>

#include <atomic>
#include <functional>
#include <map>
#include <unordered_map>

namespace debug_print::runtime {

inline constexpr u64 above_all_magnitudes = ~u64{0};

// Thread-safe.
class site_book {
public:
  explicit site_book(const option_values& options) : options_(options) { follow_names(); }

  // Runs `change`, which changes the options, and applies their names to the sites.
  void change_options(const std::function<void()>& change);

  void add(const known_site& known);
  void mark_reached(u64 id);
  // How many records of this one's site were printed. Only the printer, in its turn, counts there.
  u64& printed_count(const record& r);

  std::optional<site_words> words_of(u64 id) const;

  // The sites that DEBUG_PRINT_NAME is known to rule out.
  std::vector<u64> muted() const;

  // Whether DEBUG_PRINT_NAME matches the record, or its annotation.
  bool is_wanted(const record& r);

  // The answer for every record of the site, if it is known and nothing is to be learned from them.
  std::optional<bool> is_wanted(u64 id) const;

  void add_trigger_counts(const trigger_counts& more);

  // Counts a pass of host code through a site. Returns its number if the record is wanted.
  std::optional<u32> admit_host_pass(const host_request& request, bool subject_to_limit);

  // The same for an explicit call that has been admitted before, under the same options.
  static u64 key_of_passes(const host_request& request);
  std::optional<u32> admit_again(u64 key);

  // Sets the floor of a wildcard's site in host code; see sweep_state. One that is muted or past its
  // limit calls no more.
  const u64* set_floor(u64 id, u64 floor);

  // Whether this many more records of host code at that moment would be within the limit.
  bool has_room(u64 id, moment when, u32 step, u64 records) const;

  // The site's variable may have changed out of sight, and was neither compared nor dumped again.
  void note_unchecked_exit(u64 id);

  // The lines to show at exit.
  std::vector<std::string> closing_report() const;

  // Around a fork. The child starts its counts anew, so that nothing is reported twice.
  void lock() { mutex_.lock(); }
  void unlock() { mutex_.unlock(); }
  void forget_counts();

private:
  struct entry {
    std::string name;
    std::string file;
    u32 line = 0;
    bool wanted = false;
    bool muted = false; // if neither, the title decides at run time
    bool reached = false;
    bool has_unchecked_exit = false;
    u64 floor = 0; // once it is above all magnitudes, what the site withholds is not counted
    u64 printed = 0;
    u64 withheld = 0; // on the host; a launch reports its own
    std::string expression = {};
    std::optional<std::string> title = {}; // of an annotation; see known_site
  };
  struct pass_counts {
    u32 all = 0;
    u64 admitted = 0;
  };

  entry& entry_for(u64 id, std::string_view name_and_file, u32 line);
  void follow_names();
  void apply_names(entry& site);
  std::vector<const entry*> in_source_order() const;
  void list(const std::vector<const entry*>& sites, size_t most,
            std::vector<std::string>& lines) const;

  const option_values& options_;
  std::map<std::vector<std::string>, name_filter> all_names_; // each that has been in force
  name_filter* names_ = nullptr;
  std::atomic<bool> filters_names_{false};
  trigger_counts triggers_;
  bool is_idle_child_ = false; // forked, and it has reached no site since
  mutable dump_mutex mutex_;
  std::unordered_map<u64, entry> sites_;
  std::unordered_map<u64, pass_counts> host_passes_;
};

} // namespace debug_print::runtime

#endif
