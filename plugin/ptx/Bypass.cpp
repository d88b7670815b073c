#include "ptx/Bypass.h"

#include "ptx/Bodies.h"
#include "ptx/CallTree.h"

#include "debug_print/detail/abi/channel.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/MathExtras.h"

namespace debug_print::plugin::ptx {
namespace {

using llvm::formatv;

// Each costs every block a load.
constexpr size_t MaxElections = 32;

std::set<StringRef> sharedVariablesIn(StringRef Body) {
  std::set<StringRef> Lines;
  for (const StringRef Line : llvm::split(Body, '\n'))
    if (Line.ltrim().starts_with(".shared"))
      Lines.insert(Line);
  return Lines;
}

// Sets `lost` if it was set, and a lower block has come to each election.
std::string lookAtElections(const std::set<uint64_t> &Elections, StringRef Load) {
  using namespace detail;
  std::string Code;
  for (const uint64_t Election : Elections) {
    const size_t Entry = offsetof(channel, slots) + offsetof(launch_slot, keyed_words) +
                         (Election % max_keyed_words * sizeof(keyed_word));
    Code += formatv("\t{0}.v2.u64 {{key, word}, [place+{1}];\n"
                    "\tsetp.eq.and.u64 lost, key, {2:x}, lost;"
                    " setp.gt.and.u64 lost, word, standing, lost;\n",
                    Load, Entry, Election);
  }
  return Code;
}

// Goes on if the launch is muted, or if a lower block has come to each election, unless warps leave
// breadcrumbs. The threads vote, since a word may change as they look. During the first block's head
// start, one thread of each other block looks again, past its cache.
std::string branchUnlessLost(const std::set<uint64_t> &Elections) {
  using namespace detail;
  static_assert(llvm::isPowerOf2_32(max_launches));
  const std::string Start = formatv(
      "\t{{ .reg .b64 channel, grid, index, place, standing, key, word;\n"
      "\t.reg .b32 x, y, z; .reg .pred usual, lost, muted, waits;\n"
      "\tld.const.u64 channel, [{0}]; cvta.to.global.u64 channel, channel;\n"
      "\tmov.u64 grid, %gridid; and.b64 index, grid, {1};\n"
      "\tmad.lo.u64 place, index, {2}, channel;\n"
      "\tld.global.ca.u64 word, [place+{3}]; setp.eq.u64 usual, word, grid;\n"
      "\tld.const.u64 word, [{0}+{7}]; setp.eq.and.u64 usual, word, 0, usual;\n"
      "\tmov.u32 x, %ctaid.x; mov.u32 y, %ctaid.y; mov.u32 z, %ctaid.z;\n"
      "\tor.b32 x, x, y; or.b32 x, x, z;\n"
      "\tmul.wide.u32 standing, x, {4}; not.b64 standing, standing;\n"
      "\tmad.lo.u64 place, index, {5}, channel;\n"
      "\tld.global.ca.u8 y, [place+{6}]; setp.ne.and.u32 muted, y, 0, usual;\n"
      "\tmov.pred lost, usual;\n",
      symbols::state, max_launches - 1, sizeof(announcement),
      offsetof(channel, announcements) + offsetof(announcement, expected), ~standing_of(1, 0),
      sizeof(launch_slot), offsetof(channel, slots) + offsetof(launch_slot, muted),
      offsetof(module_state, crumbs));
  const std::string Vote = formatv(
      "$L__vote:\n"
      "\tor.pred lost, lost, muted; bar.red.or.pred lost, 0, lost; @lost bra.uni $L__lost;\n"
      "\tld.global.ca.u64 word, [place+{0}]; mov.u64 key, %globaltimer;\n"
      "\tsetp.lt.and.u64 waits, key, word, usual; setp.ne.and.u32 waits, x, 0, waits;\n"
      "\tbar.red.or.pred waits, 0, waits; @!waits bra.uni $L__traced;\n"
      "\tmov.u32 y, %tid.x; mov.u32 z, %tid.y; or.b32 y, y, z; mov.u32 z, %tid.z; or.b32 y, y, z;\n"
      "\tsetp.eq.and.u32 lost, y, 0, usual; @lost nanosleep.u32 4000;\n",
      offsetof(channel, slots) + offsetof(launch_slot, head_start_end));
  return Start + lookAtElections(Elections, "ld.global.ca") + Vote +
         lookAtElections(Elections, "@lost ld.volatile.global") +
         "\tbra.uni $L__vote;\n$L__lost: }\n";
}

} // namespace

std::optional<std::set<uint64_t>> electionsOf(StringRef Body, const Module &Within) {
  const CallTree From(Body, Within);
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
