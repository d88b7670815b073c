// DEBUG_PRINT_TRIGGER and DEBUG_PRINT_STOP in kernels, on parameters, from the host and in graphs.
// RUN: %cuda %s -o %t
// GPU: env DEBUG_PRINT_TRIGGER=nan %t 2>&1 | FileCheck %s --implicit-check-not=name=
// GPU: env DEBUG_PRINT_TRIGGER=nan,all DEBUG_PRINT_NAME=tile %t | FileCheck %s --check-prefix=ALL
// GPU: env DEBUG_PRINT_TRIGGER='abs>1e30' DEBUG_PRINT_NAME=mask %t | FileCheck %s --check-prefix=ABS
// GPU: env DEBUG_PRINT_TRIGGER=nan DEBUG_PRINT_STOP=1 DEBUG_PRINT_NAME=ratio not %t 2>&1 \
// GPU:   | FileCheck %s --check-prefix=STOP --implicit-check-not=done
// GPU: env DEBUG_PRINT_TRIGGER=nan DEBUG_PRINT_STOP=1 DEBUG_PRINT_NAME=root not %t 2>&1 \
// GPU:   | FileCheck %s --check-prefix=REPLAY --implicit-check-not='replay 2'
#include "gpu_test.h"

#include <cmath>
#include <cuda/std/complex>

struct running {
  char tag;
  double scales[2];
  float sum;
};

template <class T> using complex = cuda::std::complex<T>;

__global__ void parts([[debug_print::shape(3)]] const complex<double>* waves,
                      [[debug_print::shape(2)]] const running* states) {
  const float part = threadIdx.x == 40 ? NAN : 1;
  [[debug_print]] const complex<float> wave(2, part);
  [[debug_print]] const running state{1, {2, 3}, part};
  [[debug_print]] const dim3 integers(0x7fc00000);
}

__global__ void divide(int launch) {
  // Only the first half is ever written by the algorithm; the rest is what was there before.
  [[debug_print]] __shared__ float tile[64];
  tile[threadIdx.x % 64] = threadIdx.x % 64 < 32 ? 1 : NAN;
  __syncthreads();
  [[debug_print]] const float mask[2] = {0, -INFINITY};
  const bool is_culprit = launch == 1 && blockIdx.x == 77 && threadIdx.x == 131;
  [[debug_print]] float ratio[12] = {};
  for (int i = 0; i < 12; ++i)
    ratio[i] = (is_culprit && i == 5 ? mask[1] : tile[i]) * mask[0] + static_cast<float>(i);
}

__global__ void fill([[debug_print::shape(1000, 1000)]] float* out) {
  const unsigned i = (blockIdx.x * 1000) + threadIdx.x;
  out[i] = i == 654321 || i == 999999 ? NAN : 1;
}

__global__ void step(float* value) {
  *value -= 1;
  [[debug_print]] const float root = sqrtf(*value);
}

int main() {
  for (int launch = 0; launch < 3; ++launch)
    divide<<<100, 256>>>(launch);
  finish("divide");
  // CHECK: name=ratio, {{.*}} slice=[2:9], {{.*}} offender=nan at [5], {{.*}} exit, block=(77, 0, 0), thread=(131, 0, 0), kernel=divide, launch=1
  // CHECK-NEXT: [2.0000, 3.0000, 4.0000, nan, 6.0000, 7.0000, 8.0000]
  // CHECK-NEXT: done: divide
  // ALL: name=tile, {{.*}} offender=nan at [32]
  // ABS: name=mask, {{.*}} offender=-inf at [1]
  // STOP: name=ratio,
  // STOP: stopped by DEBUG_PRINT_STOP

  // The output holds NaN before the kernel, which is no alarm.
  float* out = to_device(std::vector<float>(1000000, NAN));
  fill<<<1000, 1000>>>(out);
  [[debug_print::shape(999999), debug_print("from the host", out + 1)]];
  [[debug_print::shape(654321), debug_print("clean", out)]];
  finish("fill");
  // CHECK-NEXT: name=out, {{.*}} offender=nan at [654, 321], {{.*}} exit, kernel=fill
  // CHECK: name=from the host, {{.*}} offender=nan at [654320],
  // CHECK: done: fill

  const complex<double>* waves = to_device<complex<double>>({{1, 2}, {3, 4}, {5, NAN}});
  [[debug_print::shape(3), debug_print("queued", waves)]];
  parts<<<1, 64>>>(waves, to_device<running>({{1, {2, 3}, 4}, {5, {6, NAN}, 8}}));
  finish("parts");
  // CHECK-NEXT: name=queued, {{.*}} offender=5.0000+nanj at [2],
  // CHECK-DAG: name=waves, {{.*}} offender=5.0000+nanj at [2],
  // CHECK-DAG: name=states, {{.*}} offender={tag=5, scales=[6.0000, nan], sum=8.0000} at [1],
  // CHECK: wave = 2.0000+nanj ({{.*}} thread=(40, 0, 0)
  // CHECK-NEXT: state = {tag=1, scales=[2.0000, 3.0000], sum=nan} ({{.*}} thread=(40, 0, 0)
  // CHECK-NEXT: done: parts

  float* value = to_device<float>({2.5F});
  cudaStream_t stream = nullptr;
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t runnable = nullptr;
  must(cudaStreamCreate(&stream));
  must(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  step<<<1, 1, 0, stream>>>(value);
  must(cudaStreamEndCapture(stream, &graph));
  must(cudaGraphInstantiate(&runnable, graph));
  for (const char* replay : {"replay 0", "replay 1", "replay 2"}) {
    must(cudaGraphLaunch(runnable, stream));
    finish(replay);
  }
  // CHECK: done: replay 1
  // CHECK-NEXT: root = nan ({{.*}} replay=2)
  // REPLAY: done: replay 1
  // REPLAY-NEXT: root = nan
  // REPLAY-NEXT: stopped by DEBUG_PRINT_STOP
}
