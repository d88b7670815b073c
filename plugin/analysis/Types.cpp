#include "analysis/Types.h"

#include "clang/Lex/Preprocessor.h"

namespace debug_print::plugin {
namespace {

constexpr int MaxAliasDepth = 4;

// The type that `using Name = ...;` or `typedef ... Name;` gives the name at `I`.
Span aliasedType(const Tokens &T, Index I) {
  if (T.is(I - 1, tok::kw_using) && T.is(I + 1, tok::equal))
    return {I + 2, endOfStatement(T, I) - 1};
  const Index Start = T.is(I + 1, tok::semi) ? startOfDeclaration(T, I) : None;
  return T.is(Start, tok::kw_typedef) ? Span{Start + 1, I} : Span();
}

// Whether a name that is declared at `I` can be used without a qualifier.
bool isVisibleAt(const Tokens &T, Index I, Index Use) {
  const Index Open = T.parent(I);
  return Open == None || T.match(Open) > Use ||
         (T.is(Open, tok::l_brace) && classifyBrace(T, Open) == Brace::Namespace);
}

bool mayBeReference(const Tokens &T, Span Type, int Depth) {
  Index Name = None;
  for (Index I = Type.Begin; I < Type.End; I = nextOutsideAngles(T, I, Context::Type)) {
    if (T.is(I, tok::kw_const, tok::star))
      return false;
    if (T.is(I, tok::amp, tok::kw_decltype))
      return true;
    Name = T.is(I, tok::identifier) ? I : Name;
  }
  // Every trait has a member of this name, and hardly any gives a reference.
  if (Name == None || Depth == MaxAliasDepth || (Depth > 0 && T.word(Name) == "type"))
    return false;
  return llvm::any_of(T.occurrences(T.word(Name), {1, Name}), [&](Index I) {
    const Span Aliased = aliasedType(T, I);
    // An alias of decltype(...) is mostly that of a value, unless it is the user's own.
    return !Aliased.empty() && (T.is(Name - 1, tok::coloncolon) || isVisibleAt(T, I, Name)) &&
           (T.find(Aliased, tok::kw_decltype) == None || T.parent(I) == T.parent(Name) ||
            T.parent(I) == None) &&
           mayBeReference(T, Aliased, Depth + 1);
  });
}

bool hasPackedAttribute(const Tokens &T, Span S) {
  return mentions(T, S, "__packed__") || llvm::any_of(T.occurrences("packed", S), [&](Index I) {
           return T.is(T.parent(T.parent(I)) - 1, tok::kw___attribute) || isInAttribute(T, I);
         });
}

// Whether the nearest #pragma pack in its file sets an alignment.
bool isUnderPackPragma(const Tokens &T, Index Body) {
  const clang::SourceManager &SM = T.preprocessor().getSourceManager();
  const auto [File, Offset] = SM.getDecomposedExpansionLoc(T.loc(Body));
  const StringRef Before = SM.getBufferData(File).take_front(Offset);
  const size_t Last = Before.rfind("pragma pack");
  return Last != StringRef::npos &&
         Before.drop_front(Last).split(')').first.find_first_of("1248") != StringRef::npos;
}

// `Field` is one of the class with this body.
unsigned quirksIn(const Tokens &T, Index Body, const Declarator &Field) {
  const auto Has = [&](tok::TokenKind Kind) { return T.find(Field.Specifiers, Kind) != None; };
  if (Has(tok::kw_static))
    return Has(tok::kw_constexpr) || Has(tok::kw_inline) || Field.Initializer.empty() ? 0U
                                                                                      : Undefined;
  const Span Head{startOfDeclaration(T, Body), Body};
  const Span Tail{T.next(Body), skipAttributes(T, T.next(Body))};
  const bool IsPacked = !T.isInSystemHeader(Body) &&
                        (hasPackedAttribute(T, Head) || hasPackedAttribute(T, Tail) ||
                         hasPackedAttribute(T, {Field.Specifiers.Begin, Field.Range.End}) ||
                         isUnderPackPragma(T, Body));
  return (Field.IsBitField ? BitField : 0U) | (IsPacked ? Packed : 0U);
}

// The classes of the variable that a binding is initialized from; else all of the user's.
std::vector<Index> classesBoundBy(const Tokens &T, const Declarator &Binding) {
  const Span Value = Binding.Initializer;
  const std::optional<Local> Source =
      Value.size() == 2 ? lookUpLocal(T, Value.last()) : std::nullopt;
  std::vector<Index> Bodies;
  if (Source && T.is(Value.Begin, tok::equal))
    Bodies = classesNamedIn(T, Source->Decl.Specifiers);
  else if (T.is(Value.last(), tok::r_brace))
    Bodies = classesNamedIn(T, Value);
  if (!Bodies.empty())
    return Bodies;
  for (const StringRef Key : {"struct", "class"})
    for (const Index I : T.occurrences(Key, {1, Binding.Name}))
      if (classBodyAfter(T, I) != None && !T.isInSystemHeader(I))
        Bodies.push_back(classBodyAfter(T, I));
  return Bodies;
}

} // namespace

bool mayHideReference(const Tokens &T, Span Specifiers) {
  const auto [Entry, IsNew] = T.memo().HiddenReferences.try_emplace(Specifiers.Begin);
  if (IsNew)
    Entry->second = mayBeReference(T, Specifiers, 0);
  return Entry->second;
}

std::vector<Index> classesNamedIn(const Tokens &T, Span S) {
  std::vector<Index> Bodies;
  for (Index Name = S.Begin; Name < S.End; Name = nextOutsideAngles(T, Name, Context::Type)) {
    if (!T.is(Name, tok::identifier) || T.is(Name + 1, tok::coloncolon))
      continue;
    const auto [Entry, IsNew] = T.memo().ClassBodies.try_emplace(T.word(Name));
    for (const Index I : IsNew ? T.occurrences(T.word(Name)) : llvm::ArrayRef<Index>())
      if (const Index Key = startOfAttributes(T, I) - 1;
          T.is(Key, tok::kw_struct, tok::kw_class, tok::kw_union) && classBodyAfter(T, Key) != None)
        Entry->second.push_back(classBodyAfter(T, Key));
    llvm::append_range(Bodies, Entry->second);
  }
  return Bodies;
}

std::vector<Declarator> fieldsOf(const Tokens &T, Index Body) {
  std::vector<Declarator> Fields;
  for (const Member &M : membersOf(T, Body))
    for (const Declarator &D : parseDeclaration(T, M.Range))
      if (D.Name != None && T.find(D.Specifiers, tok::kw_static) == None)
        Fields.push_back(D);
  return Fields;
}

bool holdsReference(const Tokens &T, Span S) {
  return llvm::any_of(classesNamedIn(T, S), [&](Index Body) {
    return llvm::any_of(fieldsOf(T, Body),
                        [&](const Declarator &D) { return D.IsReference && !hasConstType(T, D); });
  });
}

unsigned quirksOf(const Tokens &T, StringRef Member) {
  const auto [Entry, IsNew] = T.memo().FieldQuirks.try_emplace(Member);
  for (const Index I : IsNew ? T.occurrences(Member) : llvm::ArrayRef<Index>()) {
    const Index Body = T.parent(I);
    if (!T.is(Body, tok::l_brace) || T.is(I + 1, tok::l_paren) ||
        classifyBrace(T, Body) != Brace::Class)
      continue;
    for (const Declarator &D :
         parseDeclaration(T, {startOfDeclaration(T, I), endOfStatement(T, I) - 1}))
      Entry->second |= D.Name == I ? quirksIn(T, Body, D) : 0;
  }
  return Entry->second;
}

bool bindsQuirkyField(const Tokens &T, const Declarator &Binding) {
  if (!Binding.IsBinding)
    return false;
  const std::vector<Span> Names = splitAtCommas(T, T.inside(T.parent(Binding.Name)), Context::Type);
  const auto Position = static_cast<size_t>(
      llvm::find_if(Names, [&](Span S) { return S.contains(Binding.Name); }) - Names.begin());
  return llvm::any_of(classesBoundBy(T, Binding), [&](Index Body) {
    const std::vector<Declarator> Fields = fieldsOf(T, Body);
    return Fields.size() == Names.size() && quirksIn(T, Body, Fields[Position]) != 0;
  });
}

} // namespace debug_print::plugin
