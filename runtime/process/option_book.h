// The options and the step that are in force, which the program may change as it runs.
#ifndef DEBUG_PRINT_PROCESS_OPTION_BOOK_H
#define DEBUG_PRINT_PROCESS_OPTION_BOOK_H

#include "core/options.h"

#include <atomic>
#include <map>

namespace debug_print::runtime {

// The later ones rule out more.
enum class activity : int {
  dumping,
  between_steps, // DEBUG_PRINT_STEP rules this step out; a capture still takes the dumps
  disabled,
};

// By variable; with no value, it returns to the environment's.
using option_changes = std::map<std::string, std::optional<std::string>>;

// Any thread may read it, while one at a time changes it.
class option_book {
public:
  // The variables that the program has set over the environment's, and the options that result.
  using choice = std::pair<const std::map<std::string, std::string>, option_values>;

  // Keeps the environment's variables, to which a change adds its own.
  explicit option_book(const option_values& initial);

  // Stays valid, and the same, after a change.
  const option_values& current() const { return current_.load()->second; }
  std::optional<u32> step() const;
  activity state() const { return state_; }
  activity state_at(std::optional<u32> step) const;
  const std::atomic<activity>& shared_state() const { return state_; } // for Python to read

  // The options after these changes, which must be valid. They come into force with choose().
  const choice& after(const option_changes& changes);
  void choose(const choice& chosen);
  void set_step(std::optional<u32> step);

  // For the exit, if DEBUG_PRINT_STEP has let nothing through.
  std::optional<std::string> complaint() const;

private:
  void update_state();

  std::vector<std::string> environment_;
  std::map<std::map<std::string, std::string>, option_values> known_;
  u64 rank_ = 0;
  std::atomic<const choice*> current_;
  std::atomic<i64> step_{-1};
  std::atomic<activity> state_{activity::dumping};
  std::atomic<bool> a_step_passed_{false};
};

} // namespace debug_print::runtime

#endif
