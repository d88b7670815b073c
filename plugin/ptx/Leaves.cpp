#include "ptx/Leaves.h"

#include "ptx/code/Bodies.h"
#include "ptxas/Assembly.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

#include <set>

namespace debug_print::plugin::ptx {
namespace {

constexpr StringRef LeafMark = "_debug_print_leaf_";
constexpr StringRef OfferMark = "\n//with calls:";

// ptxas takes a second or two for a kernel of this many instructions, and 12 s for twice as many.
constexpr size_t LongestQuickKernel = 16000;

// What the latest setmaxnreg may have been, as in "dec40". It is empty ahead of the first.
using Budgets = std::set<std::string>;

void followLine(StringRef Line, Budgets &Now) {
  if (const auto [Before, Rest] = Line.split("setmaxnreg."); !Rest.empty()) {
    if (!Before.contains('@'))
      Now.clear();
    Now.insert(
        (Rest.take_front(3) + Rest.drop_until(llvm::isSpace).ltrim().take_while(llvm::isAlnum))
            .str());
  }
}

std::vector<Budgets> budgetsAtStarts(llvm::ArrayRef<Block> Blocks) {
  const llvm::StringMap<size_t> ByLabel = numbersOf(Blocks);
  std::vector<Budgets> Starts(Blocks.size());
  std::vector<size_t> Work;
  const auto Reach = [&](size_t Number, const Budgets &With) {
    if (Number == Blocks.size() || llvm::includes(Starts[Number], With))
      return;
    Starts[Number].insert(With.begin(), With.end());
    Work.push_back(Number);
  };
  for (Reach(0, {""}); !Work.empty();) {
    const size_t Number = Work.back();
    Work.pop_back();
    Budgets Now = Starts[Number];
    for (const StringRef Line : llvm::split(Blocks[Number].Text, '\n')) {
      followLine(Line, Now);
      forEachUse(Line, [&](const Use &U) {
        if (const auto Target = ByLabel.find(U.Name); Target != ByLabel.end())
          Reach(Target->second, Now);
      });
    }
    if (Blocks[Number].FallsThrough)
      Reach(Number + 1, Now);
  }
  return Starts;
}

class LeafMaker {
public:
  explicit LeafMaker(const Module &Traced) : Traced(Traced) {}

  std::string redirect(StringRef Body) {
    const std::vector<Block> Blocks = splitAtLabels(Body);
    std::string Result;
    for (auto [B, Now] : llvm::zip(Blocks, budgetsAtStarts(Blocks)))
      for (const StringRef Line : llvm::split(StringRef(B.Text).drop_back(), '\n')) {
        followLine(Line, Now);
        Result += renamed(Line, [&](const Use &U) { return leafFor(U.Name, Now); }) + "\n";
      }
    return Result;
  }

  std::string leaves() const { return llvm::join(llvm::make_second_range(Made), ""); }

private:
  std::string leafFor(StringRef Name, const Budgets &Now) {
    const Statement *Callee = Traced.find(Name);
    if (Callee == nullptr || Callee->Kind != Statement::Function || !Callee->HasBody ||
        !isOwnFunction(Name))
      return "";
    const std::string Leaf = (Name + LeafMark + llvm::join(Now, "_")).str();
    if (const auto [Entry, IsNew] = Made.try_emplace(Leaf); IsNew) {
      Statement Copy = *Callee;
      Copy.Head = renamed(Copy.Head, Name, Leaf);
      Copy.Body = withOwnCallsInlined(Copy.Body, Traced);
      Entry->second = Copy.text();
    }
    return Leaf;
  }

  const Module &Traced;
  std::map<std::string, std::string> Made;
};

// ptxas fails most often on calls where setmaxnreg has taken registers away; `InlinesWhenShort` leaves
// those out.
std::string withOffersTaken(Module Whole, bool InlinesWhenShort) {
  std::string Short;
  for (const Statement &S : Whole.Statements)
    if (InlinesWhenShort && StringRef(S.Name).split(LeafMark).second.contains("dec"))
      Short += S.text();
  const Module Inlined(Short);
  for (Statement &S : Whole.Statements)
    if (const size_t Start = S.Body.find(OfferMark); Start != std::string::npos)
      S.Body =
          withOwnCallsInlined(replaced(StringRef(S.Body).substr(Start), OfferMark, "\n"), Inlined);
  return Whole.text();
}

// These notes tell of a serialised wgmma, with the kernel's name, or of an ignored setmaxnreg, without.
// Those that give other reasons would come with the inlined body too.
bool areCallsToBlame(StringRef Messages, const Module &WithOffers) {
  constexpr StringRef Reasons[] = {" call", "register resources", "minimum register",
                                   "compilation units"};
  return llvm::any_of(llvm::split(Messages, '\n'), [&](StringRef Line) {
    const Statement *Named = WithOffers.find(Line.split("function '").second.split('\'').first);
    return Line.contains("(C75") &&
           (!Line.contains("function '") ||
            (Named != nullptr && StringRef(Named->Body).contains(OfferMark))) &&
           llvm::any_of(Reasons, [&](StringRef Reason) { return Line.contains(Reason); });
  });
}

} // namespace

bool needsLeaves(StringRef Body) { return Body.contains("setmaxnreg.") || Body.contains("wgmma."); }

bool isLeaf(StringRef Name) { return Name.contains(LeafMark); }

std::string withLeaves(const Module &Traced) {
  LeafMaker Maker(Traced);
  std::string Text;
  for (Statement S : Traced.Statements) {
    if (S.Kind == Statement::Kernel && needsLeaves(S.Body))
      S.Body = Maker.redirect(S.Body);
    Text += S.text();
  }
  return Text + Maker.leaves();
}

std::string offerOf(StringRef Body) {
  return OfferMark.str() + replaced(Body, "\n", OfferMark) + "\n";
}

std::optional<std::string>
tryOffers(StringRef Joined, llvm::function_ref<std::optional<std::string>(StringRef)> Assemble) {
  if (!Joined.contains(OfferMark))
    return std::nullopt;
  const Module Whole(Joined);
  std::string Tried;
  for (const bool InlinesWhenShort : {false, true}) {
    std::string WithCalls = withOffersTaken(Whole, InlinesWhenShort);
    if (std::exchange(Tried, WithCalls) == WithCalls)
      break;
    if (const auto Messages = Assemble(WithCalls); Messages && !areCallsToBlame(*Messages, Whole))
      return WithCalls;
  }
  return std::nullopt;
}

std::string withOffersTried(StringRef Joined, llvm::ArrayRef<std::string> Assembler) {
  const Module Whole(Joined.contains(OfferMark) ? Joined : "");
  const auto IsSlow = [](const Statement &S) {
    const auto [Inlined, Offer] = StringRef(S.Body).split(OfferMark);
    return !Offer.empty() && Inlined.count(';') > LongestQuickKernel;
  };
  // Code for a debugger is assembled with flags that are not known here.
  if (llvm::none_of(Whole.Statements, IsSlow) || StringRef(Whole.heading()).contains("debug"))
    return Joined.str();
  const auto Assemble = [&](StringRef Code) {
    return Assembly(Code, Whole.target(), Assembler).messages();
  };
  return tryOffers(Joined, Assemble).value_or(Joined.str());
}

} // namespace debug_print::plugin::ptx
