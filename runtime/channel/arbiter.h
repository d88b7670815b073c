// Holds back a launch's records while what to print is undecided, and keeps their order.
//
// Two things are undecided for a time. A fallback thread's record is printed only if no lower thread
// comes. A gathered tensor waits for the rest of its threads.
#ifndef DEBUG_PRINT_CHANNEL_ARBITER_H
#define DEBUG_PRINT_CHANNEL_ARBITER_H

#include "channel/gather.h"

#include <chrono>
#include <functional>
#include <list>
#include <map>
#include <unordered_map>

namespace debug_print::runtime {

class arbiter {
public:
  using clock = std::chrono::steady_clock;
  using consumer = std::function<void(record&&)>;

  explicit arbiter(consumer deliver) : deliver_(std::move(deliver)) {}

  // Whether the record is decided, and next in turn. The caller may then deliver it itself.
  bool lets_through(const record_header& header) {
    if (header.sender == role::leader || header.sender == role::fallback)
      note_candidate(header);
    return held_.empty() && header.sender != role::fallback && header.gather == gather_scope::none;
  }

  void add(const record_header& header, record&& r);

  // Delivers all that is held, because the launch has ended or seems to hang.
  void release_all();

  std::optional<clock::time_point> holding_since() const;

private:
  // The place, pass, block and first thread of a gathered tensor.
  using group_key = std::tuple<u64, moment, u32, std::array<u32, 3>, u32>;

  // A thread's block, from z to x, and the first thread of its group. The lowest wins an election.
  using candidate = std::array<u32, 4>;

  struct entry {
    std::vector<fragment> parts; // just one, unless gathered
    std::optional<group_key> group;
    thread_group threads;
    u64 election;
    candidate sender;
    bool is_fallback;
    clock::time_point since;
  };

  static candidate candidate_of(const record_header& header);
  void note_candidate(const record_header& header);
  bool is_withdrawn(const entry& held) const;
  entry& entry_for(const record_header& header, const record& r);
  void release_decided();
  void release_front();

  consumer deliver_;
  std::list<entry> held_;
  u64 held_bytes_ = 0;
  std::map<group_key, entry*> open_groups_;
  std::unordered_map<u64, candidate> lowest_;                        // by election
  std::map<std::pair<std::array<u32, 3>, u32>, record> coordinates_; // by block and thread
};

} // namespace debug_print::runtime

#endif
