// The one analysis behind both the plugin and the launcher.
#ifndef DEBUG_PRINT_PLUGIN_INSTRUMENTER_H
#define DEBUG_PRINT_PLUGIN_INSTRUMENTER_H

#include "emit/InstrumentedFile.h"

#include <string>
#include <vector>

namespace clang {
class CompilerInvocation;
class DiagnosticConsumer;
class FileManager;
} // namespace clang

namespace debug_print::plugin {

// The launcher sets this when a build has no pass for the host, which a GPU's pass cannot tell.
constexpr const char *DeviceOnlyVariable = "_DEBUG_PRINT_DEVICE_ONLY";

struct Instrumentation {
  std::vector<InstrumentedFile> Files;
  // Goes ahead of the main file, and includes <debug_print/debug_print.h>. It is empty if the
  // translation unit needs nothing of debug_print.
  std::string Preamble;
  // If -include brings in one of those files, the first such directive, which the preamble must precede.
  std::string ForcedInclude;
  bool HasDeviceSites = false; // so the device code is compiled twice; see ptx/Twins.h
  bool Failed = false;
  std::string Listing; // in place of all that, if the plugin's arguments ask for one
};

// Preprocesses the invocation's input, for one pass (the host's or one GPU's), and instruments it.
// Only problems with annotations are reported; the real compilation will report the rest.
// `IncludeDir` holds the folder debug_print.
Instrumentation instrument(const clang::CompilerInvocation &Invocation, clang::FileManager &Files,
                           clang::DiagnosticConsumer &Diagnostics, const std::string &IncludeDir,
                           Layout Style);

} // namespace debug_print::plugin

#endif
