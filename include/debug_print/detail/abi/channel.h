// What the runtime keeps in device memory for each context: the ring, the options, and a slot for
// each running launch. A marker kernel fills the slot before the launch, and another empties it.
#ifndef DEBUG_PRINT_DETAIL_ABI_CHANNEL_H
#define DEBUG_PRINT_DETAIL_ABI_CHANNEL_H

#include "flight.h"
#include "ring.h"
#include "trigger.h"

namespace debug_print::detail {

constexpr u32 max_ranges = 8;
constexpr u32 max_sites = 512; // reached in one launch
constexpr u32 max_keyed_words = 4096;
constexpr u32 keyed_words_per_run = max_keyed_words / 64;
constexpr u32 max_gathering_warps = 512;
constexpr u32 max_allocations = 48;
constexpr u32 max_scanned_parameters = 32;
constexpr u32 muted_buckets = 4096;

// Set in the serial of a dump that the host has queued with no markers. Its record is all that comes,
// unless part of that is lost.
constexpr u32 unannounced_serial = 1U << 31;

struct range {
  u64 first;
  u64 last;
};

struct range_filter {
  bool active; // an inactive filter passes everything
  u32 count;
  range ranges[max_ranges]; // those of DEBUG_PRINT_HIT do not overlap

  DEBUG_PRINT_FN bool passes(u64 first, u64 last) const {
    bool found = !active;
    DEBUG_PRINT_ROLLED
    for (u32 i = 0; i < count; ++i)
      found = found || (ranges[i].first <= last && first <= ranges[i].last);
    return found;
  }
  DEBUG_PRINT_FN bool passes(u64 value) const { return passes(value, value); }

  DEBUG_PRINT_FN u64 passed_below(u64 value) const {
    u64 passed = active ? 0 : value;
    DEBUG_PRINT_ROLLED
    for (u32 i = 0; i < count; ++i)
      passed +=
          ranges[i].first < value ? smaller(ranges[i].last, value - 1) + 1 - ranges[i].first : 0;
    return passed;
  }

  DEBUG_PRINT_FN bool picks_several() const {
    return active && (count != 1 || ranges[0].first != ranges[0].last);
  }
};

// What the host knows of a launch.
struct launch_plan {
  u64 token; // pairs the two markers
  launch_label label;
  u32 grid[3];
  u32 block[3];
  range_filter blocks; // in linear indices
  range_filter threads;
  u32 parameter_flags; // the kernel_flags by which there are launches around the kernel's own
  bool trust_views;    // some arguments point to memory that a capture has yet to allocate
  bool starts_early;   // the twin is made ready while the first marker runs, and waits for it
  bool needs_markers;  // also in a replay that cannot dump
  crumb_needs crumbs;
  u32 allocation_count;
  range allocations[max_allocations]; // those that the arguments point into
};

// How many launches come between the first marker and the kernel.
DEBUG_PRINT_FN u32 leading_launches(const launch_plan& plan) {
  return ((plan.parameter_flags & needs_before) != 0 ? 1 : 0) +
         ((plan.parameter_flags & scans_at_init) != 0 ? 1 : 0);
}

struct site_entry {
  u64 key;
  u64 id;
  u64 line;
  u64 admitted[2][2]; // [by a fallback thread][at exit]
};

// A word that belongs to a key: who won an election, or how often a thread has passed a site.
struct alignas(16) keyed_word {
  u64 key;
  u64 value;
};

// An election's word holds the highest standing of all who have come, and never zero once one has.
// The lowest thread of the lowest block wins: the same one at every site of a branch, and the first
// of its warp group, which is the one that a pipeline waits for before it reuses a stage.
DEBUG_PRINT_FN constexpr u64 standing_of(u64 block, u32 thread) {
  return ~((block << 10) + thread);
}

// A tensor parameter, as its kernel describes it for the runtime to scan.
struct scan_job {
  static constexpr u32 copied_bytes = 256;

  record_header header; // for `init`
  axis axes[max_rank];
  text texts[text_slots];
  int item_bits;
  int first_bit;
  bool at_init;
  bool at_exit;
  char title[copied_bytes]; // for the texts that are computed
  char layout_values[copied_bytes];
};

// How the warps of a grid agree on a trigger's first offender. It starts as zeros.
struct offender_search {
  u64 nearest; // its distance from the end, so that zero means none
  u64 finished_teams;
};

// What the host has told a launch of memory that its arguments do not point into.
struct memory_answers {
  static constexpr u32 most = 256;

  u64 state; // the launch's serial, and below it the count; so the slot's next launch finds none
  range found[most];
};

struct launch_slot {
  launch_plan plan;
  bool muted;         // by DEBUG_PRINT_LAUNCH
  bool is_unfiltered; // nor does any option bear on which thread dumps, when, or which elements
  u64 trouble;
  u64 used_words; // a bit for each of the 64 runs of keyed_words that may hold a key
  trail_area area;
  u32 job_count;
  scan_job jobs[max_scanned_parameters];
  memory_answers answers;
  site_entry sites[max_sites];
  keyed_word keyed_words[max_keyed_words];
  u64 gathering_keys[max_gathering_warps];
  u64 lane_passes[max_gathering_warps][32]; // for the warp with that key
};

// Grid ids follow the order of launches, and of nodes in a graph. A launch is announced by the
// open marker with the highest id below its own.
struct alignas(16) announcement {
  u64 expected; // the kernel's id, unless another thread launched something in between
  u64 marker;   // zero while the slot is free
};

struct settings {
  u64 limit;
  range_filter launches;
  range_filter hits;
  bool tally_all; // report every site that was reached
  selection elements;
  trigger_rule trigger;
};

struct channel {
  ring records;
  settings options;
  u64 serials;
  u64 unseen_launch;
  u64 trigger_notes[trigger_note_kinds]; // copies of the mailbox's
  u64 is_asking;                         // a thread has the mailbox's memory_question
  u64 last_refused;                      // the id of the latest marker that found no slot
  flight_deck deck;
  announcement announcements[max_launches];
  u64 tokens[max_launches];           // of the slots' plans
  u64 muted_sites[muted_buckets];     // ids that DEBUG_PRINT_NAME rules out, at id % muted_buckets
  u64 described_sites[muted_buckets]; // in the same way, the sites and forms that the host has had
  launch_slot slots[max_launches];
};

// In each module's constant memory.
struct module_state {
  channel* bound;
  u64 has_sites_in_place; // so that they may also run in a launch that the runtime has not seen
  quiet_range quiet;
  u64 crumbs; // the address of the pool of breadcrumbs; zero if warps leave none
};

} // namespace debug_print::detail

#endif
