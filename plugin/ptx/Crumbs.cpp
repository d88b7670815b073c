#include "ptx/Crumbs.h"

#include "ptx/CrumbCode.h"
#include "ptx/code/Bodies.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

namespace debug_print::plugin::ptx {
namespace {

using detail::listed_place;
using detail::place_kind;
using llvm::formatv;

constexpr StringRef WaitMark = DEBUG_PRINT_AT_CRUMB "wait ";

uint64_t numberIn(StringRef Word) {
  int64_t Value = 0;
  return Word.getAsInteger(0, Value) ? 0 : Value;
}

// `@Guard Opcode Operands;` within a body.
struct Instruction {
  size_t Begin;
  size_t End;
  StringRef Guard;
  StringRef Opcode;
  llvm::SmallVector<StringRef> Operands;
};

// The instructions whose opcode is `Name`, with or without suffixes.
std::vector<Instruction> findAll(StringRef Code, StringRef Name) {
  constexpr StringRef Edges = " \t\n;{}:";
  std::vector<Instruction> All;
  for (size_t At = 1; (At = Code.find(Name, At)) != StringRef::npos; ++At) {
    const size_t End = Code.find(';', At);
    const auto [Opcode, Rest] = llvm::getToken(Code.slice(At, End), " \t\n[");
    const StringRef Before = Code.take_front(At).rtrim();
    StringRef Guard = Before.substr(Before.find_last_of(Edges) + 1);
    const size_t Begin = Guard.consume_front("@") ? Guard.data() - 1 - Code.data() : At;
    const StringRef Lead = Code.take_front(Begin).rtrim(" \t");
    if (End == StringRef::npos || Opcode.split('.').first != Name ||
        !Edges.contains(Code[At - 1]) || (!Lead.empty() && !Edges.contains(Lead.back())))
      continue;
    Instruction &New = All.emplace_back(Instruction{Begin, End + 1, "", Opcode, {}});
    New.Guard = Begin != At ? Guard : "";
    for (const StringRef Operand : llvm::split(Rest, ','))
      New.Operands.push_back(Operand.trim());
  }
  return All;
}

class Rewriter {
public:
  Rewriter(StringRef Body, const Module &Within, CrumbPlaces &Places, bool HasWaits,
           bool HasClusters)
      : Body(Body), Within(Within), Places(Places), Code(withoutComments(Body)),
        HasClusters(HasClusters) {
    if (Body.contains(DEBUG_PRINT_AT_CRUMB "site "))
      Constants = constantsIn(Body);
    for (size_t At = 0; (At = Body.find(DEBUG_PRINT_AT_CRUMB, At)) != StringRef::npos; ++At)
      expandMark(At);
    if (HasWaits)
      for (const Instruction &I : findAll(Code, "mbarrier"))
        followBarrier(I);
  }

  bool changesNothing() const { return Added.empty(); }

  std::string finish(bool IsKernel, bool HasLedger) {
    for (const StringRef Name : {"exit", "ret"})
      if (IsKernel || Name == "exit")
        for (const Instruction &I : findAll(Code, Name))
          Added.emplace(I.Begin, crumb_code::end(I.Guard));
    std::string Result = crumb_code::findTrail(HasLedger, HasClusters);
    Result += IsKernel ? crumb_code::begin(Places.Listed.size()) : "";
    Result += crumb_code::TrailFound;
    size_t Copied = 0;
    for (const auto &[At, Text] : Added)
      Result += Body.slice(std::exchange(Copied, At), At).str() + Text;
    return Result + Body.substr(Copied).str();
  }

private:
  std::optional<unsigned> numberOf(const std::string &Key) {
    if (Places.Listed.size() == detail::max_places && Places.Numbers.count(Key) == 0)
      return std::nullopt;
    const unsigned Number = Places.Numbers.try_emplace(Key, Places.Listed.size()).first->second;
    Places.Listed.resize(Places.Numbers.size());
    Places.Texts.resize(Places.Numbers.size());
    return Number;
  }

  void expandMark(size_t At) {
    llvm::SmallVector<StringRef> Words;
    llvm::SplitString(Body.slice(At + StringRef(DEBUG_PRINT_AT_CRUMB).size(), Body.find('\n', At)),
                      Words);
    Added.emplace(At, Words[0] == "site" ? atSite(Words[1], Words[2], Words[3]) : atWait(Words));
  }

  std::string atSite(StringRef IdOperand, StringRef FactsOperand, StringRef Value) {
    const auto ValueOf = [&](StringRef Operand) {
      return Operand.starts_with("%") ? Constants.lookup(Operand) : numberIn(Operand);
    };
    const uint64_t Id = ValueOf(IdOperand);
    const uint64_t Facts = ValueOf(FactsOperand);
    const bool IsKnown = Id != 0 && Facts != 0;
    const std::optional<unsigned> Number =
        numberOf(IsKnown ? formatv("{0} {1}", Id, Facts).str() : "");
    if (!Number)
      return "";
    listed_place &Place = Places.Listed[*Number];
    Place.kind = IsKnown ? place_kind::site : place_kind::any_site;
    Place.types[0] = Place.types[1] = dtype::composite;
    if (!IsKnown)
      return crumb_code::arrive(*Number, IdOperand, "");
    Place.site = Id;
    Place.line = Facts & 0xffffff;
    Place.when = static_cast<detail::moment>(Facts >> 24 & 0x7f);
    Place.types[0] = static_cast<dtype>(Facts >> 32);
    return crumb_code::arrive(*Number, Value, "");
  }

