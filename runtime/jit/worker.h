// Has `debug-print nvrtc` compile a program. That takes Clang, which stays out of the user's process.
#ifndef DEBUG_PRINT_JIT_WORKER_H
#define DEBUG_PRINT_JIT_WORKER_H

#include "jit/job.h"

namespace debug_print::runtime::jit {

struct worker_reply {
  std::string output;
  std::string messages;
};

// Runs `debug-print`, which looks for libraries in `library_folder` first. Throws if it has no output.
worker_reply run_worker(texts command, std::string_view given, const std::string& library_folder);

// Throws if the worker cannot run, or fails for a reason other than the program.
product compile_in_worker(const job& wanted);

// Changes with all that can make the worker compile the same program differently.
std::string worker_identity();

} // namespace debug_print::runtime::jit

#endif
