// Decides whether a thread that has reached a site dumps. Every thread runs this, so the way to
// "no" takes a few cached loads and no atomic.
#ifndef DEBUG_PRINT_DETAIL_DEVICE_GATE_H
#define DEBUG_PRINT_DETAIL_DEVICE_GATE_H

#include "announcements.h"
#include "message.h"

namespace debug_print::detail {

// One arrival at a site.
struct visit {
  site where;
  moment when;
  u32 step; // tells apart the statements at which `write` and `sync` dump; else zero
  gather_scope gather;
  bool chosen; // by a `when` that holds
};

struct ticket {
  launch_slot* launch; // null if the thread does not dump
  site_entry* entry;
  u64 election;
  role sender;
  gather_scope gather;
  bool counted_pass;
  u32 pass;
  bool may_dump_later; // at this site, in this launch
};

// The word's value, which becomes `value` if it was zero. A word that is set stays so for the
// launch, so a cached copy that is not zero is right.
DEBUG_PRINT_FN u64 settle(u64* word, u64 value) {
  u64 held = machine::peek(word);
  if (held == 0)
    held = machine::load(word);
  if (held == 0)
    held = machine::claim(word, value);
  return held == 0 ? value : held;
}

template <class Entry, u32 Size>
DEBUG_PRINT_FN Entry* find_or_add(launch_slot& launch, Entry (&table)[Size], u64 key) {
  DEBUG_PRINT_ROLLED
  for (u32 i = 0; i < 64; ++i) {
    Entry& entry = table[(key + i) % Size];
    if (settle(&entry.key, key) == key)
      return &entry;
  }
  machine::raise_to(&launch.trouble, table_full);
  return nullptr;
}

// `init` and `exit` share a key, so that one thread shows both.
DEBUG_PRINT_FN u64 key_of(const visit& v) { return mix(v.where.id, v.step); }

// One thread shows a tile at all its barriers, so a block that has lost need not ask again.
DEBUG_PRINT_FN u64 election_of(const visit& v) {
  return mix(v.where.id, v.when == moment::sync ? 0 : v.step);
}

constexpr u64 leader_came =
    ~u64{0}; // as an election's winner; else the fallback thread's candidacy

DEBUG_PRINT_FN u64 candidacy(u64 block, u32 thread) { return (block << 10) + thread + 1; }

// Who is known to have won an election among all threads, or zero. It looks only where the
// launch and the election usually are, with loads that do not depend on each other.
DEBUG_PRINT_FN u64 glance_at_winner(const channel& ch, u64 grid_id, u64 election) {
  const auto index = static_cast<u32>(grid_id) % max_launches;
  const keyed_word& winner = ch.slots[index].keyed_words[election % max_keyed_words];
  const u64 expected = machine::peek(&ch.announcements[index].expected);
  const u64 key = machine::peek(&winner.key);
  const u64 value = machine::peek(&winner.value);
  return expected == grid_id && key == election ? value : 0;
}

DEBUG_PRINT_FN site_entry* enter_site(launch_slot& launch, const visit& v) {
  site_entry* entry = find_or_add(launch, launch.sites, key_of(v));
  if (entry != nullptr && machine::peek(&entry->id) == 0) {
    machine::store(&entry->line, v.where.line);
    machine::store(&entry->id, v.where.id);
  }
  return entry;
}

DEBUG_PRINT_FN bool is_muted(const channel& ch, const launch_slot& launch, const site& where) {
  return launch.muted || ch.muted_sites[where.id % muted_buckets] == where.id;
}

// Whether this thread, or its group if the site gathers, is the one that dumps for its election.
DEBUG_PRINT_FN bool stand_for_election(launch_slot& launch, ticket& t, u64 candidate,
                                       bool may_claim) {
  keyed_word* winner = find_or_add(launch, launch.keyed_words, t.election);
  if (winner == nullptr)
    return t.sender == role::leader;
  if (t.sender == role::leader) {
    machine::store(&winner->value, leader_came);
    return true;
  }
  return (may_claim ? settle(&winner->value, candidate) : machine::peek(&winner->value)) ==
         candidate;
}

// Counts the pass, and applies DEBUG_PRINT_HIT and DEBUG_PRINT_LIMIT.
DEBUG_PRINT_FN bool count_pass(const settings& options, launch_slot& launch, ticket& t,
                               const visit& v, const thread_place& place) {
  u64* admitted = &t.entry->admitted[t.sender == role::fallback][v.when == moment::exit];
  t.counted_pass = options.hits.active || v.gather != gather_scope::none;
  if (t.counted_pass) {
    const u64 key = mix(mix(key_of(v), (place.block << 10) + place.thread), u64(v.when));
    keyed_word* own = find_or_add(launch, launch.keyed_words, key);
    if (own == nullptr)
      return false;
    // The low half counts this thread's passes, the high half those that were wanted.
    const u64 counts = machine::load(&own->value);
    t.pass = static_cast<u32>(counts);
    const bool wanted = options.hits.passes(t.pass);
    machine::store(&own->value, counts + 1 + (wanted ? u64{1} << 32 : 0));
    if (!wanted)
      return false;
    if (v.gather != gather_scope::none) {
      // A group's threads must all stop at the same pass, however far apart they run.
      machine::raise_to(admitted, (counts >> 32) + 1);
      return (counts >> 32) < options.limit;
    }
  }
  return machine::add(admitted, 1) < options.limit;
}

DEBUG_PRINT_FN void admit(channel& ch, const visit& v, const thread_place& place, ticket& t) {
  t = {};
  t.gather = v.gather;
  // The quick way to "no" for the threads that a fallback thread has beaten.
  if (!v.chosen && v.gather == gather_scope::none && (place.block | place.thread) != 0)
    if (const u64 winner = glance_at_winner(ch, place.grid_id, election_of(v));
        winner != 0 && winner != candidacy(place.block, place.thread))
      return;
  launch_slot* launch = find_launch(ch, place);
  if (launch == nullptr)
    return;

  const u32 group_mask = v.gather == gather_scope::none   ? 0
                         : v.gather == gather_scope::warp ? 31
                                                          : 1023;
  const u32 group = place.thread & ~group_mask;
  const range_filter& blocks = launch->plan.blocks;
  const range_filter& threads = launch->plan.threads;
  const bool muted = is_muted(ch, *launch, v.where);
  bool dumps = !muted;
  if (blocks.active || threads.active)
    dumps = dumps && blocks.passes(place.block) && threads.passes(group, group | group_mask);

  t.election = election_of(v);
  if (dumps && !v.chosen && !(blocks.active && threads.active)) {
    // Where a filter picks blocks, each picks a thread; where it picks threads, each picks a block.
    if (blocks.active || threads.active)
      t.election = mix(t.election, blocks.active ? place.block : group);
    const bool leads = (blocks.active || place.block == 0) && (threads.active || group == 0);
    t.sender = leads ? role::leader : role::fallback;
    const bool may_claim = place.first_active_lane || threads.active || group_mask != 0;
    if (!stand_for_election(*launch, t, candidacy(place.block, group), may_claim))
      return;
  }

  t.entry = enter_site(*launch, v);
  t.may_dump_later = dumps;
  // No thread dumps at a muted site, and a decided election tells the others so at a glance.
  if (muted && place.first_active_lane)
    if (keyed_word* winner = find_or_add(*launch, launch->keyed_words, t.election))
      machine::store(&winner->value, leader_came);
  // Under a trigger, only the threads that then find an offender are counted.
  if (dumps && t.entry != nullptr &&
      (ch.options.trigger.active || count_pass(ch.options, *launch, t, v, place)))
    t.launch = launch;
}

} // namespace debug_print::detail

#endif
