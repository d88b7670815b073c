#include "Instrumenter.h"

#include "add/AddedWaits.h"
#include "add/Annotate.h"
#include "add/Sweep.h"
#include "analysis/Search.h"
#include "emit/Names.h"
#include "emit/Structs.h"
#include "plan/Kernels.h"
#include "plan/Planner.h"
#include "syntax/Compat.h"

#include "debug_print/detail/abi/config.h"
#include "clang/Frontend/CompilerInstance.h"
#include "clang/Frontend/FrontendAction.h"
#include "clang/Lex/HeaderSearchOptions.h"
#include "clang/Lex/Preprocessor.h"
#include "clang/Lex/PreprocessorOptions.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Regex.h"

#include <cstdlib>

using namespace clang;
using llvm::formatv;

namespace debug_print::plugin {
namespace {

struct Evidence {
  bool HasAnnotationText = false; // perhaps in a branch that this pass skips
  bool IncludesHeader = false;
};

Evidence searchFiles(const SourceManager &SM) {
  static const llvm::Regex Attribute(R"(^[^/"]*\[\[[^]]*debug_print)", llvm::Regex::Newline);
  Evidence Found;
  for (const auto &[File, Content] : llvm::make_range(SM.fileinfo_begin(), SM.fileinfo_end())) {
    const StringRef Text = Content->getBufferDataIfLoaded().value_or("");
    if (!Text.contains("debug_print"))
      continue;
    Found.IncludesHeader |= File.getName().ends_with("debug_print/debug_print.h");
    Found.HasAnnotationText |= Attribute.match(Text);
  }
  return Found;
}

// Keeps macros such as -DN=1024 away from the names in our headers.
std::string shieldFromMacros(const PreprocessorOptions &Options, const std::string &Code) {
  std::string Before;
  std::string After;
  for (const auto &[Definition, IsUndef] : Options.Macros) {
    const StringRef Name =
        StringRef(Definition).take_until([](char C) { return C == '=' || C == '('; });
    if (IsUndef || Name.starts_with("_") || (Name.contains('_') && Name == Name.upper()))
      continue;
    Before += llvm::formatv("#pragma push_macro(\"{0}\")\n#undef {0}\n", Name);
    After += llvm::formatv("#pragma pop_macro(\"{0}\")\n", Name);
  }
  return Before + Code + After;
}

StringRef firstForcedInclude(const Preprocessor &PP, llvm::ArrayRef<InstrumentedFile> Files) {
  const SourceManager &SM = PP.getSourceManager();
  const StringRef Predefines = PP.getPredefines();
  size_t First = Predefines.size();
  for (const InstrumentedFile &File : Files) {
    const OptionalFileEntryRef Entry = PP.getFileManager().getOptionalFileRef(File.Path);
    FileIDAndOffset Place{Entry ? SM.translateFile(*Entry) : FileID(), 0};
    while (Place.first.isValid() && Place.first != PP.getPredefinesFileID())
      Place = SM.getDecomposedIncludedLoc(Place.first);
    if (Place.first.isValid())
      First = std::min(First, Predefines.rfind('\n', Place.second) + 1);
  }
  return Predefines.substr(First).split('\n').first;
}

// What the plugin's arguments ask for.
struct Additions {
  std::vector<Pattern> Patterns;
  std::string Fault;
  bool OnlyLists = false;
  bool AreAnnotated = false; // the annotations that they stand for are in the text
};

Additions readArguments(const CompilerInvocation &Invocation) {
  Additions Wanted;
  const auto &All = Invocation.getFrontendOpts().PluginArgs;
  const auto Ours = All.find(PluginName.str());
  std::string List;
  for (StringRef Argument : Ours != All.end() ? Ours->second : std::vector<std::string>()) {
    if (Argument.consume_front(AddArgument))
      List += Argument.str() + "\n";
    else if (Argument == ListArgument)
      Wanted.OnlyLists = true;
    else
      Wanted.Fault = formatv("'{0}' is no argument of the plugin; use add=PATTERN", Argument);
  }
  if (llvm::Error Failure = parsePatternList(List, /*ReadsFiles=*/false).moveInto(Wanted.Patterns))
    Wanted.Fault = llvm::toString(std::move(Failure));
  return Wanted;
}

class InstrumentAction : public PreprocessorFrontendAction {
public:
  InstrumentAction(DiagnosticConsumer &Diagnostics, Layout Style, const Additions &Wanted)
      : Diagnostics(Diagnostics), Style(Style), Wanted(Wanted) {}

