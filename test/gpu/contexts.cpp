// A program that uses only the driver: its contexts, captures, libraries and waits.
// REQUIRES: cuda
// RUN: %cuda %S/Inputs/module.cu -o %t.cubin %cubin 2> %t.log
// RUN: %cxx %s -o %t -isystem %cuda_include -L%cuda_lib/stubs -lcuda -pthread
// GPU: %t %t.cubin 2>&1 | FileCheck %s --implicit-check-not=name= --implicit-check-not=debug_print:
#include <cuda.h>

#include <cstdio>
#include <cstdlib>
#include <initializer_list>
#include <thread>

void must(CUresult status, int line = __builtin_LINE()) {
  if (status == CUDA_SUCCESS)
    return;
  std::printf("line %d failed: %d\n", line, status);
  std::exit(1);
}

const char* cubin = nullptr;

CUstream new_stream() {
  CUstream stream = nullptr;
  must(cuStreamCreate(&stream, CU_STREAM_NON_BLOCKING));
  return stream;
}

int* new_int(unsigned value) {
  CUdeviceptr memory = 0;
  must(cuMemAlloc(&memory, sizeof(int)));
  must(cuMemsetD32(memory, value, 1));
  must(cuCtxSynchronize());
  return reinterpret_cast<int*>(memory); // NOLINT(performance-no-int-to-ptr)
}

CUlibrary load() {
  CUlibrary library = nullptr;
  must(cuLibraryLoadFromFile(&library, cubin, nullptr, nullptr, 0, nullptr, nullptr, 0));
  return library;
}

void add_one(CUlibrary library, int* sum, CUstream stream) {
  CUkernel kernel = nullptr;
  must(cuLibraryGetKernel(&kernel, library, "add"));
  int term = 1;
  void* arguments[] = {&sum, &term};
  must(cuLaunchKernel(reinterpret_cast<CUfunction>(kernel), 1, 1, 1, 1, 1, 1, 0, stream, arguments,
                      nullptr));
}

void start_primary() {
  CUcontext context = nullptr;
  must(cuDevicePrimaryCtxRetain(&context, 0));
  must(cuCtxSetCurrent(context));
}

void capture_to_graph() {
  const int* captured = new_int(7);
  CUstream stream = new_stream();
  CUgraph graph = nullptr;
  must(cuGraphCreate(&graph, 0));
  must(cuStreamBeginCaptureToGraph(stream, graph, nullptr, nullptr, 0,
                                   CU_STREAM_CAPTURE_MODE_GLOBAL));
  [[debug_print::shape(1), debug_print(captured)]];
  must(cuStreamEndCapture(stream, &graph));
  CUgraphExec executable = nullptr;
  must(cuGraphInstantiate(&executable, graph, 0));
  must(cuGraphLaunch(executable, stream));
  must(cuStreamSynchronize(stream));
  // CHECK: name=captured, {{.*}} replay=0
  // CHECK-NEXT: [7]
}

void waits() {
  int* sum = new_int(0);
  CUstream stream = new_stream();
  CUlibrary library = load();
  add_one(library, sum, stream);
  while (cuStreamQuery(stream) == CUDA_ERROR_NOT_READY) {
  }
  std::puts("polled the stream");
  // CHECK-NEXT: name=sum,
  // CHECK-NEXT: [1]
  // CHECK-NEXT: polled the stream

  CUevent event = nullptr;
  must(cuEventCreate(&event, 0));
  add_one(library, sum, stream);
  must(cuEventRecord(event, stream));
  while (cuEventQuery(event) == CUDA_ERROR_NOT_READY) {
  }
  std::puts("polled the event");
  // CHECK-NEXT: name=sum,
  // CHECK-NEXT: [2]
  // CHECK-NEXT: polled the event

  int copy = 0;
  add_one(library, sum, nullptr);
  must(cuMemcpy(reinterpret_cast<CUdeviceptr>(&copy), reinterpret_cast<CUdeviceptr>(sum), 4));
  std::puts("copied");
  // CHECK-NEXT: name=sum,
  // CHECK-NEXT: [3]
  // CHECK-NEXT: copied

  must(cuLibraryUnload(library));
  add_one(load(), sum, nullptr);
  must(cuMemFree(reinterpret_cast<CUdeviceptr>(sum)));
  std::puts("reloaded, and freed");
  // CHECK-NEXT: name=sum,
  // CHECK-NEXT: [4]
  // CHECK-NEXT: reloaded, and freed
}

