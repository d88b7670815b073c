#include "Callees.h"

#include "clang/Lex/Preprocessor.h"

namespace debug_print::plugin {
namespace {

bool isOutsideCode(const Tokens &T, Index I) {
  const Index Open = T.parent(I);
  if (Open == None)
    return true;
  const Brace Kind = T.is(Open, tok::l_brace) ? classifyBrace(T, Open) : Brace::List;
  return Kind == Brace::Namespace || Kind == Brace::Class;
}

Passing passingAs(const Tokens &T, const Declarator &Parameter) {
  if (hasConstType(T, Parameter))
    return Passing::ReadOnly;
  return Parameter.IsReference ? Passing::Mutable : Passing::Copied;
}

} // namespace

const std::vector<Index> &Callees::declarationsOf(StringRef Name) {
  const auto [Entry, IsNew] = Known.try_emplace(Name);
  const clang::IdentifierInfo *Wanted = T.preprocessor().getIdentifierInfo(Name);
  for (Index I = 1; IsNew && I < T.end(); ++I) {
    if (T[I].getIdentifierInfo() != Wanted)
      continue;
    if (T.is(I + 1, tok::l_paren) && isOutsideCode(T, I) &&
        parametersOf(T, startOfDeclaration(T, I)) == I + 1)
      Entry->second.push_back(I + 1);
    else if (T.is(I + 1, tok::equal) && T.is(I + 2, tok::l_square) &&
             T.is(T.next(I + 2), tok::l_paren))
      Entry->second.push_back(T.next(I + 2)); // a named lambda
  }
  return Entry->second;
}

Passing Callees::passingOf(StringRef Function, size_t Position) {
  if (Function == "printf" || Function == "fprintf" || Function == "print_tensor")
    return Passing::ReadOnly;
  std::optional<Passing> Worst;
  for (const Index Paren : declarationsOf(Function)) {
    const std::vector<Declarator> Parameters = parseParameters(T, Paren);
    if (Parameters.empty() || (Position >= Parameters.size() && !Parameters.back().IsPack))
      continue;
    Worst = std::max(Worst.value_or(Passing::ReadOnly),
                     passingAs(T, Parameters[std::min(Position, Parameters.size() - 1)]));
  }
  return Worst.value_or(Passing::Mutable);
}

bool Callees::isConstMethod(StringRef Method) {
  static constexpr StringRef Observers[] = {"size",  "empty",  "length", "capacity", "extent",
                                            "shape", "stride", "layout", "numel",    "dim",
                                            "sizes", "rows",   "cols",   "c_str",    "cbegin"};
  if (llvm::is_contained(Observers, Method))
    return true;
  const std::vector<Index> &All = declarationsOf(Method);
  return !All.empty() &&
         llvm::all_of(All, [&](Index Paren) { return T.is(T.next(Paren), tok::kw_const); });
}

} // namespace debug_print::plugin
