#include "syntax/Outline.h"

#include "clang/Lex/Preprocessor.h"
#include "llvm/ADT/StringExtras.h"

namespace debug_print::plugin {
namespace {

// The starts of a control statement's bodies, and its end.
struct Outline {
  llvm::SmallVector<Index, 2> Bodies;
  Index End;
};

Outline outline(const Tokens &T, Index Begin) {
  Outline Result;
  const auto AddBody = [&](Index Start) {
    Result.Bodies.push_back(Start);
    return Result.End = endOfStatement(T, skipLabels(T, Start));
  };
  Index I = skipAttributes(T, Begin);
  if (T.is(I, tok::kw_if, tok::kw_for, tok::kw_while, tok::kw_switch)) {
    const bool IsIf = T.is(I++, tok::kw_if);
    while (T.is(I, tok::kw_constexpr, tok::kw_consteval, tok::exclaim, tok::kw_co_await))
      ++I;
    I = AddBody(T.is(I, tok::l_paren) ? T.next(I) : I);
    if (IsIf && T.is(I, tok::kw_else))
      AddBody(I + 1);
  } else if (T.is(I, tok::kw_do)) {
    Result.End = T.next(AddBody(I + 1) + 1) + 1;
  } else if (T.is(I, tok::kw_try)) {
    for (I = AddBody(I + 1); T.is(I, tok::kw_catch);)
      I = AddBody(T.next(I + 1));
  } else if (T.is(I, tok::l_brace)) {
    Result.End = T.next(I);
  } else {
    while (I < T.end() && !T.is(I, tok::semi) && !T.closes(I))
      I = T.next(I);
    Result.End = T.is(I, tok::semi) || I == Begin ? I + 1 : I;
  }
  return Result;
}

// The innermost statement of a block that holds the whole span and is larger than it.
std::optional<Statement> statementAround(const Tokens &T, Span Inner) {
  Index Block = T.parent(Inner.Begin);
  while (Block != None && !(T.is(Block, tok::l_brace) && classifyBrace(T, Block) == Brace::Code))
    Block = T.parent(Block);
  if (Block == None)
    return std::nullopt;

  const auto At = [&](Index Start, bool InBlock) {
    const Index Begin = skipLabels(T, Start);
    return Statement{{Begin, endOfStatement(T, Begin)}, InBlock};
  };
  const auto Surrounds = [&](const Statement &S) {
    return S.Range.contains(Inner.Begin) && Inner.End <= S.Range.End &&
           S.Range.size() > Inner.size();
  };
  std::vector<Index> &Starts = T.memo().StatementStarts[Block];
  if (Starts.empty())
    Starts.push_back(Block + 1);
  while (Starts.back() <= Inner.Begin)
    Starts.push_back(At(Starts.back(), true).Range.End);
  Statement Found = At(*std::prev(llvm::upper_bound(Starts, Inner.Begin)), true);
  if (!Surrounds(Found))
    return statementAround(T, {Block, Block});
  for (bool Descended = true; std::exchange(Descended, false);)
    for (const Index Body : outline(T, Found.Range.Begin).Bodies)
      if (const Statement Child = At(Body, false); !Descended && Surrounds(Child)) {
        Found = Child;
        Descended = true;
      }
  return Found;
}

} // namespace

Index skipLabels(const Tokens &T, Index I) {
  for (;;) {
    Index Colon = skipAttributes(T, I);
    if (T.is(Colon, tok::kw_case)) {
      int Conditionals = 0;
      for (; Colon < T.end() && (!T.is(Colon, tok::colon) || Conditionals-- > 0);
           Colon = T.next(Colon))
        Conditionals += static_cast<int>(T.is(Colon, tok::question));
    } else if (T.is(Colon, tok::identifier, tok::kw_default) && T.is(Colon + 1, tok::colon)) {
      ++Colon;
    } else {
      return I;
    }
    I = Colon + 1;
  }
}

Index endOfStatement(const Tokens &T, Index Begin) { return outline(T, Begin).End; }

bool leavesFunction(const Tokens &T, const Statement &S) {
  return T.is(skipAttributes(T, S.Range.Begin), tok::kw_return, tok::kw_co_return, tok::kw_throw);
}

std::optional<Statement> statementAt(const Tokens &T, Index I) {
  // An empty span, so that a statement of one token surrounds it.
  return statementAround(T, {I, I});
}

std::optional<Statement> enclosingStatement(const Tokens &T, const Statement &S) {
  return statementAround(T, S.Range);
}

bool yieldsValue(const Tokens &T, const Statement &S) {
  return S.InBlock && T.is(S.Range.End, tok::r_brace) &&
         T.is(T.match(S.Range.End) - 1, tok::l_paren);
}

bool isLoop(const Tokens &T, const Statement &S) {
  const Index Keyword = skipAttributes(T, S.Range.Begin);
  // do { ... } while (0) only makes one statement of a macro.
  if (T.is(Keyword, tok::kw_do))
    return T.spelling(T.inside(T.previous(S.Range.last()))).find_first_not_of("0false") !=
           std::string::npos;
  return T.is(Keyword, tok::kw_for, tok::kw_while);
}

Index outermostLoop(const Tokens &T, Index I, Span Within) {
  Index Loop = None;
  for (std::optional<Statement> S = statementAt(T, I);
       S && S->Range.End <= Within.End && S->Range.End > Within.Begin;
       S = enclosingStatement(T, *S))
    if (isLoop(T, *S) && (S->Range.Begin >= Within.Begin || T.is(Within.Begin - 1, tok::semi)))
      Loop = std::max(S->Range.Begin, Within.Begin);
  return Loop;
}

Span outermostFunction(const Tokens &T, Index I) {
  Index Body = None;
  for (Index Open = T.parent(I); Open != None; Open = T.parent(Open))
    if (T.is(Open, tok::l_brace) && classifyBrace(T, Open) == Brace::Code)
      Body = Open;
  return Body != None ? Span{startOfDeclaration(T, Body), T.next(Body)} : Span();
}

std::vector<Member> membersOf(const Tokens &T, Index Body, bool IsPublic) {
  std::vector<Member> Members;
  for (Index I = Body + 1; I < T.match(Body);) {
    if (T.is(I, tok::kw_public, tok::kw_private, tok::kw_protected)) {
      IsPublic = T.is(I, tok::kw_public);
      I += 2;
      continue;
    }
    const Index Parameters = parametersOf(T, I);
    const Index Function = Parameters != None ? bodyAfter(T, Parameters) : None;
    const Index End = Function != None ? T.next(Function) : endOfStatement(T, I);
    if (Parameters == None)
      Members.push_back({{I, End - 1}, IsPublic});
    I = End;
  }
  return Members;
}

llvm::SmallVector<StringRef> openMPWords(const Tokens &T, Index Begin) {
  llvm::SmallVector<StringRef> All;
  for (const Pragma &P : T.pragmasBefore(Begin)) {
    const char *const Start = T.preprocessor().getSourceManager().getCharacterData(P.Loc);
    const char *End = Start;
    for (bool Continued = false; *End != '\0' && (*End != '\n' || Continued); ++End)
      Continued = *End == '\\' || (Continued && *End == '\r');
    llvm::SmallVector<StringRef> Words;
    llvm::SplitString(StringRef(Start, End - Start), Words, " \t\r\n\"(),:[");
    if (llvm::is_contained(Words, "omp"))
      llvm::append_range(All, Words);
  }
  return All;
}

} // namespace debug_print::plugin
