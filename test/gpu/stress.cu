// Floods the channel, and mistreats the reader and the process. Inputs/stress.py has the scenarios.
// usage: stress BLOCKS PASSES LAUNCHES, where each launch makes PASSES passes; or stress fault
// RUN: %cuda %s -o %t
// RUN: %cxx %S/Inputs/check_flood.cpp -o %t.check
// GPU: %python %S/Inputs/stress.py %t %t.check
#include "gpu_test.h"

#include <debug_print/debug_print.h>
#include <string>
#include <thread>

constexpr unsigned streams = 8;
constexpr unsigned block_threads = 128;

// A record names its sender and its place in that sender's order, twice over.
__global__ void flood(unsigned stream, unsigned first, unsigned passes) {
  const unsigned sender = (((stream * gridDim.x) + blockIdx.x) * block_threads) + threadIdx.x;
  for (unsigned pass = first; pass < first + passes; ++pass) [[debug_print::when(true)]]
    const unsigned record[5] = {sender, pass, ~sender, ~pass, sender * 31 + pass};
}

// Block 0 is slow to finish a record. The others finish theirs, and then one of them faults.
struct slow_tensor {
  int* begun;
};

template <> struct debug_print::tensor_traits<slow_tensor> {
  __device__ static auto view(const slow_tensor& tensor) {
    return indexed<int>(dims<1>(8), [begun = tensor.begun](const dims<1>& /*index*/) {
      atomicExch(begun, 1);
      spin(300);
      return 0;
    });
  }
};

__global__ void fault(int* begun) {
  if (blockIdx.x == 0) {
    [[debug_print("unfinished", slow_tensor{begun})]];
    return;
  }
  for (int waited = 0; waited < 200 && atomicAdd(begun, 0) == 0; ++waited)
    spin(1);
  [[debug_print::when(true), debug_print("behind", blockIdx.x)]];
  spin(20);
  __trap();
}

int main(int argc, char** argv) {
  if (argc == 2) {
    fault<<<9, 1>>>(to_device<int>({0}));
    return cudaDeviceSynchronize() == cudaSuccess ? 0 : 3;
  }
  const unsigned blocks = std::stoul(argv[1]);
  const unsigned passes = std::stoul(argv[2]);
  const unsigned launches = std::stoul(argv[3]);
  std::vector<std::thread> threads(streams / 2);
  for (unsigned i = 0; i < threads.size(); ++i)
    threads[i] = std::thread([=] {
      cudaStream_t pair[2];
      for (unsigned j = 0; j < 2; ++j) {
        must(cudaStreamCreateWithFlags(&pair[j], cudaStreamNonBlocking));
        for (unsigned launch = 0; launch < launches; ++launch)
          flood<<<blocks, block_threads, 0, pair[j]>>>((2 * i) + j, launch * passes, passes);
      }
      for (cudaStream_t stream : pair)
        must(cudaStreamSynchronize(stream));
    });
  for (std::thread& thread : threads)
    thread.join();
}
