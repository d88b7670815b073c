// What is done to a twin's body: the FMA of a dumped product is restored, and a
// block that cannot dump may run the plain code.
// REQUIRES: cuda
// RUN: rm -rf %t && mkdir %t
// RUN: debug-print nvcc -arch=sm_90 -c %s -o %t/nvcc.o --keep --keep-dir %t
// RUN: FileCheck %s < %t/twin_body.ptx

// A wildcard's twin gets more registers, unless its blocks may count on running side by side.
// RUN: debug-print --add '*:*' nvcc -arch=sm_90 -c %s -o %t/nvcc.o --keep --keep-dir %t \
// RUN:   --split-compile=2 2>&1 | count 0
// RUN: grep -E '^.visible .entry.*traced|^.maxnreg' %t/twin_body.ptx | FileCheck %s --check-prefix=SWEPT
// SWEPT: entry alone_
// SWEPT-NEXT: .maxnreg 64
// SWEPT: entry together_
// SWEPT-NEXT: .maxnreg 32

// CHECK-LABEL: .entry elected_debug_print_traced(
// CHECK-NOT: bra
// CHECK: griddepcontrol.wait; griddepcontrol.launch_dependents;
// CHECK: bar.red.or.pred lost
// CHECK: fma.rn.f32
// CHECK: $L__traced:
// CHECK-NOT: add.f32
// CHECK: fma.rn.f32 {{.*}}, factor,
extern "C" __global__ void elected(float* data) {
  [[debug_print]] float product = data[0] * data[1];
  data[threadIdx.x] = product + data[2];
}

// Any block may meet the condition, and the plain build rounds a product that it stores.
// CHECK-LABEL: .entry chosen_debug_print_traced(
// CHECK-NOT: {{lost|fma.rn}}
// CHECK: add.f32
extern "C" __global__ void chosen(float* data) {
  [[debug_print::when(data[3] > 0)]] const float product = data[0] * data[1];
  data[4] = product;
  data[threadIdx.x] = product + data[2];
}

// This may be waiting for another kernel, whose room the last marker must not take.
// CHECK-LABEL: .entry waiting_debug_print_traced(
// CHECK: griddepcontrol.wait;{{$}}
extern "C" __global__ void waiting(const volatile int* flag) {
  [[debug_print]] int tries = 0;
  while (*flag == 0)
    ++tries;
}

extern "C" __global__ void alone(float* data) { data[0] = data[1] * 2; }

extern "C" __global__ void together(float* data, int* count) {
  data[0] = data[1] * 2;
  atomicAdd(count, 1);
}
