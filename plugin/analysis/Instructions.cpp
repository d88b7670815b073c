#include "analysis/Instructions.h"

#include "analysis/Addresses.h"
#include "analysis/Uses.h"

#include "clang/Lex/LiteralSupport.h"
#include "clang/Lex/Preprocessor.h"
#include "llvm/ADT/StringExtras.h"

namespace debug_print::plugin {
namespace {

constexpr int MaxDepth = 4;

struct Assembly {
  std::string Text;
  std::vector<Span> Operands;

  // The expression behind %3 or [%3].
  Span operand(StringRef Word) const {
    size_t Number = 0;
    Word = Word.trim(" \t\n[]");
    return Word.consume_front("%") && !Word.getAsInteger(10, Number) && Number < Operands.size()
               ? Operands[Number]
               : Span();
  }
};

Assembly assemblyAt(const Tokens &T, Index Keyword) {
  Index Paren = Keyword + 1;
  while (!T.word(Paren).empty())
    ++Paren;
  if (!T.is(Paren, tok::l_paren) || !T.is(Paren + 1, tok::string_literal))
    return {};
  std::vector<clang::Token> Pieces;
  Index I = Paren + 1;
  for (; T.is(I, tok::string_literal); ++I)
    Pieces.push_back(T[I]);
  const clang::Preprocessor &PP = T.preprocessor();
  Assembly A;
  A.Text = clang::StringLiteralParser(Pieces, PP.getSourceManager(), PP.getLangOpts(),
                                      PP.getTargetInfo())
               .GetString();
  for (; I < T.match(Paren); I = T.next(I))
    if (T.is(I, tok::l_paren))
      A.Operands.push_back(T.inside(I));
  return A;
}

std::optional<Issued> parseInstruction(const Assembly &A, StringRef Text) {
  // Labels, braces and a predicate may lead.
  size_t Start = StringRef::npos;
  for (const StringRef Opcode : {"mbarrier.", "cp.async.bulk", "bar.", "barrier."})
    Start = std::min(Start, Text.find(Opcode));
  if (Start == StringRef::npos)
    return std::nullopt;
  const auto [Opcode, Rest] = llvm::getToken(Text.substr(Start), " \t\n[");
  const auto [First, AfterFirst] = Rest.substr(Rest.find('[')).split(']');
  if (Opcode.starts_with("cp.")) {
    if (!Opcode.contains("mbarrier::complete_tx"))
      return std::nullopt;
    return Issued{Issued::Copy,
                  None,
                  A.operand(Rest.rsplit('[').second.split(']').first),
                  {},
                  A.operand(First)};
  }
  if (Opcode.starts_with("mbarrier.")) {
    if (!Opcode.contains("_wait"))
      return Issued{Issued::Touch, None, A.operand(First)};
    const StringRef Phase = AfterFirst.split(',').second.split(',').first;
    return Issued{StringRef(A.Text).contains("bra") ? Issued::Wait : Issued::Poll, None,
                  A.operand(First), Opcode.contains(".parity") ? A.operand(Phase) : Span()};
  }
  if (Opcode.contains(".warp") || Opcode.contains(".cluster") ||
      !(Opcode.contains(".sync") || Opcode.contains(".red")))
    return std::nullopt;
  // bar.red has a result ahead of its number, and a predicate at the end.
  const bool Reduces = Opcode.contains(".red");
  const StringRef Operands = Reduces ? Rest.split(',').second : Rest;
  const StringRef Number = Operands.split(',').first;
  unsigned Literal = 0;
  const bool IsNamed = Operands.count(',') > (Reduces ? 1U : 0U) ||
                       (llvm::to_integer(Number.trim(), Literal) && Literal != 0);
  return Issued{IsNamed ? Issued::NamedBarrier : Issued::BlockBarrier, None, A.operand(Number)};
}

struct Call {
  Index Callee;
  StringRef Name;
  Span Object; // of a member call
  std::vector<Span> Arguments;

  Call(const Tokens &T, Index Paren)
      : Callee(calleeOf(T, Paren)), Name(T.word(Callee)),
        Arguments(splitAtCommas(T, T.inside(Paren), Context::Expression)) {
    const Index Access = Callee - (T.is(Callee - 1, tok::kw_template) ? 2 : 1);
    if (T.is(Access, tok::period, tok::arrow))
      Object = {startOfPostfix(T, Access - 1), Access};
  }