  Instrumentation Result;
  std::vector<InstrumentedFile> Annotated; // if there are any, they are what to instrument

private:
  void ExecuteAction() override {
    Preprocessor &PP = getCompilerInstance().getPreprocessor();
    DiagnosticsEngine &Engine = PP.getDiagnostics();
    const Tokens T(PP);
    Engine.setSuppressAllDiagnostics(false);
    Engine.setClient(&Diagnostics, /*ShouldOwnClient=*/false);
    if (Wanted.AreAnnotated || applyPatterns(T))
      analyse(T);
    Result.Failed = Engine.hasErrorOccurred();
    // The caller's consumer must not see this compilation end.
    Engine.setClient(new IgnoringDiagConsumer);
  }

  // Whether these tokens are the ones to instrument.
  bool applyPatterns(const Tokens &T) {
    DiagnosticsEngine &Engine = T.preprocessor().getDiagnostics();
    const LangOptions &Language = T.preprocessor().getLangOpts();
    if (!Wanted.Fault.empty()) {
      Engine.Report(diagnosticId(Engine, Diag::MalformedPattern)) << Wanted.Fault;
      return false;
    }
    if (Wanted.OnlyLists) {
      Result.Listing = listVariables(T, Wanted.Patterns);
      if (!Result.Listing.empty())
        return false;
    }
    if (Wanted.Patterns.empty() || !Language.CPlusPlus)
      return true;
    Reporter Report(T, true);
    Edits Changes(T, Report, Style);
    // A GPU's pass sees the host's code too, and more of the kernels'.
    annotate(T, Wanted.Patterns, Report, Changes, !Language.CUDA || Language.CUDAIsDevice);
    Annotated = Changes.apply();
    return Annotated.empty() && !Wanted.OnlyLists;
  }

  void analyse(const Tokens &T) {
    const Preprocessor &PP = T.preprocessor();
    const LangOptions &Language = PP.getLangOpts();
    const bool IsDeviceOnly = Language.CUDAIsDevice && std::getenv(DeviceOnlyVariable) != nullptr;
    Reporter Report(T, !IsDeviceOnly);
    const std::vector<Annotation> Annotations = findAnnotations(T, Report);
    // The host's code must load the runtime even if only device code is annotated.
    const Evidence Found = searchFiles(PP.getSourceManager());
    const bool MayHaveUnseenSites =
        Language.CUDA && (Found.HasAnnotationText || !Wanted.Patterns.empty());
    if (!Language.CPlusPlus17) {
      if (!Annotations.empty())
        Report.report(Annotations.front().Start, Diag::OldStandard);
      return;
    }

    Edits Changes(T, Report, Style);
    Unit U{T, Report, Changes};
    planEdits(U, Annotations);
    std::vector<Index> Starts = sweep(U, Wanted.Patterns);
    llvm::append_range(Starts, markWaits(U, Wanted.Patterns));
    for (const Annotation &A : Annotations)
      Starts.push_back(A.Start);
    if (Starts.empty() && !Found.IncludesHeader && !MayHaveUnseenSites)
      return;
    Result.Files = Changes.apply();
    Names Ours(T, Found.IncludesHeader);
    Ours.protect(Result.Files);
    Result.ForcedInclude = firstForcedInclude(PP, Result.Files);
    if (IsDeviceOnly && !Starts.empty() &&
        !PP.getIdentifierInfo("__CUDACC_RTC__")->hasMacroDefinition())
      Report.report(Starts.front(), Diag::NoHostCode);

    // In relocatable code the host's pass must name the anchor, and may not see every annotation.
    Result.HasDeviceSites =
        Language.CUDA &&
        (Found.IncludesHeader || PP.getIdentifierInfo("__CUDACC_RDC__")->hasMacroDefinition() ||
         PP.getIdentifierInfo("__CUDACC_EWP__")->hasMacroDefinition() ||
         llvm::any_of(Starts, [&](Index I) { return mayRunOnDevice(T, I); }));
    const bool HasHostSites =
        llvm::any_of(Starts, [&](Index I) { return !Language.CUDA || !mayRunOnDevice(T, I); });
    std::string Code = llvm::formatv(
        "#define DEBUG_PRINT_PLUGIN_INTERFACE {0}\n{1}{2}{3}"
        "#include <debug_print/debug_print.h>\n",
        DEBUG_PRINT_INTERFACE, Result.HasDeviceSites ? "#define DEBUG_PRINT_HAS_TWINS\n" : "",
        Result.HasDeviceSites && !IsDeviceOnly ? "#define DEBUG_PRINT_HAS_ANCHOR\n" : "",
        HasHostSites ? "#define DEBUG_PRINT_HAS_HOST_SITES\n" : "");
    if (!U.Sites.empty())
      Code += "DEBUG_PRINT_REGISTER(\n" + llvm::join(U.Sites, ",\n") + ")\n";
    Code = Ours.adapt(Code);
    if (U.MayPrintStructs || Found.IncludesHeader)
      Code += "namespace " + Ours.detailNamespace() + " {\n" +
              describeStructs(T, Starts, U.BarrierFields) + "}\n";
    Result.Preamble = shieldFromMacros(PP.getPreprocessorOpts(), Code);
  }

