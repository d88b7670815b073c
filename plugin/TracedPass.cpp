#include "TracedPass.h"

#include "ptx/Leaves.h"
#include "ptx/Twins.h"
#include "ptxas/Scratch.h"
#include "ptxas/StandIn.h"
#include "syntax/Diagnostics.h"

#include "clang/AST/ASTConsumer.h"
#include "clang/Frontend/CompilerInstance.h"
#include "clang/Frontend/FrontendPluginRegistry.h"
#include "clang/Lex/HeaderSearchOptions.h"
#include "clang/Lex/PreprocessorOptions.h"
#include "llvm/Support/Program.h"
#include "llvm/Support/Regex.h"

using namespace clang;

namespace debug_print::plugin {
namespace {

constexpr StringRef TracedPassMacro = "DEBUG_PRINT_TRACED_PASS";
constexpr StringRef JoinerName = "debug_print_twins";

// Each text follows its size. The main file goes by no name, since a pipe's changes.
std::string packed(const Instrumentation &Edits, StringRef MainFile) {
  std::string Bytes;
  const auto Add = [&](const std::string &Text) {
    Bytes += std::to_string(Text.size()) + " " + Text;
  };
  Add(Edits.Preamble);
  Add(Edits.ForcedInclude);
  for (const InstrumentedFile &File : Edits.Files) {
    Add(File.Path == MainFile ? "" : File.Path);
    Add(File.Text);
  }
  return Bytes;
}

Instrumentation unpacked(StringRef Bytes, StringRef MainFile) {
  const auto Next = [&] {
    size_t Size = 0;
    Bytes.consumeInteger(10, Size);
    return std::exchange(Bytes, Bytes.substr(1 + Size)).substr(1, Size).str();
  };
  Instrumentation Edits;
  Edits.Preamble = Next();
  Edits.ForcedInclude = Next();
  while (!Bytes.empty()) {
    const std::string Path = Next();
    Edits.Files.push_back({Path.empty() ? MainFile.str() : Path, Next()});
  }
  return Edits;
}

StringRef mainFileOf(const CompilerInstance &CI) {
  const SourceManager &SM = CI.getSourceManager();
  return SM.getFileEntryRefForID(SM.getMainFileID())->getName();
}

// The driver adds the toolkit's headers to the search path, and runs the ptxas that lies beside them.
std::vector<std::string> assemblerOf(const CompilerInstance &CI) {
  llvm::ErrorOr<std::string> Program = llvm::sys::findProgramByName("ptxas");
  for (const HeaderSearchOptions::Entry &Folder : CI.getHeaderSearchOpts().UserEntries)
    if (const std::string Beside = Folder.Path + "/../bin/ptxas";
        llvm::sys::fs::exists(Folder.Path + "/cuda.h") && llvm::sys::fs::can_execute(Beside))
      Program = Beside;
  if (!Program)
    return {};
  std::vector<std::string> Command{*Program,
                                   "-O" + std::to_string(CI.getCodeGenOpts().OptimizationLevel)};
  if (CI.getLangOpts().GPURelocatableDeviceCode)
    Command.emplace_back("-c");
  return Command;
}

// The driver gives PTX that is on its way to ptxas a name like kernel-sm_90a-03531e.s.
bool goesToPtxas(StringRef Path) {
  return llvm::Regex(R"(-sm_[0-9a-z]+-[0-9a-f]{6}\.s$)").match(Path);
}

class TracedPass {
public:
  TracedPass(CompilerInstance &CI, const Instrumentation &Made)
      : CI(CI), Source(CI.getSourceManager().getBufferData(CI.getSourceManager().getMainFileID())),
        Edits(packed(Made, mainFileOf(CI))) {
    CompilerInvocation Other(CI.getInvocation());
    Other.getPreprocessorOpts().addMacroDef(TracedPassMacro);
    Other.getDependencyOutputOpts() = {};
    Other.getDiagnosticOpts().IgnoreWarnings = true;
    Other.getDiagnosticOpts().DiagnosticSerializationFile.clear();
    Other.getCodeGenOpts().OptRecordFile.clear();
    FrontendOptions &Frontend = Other.getFrontendOpts();
    Frontend.PluginArgs[JoinerName.str()] = {Edits.path()};
    Frontend.OutputFile = "-";
    Frontend.TimeTracePath.clear();
    // A pipe has been read already.
    if (FrontendInputFile &Input = Frontend.Inputs.front();
        !llvm::sys::fs::is_regular_file(Input.getFile()))
      Input = FrontendInputFile("-", Input.getKind());

    const std::string Program = llvm::sys::fs::getMainExecutable(nullptr, nullptr);
    const std::vector<std::string> Flags = Other.getCC1CommandLine();
    std::vector<StringRef> Command{Program, "-cc1"};
    llvm::append_range(Command, Flags);
    Child = llvm::sys::ExecuteNoWait(Program, Command, std::nullopt,
                                     {Source.path(), Traced.path(), Messages.path()});
    if (CI.getFrontendOpts().OutputFile == "-") {
      StandardOutput = dup(STDOUT_FILENO);
      dup2(Diverted.descriptor(), STDOUT_FILENO);
    }
  }

