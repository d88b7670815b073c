// Decodes a module's table; see detail/abi/module_table.h.
#ifndef DEBUG_PRINT_CUDA_LAUNCH_TABLE_READER_H
#define DEBUG_PRINT_CUDA_LAUNCH_TABLE_READER_H

#include "cuda/driver/driver.h"

#include <map>

namespace debug_print::runtime::cuda {

struct listed_kernel {
  table_entry entry{};
  std::vector<u64> sites;
  std::string code;
  std::string places;
};

struct module_table {
  std::map<std::string, listed_kernel> kernels; // by their symbols
  bool has_sites_in_place = false;
  bool withholds_sites = false;
  stack_growth stack{};                       // of those
  std::string apart_image;                    // see plugin/ptx/Apart.h
  std::map<std::string, module_handle> apart; // where its kernels are, once it is loaded

  // Files that are linked together each bring a table. Throws if it is of another release.
  void add(std::span<const u8> bytes);
};

} // namespace debug_print::runtime::cuda

#endif
