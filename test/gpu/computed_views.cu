// A view that a kernel computes is read only where it lies in memory, wherever its pointer came from.
// RUN: %cuda %s -o %t
// GPU: %t 2>&1 | FileCheck %s --implicit-check-not=name= --implicit-check-not=debug_print:
// GPU: env CUDA_LAUNCH_BLOCKING=1 %t 2>&1 | FileCheck %s --implicit-check-not=name=
// GPU: env DEBUG_PRINT_SLICE=:2 %t | FileCheck %s --check-prefix=SLICE
// GPU: env DEBUG_PRINT_TRIGGER=nan DEBUG_PRINT_NAME=own %t 2>&1 | FileCheck %s --check-prefix=STRAYS
// STRAYS: done: every thread
// STRAYS: checked no values; it skipped tensors on the GPU that could not be read

// A quiet trigger says what it has met on the GPU.
// GPU: env DEBUG_PRINT_TRIGGER=nan DEBUG_PRINT_NAME=count,unset %t 2>&1 | FileCheck %s --check-prefix=NONE
// NONE: checked no values; it skipped values on the GPU that may be unwritten {{.*}}, and values on the GPU of types
// GPU: env DEBUG_PRINT_TRIGGER=nan DEBUG_PRINT_NAME=half,count %t 2>&1 | FileCheck %s --check-prefix=SOME
// GPU: env DEBUG_PRINT_TRIGGER=nan DEBUG_PRINT_NAME=queued,count %t 2>&1 | FileCheck %s --check-prefix=SOME
// SOME: found nothing in the values that it checked on the GPU; it skipped values on the GPU of types
// GPU: env DEBUG_PRINT_TRIGGER=nan DEBUG_PRINT_NAME=half DEBUG_PRINT_BLOCK=9 %t 2>&1 \
// GPU:   | FileCheck %s --check-prefix=FILTERED
// FILTERED: checked no values: no site had any, or the filters let none through
#include "gpu_test.h"

#include <climits>

__global__ void look(const float* const* table, const float* base, int offset, int count) {
  const float* const start = table != nullptr ? table[1] : base;
  [[debug_print::shape(count), debug_print("row", start + offset)]];
}

__global__ void scatter(const float* base, long step) {
  [[debug_print::shape(2), debug_print::layout([=](long i) { return i * step; }),
    debug_print("pages", base)]];
}

__global__ void scale(const float* factors, int offset) {
  const signed char codes[4] = {1, 2, 3, 4};
  const float* const own = factors + offset;
  [[using debug_print: dtype(i8), scales(own, 2)]] [[debug_print("scaled", codes)]];
}

__global__ void share(int count) {
  extern __shared__ float room[];
  room[threadIdx.x] = static_cast<float>(threadIdx.x);
  __syncthreads();
  [[debug_print::shape(count), debug_print("shared", &room[254])]];
}

__global__ void share_all(int count) {
  [[debug_print::shape(count)]] extern __shared__ float dynamic[];
  dynamic[threadIdx.x] = static_cast<float>(threadIdx.x);
  __syncthreads();
  [[debug_print::shape(2), debug_print("its start", dynamic)]];
}

__device__ float variable[2] = {8, 9};
struct by_value {
  float values[2];
};

__global__ void elsewhere(const __grid_constant__ by_value given) {
  auto* heap = static_cast<float*>(malloc(2 * sizeof(float)));
  heap[0] = heap[1] = 7;
  [[debug_print::shape(2), debug_print(&variable[0], &given.values[0], heap)]];
  free(heap);
}

__global__ void stray(const float* base) {
  [[debug_print::shape(1), debug_print("own", base + INT_MIN + (blockIdx.x * 256) + threadIdx.x)]];
}

__global__ void numbers(float* out, [[debug_print]] int count) {
  [[debug_print]] const float half = 0.5F * static_cast<float>(count);
  [[debug_print]] float unset;
  unset = half;
  *out = unset;
}

