// debug_print::scales, ggml's blocks, and tensors that describe themselves, in host memory.
// RUN: %cxx %s -o %t && %t | FileCheck %s
// RUN: env DEBUG_PRINT_FORMAT=json %t tiles | %python %source/test/support/expected.py 2
// RUN: env DEBUG_PRINT_TRIGGER=nan %t | FileCheck %s --check-prefix=TRIGGER
// RUN: env DEBUG_PRINT_NAME=weight %t | FileCheck %s --check-prefix=NAMED
//
// RUN: env DEBUG_PRINT_NAME=codes DEBUG_PRINT_TRACE=%t.trace %t
// RUN: debug-print show %t.trace | FileCheck %s --check-prefix=VALUES --implicit-check-not=name=
// RUN: debug-print show %t.trace --codes | FileCheck %s --check-prefixes=PARTS,VALUES
// RUN: debug-print export %t.trace --codes -o %t.npz | FileCheck %s --check-prefix=EXPORTED
// RUN: env DEBUG_PRINT_NAME=codes DEBUG_PRINT_TRACE=%t.other %t rescaled
// RUN: debug-print diff %t.trace %t.other && not debug-print diff %t.trace %t.other --codes
// RUN: env DEBUG_PRINT_NAME=codes DEBUG_PRINT_SLICE=1:,3: DEBUG_PRINT_TRACE=%t.slice %t
// RUN: debug-print show %t.slice --codes | FileCheck %s --check-prefix=SLICED
#include "expected.h"

#include <debug_print/debug_print.h>

#include <cstdint>
#include <cstdlib>
#include <string>
#include <vector>

struct block {
  uint16_t scale;
  uint8_t codes[16];
};

struct handle {
  debug_print::described_tensor facts;
};

template <> struct debug_print::tensor_traits<handle> {
  static described_tensor describe(const handle& tensor) { return tensor.facts; }
};

