#include "add/AddedWaits.h"

#include "add/Survey.h"
#include "analysis/Addresses.h"
#include "analysis/Barriers.h"
#include "analysis/Waits.h"

#include "debug_print/detail/abi/flight.h"
#include "clang/Lex/Preprocessor.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Path.h"

using llvm::formatv;

namespace debug_print::plugin {
namespace {

using detail::place_kind;

constexpr size_t MaxWordsBytes = 72;

struct Blocking {
  const Function *In;
  Statement Whole;
  place_kind Kind;
  Index At;          // the callee's name, the asm or the loop
  Span Barrier = {}; // if it is known
  Span Call = {};    // of a barrier that yields a value, and so may stand in any expression
};

StringRef shortName(const Function &F) { return StringRef(F.Name).substr(F.Name.rfind(':') + 1); }

// A loop that does nothing but test, and perhaps sleep.
bool isSpin(const Tokens &T, Index While) {
  const std::optional<Statement> S = statementAt(T, While);
  if (!S || S->Range.Begin != While)
    return false;
  Span Body{T.next(While + 1), S->Range.End};
  if (T.is(Body.Begin, tok::l_brace))
    Body = T.inside(Body.Begin);
  return Body.size() <= 1 ||
         (T.word(Body.Begin) == "__nanosleep" && T.next(Body.Begin + 1) == Body.last());
}

// By their first tokens.
std::map<Index, Blocking> findBlocking(Unit &U, const Function &F) {
  const Tokens &T = U.T;
  const Span Head{startOfDeclaration(T, F.Parameters), F.Body};
  if (!(hasCudaAttribute(T, Head, "global") || hasCudaAttribute(T, Head, "device")) ||
      T.find(Head, tok::kw_constexpr) != None)
    return {};
  const Span Body = T.inside(F.Body);
  std::map<Index, Blocking> All;
  const auto Add = [&](std::optional<Statement> S, place_kind Kind, Index At, Span Barrier = {}) {
    // Nothing can follow these, or it would come after more than the wait.
    if (S && frameOf(T, F, At) != None && !leavesFunction(T, *S) && !yieldsValue(T, *S) &&
        !T.is(skipAttributes(T, S->Range.Begin), tok::kw_if, tok::kw_switch))
      All.try_emplace(S->Range.Begin, Blocking{&F, *S, Kind, At, Barrier});
  };
  for (const Wait &W : findWaits(T, U.Code, Body))
    Add(W.Whole, W.Kind < Issued::NamedBarrier ? place_kind::mbarrier : place_kind::barrier, W.At,
        W.Barrier);
  for (const Barrier &B : findBarriers(T, U.Code, Body)) {
    const Index Callee = calleeOf(T, T.match(B.Call.last()));
    if (B.HasResult)
      All[B.Call.Begin] = {&F, {B.Call}, place_kind::barrier, Callee, {}, B.Call};
    else
      Add(statementAt(T, Callee), place_kind::barrier, Callee);
  }
  for (const StringRef Name : {"cluster_wait", "producer_tail"})
    for (const Index I : T.occurrences(Name, Body))
      Add(statementAt(T, I), Name == "cluster_wait" ? place_kind::barrier : place_kind::mbarrier,
          I);
  for (const Index I : T.occurrences("while", Body))
    if (isSpin(T, I))
      Add(statementAt(T, I), place_kind::barrier, I);
  return All;
}

class CrumbWriter {
public:
  explicit CrumbWriter(Unit &U) : T(U.T), W(U, InFiles) {}

  bool mark(Blocking B) {
    if (!B.Call.empty())
      return markCall(B);
    // A wait in a macro is marked around the macro's use.
    const SourceLocation Use = W.places().fileLocation(B.At);
    while (!canMark(B.Whole)) {
      const std::optional<Statement> Outer = enclosingStatement(T, B.Whole);
      if (!Outer || W.places().fileLocation(Outer->Range.Begin) != Use)
        return false;
      B.Whole = *Outer;
    }
    const Index First = B.Whole.Range.Begin;
    const std::vector<std::string> Values = valuesOf(B);
    const std::string Literal = placeOf(B, Values);
    return W.addBefore(B.Whole, First, "crumb", [&](const Place &) {
      return before(Literal, Values);
    }) && W.addAfter(B.Whole, First, "crumb", [&](const Place &) { return after(Literal); });
  }

private:
  static std::string before(StringRef Literal, llvm::ArrayRef<std::string> Values) {
    const auto Value = [&](size_t I) { return I < Values.size() ? Values[I] : injected("none()"); };
    return formatv("DEBUG_PRINT_BEFORE_WAIT({0}, {1}, {2})", Literal, Value(0), Value(1));
  }
  static std::string after(StringRef Literal) {
    return formatv("DEBUG_PRINT_AFTER_WAIT({0})", Literal);
  }