  DiagnosticConsumer &Diagnostics;
  Layout Style;
  const Additions &Wanted;
};

// The same input and flags, with nothing to be written and no plugin to be run.
std::shared_ptr<CompilerInvocation> forPreprocessing(const CompilerInvocation &Original,
                                                     const std::string &IncludeDir) {
  auto Copy = std::make_shared<CompilerInvocation>(Original);
  FrontendOptions &Frontend = Copy->getFrontendOpts();
  Frontend.ProgramAction = frontend::RunPreprocessorOnly;
  Frontend.DisableFree = false;
  Frontend.ShowStats = false;
  Frontend.StatsFile.clear();
  Copy->getDependencyOutputOpts() = {};
  DiagnosticOptions &Diagnostics = Copy->getDiagnosticOpts();
  Diagnostics.VerifyDiagnostics = false;
  Diagnostics.ShowCarets = false; // or the instance would print its own count of errors
  Diagnostics.DiagnosticSerializationFile.clear();
  Diagnostics.DiagnosticLogFile.clear();
  Copy->getPreprocessorOpts().RetainRemappedFileBuffers = true;
  Copy->getHeaderSearchOpts().AddPath(IncludeDir, frontend::After, false, true);
  return Copy;
}

} // namespace

Instrumentation instrument(const CompilerInvocation &Invocation, FileManager &Files,
                           DiagnosticConsumer &Diagnostics, const std::string &IncludeDir,
                           Layout Style) {
  std::vector<InstrumentedFile> Annotated;
  const auto Run = [&](FrontendAction &Action) {
    const std::shared_ptr<CompilerInvocation> Copy = forPreprocessing(Invocation, IncludeDir);
    std::vector<std::unique_ptr<llvm::MemoryBuffer>> Buffers;
    for (const InstrumentedFile &File : Annotated)
      Copy->getPreprocessorOpts().addRemappedFile(
          File.Path,
          Buffers.emplace_back(llvm::MemoryBuffer::getMemBuffer(File.Text, File.Path)).get());
    CompilerInstance Nested(Copy);
    shareFilesQuietly(Nested, Files);
    Nested.getDiagnostics().setSuppressAllDiagnostics(true);
    Nested.ExecuteAction(Action);
  };
  Additions Wanted = readArguments(Invocation);
  // What a precompiled header holds is not read again.
  SearchAction Search;
  Search.Found = !Invocation.getPreprocessorOpts().ImplicitPCHInclude.empty() ||
                 !Wanted.Patterns.empty() || !Wanted.Fault.empty();
  if (!Search.Found)
    Run(Search);
  InstrumentAction First(Diagnostics, Style, Wanted);
  if (Search.Found)
    Run(First);
  if (First.Annotated.empty() || First.Result.Failed || Wanted.OnlyLists)
    return std::move(First.Result);

  Annotated = std::move(First.Annotated);
  Wanted.AreAnnotated = true;
  InstrumentAction Second(Diagnostics, Style, Wanted);
  Run(Second);
  return std::move(Second.Result);
}

} // namespace debug_print::plugin
