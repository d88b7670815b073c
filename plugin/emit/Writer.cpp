#include "emit/Writer.h"

#include "analysis/Fills.h"
#include "analysis/Uses.h"
#include "syntax/Compat.h"

#include "clang/Lex/LiteralSupport.h"
#include "clang/Lex/Preprocessor.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/ConvertUTF.h"
#include "llvm/Support/FormatVariadic.h"

using namespace clang;
using llvm::formatv;

namespace debug_print::plugin {

std::string injected(const llvm::Twine &Name) { return ("::debug_print_detail::" + Name).str(); }

std::string quote(StringRef Bytes) {
  const auto *First = Bytes.bytes_begin();
  const bool IsUnicode = llvm::isLegalUTF8String(&First, Bytes.bytes_end());
  std::string Literal = "\"";
  llvm::raw_string_ostream Out(Literal);
  for (const char C : Bytes) {
    if (IsUnicode && !llvm::isASCII(C))
      Out << C;
    else if (C == '?' && Literal.back() == '?') // no trigraph
      Out << "\\?";
    else
      Out.write_escaped({&C, 1});
  }
  return Literal + '"';
}

Writer::Writer(Unit &U, const Annotation &A) : U(U), T(U.T), A(A), Where(T, A.Start) {}

std::string Writer::expression(Span S, const Place &At) const {
  return U.Changes.appearAt(At, Where.fileLocation(S.Begin)) + Where.text(S, At);
}

bool Writer::isStringLiteral(Span S) const {
  return !S.empty() && llvm::all_of(llvm::seq(S.Begin, S.End), [&](Index I) {
    return T.is(I, tok::string_literal, tok::utf8_string_literal);
  });
}

std::string Writer::titleBytes() const {
  std::vector<Token> Pieces;
  for (const Index I : llvm::seq(Title.Begin, Title.End))
    Pieces.push_back(T[I]);
  const Preprocessor &PP = T.preprocessor();
  return StringLiteralParser(Pieces, PP.getSourceManager(), PP.getLangOpts(), PP.getTargetInfo())
      .GetString()
      .str();
}

std::string Writer::site(Span Name, const Place &At, StringRef Fallback) {
  const Preprocessor &PP = T.preprocessor();
  const SourceManager &SM = PP.getSourceManager();
  // In a macro's body, the place is that of the macro's use, as it is for assert.
  const PresumedLoc Presumed = SM.getPresumedLoc(
      At.inMacroBody() ? SM.getExpansionRange(At.Loc).getEnd() : Where.fileLocation(A.Start));
  llvm::SmallString<128> File(Presumed.getFilename());
  Preprocessor::processPathForFileMacro(File, PP.getLangOpts(), PP.getTargetInfo());
  const unsigned Column =
      At.inMacroBody()
          ? SM.getSpellingLineNumber(At.Loc) * 1000 + SM.getSpellingColumnNumber(At.Loc)
          : SM.getPresumedColumnNumber(Where.fileLocation(Name.empty() ? A.Start : Name.Begin));
  const auto Site = [&](const std::string &Text, const std::string &Path, const std::string &Line) {
    return formatv("DEBUG_PRINT_SITE({0}, {1}, {2}, {3})", Text, Path, Line, Column).str();
  };

  std::string Text = Fallback.str();
  if (!Name.empty())
    Text = At.inMacroBody() ? T.spelling(Name) : Where.text(Name, At);
  std::string Known = Site(quote(Text), quote(File), std::to_string(Presumed.getLine()));
  std::string KnownTitle = Title.empty() ? "nullptr" : "\"\"";
  if (isStringLiteral(Title))
    KnownTitle = quote(titleBytes());
  U.Sites.insert(formatv("{{{0}, {1}}", Known, KnownTitle));
  if (!At.inMacroBody())
    return Known;
  return Site(Name.empty() ? quote(Text) : "DEBUG_PRINT_TEXT(" + Where.text(Name, At) + ")",
              "__FILE__", "__LINE__");
}

std::string Writer::extents(Span S, const Place &At) const {
  if (!IsProbed || !mentions(T, S, "gridDim"))
    return expression(S, At);
  std::vector<std::string> Words;
  for (const Index I : llvm::seq(S.Begin, S.End))
    Words.push_back(T.word(I) == "gridDim" && !T.is(I - 1, tok::period, tok::arrow, tok::coloncolon)
                        ? injected("launched_grid()")
                        : Where.text({I, I + 1}, At));
  return llvm::join(Words, " ");
}

std::string Writer::getter(Span S, const Place &At) const {
  // In host code, nvcc cannot return one lambda from another.
  if (T.is(S.Begin, tok::l_square) && T.is(S.last(), tok::r_brace))
    return injected("holding(" + extents(S, At) + ")");
  return formatv("{0}() -> decltype(auto) {{ return {1}({2}); }", captures(S, At),
                 injected("coordinates"), extents(S, At));
}

std::string Writer::scales(Span Arguments, const Place &At) const {
  const auto Pieces = splitAtCommas(T, Arguments, Context::Expression);
  std::string Type = "composite";
  bool IsInterleaved = false;
  for (const Span Word : llvm::drop_begin(Pieces, 2)) {
    if (T.spelling(Word) == "interleaved")
      IsInterleaved = true;
    else
      Type = T.spelling(Word);
  }
  // In a macro's body the run may be a literal in one use and not in the next.
  unsigned Run = 0;
  if (At.inMacroBody() || StringRef(T.spelling(Pieces[1])).getAsInteger(0, Run))
    Run = 0;
  return injected(formatv("scales<{0}, {1}, {2}>({3}, {4})", Run, injected("dtype::" + Type),
                          IsInterleaved, getter(Pieces[0], At), extents(Pieces[1], At)));
}

std::string Writer::options(const Place &At, std::vector<std::string> Parts) const {
  const auto Call = [&](StringRef Function, const std::string &Arguments) {
    Parts.push_back(injected(Function + "(" + Arguments + ")"));
  };
  // In a macro's body the title may be a literal in one use and not in the next.
  if (isStringLiteral(Title) && !At.inMacroBody())
    Call("title", quote(titleBytes()));
  else if (!Title.empty())
    Call("computed_title", expression(Title, At));
  for (const auto &[Kind, Arguments] : A.Arguments) {
    const std::string Word =
        T.is(Arguments.Begin, tok::kw_bool) ? "boolean" : T.spelling(Arguments);
    if (Kind == Attribute::Shape || Kind == Attribute::Stride)
      Call(nameOf(Kind), extents(Arguments, At));
    else if (Kind == Attribute::Stream)
      Call(nameOf(Kind), expression(Arguments, At));
    else if (Kind == Attribute::Dtype && Word == "mbarrier")
      Call("read_as_mbarrier", "");
    else if (Kind == Attribute::Fragment)
      Call("fragment_of<" + injected("fragment_kind::" + Word) + ">", "");
    else if (Kind == Attribute::Dtype && isBlockFormat(Word))
      Call("read_blocks<" + injected("block_format::" + Word) + ">", "");
    else if (Kind == Attribute::Dtype && Word == "wgmma_descriptor")
      Call("read_composite<" + injected(Word) + ">", "");
    else if (Kind == Attribute::Dtype)
      Call("read_as<" + injected("dtype::" + Word) + ">", "");
    else if (Kind == Attribute::Gather)
      Call("gather<" + injected("gather_scope::" + Word) + ">", "");
    else if (Kind == Attribute::Swizzle)
      Call("swizzle<(" + expression(Arguments, At) + ")>", "");
    else if (Kind == Attribute::Layout || Kind == Attribute::Mask)
      Call(nameOf(Kind), getter(Arguments, At));
    else if (Kind == Attribute::Scales)
      Parts.push_back(scales(Arguments, At));
    else if (Kind == Attribute::Coords)
      Call("coords",
           formatv("{0}() -> decltype(auto) {{ return {1}({2}); }", captures(Arguments, At),
                   injected("coordinates"), expression(Arguments, At)));
  }
  if (T.preprocessor().getLangOpts().CUDAIsDevice && U.Report.warnsInDevicePass(A.Start))
    Call("warn_in_device_pass", "");
  return injected("options(" + llvm::join(Parts, ", ") + ")");
}

// Before C++20, a lambda can reach a structured binding only through an initialized capture.
std::string Writer::captures(Span Body, const Place &At) const {
  std::set<std::string> Bindings;
  for (const Index I : llvm::seq(Body.Begin, Body.End))
    if (T.is(I, tok::identifier) && !T.preprocessor().getLangOpts().CPlusPlus20)
      if (const std::optional<Local> L = lookUpLocal(T, I); L && L->Decl.IsBinding)
        Bindings.insert(formatv(", &{0} = {0}", Where.text({I, I + 1}, At)));
  std::string List = "[&" + llvm::join(Bindings, "") + "]";
  if (Bindings.empty() || !WarnsOfRecapturedBindings ||
      !T.preprocessor().isMacroDefined("__clang__"))
    return List;
  return R"x(_Pragma("clang diagnostic push") _Pragma("clang diagnostic ignored \"-Wshadow\"") )x" +
         List + R"x( _Pragma("clang diagnostic pop"))x";
}

