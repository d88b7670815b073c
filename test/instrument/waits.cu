// Which statements count as waits and barriers, and which of them a variable is dumped at by default.
// RUN: debug-print instrument %s -- %stub_cuda -std=c++17 -w | grep -v '^ *//' \
// RUN:   | FileCheck %s --implicit-check-not=.wait\(:: --implicit-check-not=.wait_for_stage --implicit-check-not=.sync\(
// clang-format off
using word = unsigned long long;
__device__ unsigned shared_address(const void* pointer);

__device__ void block_until(word* barrier, int parity) {
  asm volatile("{ .reg .pred p; again: mbarrier.try_wait.parity.shared.b64 p, [%0], %1;"
               "@!p bra again; }" :: "r"(shared_address(barrier)), "r"(parity));
}
__device__ void wait_on(word* barrier, int parity) {
  const unsigned address = shared_address(barrier);
  asm volatile("{ .reg .pred p; again: mbarrier.try_wait.parity.shared.b64 p, [%0], %1;"
               "@!p bra again; }" :: "r"(address), "r"(parity));
}
__device__ bool try_wait(word& barrier, int parity) {
  int done;
  asm volatile("{ .reg .pred p; mbarrier.test_wait.parity.shared.b64 p, [%1], %2; selp.u32 %0, 1, 0, p; }"
               : "=r"(done) : "r"(shared_address(&barrier)), "r"(parity));
  return done;
}
__device__ void fetch(const void* from, void* to, word* barrier) {
  asm volatile("cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1], 64, [%2];"
               :: "r"(shared_address(to)), "l"(from), "r"(shared_address(barrier)));
}
namespace lib {
__device__ void all_threads() { __syncthreads(); }
__device__ void some_threads(bool all) { if (all) __syncthreads(); }
template <bool All> __device__ void chosen() { __syncthreads(); }
template <> __device__ void chosen<false>() {}
__device__ void group_sync(int id) { asm volatile("bar.sync %0, 128;" :: "r"(id)); }
}

template <class Pipeline> __device__ void kinds(word* full, Pipeline& pipeline) {
  [[debug_print::at(wait)]] int x = 0;
  // CHECK: block_until(full, 0); debug_print_watch_x.wait({{.*}}moment::wait, [[@LINE+1]], {{[0-9]+}}, false);
  block_until(full, 0);
  // CHECK: while (!try_wait(*full, 1)) {} debug_print_watch_x.wait(
  while (!try_wait(*full, 1)) {}
  // CHECK: break; } debug_print_watch_x.wait(
  for (;;) { const bool done = try_wait(*full, 1); if (done) break; }
  for (int k = 0; k < 4; ++k) { x += try_wait(*full, 0); }
  // CHECK: pipeline.consumer_wait(x); debug_print_watch_x.wait(
  pipeline.consumer_wait(x);
  // CHECK: lib::group_sync(1); debug_print_watch_x.wait(
  lib::group_sync(1);
  // CHECK: asm volatile("barrier.sync 2, 64;"); debug_print_watch_x.wait(
  asm volatile("barrier.sync 2, 64;");
  asm volatile("bar.arrive 2, 64; bar.warp.sync 1; wgmma.wait_group.sync.aligned 0;");
  __syncthreads();
}

__global__ void staged(const float* from, int steps) {
  // CHECK: watch<false>({{.*}}filled_by_copies()), tiles);{{$}}
  [[debug_print]] __shared__ float tiles[2][16];
  __shared__ word full[2], empty[2];
  __syncthreads();
  for (int k = 0; k < steps; ++k) {
    wait_on(empty + k % 2, 1);
    fetch(from, tiles[k % 2], &full[k % 2]);
  }
  for (int i = 0, s = 0; i < steps; ++i) {
    // CHECK: wait_on(full + s, 0); debug_print_watch_tiles.wait_for_stage({{.*}}, true, s);
    wait_on(full + s, 0);
    // CHECK: wait_on(&full[s++], 0); debug_print_watch_tiles.wait({{.*}}, false);
    wait_on(&full[s++], 0);
    // CHECK: mbarrier_if_words<decltype(empty[s])>
    [[debug_print(empty[s])]];
  }
}

// The copy's source keeps its moments.
__device__ void single(float* source, float* memory, word& barrier) {
  // CHECK: debug_print_watch_from.init();
  [[debug_print::shape(16)]] float* from = source;
  // CHECK: filled_by_copies(){{.*}}, tile);{{$}}
  [[debug_print::shape(16)]] float* tile = memory;
  fetch(from, tile, &barrier);
  // CHECK: wait_on(&barrier, 0); debug_print_watch_tile.wait({{.*}}, true);
  wait_on(&barrier, 0);
}

__global__ void wrapped(bool all) {
  [[debug_print]] __shared__ float tile[16];
  // CHECK: (lib::all_threads() , debug_print_watch_tile.sync(
  lib::all_threads();
  lib::some_threads(all);
  lib::chosen<false>();
}

