// Decodes a module's table; see detail/abi/module_table.h.
#ifndef DEBUG_PRINT_CUDA_LAUNCH_MODULE_TABLE_H
#define DEBUG_PRINT_CUDA_LAUNCH_MODULE_TABLE_H

#include "core/record.h"

#include <map>

namespace debug_print::runtime::cuda {

struct listed_kernel {
  table_entry entry{};
  std::vector<u64> sites;
  std::string code;
};

struct module_table {
  std::map<std::string, listed_kernel> kernels; // by their symbols
  bool has_sites_in_place = false;

  // Files that are linked together each bring a table. Throws if it is of another release.
  void add(std::span<const u8> bytes);
};

} // namespace debug_print::runtime::cuda

#endif