  bool canMark(const Statement &S) const {
    return W.ahead(S.Range.Begin) && W.places().after(S.Range.last()) && W.places().around(S.Range);
  }

  bool markCall(const Blocking &B) {
    const std::string Literal = placeOf(B, {});
    return W.wrap(
        B.Call, B.At, "crumb",
        [&](const Place &) {
          return formatv("{0}(([] {1}(), ", injected("past_barrier"), before(Literal, {})).str();
        },
        [&](const Place &) { return "), [] " + after(Literal) + ")"; });
  }

  // The first scalars that the wait names. In a lambda, naming one early could reorder the captures.
  std::vector<std::string> valuesOf(const Blocking &B) const {
    std::vector<std::string> Names;
    const Span Whole = B.Whole.Range;
    if (frameOf(T, *B.In, B.At) != B.In->Body || !T.loc(Whole.Begin).isFileID())
      return Names;
    for (const Span Part : {B.Barrier, Whole})
      for (const Index I : llvm::seq(Part.Begin, Part.End)) {
        if (!T.is(I, tok::identifier) || T.is(I - 1, tok::period, tok::arrow, tok::coloncolon) ||
            T.is(I + 1, tok::period, tok::arrow, tok::l_paren, tok::l_square) ||
            !T.loc(I).isFileID())
          continue;
        const std::optional<Local> L = lookUpLocal(T, I);
        if (L && Names.size() < 2 && L->Decl.Name < Whole.Begin && L->Decl.Indirection == 0 &&
            (L->Decl.Name < B.In->Body || !L->Decl.Initializer.empty()) &&
            (hasArithmeticType(T, L->Decl) || T.find(L->Decl.Specifiers, tok::kw_auto) != None) &&
            reasonNotToRead(T, {*L, Variable::InBlock, B.In->Body}).empty() &&
            !llvm::is_contained(Names, T.word(I)))
          Names.push_back(T.word(I).str());
      }
    return Names;
  }

  // The statement's text; for inline PTX, the barrier's.
  std::string wordsOf(const Blocking &B) const {
    const Place InFile{W.places().fileLocation(B.At), false, false};
    std::string Words = StringRef(W.places().text(B.Whole.Range, InFile)).rtrim("; ").str();
    if (const Span Path = addressOf(T, B.Barrier).Path;
        T.is(B.At, tok::kw_asm) && B.Kind == place_kind::mbarrier && !Path.empty())
      Words = W.places().text(Path, InFile);
    return Words.size() <= MaxWordsBytes ? Words : Words.substr(0, MaxWordsBytes) + "...";
  }

  std::string placeOf(const Blocking &B, llvm::ArrayRef<std::string> Values) const {
    std::string Text = wordsOf(B) + '\0' + llvm::sys::path::filename(B.In->File).str();
    for (const std::string &Name : Values)
      Text += '\0' + Name;
    return formatv("\"{0} {1} {2}\"", static_cast<int>(B.Kind), lineOf(T, B.Whole.Range.Begin),
                   llvm::toHex(Text));
  }

  const Tokens &T;
  Annotation InFiles; // it stands nowhere, so no macro's definition is changed
  Writer W;
};

} // namespace

std::vector<Index> markWaits(Unit &U, llvm::ArrayRef<Pattern> Patterns) {
  const Tokens &T = U.T;
  if (!T.preprocessor().getLangOpts().CUDAIsDevice ||
      llvm::none_of(Patterns, std::mem_fn(&Pattern::marksWaits)))
    return {};
  const std::vector<Function> Functions = findFunctions(T);
  std::map<Index, Blocking> All;
  for (const Pattern &P : llvm::make_filter_range(Patterns, std::mem_fn(&Pattern::marksWaits))) {
    std::string Why = whyNoFunction(P.Place, Functions);
    for (const Function &F : Functions) {
      if (!selects(P.Place, T, F))
        continue;
      Why = Why.empty() ? "" : "there is no barrier or wait there";
      for (const auto &[First, B] : findBlocking(U, F))
        if (P.Place.Line == 0 || P.Place.Line == lineOf(T, First)) {
          All.try_emplace(First, B);
          Why.clear();
        }
    }
    if (!Why.empty())
      reportMiss(T, P, Why);
  }
  // A wrapper's own line would hide that of its caller, which names the barrier.
  llvm::StringSet<> Wrappers;
  for (const Blocking &B : llvm::make_second_range(All))
    if (soundsLikeWait(T.word(B.At)) && T.word(B.At) != shortName(*B.In))
      Wrappers.insert(T.word(B.At));
  CrumbWriter Marks(U);
  std::vector<Index> Marked;
  for (const Blocking &B : llvm::make_second_range(All))
    if (!Wrappers.contains(shortName(*B.In)) && Marks.mark(B))
      Marked.push_back(B.At);
  return Marked;
}

} // namespace debug_print::plugin
