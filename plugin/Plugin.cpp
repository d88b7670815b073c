// The Clang plugin: instruments the sources in memory, just before Clang parses them.
#include "Instrumenter.h"

#include "clang/AST/ASTConsumer.h"
#include "clang/Frontend/CompilerInstance.h"
#include "clang/Frontend/FrontendPluginRegistry.h"
#include "clang/Lex/HeaderSearch.h"
#include "clang/Lex/Preprocessor.h"
#include "llvm/Support/Path.h"

#include <dlfcn.h>

using namespace clang;

namespace debug_print::plugin {
namespace {

// PREFIX/include, for a plugin in PREFIX/lib.
std::string findIncludeDir() {
  Dl_info Self;
  dladdr(reinterpret_cast<void *>(&findIncludeDir), &Self);
  llvm::SmallString<128> Path;
  std::ignore = llvm::sys::fs::real_path(Self.dli_fname, Path);
  return (llvm::sys::path::parent_path(llvm::sys::path::parent_path(Path)) + "/include").str();
}

void replaceSources(CompilerInstance &CI, const Instrumentation &Result) {
  SourceManager &SM = CI.getSourceManager();
  const FileEntryRef Main = *SM.getFileEntryRefForID(SM.getMainFileID());
  const SrcMgr::CharacteristicKind Kind =
      SM.getFileCharacteristic(SM.getLocForStartOfFile(SM.getMainFileID()));
  for (const InstrumentedFile &File : Result.Files) {
    const FileEntryRef Entry = File.Path == Main.getName()
                                   ? Main
                                   : llvm::cantFail(CI.getFileManager().getFileRef(File.Path));
    SM.overrideFileContents(Entry, llvm::MemoryBuffer::getMemBufferCopy(File.Text, File.Path));
    // The main file's id was given out for its old size.
    if (Entry == Main)
      SM.setMainFileID(SM.createFileID(Main, SourceLocation(), Kind));
  }
}

class DebugPrintAction : public PluginASTAction {
  ActionType getActionType() override { return AddBeforeMainAction; }

  bool ParseArgs(const CompilerInstance &, const std::vector<std::string> &) override {
    return true;
  }

  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance &CI, StringRef) override {
    const std::string IncludeDir = findIncludeDir();
    const Instrumentation Result = instrument(CI.getInvocation(), CI.getFileManager(),
                                              CI.getDiagnosticClient(), IncludeDir, Layout::KeepColumns);
    replaceSources(CI, Result);
    Preprocessor &PP = CI.getPreprocessor();
    if (const OptionalDirectoryEntryRef Dir = CI.getFileManager().getOptionalDirectoryRef(IncludeDir))
      PP.getHeaderSearchInfo().AddSystemSearchPath({*Dir, SrcMgr::C_System, false});
    if (!Result.Preamble.empty())
      PP.setPredefines(PP.getPredefines() + "# 1 \"<debug_print>\" 1 3\n" + Result.Preamble +
                       "# 1 \"<built-in>\" 2\n");
    return std::make_unique<ASTConsumer>();
  }
};

const FrontendPluginRegistry::Add<DebugPrintAction> Registration("debug_print",
                                                                 "dumps annotated tensors");

} // namespace
} // namespace debug_print::plugin