void Writer::warnIfShapeless(const Declarator &D, Index Use) const {
  if (D.IsPointer && D.Indirection == 1 && !A.has(Attribute::Shape) &&
      !T.preprocessor().isMacroDefined("__clang__"))
    U.Report.report(Use, Diag::NoShape);
}

std::vector<std::string> Writer::barrierOption(Span Value, const Place &At) const {
  const Index Root = Value.Begin + (T.is(Value.Begin, tok::star) ? 1 : 0);
  std::optional<Local> Variable = localDeclaredAt(T, Root);
  Variable = Variable ? Variable : lookUpLocal(T, Root);
  if (!Variable || A.has(Attribute::Dtype) || A.has(Attribute::Swizzle) || A.has(Attribute::Layout))
    return {};
  const std::string Key =
      Value.size() == 1 ? T.word(Root).str() : addressOf(T, Value, Variable->Decl.Name).Key;
  const std::set<std::string> Barriers = barriersIn(T, U.Code, *Variable);
  for (const StringRef Part : Barriers)
    if (Part != Key && Part.starts_with(Key))
      U.BarrierFields.insert(Part.substr(Part.find_last_of(".>") + 1).split('[').first);
  if (!Barriers.contains(Key))
    return {};
  if (!At.inMacroBody())
    return {injected("mbarrier_if_words<decltype(" + Where.text(Value, At) + ")>()")};
  // The macro's other uses share its text.
  if (hasWordWith(T, Variable->Decl.Specifiers, {"64", "long"}))
    U.Report.report(Root, Diag::BarrierInMacro, {T.word(Root).str()});
  return {};
}

