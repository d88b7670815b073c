#include "format/formatter.h"

#include <fmt/ranges.h>
#include <gtest/gtest.h>

#include <cmath>
#include <cstring>
#include <numeric>
#include <random>

namespace debug_print::runtime {
namespace {

template <class T>
record tensor_of(dtype type, const std::vector<i64>& shape, const std::vector<T>& values) {
  record r;
  r.name = "t";
  r.file = "dir/k.cu";
  r.line = 2;
  r.type = type;
  r.item_bytes = sizeof(T);
  for (const i64 extent : shape)
    r.axes.push_back(whole_axis(extent, 1));
  const auto* bytes = reinterpret_cast<const u8*>(values.data());
  r.elements = shared_bytes::from({bytes, bytes + (values.size() * sizeof(T))});
  r.has_elements = true;
  return r;
}

std::string text_of(const record& r, const option_values& options = option_values::defaults()) {
  text_buffer out;
  formatter(options).write(out, r);
  return std::string(out.view());
}

std::string values_of(const record& r) {
  const std::string text = text_of(r);
  return text.substr(text.find('\n') + 1);
}

TEST(formatter, writes_the_documented_header_and_alignment) {
  record r = tensor_of<float>(dtype::f32, {2, 3}, {1, 2, 3, -3, 40, 5});
  r.axes[0].stride = 3;
  r.has_stride = true;
  r.address = 0x400;
  r.space = memory_space::shared;
  r.when = moment::sync;
  r.thread.emplace();
  EXPECT_EQ(text_of(r), "name=t, addr=0x400, shape=(2, 3), stride=(3, 1), dtype=f32, space=shared, "
                        "at=k.cu:2 sync, block=(0, 0, 0), thread=(0, 0, 0)\n"
                        "[[ 1.0000,  2.0000,  3.0000],\n"
                        " [-3.0000, 40.0000,  5.0000]]\n");
}

TEST(formatter, parts_planes_with_a_blank_line) {
  EXPECT_EQ(values_of(tensor_of<int>(dtype::i32, {2, 1, 2}, {1, 2, 3, 4})),
            "[[[1, 2]],\n\n [[3, 4]]]\n");
}

TEST(formatter, never_shows_a_small_value_as_zero) {
  EXPECT_EQ(values_of(tensor_of<float>(dtype::f32, {2}, {1, 4e-5F})), "[1.0000e+00, 4.0000e-05]\n");
  EXPECT_EQ(values_of(tensor_of<float>(dtype::f32, {2}, {1, 1e-4F})), "[1.0000, 0.0001]\n");
  EXPECT_EQ(text_of(tensor_of<double>(dtype::f64, {}, {5e-324})), "t = 4.9407e-324  (k.cu:2)\n");
}

TEST(formatter, statistics_cover_the_elided_elements) {
  std::vector<float> values(2000, 1);
  values[0] = values[500] = NAN;
  values[700] = -INFINITY;
  values[900] = 1998;
  EXPECT_EQ(values_of(tensor_of(dtype::f32, {2000}, values)),
            "[   nan, 1.0000, 1.0000, ..., 1.0000, 1.0000, 1.0000]\n"
            "stats: count=2000, min=-inf, max=1998.0000, mean=2.0000, nan=2 (first at [0]), "
            "inf=1 (first at [700])\n");
}

TEST(formatter, extremes_of_64_bit_integers_are_exact) {
  std::vector<i64> values(1001, INT64_MAX - 1);
  values[400] = INT64_MAX;
  EXPECT_NE(values_of(tensor_of(dtype::i64, {1001}, values))
                .find("min=9223372036854775806, max=9223372036854775807"),
            std::string::npos);
}

TEST(formatter, a_name_cannot_break_a_line_or_drive_a_terminal) {
  record r = tensor_of<int>(dtype::i32, {}, {1});
  r.name = "a\nb\x1b[2J";
  EXPECT_EQ(text_of(r), "a\\nb\\x1b[2J = 1  (k.cu:2)\n");
}

TEST(formatter, fixed_notation_agrees_with_printf) {
  std::mt19937 generator(1); // NOLINT(bugprone-random-generator-seed)
  for (int i = 0; i < 200000; ++i) {
    // Half of them are ties, or close to one.
    const float value =
        i % 2 == 0 ? bit_copy<float>(static_cast<u32>(generator()))
                   : static_cast<float>(static_cast<int>(generator() % 200001) - 100000) / 64;
    const int precision = i % 11;
    std::array<char, 80> expected{};
    std::ignore = std::snprintf(expected.data(), expected.size(), "%.*f", precision, value);
    text_buffer out;
    write_real(out, value, false, {notation::fixed, precision});
    ASSERT_EQ(out.view(), std::isnan(value) ? "nan" : expected.data());
  }
}

TEST(formatter, the_pieces_of_a_large_tensor_join_up) {
  option_values options = option_values::defaults();
  options.threshold = UINT64_MAX;
  for (const auto& [rows, columns] : {std::pair{2, 100001}, {70001, 3}}) {
    std::vector<int> values(static_cast<size_t>(rows) * columns);
    std::iota(values.begin(), values.end(), 100000);
    std::vector<std::string> lines;
    for (auto row = values.begin(); row != values.end(); row += columns)
      lines.push_back(fmt::to_string(fmt::join(row, row + columns, ", ")));
    const record r = tensor_of(dtype::i32, {rows, columns}, values);
    options.format = text_format::nested;
    EXPECT_TRUE(
        text_of(r, options).ends_with(fmt::format("\n[[{}]]\n", fmt::join(lines, "],\n ["))));
    options.format = text_format::compact;
    EXPECT_TRUE(
        text_of(r, options).ends_with(fmt::format("\n[[{}, ], ]\n", fmt::join(lines, ", ], ["))));
  }
}

TEST(options, refuse_a_bad_value_and_keep_the_old_one) {
  option_values options = option_values::defaults();
  for (const auto& [variable, value] : {std::pair{"DEBUG_PRINT_LIMIT", "0"},
                                        {"DEBUG_PRINT_LIMIT", "99999999999999999999"},
                                        {"DEBUG_PRINT_BLOCK", "5-3"},
                                        {"DEBUG_PRINT_BLOCK", "(1,2,3,4)"},
                                        {"DEBUG_PRINT_THREAD", "0,1,2,3,4,5,6,7,8"},
                                        {"DEBUG_PRINT_SLICE", "::0"},
                                        {"DEBUG_PRINT_BUFFER", "5G"},
                                        {"DEBUG_PRINT_BUFFER", "12"}})
    EXPECT_TRUE(set_option(options, variable, value)) << variable << '=' << value;
  EXPECT_EQ(options.limit, 100U);
  EXPECT_FALSE(options.filters_anything());
  EXPECT_FALSE(set_option(options, "DEBUG_PRINT_BUFFER", "3 MiB\r"));
  EXPECT_EQ(options.buffer_bytes, u64{4} << 20);
}

} // namespace
} // namespace debug_print::runtime
