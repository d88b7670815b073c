// A recursion that fits CUDA's default stack in the plain build still does, wherever its parts are.
// DEFINE: %{both} = %rdc %s %S/Inputs/recursive.cu %if nvcc %{ -Xnvlink --suppress-stack-size-warning %}
// RUN: %cuda %{both} -o %t
// GPU: %t to_a_site 2>&1 | FileCheck %s --check-prefixes=DUMP,CHECK
// GPU: %t in_the_other_file 2>&1 | FileCheck %s --check-prefixes=DUMP,CHECK
// GPU: %t from_a_twin 2>&1 | FileCheck %s --check-prefixes=DUMP,CHECK
// GPU: %t through_both_files 2>&1 | FileCheck %s --check-prefixes=DUMP,CHECK
// GPU: env DEBUG_PRINT=0 %t in_the_other_file 2>&1 | FileCheck %s
// GPU: env DEBUG_PRINT=0 %t through_both_files 2>&1 | FileCheck %s
// DUMP: depth = 0 (
// CHECK-NOT: debug_print:
// CHECK: done: recursion
#include "gpu_test.h"

#include <string_view>

__device__ int bottom(int depth);
__device__ int shown_descent(int depth);
__device__ int plain_descent(int depth);
__device__ int step_back(int depth);

// NOLINTBEGIN(misc-no-recursion)
__device__ int descent_to_site(int depth) {
  return depth == 0 ? bottom(0) : 1 - descent_to_site(depth - 1) * depth % 7;
}

__device__ int step_there(int depth) { return step_back(depth) + 1; }
// NOLINTEND(misc-no-recursion)

__global__ void to_a_site(int* number) { *number = descent_to_site(*number); }
__global__ void in_the_other_file(int* number) { *number = shown_descent(*number); }
__global__ void through_both_files(int* number) { *number = step_there(*number / 2); }

__global__ void from_a_twin(int* number) {
  [[debug_print]] const int ballast[200] = {*number};
  *number = plain_descent(ballast[0]);
  [[debug_print("depth", 0)]];
}

int main(int /*argc*/, char** argv) {
  const std::string_view mode = argv[1];
  auto* kernel = to_a_site;
  if (mode == "in_the_other_file")
    kernel = in_the_other_file;
  else if (mode == "from_a_twin")
    kernel = from_a_twin;
  else if (mode == "through_both_files")
    kernel = through_both_files;
  kernel<<<1, 1>>>(to_device<int>({40}));
  finish("recursion");
}
