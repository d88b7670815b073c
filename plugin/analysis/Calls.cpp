#include "analysis/Calls.h"

#include "analysis/Types.h"

#include "clang/Lex/Preprocessor.h"
#include "llvm/ADT/Sequence.h"

namespace debug_print::plugin {
namespace {

// Whether the token stands in the statement's own text, rather than in a macro's definition.
bool isWritten(const Tokens &T, Index I) {
  return T.preprocessor().getSourceManager().getTopMacroCallerLoc(T.loc(I)).isFileID();
}

// A call that is all that the user wrote between a macro's parentheses.
Index findCallInMacro(const Tokens &T, Span Call) {
  const clang::SourceManager &SM = T.preprocessor().getSourceManager();
  const auto All = llvm::seq(Call.Begin, Call.End);
  const auto Found = llvm::find_if(All, [&](Index I) {
    return T.is(I, tok::l_paren) && isWritten(T, I) && calleeOf(T, I) != None &&
           !(T.is(T.next(I), tok::period, tok::arrow) && isWritten(T, T.next(I)));
  });
  if (Found == All.end())
    return None;
  const clang::SourceRange Range(SM.getFileLoc(T.loc(startOfPostfix(T, calleeOf(T, *Found)))),
                                 SM.getFileLoc(T.loc(T.match(*Found))));
  const bool IsAll = llvm::all_of(All, [&](Index I) {
    return !isWritten(T, I) || Range.fullyContains(SM.getFileLoc(T.loc(I)));
  });
  return IsAll ? *Found : None;
}

bool isUnconditional(const Tokens &T, Span Call, Index Paren) {
  for (const Index I : llvm::seq(Call.Begin, Paren))
    if (T.is(I, tok::question, tok::ampamp, tok::pipepipe) ||
        (controlKeywordOf(T, I) != None && T.match(I) < Paren))
      return false;
  return true;
}

// Whether no operator on it can be a function of the user's.
bool isPlainOperand(const Tokens &T, Index I) {
  const std::optional<Local> Variable = lookUpLocal(T, I);
  return !Variable || Variable->Decl.Indirection > 0 || hasArithmeticType(T, Variable->Decl) ||
         !T.is(I + 1, tok::l_square, tok::arrow);
}

} // namespace

Index findLoggedCall(const Tokens &T, Index Annotation, Span Call) {
  const Index Close = Call.last();
  if (isWritten(T, Annotation) && T.loc(Close).isMacroID() && T.loc(Call.Begin).isMacroID())
    if (const Index Paren = findCallInMacro(T, Call))
      return Paren;
  const bool IsCall =
      T.is(Close, tok::r_paren) && !T.is(Call.Begin, tok::kw_do) && T.match(Close) != Call.Begin;
  return IsCall ? T.match(Close) : None;
}

std::vector<Span> loggedArguments(const Tokens &T, Callees &Functions, Index Paren) {
  if (Paren == None)
    return {};
  std::vector<Span> Arguments = splitAtCommas(T, T.inside(Paren), Context::Expression);
  llvm::erase_if(Arguments, [&](Span A) {
    // A set of overloads has no type.
    const Index Name = calleeOf(T, A.End);
    const bool IsFunction =
        Name != None && !T.is(Name - 1, tok::period, tok::arrow) &&
        startOfPostfix(T, Name) == A.Begin + (T.is(A.Begin, tok::amp) ? 1 : 0) &&
        !lookUpLocal(T, Name) && Functions.isFunction(T.word(Name));
    // A braced list has no value of its own, and a lambda none to show.
    return A.empty() || IsFunction || T.is(A.Begin, tok::l_brace, tok::l_square) ||
           (tok::isStringLiteral(T[A.Begin].getKind()) && T[A.last()].isLiteral());
  });
  return Arguments;
}

bool isName(const Tokens &T, Span Argument) {
  return llvm::all_of(llvm::seq(Argument.Begin, Argument.End), [&](Index I) {
    const bool IsSign = I == Argument.Begin && T.is(I, tok::amp, tok::minus);
    return IsSign || T[I].isLiteral() ||
           T.is(I, tok::identifier, tok::period, tok::coloncolon, tok::kw_this, tok::kw_true,
                tok::kw_false, tok::kw_nullptr, tok::kw___null);
  });
}

bool mayRefuseReference(const Tokens &T, Span Argument) {
  while (T.is(Argument.Begin, tok::l_paren) && T.next(Argument.Begin) == Argument.End)
    Argument = T.inside(Argument.Begin);
  Index Member = Argument.last();
  // Any other operator yields a new value.
  const Index Before = startOfPostfix(T, Member) - 1;
  if (Before >= Argument.Begin && !isAssignment(T, Before) &&
      !T.is(Before, tok::colon, tok::plusplus, tok::minusminus))
    return false;
  // The parts of a packed field are packed too.
  for (unsigned Quirks = BitField | Packed | Undefined; Member > Before; Quirks = Packed) {
    const bool IsField = T.is(Member - 1, tok::period, tok::arrow);
    if (T.is(Member, tok::identifier) && (IsField || !lookUpLocal(T, Member)) &&
        (quirksOf(T, T.word(Member)) & Quirks) != 0)
      return true;
    if (!T.is(Member, tok::r_square) && !T.is(Member - 1, tok::period))
      break;
    Member = T.is(Member, tok::r_square) ? T.match(Member) - 1 : Member - 2;
  }
  return false;
}

bool mayHaveToBeConstant(const Tokens &T, Callees &Functions, Span Argument, Index Paren) {
  const StringRef Callee = T.word(calleeOf(T, Paren));
  const bool IsBuiltIn = Callee.starts_with("_");
  for (Index I = Argument.Begin; I < Argument.End; ++I) {
    if (T.is(I, tok::kw_sizeof, tok::kw_alignof) && T.opens(I + 1))
      I = T.match(I + 1);
    if (T.is(I, tok::plusplus, tok::minusminus, tok::kw_new, tok::kw_this, tok::l_square) ||
        isAssignment(T, I) || (T.is(I, tok::identifier) && !IsBuiltIn))
      return false;
    const std::optional<Local> Variable = lookUpLocal(T, I);
    if (Variable && T.find(Variable->Decl.Specifiers, tok::kw_constexpr) == None &&
        T.find(Variable->Decl.Specifiers, tok::kw_const) == None)
      return false;
    const Index Called = T.is(I, tok::l_paren) && I > Argument.Begin ? calleeOf(T, I) : None;
    if (T.is(Called, tok::identifier) && !Functions.isConstexpr(T.word(Called)))
      return false;
  }
  return true;
}

bool canBeUnevaluated(const Tokens &T, Span Argument) {
  return llvm::none_of(llvm::seq(Argument.Begin, Argument.End), [&](Index I) {
    return T.is(I, tok::kw_co_await, tok::kw_co_yield) ||
           (T.is(I, tok::l_brace) &&
            (capturesOf(T, I) != None || classifyBrace(T, I) == Brace::Code));
  });
}

bool isTakenByReference(const Tokens &T, Callees &Functions, Span Argument, Index Paren) {
  const std::vector<Span> All = splitAtCommas(T, T.inside(Paren), Context::Expression);
  const auto Own = llvm::find_if(All, [&](Span S) { return S.contains(Argument.Begin); });
  const Index Callee = calleeOf(T, Paren);
  return Callee != None && !lookUpLocal(T, Callee) &&
         Functions.takesReference(Callee, static_cast<size_t>(Own - All.begin()));
}

bool canReadAhead(const Tokens &T, Span Argument, Span Call, Index Paren) {
  if (isName(T, Argument))
    return true;
  for (Index I = Argument.Begin; I < Argument.End; ++I) {
    const StringRef Name = T.word(I);
    if (T.is(I, tok::kw_sizeof) ||
        (T.is(I - 1, tok::period, tok::arrow) && T.is(I + 1, tok::l_paren) && T.closes(I + 2) &&
         (isObserver(Name) || Name == "data")))
      I = T.next(I + 1) - 1;
    else if (T.is(I, tok::plusplus, tok::minusminus, tok::kw_new, tok::kw_co_await, tok::l_brace) ||
             isAssignment(T, I) || !isPlainOperand(T, I) ||
             (T.is(I, tok::l_paren) && I > Argument.Begin &&
              (endsOperand(T, I - 1) || T.is(calleeOf(T, I), tok::identifier))))
      return false;
  }
  return isUnconditional(T, Call, Paren);
}

} // namespace debug_print::plugin
