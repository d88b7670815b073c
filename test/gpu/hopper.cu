// Dumps in a warp group that setmaxnreg has cut to 24 registers, and in a wgmma loop.
// REQUIRES: hopper
// REDEFINE: %{sm} = 90a
// RUN: %cuda %s -o %t 2>&1 | FileCheck %s --check-prefix=PTXAS --allow-empty
// RUN: %cuda %s -o %t.cubin %cubin
// RUN: %if clang %{ %clang_cuda %plugin -O2 --offload-arch=sm_90a -I%source/test/support -c %s -o %t.o \
// RUN:   && %cuda %t.o -o %t.bare -Wno-unused-command-line-argument -lcudart %} %else %{ cp %t %t.bare %}
// GPU: %t | FileCheck %s --implicit-check-not=" = "
// GPU: %t.bare | FileCheck %s --implicit-check-not=" = "
// GPU: %t %t.cubin | FileCheck %s --implicit-check-not=" = "
// PTXAS-NOT: {{(C75[0-9][0-9]|serialized).*_debug_print_traced|setmaxnreg}}
#include "gpu_test.h"

#include <cstdint>

extern "C" __global__ void __launch_bounds__(384, 1) specialized(int* data) {
  if (threadIdx.x < 128) {
    asm volatile("setmaxnreg.dec.sync.aligned.u32 24;");
    [[debug_print]] const int staged[3] = {data[384], data[385], data[386]};
    data[threadIdx.x] += staged[1];
  } else {
    asm volatile("setmaxnreg.inc.sync.aligned.u32 240;");
    data[threadIdx.x] *= 2;
  }
}

// Each step adds 16 to every sum, since both operands are all ones.
extern "C" __global__ void __launch_bounds__(128) mainloop(float* out, int steps, int never) {
  alignas(128) __shared__ uint16_t ones[2048];
  for (unsigned i = threadIdx.x; i < 2048; i += 128)
    ones[i] = 0x3c00;
  asm volatile("fence.proxy.async;");
  __syncthreads();
  const uint64_t operand = (__cvta_generic_to_shared(ones) >> 4) | (8ULL << 16) | (16ULL << 32);
  [[debug_print::at(exit)]] float sums[4] = {};
  for (int step = 0; step < steps; ++step) {
    asm volatile("wgmma.fence.sync.aligned;"
                 : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3]));
    asm volatile(
        "wgmma.mma_async.sync.aligned.m64n8k16.f32.f16.f16 {%0, %1, %2, %3}, %4, %4, 1, 1, 1, 0, 0;"
        : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])
        : "l"(operand));
    asm volatile("wgmma.commit_group.sync.aligned;");
    // One wgmma is still in flight here.
    if (step == never)
      [[debug_print("never", step)]];
    [[debug_print::when(step == 2 && threadIdx.x == 70), debug_print(step)]];
    asm volatile("wgmma.wait_group.sync.aligned 1;");
  }
  asm volatile("wgmma.wait_group.sync.aligned 0;"
               : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3]));
  out[threadIdx.x] = sums[0] + sums[3];
}

int main(int argc, char** argv) {
  cudaLibrary_t library = nullptr;
  if (argc > 1)
    must(cudaLibraryLoadFromFile(&library, argv[1], nullptr, nullptr, 0, nullptr, nullptr, 0));
  // Runs the program's own kernel, or else the cubin's.
  const auto launch = [&](auto* own, const char* name, int threads, auto... values) {
    cudaKernel_t loaded = nullptr;
    if (library != nullptr)
      must(cudaLibraryGetKernel(&loaded, library, name));
    void* arguments[] = {static_cast<void*>(&values)...};
    must(cudaLaunchKernel(loaded != nullptr ? loaded : reinterpret_cast<const void*>(own), 1,
                          threads, arguments, 0, nullptr));
  };

  // CHECK: name=staged,
  // CHECK-NEXT: [384, 385, 386]
  // CHECK-NEXT: results 385 512 766
  int* data = ramp<int>(387);
  launch(specialized, "specialized", 384, data);
  const std::vector<int> result = to_host(data, 384);
  std::printf("results %d %d %d\n", result[0], result[127], result[383]);

  // CHECK-NEXT: step = 2 ({{.*}} thread=(70, 0, 0)
  // CHECK-NEXT: name=sums,
  // CHECK-NEXT: [80.0000, 80.0000, 80.0000, 80.0000]
  // CHECK-NEXT: total 20480
  float* out = ramp<float>(128);
  launch(mainloop, "mainloop", 128, out, 5, -1);
  const std::vector<float> sums = to_host(out, 128);
  std::printf("total %g\n", std::accumulate(sums.begin(), sums.end(), 0.0));
}
