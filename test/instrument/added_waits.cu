// Where --add-waits puts breadcrumbs, and with which values.
// DEFINE: %{run} = instrument %s -- %stub_cuda --cuda-device-only -std=c++17 -w
// RUN: debug-print --add-waits added_waits.cu %{run} | grep -v '^ *//' \
// RUN:   | FileCheck %s --implicit-check-not=DEBUG_PRINT_BEFORE
// RUN: debug-print --add-waits 'quiet;kernle' %{run} 2>&1 | FileCheck %s --check-prefix=MISS
// RUN: not debug-print --add-waits a.cu:0 g++ 2>&1 | grep "add-waits: a line's number"
// MISS: 'quiet:@waits' adds no site to added_waits.cu: there is no barrier or wait there
// MISS: 'kernle:@waits' adds no site to added_waits.cu: no function is selected; nearest: 'kernel'
// clang-format off
using word = unsigned long long;
__device__ unsigned shared_address(const void* pointer);
__device__ int __syncthreads_or(int);
#define MEET() do { __syncthreads(); } while (0)

// A wrapper is left to its callers.
__device__ void wait_on(word* barrier, int parity) {
  asm volatile("{ .reg .pred p; again: mbarrier.try_wait.parity.shared.b64 p, [%0], %1;"
               "@!p bra again; }" :: "r"(shared_address(barrier)), "r"(parity));
}
__device__ void quiet() {}
void on_host(volatile int* flag) { while (*flag == 0) {} }

__global__ void kernel(word* full, volatile int* flag, int parity) {
  int unset;
  const int stage = parity / 2;
  // CHECK: DEBUG_PRINT_BEFORE_WAIT("3 [[@LINE+1]] {{[0-9A-F]+}}", stage, parity){{.*}}wait_on(&full[stage], parity);{{.*}}DEBUG_PRINT_AFTER_WAIT("3 [[@LINE+1]]
  wait_on(&full[stage], parity);
  // CHECK: if (parity) {{.*}}{ {{.*}}DEBUG_PRINT_BEFORE_WAIT("2 {{.*}}__syncthreads();{{.*}}DEBUG_PRINT_AFTER_WAIT({{.*}}} else
  if (parity) __syncthreads(); else quiet();
  // CHECK: DEBUG_PRINT_BEFORE_WAIT({{.*}}MEET();{{.*}}DEBUG_PRINT_AFTER_WAIT
  MEET();
  // CHECK: DEBUG_PRINT_BEFORE_WAIT("2 {{[0-9A-F ]+}}", ::debug_print_detail::none(), {{.*}}while ((unset = *flag) == 0) {}{{.*}}DEBUG_PRINT_AFTER_WAIT
  while ((unset = *flag) == 0) {}
  // CHECK: while ({{.*}}past_barrier(([] DEBUG_PRINT_BEFORE_WAIT({{.*}}__syncthreads_or(unset--){{.*}}), [] DEBUG_PRINT_AFTER_WAIT
  while (__syncthreads_or(unset--)) quiet();
  // CHECK: DEBUG_PRINT_BEFORE_WAIT("3 {{[0-9A-F ]+}}", ::debug_print_detail::none(), {{.*}}wait_on(full + stage, parity);
  [=] { wait_on(full + stage, parity); }();
}

template <class Pipeline> __device__ void pipelined(Pipeline& pipeline, int stage) {
  // CHECK: DEBUG_PRINT_BEFORE_WAIT("3 [[@LINE+1]] {{[0-9A-F]+}}", stage, {{.*}}pipeline.producer_acquire(stage);{{.*}}DEBUG_PRINT_AFTER_WAIT("3 [[@LINE+1]]
  pipeline.producer_acquire(stage);
  pipeline.producer_commit(stage);
  // CHECK: DEBUG_PRINT_BEFORE_WAIT("3 [[@LINE+1]] {{[0-9A-F]+}}", ::debug_print_detail::none(), {{.*}}pipeline.consumer_wait();{{.*}}DEBUG_PRINT_AFTER_WAIT("3 [[@LINE+1]]
  pipeline.consumer_wait();
  pipeline.consumer_release();
}
