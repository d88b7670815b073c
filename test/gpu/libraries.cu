// Annotated shared libraries, one of them loaded and unloaded, and the runtime's manners as a guest.
// RUN: mkdir -p %t.libraries
// RUN: %cuda -shared %pic -DENTRY=first %S/Inputs/library.cu -o %t.libraries/first.so -Xlinker -soname=first.so
// RUN: %cuda -shared %pic -DENTRY=second %S/Inputs/library.cu -o %t.libraries/second.so -Xlinker -soname=second.so
// RUN: %cuda -shared %pic -DENTRY=third %S/Inputs/library.cu -o %t.libraries/third.so %static_cudart
// RUN: %cuda %s -o %t -Xlinker %t.libraries/first.so -Xlinker %t.libraries/second.so -L%cuda_lib/stubs -lcuda
// GPU: env LD_LIBRARY_PATH=%build/lib:%t.libraries %t %t.libraries/third.so | FileCheck %s
#include "gpu_test.h"

#include <cuda.h>
#include <dlfcn.h>
#include <sys/wait.h>
#include <tuple>
#include <unistd.h>

extern "C" void first(int);
extern "C" void second(int);

__host__ __device__ int both_sides([[debug_print]] int value) {
#ifdef __CUDA_ARCH__
  [[debug_print("device branch")]];
#else
  [[debug_print("host branch")]];
#endif
  return value;
}

__global__ void calls_it() { both_sides(2); }

int main(int /*argc*/, char** argv) {
  // CHECK: value = 1 (libraries.cu:{{[0-9]+}} init)
  // CHECK-NEXT: host branch
  // CHECK-NEXT: driver started: no
  both_sides(1);
  CUcontext context = nullptr;
  std::printf("driver started: %s\n",
              cuCtxGetCurrent(&context) == CUDA_ERROR_NOT_INITIALIZED ? "no" : "yes");

  // CHECK-NEXT: value = 2 ({{.*}} block=
  // CHECK-NEXT: device branch
  // CHECK-NEXT: done: child
  std::ignore = std::fflush(stdout);
  if (fork() == 0) {
    calls_it<<<1, 1>>>();
    finish("child");
    return 0;
  }
  wait(nullptr);

  // CHECK-NEXT: turn = 1 ({{.*}}
  // CHECK-NEXT: turn = 2 ({{.*}} kernel=second_kernel, launch=0)
  // CHECK-NEXT: turn = 3 ({{.*}} kernel=first_kernel, launch=1)
  // CHECK-NEXT: done: linked
  first(1);
  second(2);
  first(3);
  finish("linked");

  // The record is still on its way when its library goes.
  // CHECK-NEXT: turn = 4 ({{.*}} kernel=third_kernel, launch=0)
  // CHECK-NEXT: turn = 5 ({{.*}} kernel=third_kernel, launch=1)
  // CHECK-NEXT: done: loaded
  for (int turn = 4; turn <= 5; ++turn) {
    void* library = dlopen(argv[1], RTLD_NOW);
    reinterpret_cast<void (*)(int)>(dlsym(library, "third"))(turn);
    dlclose(library);
  }
  finish("loaded");

  // An error of the program's own stays where it was.
  // CHECK-NEXT: value = 2
  // CHECK: last error: cudaErrorInvalidDevice, device 0
  std::ignore = cudaSetDevice(99);
  calls_it<<<1, 1>>>();
  must(cudaDeviceSynchronize());
  int device = -1;
  must(cudaGetDevice(&device));
  std::printf("last error: %s, device %d\n", cudaGetErrorName(cudaGetLastError()), device);
}
