// A flood takes short cuts from the ring to the text. They must give what each record gives alone.
// It is built with ThreadSanitizer.
#include "channel/inbox.h"
#include "format/batch_formatter.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <cstring>
#include <map>
#include <random>

namespace debug_print::runtime {
namespace {

class flood final : private recipient {
public:
  flood(text_format format, u64 capacity) : memory_(capacity) { options_.format = format; }

  // A run of records at one of many sites, in which now and then something more than a value changes.
  void send_run(u32 serial) {
    const u32 site = pick(3) == 0 ? pick(200) : pick(4);
    record_header header{};
    header.site = header.election = 1000 + site;
    header.line = 1 + (site / 2);
    header.launch = {serial, 1 + (serial / 2), serial % 2, not_replayed};
    header.when = pick(2) == 0 ? moment::init : moment::exit;
    header.item_bytes = sizeof(float);
    header.rank = site % 3 == 0 ? 1 : 0;
    header.flags = has_elements | (site % 2 == 0 ? has_address : 0);
    header.block[1] = pick(3);
    for (u16 thread = 0; thread < 32; ++thread) {
      header.thread[0] = header.linear_thread = thread;
      header.address = 0x1000 + (thread * 64);
      header.type = pick(50) == 0 ? dtype::i32 : dtype::f32;
      const i64 usual_extent = pick(50) == 0 ? 3 : 2;
      const i64 extent = pick(3000) == 0 ? 5000 : usual_extent;
      send(header, whole_axis(extent, 1), pick(50) == 0 ? fmt::format("t{}", pick(3)) : "");
    }
  }

  void drain() {
    while (mail_.read()) {
    }
    text_.flush();
  }

  text_buffer expected;
  std::string actual;
  u64 sent = 0;
  u64 written = 0;
  u64 repeats = 0;

private:
  u32 pick(u32 choices) { return static_cast<u32>(random_() % choices); }

  void send(record_header header, const axis& only_axis, const std::string& title) {
    const std::string site = fmt::format("v{}{}k.cu", header.site, '\0');
    const bool is_described = reference_.text_of_site(header.site) == site && pick(4) != 0;
    header.text_bytes[site_text] = static_cast<u16>(is_described ? 0 : site.size());
    header.text_bytes[title_text] = static_cast<u16>(title.size());
    const std::string texts = (is_described ? "" : site) + title;
    std::vector<float> values(header.rank == 0 ? 1 : static_cast<size_t>(only_axis.extent));
    std::ranges::generate(values, [&] { return static_cast<float>(pick(100000)) / 64; });

    std::vector<u8> message;
    const auto append = [&](const void* bytes, size_t size) {
      message.insert(message.end(), static_cast<const u8*>(bytes),
                     static_cast<const u8*>(bytes) + size);
      message.resize(divide_up(message.size(), sizeof(quad)) * sizeof(quad));
    };
    append(&header, sizeof header);
    append(&only_axis, header.rank * sizeof only_axis);
    append(texts.data(), texts.size());
    append(values.data(), values.size() * sizeof(float));
    put_chunk(message, header.launch.serial);

    record alone = reference_.decode(header, {message, nullptr}, nullptr);
    alone.launch = {kernel_name(header.launch.kernel), header.launch.number, {}, 0};
    alone.pass = passes_[{header.launch.serial, header.site, static_cast<u64>(header.when),
                          header.block[1], header.linear_thread}]++;
    one_by_one_.write(expected, alone);
    ++sent;
  }

  void put_chunk(std::span<const u8> message, u32 launch) {
    chunk_header header{};
    header.stamp = memory_.salt() ^ head_;
    header.total_quads = header.quads = static_cast<u16>(message.size() / sizeof(quad));
    header.launch = launch;
    while (head_ + chunk_bytes(header.quads) > memory_.box().tail + memory_.capacity())
      mail_.read();
    std::memcpy(memory_.data() + (head_ % memory_.capacity()), &header, sizeof header);
    for (size_t at = 0; at < message.size(); at += sizeof(quad))
      std::memcpy(memory_.data() + ((head_ + sizeof header + at) % memory_.capacity()),
                  &message[at], sizeof(quad));
    head_ += chunk_bytes(header.quads);
  }

  void deliver(record& r, form_id form) override {
    repeats += form != no_form && form == std::exchange(latest_form_, form) ? 1 : 0;
    text_.write(r, form);
  }
  std::shared_ptr<element_store> make_store(u64 /*front_bytes*/, u64 /*bytes*/) override {
    return nullptr;
  }
  void warn(std::string_view message) override { ADD_FAILURE() << message; }
  void site_was_reached(u64 /*id*/) override {}
  std::string kernel_name(u32 kernel) override { return fmt::format("kernel{}", kernel); }

  std::mt19937 random_{7}; // NOLINT(bugprone-random-generator-seed): the same flood each time
  option_values options_ = option_values::defaults();
  ring_memory memory_;
  u64 head_ = 0;
  inbox mail_{memory_, 0, options_, *this};
  form_id latest_form_ = no_form;
  batch_formatter text_{options_, [this](std::string_view words, u64 records) {
                          actual += words;
                          written += records;
                        }};

  decoder reference_;
  formatter one_by_one_{options_};
  std::map<std::array<u64, 5>, u32> passes_;
};

// The second launch starts in the middle of a batch, and from there on every record is labelled.
void check_flood(text_format format, u64 capacity) {
  flood f(format, capacity);
  for (u32 run = 0; run < 600; ++run) {
    f.send_run(run < 100 ? 0 : run % 3);
    if (run == 550 || run == 551)
      f.drain();
  }
  f.drain();
  const auto [got, wanted] = std::ranges::mismatch(f.actual, f.expected.view());
  EXPECT_EQ(std::string_view(got, f.actual.end()).substr(0, 200),
            std::string_view(wanted, f.expected.view().end()).substr(0, 200));
  EXPECT_EQ(f.written, f.sent);
  EXPECT_GT(f.repeats, f.sent / 2);
}

TEST(flood, keeps_the_order_and_the_text) { check_flood(text_format::nested, 1 << 24); }

TEST(flood, keeps_each_field_while_the_ring_is_overwritten) {
  check_flood(text_format::json, 1 << 15);
}

} // namespace
} // namespace debug_print::runtime
