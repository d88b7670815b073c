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

// A twin calls the sender, and a function with sites gives a kernel of another file no more registers.
// DEFINE: %{callee} = %source/test/gpu/Inputs/callee.cu
// DEFINE: %{caller} = %source/test/gpu/separate.cu -DWITH_CALLEE -I%source/test/support
// RUN: nvcc -arch=sm_90 -dc -w %{caller} -o %t.caller.o
// RUN: nvcc -arch=sm_90 -dc -w %{callee} -o %t.plain.o
// RUN: debug-print nvcc -arch=sm_90 -dc %{callee} -o %t.callee.o -Xptxas -v 2> %t.log
// RUN: nvcc -arch=sm_90 -dlink %t.caller.o %t.plain.o -o %t.linked -Xnvlink -v 2>> %t.log
// RUN: nvcc -arch=sm_90 -dlink %t.caller.o %t.callee.o -o %t.linked -Xnvlink -v 2>> %t.log
// RUN: %if cuda13 %{ FileCheck %s --check-prefix=HELD < %t.log %}
// HELD: Function properties for {{.*}}dump_numbers
// HELD: '_Z5crowdPKiPi':
// HELD-NEXT: used [[#PLAIN:]] registers
// HELD: '_Z5crowdPKiPi':
// HELD-NEXT: used [[#PLAIN]] registers

// Before PTX 8.8 that takes a flag for ptxas. Without the launcher, such sites are left out.
// DEFINE: %{old} = -O2 -fgpu-rdc --offload-arch=sm_90 --cuda-feature=+ptx87 --cuda-device-only \
// DEFINE:   --no-gpu-bundle-output -c -o %t.old.cubin
// DEFINE: %{linked} = nvcc -arch=sm_90 -dlink %t.caller.o %t.old.cubin -o %t.linked -Xnvlink -v
// RUN: %clang_cuda %{old} -w %{callee} && %{linked} 2> %t.log
// RUN: %clang_cuda %plugin %{old} %{callee} && %{linked} 2>> %t.log
// RUN: debug-print clang++ %{old} %{callee} -Xcuda-ptxas -func-maxrregcount=64 2>> %t.log
// RUN: %{linked} 2>> %t.log && FileCheck %s --check-prefix=OLD --implicit-check-not=warning < %t.log
// OLD: '_Z5crowdPKiPi':
// OLD-NEXT: used [[#PLAIN:]] registers, {{.*}} 0 stack
// OLD: '_Z5crowdPKiPi':
// OLD-NEXT: used [[#PLAIN]] registers, {{.*}} 0 stack
// OLD: '_Z5crowdPKiPi':
// OLD-NEXT: used 32 registers, {{.*}} {{[1-9][0-9][0-9]+}} stack
// RUN: debug-print clang++ %{old} %s

// While its module is not bound, a recursive function has the plain build's frame.
// DEFINE: %{frames} = -arch=sm_90 -dc -w -Xptxas -v %source/test/gpu/Inputs/recursive.cu -o %t.callee.o
// RUN: nvcc %{frames} 2> %t.log && debug-print nvcc %{frames} 2>> %t.log
// RUN: grep -A1 'shown_descenti$' %t.log | FileCheck %s --check-prefix=FRAME
// RUN: grep -A1 'wide_descent.*_i$' %t.log | FileCheck %s --check-prefix=FRAME
// FRAME: {{^ *}}[[#BYTES:]] bytes stack frame
// FRAME: {{^ *}}[[#BYTES]] bytes stack frame

// A function's limit yields to a flag that only ptxas is given.
// DEFINE: %{both} = %{caller} -include %{callee} -o %t.both.o
// RUN: debug-print nvcc -arch=sm_90 -dc -Xptxas -maxrregcount=32 %{both}
// DEFINE: %{flags} = -O2 -fgpu-rdc --offload-arch=sm_90 -c -Xcuda-ptxas -maxrregcount=32
// RUN: %if cuda13 %{ debug-print clang++ %{flags} %{both} %}

// RUN: debug-print nvcc -arch=sm_90 -dc -Xptxas -func-maxrregcount=archmin %{callee} -o %t.callee.o
// RUN: nvcc -arch=sm_90 -dlink %t.caller.o %t.callee.o -o %t.linked -Xnvlink -v 2>&1 \
// RUN:   | FileCheck %s --check-prefix=%if cuda13 %{LEAST%} %else %{LINKS%}
// LEAST: '_Z5crowdPKiPi':
// LEAST-NEXT: used 24 registers
// LINKS: '_Z5crowdPKiPi':

// RUN: debug-print nvcc -arch=sm_90 -ewp -c %s -o %t.o
// RUN: debug-print nvcc -arch=sm_90 -ewp -c %source/test/gpu/separate.cu -I%source/test/support -o %t.o
// RUN: nvcc -arch=sm_90 -ewp -dlink -cubin %t.o -o %t.linked && llvm-nm %t.linked | grep 'unnamed.*_traced'

// CUDA 12.8 drops the first line of the PTX that it embeds.
// RUN: debug-print nvcc -arch=compute_90 -ptx %{callee} -o %t.ptx && head -1 %t.ptx | grep '^//'

// Its two versions have one tile, since two would not fit.
__device__ __noinline__ void shown(float* data) {
  __shared__ float tile[8192];
  tile[threadIdx.x] = data[1];
  __syncthreads();
  data[2] = tile[blockIdx.x];
  [[debug_print(data[0])]];
}
__device__ __noinline__ void cleared(float* data) { data[0] = 0; }

__global__ void indirect(float* data, bool shows) { (shows ? shown : cleared)(data); }

__global__ void __launch_bounds__(1024, 2) bounded(const float* data) { [[debug_print(data[0])]]; }

void launch(const float* data) { bounded<<<1, 1>>>(data); }
