#include "add/Sweep.h"

#include "add/Assignments.h"
#include "analysis/Effects.h"
#include "plan/Kernels.h"

#include "debug_print/detail/abi/host_calls.h"
#include "clang/Lex/Preprocessor.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/Support/FormatVariadic.h"

using llvm::formatv;

namespace debug_print::plugin {
namespace {

bool spellsInfinity(const Tokens &T, Span Value) {
  return llvm::any_of(llvm::seq(Value.Begin, Value.End), [&](Index I) {
    const std::string Word = StringRef(T.spelling({I, I + 1})).lower();
    return StringRef(Word).starts_with("__builtin_inf") || Word == "infinity" ||
           StringRef(Word).starts_with("__builtin_huge_val") ||
           llvm::is_contained({"0x7f800000", "0xff800000", "0x7ff0000000000000"},
                              StringRef(Word).rtrim("ul"));
  });
}

struct Site {
  std::string Name;
  Index Home;  // gives the line
  Span Source; // whose operands are shown first
  unsigned Flags;
  const Variable *Itself = nullptr;
};

class Sweeper {
public:
  Sweeper(Unit &U, const Function &F, std::vector<const Pattern *> Patterns)
      : U(U), T(U.T), SM(T.preprocessor().getSourceManager()), F(F), Patterns(std::move(Patterns)),
        Variables(findVariables(T, F)), W(U, InFiles),
        HasJumps(mentions(T, T.inside(F.Body), "goto")) {}

  void run() {
    if (mentions(T, {startOfDeclaration(T, F.Parameters), F.Body}, "naked"))
      return;
    findRepeatedText();
    for (const Index I : T.afterPragmas(T.inside(F.Body))) {
      if (isBoundByPragma(T, I))
        Forbidden.push_back({I, endOfStatement(T, I)});
      else if (!openMPWords(T, I).empty())
        Parallel.push_back({I, endOfStatement(T, I)});
    }
    for (const Variable &V : Variables) {
      ByName[T.word(V.Decl.Name)].push_back(&V);
      if (reasonNotToRead(T, V).empty() && matches(V.Decl.Name, false))
        Watched.emplace(&V, V.startsWithValue() ? Span{V.Decl.Range.End, V.ScopeEnd} : Span());
    }
    for (const Variable &V : Variables)
      noteCallsThatWrite(V);
    size_t Next = 0;
    for (Index I = F.Parameters; I < T.match(F.Body); ++I) {
      for (; Next < Variables.size() && Variables[Next].Decl.Name <= I; ++Next)
        enter(Variables[Next]);
      if (T.is(I, tok::semi) && T.is(T.parent(I), tok::l_brace))
        visitStatementEndingAt(I);
      else if (Declared.count(I) != 0)
        visitBody(I);
    }
  }

  std::vector<Index> Homes;

private:
  bool matches(Index Name, bool AsSite) const {
    return llvm::any_of(Patterns, [&](const Pattern *P) {
      return (!AsSite || P->Place.Line == 0 || P->Place.Line == lineOf(T, Name)) &&
             matchesGlob(P->Name, T.word(Name));
    });
  }

  bool isAnnotated(const Variable &V) const { return U.Annotated.count(V.Decl.Name) != 0; }

  // The variable that a name means at a place.
  const Variable *lookUp(StringRef Name, Index At) const {
    const auto Found = ByName.find(Name);
    if (Found != ByName.end())
      for (const Variable *V : llvm::reverse(Found->second))
        if (V->Decl.Name <= At && At < V->ScopeEnd)
          return V;
    return nullptr;
  }

  // A lambda would have to capture the variable, and OpenMP may give a thread a copy with no value.
  bool canRead(const Variable &V, Index At) const {
    const auto Found = Watched.find(&V);
    return Found != Watched.end() && Found->second.contains(At) &&
           lookUp(T.word(V.Decl.Name), At) == &V && V.Frame == frameOf(T, F, At) &&
           llvm::none_of(Parallel, [&](Span S) { return S.contains(At) && V.Decl.Name < S.Begin; });
  }

