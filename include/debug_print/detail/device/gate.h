// Decides whether a thread that has reached a site dumps. Every thread runs this, so the way to
// "no" takes a few cached loads and no atomic.
#ifndef DEBUG_PRINT_DETAIL_DEVICE_GATE_H
#define DEBUG_PRINT_DETAIL_DEVICE_GATE_H

#include "announcements.h"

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

// Whether the word holds `key`, which it is given if it was zero. A key stays for the launch, so a
// cached copy that is not zero is right. A thread is one of many, so it looks before it uses an atomic.
DEBUG_PRINT_FN bool settle(u64& word, u64 key) {
  u64 held = machine::peek(&word);
  if (held == 0)
    held = machine::load(&word);
  if (held == 0)
    held = machine::claim(&word, key);
  return held == 0 || held == key;
}

DEBUG_PRINT_FN u64& key_in(u64& entry) { return entry; }
template <class Entry> DEBUG_PRINT_FN u64& key_in(Entry& entry) { return entry.key; }

template <class Entry, u32 Size>
DEBUG_PRINT_FN Entry* find_or_add(launch_slot& launch, Entry (&table)[Size], u64 key) {
  DEBUG_PRINT_ROLLED
  for (u32 i = 0; i < 64; ++i) {
    Entry& entry = table[(static_cast<u32>(key) + i) % Size];
    if (settle(key_in(entry), key))
      return &entry;
  }
  machine::set_bits(&launch.trouble, table_full);
  return nullptr;
}

// The last marker clears only these runs. All of them would take it 2 us.
DEBUG_PRINT_FN u64 use_bit(const launch_slot& launch, const keyed_word& word) {
  return u64{1} << (static_cast<u32>(&word - launch.keyed_words) / keyed_words_per_run);
}

DEBUG_PRINT_FN keyed_word* word_for(launch_slot& launch, u64 key) {
  keyed_word* const word = find_or_add(launch, launch.keyed_words, key);
  if (word != nullptr && (machine::peek(&launch.used_words) & use_bit(launch, *word)) == 0)
    machine::set_bits(&launch.used_words, use_bit(launch, *word));
  return word;
}

// `init` and `exit` share a key, so that one thread shows both.
DEBUG_PRINT_FN u64 key_of(const visit& v) { return mix(v.where.id, v.step); }

// One thread shows a tile at all its barriers, so a block that has lost need not ask again.
DEBUG_PRINT_FN u64 election_of(const visit& v) {
  return mix(v.where.id, v.when == moment::sync ? 0 : v.step);
}

// The best standing that is known in an election among all threads, or zero. It looks only where the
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
  const u64 muted_site = machine::peek(&ch.muted_sites[where.id % muted_buckets]);
  return launch.muted || muted_site == where.id;
}

// Most launches start many threads at once, and one that waits this long for a better one to come
// seldom sends a record in vain.
constexpr u32 election_nanoseconds = 1000;

// Whether no better thread, or group if the site gathers, has come to the election.
DEBUG_PRINT_FN bool stand_for_election(launch_slot& launch, const ticket& t, u64 standing,
                                       bool speaks) {
  keyed_word* best = word_for(launch, t.election);
  if (best == nullptr)
    return t.sender == role::leader;
  u64 seen = t.sender == role::leader ? 0 : machine::load(&best->value);
  if (seen < standing && speaks)
    machine::raise_to(&best->value, standing);
  if (seen < standing && t.sender != role::leader) {
    machine::pause(election_nanoseconds);
    seen = machine::load(&best->value);
  }
  return seen <= standing;
}

// Where this thread counts its passes. Null if the table is full. The blocks that compete to gather
// share their words, or a few of them would fill the table.
DEBUG_PRINT_FN u64* pass_word(launch_slot& launch, const ticket& t, const visit& v,
                              const thread_place& place) {
  const u64 moment_key = mix(mix(t.election, v.step), u64(v.when));
  if (v.gather == gather_scope::none) {
    keyed_word* own = word_for(launch, mix(moment_key, standing_of(place.block, place.thread)));
    return own == nullptr ? nullptr : &own->value;
  }
  const u64 warp = standing_of(t.sender == role::chosen ? place.block : 0, place.thread / 32);
  const u64* key = find_or_add(launch, launch.gathering_keys, mix(moment_key, warp));
  return key == nullptr ? nullptr
                        : &launch.lane_passes[key - launch.gathering_keys][place.thread % 32];
}

// Counts the pass, and applies DEBUG_PRINT_HIT and DEBUG_PRINT_LIMIT. A fallback thread that stands
// for the whole launch has the limit to itself, whatever those before it have used.
DEBUG_PRINT_FN bool count_pass(const settings& options, launch_slot& launch, ticket& t,
                               const visit& v, const thread_place& place) {
  u64* admitted = &t.entry->admitted[t.sender == role::fallback][v.when == moment::exit];
  const bool has_own_limit = v.gather != gather_scope::none ||
                             (t.sender == role::fallback && !launch.plan.blocks.picks_several() &&
                              !launch.plan.threads.picks_several());
  t.counted_pass = options.hits.active || has_own_limit;
  if (t.counted_pass) {
    u64* const word = pass_word(launch, t, v, place);
    if (word == nullptr)
      return false;
    // The high half says whose count it is, and a lower block's replaces it.
    const u64 owner = ~place.block << 32;
    const u64 counted = larger(machine::load(word), owner);
    if (counted >> 32 != owner >> 32)
      return false;
    machine::raise_to(word, counted + 1);
    t.pass = static_cast<u32>(counted);
    if (!options.hits.passes(t.pass))
      return false;
  }
  if (!has_own_limit)
    return machine::add(admitted, 1) < options.limit;
  // A group's threads must all stop at the same pass, however far apart they run.
  const u64 earlier = options.hits.passed_below(t.pass);
  if (v.gather == gather_scope::none)
    machine::store(admitted, earlier + 1);
  else if (place.first_active_lane)
    machine::raise_to(admitted, earlier + 1);
  return earlier < options.limit;
}

