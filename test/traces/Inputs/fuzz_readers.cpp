// Seeded fuzzing of the readers: whatever the bytes, they give a result or a refusal.
// TRACE_FUZZ_ROUNDS lengthens the run.
#include "core/text.h"
#include "format/formatter.h"
#include "trace/arrays/npy.h"
#include "trace/arrays/safetensors.h"
#include "trace/arrays/zip.h"
#include "trace/compare/measure.h"
#include "trace/read/elements.h"
#include "trace/read/trace_file.h"

#include <gtest/gtest.h>

#include <random>

namespace debug_print::tools {
namespace {

int rounds() {
  const char* wanted = std::getenv("TRACE_FUZZ_ROUNDS");
  return wanted == nullptr ? 20000 : to_number<int>(wanted).value();
}

std::string fixture(std::string_view name) {
  return std::string(map_file(fmt::format("{}/{}", DEBUG_PRINT_TRACE_INPUTS, name)).text());
}

// On the heap and of the exact size, so that a sanitizer sees any overrun.
mapped_bytes as_file(std::string_view bytes) {
  mapped_bytes file = allocate_bytes(bytes.size());
  std::ranges::copy(bytes, file.view.begin());
  return file;
}

class mutator {
public:
  size_t below(size_t bound) { return random_() % bound; }

