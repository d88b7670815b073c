#include "syntax/Annotation.h"

#include "syntax/Syntax.h"

#include "debug_print/detail/abi/wire_format.h"
#include "debug_print/detail/derive/blocks.h"
#include "llvm/ADT/StringExtras.h"

namespace debug_print::plugin {
namespace {

constexpr StringRef Namespace = "debug_print";

struct AttributeSpec {
  StringRef Name;
  StringRef Needs;
};

// In the order of Attribute.
constexpr AttributeSpec Specs[] = {
    {"", ""},
    {"shape", "extents, as in shape(m, n)"},
    {"stride", "strides, as in stride(n, 1)"},
    {"dtype", "an element type, as in dtype(e2m1)"},
    {"at", "moments, as in at(init, exit)"},
    {"when", "a condition, as in when(threadIdx.x == 5)"},
    {"stream", "a stream, as in stream(s)"},
    {"gather", "a group, as in gather(warp)"},
    {"coords", "coordinates, as in coords(tCcC)"},
    {"fragment", "an operand, as in fragment(wgmma_d)"},
    {"mask", "a function from indices to a bool, as in mask(f)"},
    {"scales", "scales and how many elements share each, as in scales(s, 32)"},
    {"swizzle", "a width in bytes, as in swizzle(128)"},
    {"layout", "a function from indices to an offset, as in layout(f)"},
};

constexpr StringRef MomentNames[] = {"init", "exit", "write", "sync", "wait"};
constexpr StringRef OperandNames[] = {"mma_a", "mma_b", "mma_c", "wgmma_a", "wgmma_d"};
constexpr StringRef GroupNames[] = {"warp", "warpgroup", "block"};

constexpr StringRef ScaleWords[] = {"e8m0", "ue4m3", "e4m3", "f16", "bf16", "f32", "interleaved"};

#define DEBUG_PRINT_FORMAT_NAME(Name, ...) #Name,
constexpr StringRef BlockNames[] = {DEBUG_PRINT_BLOCK_FORMATS(DEBUG_PRINT_FORMAT_NAME)};
#undef DEBUG_PRINT_FORMAT_NAME

std::vector<StringRef> dtypeNames() {
#define DEBUG_PRINT_DTYPE_NAME(Name, ...) #Name,
  std::vector<StringRef> Names{DEBUG_PRINT_DTYPES(DEBUG_PRINT_DTYPE_NAME)};
#undef DEBUG_PRINT_DTYPE_NAME
  llvm::erase(Names, "composite");
  llvm::replace(Names, StringRef("boolean"), StringRef("bool"));
  Names.emplace_back("mbarrier");
  llvm::append_range(Names, BlockNames);
  Names.emplace_back("wgmma_descriptor");
  return Names;
}

std::string suggestAttribute(StringRef Typo) {
  std::vector<StringRef> Names;
  for (const AttributeSpec &Spec : llvm::drop_begin(Specs)) {
    if (Typo.edit_distance_insensitive(Spec.Name) <= (Spec.Name.size() > 4 ? 2U : 1U))
      return ("did you mean '" + Spec.Name + "'?").str();
    Names.push_back(Spec.Name);
  }
  return "use one of " + llvm::join(Names, ", ");
}

class Parser {
public:
  Parser(const Tokens &T, Reporter &Report, Annotation &A) : T(T), Report(Report), A(A) {}

  // `Open` is the outer bracket of [[...]].
  void parseSpecifier(Index Open) {
    Span List = T.inside(Open + 1);
    const bool HasUsing = T.is(List.Begin, tok::kw_using);
    const bool UsesOurs = HasUsing && T.word(List.Begin + 1) == Namespace;
    if (HasUsing && !UsesOurs)
      return;
    List.Begin += HasUsing ? 3 : 0;

    std::vector<Span> Ours;
    bool HasOthers = false;
    for (const Span Item : splitAtCommas(T, List, Context::Expression)) {
      if (Item.empty())
        continue;
      if (!UsesOurs && T.word(Item.Begin) != Namespace) {
        HasOthers = true;
        continue;
      }
      Ours.push_back(Item);
      A.Start = A.Start == None ? Item.Begin : A.Start;
      const bool Scoped = !UsesOurs && T.is(Item.Begin + 1, tok::coloncolon);
      parseAttribute(Item.Begin + (Scoped ? 2 : 0), UsesOurs || Scoped);
    }
    if (!Ours.empty() && !HasOthers)
      Ours = {{Open, T.next(Open)}};
    llvm::append_range(A.Blanks, Ours);
  }

private:
  void fail(Index At, Diag Kind, std::initializer_list<std::string> Arguments) {
    Report.report(At, Kind, Arguments);
    A.Valid = false;
  }

