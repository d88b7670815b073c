// debug-print instrument shows each call on the line that it belongs to.
// RUN: debug-print instrument %s -- %stub_cuda -std=c++17 | nl -ba | grep -v '//' | FileCheck %s

// CHECK: [[@LINE+1]] __global__ void kernel( float* out, int n) { {{.*}}watch<true>({{.*}}shape(n)), out); DEBUG_PRINT_PROBE({{.*}}) {{.*}}DEBUG_PRINT_ON_EXIT(out, {{.*}}if_written);
__global__ void kernel([[debug_print::shape(n)]] float* out, int n) {
  // CHECK: [[@LINE+1]] __shared__ float tile[4]; {{.*}}watch<false>(DEBUG_PRINT_SITE("tile", "{{.*}}source.cu", [[@LINE+1]],
  [[debug_print]] __shared__ float tile[4];
  // CHECK: [[@LINE+1]] (__syncthreads() , debug_print_watch_tile.sync({{[0-9]+}}));
  __syncthreads();
  // Other attributes stay.
  // CHECK: [[@LINE+1]] {{\[\[}}maybe_unused, ]] const int kept = n; {{.*}} debug_print_watch_kept.init();{{$}}
  [[maybe_unused, debug_print]] const int kept = n;
  // The pragma follows its loop.
  // CHECK: [[@LINE+2]] { int i = 0; {{.*}} _Pragma("unroll 2") for (; i < n; ++i)
#pragma unroll 2
  for ([[debug_print]] int i = 0; i < n; ++i)
    out[i] = tile[i];
  // CHECK: [[@LINE-1]] out[i] = tile[i]; }
}

#ifdef __CUDA_ARCH__
// No type is checked, so what only another compiler accepts is instrumented too.
__device__ void foreign() {
  // CHECK: [[@LINE+1]] const auto odd = {{.*}} debug_print_watch_odd.init();
  [[debug_print]] const auto odd = only_nvcc_knows<1, 2>(3);
}
#endif
