// ggml's tensors and blocks, against its own quantizer and dequantizer. Its blocks of random bytes
// reach the scales and codes that no quantizer makes.
// REQUIRES: ggml, slow
// RUN: %cuda -isystem %ggml/include %s -o %t %ggml/lib/libggml-base.a
// RUN: env DEBUG_PRINT_FORMAT=json %t host | %python %source/test/support/expected.py 27
// RUN: %t host | FileCheck %s
// GPU: env DEBUG_PRINT_FORMAT=json %t | %python %source/test/support/expected.py 74
#include "expected.h"
#include "gpu_test.h"

#include <ggml.h>

#include <cmath>
#include <cstdint>
#include <cstring>
#include <string>

constexpr int rows = 6;
constexpr int columns = 512;

__global__ void read_q4_0(const char* name,
                          [[using debug_print: shape(rows, columns),
                            dtype(q4_0)]] [[debug_print(name)]] const void* blocks) {
  [[using debug_print: shape(rows, columns), dtype(q4_0)]] [[debug_print(name, blocks)]];
}

__global__ void read_q8_0(const char* name,
                          [[using debug_print: shape(rows, columns),
                            dtype(q8_0)]] [[debug_print(name)]] const void* blocks) {
  [[using debug_print: shape(rows, columns), dtype(q8_0)]] [[debug_print(name, blocks)]];
}

__global__ void read_q4_k(const char* name,
                          [[using debug_print: shape(rows, columns),
                            dtype(q4_K)]] [[debug_print(name)]] const void* blocks) {
  [[using debug_print: shape(rows, columns), dtype(q4_K)]] [[debug_print(name, blocks)]];
}

__global__ void read_q6_k(const char* name,
                          [[using debug_print: shape(rows, columns),
                            dtype(q6_K)]] [[debug_print(name)]] const void* blocks) {
  [[using debug_print: shape(rows, columns), dtype(q6_K)]] [[debug_print(name, blocks)]];
}

__global__ void read_mxfp4(const char* name,
                           [[using debug_print: shape(rows, columns),
                             dtype(mxfp4)]] [[debug_print(name)]] const void* blocks) {
  [[using debug_print: shape(rows, columns), dtype(mxfp4)]] [[debug_print(name, blocks)]];
}

namespace {

using reader = void(const char*, const void*);
bool has_gpu = true;

void dump_both_ways(ggml_tensor tensor, reader* kernel = nullptr) {
  [[debug_print(tensor)]];
  if (!has_gpu)
    return;
  const auto* bytes = static_cast<const uint8_t*>(tensor.data);
  tensor.data = to_device<uint8_t>({bytes, bytes + ggml_nbytes(&tensor)});
  [[debug_print(tensor)]];
  if (kernel != nullptr)
    kernel<<<1, 32>>>(to_device<char>({tensor.name, tensor.name + GGML_MAX_NAME}), tensor.data);
  finish(tensor.name);
}

std::vector<float> check(ggml_tensor* tensor, const char* kind, reader* kernel) {
  ggml_format_name(tensor, "%s.%s", ggml_type_name(tensor->type), kind);
  std::vector<float> values(size_t{rows} * columns);
  ggml_get_type_traits(tensor->type)->to_float(tensor->data, values.data(), rows * columns);
  expect(tensor->name, rows * columns, [&](int i) { return values[i]; });
  dump_both_ways(*tensor, kernel);
  return values;
}

} // namespace

int main(int argc, char** /*argv*/) {
  has_gpu = argc == 1;
  ggml_context* context = ggml_init({1 << 22, nullptr, false});
  ggml_tensor* plain = ggml_new_tensor_2d(context, GGML_TYPE_F32, columns, rows);
  auto* source = static_cast<float*>(plain->data);
  for (int i = 0; i < rows * columns; ++i)
    source[i] = std::sin(static_cast<float>(i * i)) * static_cast<float>(1 + (i % 97));

  const std::pair<ggml_type, reader*> types[] = {
      {GGML_TYPE_Q4_0, read_q4_0}, {GGML_TYPE_Q8_0, read_q8_0},   {GGML_TYPE_Q4_K, read_q4_k},
      {GGML_TYPE_Q6_K, read_q6_k}, {GGML_TYPE_MXFP4, read_mxfp4}, {GGML_TYPE_Q4_1, nullptr},
      {GGML_TYPE_Q5_0, nullptr},   {GGML_TYPE_Q5_1, nullptr},     {GGML_TYPE_Q2_K, nullptr},
      {GGML_TYPE_Q3_K, nullptr},   {GGML_TYPE_Q5_K, nullptr},     {GGML_TYPE_BF16, nullptr}};
  unsigned seed = 1;
  for (const auto& [type, kernel] : types) {
    ggml_tensor* tensor = ggml_new_tensor_2d(context, type, columns, rows);
    ggml_quantize_chunk(type, source, tensor->data, 0, rows, columns, nullptr);
    check(tensor, "quantized", kernel);
    for (size_t i = 0; i < ggml_nbytes(tensor); ++i)
      static_cast<uint8_t*>(tensor->data)[i] =
          static_cast<uint8_t>((seed = (seed * 1664525) + 1013904223) >> 24);
    check(tensor, "random", kernel);
  }
  // CHECK: name=q4_0.quantized, {{.*}} shape=(6, 512), stride=(512, 1), dtype=f32, space=host, quantized=q4_0, byte_stride=(288, 18),

  ggml_tensor* weights = ggml_new_tensor_2d(context, GGML_TYPE_Q6_K, columns, rows);
  ggml_quantize_chunk(weights->type, source, weights->data, 0, rows, columns, nullptr);
  const std::vector<float> values = check(weights, "whole", nullptr);
  ggml_tensor* corner =
      ggml_view_2d(context, weights, 256, 3, 2 * weights->nb[1], weights->nb[1] + weights->nb[0]);
  expect("corner", 3 * 256,
         [&](int i) { return values[((1 + (i / 256 * 2)) * columns) + 256 + (i % 256)]; });
  dump_both_ways(*ggml_set_name(corner, "corner"));
  expect("turned", rows * columns,
         [&](int i) { return source[(i % rows * columns) + (i / rows)]; });
  dump_both_ways(*ggml_set_name(ggml_transpose(context, plain), "turned"));
  // CHECK: name=turned, {{.*}} shape=(512, 6), stride=(1, 512), dtype=f32, space=host, byte_stride=(4, 2048),

  [[debug_print("title", *ggml_transpose(context, weights))]];
  // CHECK: name=title, {{.*}} not read: its rows are not whole quantized blocks
  [[debug_print(*ggml_new_tensor_1d(context, GGML_TYPE_IQ2_XS, 256))]];
  // CHECK: name=*ggml_new_tensor_1d{{.*}} not read: debug_print does not know this element type
  weights->extra = weights;
  [[debug_print("repacked", *weights)]];
  // CHECK: name=repacked, {{.*}} not read: debug_print does not know this element type
}
