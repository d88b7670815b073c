#include "Instrumenter.h"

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

class InstrumentAction : public PreprocessorFrontendAction {
public:
  InstrumentAction(DiagnosticConsumer &Diagnostics, Layout Style)
      : Diagnostics(Diagnostics), Style(Style) {}

  Instrumentation Result;

private:
  void ExecuteAction() override {
    Preprocessor &PP = getCompilerInstance().getPreprocessor();
    DiagnosticsEngine &Engine = PP.getDiagnostics();
    const Tokens T(PP);
    Engine.setSuppressAllDiagnostics(false);
    Engine.setClient(&Diagnostics, /*ShouldOwnClient=*/false);
    analyse(T);
    Result.Failed = Engine.hasErrorOccurred();
    // The caller's consumer must not see this compilation end.
    Engine.setClient(new IgnoringDiagConsumer);
  }

  void analyse(const Tokens &T) {
    const Preprocessor &PP = T.preprocessor();
    const LangOptions &Language = PP.getLangOpts();
    const bool IsDeviceOnly = Language.CUDAIsDevice && std::getenv(DeviceOnlyVariable) != nullptr;
    Reporter Report(T, !IsDeviceOnly);
    const std::vector<Annotation> Annotations = findAnnotations(T, Report);
    // The host's code must load the runtime even if only device code is annotated.
    const Evidence Found = searchFiles(PP.getSourceManager());
    if (Annotations.empty() && !Found.IncludesHeader &&
        !(Found.HasAnnotationText && Language.CUDA && Language.CPlusPlus17))
      return;
    if (!Language.CPlusPlus17) {
      if (!Annotations.empty())
        Report.report(Annotations.front().Start, Diag::OldStandard);
      return;
    }

    Edits Changes(T, Report, Style);
    Unit U{T, Report, Changes};
    planEdits(U, Annotations);
    Result.Files = Changes.apply();
    Names Ours(T, Found.IncludesHeader);
    Ours.protect(Result.Files);
    if (IsDeviceOnly && !Annotations.empty())
      Report.report(Annotations.front().Start, Diag::NoHostCode);

    std::vector<Index> Starts;
    Starts.reserve(Annotations.size());
    for (const Annotation &A : Annotations)
      Starts.push_back(A.Start);
    // In relocatable code the host's pass must name the anchor, and may not see every annotation.
    Result.HasDeviceSites =
        Language.CUDA &&
        (Found.IncludesHeader || PP.getIdentifierInfo("__CUDACC_RDC__")->hasMacroDefinition() ||
         llvm::any_of(Starts, [&](Index I) { return mayRunOnDevice(T, I); }));
    std::string Code = llvm::formatv(
        "#define DEBUG_PRINT_PLUGIN_INTERFACE {0}\n{1}{2}"
        "#include <debug_print/debug_print.h>\n",
        DEBUG_PRINT_INTERFACE, Result.HasDeviceSites ? "#define DEBUG_PRINT_HAS_TWINS\n" : "",
        Result.HasDeviceSites && !IsDeviceOnly ? "#define DEBUG_PRINT_HAS_ANCHOR\n" : "");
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
  const auto Run = [&](FrontendAction &Action) {
    CompilerInstance Nested(forPreprocessing(Invocation, IncludeDir));
    shareFilesQuietly(Nested, Files);
    Nested.getDiagnostics().setSuppressAllDiagnostics(true);
    Nested.ExecuteAction(Action);
  };
  // What a precompiled header holds is not read again.
  SearchAction Search;
  Search.Found = !Invocation.getPreprocessorOpts().ImplicitPCHInclude.empty();
  if (!Search.Found)
    Run(Search);
  InstrumentAction Action(Diagnostics, Style);
  if (Search.Found)
    Run(Action);
  return std::move(Action.Result);
}

} // namespace debug_print::plugin
