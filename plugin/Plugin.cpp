// The Clang plugin: instruments the sources in memory, just before Clang parses them.
#include "Instrumenter.h"
#include "PinArithmetic.h"
#include "TracedPass.h"
#include "UnhandledAttribute.h"
#include "add/Pattern.h"
#include "syntax/Diagnostics.h"

#include "clang/AST/ASTConsumer.h"
#include "clang/Frontend/CompilerInstance.h"
#include "clang/Frontend/FrontendPluginRegistry.h"
#include "clang/Lex/HeaderSearch.h"
#include "clang/Lex/Preprocessor.h"
#include "clang/Lex/PreprocessorOptions.h"
#include "clang/Serialization/ASTReader.h"
#include "llvm/Support/Path.h"

#include <dlfcn.h>

using namespace clang;

namespace debug_print::plugin {
namespace {

// PREFIX/include, for a plugin in PREFIX/lib/debug_print.
std::string findIncludeDir() {
  Dl_info Self;
  dladdr(reinterpret_cast<void *>(&findIncludeDir), &Self);
  llvm::SmallString<128> Path;
  std::ignore = llvm::sys::fs::real_path(Self.dli_fname, Path);
  using llvm::sys::path::parent_path;
  return (parent_path(parent_path(parent_path(Path))) + "/include").str();
}

void addPatternsOfEnvironment(CompilerInstance &CI) {
  const char *const List = std::getenv(AddVariable);
  if (List == nullptr || *List == '\0')
    return;
  DiagnosticsEngine &Engine = CI.getDiagnostics();
  // ccache sets this for the compiler that it runs.
  if (std::getenv("CCACHE_DISABLE") != nullptr) {
    Engine.Report(diagnosticId(Engine, Diag::PatternsUnderCache));
    return;
  }
  std::vector<Pattern> Patterns;
  if (llvm::Error Failure = parsePatternList(List).moveInto(Patterns))
    Engine.Report(diagnosticId(Engine, Diag::MalformedPattern))
        << llvm::toString(std::move(Failure));
  for (const Pattern &P : Patterns)
    CI.getFrontendOpts().PluginArgs[PluginName.str()].push_back(AddArgument.str() + P.Text);
}

Instrumentation instrumentInput(CompilerInstance &CI, const std::string &IncludeDir) {
  if (std::optional<Instrumentation> Given = editsOfPlainPass(CI))
    return std::move(*Given);
  addPatternsOfEnvironment(CI);
  const SourceManager &SM = CI.getSourceManager();
  const FileEntryRef Main = *SM.getFileEntryRefForID(SM.getMainFileID());
  CompilerInvocation Invocation(CI.getInvocation());
  FrontendInputFile &Input = Invocation.getFrontendOpts().Inputs.front();
  std::unique_ptr<llvm::MemoryBuffer> Text;
  // A pipe can be read only once.
  if (Input.getFile() == "-" || Main.isNamedPipe()) {
    Text = llvm::MemoryBuffer::getMemBuffer(SM.getBufferOrFake(SM.getMainFileID()));
    Input = FrontendInputFile(Main.getName(), Input.getKind(), Input.isSystem());
    Invocation.getPreprocessorOpts().addRemappedFile(Main.getName(), Text.get());
  }
  return instrument(Invocation, CI.getFileManager(), CI.getDiagnosticClient(), IncludeDir,
                    Layout::KeepColumns);
}

bool isPrecompiled(CompilerInstance &CI, StringRef Path) {
  if (CI.getFrontendOpts().ProgramAction == frontend::GeneratePCH)
    return true;
  const IntrusiveRefCntPtr<ASTReader> Reader = CI.getASTReader();
  if (!Reader)
    return false;
  const OptionalFileEntryRef File = CI.getFileManager().getOptionalFileRef(Path);
  bool Found = false;
  for (serialization::ModuleFile &Module : Reader->getModuleManager())
    if (Module.Kind == serialization::MK_PCH)
      Reader->visitInputFiles(
          Module, /*IncludeSystem=*/true, /*Complain=*/false,
          [&](const serialization::InputFile &Input, bool) { Found |= Input.getFile() == File; });
  return Found;
}

// Reports the ways of compiling in which the edits would be lost.
bool canApply(CompilerInstance &CI, const Instrumentation &Result) {
  const auto Refuse = [&](Diag Kind, StringRef What) {
    CI.getDiagnostics().Report(diagnosticId(CI.getDiagnostics(), Kind)) << What;
    return false;
  };
  for (const InstrumentedFile &File : Result.Files)
    if (isPrecompiled(CI, File.Path))
      return Refuse(Diag::InPrecompiledHeader, File.Path);
  // Clang expands no macro in preprocessed input, and the injected code is made of them.
  const FrontendInputFile &Input = CI.getFrontendOpts().Inputs.front();
  if (Input.isPreprocessed() && !Result.Preamble.empty())
    return Refuse(Diag::InPreprocessedFile, Input.getFile());
  return true;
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

class Injector : public ASTConsumer {
public:
  explicit Injector(CompilerInstance &Compiler) : CI(Compiler) {}

  // No sooner than this: loading a precompiled header replaces the predefines.
  void Initialize(ASTContext &) override {
    const std::string IncludeDir = findIncludeDir();
    Preprocessor &PP = CI.getPreprocessor();
    if (const auto Dir = CI.getFileManager().getOptionalDirectoryRef(IncludeDir))
      PP.getHeaderSearchInfo().AddSystemSearchPath({*Dir, SrcMgr::C_System, false});

    const Instrumentation Result = instrumentInput(CI, IncludeDir);
    const bool Applies = canApply(CI, Result);
    reportUnhandledAttributes(Applies && !Result.Failed);
    // Each file that uses a precompiled header gets a preamble of its own.
    if (!Applies || CI.getFrontendOpts().ProgramAction == frontend::GeneratePCH)
      return;
    const bool IsPlain = isPlainPass(CI);
    if (IsPlain && Result.HasDeviceSites && !Result.Failed)
      startTracedPass(CI, Result);
    replaceSources(CI, Result);
    if (!IsPlain && CI.getLangOpts().CUDAIsDevice && !Result.Files.empty())
      pinArithmetic(CI.getCodeGenOpts());
    if (Result.Preamble.empty())
      return;
    std::string Predefines = PP.getPredefines();
    Predefines.insert(Result.ForcedInclude.empty()
                          ? Predefines.size()
                          : std::min(Predefines.find(Result.ForcedInclude), Predefines.size()),
                      "# 1 \"<debug_print>\" 1 3\n" +
                          std::string(IsPlain ? "" : "#define DEBUG_PRINT_TRACED_PASS 1\n") +
                          Result.Preamble + "# 1 \"<built-in>\" 2\n");
    PP.setPredefines(std::move(Predefines));
  }

private:
  CompilerInstance &CI;
};

class DebugPrintAction : public PluginASTAction {
  ActionType getActionType() override { return AddBeforeMainAction; }

  bool ParseArgs(const CompilerInstance &, const std::vector<std::string> &) override {
    return true;
  }

  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance &CI, StringRef) override {
    return std::make_unique<Injector>(CI);
  }
};

const FrontendPluginRegistry::Add<DebugPrintAction> Registration("debug_print",
                                                                 "dumps annotated tensors");

} // namespace
} // namespace debug_print::plugin
