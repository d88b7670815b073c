// Holds traced code to the registers that leave a kernel's occupancy as it is in the plain build.
// Whatever could be launched, or counted on to run side by side, then still can.
#ifndef DEBUG_PRINT_PLUGIN_PTX_REGISTERS_H
#define DEBUG_PRINT_PLUGIN_PTX_REGISTERS_H

#include "ptx/Module.h"
#include "ptx/Scratch.h"

#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/Program.h"

namespace debug_print::plugin::ptx {

// A run of ptxas on the plain module, in the background, that tells its kernels' registers.
class Measurement {
public:
  // `Assembler` is ptxas and its flags. With no `Kernels`, it assembles all.
  Measurement(const Module &Plain, llvm::ArrayRef<std::string> Assembler,
              llvm::ArrayRef<std::string> Kernels = {});
  ~Measurement();
  Measurement(const Measurement &) = delete;
  Measurement &operator=(const Measurement &) = delete;

  bool hasEnded() { return waitFor(0); }
  std::string report();

private:
  bool waitFor(std::optional<unsigned> Seconds);

  ScratchFile Input;
  ScratchFile Options;
  ScratchFile Log;
  llvm::sys::ProcessInfo Process;
};

// The limits of these kernels. A kernel that the report lacks gets the most that a block of 1024
// threads may have.
llvm::StringMap<unsigned> registerLimits(const Module &Plain, llvm::ArrayRef<std::string> Kernels,
                                         StringRef Report);

// The most that a block of the largest size that the kernel allows may have.
unsigned limitForLargestBlock(StringRef Head);

// A kernel's head with this limit, unless it has a lower one.
std::string withRegisterLimit(StringRef Head, unsigned Limit);

// The numbers that follow a directive in a kernel's head; none if it lacks that directive.
std::vector<unsigned> directiveOf(StringRef Head, StringRef Directive);

} // namespace debug_print::plugin::ptx

#endif
