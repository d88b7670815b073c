// A dump reads only what is mapped and accessible, whether host code or a kernel's parameter names it.
// RUN: %cuda %s -o %t -L%cuda_lib/stubs -lcuda
// GPU: %t 2>&1 | FileCheck %s --implicit-check-not=name= --implicit-check-not=debug_print:
// GPU: %t pool | FileCheck %s --check-prefix=KIND
// GPU: %t variable | FileCheck %s --check-prefix=KIND
// GPU: %t managed | FileCheck %s --check-prefix=KIND
// GPU: %t pinned | FileCheck %s --check-prefix=KIND
#include "gpu_test.h"

#include <cuda.h>
#include <string_view>

void must(CUresult status, int line = __builtin_LINE()) {
  must(static_cast<cudaError_t>(status), line);
}

constexpr long page = 2 << 20;
constexpr long ints = page / sizeof(int);

__global__ void look([[debug_print::shape(count), debug_print::stride(step),
                       debug_print::at(init)]] const int* parameter,
                     int count, long step) {}

void by_both_routes(const char* step, const int* host, int count, long stride = ints) {
  [[debug_print::shape(count), debug_print::stride(stride), debug_print(host)]];
  must(cudaDeviceSynchronize());
  look<<<1, 1>>>(host, count, stride);
  finish(step);
}

void map(const int* at) {
  CUmemAllocationProp properties{};
  properties.type = CU_MEM_ALLOCATION_TYPE_PINNED;
  properties.location.type = CU_MEM_LOCATION_TYPE_DEVICE;
  CUmemGenericAllocationHandle memory = 0;
  must(cuMemCreate(&memory, page, &properties, 0));
  must(cuMemMap(reinterpret_cast<CUdeviceptr>(at), page, 0, memory, 0));
}

void map_and_fill(int* at, int value) {
  map(at);
  CUmemAccessDesc access{};
  access.location.type = CU_MEM_LOCATION_TYPE_DEVICE;
  access.flags = CU_MEM_ACCESS_FLAGS_PROT_READWRITE;
  must(cuMemSetAccess(reinterpret_cast<CUdeviceptr>(at), page, &access, 1));
  must(cudaMemcpy(at, &value, sizeof value, cudaMemcpyHostToDevice));
}

__global__ void dawdle() { spin(100); }

void mapped_by_hand() {
  // Wide, so that nothing else is near its middle.
  CUdeviceptr reserved = 0;
  must(cuMemAddressReserve(&reserved, 32L << 30, 0, 0, 0));
  int* first = reinterpret_cast<int*>(reserved + (24L << 30)); // NOLINT(performance-no-int-to-ptr)
  for (const int index : {0, 2, 3, 4})
    map_and_fill(first + (index * ints), 10 + index);

  by_both_routes("across mappings", first + (2 * ints), 3);
  // CHECK: name=host,
  // CHECK-NEXT: [12, 13, 14]
  // CHECK-NEXT: name=parameter,
  // CHECK-NEXT: [12, 13, 14]
  // CHECK-NEXT: done: across mappings
  by_both_routes("past the end", first + (2 * ints), 4);
  by_both_routes("over a hole", first, 3);
  // CHECK-COUNT-4: name={{.*}} not read: the shape and strides reach outside the allocation
  by_both_routes("in a hole", first + ints + 1, 1);
  // CHECK: name=host, {{.*}} outside=4 bytes past the 2097152 allocated at 0x{{.*}} not read:
  // CHECK: name=parameter, {{.*}} outside=4 bytes past the 2097152 allocated at 0x{{.*}} not read:
  by_both_routes("overflowed", first + static_cast<int>(1U << 31), 1);
  // CHECK: name=host, {{.*}} outside=8589934592 bytes before the 2097152 allocated at 0x{{.*}} not read:
  // CHECK: name=parameter, {{.*}} outside=8589934592 bytes before the {{.*}} not read:
  map(first + ints);
  by_both_routes("no access", first + ints, 1);
  by_both_routes("over no access", first, 3);
  // CHECK-COUNT-4: name={{.*}} not read:
  // CHECK-NEXT: done: over no access

  dawdle<<<1, 1>>>();
  [[debug_print::shape(1), debug_print("unmapped next", first)]];
  must(cuMemUnmap(reinterpret_cast<CUdeviceptr>(first), page));
  finish("unmapped");
  // CHECK-NEXT: name=unmapped next,
  // CHECK-NEXT: [10]
  // CHECK-NEXT: done: unmapped
}

__device__ int variable[4];

void other_kind(std::string_view kind) {
  int* memory = nullptr;
  if (kind == "pool")
    must(cudaMallocAsync(&memory, 16, nullptr));
  else if (kind == "variable")
    must(cudaGetSymbolAddress(reinterpret_cast<void**>(&memory), variable));
  else if (kind == "managed")
    must(cudaMallocManaged(&memory, 16));
  else
    must(cudaMallocHost(&memory, 16));
  const int values[] = {4, 5, 6, 7};
  must(cudaMemcpy(memory, values, sizeof values, cudaMemcpyDefault));
  by_both_routes("whole", memory, 4, 1);
  // KIND-COUNT-2: [4, 5, 6, 7]
  by_both_routes("too long", memory, 2, 1L << 40);
  // KIND-COUNT-2: not read:
  // KIND-NEXT: done: too long
}

// Where kernels cannot read pageable memory, pinning it gives the same output.
void pageable() {
  std::vector<int> values{1, 2, 3};
  int is_readable = 0;
  must(cudaDeviceGetAttribute(&is_readable, cudaDevAttrPageableMemoryAccess, 0));
  int* memory = values.data();
  if (is_readable == 0) {
    must(cudaHostRegister(memory, 3 * sizeof(int), cudaHostRegisterMapped));
    must(cudaHostGetDevicePointer(&memory, memory, 0));
  }
  look<<<1, 1>>>(memory, 3, 1);
  finish(is_readable != 0 ? "pageable" : "registered");
  // CHECK: name=parameter,
  // CHECK-NEXT: [1, 2, 3]
}

int main(int argc, char** argv) {
  must(cudaSetDevice(0));
  if (argc > 1) {
    other_kind(argv[1]);
  } else {
    mapped_by_hand();
    pageable();
  }
}