void other_contexts() {
  CUdevResource all{};
  CUdevResource part{};
  unsigned parts = 1;
  must(cuDeviceGetDevResource(0, &all, CU_DEV_RESOURCE_TYPE_SM));
  must(cuDevSmResourceSplitByCount(&part, &parts, &all, nullptr, 0, 8));
  CUdevResourceDesc description = nullptr;
  must(cuDevResourceGenerateDesc(&description, &part, 1));
  CUgreenCtx green = nullptr;
  must(cuGreenCtxCreate(&green, description, 0, CU_GREEN_CTX_DEFAULT_STREAM));
  CUstream stream = nullptr;
  must(cuGreenCtxStreamCreate(&stream, green, CU_STREAM_NON_BLOCKING, 0));

  int* value = new_int(10);
  CUlibrary library = load();
  add_one(library, value, stream);
  [[debug_print::shape(1), debug_print::stream(stream), debug_print("green stream", value)]];
  must(cuStreamSynchronize(stream));
  // CHECK-NEXT: name=sum,
  // CHECK-NEXT: [11]
  // CHECK-NEXT: name=green stream,
  // CHECK-NEXT: [11]

  CUcontext context = nullptr;
  must(cuCtxFromGreenCtx(&context, green));
  must(cuCtxPushCurrent(context));
  add_one(library, value, nullptr);
  [[debug_print::shape(1), debug_print("green context", value)]];
  must(cuCtxPopCurrent(&context));
  must(cuCtxSynchronize());
  // CHECK-NEXT: name=sum,
  // CHECK-NEXT: [12]
  // CHECK-NEXT: name=green context,
  // CHECK-NEXT: [12]

  for (CUstream on : {new_stream(), stream}) {
    std::thread([&] { add_one(load(), value, on); }).join();
    must(cuStreamSynchronize(on));
  }
  std::puts("launched with no context");
  // CHECK-NEXT: name=sum,
  // CHECK-NEXT: [13]
  // CHECK-NEXT: name=sum,
  // CHECK-NEXT: [14]
  // CHECK-NEXT: launched with no context
  must(cuStreamDestroy(stream));
  must(cuGreenCtxDestroy(green));
}

void endings() {
  CUlibrary library = load();
  add_one(library, new_int(20), nullptr);
  must(cuDevicePrimaryCtxReset(0));
  std::puts("reset");
  // CHECK-NEXT: name=sum,
  // CHECK-NEXT: [21]
  // CHECK-NEXT: reset

  start_primary();
  add_one(library, new_int(30), nullptr);
  must(cuDevicePrimaryCtxRelease(0));
  std::puts("released");
  // CHECK-NEXT: name=sum,
  // CHECK-NEXT: [31]
  // CHECK-NEXT: released

  CUcontext own = nullptr;
#if CUDA_VERSION >= 13000
  must(cuCtxCreate(&own, nullptr, 0, 0));
#else
  must(cuCtxCreate(&own, 0, 0));
#endif
  add_one(library, new_int(40), nullptr);
  must(cuCtxDestroy(own));
  std::puts("destroyed");
  // CHECK-NEXT: name=sum,
  // CHECK-NEXT: [41]
  // CHECK-NEXT: destroyed
}

int main(int /*argc*/, char** argv) {
  cubin = argv[1];
  must(cuInit(0));
  start_primary();
  capture_to_graph();
  waits();
  other_contexts();
  endings();
}
