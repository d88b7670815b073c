// Options and steps that change while the program runs reach its kernels, and its graphs' replays.
// REQUIRES: cuda
// RUN: %cuda %s -o %t
// GPU: env DEBUG_PRINT_NAME=first %t | FileCheck %s --implicit-check-not=first --implicit-check-not=second
#include <debug_print/c_api.h>

#include <cmath>

__global__ void one(float value) {
  const float first = value;
  [[debug_print(first)]];
}

__global__ void both(float value) {
  const float first = value + static_cast<float>(threadIdx.x);
  const float second = value;
  [[debug_print(first)]];
  [[debug_print(second)]];
}

int main() {
  cudaStream_t stream = nullptr;
  cudaStreamCreate(&stream);
  const auto launch = [&](float value) {
    one<<<1, 1, 0, stream>>>(value);
    both<<<1, 4, 0, stream>>>(value);
  };
  // CHECK-COUNT-2: first = 1.0000
  launch(1);

  // CHECK-NEXT: second = 2.0000
  debug_print_set_option("DEBUG_PRINT_NAME", "second");
  launch(2);

  // CHECK-NEXT: first = 6.0 {{.*}} thread=(3, 0, 0), {{.*}} step=7)
  debug_print_set_option("DEBUG_PRINT_NAME", nullptr);
  debug_print_set_option("DEBUG_PRINT_THREAD", "3");
  debug_print_set_option("DEBUG_PRINT_PRECISION", "1");
  debug_print_step(7);
  launch(3);

  // CHECK-NEXT: first = nan {{.*}} step=8)
  debug_print_step(8);
  debug_print_set_option("DEBUG_PRINT_TRIGGER", "nan");
  launch(4);
  launch(NAN);
  debug_print_set_option("DEBUG_PRINT_TRIGGER", nullptr);

  debug_print_set_option("DEBUG_PRINT", "0");
  launch(5);
  debug_print_set_option("DEBUG_PRINT", nullptr);

  // CHECK-NEXT: first = 9.0 {{.*}} replay=2, step=12)
  debug_print_set_option("DEBUG_PRINT_STEP", "12");
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t replay = nullptr;
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
  launch(6);
  cudaStreamEndCapture(stream, &graph);
  cudaGraphInstantiate(&replay, graph, 0);
  for (int step = 10; step < 14; ++step) {
    debug_print_step(step);
    cudaGraphLaunch(replay, stream);
  }
  return cudaDeviceSynchronize() == cudaSuccess ? 0 : 1;
}
