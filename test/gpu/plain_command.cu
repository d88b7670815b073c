// The README's command, with no launcher, for two architectures; then with per-thread streams.
// DEFINE: %{build} = %clang_cuda -std=c++17 -I%source/test/support --offload-arch=sm_75 \
// DEFINE:   --offload-arch=sm_%{sm} %plugin %s -L%build/lib -L%cuda_lib -ldebug_print -lcudart
// RUN: %if clang %{ %{build} -o %t %} %else %{ %cuda -gencode arch=compute_75,code=sm_75 %s -o %t %}
// RUN: %cuda -DCUDA_API_PER_THREAD_DEFAULT_STREAM %if clang %{ -Xclang -fgpu-default-stream=per-thread %} \
// RUN:   %s -o %t.per_thread
// GPU: %t 2>&1 | FileCheck %s --implicit-check-not=" = "
// GPU: %t.per_thread 2>&1 | FileCheck %s --implicit-check-not=" = "
#include "gpu_test.h"

#include <cuda_fp16.h>

__host__ __device__ int both_sides([[debug_print]] int value) { return value; }

__global__ void kernel([[debug_print::shape(2), debug_print::at(exit)]] int* votes) {
  [[debug_print]] __shared__ half2 pair;
  if (threadIdx.x == 1)
    pair = __floats2half2_rn(1, static_cast<float>(both_sides(2)));
  const int all = __syncthreads_and(threadIdx.x == 0);
  const int any = __syncthreads_or(threadIdx.x == 0);
  votes[threadIdx.x] = 10 * any + all;
}

int main() {
  // CHECK: value = 1 (plain_command.cu:{{[0-9]+}} init)
  both_sides(1);
  // CHECK-NEXT: value = 2 ({{.*}} thread=(1, 0, 0))
  // CHECK-NEXT: name=pair, {{.*}} sync
  // CHECK-NEXT: [1.0000, 2.0000]
  // CHECK-NEXT: name=pair, {{.*}} sync
  // CHECK-NEXT: [1.0000, 2.0000]
  // CHECK-NEXT: name=votes, {{.*}} exit, kernel=kernel
  // CHECK-NEXT: [10, 10]
  // CHECK-NEXT: waited
  kernel<<<1, 2>>>(ramp<int>(2));
  must(cudaStreamSynchronize(nullptr));
  std::puts("waited");
}
