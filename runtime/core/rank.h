// This process's place in a job of several.
#ifndef DEBUG_PRINT_CORE_RANK_H
#define DEBUG_PRINT_CORE_RANK_H

#include <optional>
#include <string>
#include <string_view>

namespace debug_print::runtime {

// The rank that torchrun, MPI or Slurm gave this process.
std::optional<int> launcher_rank();

// Replaces %r with the rank (0 if there is none), %p with the process id, and %% with %.
std::string expand_path(std::string_view pattern);

} // namespace debug_print::runtime

#endif
