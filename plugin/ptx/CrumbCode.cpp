#include "ptx/CrumbCode.h"

#include "debug_print/detail/abi/channel.h"
#include "llvm/Support/FormatVariadic.h"

namespace debug_print::plugin::ptx::crumb_code {
namespace {

using namespace detail; // NOLINT(google-build-using-namespace)
using llvm::formatv;

// Two registers last through a body: %dp_trail is the offset of the lane's word in its trail, and %dp_ledger
// that of the first ledger of its cluster. Each may be no_offset.
std::string open() {
  return formatv("\n\t{{ .reg .b64 %dp_pool, %dp_at, %dp_wide; .reg .pred %dp_on, %dp_p;\n"
                 "\t.reg .b32 %dp_a, %dp_b, %dp_c, %dp_barrier;\n"
                 "\tld.const.u64 %dp_pool, [{0}+{1}];\n",
                 symbols::state, offsetof(module_state, crumbs));
}

std::string guarded(StringRef Guard) {
  return formatv("\tsetp.ne{0}.u32 %dp_on, %dp_trail, -1{1};\n", Guard.empty() ? "" : ".and",
                 Guard.empty() ? "" : ", " + Guard.str());
}

std::string storeLane(unsigned Code) {
  return formatv("\tcvt.u64.u32 %dp_at, %dp_trail; add.u64 %dp_at, %dp_at, %dp_pool;\n"
                 "\t@%dp_on st.volatile.global.u16 [%dp_at], {0};\n",
                 Code);
}

std::string findOwnTrail() {
  return formatv("\tand.b32 %dp_c, %dp_trail, -{0}; cvt.u64.u32 %dp_at, %dp_c;"
                 " add.u64 %dp_at, %dp_at, %dp_pool;\n",
                 trail_alignment);
}

// As announced_launch() does.
std::string findSlot() {
  return formatv(R"(
	ld.const.u64 %dp_channel, [{0}]; cvta.to.global.u64 %dp_channel, %dp_channel;
	mov.u64 %dp_grid, %gridid; mov.u64 %dp_best, 0; mov.u32 %dp_a, 0; mov.u64 %dp_slot, 0;
$L__next_slot:
	.pragma "nounroll";
	cvt.u32.u64 %dp_b, %dp_grid; add.u32 %dp_b, %dp_b, %dp_a; and.b32 %dp_b, %dp_b, {1} - 1;
	mad.wide.u32 %dp_at, %dp_b, {2}, %dp_channel;
	ld.global.ca.v2.u64 {{%dp_wide, %dp_marker}, [%dp_at+{3}];
	setp.lt.u64 %dp_p, %dp_marker, %dp_grid; setp.gt.and.u64 %dp_p, %dp_marker, %dp_best, %dp_p;
	@%dp_p mov.u64 %dp_best, %dp_marker;
	@%dp_p mad.wide.u32 %dp_slot, %dp_b, {4}, %dp_channel;
	setp.eq.and.u64 %dp_p, %dp_wide, %dp_grid, %dp_p; @%dp_p bra.uni $L__has_slot;
	add.u32 %dp_a, %dp_a, 1; setp.lt.u32 %dp_p, %dp_a, {1}; @%dp_p bra.uni $L__next_slot;
	ld.volatile.global.u64 %dp_wide, [%dp_channel+{5}]; setp.ge.u64 %dp_p, %dp_wide, %dp_best;
	ld.const.u64 %dp_wide, [{0}+{6}]; setp.ne.or.u64 %dp_p, %dp_wide, 0, %dp_p;
	@%dp_p bra.uni $L__trail_found;
$L__has_slot:
	add.u64 %dp_slot, %dp_slot, {7};
	ld.global.ca.v4.u32 {{%dp_trails, %dp_ledgers, %dp_blocks, %dp_bytes}, [%dp_slot];
)",
                 symbols::state, max_launches, sizeof(announcement),
                 offsetof(channel, announcements), sizeof(launch_slot),
                 offsetof(channel, last_refused), offsetof(module_state, has_sites_in_place),
                 offsetof(channel, slots) + offsetof(launch_slot, area));
}

// Leaves in %dp_wide the linear index of, say, %ctaid among %nctaid.
std::string linear(StringRef Index) {
  return formatv("\tmov.u32 %dp_a, %{0}.z; mov.u32 %dp_b, %n{0}.y; mov.u32 %dp_c, %{0}.y;\n"
                 "\tmad.lo.u32 %dp_a, %dp_a, %dp_b, %dp_c; mov.u32 %dp_b, %n{0}.x;\n"
                 "\tmov.u32 %dp_c, %{0}.x; cvt.u64.u32 %dp_wide, %dp_c;\n"
                 "\tmad.wide.u32 %dp_wide, %dp_a, %dp_b, %dp_wide;\n",
                 Index);
}

// The ledgers of a cluster lie together, so that an arrival at another block finds that block's.
std::string findLedger(bool HasClusters) {
  return linear(HasClusters ? "clusterid" : "ctaid") +
         formatv(R"(
	mov.u32 %dp_a, {0}; mov.u32 %dp_b, {1}; cvt.u64.u32 %dp_at, %dp_a;
	mul.lo.u64 %dp_wide, %dp_wide, %dp_at; add.u64 %dp_at, %dp_at, %dp_wide;
	cvt.u64.u32 %dp_best, %dp_blocks; setp.le.u64 %dp_p, %dp_at, %dp_best;
	setp.ne.and.u32 %dp_p, %dp_ledgers, -1, %dp_p; cvt.u32.u64 %dp_a, %dp_wide;
	@%dp_p mad.lo.u32 %dp_ledger, %dp_a, {2}, %dp_ledgers;
	@%dp_p mad.lo.u32 %dp_own_ledger, %dp_b, {2}, %dp_ledger;
)",
                 HasClusters ? "%cluster_nctarank" : "1", HasClusters ? "%cluster_ctarank" : "0",
                 ledger_bytes)
             .str();
}

// Leaves the barrier's entry in %dp_at, and in %dp_p whether to write it.
std::string findEntry() {
  return formatv("\tsetp.ne.and.u32 %dp_p, %dp_ledger, -1, %dp_runs;\n"
                 "\tand.b32 %dp_a, %dp_own, {0}; mad.lo.u32 %dp_a, %dp_a, {1}, %dp_ledger;\n"
                 "\tmad.lo.u32 %dp_a, %dp_rank, {2}, %dp_a;\n"
                 "\tcvt.u64.u32 %dp_at, %dp_a; add.u64 %dp_at, %dp_at, %dp_pool;\n",
                 (ledger_entries - 1) * sizeof(u64), sizeof(ledger_entry) / sizeof(u64),
                 ledger_bytes);
}

} // namespace

std::string findTrail(bool HasLedger, bool HasClusters) {
  return "\n\t.reg .b32 %dp_trail, %dp_ledger; mov.u32 %dp_trail, -1; mov.u32 %dp_ledger, -1;" +
         open() + R"(
	.reg .b64 %dp_channel, %dp_grid, %dp_best, %dp_marker, %dp_slot;
	.reg .b32 %dp_trails, %dp_ledgers, %dp_blocks, %dp_bytes, %dp_own_ledger, %dp_block, %dp_thread;
	setp.eq.u64 %dp_p, %dp_pool, 0; @%dp_p bra.uni $L__trail_found;
	mov.u32 %dp_own_ledger, -1;)" +
         findSlot() + (HasLedger ? findLedger(HasClusters) : "") + linear("ctaid") + R"(
	cvt.u64.u32 %dp_at, %dp_blocks; setp.ge.u64 %dp_p, %dp_wide, %dp_at; @%dp_p bra.uni $L__trail_found;
	cvt.u32.u64 %dp_block, %dp_wide;
)" + linear("tid") +
         R"(
	cvt.u32.u64 %dp_thread, %dp_wide;
	mov.u32 %dp_a, %ntid.y; mul.lo.u32 %dp_b, %dp_b, %dp_a; mov.u32 %dp_a, %ntid.z;
	mad.lo.u32 %dp_a, %dp_a, %dp_b, 31; shr.u32 %dp_a, %dp_a, 5; shr.u32 %dp_b, %dp_thread, 5;
	mad.lo.u32 %dp_a, %dp_block, %dp_a, %dp_b; mad.lo.u32 %dp_a, %dp_a, %dp_bytes, %dp_trails;
	and.b32 %dp_b, %dp_thread, 31; mad.lo.u32 %dp_trail, %dp_b, 2, %dp_a;
)";
}

