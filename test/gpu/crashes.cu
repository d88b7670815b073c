// Records arrive whatever becomes of the kernel.
// RUN: %cuda %s -o %t
// GPU: not %t trap | FileCheck %s --check-prefixes=CHECK,FAULT
// GPU: not %t address | FileCheck %s --check-prefixes=CHECK,FAULT
// GPU: not %t address 2>&1 | FileCheck %s --check-prefix=NAMED -DERROR=ILLEGAL_ADDRESS
// GPU: %t unasked 2>&1 | FileCheck %s --check-prefix=NAMED -DERROR=ILLEGAL_ADDRESS
// GPU: %t hang | FileCheck %s --check-prefixes=CHECK,HANG
// GPU: %t exit | FileCheck %s --check-prefixes=CHECK,LATE
// GPU: %t reset | FileCheck %s --check-prefixes=CHECK,LATE,RESET
// GPU: %t _exit 2>&1 | FileCheck %s --check-prefixes=CHECK,LATE --implicit-check-not=debug_print:
// GPU: %t exec 2>&1 | FileCheck %s --check-prefixes=CHECK,LATE,EXEC
// GPU: %t abandon 2>&1 | FileCheck %s --check-prefixes=CHECK,ABANDON
// GPU: not %t trap 2>&1 | FileCheck %s --check-prefix=NAMED -DERROR=LAUNCH_FAILED
// GPU: not %t assertion 2>&1 | FileCheck %s --check-prefix=NAMED -DERROR=ASSERT
// GPU: not %t misaligned 2>&1 | FileCheck %s --check-prefix=NAMED -DERROR=MISALIGNED_ADDRESS
#include "gpu_test.h"

#include <cassert>
#include <map>
#include <string>
#include <tuple>
#include <unistd.h>

enum class ending { late, trap, address, assertion, misaligned, hang };

__global__ void doomed(ending how, int* target) {
  [[debug_print]] const int last_words[2] = {4, 2};
  __syncthreads();
  // Thread 0 does not come here, so this record is held back until the end is certain.
  if (threadIdx.x == 33)
    [[debug_print(threadIdx.x)]];
  __syncthreads();
  if (how == ending::trap)
    __trap();
  if (how == ending::address || how == ending::misaligned)
    *target = 1;
  assert(how != ending::assertion || threadIdx.x != 0);
  spin(how == ending::hang ? 4000 : 300);
  [[debug_print("after the spin")]];
}

// CHECK: name=last_words,
// CHECK-NEXT: [4, 2]
// CHECK-NEXT: threadIdx.x = 33
// FAULT-NEXT: the kernel failed
// NAMED: the GPU failed with CUDA_ERROR_[[ERROR]] during launch 0 of doomed; its last record was
// NAMED-SAME: threadIdx.x (crashes.cu:{{[0-9]+}}), from block (0, 0, 0), thread (33, 0, 0)
// HANG-NEXT: still running: yes
// LATE-NEXT: after the spin
// EXEC-NEXT: the next program
// ABANDON-NEXT: the program called _exit while the GPU may have been at work
// RESET-NEXT: name=last_words, {{.*}} launch=1
// RESET: after the spin
// RESET-NEXT: done: again
int main(int /*argc*/, char** argv) {
  const std::string mode = argv[1];
  std::map<std::string, ending> endings{{"trap", ending::trap},
                                        {"address", ending::address},
                                        {"unasked", ending::address},
                                        {"assertion", ending::assertion},
                                        {"misaligned", ending::misaligned},
                                        {"hang", ending::hang},
                                        {"abandon", ending::hang}};
  const ending how = endings[mode];
  doomed<<<1, 64>>>(how,
                    mode == "misaligned" ? reinterpret_cast<int*>(ramp<char>(8) + 1) : nullptr);
  if (mode == "_exit" || mode == "abandon")
    _exit(0);
  if (mode == "exec")
    execlp("echo", "echo", "the next", "program", nullptr);
  if (mode == "hang") {
    sleep(3);
    std::printf("still running: %s\n",
                cudaStreamQuery(nullptr) == cudaErrorNotReady ? "yes" : "no");
  } else if (mode == "reset") {
    must(cudaDeviceReset());
    doomed<<<1, 64>>>(how, nullptr);
    finish("again");
  } else if (mode != "exit" && mode != "unasked" && cudaDeviceSynchronize() != cudaSuccess) {
    std::puts("the kernel failed");
    std::ignore = std::fflush(stdout);
    _exit(1);
  }
}