  void noteCallsThatWrite(const Variable &V) {
    if (Watched.count(&V) == 0 || !V.startsWithValue() || V.Decl.IsPointer || isAnnotated(V) ||
        T.find(V.Decl.Specifiers, tok::kw_const) != None ||
        mentions(T, V.Decl.Specifiers, "vector")) // each push_back would scan it all
      return;
    const Span Scope{V.Kind == Variable::Parameter ? V.Frame : V.Decl.Range.End, V.ScopeEnd};
    for (const Effect &E : findEffects(T, U.Functions, V.Decl, Scope))
      if (const std::optional<Statement> S = statementAt(T, E.At); S && E.Kind == Effect::Write)
        WrittenBy[S->Range.Begin].insert(&V);
  }

  void enter(const Variable &V) {
    if (Watched.count(&V) == 0)
      return;
    InScope.push_back(&V);
    if (!V.startsWithValue() || V.Kind == Variable::InHead || isAnnotated(V) ||
        !matches(V.Decl.Name, true))
      return;
    const Span Value = V.Kind == Variable::Parameter ? Span() : V.Decl.Initializer;
    const Site Init{T.word(V.Decl.Name).str(), V.Decl.Name, Value,
                    spellsInfinity(T, Value) ? detail::spells_infinity : 0U, &V};
    if (V.Kind == Variable::InBlock)
      Declared[statementAt(T, V.Decl.Name)->Range.last()].push_back(Init);
    // A member's initializer may have moved from it.
    else if (V.Decl.IsPointer || hasArithmeticType(T, V.Decl) ||
             T.find({T.next(T.parent(V.Decl.Specifiers.Begin)), V.Frame}, tok::colon) == None)
      Declared[V.Frame].push_back(Init);
  }

  void visitBody(Index Open) {
    const std::optional<Place> At = W.places().entryOf(Open);
    for (const Site &Init : Declared[Open])
      if (At && isAllowed(Open))
        add({*At,
             Role::Leading,
             {Open, T.next(Open) + 1},
             call(Init, Init.Name, Open + 1) + ";",
             Init.Home,
             "sweep"});
  }

  // Text that a macro repeats could need other names in each of its uses.
  void findRepeatedText() {
    llvm::DenseMap<SourceLocation, Index> First;
    for (const Index I : llvm::seq(F.Body, T.match(F.Body)))
      if (T.is(I, tok::semi, tok::l_brace) && T.loc(I).isMacroID() && isWrittenInFile(T, I))
        if (const auto [Entry, IsNew] = First.try_emplace(SM.getFileLoc(T.loc(I)), I); !IsNew) {
          Repeated.insert(I);
          Repeated.insert(Entry->second);
        }
  }

  bool isAllowed(Index I) const {
    return !Repeated.contains(I) && llvm::none_of(Forbidden, [&](Span S) { return S.contains(I); });
  }

  void visitStatementEndingAt(Index Semi) {
    llvm::erase_if(InScope, [&](const Variable *V) { return V->ScopeEnd <= Semi; });
    const std::optional<Statement> S = statementAt(T, Semi);
    if (!S || S->Range.last() != Semi || frameOf(T, F, Semi) == None || !isAllowed(Semi))
      return;
    // A type or a function of its name would hide a variable.
    if (T.is(S->Range.Begin, tok::kw_using, tok::kw_typedef, tok::kw_enum, tok::kw_namespace))
      for (const Index I : llvm::seq(S->Range.Begin, Semi))
        if (T.is(I + 1, tok::semi, tok::equal, tok::comma, tok::r_brace))
          Watched.erase(lookUp(T.word(I), I));
    for (const Site &Init : Declared[Semi])
      if (S->InBlock &&
          findEffects(T, U.Functions, Init.Itself->Decl, {Init.Itself->Decl.Range.End, Semi})
              .empty())
        checkAfter(*S, Init);
    const std::optional<Assignment> A = assignmentIn(T, *S);
    if (A)
      visitAssignment(*S, *A);
    const bool IsCall = T.is(Semi - 1, tok::r_paren) && !leavesFunction(T, *S) &&
                        declarationAround(T, Semi).empty() &&
                        !T.is(S->Range.Begin, tok::kw_do, tok::kw_for, tok::kw_while, tok::kw_if);
    for (const Variable *V : WrittenBy[S->Range.Begin])
      if (IsCall && !yieldsValue(T, *S) && (!A || T.word(A->Root) != T.word(V->Decl.Name)) &&
          isOnWantedLine(S->Range.Begin) && T.pragmasBefore(S->Range.Begin).empty())
        checkAfter(*S,
                   {T.word(V->Decl.Name).str(), S->Range.Begin, S->Range, detail::after_write, V});
  }