// The tag comes last, so that the host does not take what an earlier launch has left for this one's.
std::string begin(unsigned Places) {
  std::string Code = guarded("") + storeLane(lane_has_begun) + findOwnTrail() +
                     "\tsetp.eq.u32 %dp_p, %dp_b, 0; mov.u32 %dp_a, 0;\n";
  for (size_t At = offsetof(trail, place); At < trail_bytes_for(Places); At += sizeof(quad))
    Code += formatv(
        "\t@%dp_p st.volatile.global.v4.u32 [%dp_at+{0}], {{%dp_a, %dp_a, %dp_a, %dp_a};\n", At);
  return Code + formatv(R"(
	ld.global.ca.u32 %dp_a, [%dp_slot+{0}]; ld.global.ca.u64 %dp_wide, [%dp_slot+{1}];
	@%dp_p st.volatile.global.v2.u32 [%dp_at+{2}], {{%dp_a, %dp_own_ledger};
	or.b32 %dp_b, %dp_block, %dp_thread; setp.eq.u32 %dp_p, %dp_b, 0;
	@%dp_p st.volatile.global.u64 [%dp_wide], 1;
)",
                        offsetof(trail_area, tag), offsetof(trail_area, has_started),
                        offsetof(trail, tag))
                    .str();
}

// A bad store faults some time after it is issued. The fence keeps its warp from counting as ended.
std::string end(StringRef Guard) {
  return open() + guarded(Guard) + "\t@%dp_on membar.gl;\n" + storeLane(lane_has_ended) + "\t}\n\t";
}

