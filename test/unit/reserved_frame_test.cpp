#include "trace/reserved_frame.h"

#include <gtest/gtest.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <random>

namespace debug_print::runtime::trace {
namespace {

constexpr u64 piece_bytes = 64 * element_store::block_bytes;

frame first_frame(std::string_view bytes) {
  if (const std::optional<frame> found = frame_at(bytes))
    return *found;
  throw malformed_frame("no frame starts here");
}

// A trace in memory, with room for one record of random bytes.
class reserved_frame_test : public testing::TestWithParam<u64> {
protected:
  void SetUp() override {
    ASSERT_EQ(write(file, preamble.data(), preamble.size()), std::ssize(preamble));
    store = reserved_frame::append(file, {}, 256, padded.size());
    ASSERT_TRUE(store);
    std::ranges::generate(padded, [&] { return static_cast<char>(random()); });
    for (u64 offset = 0; offset < padded.size(); offset += piece_bytes)
      offsets.push_back(offset);
    std::ranges::shuffle(offsets, random);
  }

  void TearDown() override {
    store.reset();
    close(file);
  }

  void send_pieces() {
    for (const u64 offset : offsets)
      store->write(offset, as_octets(std::string_view(padded).substr(offset, piece_bytes)));
  }

  std::string frames() const {
    std::string bytes(static_cast<size_t>(lseek(file, 0, SEEK_END)) - preamble.size(), '\0');
    EXPECT_EQ(pread(file, bytes.data(), bytes.size(), preamble.size()), std::ssize(bytes));
    return bytes;
  }

  std::mt19937_64 random{GetParam()};
  int file = memfd_create("trace", 0);
  std::string padded = std::string(divide_up(GetParam(), u64{16}) * 16, '\0');
  std::vector<u64> offsets;
  std::shared_ptr<reserved_frame> store;
};

TEST_P(reserved_frame_test, makes_an_intact_frame_of_pieces_in_any_order) {
  send_pieces();
  record r;
  r.type = dtype::u8;
  r.item_bytes = 1;
  r.axes = {whole_axis(static_cast<i64>(GetParam()), 1)};
  r.has_elements = true;
  ASSERT_EQ(store->seal(r), 0);

  const std::string bytes = frames();
  const frame sealed = first_frame(bytes);
  EXPECT_EQ(sealed.header.kind, frame_kind::record);
  EXPECT_TRUE(sealed.is_intact());
  EXPECT_TRUE(sealed.payload == std::string_view(padded).substr(0, GetParam()));
  const frame trailer = first_frame(std::string_view(bytes).substr(sealed.size()));
  EXPECT_TRUE(trailer.is_intact());
  EXPECT_EQ(sealed.size() + trailer.size(), bytes.size());
}

TEST_P(reserved_frame_test, turns_an_unwanted_record_into_a_filler) {
  send_pieces();
  store.reset();
  const std::string bytes = frames();
  const frame filler = first_frame(bytes);
  EXPECT_EQ(filler.header.kind, frame_kind::filler);
  EXPECT_TRUE(filler.is_intact());
}

TEST_P(reserved_frame_test, is_intact_when_no_thread_can_be_started) {
  pthread_attr_t usual;
  pthread_attr_t impossible;
  pthread_getattr_default_np(&usual);
  pthread_attr_init(&impossible);
  pthread_attr_setstacksize(&impossible, size_t{1} << 50);
  ASSERT_EQ(pthread_setattr_default_np(&impossible), 0);
  send_pieces();
  store.reset();
  pthread_setattr_default_np(&usual);
  const std::string bytes = frames();
  EXPECT_TRUE(first_frame(bytes).is_intact());
}

TEST_P(reserved_frame_test, leaves_no_frame_where_a_piece_is_missing) {
  offsets.pop_back();
  send_pieces();
  store.reset();
  EXPECT_FALSE(frame_at(frames()));
}

// From one piece to enough for several checksumming threads, with and without padding.
INSTANTIATE_TEST_SUITE_P(sizes, reserved_frame_test,
                         testing::Values(1000, piece_bytes + 1, u64{2} << 20, (u64{13} << 20) + 5));

} // namespace
} // namespace debug_print::runtime::trace
