// Host code dumps device memory in stream order, without blocking.
// RUN: %cuda %s -o %t -I%dlpack
// RUN: %cuda %s -o %t.per_thread -I%dlpack -DCUDA_API_PER_THREAD_DEFAULT_STREAM
// GPU: %t 2>&1 | FileCheck %s --implicit-check-not=name=
// GPU: %t.per_thread 2>&1 | FileCheck %s --implicit-check-not=name=
#include "gpu_test.h"

#include <cstdint>
#include <cuda/std/mdspan>
#include <debug_print/c_api.h>
#include <dlpack/dlpack.h>

__global__ void delay(int milliseconds) { spin(milliseconds); }

void ordered_after_a_queued_copy() {
  cudaStream_t stream = nullptr;
  must(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  const int* source = ramp<int>(4);
  int* target = to_device<int>({9, 9, 9, 9});
  [[debug_print::shape(4), debug_print("before", target)]];
  finish("set up");
  // CHECK: name=before, {{.*}} space=global, at=streams.cu:[[@LINE-2]]{{$}}
  // CHECK-NEXT: [9, 9, 9, 9]
  // CHECK-NEXT: done: set up

  delay<<<1, 1, 0, stream>>>(500);
  must(cudaMemcpyAsync(target, source, 16, cudaMemcpyDeviceToDevice, stream));
  [[debug_print::shape(4), debug_print::stream(stream), debug_print("on its stream", target)]];
  [[debug_print::shape(4), debug_print("on no stream", target)]];
  must(cudaMemsetAsync(target, 0, 16, stream));
  std::printf("blocked: %s\n", cudaStreamQuery(stream) == cudaErrorNotReady ? "no" : "yes");
  finish("ordered");
  // CHECK-NEXT: blocked: no
  // CHECK-NEXT: name=on its stream,
  // CHECK-NEXT: [0, 1, 2, 3]
  // CHECK-NEXT: name=on no stream,
  // CHECK-NEXT: [0, 1, 2, 3]
  // CHECK-NEXT: done: ordered
}

void views() {
  int64_t* data = ramp<int64_t>(24);
  [[debug_print]] const cuda::std::mdspan<int64_t, cuda::std::dextents<int, 2>,
                                          cuda::std::layout_left> columns(data, 2, 3);
  // CHECK-NEXT: name=columns, {{.*}} shape=(2, 3), stride=(1, 2), dtype=i64, space=global,
  // CHECK-NEXT: {{\[\[}}0, 2, 4],
  // CHECK-NEXT: [1, 3, 5]]
  [[using debug_print: shape(3), stride(-4)]] const int64_t* backwards = data + 23;
  // CHECK-NEXT: name=backwards,
  // CHECK-NEXT: [23, 19, 15]
  const uint8_t* nibbles = to_device<uint8_t>({0x21, 0xf7});
  [[debug_print::shape(4), debug_print::dtype(e2m1), debug_print(nibbles)]];
  // CHECK-NEXT: name=nibbles,
  // CHECK-NEXT: [ 0.5000, 1.0000, 6.0000, -6.0000]
  int64_t shape[] = {2};
  int64_t strides[] = {5};
  const DLTensor tensor{data, {kDLCUDA, 0}, 1, {kDLInt, 64, 1}, shape, strides, 8};
  [[debug_print(tensor)]];
  debug_print_tensor(&tensor, "from C", nullptr);
  // CHECK-NEXT: name=tensor,
  // CHECK-NEXT: [1, 6]
  // CHECK-NEXT: name=from C,
  // CHECK-NEXT: [1, 6]
  finish("views");
  // CHECK-NEXT: done: views

  int* managed = nullptr;
  must(cudaMallocManaged(&managed, 4));
  *managed = 1;
  [[debug_print::shape(1), debug_print(managed)]];
  *managed = 2;
  // CHECK-NEXT: name=managed,
  // CHECK-NEXT: [1]
}

void bad_views() {
  float* gone = ramp<float>(4096 * 4096);
  [[debug_print::shape(4097, 4096), debug_print("too long", gone)]];
  must(cudaFree(gone));
  [[debug_print::shape(4096, 4096), debug_print("freed", gone)]];
  gone = nullptr;
  [[debug_print::shape(4096, 4096), debug_print("null", gone)]];
  finish("bad views");
  // CHECK-NEXT: name=too long, {{.*}} not read: the shape and strides reach outside the allocation
  // CHECK-NEXT: name=freed, {{.*}} not read: the memory is freed
  // CHECK-NEXT: name=null, {{.*}} not read: the pointer is null
  // CHECK-NEXT: done: bad views
}

void beyond_32_bits() {
  constexpr int64_t count = (int64_t{1} << 32) + 2;
  uint8_t* huge = nullptr;
  must(cudaMalloc(&huge, count));
  must(cudaMemset(huge, 1, count));
  must(cudaMemset(huge + count - 10, 200, 1));
  must(cudaMemset(huge + count - 1, 7, 1));
  [[debug_print::shape(count), debug_print(huge)]];
  finish("huge");
  // CHECK-NEXT: name=huge, {{.*}} shape=(4294967298),
  // CHECK-NEXT: [1, 1, 1, ..., 1, 1, 7]
  // CHECK-NEXT: stats: count=4294967298, min=1, max=200, mean=1.0000
}

int main() {
  ordered_after_a_queued_copy();
  views();
  bad_views();
  beyond_32_bits();
}
