// A file with no annotation, which launches another file's kernel.
#include "gpu_test.h"

void launch_elsewhere(const void* kernel, void** arguments) {
  must(cudaLaunchKernel(kernel, 4, 1, arguments, 0, nullptr));
}
