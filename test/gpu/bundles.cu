// The numbers that a warp sends in one bundle give the records that its lanes would have sent alone, as
// they do under DEBUG_PRINT_HIT.
// RUN: %cuda %s -o %t
// GPU: env DEBUG_PRINT_LIMIT=none DEBUG_PRINT_FORMAT=json %t | sort > %t.bundled
// GPU: env DEBUG_PRINT_LIMIT=none DEBUG_PRINT_FORMAT=json DEBUG_PRINT_HIT=0-9 %t | sort | diff %t.bundled -
// GPU: env DEBUG_PRINT_LIMIT=none DEBUG_PRINT_FORMAT=json DEBUG_PRINT_BUFFER=64K %t | sort | diff %t.bundled -
// GPU: wc -l < %t.bundled | FileCheck %s --check-prefix=ALL
// GPU: env DEBUG_PRINT_LIMIT=none %t | sort | FileCheck %s
// GPU: env DEBUG_PRINT_LIMIT=5 DEBUG_PRINT_NAME=wide %t 2>&1 | FileCheck %s --check-prefix=FEW
#include "gpu_test.h"

#include <cuda_fp16.h>

// The sites give 70, 105, 420, 420, 1 and 209 records.
// ALL: {{^}}1225{{$}}
// CHECK-DAG: flag = true ({{.*}} block=(1, 0, 0), thread=(0, 0, 0)
// CHECK-DAG: narrow = -104.0000 ({{.*}} block=(0, 0, 0), thread=(6, 4, 2)
// CHECK-DAG: wide = 1000000000209 ({{.*}} block=(1, 0, 0), thread=(6, 4, 2)
// FEW-COUNT-5: wide =
// FEW-NEXT: withheld 415 of 420 records of wide
__global__ void numbers() {
  const int own = static_cast<int>(threadIdx.x + (7 * (threadIdx.y + (5 * threadIdx.z))));
  const int global = own + (105 * static_cast<int>(blockIdx.x));
  [[debug_print::when(own % 3 == 0)]] const bool flag = global % 2 != 0;
  if (own % 2 == global / 105) {
    [[debug_print::when(true)]] const half narrow = __int2half_rn(-own);
  }
  for (long long pass = 0; pass < 2; ++pass) {
    [[debug_print::when(true)]] const long long wide = (pass * 1'000'000'000'000) + global;
    [[debug_print::when(pass == 0), debug_print(own, global)]];
  }
  // Its records are held until the launch ends, and so are those behind them.
  if (global == 5)
    [[debug_print("late", global)]];
  [[debug_print::when(own != 0 || blockIdx.x == 0)]] const auto small =
      static_cast<signed char>(-own);
}

int main() {
  numbers<<<2, dim3(7, 5, 3)>>>();
  must(cudaDeviceSynchronize());
}
