#include "compile/analysis.h"

#include "Compat.h"
#include "compile/toolchain.h"

#include <clang/Basic/FileManager.h>
#include <clang/Frontend/CompilerInvocation.h>
#include <clang/Frontend/TextDiagnosticPrinter.h>

namespace debug_print::tools {

plugin::Instrumentation analyse(const arguments& clang_flags, plugin::Layout layout) {
  const std::string clang = matching_clang();
  std::vector<const char*> command{clang.c_str(), "--driver-mode=g++"};
  for (const std::string& flag : clang_flags)
    command.push_back(flag.c_str());
  const std::unique_ptr<clang::CompilerInvocation> invocation = clang::createInvocation(command);
  if (!invocation)
    return {{}, {}, true};

  clang::TextDiagnosticPrinter printer(llvm::errs(), invocation->getDiagnosticOpts());
  printer.BeginSourceFile(invocation->getLangOpts(), nullptr);
  const auto files = llvm::makeIntrusiveRefCnt<clang::FileManager>(invocation->getFileSystemOpts());
  return plugin::instrument(*invocation, *files, printer, install_prefix() + "/include",
                            layout);
}

} // namespace debug_print::tools
