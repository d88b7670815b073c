#include "ptx/Bypass.h"

#include "ptx/Fusion.h"
#include "ptx/code/Bodies.h"

#include "debug_print/detail/abi/channel.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/MathExtras.h"

namespace debug_print::plugin::ptx {
namespace {

using llvm::formatv;

// Each costs every block two loads.
constexpr size_t MaxElections = 32;

std::set<StringRef> sharedVariablesIn(StringRef Body) {
  std::set<StringRef> Lines;
  for (const StringRef Line : llvm::split(Body, '\n'))
    if (Line.ltrim().starts_with(".shared"))
      Lines.insert(Line);
  return Lines;
}

// Goes on if the launch is muted, or if a lower block has come to each election, unless warps leave
// breadcrumbs. The threads vote, since a word may change as they look.
std::string branchUnlessLost(const std::set<uint64_t> &Elections) {
  using namespace detail;
  static_assert(llvm::isPowerOf2_32(max_launches));
  std::string Code = formatv(
      "\t{{ .reg .b64 channel, grid, index, place, standing, word;\n"
      "\t.reg .b32 x, y, z; .reg .pred lost, muted;\n"
      "\tld.const.u64 channel, [{0}]; cvta.to.global.u64 channel, channel;\n"
      "\tmov.u64 grid, %gridid; and.b64 index, grid, {1};\n"
      "\tmad.lo.u64 place, index, {2}, channel;\n"
      "\tld.global.ca.u64 word, [place+{3}]; setp.eq.u64 lost, word, grid;\n"
      "\tld.const.u64 word, [{0}+{7}]; setp.eq.and.u64 lost, word, 0, lost;\n"
      "\tmov.u32 x, %ctaid.x; mov.u32 y, %ctaid.y; mov.u32 z, %ctaid.z;\n"
      "\tor.b32 x, x, y; or.b32 x, x, z;\n"
      "\tmul.wide.u32 standing, x, {4}; not.b64 standing, standing;\n"
      "\tmad.lo.u64 place, index, {5}, channel;\n"
      "\tld.global.ca.u8 x, [place+{6}]; setp.ne.and.u32 muted, x, 0, lost;\n",
      symbols::state, max_launches - 1, sizeof(announcement),
      offsetof(channel, announcements) + offsetof(announcement, expected), ~standing_of(1, 0),
      sizeof(launch_slot), offsetof(channel, slots) + offsetof(launch_slot, muted),
      offsetof(module_state, crumbs));
  for (const uint64_t Election : Elections) {
    const size_t Entry = offsetof(channel, slots) + offsetof(launch_slot, keyed_words) +
                         (Election % max_keyed_words * sizeof(keyed_word));
    Code += formatv(
        "\tld.global.ca.u64 word, [place+{0}]; setp.eq.and.u64 lost, word, {1:x}, lost;\n"
        "\tld.global.ca.u64 word, [place+{2}]; setp.gt.and.u64 lost, word, standing, lost;\n",
        Entry + offsetof(keyed_word, key), Election, Entry + offsetof(keyed_word, value));
  }
  return Code + "\tor.pred lost, lost, muted; bar.red.or.pred lost, 0, lost;\n\t@!lost bra.uni "
                "$L__traced; }\n";
}

} // namespace

std::optional<std::set<uint64_t>> electionsOf(StringRef Body, const CallTree &From,
                                              const Module &Within) {
  std::vector<StringRef> Bodies{Body};
  for (const StringRef Callee : From.Callees.keys())
    Bodies.emplace_back(Within.find(Callee)->Body);
  std::set<uint64_t> Elections;
  for (const StringRef Code : Bodies) {
    // A site may add a barrier for the whole cluster, which a block in the plain code would miss.
    if (Code.contains("barrier.cluster"))
      return std::nullopt;
    if (!Code.contains(DEBUG_PRINT_AT_ELECTION))
      continue;
    const llvm::StringMap<uint64_t> Constants = constantsIn(Code);
    for (const StringRef Rest : llvm::drop_begin(llvm::split(Code, DEBUG_PRINT_AT_ELECTION)))
      Elections.insert(Constants.lookup(llvm::getToken(Rest).first));
  }
  if (From.CallsIndirectly || Elections.empty() || Elections.contains(0) ||
      Elections.size() > MaxElections)
    return std::nullopt;
  return Elections;
}

std::string withBypass(StringRef Plain, StringRef Traced, const std::set<uint64_t> &Elections) {
  return sharedVariablesIn(Plain) == sharedVariablesIn(Traced)
             ? eitherOf(branchUnlessLost(Elections), withBareLines(Plain, 0), Traced)
             : Traced.str();
}

} // namespace debug_print::plugin::ptx
