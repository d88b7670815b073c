#include "core/rank.h"

#include "core/text.h"

#include <unistd.h>

#include <cstdlib>

namespace debug_print::runtime {

std::optional<int> launcher_rank() {
  // torchrun under srun sets both RANK and SLURM_PROCID; the inner launcher knows best.
  for (const char* variable :
       {"RANK", "OMPI_COMM_WORLD_RANK", "PMIX_RANK", "PMI_RANK", "SLURM_PROCID"})
    if (const char* value = std::getenv(variable))
      if (const std::optional<int> rank = to_number<int>(trim(value)); rank >= 0)
        return rank;
  return std::nullopt;
}

std::string expand_path(std::string_view pattern) {
  std::string path;
  for (; !pattern.empty(); pattern.remove_prefix(1)) {
    if (pattern.starts_with("%r"))
      path += std::to_string(launcher_rank().value_or(0));
    else if (pattern.starts_with("%p"))
      path += std::to_string(getpid());
    else
      path += pattern.front();
    if (pattern.starts_with("%r") || pattern.starts_with("%p") || pattern.starts_with("%%"))
      pattern.remove_prefix(1);
  }
  return path;
}

} // namespace debug_print::runtime
