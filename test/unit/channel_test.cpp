// The channel, with host threads standing in for a GPU's. It is built with ThreadSanitizer.
#include "channel/ring_reader.h"

#include <debug_print/detail/device/gate.h>
#include <debug_print/detail/device/warp_send.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <atomic>
#include <thread>

using namespace std::chrono_literals;

debug_print::detail::u64 debug_print::detail::machine::nanoseconds() {
  return static_cast<u64>(std::chrono::steady_clock::now().time_since_epoch() / 1ns);
}

void debug_print::detail::machine::pause(u32 nanoseconds) {
  std::this_thread::sleep_for(std::chrono::nanoseconds(nanoseconds));
}

namespace debug_print::runtime {
namespace {

constexpr u32 producers = 4;

// Each quad of a message names its sender, its place in that sender's order, and its own place.
struct numbered : message, run_alone {
  u64 origin;
  static void write_rest(const message& m, const open_chunk& chunk) {
    for (u32 i = chunk.first; i < chunk.end; ++i)
      chunk.put(i, {static_cast<const numbered&>(m).origin, i});
  }
};

class harness {
public:
  harness(u64 capacity, bool drop, std::chrono::nanoseconds patience = 60s)
      : memory(capacity),
        state(memory.producer_state(memory.data(), drop, static_cast<u64>(patience.count()))),
        reader(memory, [this](const arrival& message) { check(message.bytes.view); }, nullptr) {}

  bool send_one(u32 sender, u32 number, u32 quads, bool as_record = true) {
    numbered m{{}, {}, (u64{sender} << 32) | number};
    m.start(state, 0, quads, as_record);
    return send<numbered>(m);
  }

  // Reads until every producer has sent `count` messages.
  void run(u32 count, u32 max_quads, std::chrono::microseconds reader_delay) {
    std::atomic<u32> running{producers};
    std::vector<std::jthread> threads;
    threads.reserve(producers);
    for (u32 sender = 0; sender < producers; ++sender)
      threads.emplace_back([&, sender] {
        for (u32 number = 0; number < count; ++number)
          send_one(sender, number, 1 + (number * 7 % max_quads));
        --running;
      });
    while (running != 0)
      if (!reader.read(65536) || reader_delay > 0us)
        std::this_thread::sleep_for(reader_delay);
    reader.read(memory.capacity());
  }

  ring_memory memory;
  ring state;
  ring_reader reader;
  u64 received = 0;
  u64 faults = 0; // torn, doubled or out of order

private:
  void check(std::span<const u8> bytes) {
    const u64 label = bit_copy<quad>(bytes.front()).low;
    for (size_t i = 0; i < bytes.size() / sizeof(quad); ++i) {
      const auto q = bit_copy<quad>(bytes[i * sizeof(quad)]);
      faults += q.low != label || q.high != i ? 1 : 0;
    }
    u32& next = next_.at(label >> 32);
    faults += static_cast<u32>(label) < next ? 1 : 0;
    next = static_cast<u32>(label) + 1;
    ++received;
  }

