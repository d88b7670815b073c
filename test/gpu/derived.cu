// Masks, scales and quantized blocks: in a kernel, as its parameters, and from the host in device
// memory. The values are checked against CUDA's own conversions. Also structs from the host.
// RUN: %cuda %s -o %t
// GPU: env DEBUG_PRINT_FORMAT=json %t values | %python %source/test/support/expected.py 14
// GPU: env DEBUG_PRINT_TRACE=%t.trace %t values > %t.expected
// GPU: debug-print show %t.trace --format=json >> %t.expected
// GPU: cat %t.expected | %python %source/test/support/expected.py 14
// GPU: %t | FileCheck %s
// GPU: env DEBUG_PRINT_TRIGGER=nan,all %t alarms | FileCheck %s --check-prefix=ALARM \
// GPU:   --implicit-check-not=name=
// GPU: env DEBUG_PRINT_FORMAT=stats %t alarms | FileCheck %s --check-prefix=STATS
#include "expected.h"
#include "gpu_test.h"

#include <cuda_fp4.h>
#include <cuda_fp8.h>

#include <cmath>
#include <cstdint>
#include <string>

namespace {

constexpr int rows = 300; // enough for a record that would go straight into a trace
constexpr int columns = 512;

struct q8_block {
  __half scale;
  int8_t codes[32];
};

struct particle {
  char kind;
  double mass;
  int charge : 5;
  unsigned spin : 11;
  float place[2];
};

struct borrower {
  const int& value;
};

std::vector<uint8_t> noise(size_t count, unsigned seed) {
  std::vector<uint8_t> bytes(count);
  for (uint8_t& byte : bytes)
    byte = static_cast<uint8_t>((seed = (seed * 1664525) + 1013904223) >> 24);
  return bytes;
}

template <class T> float as(uint8_t bits) {
  T number;
  number.__x = bits;
  return static_cast<float>(number);
}

} // namespace

__global__ void take([[using debug_print: shape(count, columns), dtype(e4m3),
                       scales(powers, 32)]] const uint8_t* mxfp8,
                     [[using debug_print: shape(count, columns), dtype(e2m1),
                       scales(tiles, 16, ue4m3, interleaved)]] const uint8_t* nvfp4,
                     [[using debug_print: shape(blocks * 32), dtype(q8_0)]] const q8_block* q8,
                     const __nv_fp8_e8m0* powers, const uint8_t* tiles, int count, int blocks) {
  __shared__ uint8_t mxfp4[2][32];
  __nv_fp8_e8m0 own[2][2];
  for (int i = 0; i < 64; ++i) {
    mxfp4[i / 32][i % 32] = mxfp8[i];
    own[i / 32][i % 2] = powers[(i / 32 * 2) + (i % 2)];
  }
  [[using debug_print: dtype(e2m1), scales(own, 32),
    mask([](int i, int j) { return j > i; })]] [[debug_print(mxfp4)]];
  const q8_block pair[] = {q8[0], q8[1]};
  [[debug_print::dtype(q8_0), debug_print("q8 in registers", pair)]];
}

__global__ void pad([[using debug_print: shape(count, columns),
                      mask([&](int, int j) { return j < used; })]] const float* padded,
                    int count, int used) {
  const float part[] = {padded[used - 1], padded[used]};
  [[debug_print::mask([](int i) { return i == 0; }), debug_print(part)]];
}

