// A kernel's own symbol is the plain build's machine code, on every architecture.
// REQUIRES: cuda
// DEFINE: %{same} = %python %source/test/support/same_code.py %t.o %t.plain.o
// DEFINE: %{bench} = -std=c++17 -O2 -w -I%source/test/support -c %source/bench/gemm.cu
// RUN: debug-print nvcc -arch=sm_90 %{bench} -o %t.o
// RUN: nvcc -arch=sm_90 %{bench} -o %t.plain.o
// RUN: %{same}
// RUN: debug-print clang++ --offload-arch=sm_90 %{bench} -o %t.o
// RUN: %clang_cuda --offload-arch=sm_90 %{bench} -o %t.plain.o
// RUN: %{same} --reordered

// RUN: debug-print nvcc -arch=sm_80 -lineinfo -c %s -o %t.o
// RUN: nvcc -arch=sm_80 -lineinfo -w -c %s -o %t.plain.o
// RUN: %{same}
// RUN: debug-print nvcc -arch=sm_120 -c %s -o %t.o
// RUN: nvcc -arch=sm_120 -w -c %s -o %t.plain.o
// RUN: %{same}
// RUN: debug-print clang++ -O2 -g --offload-arch=sm_120 -c %s -o %t.o
// RUN: %clang_cuda -O2 -g --offload-arch=sm_120 -w -c %s -o %t.plain.o
// RUN: %{same} --reordered

__constant__ float weights[4];
__device__ int launches;

__device__ __noinline__ float outlined([[debug_print]] float x) { return x * weights[1]; }

template <int N> __device__ __forceinline__ float inlined(const float* in) {
  [[debug_print]] float sum = 0;
  for (int i = 0; i < N; ++i)
    sum += in[i] * weights[i];
  return sum;
}

template <int N> __global__ void weigh([[debug_print::shape(N)]] float* data) {
  static int calls = 0;
  [[debug_print]] const float product = data[0] * data[1];
  data[threadIdx.x] = product + inlined<N>(data) + outlined(static_cast<float>(calls++));
  ++launches;
}

template __global__ void weigh<3>(float*);