  Span argument(size_t Position) const {
    return Position < Arguments.size() ? Arguments[Position] : Span();
  }
};

// The interfaces of CUDA, libcu++ and CUTLASS, whose instructions lie too deep to be traced.
std::optional<Issued> libraryCall(const Tokens &T, const Call &C) {
  const size_t Count = C.Arguments.size();
  if (llvm::is_contained({"consumer_wait", "producer_acquire", "pipeline_consumer_wait_prior"},
                         C.Name))
    return Issued{Issued::PipelineWait, C.Callee, C.Object.empty() ? C.argument(0) : C.Object};
  if (C.Name.starts_with("memcpy_async") && Count >= 4)
    return Issued{Issued::Copy, C.Callee, C.Arguments.back(), {}, C.Arguments[Count - 4]};
  if (C.Name == "copy" && Count == 3 && T.is(C.Arguments[0].last(), tok::r_paren)) {
    if (const Call With(T, T.match(C.Arguments[0].last())); With.Name == "with")
      return Issued{Issued::Copy, C.Callee, With.argument(0), {}, C.Arguments[2]};
  }
  if (C.Name.starts_with("__mbarrier_") || C.Name.starts_with("__nvvm_mbarrier_"))
    return Issued{C.Name.contains("_wait") ? Issued::Poll : Issued::Touch, C.Callee, C.argument(0),
                  C.Name.ends_with("parity") ? C.argument(1) : Span()};
  if (C.Name == "__barrier_sync_count" || C.Name == "__nvvm_barrier_sync_cnt")
    return Issued{Issued::NamedBarrier, C.Callee, C.argument(0)};
  if (C.Object.empty())
    return std::nullopt;
  const Span Parity = C.Name.ends_with("_parity") ? C.argument(0) : Span();
  if (Count == 1 ? C.Name == "wait" || C.Name == "wait_parity" : C.Name == "arrive_and_wait")
    return Issued{Issued::Wait, C.Callee, C.Object, Parity};
  if (C.Name.starts_with("try_wait"))
    return Issued{Issued::Poll, C.Callee, C.Object, Parity};
  return std::nullopt;
}

// Inside a callee only these are followed further, or all of a library would be read.
bool mayWrap(const Tokens &T, Index Callee) {
  return soundsLikeWait(T.word(Callee)) ||
         hasWordWith(T, {Callee, Callee + 1},
                     {"async", "tma", "bulk", "load", "copy", "arrive", "expect", "init"});
}

bool isMember(const Tokens &T, Index Parameters) {
  const Index Open = T.parent(Parameters);
  return T.is(Parameters - 2, tok::coloncolon) ||
         (T.is(Open, tok::l_brace) && classifyBrace(T, Open) == Brace::Class);
}

bool accepts(const Tokens &T, Index Parameters, size_t Count) {
  std::vector<Declarator> All = parseParameters(T, Parameters);
  if (T.spelling(T.inside(Parameters)) == "void")
    All.clear();
  const auto IsOptional = [](const Declarator &D) { return D.IsPack || !D.Initializer.empty(); };
  return Count + llvm::count_if(All, IsOptional) >= All.size() &&
         (Count <= All.size() || (!All.empty() && All.back().IsPack));
}

// Whether the definition stands directly in a class or a namespace of this name.
bool isWithin(const Tokens &T, Index Parameters, StringRef Owner) {
  const Index Open = T.parent(Parameters);
  if (T.is(Parameters - 2, tok::coloncolon))
    return T.word(calleeOf(T, Parameters - 2)) == Owner;
  for (Index I = Open != None ? startOfDeclaration(T, Open) : None; I < Open;
       I = nextOutsideAngles(T, I, Context::Type))
    if (T.is(I, tok::kw_struct, tok::kw_class, tok::kw_namespace))
      return T.word(skipAttributes(T, I + 1)) == Owner;
  return false;
}

// The variable that a poll leaves its answer in.
StringRef answerOf(const Tokens &T, const Issued &Poll) {
  if (T.is(Poll.At, tok::kw_asm)) {
    const Assembly A = assemblyAt(T, Poll.At);
    return A.Operands.empty() ? "" : T.word(A.Operands.front().Begin);
  }
  const Index Start = startOfPostfix(T, Poll.At);
  return T.is(Start - 1, tok::equal) ? T.word(Start - 2) : "";
}

} // namespace

bool soundsLikeWait(StringRef Function) {
  const std::string Lower = Function.lower();
  const StringRef Name = Lower;
  return Name.count("sync") > Name.count("async") ||
         llvm::any_of(std::array{"wait", "acquire", "bar", "spin", "poll"},
                      [&](StringRef Part) { return Name.contains(Part); });
}

std::optional<Statement> spinAround(const Tokens &T, const Issued &Poll) {
  std::optional<Statement> Loop = statementAt(T, Poll.At);
  while (Loop && !isLoop(T, *Loop))
    Loop = enclosingStatement(T, *Loop);
  if (!Loop)
    return std::nullopt;
  const StringRef Answer = answerOf(T, Poll);
  const auto Tests = [&](Index Paren) {
    return T.is(Paren, tok::l_paren) && (T.inside(Paren).contains(Poll.At) ||
                                         (!Answer.empty() && mentions(T, T.inside(Paren), Answer)));
  };
  const Index Keyword = skipAttributes(T, Loop->Range.Begin);
  const auto Leaves = [&](Index If) {
    const Index Body = T.next(If + 1);
    return Tests(If + 1) &&
           T.is(Body + (T.is(Body, tok::l_brace) ? 1 : 0), tok::kw_break, tok::kw_return);
  };
  return Tests(T.is(Keyword, tok::kw_do) ? T.previous(Loop->Range.last()) : Keyword + 1) ||
                 llvm::any_of(T.occurrences("if", Loop->Range), Leaves)
             ? Loop
             : std::nullopt;
}

std::vector<Index> Instructions::definitionsFor(Index Paren) {
  const Call C(T, Paren);
  const std::optional<Local> Variable =
      C.Object.empty() ? lookUpLocal(T, C.Callee) : std::optional<Local>();
  std::vector<Index> All;
  for (const Index Parameters : Functions.declarationsOf(C.Name)) {
    const bool IsLambda = T.is(Parameters - 1, tok::r_square);
    if ((Variable ? Variable->Decl.Initializer.contains(Parameters) : !IsLambda) &&
        bodyAfter(T, Parameters) != None && (C.Object.empty() || isMember(T, Parameters)) &&
        accepts(T, Parameters, C.Arguments.size()))
      All.push_back(Parameters);
  }
  const StringRef Owner = T.is(C.Callee - 1, tok::coloncolon) ? T.word(C.Callee - 2) : "";
  const auto IsOwn = [&](Index Parameters) { return isWithin(T, Parameters, Owner); };
  if (!Owner.empty() && llvm::any_of(All, IsOwn))
    llvm::erase_if(All, std::not_fn(IsOwn));
  return All;
}

bool Instructions::mayMeanAnother(Index Paren) {
  const Call C(T, Paren);
  int Unmatched = 0; // declarations, less definitions
  for (const Index Parameters : Functions.declarationsOf(C.Name))
    if (accepts(T, Parameters, C.Arguments.size()))
      Unmatched += bodyAfter(T, Parameters) == None ? 1 : -1;
  return Unmatched > 0 || llvm::any_of(T.occurrences(C.Name), [&](Index I) {
           return T.is(I + 1, tok::less) && outermostFunction(T, I).empty();
         });
}

bool Instructions::hasNoBodyInSight(Index Paren) {
  const Call C(T, Paren);
  if (C.Name.starts_with("__") || !definitionsFor(Paren).empty())
    return false;
  const std::vector<Index> &Declared = Functions.declarationsOf(C.Name);
  if (C.Object.empty() ? lookUpLocal(T, C.Callee).has_value() : Declared.empty())
    return true;
  return llvm::any_of(Declared, [&](Index Parameters) { return !T.isInSystemHeader(Parameters); });
}

std::vector<Issued> Instructions::in(Span Scope) {
  const auto [Entry, IsNew] = InScope.try_emplace({Scope.Begin, Scope.End});
  if (IsNew)
    Entry->second = find(Scope, 0);
  return Entry->second;
}

std::vector<Issued> Instructions::find(Span Scope, int Depth) {
  std::vector<Issued> Found;
  for (Index I = Scope.Begin; I < Scope.End; ++I) {
    if (T.is(I, tok::kw_asm)) {
      const Assembly A = assemblyAt(T, I);
      for (const StringRef Text : llvm::split(A.Text, ';'))
        if (const std::optional<Issued> One = parseInstruction(A, Text))
          Found.emplace_back(*One).At = I;
    } else if (isCall(T, I)) {
      llvm::append_range(Found, atCall(I, Scope, Depth));
    }
  }
  return Found;
}

std::vector<Issued> Instructions::atCall(Index Paren, Span Scope, int Depth) {
  const Call C(T, Paren);
  const std::optional<Issued> Library = libraryCall(T, C);
  const bool IsTraced = Depth < MaxDepth && (Depth == 0 || mayWrap(T, C.Callee)) &&
                        (!Library || Library->Kind == Issued::Wait);
  const auto Operand = [&](int Position) {
    return Position == Object ? C.Object : C.argument(static_cast<size_t>(Position));
  };
  std::vector<Issued> Found;
  bool AllBlock = true;
  for (const Index Parameters : IsTraced ? definitionsFor(Paren) : std::vector<Index>()) {
    const size_t Before = Found.size();
    if (!Scope.contains(Parameters))
      for (const Wrapped &W : wrappedBy(Parameters, Depth + 1))
        Found.push_back(
            {W.Kind, C.Callee, Operand(W.Barrier), Operand(W.Parity), Operand(W.Destination)});
    AllBlock &= llvm::any_of(llvm::drop_begin(Found, Before), std::mem_fn(&Issued::blocks));
  }
  // A name such as `store` has many meanings, of which one may wait.
  if (!AllBlock && !soundsLikeWait(C.Name))
    llvm::erase_if(Found, std::mem_fn(&Issued::blocks));
  if (Library && llvm::none_of(Found, [&](const Issued &I) { return I.Kind == Library->Kind; }))
    Found.push_back(*Library);
  return Found;
}

std::vector<Instructions::Wrapped> Instructions::wrappedBy(Index Parameters, int Depth) {
  // The empty entry ends a recursion.
  if (const auto [Entry, IsNew] = Known.try_emplace(Parameters); !IsNew)
    return Entry->second;
  const std::vector<Declarator> Declared = parseParameters(T, Parameters);
  const auto PositionOf = [&](Index Use) {
    const auto Named = llvm::find_if(Declared, [&](const Declarator &D) {
      return D.Name != None && !D.IsPack && T.word(D.Name) == T.word(Use);
    });
    return Named != Declared.end() ? static_cast<int>(Named - Declared.begin()) : int{Unknown};
  };
  const auto SourceOf = [&](Span Operand) {
    const Address A = addressOf(T, Operand);
    if (A.Path.empty() || !A.Subscript.empty())
      return int{Unknown};
    if (!lookUpLocal(T, A.root()) && isMember(T, Parameters))
      return int{Object};
    return A.Path.size() == 1 ? PositionOf(A.root()) : int{Unknown};
  };

  const bool OnlyWaits =
      soundsLikeWait(T.is(Parameters - 1, tok::r_square) ? T.word(T.previous(Parameters) - 2)
                                                         : T.word(Parameters - 1));
  std::vector<Wrapped> All;
  for (Issued I : find(T.inside(bodyAfter(T, Parameters)), Depth)) {
    if (I.Kind == Issued::Poll && spinAround(T, I))
      I.Kind = Issued::Wait;
    Wrapped W{I.Kind, SourceOf(I.Barrier),
              I.Parity.size() == 1 ? PositionOf(I.Parity.Begin) : Unknown, SourceOf(I.Destination)};
    // A function that does more may have released the barrier's stage again by the time it returns.
    if (!OnlyWaits && (I.blocks() || I.Kind == Issued::Poll)) {
      if (I.usesMbarrier() && W.Barrier != Unknown)
        All.push_back({Issued::Touch, W.Barrier, Unknown, Unknown});
      if (!T.is(I.At, tok::kw_asm))
        continue;
      W.Barrier = W.Parity = Unknown;
    }
    if (I.Kind < Issued::Copy || W.Barrier != Unknown || W.Destination != Unknown)
      All.push_back(W);
  }
  return Known[Parameters] = All;
}

} // namespace debug_print::plugin
