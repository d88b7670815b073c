// The hang report, from trails that are laid out in memory.
#include "format/flight_text.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <cstring>

namespace debug_print::runtime {
namespace {

// A launch in which no warp has begun. Its kernel has a site of the integer `i` on each of the lines 1 to 20.
class staged_launch {
public:
  staged_launch(u32 blocks, u32 warps) : crumbs_(size_t{blocks} * warps * trail_bytes) {
    launch_.grid[0] = launch_.area.blocks = blocks;
    launch_.block[0] = warps * 32;
    launch_.grid[1] = launch_.grid[2] = launch_.block[1] = launch_.block[2] = 1;
    launch_.area.ledgers = no_offset;
    launch_.area.trail_bytes = trail_bytes;
    launch_.area.tag = 7;
    for (u32 line = 1; line <= lines; ++line)
      places_.push_back(
          {{line, line, 0, place_kind::site, moment::statement, {dtype::i32, dtype::composite}, {}},
           ""});
  }

  // Warps are numbered through the grid.
  void pass(u32 warp, u32 line, u32 value = 0) {
    leave(warp, static_cast<u16>(first_place + (2 * (line - 1))), line - 1, value);
  }
  void end(u32 warp) { leave(warp, lane_has_ended, 0, 0); }

  void take_first_look() { earlier_ = crumbs_; }

  flight_report report() const {
    const auto find_site = [](u64) { return site_words{"i", "", "k.cu", 0}; };
    return describe_flight("k runs", {launch_, places_, find_site, crumbs_, earlier_});
  }

private:
  static constexpr u32 lines = 20;
  static constexpr u32 trail_bytes = trail_bytes_for(lines);

  void leave(u32 warp, u16 code, u32 place, u32 value) {
    trail own{{}, place, 0, {value, 0}, launch_.area.tag, no_offset};
    std::ranges::fill(own.lanes, code);
    std::memcpy(&crumbs_[size_t{warp} * trail_bytes], &own, sizeof own);
  }

  flight launch_{};
  std::vector<known_place> places_;
  std::vector<u8> crumbs_;
  std::vector<u8> earlier_;
};

TEST(flight, counts_blocks_that_have_not_begun) {
  staged_launch launch(5, 1);
  launch.end(0);
  launch.pass(1, 3);
  launch.take_first_look();
  const flight_report report = launch.report();
  EXPECT_EQ(report.text, "k runs, and is stuck; 1 of 5 blocks ended, 3 not begun\n"
                         "  block 1, warp 0: k.cu:3 i, i = 0\n");
  EXPECT_EQ(report.cells, ".A___");
  EXPECT_EQ(report.legend, "A k.cu:3 i\n_ not begun\n. ended\n");
}

TEST(flight, is_slow_while_blocks_end) {
  staged_launch launch(3, 1);
  launch.pass(0, 3);
  launch.take_first_look();
  launch.end(0);
  launch.pass(1, 3);
  EXPECT_EQ(launch.report().text,
            "k runs, and is slow: blocks still end; 1 of 3 blocks ended, 1 not begun\n"
            "  block 1, warp 0: k.cu:3 i, i = 0, moving\n");
}

// Neither the lines, the blocks nor the values are in this order, or in its reverse.
TEST(flight, puts_the_rarest_first) {
  staged_launch launch(10, 1);
  for (u32 warp = 0; const u32 line : {2, 2, 2, 2, 2, 2, 4, 8, 8, 8})
    launch.pass(warp++, line);
  launch.pass(3, 2, 5);
  launch.pass(4, 2, 9);
  launch.pass(5, 2, 9);
  const flight_report report = launch.report();
  EXPECT_EQ(report.text, "k runs; 0 of 10 blocks ended\n"
                         "  block 6, warp 0: k.cu:4 i, i = 0\n"
                         "  blocks 7-9, warp 0: k.cu:8 i, i = 0\n"
                         "  block 3, warp 0: k.cu:2 i, i = 5\n"
                         "  blocks 4-5, warp 0: k.cu:2 i, i = 9\n"
                         "  blocks 0-2, warp 0: k.cu:2 i, i = 0\n");
  EXPECT_EQ(report.cells, "CCCCCCABBB");
}

// Every place is taken, with many values, and the blocks that agree are far apart.
TEST(flight, is_short_for_100000_live_warps) {
  staged_launch launch(25000, 4);
  for (u32 warp = 0; warp < 100000; ++warp)
    launch.pass(warp, 1 + (warp % 19), warp % 11);
  launch.pass(77777, 20);
  const flight_report report = launch.report();
  EXPECT_TRUE(report.text.starts_with("k runs; 0 of 25000 blocks ended\n"
                                      "  block 19444, warp 1: k.cu:20 i, i = 0\n"))
      << report.text;
  // The first two lines, 11 more places with 6 lines and a count each, and a count of the others.
  EXPECT_EQ(std::ranges::count(report.text, '\n'), 2 + (11 * 7) + 1);
  EXPECT_TRUE(report.text.ends_with(" warps at 8 other places\n")) << report.text;
  EXPECT_LT(report.text.size(), 80 * 100);
  EXPECT_EQ(report.cells.size(), 1000);
  EXPECT_EQ(report.cells.find('A'), 19444 / report.blocks_per_cell);
}

} // namespace
} // namespace debug_print::runtime
