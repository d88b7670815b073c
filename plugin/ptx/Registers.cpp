#include "ptx/Registers.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/MathExtras.h"

namespace debug_print::plugin::ptx {
namespace {

// Each quarter of a multiprocessor has this many for each lane, and gives them out by eights.
constexpr unsigned RegistersPerLane = 512;
constexpr unsigned RegistersBesideWgmma = 24;

constexpr StringRef YieldsToFlag = " // or -maxrregcount";

// Up to this many, something other than registers limits the warps of a multiprocessor.
unsigned freeRegisters(StringRef Target) {
  unsigned Number = 0;
  Target.substr(Target.find('_') + 1).consumeInteger(10, Number);
  if (Number == 75)
    return 64;
  return llvm::is_contained({86, 87, 88, 89, 110, 120, 121}, static_cast<int>(Number)) ? 40 : 32;
}

unsigned limitFor(unsigned Used, StringRef Target) {
  const unsigned Warps = RegistersPerLane / llvm::alignTo(std::max(Used, freeRegisters(Target)), 8);
  return std::min<unsigned>(llvm::alignDown(RegistersPerLane / Warps, 8), MostPerThread);
}

// The operands of a wgmma cannot be spilled. The plain kernel's count leaves them out if only a dump uses
// the result.
unsigned neededByWgmma(StringRef Body) {
  size_t Most = 0;
  for (const StringRef Rest : llvm::drop_begin(llvm::split(Body, "wgmma.mma_async")))
    Most = std::max(Most, Rest.split(';').first.count('%') + RegistersBesideWgmma);
  return static_cast<unsigned>(Most);
}

} // namespace

unsigned limitOfTwin(const Statement &Plain, std::optional<unsigned> Used, bool MayWait,
                     StringRef Target) {
  unsigned Limit = Used ? limitFor(*Used, Target) : limitForLargestBlock(Plain.Head);
  if (Used && MayWait)
    Limit = std::min<unsigned>(Limit, llvm::alignTo(std::max(*Used, RegistersUnderAnyFlags), 8));
  return std::max(Limit,
                  neededByWgmma(Plain.Body) != 0 ? limitFor(neededByWgmma(Plain.Body), Target) : 0);
}

unsigned limitForLargestBlock(StringRef Head) {
  std::vector<unsigned> Extents = directiveOf(Head, ".maxntid");
  llvm::append_range(Extents, directiveOf(Head, ".reqntid"));
  unsigned Threads = Extents.empty() ? 1024 : 1;
  for (const unsigned Extent : Extents)
    Threads *= Extent;
  const auto Warps = std::max<unsigned>(llvm::divideCeil(std::min(Threads, 1024U), 128), 1);
  return std::min<unsigned>(llvm::alignDown(RegistersPerLane / Warps, 8), MostPerThread);
}

std::string withRegisterLimit(StringRef Head, unsigned Limit) {
  std::string Result;
  for (const StringRef Line : llvm::split(Head, '\n'))
    if (const std::vector<unsigned> Own = directiveOf(Line, ".maxnreg"); !Own.empty())
      Limit = std::min(Limit, Own.front());
    else
      Result += Line.str() + "\n";
  // The flag does not apply to a kernel with bounds of its own.
  const bool HasBounds = llvm::any_of(std::array{".maxnreg", ".maxntid", ".reqntid"},
                                      [&](StringRef Word) { return Head.contains(Word); });
  return llvm::formatv("{0}.maxnreg {1}{2}\n", Result, Limit, HasBounds ? "" : YieldsToFlag);
}

bool hasOwnLimits(const Module &Within) {
  const std::string Heading = Within.heading();
  return StringRef(Heading).split(".version").second.ltrim().compare_numeric("8.8") >= 0;
}

std::string ownLimitOf(unsigned Registers) {
  return llvm::formatv("\n.local_maxnreg {0}{1}\n", Registers, YieldsToFlag);
}

std::string withLimitsAtMost(StringRef Joined, FlaggedLimits Most) {
  std::vector<std::string> Lines;
  for (const StringRef Line : llvm::split(Joined, '\n')) {
    Lines.push_back(Line.str());
    if (!Line.ends_with(YieldsToFlag))
      continue;
    const StringRef Directive = Line.split(' ').first;
    const unsigned Limit = std::min({directiveOf(Line, Directive).front(), Most.OfAll,
                                     Directive == ".maxnreg" ? ~0U : Most.OfFunctions});
    Lines.back() = llvm::formatv("{0} {1}", Directive, std::max(Limit, FewestRegisters));
  }
  return llvm::join(Lines, "\n");
}

std::vector<unsigned> directiveOf(StringRef Head, StringRef Directive) {
  std::vector<unsigned> Numbers;
  StringRef Rest = Head.split(Directive).second;
  for (unsigned Number = 0; !(Rest = Rest.ltrim(" \t,")).consumeInteger(10, Number);)
    Numbers.push_back(Number);
  return Numbers;
}

} // namespace debug_print::plugin::ptx