  std::array<u32, producers> next_{};
};

TEST(channel, loses_none_of_a_million_records_to_a_slow_reader) {
  harness h(65536, false);
  h.run(250000, 2, 200us);
  EXPECT_EQ(h.received, 1000000U);
  EXPECT_EQ(h.faults, 0U);
  EXPECT_EQ(h.state.dropped, 0U);
}

TEST(channel, counts_each_drop) {
  harness h(4096, true);
  h.run(250000, 2, 200us);
  EXPECT_GT(h.state.dropped, 0U);
  EXPECT_EQ(h.received + h.state.dropped, 1000000U);
  EXPECT_EQ(h.faults, 0U);
}

TEST(channel, carries_records_larger_than_the_ring) {
  harness h(4096, false);
  h.run(200, 1400, 0us);
  EXPECT_EQ(h.received, 800U);
  EXPECT_EQ(h.faults, 0U);
}

TEST(channel, gives_up_on_a_stalled_reader_and_recovers) {
  harness h(4096, false, 20ms);
  u32 sent = 0;
  for (u32 number = 0; number < 1000; ++number)
    sent += h.send_one(0, number, 1) ? 1 : 0;
  EXPECT_EQ(sent, 4096 / chunk_alignment);
  EXPECT_FALSE(h.send_one(1, 0, 1, false));
  EXPECT_EQ(h.state.dropped, 1000 - sent);
  h.reader.read(4096);
  EXPECT_TRUE(h.send_one(0, 1000, 1));
  h.reader.read(4096);
  EXPECT_EQ(h.received, sent + 1);
}

TEST(channel, a_producer_that_was_paused_does_not_take_the_reader_for_stalled) {
  harness h(4096, false, 200ms);
  for (u32 number = 0; number < 4096 / chunk_alignment; ++number)
    h.send_one(0, number, 1);
  room_wait wait;
  EXPECT_EQ(try_reserve(h.state, chunk_alignment, true, wait), not_yet);
  h.reader.read(4096);
  std::this_thread::sleep_for(250ms);
  h.state.next_poll = no_room; // another producer is looking at the mailbox
  EXPECT_EQ(try_reserve(h.state, chunk_alignment, true, wait), not_yet);
  h.state.next_poll = 0;
  EXPECT_EQ(try_reserve(h.state, chunk_alignment, true, wait), not_yet);
  EXPECT_EQ(try_reserve(h.state, chunk_alignment, true, wait), 4096U);
}

TEST(channel, a_dead_writer_hides_nothing_behind_it) {
  harness h(4096, false);
  h.send_one(0, 0, 3);
  reserve(h.state, chunk_bytes(5), true);
  h.send_one(0, 1, 3);
  h.send_one(1, 0, 70);
  h.reader.read(4096);
  EXPECT_EQ(h.received, 1U);
  h.reader.read_past_holes(4096);
  h.reader.read_past_holes(4096);
  EXPECT_EQ(h.received, 3U);
  EXPECT_EQ(h.faults, 0U);
  EXPECT_TRUE(h.reader.is_behind_hole());
}

TEST(channel, takes_a_sealed_chunk_only_when_all_of_it_has_come) {
  harness h(4096, false);
  // The last of these lies across the ring's end.
  h.send_one(1, 0, 1);
  for (u32 number = 0; number < 32; ++number) {
    const std::array<quad, 3> contents{{{number, 0}, {number, 1}, {number, 2}}};
    const u64 position = reserve(h.state, chunk_bytes(3), true);
    write_sealed(h.state, position, 0, contents);
    for (u64 byte = 0; byte < sizeof(chunk_header) + sizeof contents; ++byte) {
      u8& late = h.memory.data()[(position + byte) % 4096];
      late ^= 0x80;
      h.reader.read(4096);
      ASSERT_EQ(h.received, 1 + number) << byte;
      late ^= 0x80;
    }
    h.reader.read(4096);
  }
  EXPECT_EQ(h.received, 33U);
  EXPECT_EQ(h.faults, 0U);
}

class gate : public testing::Test {
protected:
  gate() {
    ch->options.limit = 3;
    ch->announcements[5] = {5, 4};
    ch->slots[5].is_unfiltered = true;
  }

  // The thread's pass, if it dumps.
  std::optional<u32> arrive(u64 block, u32 thread, gather_scope gather = gather_scope::none) {
    const visit v{DEBUG_PRINT_SITE("x", "k.cu", 1, 1), moment::statement, 0, gather, false};
    ticket t{};
    admit(*ch, v, {5, block, thread, 1024, 8, true}, t);
    return t.launch != nullptr ? std::optional(t.pass) : std::nullopt;
  }

