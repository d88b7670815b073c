// Where each warp is in a launch that hangs, faults or is asked. Each kernel ends by the clock.
// RUN: %cuda %s -o %t
// GPU: env DEBUG_PRINT_HANG=0.3 %t flag 2>&1 | FileCheck %s --check-prefixes=FLAG,LATE
// GPU: env DEBUG_PRINT_HANG=0.3 DEBUG_PRINT_NAME=absent DEBUG_PRINT_LAUNCH=5 DEBUG_PRINT_STOP=1 not %t flag 2>&1 | FileCheck %s --check-prefixes=FLAG,STOP
// GPU: env DEBUG_PRINT_HANG=0.3 DEBUG_PRINT_CRUMBS=host DEBUG_PRINT_LAST=3 DEBUG_PRINT_TRACE=%t.trace DEBUG_PRINT_STOP=1 not %t flag
// GPU: debug-print show %t.trace | FileCheck %s --check-prefixes=LAST,FLAG,PICTURE
// GPU: env DEBUG_PRINT_HANG=0.3 DEBUG_PRINT_STOP=1 not %t many 2>&1 | FileCheck %s --check-prefix=MANY
// GPU: env DEBUG_PRINT_HANG=0.3 DEBUG_PRINT_BUFFER=256K DEBUG_PRINT_STOP=1 not %t many 2>&1 | FileCheck %s --check-prefix=ROOM
// GPU: env DEBUG_PRINT_HANG=0.3 DEBUG_PRINT_STOP=1 not %t waves 2>&1 | FileCheck %s --check-prefix=WAVES
// GPU: env DEBUG_PRINT_HANG=0.3 %t streams 2>&1 | FileCheck %s --check-prefix=STREAMS --implicit-check-not='has run'
// GPU: env DEBUG_PRINT_SIGNAL=USR1 %t signal 2>&1 | FileCheck %s --check-prefix=SIGNAL
// GPU: env DEBUG_PRINT_HANG=60 %t trap 2>&1 | FileCheck %s --check-prefix=FAULT -DERROR=LAUNCH_FAILED
// GPU: env DEBUG_PRINT_HANG=60 %t assertion 2>&1 | FileCheck %s --check-prefix=FAULT -DERROR=ASSERT
// GPU: env DEBUG_PRINT_HANG=0.3 DEBUG_PRINT_LIMIT=none DEBUG_PRINT_BUFFER=4K %t flood 2> %t.log | sh -c 'sleep 3; tail -n 1' | FileCheck %s --check-prefix=FLOOD
// GPU: not grep debug_print %t.log
#include "gpu_test.h"

#include <cassert>
#include <chrono>
#include <csignal>
#include <string_view>
#include <thread>
#include <tuple>

__device__ __noinline__ void poll_flag(const volatile int* flag) {
  for (int turn = 0; *flag == 0 && turn < 2500; ++turn) {
    [[debug_print("polling")]];
    spin(1);
  }
}

// LAST-COUNT-3: polling
// FLAG: flagged (launch 0) has run for 0.{{.}} s, and is slow or in a livelock, with 1 warp moving; 3 of 4 blocks ended
// FLAG-NEXT: block 2, warp 1: hangs.cu:[[@LINE-7]] "polling", pass {{[1-9][0-9]+}}, moving
// FLAG-NEXT: block 2, warps 0,2-3: hangs.cu:[[@LINE+10]] "at the barrier", pass 0, round = 2
// LATE: flagged (launch 0) has ended after all, after
// STOP-NEXT: stopped by DEBUG_PRINT_STOP
// PICTURE-NEXT: its blocks, 1 a symbol:
// PICTURE-NEXT: 0  ..A.
// PICTURE-NEXT: A hangs.cu:{{[0-9]+}} "polling"
__global__ void flagged(const int* flag) {
  const unsigned round = blockIdx.x;
  if (blockIdx.x == 2 && threadIdx.y / 4 == 1)
    poll_flag(flag);
  [[debug_print("at the barrier", round)]];
  __syncthreads();
}

// MANY: lingering (launch 0) has run for 0.{{.}} s, and is stuck; 24999 of 25000 blocks ended
// MANY-DAG: block 20000, warp 3, lanes 0-4: hangs.cu:[[@LINE+8]] "lingers", pass 0
// MANY-DAG: block 20000, warps 0-2: has ended
// ROOM: 1536 of 25000 blocks ended
// ROOM-NEXT: blocks from 1536 on have no room for breadcrumbs
__global__ void lingering(unsigned block, const unsigned* milliseconds) {
  [[debug_print]] const unsigned own = (blockIdx.y * gridDim.x) + blockIdx.x;
  if (own != block || threadIdx.x < 96 || threadIdx.x > 100)
    return;
  [[debug_print("lingers")]];
  spin(*milliseconds);
}

