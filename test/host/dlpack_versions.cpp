// A managed DLPack tensor is read only if it has the major version whose fields we know.
// RUN: %cxx %s -o %t -idirafter %dlpack && %t | FileCheck %s
#include <dlpack/dlpack.h>

#include <cstdint>
#include <initializer_list>

#ifndef DLPACK_MAJOR_VERSION
// NOLINTNEXTLINE(readability-identifier-naming): DLPack 1.0 has this
struct DLManagedTensorVersioned {
  struct {
    uint32_t major, minor;
  } version;
  void* manager_ctx;
  void (*deleter)(DLManagedTensorVersioned*);
  uint64_t flags;
  DLTensor dl_tensor;
};
#endif

int main() {
  int values[] = {4, 5};
  int64_t extent = 2;
  const DLTensor tensor{values, {kDLCPU, 0}, 1, {kDLInt, 32, 1}, &extent, nullptr, 0};
  DLManagedTensorVersioned managed{{1, 9}, nullptr, nullptr, 0, tensor};
  [[debug_print(managed)]];
  // CHECK: [4, 5]

  managed.dl_tensor.shape = reinterpret_cast<int64_t*>(8); // NOLINT(performance-no-int-to-ptr)
  for (const uint32_t major : {0U, 2U}) {
    managed.version.major = major;
    [[debug_print(managed)]];
  }
  // CHECK-COUNT-2: not read: the tensor's major version of DLPack is not 1
}
