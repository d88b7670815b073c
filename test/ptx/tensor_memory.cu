// Tensor memory is loaded only for a target that has it. ptxas accepts the code.
// REQUIRES: cuda
// DEFINE: %{ptx} = %clang_cuda %plugin -std=c++17 -O2 --cuda-device-only -S %s
// RUN: %{ptx} --offload-arch=sm_100a -o %t.ptx 2> %t.log
// RUN: FileCheck %s < %t.ptx
// RUN: ptxas -arch=sm_100a %t.ptx -o %t.cubin
// RUN: %{ptx} --offload-arch=sm_120a -o - 2> %t.log | not grep -F tcgen05.ld

// CHECK: activemask
// CHECK: bar.warp.sync
// CHECK: tcgen05.fence::after_thread_sync; tcgen05.ld.sync.aligned.32x32b.x1.b32 {%r{{[0-9]+}}}, [%r{{[0-9]+}}]; tcgen05.wait::ld.sync.aligned;
__global__ void epilogue(unsigned address) {
  [[debug_print("sums", (debug_print::tensor_memory<float, 128, 64>{address}))]];
}
