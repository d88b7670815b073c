#include "ptx/Stack.h"

#include "ptx/code/Bodies.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MathExtras.h"

namespace debug_print::plugin::ptx {
namespace {

// What ptxas adds to a frame, for the registers that live across a call.
constexpr unsigned FewestSavedBytes = 16;
constexpr unsigned MostSavedBytes = 256;

// Without an optimizer, our plain code keeps the sites' variables, so the program's own frame can only
// be estimated. A guess that it is tiny may cost no more than this factor.
constexpr unsigned BytesOfIdleSite = 128;
constexpr unsigned MostGuessedFactor = 32;

// No file sees a recursion through several. Any program that may have one pays for this, in memory.
constexpr unsigned FactorAcrossFiles = 4;

unsigned localBytes(StringRef Body) {
  unsigned Bytes = 0;
  Body.split("__local_depot").second.split('[').second.consumeInteger(10, Bytes);
  return Bytes;
}

unsigned largestFrame(StringRef Body) { return localBytes(Body) + MostSavedBytes; }

// How many times the plain function's frame the traced one's is.
unsigned ratioOfFrames(StringRef Traced, StringRef Plain) {
  const auto Without = [&](size_t IdleBytes) -> unsigned {
    const size_t Own = std::max<size_t>(localBytes(Plain), IdleBytes) - IdleBytes;
    return llvm::divideCeil(largestFrame(Traced), Own + FewestSavedBytes);
  };
  return std::max(Without(0),
                  std::min(Without(Plain.count(DEBUG_PRINT_AT_IDLE_SITE) * BytesOfIdleSite),
                           MostGuessedFactor));
}

bool hasOwnSites(StringRef Body) { return Body.contains(DEBUG_PRINT_AT_SITE); }

bool mayCallBack(const CallTree &From, const Module &Within) {
  return From.CallsIndirectly || llvm::any_of(From.Callees.keys(), [&](StringRef Name) {
           return !Within.find(Name)->HasBody && !isSystemCall(Name);
         });
}

} // namespace

detail::stack_growth Stacks::ofKernel(StringRef Body, const CallTree &From) {
  detail::stack_growth Growth = ofCallees(From.Callees, From.CallsIndirectly);
  Growth.extra_bytes += largestFrame(Body);
  return Growth;
}

detail::stack_growth Stacks::ofExported(llvm::ArrayRef<StringRef> Functions) {
  detail::stack_growth Most{};
  for (const StringRef Name : Functions) {
    CallTree From(Traced.find(Name)->Body, Traced);
    From.Callees.insert(Name);
    Most = larger_of(Most, ofCallees(From.Callees, From.CallsIndirectly));
    Most.factor = std::max(Most.factor, mayCallBack(From, Traced) ? FactorAcrossFiles : 1);
  }
  return Most;
}

detail::stack_growth Stacks::ofAny() { return {FactorAcrossFiles, 4096}; }

detail::stack_growth Stacks::ofCallees(llvm::StringSet<> Callees, bool CallsIndirectly) {
  if (CallsIndirectly)
    for (const StringRef Name : Addressed.keys()) {
      Callees.insert(Name);
      const CallTree Further(Traced.find(Name)->Body, Traced);
      Callees.insert_range(Further.Callees.keys());
    }

  detail::stack_growth Growth{};
  unsigned Sender = 0;
  for (const StringRef Name : Callees.keys()) {
    if (isOwnFunction(Name)) {
      Sender = std::max(Sender, depthOfSender(Name));
      continue;
    }
    const StringRef Code = Traced.find(Name)->Body;
    Growth.extra_bytes += largestFrame(Code);
    const CallTree Further(Code, Traced);
    if (!Further.Callees.contains(Name) && !(Further.CallsIndirectly && Addressed.contains(Name)))
      continue;
    const Statement *Own = Plain.find(Name);
    const StringRef PlainCode = Own != nullptr ? StringRef(Own->Body) : "";
    // A call by pointer passes through the plain function's frame too.
    Growth.factor =
        std::max(Growth.factor, 1 + (hasOwnSites(Code) ? ratioOfFrames(Code, PlainCode) : 1));
  }
  Growth.extra_bytes += Sender;
  return Growth;
}

unsigned Stacks::depthOfSender(StringRef Step) {
  if (!Depths.try_emplace(Step).second)
    return Depths.lookup(Step);
  const StringRef Code = Traced.find(Step)->Body;
  unsigned Below = 0;
  forEachUse(Code, [&](const Use &U) {
    if (U.IsCalled && Traced.find(U.Name) != nullptr)
      Below = std::max(Below, depthOfSender(U.Name));
  });
  return Depths[Step] = largestFrame(Code) + Below;
}

} // namespace debug_print::plugin::ptx