  void finish() {
    DiagnosticsEngine &Diagnostics = CI.getDiagnostics();
    const auto AwaitTraced = [&] {
      const bool Succeeded = Child.Pid != 0 && llvm::sys::Wait(Child, std::nullopt).ReturnCode == 0;
      if (!Succeeded && !Diagnostics.hasErrorOccurred())
        Diagnostics.Report(diagnosticId(Diagnostics, Diag::TracedPassFailed)) << Messages.text();
      return Succeeded ? std::optional(Traced.text()) : std::nullopt;
    };
    const std::string &Path = CI.getFrontendOpts().OutputFile;
    if (!Diagnostics.hasErrorOccurred())
      CI.clearOutputFiles(/*EraseFiles=*/false);
    if (Path == "-")
      dup2(StandardOutput, STDOUT_FILENO);
    if (Diagnostics.hasErrorOccurred() || (Path != "-" && !llvm::sys::fs::is_regular_file(Path))) {
      AwaitTraced();
      return;
    }
    const bool HasStandIn = std::getenv(ptx::StandInVariable) != nullptr;
    const ptx::Build How{.IsRelocatable =
                             static_cast<bool>(CI.getLangOpts().GPURelocatableDeviceCode),
                         .Assembler = assemblerOf(CI),
                         .HeedsFlags = HasStandIn};
    std::optional<std::string> Joined =
        ptx::addTwins(Path == "-" ? Diverted.text() : ptx::readFile(Path), AwaitTraced, How);
    if (Joined && !HasStandIn && goesToPtxas(Path))
      Joined = ptx::withOffersTried(*Joined, How.Assembler);
    if (!Joined) {
      // The plain code alone must not pass for a finished output.
      if (Path != "-")
        std::ignore = llvm::sys::fs::remove(Path);
    } else if (llvm::Error Failure = ptx::writeFile(Path, *Joined)) {
      Diagnostics.Report(diagnosticId(Diagnostics, Diag::TracedPassFailed))
          << llvm::toString(std::move(Failure));
    }
  }

private:
  CompilerInstance &CI;
  ptx::ScratchFile Source;
  ptx::ScratchFile Edits;
  ptx::ScratchFile Traced;
  ptx::ScratchFile Messages;
  ptx::ScratchFile Diverted; // what this compilation writes to standard output
  int StandardOutput = -1;
  llvm::sys::ProcessInfo Child;
};

std::optional<TracedPass> Running;

struct Joiner : ASTConsumer {
  void HandleTranslationUnit(ASTContext &) override {
    if (Running)
      Running->finish();
    Running.reset();
  }
};

class JoinAction : public PluginASTAction {
  ActionType getActionType() override { return AddAfterMainAction; }

  bool ParseArgs(const CompilerInstance &, const std::vector<std::string> &) override {
    return true;
  }

  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance &, StringRef) override {
    return std::make_unique<Joiner>();
  }
};

const FrontendPluginRegistry::Add<JoinAction> Registration(JoinerName,
                                                           "adds the kernels that dump");

} // namespace

bool isPlainPass(const CompilerInstance &CI) {
  const frontend::ActionKind Action = CI.getFrontendOpts().ProgramAction;
  return CI.getLangOpts().CUDAIsDevice &&
         (Action == frontend::EmitAssembly || Action == frontend::EmitBC) &&
         !llvm::is_contained(llvm::make_first_range(CI.getPreprocessorOpts().Macros),
                             TracedPassMacro);
}

std::optional<Instrumentation> editsOfPlainPass(const CompilerInstance &CI) {
  const auto &Arguments = CI.getFrontendOpts().PluginArgs;
  const auto Given = Arguments.find(JoinerName.str());
  if (Given == Arguments.end() || Given->second.empty())
    return std::nullopt;
  return unpacked(ptx::readFile(Given->second.front()), mainFileOf(CI));
}

void startTracedPass(CompilerInstance &CI, const Instrumentation &Edits) {
  if (CI.getFrontendOpts().ProgramAction == frontend::EmitAssembly)
    Running.emplace(CI, Edits);
  else
    CI.getDiagnostics().Report(diagnosticId(CI.getDiagnostics(), Diag::NoTwinsInBitcode));
}

} // namespace debug_print::plugin
