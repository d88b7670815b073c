#include "gpu_test.h"

namespace {
// Doubles the flag if it comes in time.
__global__ void waiter(volatile int* flag) {
  for (int waited = 0; *flag == 0 && waited < 20000; ++waited)
    spin(1);
  *flag = 2 * *flag;
}
} // namespace

void start_waiter(int* flag, cudaStream_t stream) { waiter<<<1, 1, 0, stream>>>(flag); }
