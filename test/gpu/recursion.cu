// A recursion that fits CUDA's default stack in the plain build still does, wherever its parts are.
// DEFINE: %{both} = %rdc %s %S/Inputs/recursive.cu %if nvcc %{ -Xnvlink --suppress-stack-size-warning %}
// RUN: %cuda %{both} -o %t
// RUN: %cuda %{both} -DNO_SITE_IN_RECURSION -o %t.unseen
// RUN: %cuda %cubin -DWHOLE_PROGRAM %S/Inputs/recursive.cu -o %t.cubin %if nvcc %{ -Xptxas --suppress-stack-size-warning %}
// GPU: %t.unseen to_a_site 2>&1 | FileCheck %s --check-prefixes=DUMP,CHECK
// GPU: %t.unseen from_a_twin 2>&1 | FileCheck %s --check-prefixes=DUMP,CHECK
// GPU: %t.unseen through_both_files 2>&1 | FileCheck %s --check-prefixes=DUMP,CHECK
// GPU: %t in_the_other_file 2>&1 | FileCheck %s --check-prefixes=RAISED,DUMP,CHECK
// GPU: %t captured 2>&1 | FileCheck %s --check-prefixes=RAISED,DUMP,CHECK
// GPU: %t wide 2>&1 | FileCheck %s --check-prefixes=RAISED,DUMP,CHECK
// GPU: env DEBUG_PRINT=0 %t wide 2>&1 | FileCheck %s
// GPU: %t %t.cubin 2>&1 | FileCheck %s --check-prefixes=DUMP,CHECK
// GPU: env DEBUG_PRINT=0 %t in_the_other_file 2>&1 | FileCheck %s
// GPU: env DEBUG_PRINT=0 %t through_both_files 2>&1 | FileCheck %s
// GPU: env DEBUG_PRINT=0 %t %t.cubin 2>&1 | FileCheck %s
// RAISED: debug_print: raised cudaLimitStackSize from 1024 to {{[0-9]+}} bytes
// DUMP: depth = 0 (
// CHECK-NOT: debug_print:
// CHECK: done: recursion
#include "gpu_test.h"

#include <string_view>

__device__ int bottom(int depth);
__device__ int shown_descent(int depth);
__device__ int plain_descent(int depth);
__device__ int step_back(int depth);
__device__ float wide_descent(float4 a, float4 b, float4 c, float4 d, int depth);

// NOLINTBEGIN(misc-no-recursion)
__device__ int descent_to_site(int depth) {
  return depth == 0 ? bottom(0) : 1 - descent_to_site(depth - 1) * depth % 7;
}

__device__ int step_there(int depth) { return step_back(depth) + 1; }
// NOLINTEND(misc-no-recursion)

__global__ void to_a_site(int* number) { *number = descent_to_site(*number); }
__global__ void in_the_other_file(int* number) { *number = shown_descent(*number); }
__global__ void through_both_files(int* number) { *number = step_there(*number / 2); }
__global__ void wide(int* number) {
  *number = static_cast<int>(wide_descent({}, {}, {}, {}, *number - 24));
}

__global__ void from_a_twin(int* number) {
  [[debug_print]] const int ballast[200] = {*number};
  *number = plain_descent(ballast[0]);
  [[debug_print("depth", 0)]];
}

void capture_and_replay(int* number) {
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t runnable = nullptr;
  must(cudaStreamBeginCapture(cudaStreamPerThread, cudaStreamCaptureModeGlobal));
  in_the_other_file<<<1, 1, 0, cudaStreamPerThread>>>(number);
  must(cudaStreamEndCapture(cudaStreamPerThread, &graph));
  must(cudaGraphInstantiate(&runnable, graph));
  must(cudaGraphLaunch(runnable, nullptr));
}

void load_and_launch(const char* cubin, int* number) {
  cudaLibrary_t library = nullptr;
  cudaKernel_t kernel = nullptr;
  must(cudaLibraryLoadFromFile(&library, cubin, nullptr, nullptr, 0, nullptr, nullptr, 0));
  must(cudaLibraryGetKernel(&kernel, library, "loaded"));
  void* arguments[] = {static_cast<void*>(&number)};
  must(cudaLaunchKernel(static_cast<const void*>(kernel), 1, 1, arguments, 0, nullptr));
}

int main(int /*argc*/, char** argv) {
  const std::string_view mode = argv[1];
  int* number = to_device<int>({40});
  if (mode == "to_a_site")
    to_a_site<<<1, 1>>>(number);
  else if (mode == "in_the_other_file")
    in_the_other_file<<<1, 1>>>(number);
  else if (mode == "from_a_twin")
    from_a_twin<<<1, 1>>>(number);
  else if (mode == "through_both_files")
    through_both_files<<<1, 1>>>(number);
  else if (mode == "wide")
    wide<<<1, 1>>>(number);
  else if (mode == "captured")
    capture_and_replay(number);
  else
    load_and_launch(argv[1], number);
  finish("recursion");
}