  std::string mutate(std::string bytes) {
    constexpr std::array<std::string_view, 6> tokens{"\xff\xff\xff\xff\xff\xff\xff\xff\x7f",
                                                     "\xff\xff\xff\xff",
                                                     "\1",
                                                     "\2",
                                                     "99999999999,",
                                                     "0,"};
    for (size_t edits = 1 + below(3); edits != 0 && !bytes.empty(); --edits) {
      const size_t at = below(bytes.size());
      const size_t kind = below(8);
      const std::string_view token = tokens[below(tokens.size())];
      if (kind < 3)
        bytes[at] = static_cast<char>(below(kind == 0 ? 256 : 32));
      else if (kind < 7)
        bytes.replace(at, std::array<size_t, 4>{0, 1, token.size(), token.size()}[kind - 3], token);
      else
        bytes.erase(at, below(bytes.size()));
    }
    return bytes;
  }

private:
  std::mt19937_64 random_{6}; // NOLINT(bugprone-random-generator-seed): a failure must repeat
};

// Does with a record all that the commands might.
void use(record r) {
  option_values options = option_values::defaults();
  options.owners = true;
  for (const text_format format :
       {text_format::nested, text_format::compact, text_format::heat, text_format::json}) {
    options.format = format;
    text_buffer out;
    formatter(options).write(out, r);
    ASSERT_TRUE(out.view().ends_with('\n'));
  }
  ASSERT_EQ(measure(comparer(r, r, {}), true).differing, 0U);
  const std::array<slice, 2> slices{{{1, 9, 2}, {__INT64_MAX__, -__INT64_MAX__, -1}}};
  apply_slices(r, slices);
  ASSERT_EQ(r.elements.view.size(), r.has_elements ? r.kept_count() * r.item_bytes : 0);
}

// Returns how many inputs were accepted.
template <class Read> int fuzz(const std::string& seed, const Read& read) {
  mutator changes;
  int accepted = 0;
  for (int round = 0; round < rounds(); ++round) {
    try {
      read(as_file(changes.mutate(seed)));
      ++accepted;
    } catch (const std::runtime_error& refusal) {
      EXPECT_NE(std::string_view(refusal.what()).find("input"), std::string_view::npos);
    }
  }
  return accepted;
}

std::vector<std::string> frames_of(const mapped_bytes& file, int& complaints) {
  std::vector<std::string> frames;
  trace_file("input", file)
      .walk([&](const trace::frame& f, const trace::author&,
                u64 offset) { frames.emplace_back(file.text().substr(offset, f.size())); },
            [&](std::string_view, bool) { ++complaints; });
  return frames;
}

TEST(trace_fuzz, damage_never_yields_a_frame_that_was_not_written) {
  const std::string seed = fixture("version1.trace");
  int complaints = 0;
  const std::vector<std::string> written = frames_of(as_file(seed), complaints);
  ASSERT_EQ(complaints, 0);
  const int accepted = fuzz(seed, [&](const mapped_bytes& file) {
    for (const std::string& frame : frames_of(file, complaints))
      ASSERT_NE(std::ranges::find(written, frame), written.end());
  });
  EXPECT_GT(accepted, rounds() / 2);
}

TEST(trace_fuzz, a_cut_anywhere_keeps_the_complete_frames_and_is_reported) {
  const std::string seed = fixture("version1.trace");
  int complaints = 0;
  const std::vector<std::string> written = frames_of(as_file(seed), complaints);
  for (size_t size = trace::preamble.size() + 1; size < seed.size(); ++size) {
    const std::string_view start(seed.data(), size);
    complaints = 0;
    const auto complete = std::ranges::count_if(
        written, [&](const std::string& f) { return start.find(f) != std::string_view::npos; });
    ASSERT_EQ(frames_of(as_file(start), complaints).size(), complete) << size;
    ASSERT_GT(complaints, 0) << size;
  }
}

// The checksums are bypassed, as if the writer had been at fault.
TEST(trace_fuzz, descriptions) {
  int complaints = 0;
  const std::vector<std::string> frames = frames_of(as_file(fixture("version1.trace")), complaints);
  mutator changes;
  int accepted = 0;
  for (int round = 0; round < 3 * rounds(); ++round) {
    // The last few have structs, slices and owners.
    const size_t back = changes.below(round % 2 == 0 ? frames.size() : 6);
    trace::frame f = trace::frame_at(frames[frames.size() - 1 - back]).value();
    const mapped_bytes description = as_file(changes.mutate(std::string(f.description)));
    const mapped_bytes payload = as_file(f.payload);
    f.description = description.text();
    f.payload = payload.text();
    try {
      use(trace::decode_record(f));
      ++accepted;
    } catch (const trace::malformed_frame&) {
      ++complaints;
    }
  }
  EXPECT_GT(accepted, rounds() / 10);
  EXPECT_GT(complaints, rounds() / 10);
}

TEST(trace_fuzz, npy) {
  const std::string seed = npy_header(dtype::f32, std::vector<i64>{2, 3}) + std::string(400, 'x');
  std::string transposed = seed;
  transposed.replace(transposed.find("False"), 5, "True ");
  transposed.replace(transposed.find('<'), 1, ">");
  for (const std::string& bytes : {seed, transposed})
    EXPECT_GT(fuzz(bytes, [](const mapped_bytes& file) { use(read_npy(file, "input")); }), 0);
}

TEST(trace_fuzz, safetensors) {
  const std::string header = R"({"x":{"dtype":"BF16","shape":[2,3],"data_offsets":[0,12]},)"
                             R"("y":{"dtype":"I8","shape":[4],"data_offsets":[12,16]}})";
  std::string seed(8, '\0');
  seed.front() = static_cast<char>(header.size());
  const auto read = [](const mapped_bytes& file) {
    const safetensors_reader archive("input", file);
    for (const safetensors_reader::member& m : archive.members())
      use(archive.read(m));
  };
  EXPECT_GT(fuzz(seed + header + std::string(16, 'x'), read), 0);
}

TEST(trace_fuzz, npz) {
  const auto read = [](const mapped_bytes& file) {
    const zip_reader archive("input", file);
    for (const zip_reader::member& m : archive.members())
      use(read_npy(archive.extract(m), "input"));
  };
  for (const std::string_view name : {"deflated.npz", "zip64.npz"})
    EXPECT_GT(fuzz(fixture(name), read), 0);
}

} // namespace
} // namespace debug_print::tools
