// How a module describes its kernels to the runtime. plugin/ptx/ writes the table, as a global
// variable: a table_header, and for each kernel a table_entry, its symbol, its sites' ids, its code and
// its places.
#ifndef DEBUG_PRINT_DETAIL_ABI_MODULE_TABLE_H
#define DEBUG_PRINT_DETAIL_ABI_MODULE_TABLE_H

#include "config.h"

namespace debug_print::detail {

// Changes with the table, the channel or the record. The runtime reads no other version.
constexpr u32 module_version = 5;

namespace symbols {
// Each file with host code has a kernel whose symbol holds this, and a table named after that symbol.
constexpr const char* anchor = "debug_print_anchor";
constexpr const char* table_suffix = "_table";
constexpr const char* lone_table = "debug_print_table"; // of a module with no host code
constexpr const char* anchor_without_table = "debug_print_unlisted_v2";
constexpr const char* state = "debug_print_module";
// Added to a kernel's symbol.
constexpr const char* twin = "_debug_print_traced";
constexpr const char* before = "_debug_print_before";
constexpr const char* after = "_debug_print_after";
} // namespace symbols

// Under recursion, the sites need `factor` times the program's stack, and `extra_bytes` more.
struct stack_growth {
  u32 factor; // zero if the file has no recursion that reaches them
  u32 extra_bytes;
};

DEBUG_PRINT_FN constexpr stack_growth larger_of(stack_growth a, stack_growth b) {
  return {larger(a.factor, b.factor), larger(a.extra_bytes, b.extra_bytes)};
}

struct table_header {
  u32 version;
  u32 kernels;
  u32 has_sites_in_place; // in code that runs under the user's own symbols
  u32 withholds_sites;    // there, where nothing could limit their registers
  stack_growth stack;     // for a recursion that comes to those from another file
};

enum kernel_flags : u32 {
  has_twin = 1,
  holds_sites = 2, // the kernel's own symbol does
  calls_out = 4,   // to functions that may hold sites
  // The kernel `before` describes parameters for the runtime to scan at these moments.
  scans_at_init = 8,
  scans_at_exit = 16,
  // The kernels `before` and `after` send those that only their own code can read.
  sends_at_init = 32,
  sends_at_exit = 64,
  loses_parameters = 128,
  named_by_device_code = 256,
  grid_counts_clusters = 512,
  triggers_dependents = 1024, // lets the next kernel start early
  checks_views = 1 << 16,     // a site compares its view with the arguments' allocations
  marks_waits = 1 << 17,      // with breadcrumbs; see flight.h
  has_ledger = 1 << 18,
  twin_awaits_marker = 1 << 19, // at its entry, so it may start while the first marker runs
  sweeps_floats = 1 << 20,      // a wildcard's sites check them, and tell nobody if all is well

  needs_before = scans_at_init | scans_at_exit | sends_at_init,
  dumps_parameters = needs_before | sends_at_exit,
  dumps = has_twin | holds_sites | dumps_parameters | loses_parameters,
};

struct table_entry {
  u32 flags;
  u32 parameters;
  u32 block[3];   // zeros, unless the source fixes it
  u32 cluster[3]; // the same
  stack_growth stack;
  u32 symbol_bytes;
  u32 sites;      // none if they are not all known
  u32 code_bytes; // PTX for `before` and `after`, where the module may not show them
  u32 place_bytes;
};

} // namespace debug_print::detail

// Comments by which injected code points plugin/ptx/ to places in the PTX.
#define DEBUG_PRINT_AT_SITE "// debug_print site "
#define DEBUG_PRINT_AT_IDLE_SITE "// debug_print idle" // in plain code that is not optimized
#define DEBUG_PRINT_AT_ELECTION "// debug_print election "
#define DEBUG_PRINT_AT_CRUMB "// debug_print crumb "
#define DEBUG_PRINT_AT_VIEW "// debug_print view"
#define DEBUG_PRINT_AT_COPY "// debug_print copy"
#define DEBUG_PRINT_AT_SWEEP "// debug_print sweep"
#define DEBUG_PRINT_AT_TEST "// debug_print test"
#define DEBUG_PRINT_AT_MOMENT "0; // debug_print moment"
#define DEBUG_PRINT_AT_PARAMETERS "// debug_print parameters"
#define DEBUG_PRINT_AT_BODY "// debug_print body"
#define DEBUG_PRINT_AT_FLAGS "// debug_print flags "

#endif
