// Built for two GPUs and the host, a function gives each diagnostic once.
// RUN: %clang %stub_cuda -std=c++17 -fsyntax-only --offload-arch=sm_80 --offload-arch=sm_90 %plugin %s 2>&1 \
// RUN:   | FileCheck %s --check-prefix=WARN --implicit-check-not=warning:
// RUN: not %clang %stub_cuda -std=c++17 -c -o %t --offload-arch=sm_80 --offload-arch=sm_90 -DBROKEN %plugin %s 2>&1 \
// RUN:   | FileCheck %s --check-prefix=ERROR --implicit-check-not=error:

// With no pass for the host, the GPU's gives the warnings.
// RUN: debug-print clang++ %stub_cuda -std=c++17 -fsyntax-only --offload-arch=sm_90 --cuda-device-only %s 2>&1 \
// RUN:   | FileCheck %s --check-prefix=WARN --implicit-check-not=warning:

__host__ __device__ void both(float* p) {
  // WARN-DAG: :[[@LINE+1]]:{{[0-9]+}}: warning: debug_print prints only the address of a pointer
  [[debug_print(p)]];
  // WARN-DAG: :[[@LINE+1]]:5: warning: 'x' has no block barrier
  [[debug_print::at(sync)]] const int x = 0;
#if __CUDA_ARCH__ == 900
  // WARN-DAG: :[[@LINE+1]]:{{[0-9]+}}: warning: debug_print prints only the address of a pointer
  [[debug_print(p + 1)]];
#endif
}

#ifdef BROKEN
// ERROR: :[[@LINE+1]]:{{[0-9]+}}: error: unknown attribute 'debug_print::shap'
__host__ __device__ void broken([[debug_print::shap(1)]] float* p) {}
#endif