// WAVES: brief (launch 0) has run for {{[0-9.]+}} s, and is slow: blocks still end; {{[1-9][0-9]*}} of {{[0-9]+}} blocks ended, {{[1-9][0-9]*}} not begun
__global__ void brief() {
  [[debug_print("begins")]];
  spin(50);
}

// Shared memory lets a multiprocessor hold at most 5 of these blocks, so they take 10 s or more.
void run_in_waves() {
  int multiprocessors = 0;
  must(cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, 0));
  brief<<<multiprocessors * 1000, 32, 40 << 10>>>();
}

__global__ void unannotated() { spin(600); }

// FAULT: doomed (launch 0) was running when the GPU failed with CUDA_ERROR_[[ERROR]]; 7 of 8 blocks ended
// FAULT-NEXT: block 5, warp 0: hangs.cu:[[@LINE+3]] share init, pass 6, share = 0.7500
__global__ void doomed(bool traps) {
  for (int i = 0; i < 7; ++i) {
    [[debug_print]] const float share = static_cast<float>(i) / 8;
    if (blockIdx.x != 5 || i != 6)
      continue;
    spin(50);
    assert(traps);
    __trap();
  }
}

// FLOOD: done: flood
__global__ void flood() {
  for (int i = 0; i < 5000; ++i)
    [[debug_print(i)]];
}

// A launch that is queued for long, and a graph's replay that runs for long beside short ones.
// STREAMS: lingering (launch 0, replay 1 of graph 0) has run for 0.{{.}} s, and is stuck; 1 of 2 blocks ended
// STREAMS: done: streams
void run_in_streams() {
  unsigned* times = to_device(std::vector<unsigned>{0, 0, 2500});
  cudaStream_t streams[2] = {};
  for (cudaStream_t& stream : streams)
    must(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t replay = nullptr;
  must(cudaStreamBeginCapture(streams[0], cudaStreamCaptureModeGlobal));
  lingering<<<2, 128, 0, streams[0]>>>(1, &times[1]);
  must(cudaStreamEndCapture(streams[0], &graph));
  must(cudaGraphInstantiate(&replay, graph));
  unannotated<<<1, 1, 0, streams[0]>>>();
  must(cudaGraphLaunch(replay, streams[0]));
  must(cudaMemcpyAsync(&times[1], &times[2], sizeof *times, cudaMemcpyDeviceToDevice, streams[0]));
  must(cudaGraphLaunch(replay, streams[0]));
  for (int i = 0; i < 300; ++i) {
    lingering<<<1, 128, 0, streams[1]>>>(0, times);
    std::this_thread::sleep_for(std::chrono::milliseconds(4));
  }
}

// SIGNAL: this process follows no kernel
// SIGNAL: flagged (launch 0) has run for 0.{{.}} s, and is slow or in a livelock
// SIGNAL: no kernel with sites has been running
void ask_by_signal() {
  const auto ask = [] {
    std::this_thread::sleep_for(std::chrono::milliseconds(200));
    std::ignore = std::raise(SIGUSR1);
    std::this_thread::sleep_for(std::chrono::milliseconds(200));
  };
  ask();
  flagged<<<4, dim3(8, 16)>>>(ramp<int>(1));
  ask();
  finish("asked");
  ask();
}

int main(int /*argc*/, char** argv) {
  const std::string_view mode = argv[1];
  if (mode == "trap" || mode == "assertion") {
    doomed<<<8, 32>>>(mode == "trap");
    return cudaDeviceSynchronize() == cudaSuccess ? 1 : 0;
  }
  if (mode == "flag")
    flagged<<<4, dim3(8, 16)>>>(ramp<int>(1));
  else if (mode == "many")
    lingering<<<dim3(250, 100), 128>>>(20000, to_device(std::vector<unsigned>{6000}));
  else if (mode == "waves")
    run_in_waves();
  else if (mode == "flood")
    flood<<<1, 1>>>();
  else if (mode == "streams")
    run_in_streams();
  else
    ask_by_signal();
  finish(argv[1]);
}
