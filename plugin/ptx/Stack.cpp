#include "ptx/Stack.h"

#include "llvm/Support/MathExtras.h"

namespace debug_print::plugin::ptx {
namespace {

// What ptxas adds to a frame, for the registers that live across a call.
constexpr unsigned FewestSavedBytes = 16;
constexpr unsigned MostSavedBytes = 256;

unsigned localBytes(StringRef Body) {
  unsigned Bytes = 0;
  Body.split("__local_depot").second.split('[').second.consumeInteger(10, Bytes);
  return Bytes;
}

bool hasOwnSites(StringRef Body) { return Body.contains(DEBUG_PRINT_AT_SITE); }

} // namespace

detail::stack_growth stackGrowth(StringRef Body, const llvm::StringSet<> &Addressed,
                                 const Module &Traced, const Module &Plain) {
  CallTree From(Body, Traced);
  if (From.CallsIndirectly)
    for (const StringRef Name : Addressed.keys()) {
      From.Callees.insert(Name);
      const CallTree Further(Traced.find(Name)->Body, Traced);
      From.Callees.insert_range(Further.Callees.keys());
    }

  detail::stack_growth Growth{0, localBytes(Body) + MostSavedBytes};
  for (const StringRef Name : From.Callees.keys()) {
    const StringRef Code = Traced.find(Name)->Body;
    const unsigned Frame = localBytes(Code) + MostSavedBytes;
    Growth.extra_bytes += Frame;
    const CallTree Further(Code, Traced);
    if (!Further.Callees.contains(Name) && !(Further.CallsIndirectly && Addressed.contains(Name)))
      continue;
    const Statement *Own = Plain.find(Name);
    const unsigned PlainFrame = (Own != nullptr ? localBytes(Own->Body) : 0) + FewestSavedBytes;
    Growth.factor =
        std::max(Growth.factor, hasOwnSites(Code) ? llvm::divideCeil(Frame, PlainFrame) : 2);
  }
  return Growth.factor != 0 ? Growth : detail::stack_growth{};
}

} // namespace debug_print::plugin::ptx