  bool isOnWantedLine(Index I) const {
    return llvm::any_of(Patterns, [&](const Pattern *P) {
      return P->Place.Line == 0 || P->Place.Line == lineOf(T, I);
    });
  }

  void visitAssignment(const Statement &S, const Assignment &A) {
    const Variable *const V =
        T.is(A.Root - 1, tok::arrow) ? nullptr : lookUp(T.word(A.Root), A.Root);
    const bool IsWhole = V != nullptr && A.Target.size() == 1 && !A.Stores;
    if (const auto Found = Watched.find(V); IsWhole && Found != Watched.end())
      noteFirstValue(*V, Found->second, S);
    if (A.Root == None || !matches(A.Root, true) || (IsWhole && isAnnotated(*V)) ||
        (V != nullptr && mentions(T, V->Decl.Specifiers, "register")) ||
        !T.pragmasBefore(S.Range.Begin).empty())
      return;
    const unsigned Flags =
        detail::after_write | (spellsInfinity(T, A.Value) ? detail::spells_infinity : 0U);
    if (V != nullptr && !A.Stores && !V->Decl.IsPointer && mayRunOnDevice(T, A.Root) &&
        (IsWhole || V->Decl.Indirection > 0) && canRead(*V, A.Root))
      if (const std::optional<Statement> Loop = summingLoop(T, *V, S);
          Loop && canRead(*V, Loop->Range.Begin)) {
        const Site Sum{T.word(A.Root).str(), startOfTerms(T, *V, *Loop), S.Range, Flags, V};
        if (Summed.contains({V, Loop->Range.Begin}) || checkAfter(*Loop, Sum)) {
          Summed.insert({V, Loop->Range.Begin});
          return;
        }
      }
    const std::optional<Place> At = W.places().before(S.Range.Begin);
    if (!At || !isWrittenInFile(T, S.Range.last()))
      return;
    // What a call stores is named by its own text.
    const Site Write{W.places().text(A.Stores ? A.Value : A.Target, *At), S.Range.Begin, S.Range,
                     Flags, IsWhole ? V : nullptr};
    if (A.Stores)
      checkArgument(A.Value, Write);
    else if (A.Value.empty())
      checkAfter(S, Write);
    else
      checkResult(S, Write);
  }

  // From a plain assignment to the end of its block, unless a jump could land between.
  void noteFirstValue(const Variable &V, Span &Known, const Statement &S) const {
    const Span Rest{S.Range.last(), T.match(T.parent(S.Range.Begin))};
    if (!Known.contains(S.Range.Begin) && S.InBlock && T.is(S.Range.Begin + 1, tok::equal) &&
        !HasJumps && !mentions(T, Rest, "case") && !mentions(T, Rest, "default") &&
        V.Frame == frameOf(T, F, S.Range.Begin))
      Known = Rest;
  }

  // Reads the variable after a statement.
  bool checkAfter(const Statement &S, const Site &What) {
    // A name that the statement declares is not in scope at its end.
    const Index Last = S.Range.last();
    if (What.Itself == nullptr || !canRead(*What.Itself, Last) ||
        !W.places().after(Last).has_value() || (!S.InBlock && !W.places().around(S.Range)))
      return false;
    const bool IsLoop = isLoop(T, S);
    const std::string Text = call(What, What.Name, IsLoop ? S.Range.Begin : Last);
    return !isCompiledHere(Last) || W.addAfter(S, What.Itself->Decl.Name, "sweep",
                                               [&](const Place &) { return Text + ";"; });
  }

