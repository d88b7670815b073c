// Writes the table of detail/abi/module_table.h.
#ifndef DEBUG_PRINT_PLUGIN_PTX_TABLE_H
#define DEBUG_PRINT_PLUGIN_PTX_TABLE_H

#include "ptx/code/Module.h"

#include "debug_print/detail/abi/module_table.h"

#include <optional>
#include <set>

namespace debug_print::plugin::ptx {

class Table {
public:
  // `Flags` are kernel_flags, apart from those that the kernel's head gives.
  void add(const Statement &Kernel, unsigned Flags, detail::stack_growth Stack,
           const std::set<uint64_t> &Sites, StringRef Code, StringRef Places);

  // `InPlace` is given if there are sites in place, with what they need of another file's stack.
  std::string variable(StringRef Name, std::optional<detail::stack_growth> InPlace, bool Withholds,
                       StringRef Linkage) const;

private:
  unsigned Kernels = 0;
  std::string Entries;
};

// For the definition of a table's variable.
std::string withBytesAppended(StringRef Variable, StringRef Bytes);

// The variable, for a module that has had its sites restored; see Fusion.h.
std::string withNothingWithheld(StringRef Variable);

} // namespace debug_print::plugin::ptx

#endif
