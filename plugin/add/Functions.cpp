#include "add/Functions.h"

#include "syntax/Diagnostics.h"
#include "syntax/Syntax.h"

#include "clang/Lex/Preprocessor.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"

#include <set>

using namespace clang;

namespace debug_print::plugin {
namespace {

class Finder {
public:
  explicit Finder(const Tokens &T) : T(T), SM(T.preprocessor().getSourceManager()) {
    for (const auto &[File, Content] : llvm::make_range(SM.fileinfo_begin(), SM.fileinfo_end())) {
      if (StringRef Path = File.getName(); Path.consume_back("/crt/host_config.h"))
        Toolkit = Path.str() + "/";
      if (StringRef Path = File.getName(); Path.consume_back("/detail/abi/config.h"))
        Ours = Path.str() + "/";
    }
  }

  void scan(Span Scope, const std::string &Prefix) {
    for (Index I = Scope.Begin; I < Scope.End;) {
      if (T.is(I, tok::kw_public, tok::kw_protected, tok::kw_private) && T.is(I + 1, tok::colon)) {
        I += 2;
        continue;
      }
      const Index Paren = parametersOf(T, I);
      const Index Body = Paren != None ? bodyAfter(T, Paren) : None;
      if (Body != None && classifyBrace(T, Body) >= Brace::Code) {
        add(Prefix + nameAhead(I, Paren), Paren, Body);
        I = T.next(Body);
        continue;
      }
      Index End = I;
      while (End < Scope.End && !T.is(End, tok::semi, tok::l_brace))
        End = T.next(End);
      if (T.is(End, tok::l_brace) && classifyBrace(T, End) < Brace::Code)
        scan(T.inside(End), Prefix + scopeName({I, End}));
      I = T.next(End);
    }
  }

  std::vector<Function> Found;

private:
  // "a::b::" for the head of a namespace or a class.
  std::string scopeName(Span Head) const {
    std::string Name;
    for (Index I = Head.Begin; I < Head.End && !T.is(I, tok::colon);
         I = nextOutsideAngles(T, I, Context::Type))
      if (T.is(I, tok::identifier) && T.word(I) != "final")
        Name = (T.is(I - 1, tok::coloncolon) ? Name : "") + T.word(I).str() + "::";
    return Name;
  }

  std::string nameAhead(Index Begin, Index Paren) const {
    const Index Operator = T.find({Begin, Paren}, tok::kw_operator);
    const Index Last = Operator != None ? Operator : calleeOf(T, startOfAttributes(T, Paren));
    const Index First = Last - (T.is(Last - 1, tok::tilde) ? 1 : 0);
    return (T.is(First - 1, tok::coloncolon) ? scopeName({Begin, First}) : "") +
           T.spelling({First, Operator != None ? Paren : Last + 1});
  }

  // The command line's headers, which include CUDA's runtime, come ahead of the preamble.
  bool isForced(SourceLocation Loc) const {
    FileID File = SM.getFileID(Loc);
    while (SM.getIncludeLoc(File).isValid())
      File = SM.getFileID(SM.getIncludeLoc(File));
    return File != SM.getMainFileID();
  }

  void add(std::string Name, Index Paren, Index Body) {
    const SourceLocation Loc = SM.getFileLoc(T.loc(Body));
    const StringRef File = SM.getPresumedLoc(Loc).getFilename();
    if (isForced(Loc) || (!Ours.empty() && File.starts_with(Ours)))
      return;
    Found.push_back({std::move(Name), File, Paren, Body,
                     SM.isInSystemHeader(Loc) || (!Toolkit.empty() && File.starts_with(Toolkit))});
  }