  // { const auto v = (target = value, keep{}); CALL(v); }
  void checkResult(const Statement &S, const Site &What) {
    const Span Expression{S.Range.Begin, S.Range.last()};
    const std::optional<Extent> Outer = W.places().around(S.Range);
    const std::optional<Extent> Inner = W.places().around(Expression);
    if (!Outer || !Inner)
      return;
    const std::string Name = "debug_print_value_" + W.step(Inner->Begin);
    const std::string Text = call(What, Name, S.Range.last());
    add({Outer->Begin, Role::Opening, S.Range, "{", What.Home, "sweep"});
    add({Inner->Begin, Role::Leading, Expression, "const auto " + Name + " = (", What.Home,
         "sweep"});
    add({Inner->End, Role::Trailing, Expression, ", " + injected("keep()); ") + Text, What.Home,
         "sweep"});
    add({Outer->End, Role::Closing, S.Range, "}", What.Home, "sweep"});
  }

  // store(address, passing<...>(names..., value))
  void checkArgument(Span Value, const Site &What) {
    const std::optional<Extent> Both = W.places().around(Value);
    if (!Both || Value.size() == 1)
      return;
    const Parts Text = partsOf(What, Value.Begin);
    add({Both->Begin, Role::Leading, Value,
         formatv("({0}<{1}>({2}, ", injected("passing"), Text.Facts, Text.Literals), What.Home,
         "sweep"});
    add({Both->End, Role::Trailing, Value, Text.Others + "))", What.Home, "sweep"});
  }

  // Each pass leaves out the code of the other side, but the host's lists all the sites.
  bool isCompiledHere(Index I) const {
    if (T.preprocessor().getLangOpts().CUDAIsDevice)
      return mayRunOnDevice(T, I);
    const Span Head{startOfDeclaration(T, F.Parameters), F.Body};
    return hasCudaAttribute(T, Head, "host") ||
           !(hasCudaAttribute(T, Head, "global") || hasCudaAttribute(T, Head, "device"));
  }

  void add(const Insertion &New) {
    if (isCompiledHere(std::max(New.Owner, F.Body + 1)))
      U.Changes.insert(New);
  }

  // The statement's operands, then the variables that were declared last.
  std::vector<const Variable *> surroundingsOf(const Site &What, Index At) const {
    std::vector<const Variable *> Chosen;
    const auto Consider = [&](const Variable *V) {
      if (V != nullptr && V != What.Itself && V->Decl.Indirection == 0 &&
          Chosen.size() < detail::values_beside::capacity && !llvm::is_contained(Chosen, V) &&
          canRead(*V, At))
        Chosen.push_back(V);
    };
    for (const Index I : llvm::seq(What.Source.Begin, What.Source.End))
      if (!T.is(I - 1, tok::period, tok::arrow))
        Consider(lookUp(T.word(I), I));
    for (const Variable *V : llvm::reverse(InScope))
      Consider(V);
    return Chosen;
  }

  struct Parts {
    std::string Id;
    std::string Facts;
    std::string Literals;
    std::string Others;
  };