// The short way for the leader of an unfiltered launch, which alone counts its passes. Its loads do not
// depend on each other, nor do its two claims. False if another key has the first place of either.
DEBUG_PRINT_FN bool admit_leader(const settings& options, launch_slot& launch, const visit& v,
                                 ticket& t) {
  const u64 key = key_of(v);
  keyed_word& winner = launch.keyed_words[t.election % max_keyed_words];
  site_entry& entry = launch.sites[key % max_sites];
  u64& admitted = entry.admitted[0][v.when == moment::exit];
  u64 held_election = machine::peek(&winner.key);
  u64 held_key = machine::peek(&entry.key);
  const u64 passes = machine::peek(&admitted);
  if (held_election == 0) {
    held_election = machine::claim(&winner.key, t.election);
    machine::set_bits(&launch.used_words, use_bit(launch, winner));
  }
  if (held_key == 0)
    held_key = machine::claim(&entry.key, key);
  if ((held_election != 0 && held_election != t.election) || (held_key != 0 && held_key != key))
    return false;
  if (passes == 0) {
    machine::raise_to(&winner.value, standing_of(0, 0));
    entry.line = v.where.line;
    entry.id = v.where.id;
  }
  admitted = passes + 1;
  t.sender = role::leader;
  t.entry = &entry;
  t.may_dump_later = true;
  t.launch = passes < options.limit ? &launch : nullptr;
  return true;
}

// Whether the leader of an unfiltered launch has used up the limit at a site. If so, this counts its
// pass, and no other thread would dump. A long loop comes here often, so it is short enough to inline.
DEBUG_PRINT_FN bool is_past_limit(channel& ch, u64 grid_id, const visit& v, bool leads) {
  const auto index = static_cast<u32>(grid_id) % max_launches;
  site_entry& entry = ch.slots[index].sites[key_of(v) % max_sites];
  u64& admitted = entry.admitted[0][v.when == moment::exit];
  const u64 passes = machine::peek(&admitted);
  const u64 expected = machine::peek(&ch.announcements[index].expected);
  const u64 key = machine::peek(&entry.key);
  const u64 limit = machine::peek(&ch.options.limit);
  const bool is_unfiltered = ch.slots[index].is_unfiltered;
  const bool is_past = expected == grid_id && key == key_of(v) && is_unfiltered && passes > limit;
  if (is_past && leads)
    admitted = passes + 1;
  return is_past;
}

DEBUG_PRINT_FN void admit(channel& ch, const visit& v, const thread_place& place, ticket& t) {
  t = {};
  t.gather = v.gather;
  t.election = election_of(v);
  const u32 group_mask = threads_in(v.gather) - 1;
  const u32 group = place.thread & ~group_mask;
  const u64 standing = standing_of(place.block, group);
  const auto index = static_cast<u32>(place.grid_id) % max_launches;
  launch_slot& usual = ch.slots[index];
  const bool is_usual = machine::peek(&ch.announcements[index].expected) == place.grid_id;
  const bool is_unfiltered = usual.is_unfiltered;
  if (!is_muted(ch, usual, v.where) && is_usual && is_unfiltered && !v.chosen && group_mask == 0 &&
      (!place.first_active_lane ||
       (standing == standing_of(0, 0) && admit_leader(ch.options, usual, v, t))))
    return;
  if (glance_at_winner(ch, place.grid_id, t.election) > standing)
    return;
  launch_slot* launch = find_launch(ch, place);
  if (launch == nullptr)
    return;

  const bool picks_blocks = launch->plan.blocks.active;
  const bool picks_threads = launch->plan.threads.active;
  const bool muted = is_muted(ch, *launch, v.where);
  bool dumps = !muted;
  if (picks_blocks || picks_threads)
    dumps = dumps && launch->plan.blocks.passes(place.block) &&
            launch->plan.threads.passes(group, group | group_mask);

  if (muted || (dumps && !v.chosen && !(picks_blocks && picks_threads))) {
    // Where a filter picks blocks, each picks a thread; where it picks threads, each picks a block.
    if (dumps && (picks_blocks || picks_threads))
      t.election = mix(t.election, picks_blocks ? place.block : group);
    const bool leads = (picks_blocks || place.block == 0) && (picks_threads || group == 0);
    t.sender = leads ? role::leader : role::fallback;
    // Of the lanes that share an election, the first has the best standing.
    const bool speaks = place.first_active_lane || (dumps && picks_threads && group_mask == 0);
    // No thread dumps at a muted site, and the best standing of all tells the others so at a glance.
    if ((!speaks && (muted || group_mask == 0)) ||
        !stand_for_election(*launch, t, muted ? standing_of(0, 0) : standing, speaks))
      return;
  }

  t.entry = enter_site(*launch, v);
  t.may_dump_later = dumps;
  // Under a trigger, only the threads that then find an offender are counted.
  if (dumps && t.entry != nullptr &&
      (ch.options.trigger.active || count_pass(ch.options, *launch, t, v, place)))
    t.launch = launch;
}

} // namespace debug_print::detail

#endif
