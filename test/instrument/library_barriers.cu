// at(sync) follows the barriers of CUTLASS's own headers.
// REQUIRES: cuda, cutlass
// RUN: debug-print instrument %s -- -std=c++17 -isystem %cutlass --offload-arch=sm_90 \
// RUN:   | grep -v '^ *//' | FileCheck %s --implicit-check-not=watch_tile.
#include <cute/arch/cluster_sm90.hpp>
#include <cutlass/barrier.h>

__global__ void kernel() {
  [[debug_print::at(sync)]] __shared__ float tile[16];
  // CHECK: SyncthreadsSync::sync() , debug_print_watch_tile.sync(
  cutlass::detail::SyncthreadsSync::sync();
  cutlass::detail::SyncwarpSync::sync();
  // CHECK: cute::cluster_sync() , debug_print_watch_tile.sync_cluster(
  cute::cluster_sync();
}