  std::unique_ptr<channel> ch = std::make_unique<channel>();
};

TEST_F(gate, gives_a_launch_that_found_no_slot_none_of_another) {
  EXPECT_EQ(announced_launch(*ch, 7, false), &ch->slots[5]);
  ch->last_refused = 6;
  EXPECT_EQ(announced_launch(*ch, 7, false), nullptr);
  EXPECT_EQ(announced_launch(*ch, 5, false), &ch->slots[5]);
}

TEST_F(gate, admits_the_lowest_thread_that_has_come) {
  std::array<int, producers> admitted{};
  {
    std::vector<std::jthread> threads;
    threads.reserve(producers);
    for (u32 i = 0; i < producers; ++i)
      threads.emplace_back([&, i] {
        for (int pass = 0; pass < 5; ++pass)
          admitted.at(i) += arrive(1, 128 + (32 * i)) ? 1 : 0;
      });
  }
  EXPECT_EQ(admitted.front(), 3);
  EXPECT_FALSE(arrive(1, 129));
  EXPECT_FALSE(arrive(2, 0));
  EXPECT_EQ(arrive(1, 127), 0U);
  EXPECT_TRUE(arrive(0, 0));
  EXPECT_FALSE(arrive(0, 1));
}

TEST_F(gate, counts_the_passes_that_the_limit_withholds) {
  int admitted = 0;
  for (int pass = 0; pass < 10; ++pass)
    admitted += arrive(0, 0) ? 1 : 0;
  EXPECT_EQ(admitted, 3);
  EXPECT_EQ(std::ranges::max(ch->slots[5].sites, {}, &site_entry::key).admitted[0][0], 10U);
}

TEST_F(gate, counts_a_pass_beyond_the_limit_by_the_short_way) {
  const visit v{DEBUG_PRINT_SITE("x", "k.cu", 1, 1), moment::statement, 0, {}, false};
  site_entry& own = ch->slots[5].sites[key_of(v) % max_sites];
  own = {key_of(v) + max_sites, 0, 0, {{9, 0}, {}}};
  EXPECT_FALSE(is_past_limit(*ch, 5, v, true)); // another site's count
  own.key = key_of(v);
  EXPECT_FALSE(is_past_limit(*ch, 5 + max_launches, v, true));
  EXPECT_TRUE(is_past_limit(*ch, 5, v, false));
  EXPECT_TRUE(is_past_limit(*ch, 5, v, true));
  EXPECT_EQ(own.admitted[0][0], 10U);
  ch->options.limit = 11;
  EXPECT_FALSE(is_past_limit(*ch, 5, v, true));
}

TEST_F(gate, admits_a_leader_whose_key_finds_its_first_place_taken) {
  for (site_entry& entry : ch->slots[5].sites)
    entry.key = (&entry - ch->slots[5].sites) % 16 == 15 ? 0 : 1;
  int admitted = 0;
  for (int pass = 0; pass < 10; ++pass)
    admitted += arrive(0, 0) ? 1 : 0;
  EXPECT_EQ(admitted, 3);
  EXPECT_EQ(std::ranges::max(ch->slots[5].sites, {}, &site_entry::key).admitted[0][0], 10U);
}

TEST_F(gate, has_room_for_any_number_of_blocks_that_compete_to_gather) {
  for (u64 block = 20; block-- > 0;)
    for (u32 pass = 0; pass < 2; ++pass)
      for (u32 thread = 0; thread < 1024; ++thread)
        ASSERT_EQ(arrive(block, thread, gather_scope::block), pass);
  EXPECT_FALSE(arrive(1, 0, gather_scope::block));
  EXPECT_EQ(ch->slots[5].trouble, 0U);
}

TEST_F(gate, limits_a_group_to_the_first_passes_that_are_wanted) {
  ch->options.hits = {true, 2, {{1, 2}, {5, 9}}};
  ch->slots[5].is_unfiltered = false;
  std::vector<u32> passes;
  for (int i = 0; i < 12; ++i)
    if (const std::optional<u32> pass = arrive(0, 0, gather_scope::warp))
      passes.push_back(*pass);
  EXPECT_EQ(passes, (std::vector<u32>{1, 2, 5}));
}

} // namespace
} // namespace debug_print::runtime
