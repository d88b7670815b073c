// A file with no annotation compiles to the same code, on both sides.
// RUN: %clang %stub_cuda -std=c++17 -O1 -S -emit-llvm --cuda-host-only -cuid=x %s -o %t.host
// RUN: %clang %stub_cuda -std=c++17 -O1 -S -emit-llvm --cuda-host-only -cuid=x %s -o - %plugin | diff - %t.host
// RUN: %clang %stub_cuda -std=c++17 -O1 -S --cuda-device-only --offload-arch=sm_90 -cuid=x %s -o %t.ptx
// RUN: %clang %stub_cuda -std=c++17 -O1 -S --cuda-device-only --offload-arch=sm_90 -cuid=x %s -o - %plugin | diff - %t.ptx

// A comment may say [[debug_print]], and so may a string.
const char* words() { return "[[debug_print]]"; }

__global__ void kernel(int* out) {
  [[maybe_unused]] const int debug_print = 1;
  out[threadIdx.x] = 2;
}