// No barrier is added where other warps meet this one in a callee.
__global__ void specialized() {
  [[debug_print]] __shared__ float tile[16];
  const bool loads = threadIdx.x < 128;
  if (loads) {
    lib::some_threads(true);
  } else {
    // CHECK: __syncthreads(); debug_print_watch_tile.wait({{.*}}moment::sync
    __syncthreads();
  }
}

// The condition need not show that it depends on the thread.
__global__ void by_case(const int* roles) {
  [[debug_print]] __shared__ float tile[16];
  switch (*roles) {
  case 0: lib::some_threads(true); break;
  // CHECK: __syncthreads(); debug_print_watch_tile.wait({{.*}}moment::sync
  default: __syncthreads();
  }
}

// However deep the other barrier lies, and where it cannot be known whether there is one.
__device__ void fill_stage() { lib::some_threads(true); }
__device__ void fill_stages() { fill_stage(); }
__device__ void run_loader() { fill_stages(); }
__device__ void run_role(int) { run_loader(); }
__device__ void run_role(float) {}
__device__ void start_role() { run_role(0); }
__device__ void in_another_file();
__device__ int twice(int x) { return 2 * x; }
__global__ void by_any_call(int role) {
  [[debug_print]] __shared__ float tile[16];
  // CHECK: __syncthreads(); debug_print_watch_tile.wait({{.*}}moment::sync
  if (role == 0) start_role(); else { __syncthreads(); }
}
__global__ void by_declaration() {
  [[debug_print]] __shared__ float tile[16];
  if (threadIdx.x < 128) { in_another_file(); return; }
  // CHECK: __syncthreads(); debug_print_watch_tile.wait({{.*}}moment::sync
  __syncthreads();
}
__global__ void by_pointer(int role, void (**work)()) {
  [[debug_print]] __shared__ float tile[16];
  // CHECK: __syncthreads(); debug_print_watch_tile.wait({{.*}}moment::sync
  if (role == 0) { __syncthreads(); }
  if (role != 0) work[role]();
}
template <class Operation> __global__ void with_no_partner(Operation combine) {
  [[debug_print]] __shared__ float tile[16];
  if (threadIdx.x < 8) tile[threadIdx.x] = combine(1, 2);
  // CHECK: debug_print_watch_tile.sync(
  __syncthreads();
}
__global__ void with_harmless_call(int role, int* out) {
  [[debug_print]] __shared__ float tile[16];
  // CHECK: debug_print_watch_tile.sync(
  if (role == 0) *out = twice(role); else { __syncthreads(); }
}

__device__ void consume() {
  [[debug_print]] __shared__ float tile[16];
  // CHECK: __syncthreads(); debug_print_watch_tile.wait({{.*}}moment::sync
  __syncthreads();
}
__device__ void in_step() {
  [[debug_print]] __shared__ float tile[16];
  // CHECK: debug_print_watch_tile.sync(
  __syncthreads();
}
__device__ void far_down() {
  [[debug_print]] __shared__ float tile[16];
  // CHECK: __syncthreads(); debug_print_watch_tile.wait({{.*}}moment::sync
  __syncthreads();
}
__device__ void fourth() { far_down(); }
__device__ void third() { fourth(); }
__device__ void second() { third(); }
__device__ void first() { second(); }
__global__ void by_chain(bool loads) {
  if (loads) { __syncthreads(); } else first();
}
__device__ void under_namesake() {
  [[debug_print]] __shared__ float tile[16];
  // CHECK: __syncthreads(); debug_print_watch_tile.wait({{.*}}moment::sync
  __syncthreads();
}
namespace loader { __device__ void serve() { __syncthreads(); } }
namespace worker { __device__ void serve() { under_namesake(); } }
__global__ void by_namesake(bool loads) {
  if (loads) loader::serve(); else worker::serve();
}
__device__ void defined_late();
__global__ void by_prototype(bool loads) {
  if (loads) { __syncthreads(); } else defined_late();
}
__device__ void defined_late() {
  [[debug_print]] __shared__ float tile[16];
  // CHECK: __syncthreads(); debug_print_watch_tile.wait({{.*}}moment::sync
  __syncthreads();
}
__global__ void by_function(bool loads) {
  in_step();
  if (loads) lib::some_threads(true); else consume();
}

// In host code, a method of this name changes no default.
// RUN: debug-print instrument %s -- %stub_cuda -std=c++17 -w --cuda-host-only | grep -v '^ *//' \
// RUN:   | FileCheck %s --check-prefix=HOST
#ifndef __CUDA_ARCH__
template <class Future> void on_host(Future& given) {
  // HOST: debug_print_watch_future.init();
  [[debug_print]] Future& future = given;
  future.wait(1);
}
#endif
