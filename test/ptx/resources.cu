// What the sites cost a twin, under both compilers: no shared memory, and no more registers than the
// plain kernel's occupancy leaves. The PTX of a kernel with wgmma or setmaxnreg has no call, but offers
// a body with calls, for a build that goes on to ptxas.
// REQUIRES: cuda
// DEFINE: %{clang} = debug-print clang++ -std=c++17 -O2 -c %s -o %t.o -Xcuda-ptxas -v
// DEFINE: %{nvcc} = debug-print nvcc -c %s -o %t.o -Xptxas -v -gencode arch=compute_90a,code=sm_90a
// DEFINE: %{check} = FileCheck %s --implicit-check-not=smem --implicit-check-not=C75
// RUN: %{clang} --offload-arch=sm_90a 2>&1 | grep -E 'Compiling|Used|C75' | paste - - | %{check}
// RUN: %{nvcc} 2>&1 | grep -E 'Compiling|Used|C75' | paste - - | %{check}

// RUN: %{nvcc} 2>&1 | FileCheck %s --check-prefix=LEAVES
// RUN: %{clang} --offload-arch=sm_90a 2>&1 | FileCheck %s --check-prefix=LEAVES
// RUN: debug-print nvcc -arch=sm_90a -cubin %s -o %t.cubin -Xptxas -v 2>&1 | FileCheck %s --check-prefix=LEAVES
// DEFINE: %{bare} = %clang_cuda %plugin -O2 --offload-arch=sm_90a %s
// RUN: %{bare} -DCOPIES=8 -c -o %t.o -Xcuda-ptxas -v 2>&1 | FileCheck %s --check-prefix=LEAVES
// LEAVES: Function properties for {{.*}}_debug_print_leaf_inc232_

// RUN: debug-print nvcc -arch=sm_90a -ptx %s -o %t.ptx
// RUN: FileCheck %s --check-prefix=PTX < %t.ptx
// RUN: %{bare} -DCOPIES=8 -S --cuda-device-only -o %t.s
// RUN: FileCheck %s --check-prefix=PTX < %t.s
// PTX: .entry small
// PTX: call.uni
// PTX: .entry specialised
// PTX-NOT: {{^ *}}call.uni
// PTX: st.release.sys
// PTX-NOT: {{^ *}}call.uni

// A twin yields to a flag that only ptxas is given.
// RUN: %{nvcc} -Xptxas -maxrregcount=24 2>&1 | grep -E 'Compiling|Used' | paste - - | FileCheck %s --check-prefix=FLAG
// FLAG: 'small_debug_print_traced' {{.*}} Used 24 registers

#ifndef COPIES
#define COPIES 1
#endif

// CHECK-DAG: 'small_debug_print_traced' {{.*}} Used {{[12][0-9]|3[0-2]}} registers
extern "C" __global__ void small(float* data) {
  [[debug_print]] const float own = data[threadIdx.x];
  data[threadIdx.x] = own + 1;
}

// CHECK-DAG: 'specialised_debug_print_traced' {{.*}} Used 168 registers
extern "C" __global__ void __launch_bounds__(384, 1) specialised(float* data) {
#ifdef __CUDA_ARCH__
  if (threadIdx.x < 128) {
    asm volatile("setmaxnreg.dec.sync.aligned.u32 40;");
    [[debug_print]] const float pair[2] = {data[0], data[1]};
  } else {
    asm volatile("setmaxnreg.inc.sync.aligned.u32 232;");
#pragma unroll
    for (int i = 0; i < COPIES; ++i)
      [[debug_print(data[i])]];
    data[threadIdx.x] = 0;
  }
#endif
}
