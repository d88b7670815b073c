// Runs other programs. Scratch data stays in memory, so an interrupted build leaves nothing behind.
#ifndef DEBUG_PRINT_TOOLS_COMPILE_PROCESS_H
#define DEBUG_PRINT_TOOLS_COMPILE_PROCESS_H

#include "base/commands.h"

namespace debug_print::tools {

// A file with no name, which child processes inherit. It lasts as long as this process.
class memory_file {
public:
  explicit memory_file(std::string_view text = {});

  int descriptor() const { return descriptor_; }
  std::string path() const;
  std::string text() const;

private:
  int descriptor_;
};

struct outcome {
  bool succeeded;
  std::string output;
  std::string errors;
};

outcome run_captured(const arguments& command);

// Becomes `command`, so that its exit status and signals are the caller's to see.
[[noreturn]] void replace_process(arguments command);

// `name` as the shell would find it.
std::string find_program(const std::string& name);

// Empty if the variable is not set.
std::string environment(const char* variable);

// Puts `item` first in a variable that holds a list.
void prepend_to(const char* variable, const std::string& item, char separator = ':');

// Has the programs that start from here on load one of our libraries first.
void preload(const std::string& library);

// Has this program run in the place of cicc and of ptxas, from here on.
void stand_in_for_device_tools();

inline arguments operator+(arguments first, const arguments& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

} // namespace debug_print::tools

#endif