namespace {

void dump_padded(const float* padded, int count, int used, cudaStream_t stream = nullptr) {
  [[using debug_print: shape(count, columns), mask([&](int, int j) { return j < used; }),
    stream(stream)]] [[debug_print("padded from the host", padded)]];
}

float* padded_ramp(int used) {
  std::vector<float> values(size_t{rows} * columns, NAN);
  for (int i = 0; i < rows * columns; ++i)
    values[i] = i % columns < used ? static_cast<float>(i) : NAN;
  return to_device(values);
}

void quantized(bool is_short) {
  const std::vector<uint8_t> codes = noise(size_t{rows} * columns, 1);
  const std::vector<uint8_t> powers = noise(rows * columns / 32, 2);
  const std::vector<uint8_t> tiles = noise(384 * columns / 16, 3);
  std::vector<q8_block> blocks(2);
  for (int i = 0; i < 64; ++i) {
    blocks[i / 32].scale = i < 32 ? 0.25F : -3.F;
    blocks[i / 32].codes[i % 32] = static_cast<int8_t>(codes[i]);
  }
  const uint8_t* stored = to_device(codes);
  const auto* stored_powers = reinterpret_cast<const __nv_fp8_e8m0*>(to_device(powers));
  const uint8_t* stored_tiles = to_device(tiles) + (is_short ? 1 : 0);
  const q8_block* q8 = to_device(blocks);
  const int block_count = is_short ? 3 : 2;
  take<<<1, 1>>>(stored, stored, q8, stored_powers, stored_tiles, rows, block_count);
  must(cudaDeviceSynchronize()); // the host's refusals do not wait for the stream
  [[using debug_print: shape(rows, columns), dtype(e4m3),
    scales(stored_powers, 32)]] [[debug_print("mxfp8 from the host", stored)]];
  [[using debug_print: shape(rows, columns), dtype(e2m1),
    scales(stored_tiles, 16, ue4m3, interleaved)]] [[debug_print("nvfp4 from the host", stored)]];
  [[using debug_print: shape(block_count * 32),
    dtype(q8_0)]] [[debug_print("q8 from the host", q8)]];
  if (is_short) {
    [[using debug_print: shape(rows, columns), dtype(e4m3),
      scales(powers, 32, e8m0)]] [[debug_print("scales on the host", stored)]];
    return;
  }
  finish("quantized");

  const auto fp4_at = [&](int i) { return as<__nv_fp4_e2m1>((codes[i / 2] >> (i % 2 * 4)) & 15); };
  const auto power_at = [&](int i) {
    return powers[i / 32] == 255 ? NAN : std::ldexp(1.F, powers[i / 32] - 127);
  };
  expect("mxfp8", rows * columns, [&](int i) { return as<__nv_fp8_e4m3>(codes[i]) * power_at(i); });
  expect("mxfp4", 128, [&](int i) {
    return i % 64 > i / 64 ? std::optional(fp4_at(i) * power_at(i)) : std::nullopt;
  });
  expect("nvfp4", rows * columns, [&](int i) {
    const int m = i / columns;
    const int k = i % columns / 16;
    const int at = (((m / 128 * 8) + (k / 4)) * 512) + (m % 32 * 16) + (m % 128 / 32 * 4) + (k % 4);
    return fp4_at(i) * as<__nv_fp8_e4m3>(tiles[at] & 127);
  });
  expect("q8", 64, [&](int i) {
    const q8_block& block = blocks[i / 32];
    return static_cast<float>(block.scale) * static_cast<float>(block.codes[i % 32]);
  });
}

// Each replay has the mask of its capture, whatever has been dumped since.
void masked() {
  const float* padded = padded_ramp(500);
  pad<<<1, 1>>>(padded, rows, 500);
  dump_padded(padded, rows, 500);
  cudaStream_t stream = nullptr;
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t replayable = nullptr;
  must(cudaStreamCreate(&stream));
  must(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  dump_padded(padded, rows, 500, stream);
  must(cudaStreamEndCapture(stream, &graph));
  must(cudaGraphInstantiate(&replayable, graph));
  for (int i = 0; i < 2; ++i) {
    [[using debug_print: shape(rows, columns),
      mask([](int, int) { return false; })]] [[debug_print("nothing", padded)]];
    must(cudaGraphLaunch(replayable, stream));
    finish("replay");
  }
  dump_padded(padded, rows, 500);
  finish("masked");
  expect("padded", rows * columns, [](int i) {
    return i % columns < 500 ? std::optional(static_cast<float>(i)) : std::nullopt;
  });
  expect("part", 2, [](int i) { return i == 0 ? std::optional(499.F) : std::nullopt; });
}

void alarms() {
  const float* padded = padded_ramp(500);
  for (const int used : {500, 501}) {
    pad<<<1, 1>>>(padded, rows, used);
    dump_padded(padded, rows, used);
    finish("padding");
  }
  // ALARM: done: padding
  // ALARM: name=padded, {{.*}} offender=nan at [0, 500]
  // ALARM: name=part, {{.*}} offender=nan at [0]
  // ALARM: name=padded from the host, {{.*}} offender=nan at [0, 500]
  // ALARM-NEXT: {{\[\[}} 497.0000, 498.0000, 499.0000, nan, _, _, _],
  // STATS: stats: count=150000, masked=3600, min=0.0000, max=153587.0000, mean=76793.5000, nan=0
  // STATS: stats: count=1, masked=1, min=499.0000
  // STATS: stats: count=150000, masked=3600, min=0.0000, max=153587.0000, mean=76793.5000, nan=0

  std::vector<particle> all(3000);
  all[1000].mass = all[2000].place[1] = NAN;
  const particle* particles = to_device(all);
  [[using debug_print: shape(3000),
    mask([](int i) { return i != 1000; })]] [[debug_print(particles)]];
  finish("structs");
  // ALARM: name=particles, {{.*}} offender={{.*}} place=[0.0000, nan]} at [2000]
}

void edges() {
  // The last row lies outside, but for the elements that are not masked.
  const float* end = padded_ramp(columns) + ((rows - 1) * columns) - 2;
  for (const int used : {2, 3}) {
    pad<<<1, 1>>>(end, 2, used);
    finish("parameter");
    dump_padded(end, 2, used);
    finish("edge");
  }
  // CHECK: name=padded,
  // CHECK-NEXT: 153086.0000, 153087.0000, _,
  // CHECK-NEXT: 153598.0000, 153599.0000, _,
  // CHECK: name=padded from the host,
  // CHECK-NEXT: 153086.0000, 153087.0000, _,
  // CHECK-NEXT: 153598.0000, 153599.0000, _,
  // CHECK: name=padded, {{.*}} not read: the shape and strides reach outside the allocation
  // CHECK: name=padded from the host, {{.*}} not read: the shape and strides reach outside

  quantized(true);
  finish("short");
  // CHECK: name=nvfp4, {{.*}} not read: the scales are null, freed or too few
  // CHECK: name=q8, {{.*}} not read: the shape and strides reach outside the allocation
  // CHECK: name=nvfp4 from the host, {{.*}} not read: the scales are null, freed or too few
  // CHECK: name=q8 from the host, {{.*}} not read: the shape and strides reach outside
  // CHECK: name=scales on the host, {{.*}} not read: the scales {{.*}} same kind of memory

  const particle* particles =
      to_device<particle>({{1, 2.5, -3, 2047, {4, 5}}, {}, {6, -7, 15, 8, {9, 10}}});
  [[using debug_print: shape(2), stride(2)]] [[debug_print(particles)]];
  finish("structs");
  // CHECK: name=particles, {{.*}} dtype=struct, space=global
  // CHECK-NEXT: {kind=1, mass=2.5000, charge=-3, spin=2047, place=[4.0000, 5.0000]},
  // CHECK-SAME: {kind=6, mass=-7.0000, charge=15, spin=8, place=[9.0000, 10.0000]}]
  const auto* borrowers = reinterpret_cast<const borrower*>(particles);
  [[debug_print::shape(1), debug_print(borrowers)]];
  // CHECK: name=borrowers, {{.*}} not read: host code cannot dump device memory through an accessor
}

} // namespace

int main(int argc, char** argv) {
  const std::string mode = argc > 1 ? argv[1] : "";
  if (mode == "values") {
    quantized(false);
    masked();
  } else if (mode == "alarms") {
    alarms();
  } else {
    edges();
  }
}
