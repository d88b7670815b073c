#include "analysis/Callees.h"

#include "clang/Lex/Preprocessor.h"
#include "llvm/ADT/StringExtras.h"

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
    return Parameter.IsPointer || hasArithmeticType(T, Parameter) ? Passing::ReadOnly
                                                                  : Passing::ConstReference;
  return Parameter.IsReference ? Passing::Mutable : Passing::Copied;
}

} // namespace

bool isObserver(StringRef Method) {
  static constexpr StringRef Observers[] = {"size",  "empty",  "length", "capacity", "extent",
                                            "shape", "stride", "layout", "numel",    "dim",
                                            "sizes", "rows",   "cols",   "c_str",    "cbegin"};
  return llvm::is_contained(Observers, Method);
}

bool frees(StringRef Function) {
  static constexpr StringRef Verbs[] = {"free",    "dealloc", "deallocate", "realloc",
                                        "destroy", "delete",  "munmap"};
  static constexpr StringRef Questions[] = {"is", "has", "get", "num", "count", "find"};
  const std::string Name = llvm::convertToSnakeFromCamelCase(Function);
  llvm::SmallVector<StringRef> Words;
  llvm::SplitString(Name, Words, "_");
  // One letter may lead, as in xfree.
  const auto IsVerb = [](StringRef Word) {
    return llvm::is_contained(Verbs, Word) || llvm::is_contained(Verbs, Word.drop_front());
  };
  return llvm::any_of(Words, IsVerb) && !llvm::is_contained(Questions, Words.front());
}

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
  if (Function == "printf" || Function == "fprintf" || Function == "print_tensor" ||
      Function == "size")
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
  const std::vector<Index> &All = declarationsOf(Method);
  return !All.empty() &&
         llvm::all_of(All, [&](Index Paren) { return T.is(T.next(Paren), tok::kw_const); });
}

} // namespace debug_print::plugin
