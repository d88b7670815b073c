#include "add/Survey.h"

#include "analysis/Types.h"

#include "clang/Lex/Preprocessor.h"

namespace debug_print::plugin {
namespace {

bool isFrame(const Tokens &T, Index Open) {
  const Index Outer = T.parent(Open);
  return (T.is(Outer, tok::l_brace) && classifyBrace(T, Outer) == Brace::Class) ||
         (classifyBrace(T, Open) == Brace::Code && capturesOf(T, Open) != None);
}

// T f(int); and T f(); declare functions.
bool mayDeclareFunction(const Tokens &T, const Declarator &D) {
  const Index Open = D.Initializer.Begin;
  if (!T.is(Open, tok::l_paren))
    return false;
  const std::vector<Declarator> Parameters = parseParameters(T, Open);
  return Parameters.empty() ||
         (!T.is(Open + 1, tok::identifier) && !Parameters.front().Specifiers.empty() &&
          Parameters.front().Initializer.empty() &&
          !T.is(Parameters.front().Specifiers.End, tok::l_paren, tok::l_brace));
}

Variable classify(const Tokens &T, const Function &F, const Local &L) {
  const Index Open = T.parent(L.Decl.Specifiers.Begin);
  const Index Frame = frameOf(T, F, L.Decl.Name);
  if (!T.is(Open, tok::l_paren))
    return {L, mayDeclareFunction(T, L.Decl) ? Variable::Doubtful : Variable::InBlock, Frame};
  if (controlKeywordOf(T, Open) != None)
    return {L, T.is(Open - 1, tok::kw_catch) ? Variable::Doubtful : Variable::InHead, Frame};
  const Index Body = bodyAfter(T, Open);
  const bool HasBody =
      Open == F.Parameters || (isFrame(T, Body) && !T.is(Open - 1, tok::kw_decltype));
  return {L, HasBody ? Variable::Parameter : Variable::Doubtful, HasBody ? Body : Frame};
}

} // namespace

Index frameOf(const Tokens &T, const Function &F, Index I) {
  for (Index Open = T.parent(I); Open >= F.Body; Open = T.parent(Open)) {
    if (!T.is(Open, tok::l_brace))
      continue;
    if (Open == F.Body)
      return Open;
    if (classifyBrace(T, Open) == Brace::Class || T.is(Open - 1, tok::kw_requires) ||
        T.is(T.previous(Open) - 1, tok::kw_requires))
      return None;
    if (isFrame(T, Open))
      return Open;
  }
  return None;
}

std::vector<Variable> findVariables(const Tokens &T, const Function &F) {
  std::vector<Variable> All;
  for (Index I = F.Parameters; I < T.match(F.Body); ++I) {
    if (!T.is(I, tok::identifier) || T.is(I - 1, tok::period, tok::arrow, tok::coloncolon) ||
        !T.is(skipAttributes(T, I + 1), tok::equal, tok::l_paren, tok::l_brace, tok::l_square,
              tok::semi, tok::comma, tok::r_paren, tok::r_square, tok::colon, tok::kw_asm))
      continue;
    if (const std::optional<Local> Found = localDeclaredAt(T, I))
      All.push_back(classify(T, F, *Found));
  }
  return All;
}

bool isWrittenInFile(const Tokens &T, Index I) {
  return T.preprocessor().getSourceManager().getTopMacroCallerLoc(T.loc(I)).isFileID();
}

StringRef reasonNotToRead(const Tokens &T, const Variable &V) {
  const Declarator &D = V.Decl;
  const auto Has = [&](StringRef Word) {
    return mentions(T, D.Specifiers, Word) || mentions(T, {D.Range.Begin, D.Name}, Word);
  };
  if (V.Kind == Variable::Doubtful || V.Frame == None || D.IsPack)
    return "not a plain variable";
  if (!isWrittenInFile(T, D.Name))
    return "declared by a macro";
  if (hasCudaAttribute(T, D.Specifiers, "shared"))
    return "shared memory";
  if (D.IsReference ||
      mayHideReference(T, {skipAttributes(T, D.Specifiers.Begin), D.Specifiers.End}))
    return "a reference";
  if (Has("constexpr"))
    return "a constant";
  if (!isAutomatic(T, D) || Has("thread_local") || Has("__thread"))
    return "static";
  if (Has("register"))
    return "in a register";
  if (Has("volatile") && !D.IsPointer)
    return "volatile";
  if (variableLengthRank(T, D) != 0)
    return "of variable length";
  return "";
}

} // namespace debug_print::plugin