void (*volatile give_back)(void*) = [](void* memory) { must(cudaFree(memory)); };

void handed_out_again() {
  [[using debug_print: shape(4), at(exit)]] float* const stale = ramp<float>(4);
  give_back(stale);
  ramp<float>(4);
}

int main() {
  float* const values = ramp<float>(4);
  const float* const* const table = to_device<const float*>({nullptr, values});
  for (const float* const* through : {static_cast<const float* const*>(nullptr), table}) {
    const float* const base = through == nullptr ? values : nullptr;
    look<<<4, 64>>>(through, base, 1, 3);
    look<<<4, 64>>>(through, base, 1, 5);
    look<<<4, 64>>>(through, base, INT_MIN, 1);
  }
  finish("rows");
  // CHECK: name=row,
  // CHECK-NEXT: [1.0000, 2.0000, 3.0000]
  // CHECK-NEXT: name=row, {{.*}} outside=8 bytes past the end, {{.*}} not read:
  // CHECK-NEXT: name=row, {{.*}} outside={{[0-9]+}} bytes before the {{[0-9]+}} allocated at {{.*}} not read:
  // CHECK-NEXT: name=row,
  // CHECK-NEXT: [1.0000, 2.0000, 3.0000]
  // CHECK-NEXT: name=row, {{.*}} outside=8 bytes past the end, {{.*}} not read:
  // CHECK-NEXT: name=row, {{.*}} outside={{[0-9]+}} bytes before the {{.*}} not read:
  // SLICE: name=row, {{.*}} shape=(5),
  // SLICE-NEXT: [1.0000, 2.0000]

  scatter<<<1, 32>>>(values, 3);
  scatter<<<1, 32>>>(values, INT_MIN);
  finish("scattered");
  // CHECK: name=pages,
  // CHECK-NEXT: [0.0000, 3.0000]
  // CHECK-NEXT: name=pages, {{.*}} not read: the shape and strides reach outside the allocation

  for (const int offset : {2, 3, INT_MIN})
    scale<<<1, 32>>>(values, offset);
  finish("scaled");
  // CHECK: name=scaled,
  // CHECK-NEXT: [ 2.0000,  4.0000,  9.0000, 12.0000]
  // CHECK-COUNT-2: name=scaled, {{.*}} not read: the scales are null, freed or too few

  for (const int count : {2, 1 << 16})
    share<<<1, 256, 256 * sizeof(float)>>>(count);
  finish("shared");
  // CHECK: name=shared,
  // CHECK-NEXT: [254.0000, 255.0000]
  // CHECK-NEXT: name=shared, {{.*}} not read: the shape and strides reach outside the allocation

  share_all<<<1, 3, 3 * sizeof(float)>>>(3);
  finish("all shared");
  // CHECK: name=dynamic, {{.*}} space=shared, {{.*}} sync
  // CHECK-NEXT: [0.0000, 1.0000, 2.0000]
  // CHECK-NEXT: name=its start,
  // CHECK-NEXT: [0.0000, 1.0000]

  stray<<<64, 256>>>(values);
  finish("every thread");
  // CHECK: name=own, {{.*}} not read:

  elsewhere<<<1, 1>>>({{5, 6}});
  finish("elsewhere");
  // CHECK: name=&variable[0],
  // CHECK-NEXT: [8.0000, 9.0000]
  // CHECK-NEXT: name=&given.values[0],
  // CHECK-NEXT: [5.0000, 6.0000]
  // CHECK-NEXT: name=heap,
  // CHECK-NEXT: [7.0000, 7.0000]

  numbers<<<2, 64>>>(values, 2);
  const float* const queued = values;
  [[debug_print::shape(4), debug_print(queued)]];
  finish("numbers");
  // CHECK: name=queued,

  handed_out_again();
  // CHECK: name=stale, {{.*}} not read: the memory is freed
}
