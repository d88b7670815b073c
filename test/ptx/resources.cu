// What a dump costs a kernel: whole 16-byte stores, no shared memory, and few enough registers for a
// block of 1024 threads. Targets with wgmma and setmaxnreg get no call.
// REQUIRES: cuda
// DEFINE: %{compile} = debug-print clang++ -std=c++17 -O2 -S --cuda-device-only %s -o %t.ptx
// RUN: %{compile} --offload-arch=sm_90
// RUN: FileCheck %s --implicit-check-not='.shared .' < %t.ptx
// RUN: ptxas -arch=sm_90 -v %t.ptx -o %t.cubin 2>&1 | FileCheck %s --check-prefix=REGISTERS
// RUN: %{compile} --offload-arch=sm_90a
// RUN: FileCheck %s --implicit-check-not=call.uni --implicit-check-not='.shared .' < %t.ptx
// RUN: ptxas -arch=sm_90a -v %t.ptx -o %t.cubin 2>&1 | FileCheck %s --check-prefix=REGISTERS

// The example's GEMM has no launch bounds, and must still fit 1024 threads.
// RUN: debug-print clang++ -std=c++17 -O2 --offload-arch=sm_90a --cuda-device-only -c -Xcuda-ptxas -v \
// RUN:   -I%source/test/support %source/docs/examples/gemm.cu -o %t.o 2>&1 | FileCheck %s --check-prefix=GEMM
// GEMM: Compiling entry function '_Z4gemm
// GEMM-NEXT: Function properties
// GEMM-NEXT: spill stores
// GEMM-NEXT: Used {{[345][0-9]|6[0-4]}} registers

// CHECK: .const {{.*}} debug_print_channel_v1
// CHECK-DAG: st.v2.u64
// CHECK-DAG: membar.sys
// REGISTERS: Compiling entry function '_Z6kernel
// REGISTERS-NEXT: Function properties
// REGISTERS-NEXT: 0 bytes spill stores
// REGISTERS-NEXT: Used {{[345][0-9]}} registers
__global__ void kernel([[debug_print::shape(m, n)]] float* data, int m, int n) {
  [[debug_print]] const float own = data[threadIdx.x];
  data[threadIdx.x] = own + 1;
}
