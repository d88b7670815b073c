// A site adds a barrier only after the user's own. As IR, a kernel is the traced one.
// RUN: %clang %stub_cuda -std=c++17 -O2 -S -emit-llvm --cuda-device-only --offload-arch=sm_90a %plugin %s -o - \
// RUN:   -DDEBUG_PRINT_INLINE=1 \
// RUN:   | FileCheck %s --implicit-check-not=vprintf --implicit-check-not=malloc --implicit-check-not=barrier \
// RUN:     --implicit-check-not='call {{[^@]*}}@_Z'

// CHECK-LABEL: define {{.*}} @_Z9registersPf
// CHECK: load ptr, {{.*}} @debug_print_module
__global__ void registers(float* data) {
  [[debug_print]] float sums[2] = {data[0], data[1]};
  sums[0] += 1;
  data[threadIdx.x] = sums[0] * sums[1];
}

// CHECK-LABEL: define {{.*}} @_Z6sharedPf
// CHECK: call void @llvm.nvvm.barrier
// CHECK: asm sideeffect "{{.*}}barrier.red.or{{.*}}"
// CHECK: declare void @llvm.nvvm.barrier
__global__ void shared(float* data) {
  [[debug_print]] __shared__ float tile[2];
  tile[threadIdx.x] = data[0];
  __syncthreads();
  data[threadIdx.x] = tile[1];
}
