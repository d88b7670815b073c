// All that differs between the supported releases of Clang.
#ifndef DEBUG_PRINT_PLUGIN_SYNTAX_COMPAT_H
#define DEBUG_PRINT_PLUGIN_SYNTAX_COMPAT_H

#include "clang/Basic/Version.h"
#include "clang/Frontend/CompilerInstance.h"

// clang::createInvocation
#if CLANG_VERSION_MAJOR >= 22
#include "clang/Driver/CreateInvocationFromArgs.h"
#else
#include "clang/Frontend/Utils.h"
#endif

namespace debug_print::plugin {

// Whether -Wshadow objects to the capture [&x = x] of a structured binding.
constexpr bool WarnsOfRecapturedBindings = CLANG_VERSION_MAJOR < 22;

// Gives a new instance another's files, and diagnostics that go nowhere.
inline void shareFilesQuietly(clang::CompilerInstance &Instance, clang::FileManager &Files) {
#if CLANG_VERSION_MAJOR >= 22
  Instance.setVirtualFileSystem(Files.getVirtualFileSystemPtr());
  Instance.setFileManager(&Files);
  Instance.createDiagnostics(new clang::IgnoringDiagConsumer);
#else
  Instance.setFileManager(&Files);
  Instance.createDiagnostics(Files.getVirtualFileSystem(), new clang::IgnoringDiagConsumer);
#endif
}

} // namespace debug_print::plugin

#endif
