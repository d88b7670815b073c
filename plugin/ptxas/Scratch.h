// Scratch data for other programs. It stays in memory, so an interrupted build leaves nothing behind.
#ifndef DEBUG_PRINT_PLUGIN_PTXAS_SCRATCH_H
#define DEBUG_PRINT_PLUGIN_PTXAS_SCRATCH_H

#include "llvm/Support/Error.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/raw_ostream.h"

#include <sys/mman.h>
#include <unistd.h>

namespace debug_print::plugin::ptx {

// Empty if the file cannot be read.
inline std::string readFile(llvm::StringRef Path) {
  const auto Buffer = llvm::MemoryBuffer::getFileAsStream(Path);
  return Buffer ? (*Buffer)->getBuffer().str() : "";
}

inline llvm::Error writeFile(llvm::StringRef Path, llvm::StringRef Text) {
  return llvm::writeToOutput(Path, [&](llvm::raw_ostream &Out) {
    Out << Text;
    return llvm::Error::success();
  });
}

// A file that child processes inherit, and can open by its path.
class ScratchFile {
public:
  explicit ScratchFile(llvm::StringRef Text = "")
      : Descriptor(memfd_create("debug_print", 0)),
        Path("/proc/self/fd/" + std::to_string(Descriptor)) {
    llvm::raw_fd_ostream(Descriptor, /*shouldClose=*/false) << Text;
  }
  ~ScratchFile() { close(Descriptor); }
  ScratchFile(const ScratchFile &) = delete;
  ScratchFile &operator=(const ScratchFile &) = delete;

  int descriptor() const { return Descriptor; }
  const std::string &path() const { return Path; }
  std::string text() const { return readFile(Path); }

private:
  int Descriptor;
  std::string Path;
};

} // namespace debug_print::plugin::ptx

#endif