  const Tokens &T;
  const SourceManager &SM;
  std::string Toolkit; // folders of headers
  std::string Ours;
};

bool matchesTail(const std::string &Glob, StringRef Whole, StringRef Separator) {
  for (StringRef Tail = Whole; !Tail.empty(); Tail = Tail.split(Separator).second)
    if (matchesGlob(Glob, Tail))
      return true;
  return false;
}

bool matchesFile(const std::string &Glob, StringRef File) {
  llvm::SmallString<128> Path(File);
  llvm::SmallString<128> Wanted(Glob);
  if (StringRef(Glob).starts_with("/") || StringRef(Glob).starts_with(".."))
    std::ignore = llvm::sys::fs::make_absolute(Wanted);
  std::ignore = llvm::sys::fs::make_absolute(Path);
  llvm::sys::path::remove_dots(Path, /*remove_dot_dot=*/true);
  llvm::sys::path::remove_dots(Wanted, /*remove_dot_dot=*/true);
  // 'soft*' is not meant for all that lies in a folder named softmax.
  if (!StringRef(Glob).contains('/'))
    return matchesGlob(Glob, llvm::sys::path::filename(Path));
  return matchesGlob(Wanted.str().str(), Path) ||
         matchesTail(Wanted.str().str(), Path.str().drop_front(), "/");
}

StringRef lastPart(StringRef Name) { return Name.contains("::") ? Name.rsplit("::").second : Name; }

bool matchesFunction(const std::string &Glob, StringRef Name) {
  return StringRef(Glob).contains("::") ? matchesTail(Glob, Name, "::")
                                        : matchesGlob(Glob, lastPart(Name));
}

} // namespace

std::vector<Function> findFunctions(const Tokens &T) {
  Finder All(T);
  All.scan({1, T.end()}, "");
  return std::move(All.Found);
}

unsigned lineOf(const Tokens &T, Index I) {
  const SourceManager &SM = T.preprocessor().getSourceManager();
  return SM.getPresumedLineNumber(SM.getFileLoc(T.loc(I)));
}

bool selects(const Where &Place, const Tokens &T, const Function &F) {
  if (F.IsInLibrary && StringRef("*?[").contains(Place.Glob.front()))
    return false;
  // 'softmax*' means the functions, even in softmax.cu.
  const bool MayBeFile = Place.namesFile() || Place.Glob.find_first_of("./") != std::string::npos;
  if (!MayBeFile)
    return matchesFunction(Place.Glob, F.Name);
  return (Place.Function.empty() || matchesFunction(Place.Function, F.Name)) &&
         (Place.Line == 0 ||
          (lineOf(T, F.Parameters) <= Place.Line && Place.Line <= lineOf(T, T.match(F.Body)))) &&
         matchesFile(Place.Glob, F.File);
}

std::string whyNoFunction(const Where &Place, llvm::ArrayRef<Function> All) {
  const bool IsFile = Place.namesFile() || Place.Glob.find_first_of("./") != std::string::npos;
  std::vector<StringRef> Files;
  std::vector<StringRef> Functions;
  for (const Function &F : All) {
    const StringRef File = llvm::sys::path::filename(F.File);
    const StringRef Typed = lastPart(IsFile ? llvm::sys::path::filename(Place.Glob) : Place.Glob);
    // A library has a name near any other.
    if (F.IsInLibrary && Typed.edit_distance(IsFile ? File : lastPart(F.Name), true, 2) > 1)
      continue;
    if (Files.empty() || Files.back() != File)
      Files.push_back(File);
    if (!IsFile || (!Place.Function.empty() && matchesFile(Place.Glob, F.File)))
      Functions.push_back(lastPart(F.Name));
  }
  return "no function is selected" +
         (Functions.empty() && IsFile
              ? nearestNames(llvm::sys::path::filename(Place.Glob), Files)
              : nearestNames(lastPart(IsFile ? Place.Function : Place.Glob), Functions));
}

std::string nearestNames(StringRef Typed, llvm::ArrayRef<StringRef> Known) {
  constexpr size_t MostNames = 3;
  const StringRef Stem = Typed.trim('*');
  std::set<std::pair<unsigned, StringRef>> Ranked;
  for (const StringRef Name : Known)
    Ranked.emplace(Name.contains_insensitive(Stem)
                       ? 1
                       : Stem.edit_distance_insensitive(
                             Typed.ends_with("*") ? Name.take_front(Stem.size()) : Name),
                   Name);
  std::vector<std::string> Best;
  for (const auto &[Distance, Name] : Ranked)
    if (Best.size() < MostNames && Distance <= 2 * Ranked.begin()->first)
      Best.push_back(Name.str());
  return Best.empty() ? "" : "; nearest: '" + llvm::join(Best, "', '") + "'";
}

void reportMiss(const Tokens &T, const Pattern &P, StringRef Why) {
  const SourceManager &SM = T.preprocessor().getSourceManager();
  DiagnosticsEngine &Engine = T.preprocessor().getDiagnostics();
  Engine.Report(diagnosticId(Engine, Diag::PatternUnmatched))
      << P.Text
      << llvm::sys::path::filename(
             SM.getPresumedLoc(SM.getLocForStartOfFile(SM.getMainFileID())).getFilename())
      << Why;
}

} // namespace debug_print::plugin
