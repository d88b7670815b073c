#include "analysis/Fills.h"

#include "clang/Lex/Preprocessor.h"

namespace debug_print::plugin {
namespace {

constexpr int MaxViews = 6;

// Whether the local at `Use` is the variable, or was made from it, as a partition of a tensor is.
bool isMadeFrom(const Tokens &T, Index Use, Index Name, int Steps = 0) {
  const std::optional<Local> L = lookUpLocal(T, Use);
  if (!L || L->Decl.Name <= Name || Steps == MaxViews)
    return L && L->Decl.Name == Name;
  // The variable counts as the whole of an argument, and not where its size is asked for.
  const Span Value = L->Decl.Initializer;
  for (Index I = Value.Begin; I < Value.End; ++I)
    if (!T.is(I - 1, tok::period, tok::arrow, tok::coloncolon) && !T.is(I + 1, tok::period) &&
        !T.is(I - 2, tok::kw_sizeof, tok::kw_decltype) && T.word(I) != T.word(Use) &&
        T.is(I, tok::identifier) && !L->Decl.IsBinding && isMadeFrom(T, I, Name, Steps + 1))
      return true;
  return false;
}

bool isLiteral(const Tokens &T, Span Subscript) {
  return Subscript.empty() || (Subscript.size() == 1 && T[Subscript.Begin].isLiteral());
}

// Whether the subscript gives the same value again after the wait, and does nothing else.
bool canRepeat(const Tokens &T, Span Subscript, const Wait &W) {
  for (Index I = Subscript.Begin; I < Subscript.End; ++I) {
    const std::optional<Local> L = lookUpLocal(T, I);
    if (isAssignment(T, I) || T.is(I, tok::plusplus, tok::minusminus, tok::comma) ||
        (T.is(I + 1, tok::l_paren) && !T.word(I).empty() && T.word(I) != "index") ||
        (L && W.Whole.Range.contains(L->Decl.Name)) ||
        (!T.word(I).empty() && llvm::any_of(T.occurrences(T.word(I), W.Whole.Range), [&](Index J) {
          return isAssignment(T, J + 1) || T.is(J + 1, tok::plusplus, tok::minusminus) ||
                 T.is(J - 1, tok::plusplus, tok::minusminus);
        })))
      return false;
  }
  return true;
}

// Whether a local that holds the barrier's address was set, from this subscript, just ahead of the wait.
bool isStillValid(const Tokens &T, Span Subscript, const Wait &W) {
  Wait Since = W;
  Since.Whole.Range.Begin = Subscript.End;
  const std::optional<Statement> Declaration = statementAt(T, Subscript.Begin);
  return Declaration && T.parent(Declaration->Range.Begin) == T.parent(W.Whole.Range.Begin) &&
         canRepeat(T, Subscript, Since);
}

} // namespace

bool mayBeInSharedMemory(const Tokens &T, const Declarator &D) {
  if (!T.preprocessor().getLangOpts().CUDA ||
      (!D.IsPointer && isAutomatic(T, D) && hasArithmeticType(T, D)))
    return false;
  const Span Function = outermostFunction(T, D.Name);
  return T.preprocessor().getLangOpts().CUDAIsDevice || Function.empty() ||
         hasCudaAttribute(T, Function, "global") || hasCudaAttribute(T, Function, "device");
}

Fills::Fills(const Tokens &T, Instructions &Code, const Declarator &Variable, Span Scope) : T(T) {
  if (!mayBeInSharedMemory(T, Variable))
    return;
  for (const Issued &I : Code.in(Scope)) {
    if (I.Kind != Issued::Copy)
      continue;
    const Address To = addressOf(T, I.Destination, Variable.Name);
    const bool IsBulk = T.word(I.At) != "memcpy_async";
    if (startsFrom(T, To, Variable.Name))
      All.push_back({To, addressOf(T, I.Barrier), IsBulk});
    else if (!To.Path.empty() && isMadeFrom(T, To.root(), Variable.Name))
      All.push_back({{}, addressOf(T, I.Barrier), IsBulk});
  }
}

// memcpy_async may also complete on a thread's own pipeline, with a block barrier to follow.
bool Fills::exist(llvm::ArrayRef<Wait> Waits) const {
  return llvm::any_of(All, [](const Fill &F) { return F.IsBulk; }) ||
         llvm::any_of(Waits, [&](const Wait &W) { return after(W).IsAwaited; });
}

Arrival Fills::after(const Wait &W) const {
  const Address Barrier = addressOf(T, W.Barrier);
  const auto IsOnIt = [&](const Fill &F) { return F.Barrier.Key == Barrier.Key; };
  if (W.Kind != Issued::Wait || Barrier.Path.empty() || llvm::none_of(All, IsOnIt))
    return {};
  if (!llvm::all_of(All, IsOnIt) ||
      llvm::any_of(All, [](const Fill &F) { return F.Destination.Path.empty(); }))
    return {true};

  // A struct's other fields may be written in any way.
  const bool IsPlain = llvm::all_of(All, [&](const Fill &F) {
    return T.find(F.Destination.Path, tok::period) == None &&
           T.find(F.Destination.Path, tok::arrow) == None;
  });
  if (llvm::all_of(All, [&](const Fill &F) {
        return isLiteral(T, F.Destination.Subscript) && isLiteral(T, F.Barrier.Subscript) &&
               textOf(T, F.Barrier.Subscript) == textOf(T, Barrier.Subscript);
      }))
    return {true, IsPlain};
  // Barriers that are told apart by constants alone have each their own job.
  if (isLiteral(T, Barrier.Subscript) && llvm::all_of(All, [&](const Fill &F) {
        return isLiteral(T, F.Barrier.Subscript) &&
               textOf(T, F.Barrier.Subscript) != textOf(T, Barrier.Subscript);
      }))
    return {};

  const bool IsStaged = llvm::all_of(All, [&](const Fill &F) {
    return T.is(F.Destination.root() + 1, tok::l_square) &&
           textOf(T, F.Destination.Subscript) == textOf(T, F.Barrier.Subscript);
  });
  if (IsStaged && !Barrier.Subscript.empty() &&
      (Barrier.IsRecalled ? isStillValid(T, Barrier.Subscript, W)
                          : canRepeat(T, Barrier.Subscript, W)))
    return {true, IsPlain, Barrier.Subscript};
  return {true};
}

std::set<std::string> barriersIn(const Tokens &T, Instructions &Code, const Local &Variable) {
  const Index Name = Variable.Decl.Name;
  std::set<std::string> Keys;
  if (!mayBeInSharedMemory(T, Variable.Decl))
    return Keys;
  for (const Issued &I : Code.in({Name + 1, Variable.ScopeEnd}))
    if (const Address A = I.usesMbarrier() ? addressOf(T, I.Barrier, Name) : Address();
        startsFrom(T, A, Name))
      Keys.insert(A.Key);
  return Keys;
}

} // namespace debug_print::plugin