  // Also lists the site.
  Parts partsOf(const Site &What, Index At) {
    const clang::Preprocessor &PP = T.preprocessor();
    const clang::PresumedLoc Where = SM.getPresumedLoc(SM.getFileLoc(T.loc(What.Home)));
    llvm::SmallString<128> File(Where.getFilename());
    clang::Preprocessor::processPathForFileMacro(File, PP.getLangOpts(), PP.getTargetInfo());
    const std::string Text = What.Name + '\0' + File.str().str();
    const std::string Id =
        formatv("{0:x}ULL", detail::hash_site(Text.c_str(), Text.size() + 1, Where.getLine(),
                                              Where.getColumn()));
    U.Sites.insert(formatv("{{{{{0}, {{{1}, {2}}, {3}}, nullptr}", Id, quote(Text), Text.size(),
                           Where.getLine()));
    const bool IsKnownInteger = What.Itself != nullptr && isInteger(What.Itself->Decl);
    U.MayPrintStructs |= What.Itself != nullptr && !What.Itself->Decl.IsPointer &&
                         !hasArithmeticType(T, What.Itself->Decl);
    Homes.push_back(std::max(What.Home, F.Body + 1));
    std::string Names(1, detail::schema_beside);
    std::string Others;
    for (const Variable *V :
         IsKnownInteger ? std::vector<const Variable *>() : surroundingsOf(What, At)) {
      Names += (Others.empty() ? "" : std::string(1, '\0')) + T.word(V->Decl.Name).str();
      Others += ", " + T.word(V->Decl.Name).str();
    }
    return {Id, formatv("{0}, {1}, {2}", Id, Where.getLine(), What.Flags),
            quote(Text) + ", " + quote(Names), Others};
  }

  bool isInteger(const Declarator &D) const {
    return D.IsPointer || (hasArithmeticType(T, D) && !mentions(T, D.Specifiers, "float") &&
                           !mentions(T, D.Specifiers, "double") &&
                           !T.is(D.Specifiers.last(), tok::kw__Float16, tok::kw___bf16));
  }

  // An expression with no comma outside parentheses, so that it can stand in a macro's argument.
  std::string call(const Site &What, StringRef Value, Index At) {
    const Parts Text = partsOf(What, At);
    return formatv("static_cast<void>({0}<{1}>({2}) && ({3}<{4}>({5}, {2}{6}), true))",
                   injected("is_suspect"), Text.Id, Value, injected("report"), Text.Facts,
                   Text.Literals, Text.Others);
  }

  Unit &U;
  const Tokens &T;
  const clang::SourceManager &SM;
  const Function &F;
  std::vector<const Pattern *> Patterns;
  std::vector<Variable> Variables;
  Annotation InFiles; // it stands nowhere, so no macro's definition is changed
  Writer W;
  bool HasJumps;
  llvm::DenseSet<Index> Repeated;
  std::vector<Span> Forbidden;
  std::vector<Span> Parallel;
  llvm::StringMap<std::vector<const Variable *>> ByName;
  std::map<const Variable *, Span> Watched; // each with where it is known to have a value
  std::vector<const Variable *> InScope;
  std::map<Index, std::vector<Site>> Declared;           // by a semicolon, or by a body's brace
  std::map<Index, std::set<const Variable *>> WrittenBy; // by a statement's first token
  llvm::DenseSet<std::pair<const Variable *, Index>> Summed;
};

} // namespace

std::vector<Index> sweep(Unit &U, llvm::ArrayRef<Pattern> Patterns) {
  if (llvm::none_of(Patterns, std::mem_fn(&Pattern::sweeps)))
    return {};
  const Tokens &T = U.T;
  const clang::SourceManager &SM = T.preprocessor().getSourceManager();
  const std::vector<Function> Functions = findFunctions(T);
  // One text may define several, through a macro or a header that is included twice.
  const auto TextOf = [&](const Function &F) {
    const auto [File, Offset] = SM.getDecomposedLoc(SM.getFileLoc(T.loc(F.Body)));
    return std::pair(SM.getFileEntryForID(File), Offset);
  };
  llvm::DenseMap<std::pair<const clang::FileEntry *, unsigned>, unsigned> Uses;
  for (const Function &F : Functions)
    ++Uses[TextOf(F)];

  std::vector<Index> Homes;
  for (const Function &F : Functions) {
    std::vector<const Pattern *> Selecting;
    for (const Pattern &P : Patterns)
      if (P.sweeps() && selects(P.Place, T, F))
        Selecting.push_back(&P);
    if (Selecting.empty() || Uses[TextOf(F)] > 1)
      continue;
    Sweeper One(U, F, std::move(Selecting));
    One.run();
    llvm::append_range(Homes, One.Homes);
  }
  return Homes;
}

} // namespace debug_print::plugin
