#include "plan/Statements.h"

#include "analysis/Calls.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using llvm::formatv;

namespace debug_print::plugin {
namespace {

std::optional<Local> localNamedBy(const Tokens &T, Span Value) {
  return Value.size() == 1 && T.is(Value.Begin, tok::identifier) ? lookUpLocal(T, Value.Begin)
                                                                 : std::nullopt;
}

std::vector<std::string> flagsFor(Unit &U, const Annotation &A, Span Value) {
  std::vector<std::string> Flags;
  const std::optional<Local> Variable = localNamedBy(U.T, Value);
  if (Variable && isAutomatic(U.T, Variable->Decl))
    Flags.push_back(injected("local()"));
  if (A.has(Attribute::When))
    Flags.push_back(injected("chosen()"));
  U.MayPrintStructs |= !Value.empty() && !(Variable && hasArithmeticType(U.T, Variable->Decl));
  return Flags;
}

// An expression that makes the calls, unless the condition fails or a constant is being evaluated.
std::string guarded(const Writer &W, const Annotation &A, const Place &At,
                    llvm::ArrayRef<std::string> Calls) {
  std::string Skip = injected("at_compile_time()");
  if (A.has(Attribute::When))
    Skip += " || !static_cast<bool>(" + W.expression(A.argumentsOf(Attribute::When), At) + ")";
  // Not `?:`, both of whose arms Clang runs if it could evaluate them as constants.
  return formatv("static_cast<void>({0} || ({1}, true))", Skip, llvm::join(Calls, ", "));
}

bool rejects(Unit &U, const Annotation &A, llvm::ArrayRef<Attribute> Kinds, StringRef Subject) {
  for (const Attribute Kind : Kinds)
    if (A.has(Kind)) {
      U.Report.report(A.argumentsOf(Kind).Begin - 2, Diag::NotApplicable,
                      {nameOf(Kind).str(), Subject.str()});
      return true;
    }
  return false;
}

bool isAtomic(StringRef Name) {
  return Name.consume_front("atomic") && !Name.empty() && llvm::isUpper(Name.front());
}

// In a lambda or a designated initializer, the same tokens may change nothing of the program's.
void reportSideEffect(Unit &U, Span Arguments) {
  const Tokens &T = U.T;
  const auto Changes = [&](Index I) {
    return T.is(I, tok::plusplus, tok::minusminus) || isAssignment(T, I) ||
           (isAtomic(T.word(I)) && T.is(I + 1, tok::l_paren));
  };
  for (const Span Value : splitAtCommas(T, Arguments, Context::Expression)) {
    const auto All = llvm::seq(Value.Begin, Value.End);
    if (const auto Found = llvm::find_if(All, Changes);
        Found != All.end() && llvm::none_of(All, [&](Index I) { return T.is(I, tok::l_brace); }))
      U.Report.report(*Found, Diag::SideEffect);
  }
}

// Whether the first value could be a title that is computed at run time.
bool mayBeTitle(const Tokens &T, Span Value) {
  const std::optional<Local> Variable = localNamedBy(T, Value);
  if (!Variable) {
    static constexpr StringRef Makers[] = {"c_str", "format", "str", "string", "to_string"};
    for (Index I = Value.Begin; I < Value.End; I = T.next(I))
      if (T.is(I, tok::string_literal)
              ? T.is(I - 1, tok::plus) || T.is(I + 1, tok::plus)
              : T.is(I + 1, tok::l_paren) && T.match(I + 1) == Value.last() &&
                    llvm::is_contained(Makers, T.word(I)))
        return true;
    return false;
  }
  const std::string Type = T.spelling(Variable->Decl.Specifiers);
  return StringRef(Type).ends_with("string") || StringRef(Type).ends_with("string_view") ||
         StringRef(Type).ends_with("string const") ||
         (Variable->Decl.IsPointer && hasConstType(T, Variable->Decl) &&
          T.find(Variable->Decl.Specifiers, tok::kw_char) != None &&
          T.find(Variable->Decl.Specifiers, tok::kw_unsigned) == None);
}

std::vector<std::string> dumpCalls(Unit &U, const Annotation &A, Writer &W, const Place &At) {
  const Tokens &T = U.T;
  const Span All = A.argumentsOf(Attribute::Plain);
  std::vector<Span> Values = splitAtCommas(T, All, Context::Expression);
  // A macro's __VA_ARGS__ has another length in each use, so its body can only pass it on whole.
  const auto IsSeparate = [&](Span Value) {
    const std::optional<std::string> Text = W.places().sourceText(Value, At);
    return Text && !StringRef(*Text).contains("__VA_");
  };
  if (At.inMacroBody() && !llvm::all_of(Values, IsSeparate)) {
    if (W.isStringLiteral(Values.front()) && IsSeparate(Values.front())) {
      W.setTitle(Values.front());
      Values.erase(Values.begin());
    }
    const Span Rest{Values.front().Begin, All.End};
    U.MayPrintStructs = true;
    return {formatv("{0}({1}, {2}, {3})", injected("dump_list"), W.site(Rest, At),
                    W.options(At, flagsFor(U, A, {})), W.expression(Rest, At))};
  }

  const bool HasTitle = !Values.empty() && (W.isStringLiteral(Values.front()) ||
                                            (Values.size() > 1 && mayBeTitle(T, Values.front())));
  if (HasTitle) {
    W.setTitle(Values.front());
    Values.erase(Values.begin());
  }
  if (Values.empty())
    return {formatv("{0}({1}, {2})", injected("mark"), W.site({}, At, "reached"),
                    W.options(At, flagsFor(U, A, {})))};

  std::vector<std::string> Calls;
  for (const Span Value : Values) {
    const bool IsPack = T.is(Value.last(), tok::ellipsis);
    std::vector<std::string> Flags = flagsFor(U, A, Value);
    std::string Text = W.expression(Value, At);
    const std::optional<Local> Variable = localNamedBy(T, Value);
    if (Variable)
      W.warnIfShapeless(Variable->Decl, Value.Begin);
    if (const unsigned Rank = Variable ? variableLengthRank(T, Variable->Decl) : 0) {
      llvm::append_range(Flags, W.extentsOfArray(Text, Rank));
      Text = Writer::firstOfArray(Text, Rank);
    }
    llvm::append_range(Flags, W.barrierOption(Value, At));
    if (HasTitle && (Values.size() > 1 || IsPack))
      Flags.push_back(injected("prefix()"));
    Calls.push_back(formatv(
        "{0}{1}({2}, {3}{4}, {5})", U.Changes.appearAt(At, W.places().fileLocation(Value.Begin)),
        injected(IsPack ? "dump_pack" : "dump"), W.site(Value, At),
        IsPack ? injected("moment::statement, 0, ") : "", W.options(At, Flags), Text));
  }
  return Calls;
}

} // namespace

void instrumentExpressions(Unit &U, const Annotation &A, const Statement &S) {
  if (rejects(U, A, {Attribute::At}, "a statement"))
    return;
  for (const Attribute Kind : {Attribute::Plain, Attribute::When})
    reportSideEffect(U, A.argumentsOf(Kind));
  Writer W(U, A);
  const auto Make = [&](const Place &At) { return guarded(W, A, At, dumpCalls(U, A, W, At)); };
  // The expression takes the place of the last attribute, just ahead of the semicolon.
  const Span Last = A.Blanks.back();
  if (Last.End != S.Range.last()
          ? !W.addBefore(S, A.Start, "dump", [&](const Place &At) { return Make(At) + ";"; })
          : !W.replace(Last, Make))
    U.Report.report(A.Start, Diag::CannotPlace);
}

void instrumentCall(Unit &U, const Annotation &A, const Statement &S) {
  const Tokens &T = U.T;
  if (rejects(U, A,
              {Attribute::At, Attribute::Shape, Attribute::Stride, Attribute::Dtype,
               Attribute::Gather, Attribute::Coords, Attribute::Swizzle, Attribute::Layout,
               Attribute::Fragment, Attribute::Mask, Attribute::Scales},
              "a call"))
    return;
  Writer W(U, A);
  const Span Call{A.Range.End, T.is(S.Range.last(), tok::semi) ? S.Range.last() : S.Range.End};
  const Index Paren = findLoggedCall(T, A.Start, Call);
  // The comma is overloaded where the value can be passed on unchanged, and else the language's own.
  const auto LogInPlace = [&](Span Argument, const Place &At) {
    std::vector<std::string> Flags = flagsFor(U, A, Argument);
    if (A.has(Attribute::When))
      Flags = {W.condition(At)};
    Flags.push_back(injected("lenient()"));
    if (!At.inMacroBody() && isTakenByReference(T, U.Functions, Argument, Paren))
      Flags.push_back(injected("taken_by_reference()"));
    const std::string Subject = W.site(Argument, At) + ", " + W.options(At, Flags);
    if (!At.inMacroBody() && canBeUnevaluated(T, Argument))
      return formatv("({0}<DEBUG_PRINT_TYPE_OF({1})>({2}), ", injected("log_argument"),
                     W.places().text(Argument, At), Subject)
          .str();
    // The witness has a destructor, so a constant expression must not make one.
    return formatv("({0}<void>({1}, {2} ? nullptr : {3}({1}).flag()), ", injected("log_argument"),
                   Subject, injected("at_compile_time()"), injected("witness"))
        .str();
  };

  std::vector<Span> Ahead; // logged before the call, which then receives them untouched
  for (Span Argument : loggedArguments(T, U.Functions, Paren)) {
    const Span Whole = Argument;
    Argument.End -= T.is(Argument.last(), tok::ellipsis) ? 1 : 0;
    const bool IsConstant = mayHaveToBeConstant(T, U.Functions, Argument, Paren);
    // In a.next(k).put(k), the first call may change the name.
    const Span Callee{Call.Begin, Paren};
    const bool IsSteadyName = isName(T, Argument) && (T.find(Callee, tok::l_paren) == None ||
                                                      !mentions(T, Callee, T.word(Argument.Begin)));
    if (!IsSteadyName && !IsConstant && !mayRefuseReference(T, Argument) &&
        W.wrap(
            Argument, A.Start, "passed", [&](const Place &At) { return LogInPlace(Argument, At); },
            [](const Place &) { return ")"; }))
      continue;
    if (IsConstant || canReadAhead(T, Argument, Call, Paren))
      Ahead.push_back(Whole);
    else
      U.Report.report(Argument.Begin, Diag::HiddenArgument);
  }

  const bool Placed = W.addBefore(S, A.Start, "call", [&](const Place &At) {
    W.setTitle(A.argumentsOf(Attribute::Plain));
    std::vector<std::string> Flags = flagsFor(U, A, {});
    if (A.has(Attribute::Plain))
      Flags.push_back(injected("prefix()"));
    std::vector<std::string> Calls{formatv("{0}({1}, {2}, {3})", injected("mark"), W.site(Call, At),
                                           W.options(At, Flags), injected("record_kind::call"))};
    W.setTitle({});
    for (const Span Argument : Ahead) {
      Flags = flagsFor(U, A, Argument);
      Flags.push_back(injected("lenient()"));
      Calls.push_back(formatv("{0}({1}, {2}, {3}, {4})", injected("dump_now"), W.site(Argument, At),
                              injected("moment::argument"), W.options(At, Flags),
                              W.expression(Argument, At)));
    }
    return guarded(W, A, At, Calls) + ";";
  });
  if (!Placed)
    U.Report.report(A.Start, Diag::CannotPlace);
}

} // namespace debug_print::plugin