  // `wait` or `past`, a kind, a line and a text; and ahead of a wait, two types with their values.
  std::string atWait(llvm::ArrayRef<StringRef> Words) {
    const bool IsPast = Words[0] == "past";
    // A template's instances may differ in their types, and the end of a wait does not say them.
    const std::optional<unsigned> Number = numberOf(llvm::join(Words.slice(1, 3), " "));
    if (!Number)
      return "";
    listed_place &Place = Places.Listed[*Number];
    if (Places.Texts[*Number].empty()) {
      Places.Texts[*Number] = llvm::fromHex(Words[3]);
      Place.text_bytes = Places.Texts[*Number].size();
      Place.kind = static_cast<place_kind>(numberIn(Words[1]));
      Place.line = numberIn(Words[2]);
      Place.when = detail::moment::statement;
      Place.types[0] = Place.types[1] = dtype::composite;
    }
    if (IsPast)
      return crumb_code::pass(*Number);
    dtype Types[] = {static_cast<dtype>(numberIn(Words[4])),
                     static_cast<dtype>(numberIn(Words[6]))};
    const auto IsWide = [](dtype T) {
      return T != dtype::composite && detail::facts_of(T).bytes() > 4;
    };
    if (IsWide(Types[0]) || IsWide(Types[1]))
      Types[1] = dtype::composite;
    const bool IsFirst = std::exchange(Place.when, detail::moment::wait) != detail::moment::wait;
    for (const int I : {0, 1})
      Place.types[I] = IsFirst || Place.types[I] == Types[I] ? Types[I] : dtype::composite;
    return crumb_code::arrive(*Number, Words[5], Types[1] != dtype::composite ? Words[7] : "");
  }

  // Code that leaves in %dp_barrier the address in shared memory of `[base+offset]`.
  std::string addressIn(StringRef Operand, StringRef Opcode) const {
    const auto [Given, Offset] = Operand.trim("[] \t").split('+');
    const StringRef Base = Given.trim();
    const bool IsVariable =
        !Base.starts_with("%") &&
        (Within.find(Base) != nullptr || llvm::any_of(llvm::split(Code, '\n'), [&](StringRef Line) {
           return Line.ltrim().starts_with(".shared") && Line.contains(Base);
         }));
    const char *Load = "cvt.u32.u32 %dp_barrier, {0};"; // which also takes a wider register
    if (IsVariable)
      Load = "mov.u32 %dp_barrier, {0};";
    else if (!Opcode.contains(".shared"))
      Load = "cvta.to.shared.u64 %dp_at, {0}; cvt.u32.u64 %dp_barrier, %dp_at;";
    return formatv(Load, Base).str() +
           formatv(" add.s32 %dp_barrier, %dp_barrier, {0};", Offset.empty() ? "0" : Offset).str();
  }

  void followBarrier(const Instruction &I) {
    const auto *Address = llvm::find_if(I.Operands, [](StringRef O) { return O.starts_with("["); });
    if (Address == I.Operands.end())
      return;
    const StringRef Next = Address + 1 != I.Operands.end() ? Address[1] : "";
    const StringRef Action = I.Opcode.split('.').second.split('.').first;
    const bool Expects = I.Opcode.contains(".expect_tx");
    std::string Effect;
    if (Action.ends_with("_wait"))
      Effect = crumb_code::poll(I.Operands[0], I.Opcode.contains(".parity") ? Next : "");
    else if (Action == "init")
      Effect = crumb_code::init(Next);
    else if (Action == "arrive")
      Effect = crumb_code::countArrivals(Expects ? "" : Next);
    if (Expects)
      Effect += crumb_code::expect(Next);
    if (!Effect.empty())
      Added.emplace(I.End, crumb_code::onBarrier(addressIn(*Address, I.Opcode), I.Guard, Effect,
                                                 HasClusters));
  }

  StringRef Body;
  const Module &Within;
  CrumbPlaces &Places;
  std::string Code;
  bool HasClusters;
  llvm::StringMap<uint64_t> Constants;
  std::multimap<size_t, std::string> Added; // by where they go
};

} // namespace

Crumbs::Crumbs(Module &Traced, bool IsRelocatable)
    : Traced(Traced), HasWaits(llvm::any_of(
                          Traced.Statements,
                          [](const Statement &S) { return StringRef(S.Body).contains(WaitMark); })),
      HasClusters(numberIn(StringRef(Traced.target()).drop_front(3).rtrim("af")) >= 90) {
  for (Statement &S : Traced.Statements)
    if (S.Kind == Statement::Function && !IsRelocatable)
      if (Rewriter Changes(S.Body, Traced, OfFunctions, HasWaits, HasClusters);
          !Changes.changesNothing())
        S.Body = Changes.finish(false, HasWaits);
}

CrumbedKernel Crumbs::kernel(StringRef Body, const CallTree &From) const {
  const auto Holds = [&](StringRef Text) {
    return Body.contains(Text) || llvm::any_of(From.Callees.keys(), [&](StringRef Name) {
             return StringRef(Traced.find(Name)->Body).contains(Text);
           });
  };
  // These arrive later, or change the count, so a ledger would be wrong.
  const bool HasLedger =
      HasWaits && Holds("mbarrier.init") &&
      llvm::none_of(std::array{".noinc", "mbarrier::arrive", "arrive_drop"}, Holds);
  CrumbPlaces Places = OfFunctions;
  CrumbedKernel Result;
  Result.Body = Rewriter(Body, Traced, Places, HasWaits, HasClusters).finish(true, HasLedger);
  Result.Flags = (Holds(WaitMark) ? detail::marks_waits : 0) | (HasLedger ? detail::has_ledger : 0);
  for (const auto &[Place, Text] : llvm::zip(Places.Listed, Places.Texts))
    Result.Places.append(reinterpret_cast<const char *>(&Place), sizeof Place).append(Text);
  return Result;
}

} // namespace debug_print::plugin::ptx
