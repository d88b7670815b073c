// A program with no annotation of its own loads annotated kernels from a file, as a JIT does.
// RUN: %cuda %S/Inputs/module.cu -o %t.cubin %cubin 2>&1 | FileCheck %s --check-prefix=BUILD
// BUILD: module.cu:1:{{[0-9]+}}: remark: this build has no host code, so its kernels print only if
// RUN: %cuda %s -o %t -L%cuda_lib/stubs -lcuda
// RUN: %cuda %s -o %t.static -L%cuda_lib/stubs -lcuda %static_cudart
// GPU: %t %t.cubin 2>&1 | FileCheck %s --implicit-check-not=name=
// GPU: %t.static %t.cubin 2>&1 | FileCheck %s --implicit-check-not=name=
// GPU: %t %t.cubin unseen 2>&1 | FileCheck %s --check-prefix=UNSEEN
#include "gpu_test.h"

#include <cuda.h>
#include <debug_print/debug_print.h>
#include <dlfcn.h>

constexpr int cuda_version = 12000;

template <class Function> Function* from_runtime(const char* name, unsigned flags) {
  void* found = nullptr;
  must(cudaGetDriverEntryPointByVersion(name, &found, cuda_version, flags));
  return reinterpret_cast<Function*>(found);
}

template <class Function> Function* from_driver(const char* name) {
  void* found = nullptr;
  from_runtime<decltype(cuGetProcAddress)>("cuGetProcAddress", cudaEnableDefault)(
      name, &found, cuda_version, CU_GET_PROC_ADDRESS_DEFAULT, nullptr);
  return reinterpret_cast<Function*>(found);
}

using launcher = decltype(cuLaunchKernel);

launcher* from_dlsym() {
  return reinterpret_cast<launcher*>(dlsym(dlopen("libcuda.so.1", RTLD_LAZY), "cuLaunchKernel"));
}

// Found ahead of the initializer that starts the runtime.
launcher* unseen_launcher = nullptr;
__attribute__((constructor(101))) void look_up_early() { unseen_launcher = from_dlsym(); }

int main(int argc, char** argv) {
  int* sum = to_device<int>({0});
  int term = 3;
  void* arguments[] = {&sum, &term};
  CUmodule module = nullptr;
  CUfunction function = nullptr;
  if (argc > 2) {
    // No launch is seen, so the runtime must meet the module when its function is looked up.
    // UNSEEN-DAG: a kernel's annotations were skipped, because its launch could not be followed
    // UNSEEN-DAG: sum: 6
    cuModuleLoad(&module, argv[1]);
    cuModuleGetFunction(&function, module, "add");
    unseen_launcher(function, 2, 1, 1, 1, 1, 1, 0, nullptr, arguments, nullptr);
    std::printf("sum: %d\n", to_host(sum, 1)[0]);
    return 0;
  }
  from_driver<decltype(cuModuleLoad)>("cuModuleLoad")(&module, argv[1]);
  from_driver<decltype(cuModuleGetFunction)>("cuModuleGetFunction")(&function, module, "add");
  // CHECK: kernels: 1
  unsigned kernels = 0;
  cuModuleGetFunctionCount(&kernels, module);
  std::printf("kernels: %u\n", kernels);

  const auto run = [&](launcher* launch) {
    launch(function, 2, 1, 1, 1, 1, 1, 0, nullptr, arguments, nullptr);
    from_driver<decltype(cuCtxSynchronize)>("cuCtxSynchronize")();
    std::puts("waited");
  };
  // CHECK: name=sum, {{.*}} exit, kernel=add, launch=0
  // CHECK-NEXT: [6]
  // CHECK-NEXT: waited
  run(from_driver<launcher>("cuLaunchKernel"));
  // CHECK-NEXT: name=sum, {{.*}} launch=1
  // CHECK-NEXT: [12]
  // CHECK-NEXT: waited
  run(from_runtime<launcher>("cuLaunchKernel", cudaEnablePerThreadDefaultStream));
  // CHECK-NEXT: name=sum, {{.*}} launch=2
  // CHECK-NEXT: [18]
  // CHECK-NEXT: waited
  run(from_dlsym());

  // This launch cannot be seen. It runs once, and the user is told.
  // CHECK-NEXT: a kernel's annotations were skipped, because its launch could not be followed
  // CHECK-NEXT: waited
  // CHECK-NEXT: sum: 24
  run(unseen_launcher);
  std::printf("sum: %d\n", to_host(sum, 1)[0]);
}