std::string Writer::condition(const Place &At) const {
  const Span Test = A.argumentsOf(Attribute::When);
  return injected("when(" + captures(Test, At) + " { return static_cast<bool>(" +
                  expression(Test, At) + "); })");
}

std::vector<std::string> Writer::extentsOfArray(const std::string &Name, unsigned Rank) const {
  if (A.has(Attribute::Shape))
    return {};
  std::vector<std::string> Extents;
  for (std::string Row = Name; Extents.size() < Rank; Row += "[0]")
    Extents.push_back(injected(formatv("extent_from_sizes(sizeof {0}, sizeof {0}[0])", Row)));
  return {injected("shape(" + llvm::join(Extents, ", ") + ")")};
}

std::string Writer::firstOfArray(const std::string &Name, unsigned Rank) {
  std::string Element = Name;
  for (; Rank > 0; --Rank)
    Element += "[0]";
  return "__builtin_addressof(" + Element + ")";
}

std::string Writer::line(Index I, const Place &At) const {
  const SourceManager &SM = T.preprocessor().getSourceManager();
  return At.inMacroBody() ? "__LINE__"
                          : std::to_string(SM.getPresumedLineNumber(Where.fileLocation(I)));
}

std::string Writer::step(const Place &At) const {
  return std::to_string(
      T.preprocessor().getSourceManager().getDecomposedSpellingLoc(At.Loc).second + 1);
}

std::optional<Place> Writer::ahead(Index I) const {
  return T.pragmasBefore(I).empty() ? Where.before(I) : Where.after(I - 1);
}

bool Writer::addBraces(Span S, Index Owner) {
  const std::optional<Place> Open = ahead(S.Begin);
  std::optional<Extent> Both = Where.around(S);
  if (!Both || !Open)
    return false;
  if (!T.pragmasBefore(S.Begin).empty())
    Both->Begin = *Open;
  U.Changes.insert({Both->Begin, Role::Opening, S, "{", Owner, "brace"});
  U.Changes.insert({Both->End, Role::Closing, S, "}", Owner, "brace"});
  return true;
}

std::optional<Place> Writer::edgeOf(const Statement &S, bool AtEnd) {
  if (S.InBlock)
    return AtEnd ? Where.after(S.Range.last()) : ahead(S.Range.Begin);
  if (!addBraces(S.Range))
    return std::nullopt;
  const Extent Braced = *Where.around(S.Range);
  if (AtEnd)
    return Braced.End;
  return T.pragmasBefore(S.Range.Begin).empty() ? Braced.Begin : ahead(S.Range.Begin);
}

bool Writer::addBefore(const Statement &S, Index Owner, StringRef Purpose, Maker Make, int Rank) {
  const std::optional<Place> At = edgeOf(S, false);
  if (At)
    U.Changes.insert({*At, Role::Leading, S.Range, Make(*At), Owner, Purpose, Rank});
  return At.has_value();
}

bool Writer::addAfter(const Statement &S, Index Owner, StringRef Purpose, Maker Make, int Rank) {
  const std::optional<Place> At = edgeOf(S, true);
  if (At)
    U.Changes.insert({*At, Role::Trailing, S.Range, Make(*At), Owner, Purpose, Rank});
  return At.has_value();
}

bool Writer::wrap(Span Expression, Index Owner, StringRef Purpose, Maker Open, Maker Close,
                  int Rank) {
  const std::optional<Extent> Both = Where.around(Expression);
  if (Both) {
    // Several wrappers of one expression are alike, so the order of their ends does not matter.
    U.Changes.insert(
        {Both->Begin, Role::Leading, Expression, Open(Both->Begin), Owner, Purpose, Rank});
    U.Changes.insert(
        {Both->End, Role::Trailing, Expression, Close(Both->Begin), Owner, Purpose, Rank});
  }
  return Both.has_value();
}

bool Writer::replace(Span S, Maker Make) {
  const std::optional<Extent> Old = Where.around(S);
  if (Old)
    U.Changes.replace(*Old, Make(Old->Begin), A.Start);
  return Old.has_value();
}

} // namespace debug_print::plugin
