// NVRTC, loaded from the path that the user's process has it from.
#ifndef DEBUG_PRINT_TOOLS_JIT_NVRTC_H
#define DEBUG_PRINT_TOOLS_JIT_NVRTC_H

#include "base/commands.h"
#include "jit/job.h"

#include <optional>

namespace debug_print::tools {

using runtime::jit::job;
using runtime::jit::product;

// An option of NVRTC's, with the next word if that is its value.
struct nvrtc_option {
  std::string name; // the short one, with one dash
  std::string value;
  arguments words;
};

std::vector<nvrtc_option> read_nvrtc_options(const arguments& words);

// The value of the last such option.
std::optional<std::string> value_in(const arguments& words, std::string_view name);

arguments without(const arguments& words, std::initializer_list<std::string_view> names);

// Runs the real NVRTC. Several threads may do so at once.
product compile(const job& program);

// Runs the ptxas inside NVRTC on a module that NVRTC wrote under the job's options.
product assemble(const job& original, std::string_view ptx);

// Has NVRTC read `text` wherever it would read the file. For before any compilation starts.
void shadow_file(const std::string& path, std::string_view text);

} // namespace debug_print::tools

#endif
