#include "analysis/Callees.h"

#include "analysis/Types.h"

#include "clang/Lex/Preprocessor.h"
#include "llvm/ADT/StringExtras.h"

namespace debug_print::plugin {
namespace {

constexpr int MaxCallDepth = 4;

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
  return Parameter.IsReference ||
                 (!Parameter.IsPointer && mayHideReference(T, Parameter.Specifiers))
             ? Passing::Mutable
             : Passing::Copied;
}

bool soundsLikeFree(StringRef Function) {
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

bool isLibraryFree(StringRef Function) {
  static constexpr StringRef Functions[] = {
      "free",         "realloc",        "reallocarray",        "munmap",
      "cudaFree",     "cudaFreeAsync",  "cudaFreeHost",        "cuMemFree",
      "cuMemFree_v2", "cuMemFreeAsync", "cuMemFreeAsync_ptsz", "cuMemFreeHost"};
  return llvm::is_contained(Functions, Function);
}

bool isMember(const Tokens &T, Index Paren) {
  const Index Open = T.parent(Paren);
  return T.is(Open, tok::l_brace) && classifyBrace(T, Open) == Brace::Class;
}

bool isInSameFile(const Tokens &T, Index A, Index B) {
  const clang::SourceManager &SM = T.preprocessor().getSourceManager();
  return SM.getFileID(SM.getExpansionLoc(T.loc(A))) == SM.getFileID(SM.getExpansionLoc(T.loc(B)));
}

} // namespace

bool isObserver(StringRef Method) {
  static constexpr StringRef Observers[] = {"size",  "empty",  "length", "capacity", "extent",
                                            "shape", "stride", "layout", "numel",    "dim",
                                            "sizes", "rows",   "cols",   "c_str",    "cbegin"};
  return llvm::is_contained(Observers, Method);
}

const std::vector<Index> &Callees::declarationsOf(StringRef Name) {
  const auto [Entry, IsNew] = Known.try_emplace(Name);
  for (const Index I : IsNew ? T.occurrences(Name) : llvm::ArrayRef<Index>()) {
    if (T.is(I + 1, tok::l_paren) && isOutsideCode(T, I) &&
        parametersOf(T, startOfDeclaration(T, I)) == I + 1)
      Entry->second.push_back(I + 1);
    else if (T.is(I + 1, tok::equal) && T.is(I + 2, tok::l_square) &&
             T.is(T.next(I + 2), tok::l_paren))
      Entry->second.push_back(T.next(I + 2)); // a named lambda
  }
  return Entry->second;
}

Passing Callees::passingOf(Index Callee, size_t Position) {
  static constexpr StringRef Readers[] = {"printf", "fprintf", "print_tensor", "size"};
  const StringRef Function = T.word(Callee);
  if (llvm::is_contained(Readers, Function) &&
      llvm::none_of(declarationsOf(Function), [&](Index Paren) {
        return isInSameFile(T, Paren, Callee) && !isMember(T, Paren);
      }))
    return Passing::ReadOnly;
  // f<int&>(x)
  if (T.is(Callee + 1, tok::less) &&
      T.find({Callee, skipAngles(T, Callee + 1, Context::Type)}, tok::amp) != None)
    return Passing::Mutable;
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

bool Callees::takesReference(Index Callee, size_t Position) {
  const std::vector<Index> &All = declarationsOf(T.word(Callee));
  return !All.empty() && llvm::all_of(All, [&](Index Paren) {
    const std::vector<Declarator> Parameters = parseParameters(T, Paren);
    return !Parameters.empty() && (Position < Parameters.size() || Parameters.back().IsPack) &&
           Parameters[std::min(Position, Parameters.size() - 1)].IsReference;
  });
}

bool Callees::isConstMethod(StringRef Method) {
  const std::vector<Index> &All = declarationsOf(Method);
  return !All.empty() &&
         llvm::all_of(All, [&](Index Paren) { return T.is(T.next(Paren), tok::kw_const); });
}

bool Callees::isConstexpr(StringRef Name) {
  const std::vector<Index> &All = declarationsOf(Name);
  return !All.empty() && llvm::all_of(All, [&](Index Paren) {
    const Span Head{startOfDeclaration(T, Paren), Paren};
    return T.find(Head, tok::kw_constexpr) != None || T.find(Head, tok::kw_consteval) != None;
  });
}

bool Callees::isUsersOwn(StringRef Name, bool MayBeMember) {
  return llvm::any_of(declarationsOf(Name), [&](Index Paren) {
    return !T.isInSystemHeader(Paren) &&
           (isMember(T, Paren) ? MayBeMember : bodyAfter(T, Paren) != None);
  });
}

bool Callees::castsToRvalue(Index Callee) {
  const StringRef Name = T.word(Callee);
  if ((Name != "move" && Name != "forward") || T.is(Callee - 1, tok::period, tok::arrow))
    return false;
  if (T.is(Callee - 1, tok::coloncolon) && T.word(Callee - 2) == "std")
    return true;
  // Nothing deduces forward's type, unlike that of a layer's forward(x).
  if (Name == "forward" && !T.is(Callee + 1, tok::less))
    return false;
  const auto Casts = [&](Index Paren) { return T.is(Paren - 2, tok::ampamp); };
  const std::vector<Index> &All = declarationsOf(Name);
  return llvm::any_of(All, Casts) && llvm::none_of(All, [&](Index Paren) {
           return !Casts(Paren) && isInSameFile(T, Paren, Callee) &&
                  parseParameters(T, Paren).size() == 1;
         });
}

bool Callees::mayChangeObject(Index Method, Span Specifiers) {
  const bool IsCall = T.is(Method, tok::l_paren); // of the object itself
  std::vector<Index> Classes = classesNamedIn(T, Specifiers);
  if (!IsCall && Classes.empty())
    for (const Index Paren : declarationsOf(T.word(Method)))
      if (isMember(T, Paren) && isInSameFile(T, Paren, Method))
        Classes.push_back(T.parent(Paren));
  return llvm::any_of(Classes, [&](Index Body) {
    bool HasMutable = false;
    for (const Index I : T.occurrences(IsCall ? "operator" : T.word(Method), T.inside(Body))) {
      if (T.parent(I) != Body || !T.is(I + 1, tok::l_paren))
        continue;
      if (T.is(T.next(IsCall ? I + 3 : I + 1), tok::kw_const) ||
          T.find({startOfDeclaration(T, I), I}, tok::kw_static) != None)
        return false;
      HasMutable = true;
    }
    return HasMutable;
  });
}

Fate Callees::fateOf(const Argument &Given, int Depth) {
  if (T.is(Given.Paren - 1, tok::greatergreatergreater) && calleeOf(T, Given.Paren) != None)
    return Fate::Kept; // a kernel
  const Index Callee = calleeOf(T, Given.Paren);
  if (Callee == None)
    return T[Given.Paren - 1].isLiteral() ? Fate::Kept : Fate::Unknown;
  const StringRef Name = T.word(Callee);
  if (isLibraryFree(Name) && !T.is(Callee - 1, tok::period, tok::arrow) && !isUsersOwn(Name, false))
    return Given.Position == 0 ? Fate::Freed : Fate::Kept;
  std::optional<Fate> Worst;
  for (const Index Paren : declarationsOf(Name))
    if (bodyAfter(T, Paren) != None)
      Worst = std::max(Worst.value_or(Fate::Kept), fateInBody(Paren, Given.Position, Depth));
  const Fate Found = Worst.value_or(soundsLikeFree(Name) ? Fate::Named : Fate::Kept);
  return passingOf(Callee, Given.Position) == Passing::ReadOnly ? Found
                                                                : std::max(Found, Fate::Unknown);
}

Fate Callees::fateInBody(Index Parameters, size_t Position, int Depth) {
  if (Depth == MaxCallDepth)
    return Fate::Kept;
  const auto [Entry, IsNew] = Fates.try_emplace({Parameters, Position}, Fate::Kept);
  if (!IsNew)
    return Entry->second;
  const std::vector<Declarator> All = parseParameters(T, Parameters);
  if (Position >= All.size() || All[Position].Name == None)
    return Fate::Kept;
  const Declarator &D = All[Position];
  for (const Index I : T.occurrences(T.word(D.Name), T.inside(bodyAfter(T, Parameters)))) {
    const Path P = pathFrom(T, I, D.Indirection, hasArithmeticType(T, D));
    if (T.is(I - 1, tok::period, tok::arrow, tok::coloncolon) || P.Method != None)
      continue;
    const std::optional<Argument> Given = P.leadsToElements() ? argumentOf(T, P) : std::nullopt;
    if (isDeleted(T, P))
      Entry->second = Fate::Likely;
    else if (Given)
      Entry->second = std::max(Entry->second, std::min(fateOf(*Given, Depth + 1), Fate::Likely));
  }
  return Entry->second;
}

} // namespace debug_print::plugin
