// What the host knew when it made a launch, and the launch's records do not carry.
#ifndef DEBUG_PRINT_PROCESS_LAUNCH_BOOK_H
#define DEBUG_PRINT_PROCESS_LAUNCH_BOOK_H

#include "core/record.h"
#include "core/reentry.h"

#include <debug_print/detail/abi/channel.h>

#include <atomic>
#include <deque>
#include <map>

namespace debug_print::runtime {

struct pointer_argument {
  size_t position; // from 0
  u64 address;
  range allocation;
};

class launch_book {
public:
  // Returns what a captured launch's label holds in place of its number. The device has no use for
  // that number, since its filters go by replays.
  u32 note_captured(u32 number, u64 capture_id);

  bool has_graphs() const;

  // The program's step from now on, and a kernel's launch in it.
  void set_step(std::optional<u32> step);
  void note_launch(const std::string& kernel, u32 number);

  // Gives an origin its step, and a replay's also its launch's own number, and its graph's.
  void complete(launch_origin& origin) const;

  // For an argument that points to no allocation: what to say of a view that starts there.
  void note_stray(u64 address, std::string remark);
  std::string remark_on_stray(u64 address) const;

  // The allocations that a launch's pointer arguments lie in. Only those of recent launches are kept.
  void note_allocations(u32 kernel, u32 number, std::vector<pointer_argument> pointers);
  std::string remark_on_pointer(u32 kernel, u32 number, u64 address) const;
  std::string list_pointers(u32 kernel, u32 number) const;

private:
  struct captured_launch {
    u32 number;
    u32 graph;
  };

  mutable dump_mutex mutex_;
  std::atomic<bool> has_steps_{false};
  std::optional<u32> step_;
  std::map<std::string, std::map<u32, std::optional<u32>>> steps_; // by kernel, then first launch
  std::deque<captured_launch> captured_;
  std::map<u64, u32> graphs_; // the latest, by their captures' ids
  u32 graph_count_ = 0;
  std::map<u64, std::string> strays_;
  using launch_key = std::pair<u32, u32>;
  std::map<launch_key, std::vector<pointer_argument>> allocations_;
  std::deque<launch_key> with_allocations_; // the oldest first
};

} // namespace debug_print::runtime

#endif
