// A kernel of a file with no annotations waits for the first annotated launch, while CUDA loads no module
// until it has ended.
// RUN: %cuda %s %S/Inputs/waiter.cu -o %t
// GPU: %t preloaded 2>&1 | FileCheck %s --check-prefixes=PRELOADED,CHECK --implicit-check-not=debug_print:
// GPU: env CUDA_MODULE_LOADING=EAGER %t 2>&1 | FileCheck %s --check-prefixes=EAGER,CHECK --implicit-check-not="value ="
// PRELOADED: value = 1 (
// EAGER: annotated kernels run without their dumps for now: {{.*}} call cudaFuncGetAttributes
// CHECK-NEXT: flag: 2
// CHECK-NEXT: value = 5 ({{.*}} launch=1)
#include "gpu_test.h"

void start_waiter(int* flag, cudaStream_t stream);

__global__ void signal_to(int* flag, [[debug_print]] int value) { *flag = value; }

int main(int argc, char** /*argv*/) {
  int* flag = to_device<int>({0});
  cudaStream_t streams[2];
  for (cudaStream_t& stream : streams)
    must(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  if (cudaFuncAttributes attributes{}; argc > 1)
    must(cudaFuncGetAttributes(&attributes, signal_to));
  must(cudaDeviceSynchronize());
  start_waiter(flag, streams[0]);
  signal_to<<<1, 1, 0, streams[1]>>>(flag, 1);
  must(cudaDeviceSynchronize());
  std::printf("flag: %d\n", to_host(flag, 1)[0]);
  signal_to<<<1, 1>>>(flag, 5);
  must(cudaDeviceSynchronize());
}