  void parseAttribute(Index Name, bool Scoped) {
    const Span Arguments = T.is(Name + 1, tok::l_paren) ? T.inside(Name + 1) : Span();
    const std::string Word = T.word(Name).str();
    if (Word == ImpliedAttribute) {
      A.IsImplied = true;
      return;
    }
    const auto *Spec = Scoped ? std::find_if(std::next(Specs), std::end(Specs),
                                             [&](const AttributeSpec &S) { return S.Name == Word; })
                              : Specs;
    if (Spec == std::end(Specs))
      return fail(Name, Diag::UnknownAttribute, {Word, suggestAttribute(Word)});
    const auto Kind = static_cast<Attribute>(Spec - Specs);
    if (Arguments.empty() && Kind == Attribute::Plain)
      return;
    if (Arguments.empty())
      return fail(Name, Diag::MissingArguments, {Word, Spec->Needs.str()});
    if (!A.Arguments.emplace(Kind, Arguments).second)
      return fail(Name, Diag::RepeatedAttribute, {Kind == Attribute::Plain ? "(...)" : Word});

    if (Kind == Attribute::Dtype)
      choose(Kind, Arguments, dtypeNames());
    if (Kind == Attribute::Gather)
      choose(Kind, Arguments, GroupNames);
    if (Kind == Attribute::Fragment)
      choose(Kind, Arguments, OperandNames);
    if (Kind == Attribute::Scales)
      checkScales(Name, splitAtCommas(T, Arguments, Context::Expression), Spec->Needs);
    if (Kind != Attribute::At)
      return;
    bool *const Flags[] = {&A.At.Init, &A.At.Exit, &A.At.Write, &A.At.Sync, &A.At.Wait};
    for (const Span Piece : splitAtCommas(T, Arguments, Context::Expression))
      if (const std::optional<size_t> Which = choose(Kind, Piece, MomentNames))
        *Flags[*Which] = true;
  }

  // The scales, the run, and then perhaps their type and `interleaved`.
  void checkScales(Index Name, llvm::ArrayRef<Span> Pieces, StringRef Needs) {
    if (Pieces.size() < 2 || Pieces[0].empty() || Pieces[1].empty() || T.spelling(Pieces[1]) == "0")
      return fail(Name, Diag::MissingArguments, {"scales", Needs.str()});
    bool HasType = false;
    for (const Span Word : Pieces.drop_front(2))
      if (choose(Attribute::Scales, Word, ScaleWords) && T.spelling(Word) != "interleaved" &&
          std::exchange(HasType, true))
        fail(Word.Begin, Diag::MissingArguments, {"scales", "one type at most"});
  }

  std::optional<size_t> choose(Attribute Kind, Span Word, llvm::ArrayRef<StringRef> Choices) {
    const std::string Text = T.spelling(Word);
    if (const auto *Found = llvm::find(Choices, Text); Found != Choices.end())
      return Found - Choices.begin();
    fail(Word.Begin, Diag::UnknownChoice,
         {Text, nameOf(Kind).str(),
          llvm::join(Choices.drop_back(), ", ") + " or " + Choices.back().str()});
    return std::nullopt;
  }

  const Tokens &T;
  Reporter &Report;
  Annotation &A;
};

// None if a pack makes it unknown.
std::optional<size_t> countOf(const Tokens &T, Span List) {
  if (T.find(List, tok::ellipsis) != None)
    return std::nullopt;
  return splitAtCommas(T, List, Context::Expression).size();
}

} // namespace

StringRef nameOf(Attribute Kind) { return Specs[static_cast<size_t>(Kind)].Name; }

bool isBlockFormat(StringRef Word) { return llvm::is_contained(BlockNames, Word); }

void Annotation::inherit(const Annotation &Other) {
  if (!has(Attribute::At))
    At = Other.At;
  Arguments.insert(Other.Arguments.begin(), Other.Arguments.end());
}

std::vector<Annotation> findAnnotations(const Tokens &T, Reporter &Report) {
  std::vector<Annotation> Found;
  for (Index I = 1; I < T.end(); ++I) {
    if (!T.is(I, tok::l_square) || !T.is(I + 1, tok::l_square) || skipAttributes(T, I) == I)
      continue;
    Annotation A;
    A.Range = {I, skipAttributes(T, I)};
    for (Index Open = I; Open < A.Range.End; Open = T.next(Open))
      if (T.is(Open, tok::l_square))
        Parser(T, Report, A).parseSpecifier(Open);
    I = A.Range.last();
    if (A.Start != None)
      Found.push_back(std::move(A));
  }
  return Found;
}

bool checkCombination(const Tokens &T, const Annotation &A, Reporter &Report) {
  const Span Shape = A.argumentsOf(Attribute::Shape);
  const Span Stride = A.argumentsOf(Attribute::Stride);
  const std::optional<size_t> Extents = countOf(T, Shape);
  const std::optional<size_t> Strides = countOf(T, Stride);
  if (!Stride.empty() && Shape.empty())
    Report.report(Stride.Begin - 2, Diag::StrideWithoutShape);
  else if (!Stride.empty() && Extents && Strides && Extents != Strides)
    Report.report(Stride.Begin - 2, Diag::StrideCount,
                  {std::to_string(*Strides), std::to_string(*Extents)});
  else if (Extents > size_t{detail::max_rank})
    Report.report(Shape.Begin - 2, Diag::TooManyAxes,
                  {std::to_string(*Extents), std::to_string(detail::max_rank)});
  else
    return A.Valid;
  return false;
}

} // namespace debug_print::plugin