// The trail's offset tells the lane sooner than a special register does.
std::string arrive(unsigned Place, StringRef First, StringRef Second) {
  return open() + guarded("") + storeLane(first_place + (2 * Place)) + findOwnTrail() +
         formatv(R"(
	bfe.u32 %dp_b, %dp_trail, 1, 5; shl.b32 %dp_b, -1, %dp_b; not.b32 %dp_b, %dp_b;
	activemask.b32 %dp_a; and.b32 %dp_a, %dp_a, %dp_b;
	setp.eq.and.u32 %dp_p, %dp_a, 0, %dp_on;
	mov.b64 %dp_wide, {0}; mov.b64 {{%dp_a, %dp_b}, %dp_wide; {1}
	mov.u32 %dp_c, {2}; mov.u32 %dp_barrier, 0;
	@%dp_p st.volatile.global.v4.u32 [%dp_at+{3}], {{%dp_c, %dp_barrier, %dp_a, %dp_b};
	@%dp_p red.global.add.u32 [%dp_at+{4}], 1; }
	)",
                 First, Second.empty() ? "" : "cvt.u32.u64 %dp_b, " + Second.str() + ";", Place,
                 offsetof(trail, place), sizeof(trail) + (4 * std::min(Place, max_counters - 1)))
             .str();
}

std::string pass(unsigned Place) {
  return open() + guarded("") + storeLane(first_place + (2 * Place) + 1) + "\t}\n\t";
}

std::string onBarrier(StringRef Address, StringRef Guard, StringRef Effect, bool HasClusters) {
  return open() + guarded(Guard) +
         formatv("\t.reg .b32 %dp_rank, %dp_own; .reg .pred %dp_runs; {0}\n"
                 "\tsetp.eq{1}.u32 %dp_runs, 0, 0{2};\n\t{3}\n"
                 "\tand.b32 %dp_own, %dp_own, {4};\n{5}\t}\n\t",
                 Address, Guard.empty() ? "" : ".and", Guard.empty() ? "" : ", " + Guard.str(),
                 HasClusters ? "getctarank.shared::cluster.u32 %dp_rank, %dp_barrier;"
                               " mapa.shared::cluster.u32 %dp_own, %dp_barrier, 0;"
                             : "mov.u32 %dp_rank, 0; mov.u32 %dp_own, %dp_barrier;",
                 barrier_address_bits, Effect)
             .str();
}

std::string poll(StringRef Answer, StringRef Parity) {
  return findOwnTrail() +
         formatv("\tmov.u32 %dp_a, {0}; and.b32 %dp_a, %dp_a, 1; or.b32 %dp_b, %dp_own, {1};\n"
                 "\tmad.lo.u32 %dp_a, %dp_a, {2}, %dp_b; setp.eq.and.u32 %dp_p, 0, 0, !{3};\n"
                 "\tand.pred %dp_p, %dp_p, %dp_on; @%dp_p st.volatile.global.u32 [%dp_at+{4}], "
                 "%dp_a;\n",
                 Parity.empty() ? "0" : Parity,
                 polled_has_failed | (Parity.empty() ? 0 : polled_has_parity), polled_parity_bit,
                 Answer, offsetof(trail, polled))
             .str();
}

std::string init(StringRef Count) {
  return findEntry() +
         formatv("\tmov.u32 %dp_a, {0}; mov.u32 %dp_b, 0;\n"
                 "\t@%dp_p st.volatile.global.v4.u32 [%dp_at], {{%dp_own, %dp_a, %dp_b, %dp_b};\n"
                 "\t@%dp_p st.volatile.global.u32 [%dp_at+{1}], -1;\n",
                 Count, offsetof(ledger_entry, expecting_address))
             .str();
}

// Where each thread of a warp group arrives, the first lane for each barrier counts for the others.
std::string countArrivals(StringRef Count) {
  return findEntry() +
         (Count.empty() ? std::string(R"(
	selp.u32 %dp_a, %dp_barrier, -1, %dp_p; activemask.b32 %dp_b;
	match.any.sync.b32 %dp_b, %dp_a, %dp_b; popc.b32 %dp_a, %dp_b;
	mov.u32 %dp_c, %lanemask_lt; and.b32 %dp_b, %dp_b, %dp_c; setp.eq.and.u32 %dp_p, %dp_b, 0, %dp_p;
)")
                        : "\tmov.u32 %dp_a, " + Count.str() + ";\n") +
         formatv("\tmul.lo.u32 %dp_b, %dp_a, %dp_own; mov.b64 %dp_wide, {{%dp_a, %dp_b};\n"
                 "\t@%dp_p red.global.add.u64 [%dp_at+{0}], %dp_wide;\n",
                 offsetof(ledger_entry, arrivals))
             .str();
}

std::string expect(StringRef Bytes) {
  return findEntry() +
         formatv("\tmov.u32 %dp_a, {0};\n"
                 "\t@%dp_p st.volatile.global.v2.u32 [%dp_at+{1}], {{%dp_own, %dp_a};\n",
                 Bytes, offsetof(ledger_entry, expecting_address))
             .str();
}

} // namespace debug_print::plugin::ptx::crumb_code
