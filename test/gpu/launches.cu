// Launch numbers under concurrent streams and host threads, and a container of Thrust's.
// RUN: %cuda %s -o %t
// GPU: %t | FileCheck %s
// GPU: env DEBUG_PRINT_FORMAT=json DEBUG_PRINT_NAME=ticket,cell %t | %python %S/Inputs/launches.py
#include "gpu_test.h"

#include <thread>
#include <thrust/device_vector.h>

// `ticket` names the host thread and its launch. Kernels of different streams overlap.
template <int Unused> __global__ void left(int ticket, [[debug_print::shape(1)]] int* cell) {
  spin(ticket % 3);
  [[debug_print(ticket)]];
  *cell = ticket;
}

__global__ void right(int ticket) {
  if (blockIdx.x == 5)
    [[debug_print(ticket)]];
}

__global__ void bystander() {}

void launch_many(int thread) {
  cudaStream_t stream = nullptr;
  must(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  int* cell = to_device<int>({-1});
  must(cudaDeviceSynchronize());
  for (int i = 0; i < 100; ++i) {
    left<0><<<8, 32, 0, stream>>>((thread * 1000) + i, cell);
    bystander<<<8, 32, 0, stream>>>();
    right<<<8, 32, 0, stream>>>((thread * 1000) + i);
  }
  must(cudaStreamSynchronize(stream));
}

int main() {
  // CHECK: name=vector, {{.*}} shape=(3), stride=(1), dtype=f32, space=global
  // CHECK-NEXT: [1.5000, 1.5000, 1.5000]
  // CHECK-NEXT: name=vector, {{.*}} exit
  // CHECK-NEXT: [1.5000, 4.0000, 1.5000]
  {
    [[debug_print]] thrust::device_vector<float> vector(3, 1.5F);
    vector[1] = 4;
  }
  std::vector<std::thread> threads(4);
  for (int i = 0; i < 4; ++i)
    threads[i] = std::thread(launch_many, i);
  for (std::thread& thread : threads)
    thread.join();
}
