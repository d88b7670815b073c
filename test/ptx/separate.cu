// Annotated code links where ptxas cannot see all of it, and leaves the size of the stack known.
// REQUIRES: cuda
// RUN: debug-print nvcc -arch=sm_90 -dc -Werror all-warnings %s -o %t.o
// RUN: debug-print nvcc -arch=sm_90 -G -cubin -Xptxas -v %s -o %t.cubin 2>&1 \
// RUN:   | FileCheck %s --implicit-check-not=warning
// CHECK: cumulative stack size

// The twins outlive nvlink, although no host code launches them.
// RUN: debug-print nvcc -arch=sm_90 -dlink -cubin -Werror all-warnings %t.o -o %t.linked
// RUN: llvm-nm %t.linked | FileCheck %s --check-prefix=LINKED
// LINKED-DAG: debug_print_anchor{{.*}}_table
// LINKED-DAG: _Z7boundedPKf_debug_print_traced

// Files with no host code link too, although their tables have one name.
// RUN: debug-print nvcc -arch=sm_90 -rdc=true -cubin %s -o %t.1.cubin
// RUN: debug-print nvcc -arch=sm_90 -rdc=true -cubin %source/test/gpu/Inputs/module.cu -o %t.2.cubin
// RUN: nvlink -arch=sm_90 %t.1.cubin %t.2.cubin -o %t.both

__device__ __noinline__ void shown(float* data) { [[debug_print(data[0])]]; }
__device__ __noinline__ void cleared(float* data) { data[0] = 0; }

__global__ void indirect(float* data, bool shows) { (shows ? shown : cleared)(data); }

__global__ void __launch_bounds__(1024, 2) bounded(const float* data) { [[debug_print(data[0])]]; }

void launch(const float* data) { bounded<<<1, 1>>>(data); }
