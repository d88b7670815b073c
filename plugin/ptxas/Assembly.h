// A run of ptxas in the background, for what it tells of a module.
#ifndef DEBUG_PRINT_PLUGIN_PTXAS_ASSEMBLY_H
#define DEBUG_PRINT_PLUGIN_PTXAS_ASSEMBLY_H

#include "ptxas/Scratch.h"

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/Support/Program.h"

namespace debug_print::plugin::ptx {

// By name. In relocatable code each function has a count, and a kernel's leaves out its callees'.
using RegisterCounts = llvm::StringMap<unsigned>;

class Assembly {
public:
  // `Assembler` is ptxas and its flags; the run fails if it is empty. With no `Kernels`, it
  // assembles all.
  Assembly(llvm::StringRef Code, llvm::StringRef Target, llvm::ArrayRef<std::string> Assembler,
           llvm::ArrayRef<std::string> Kernels = {});
  ~Assembly();
  Assembly(const Assembly &) = delete;
  Assembly &operator=(const Assembly &) = delete;

  bool hasEnded() { return waitFor(0); }

  // These wait for the end, and give nothing if the run has failed.
  std::optional<std::string> messages();
  RegisterCounts registers();

private:
  bool waitFor(std::optional<unsigned> Seconds);

  ScratchFile Input;
  ScratchFile Options;
  ScratchFile Image;
  ScratchFile Log;
  llvm::sys::ProcessInfo Process;
  bool HasSucceeded = false;
};

} // namespace debug_print::plugin::ptx

#endif