namespace {

void block_scaled(bool rescaled) {
  uint8_t codes[2][2] = {{0x21, 0x42}, {0xf7, 0x1a}};
  uint8_t powers[2][2] = {{127, 128}, {126, 130}};
  if (rescaled) { // the same values
    codes[0][1] = 0x64;
    powers[0][1] = 127;
  }
  [[using debug_print: dtype(e2m1), scales(powers, 2, e8m0)]] [[debug_print(codes)]];
  // CHECK: name=codes, {{.*}} shape=(2, 4), stride=(4, 1), dtype=f32, space=host, quantized=e2m1, scales=e8m0 per 2,
  // CHECK-NEXT: {{\[\[}} 0.5000, 1.0000, 2.0000, 4.0000],
  // CHECK-NEXT: [ 3.0000, -3.0000, -8.0000, 4.0000]]
  // PARTS: name=codes.codes, {{.*}} shape=(2, 4), {{.*}} dtype=e2m1
  // PARTS-NEXT: {{\[\[}} 0.5000, 1.0000, 1.0000, 2.0000],
  // PARTS: name=codes.scales, {{.*}} shape=(2, 2), {{.*}} dtype=e8m0
  // PARTS-NEXT: {{\[\[}}1.0000, 2.0000],
  // PARTS-NEXT: [0.5000, 8.0000]]
  // VALUES: name=codes, {{.*}} quantized=e2m1
  // VALUES-NEXT: {{\[\[}} 0.5000, 1.0000, 2.0000, 4.0000],
  // EXPORTED: wrote 3 tensors
  // SLICED: name=codes.scales, {{.*}} slice=[1:2, 1:2]
  // SLICED-NEXT: {{\[\[}}8.0000]]

  const std::vector<float> factors = {0.5, 10, 100, 1000};
  const int8_t integers[] = {1, -2, 3, 4, 5, 6};
  const int run = 2; // the last of each row is short
  [[using debug_print: shape(2, 3), scales(factors, run),
    mask([](int i, int j) { return i != j; })]] [[debug_print(integers)]];
  // CHECK: quantized=i8, scales=f32 per 2,
  // CHECK-NEXT: {{\[\[}} _, -1.0000, 30.0000],
  // CHECK-NEXT: [ 400.0000, _, 6000.0000]]
  [[debug_print::scales(factors, run), debug_print(integers)]];
  // CHECK: not read: the scales do not fit
  const float* const none = nullptr;
  [[debug_print::scales(none, run), debug_print(integers)]];
  // CHECK: not read: the scales are null

  const uint8_t broken[] = {127, 255, 127};
  [[debug_print::scales(broken, 2, e8m0), debug_print(integers)]];
  // CHECK: [ 1.0000, -2.0000, nan, nan, 5.0000, 6.0000]
  // TRIGGER: name=integers, {{.*}} offender=nan at [2]
}

// Both pointers move on, and the scales may be freed first.
void quantize([[debug_print::shape(2), debug_print::scales(scale, 2)]] int8_t* out, float* scale,
              bool frees) {
  float* const first = scale;
  *scale++ = 3;
  *out++ = 1;
  *out++ = 2;
  if (frees)
    std::free(first);
}
// CHECK: name=out, {{.*}} exit
// CHECK-NEXT: [3.0000, 6.0000]
// CHECK: name=out, {{.*}} exit
// CHECK-NEXT: [3.0000, 6.0000]

void in_blocks() {
  // A scale of 0.5. The low nibbles are the first sixteen values, less 8.
  const block blocks[2][1] = {{{0x3800, {0xf0, 0x19}}}, {{0xc000, {0x07}}}};
  [[debug_print::dtype(q4_0), debug_print(blocks)]];
  // CHECK: name=blocks, {{.*}} shape=(2, 32), stride=(32, 1), dtype=f32, space=host, quantized=q4_0,
  // CHECK-NEXT: {{\[\[}}-4.0000, 0.5000, {{(-4.0000, ){14} ?}}3.5000, -3.5000, -4.0000,
  // CHECK-NEXT: [ 2.0000, 16.0000,
  const void* raw = blocks;
  [[using debug_print: dtype(q4_0), shape(64),
    mask([](int i) { return i % 32 == 0; })]] [[debug_print(raw)]];
  // CHECK: [-4.0000, {{( *_, ){31} ?}}2.0000, _,
  [[using debug_print: dtype(q4_0), shape(48)]] [[debug_print(raw)]];
  // CHECK: not read: its rows are not whole quantized blocks
  [[using debug_print: dtype(q4_0), shape(96)]] [[debug_print(blocks)]];
  // CHECK: not read: the shape and strides reach outside the array

  const struct {
    uint16_t scale, sum;
    int8_t codes[32];
  } q8_1[] = {{0x3800, 0xffff, {3, -4}}};
  [[debug_print::dtype(q8_1), debug_print(q8_1)]];
  // CHECK: [ 1.5000, -2.0000, 0.0000,
  const struct {
    float scale;
    int8_t codes[256];
    int16_t sums[16];
  } q8_k[] = {{0.25F, {-8, 5}, {7}}};
  [[debug_print::dtype(q8_K), debug_print(q8_k)]];
  // CHECK: [-2.0000, 1.2500, 0.0000,

  using debug_print::block_format;
  using debug_print::dtype;
  const handle rows{{&blocks[1], {}, block_format::q4_0, 2, {2, 32}, {-18, 18}, "weight"}};
  [[debug_print::mask([](int, int j) { return j == 0; }), debug_print(rows)]];
  // CHECK: name=weight, {{.*}} stride=(-32, 1), {{.*}} quantized=q4_0, byte_stride=(-18, 18),
  // CHECK-NEXT: {{\[\[}} 2.0000, _,
  // CHECK-NEXT: [-4.0000, _,
  // NAMED: name=weight,
  [[debug_print::mask([](int i) { return i == 0; }), debug_print(rows)]];
  // CHECK: not read: the mask does not take an index for each axis
  const handle odd{{blocks, dtype::i16, {}, 1, {2}, {3}, nullptr}};
  [[debug_print(odd)]];
  // CHECK: name=odd, {{.*}} not read: a stride is not a whole number of elements
}

// Lays the scales out as cuBLAS's manual draws a tile: 32 lines, each with four scales of four rows.
void interleaved() {
  constexpr int batches = 2;
  constexpr int rows = 130;
  constexpr int runs = 5;
  const auto scale_at = [](int batch, int row, int run) {
    return static_cast<float>((batch * 10000) + (row * 10) + run);
  };
  std::vector<float> tiles;
  for (int tile = 0; tile < batches * 4; ++tile)
    for (int line = 0; line < 32; ++line)
      for (int i = 0; i < 16; ++i)
        tiles.push_back(scale_at(tile / 4, (tile / 2 % 2 * 128) + (i / 4 * 32) + line,
                                 (tile % 2 * 4) + (i % 4)));
  const std::vector<int8_t> ones(size_t{batches} * rows * runs * 2, 1);
  expect("ones", static_cast<int>(ones.size()),
         [&](int i) { return scale_at(i / 2 / runs / rows, i / 2 / runs % rows, i / 2 % runs); });
  [[using debug_print: shape(batches, rows, runs * 2),
    scales(tiles, 2, interleaved)]] [[debug_print(ones)]];
  [[using debug_print: shape(batches, rows, runs * 2),
    scales(tiles.data(), 2, interleaved)]] [[debug_print(ones)]];
}

} // namespace

int main(int argc, char** argv) {
  const std::string mode = argc > 1 ? argv[1] : "";
  if (mode == "tiles") {
    interleaved();
    return 0;
  }
  block_scaled(mode == "rescaled");
  int8_t out[2] = {};
  float scales[2] = {1, 1};
  quantize(out, scales, false);
  quantize(out, static_cast<float*>(std::calloc(2, sizeof(float))), true);
  in_blocks();
}
