// Which threads dump: by default, by `when`, and by the run-time filters.
// RUN: %cuda %s -o %t
// GPU: %t 2>&1 | FileCheck %s --implicit-check-not=block=
// GPU: env DEBUG_PRINT_NAME=id DEBUG_PRINT_BLOCK=3,5 %t | sort | FileCheck %s --check-prefix=BLOCK --implicit-check-not=block=
// GPU: env DEBUG_PRINT_NAME=id DEBUG_PRINT_BLOCK='(1,1,0)' DEBUG_PRINT_THREAD=7-8 %t | sort | FileCheck %s --check-prefix=BOTH --implicit-check-not=block=
// GPU: env DEBUG_PRINT_NAME=k DEBUG_PRINT_LAUNCH=1 DEBUG_PRINT_HIT=140 %t 2>&1 | FileCheck %s --check-prefix=HIT --implicit-check-not=block=
// GPU: env DEBUG_PRINT_NAME=id DEBUG_PRINT_BLOCK=99 %t 2>&1 | FileCheck %s --check-prefix=NONE --implicit-check-not=block=
#include "gpu_test.h"

__global__ void second_half() {
  if (threadIdx.x >= 128) {
    [[debug_print]] int value = 1;
    value += 1;
  }
}

__global__ void late_leader() {
  if (blockIdx.x == 0)
    spin(50);
  [[debug_print]] const int tile[2] = {static_cast<int>(blockIdx.x), static_cast<int>(threadIdx.x)};
}

__global__ void two_threads() {
  [[debug_print::when(threadIdx.x == 0 || threadIdx.x == 383)]] const unsigned own[2] = {
      threadIdx.x, threadIdx.x + 1};
}

__global__ void everyone() {
  [[debug_print]] const unsigned id = ((blockIdx.y * 4 + blockIdx.x) * 100) + threadIdx.x;
  if (id == 12345)
    [[debug_print("never")]];
}

__global__ void loop(int passes) {
  for (int k = 0; k < passes; ++k)
    [[debug_print(k)]];
}

int main() {
  // Thread 0 never comes, so another shows both moments.
  // CHECK: value = 1 ({{.*}} init, [[WHO:block=.*]])
  // CHECK-NEXT: value = 2 ({{.*}} exit, [[WHO]])
  // CHECK-NEXT: done: second half
  second_half<<<8, 256>>>();
  finish("second half");

  // CHECK-NEXT: name=tile, {{.*}} block=(0, 0, 0), thread=(0, 0, 0), kernel=late_leader, launch=0
  // CHECK-NEXT: [0, 0]
  // CHECK-NEXT: done: late leader
  late_leader<<<128, 256>>>();
  finish("late leader");

  // CHECK-DAG: block=(0, 0, 0), thread=(0, 0, 0), kernel=two_threads, launch=0{{[[:space:]]}}[0, 1]
  // CHECK-DAG: block=(0, 0, 0), thread=(383, 0, 0), kernel=two_threads, launch=0{{[[:space:]]}}[383, 384]
  // CHECK: done: two threads
  two_threads<<<1, 1024>>>();
  finish("two threads");

  // CHECK-NEXT: id = 0 ({{.*}} block=(0, 0, 0), thread=(0, 0, 0),
  // BLOCK: id = 300 ({{.*}} block=(3, 0, 0), thread=(0, 0, 0)
  // BLOCK: id = 500 ({{.*}} block=(1, 1, 0), thread=(0, 0, 0)
  // BOTH: id = 507 ({{.*}} block=(1, 1, 0), thread=(7, 0, 0)
  // BOTH: id = 508 ({{.*}} block=(1, 1, 0), thread=(8, 0, 0)
  // NONE: the filters matched nothing; the program has 6 annotated sites
  // NONE: id: filtered out
  // NONE-NEXT: reached "never": not reached
  everyone<<<dim3(4, 2), 64>>>();
  finish("everyone");

  // CHECK-COUNT-3: k = {{[0-2]}} ({{.*}} block={{.*}} launch=0)
  // CHECK-COUNT-100: k = {{[0-9]+}} ({{.*}} block={{.*}} launch=1)
  // CHECK-NEXT: DEBUG_PRINT_LIMIT=100 withheld 50 of 150 records of k (threads.cu:{{[0-9]+}}) in launch 1 of loop
  // HIT: k = 140 ({{.*}} block={{.*}} launch=1)
  loop<<<16, 128>>>(3);
  loop<<<16, 128>>>(150);
  finish("loop");
}
