#include "compile/analysis.h"

#include "syntax/Compat.h"

#include <clang/Basic/FileManager.h>
#include <clang/Frontend/CompilerInvocation.h>
#include <clang/Frontend/TextDiagnosticPrinter.h>

namespace debug_print::tools {

void debug_print_analyse(const arguments& clang_command, const std::string& include_dir,
                         plugin::Layout layout, plugin::Instrumentation& result) {
  std::vector<const char*> command;
  for (const std::string& word : clang_command)
    command.push_back(word.c_str());
  const std::unique_ptr<clang::CompilerInvocation> invocation = clang::createInvocation(command);
  result.Failed = invocation == nullptr;
  if (result.Failed)
    return;

  clang::TextDiagnosticPrinter printer(llvm::errs(), invocation->getDiagnosticOpts());
  printer.BeginSourceFile(invocation->getLangOpts(), nullptr);
  const auto files = llvm::makeIntrusiveRefCnt<clang::FileManager>(invocation->getFileSystemOpts());
  result = plugin::instrument(*invocation, *files, printer, include_dir, layout);
}

} // namespace debug_print::tools
