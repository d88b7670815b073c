// Each misuse gets one located diagnostic, with its remedy.
// RUN: not %clang -std=c++17 -fsyntax-only -ferror-limit=0 -Wno-unused %plugin %s 2>&1 \
// RUN:   | FileCheck %s --implicit-check-not=error: --implicit-check-not=warning: --implicit-check-not=remark:
// clang-format off

// CHECK-DAG: :[[@LINE+1]]:3: error: debug_print cannot annotate a global; write
[[debug_print]] int global = 1;

struct holder {
  // CHECK-DAG: :[[@LINE+1]]:5: error: debug_print cannot annotate a field; write
  [[debug_print]] int field;
};

// CHECK-DAG: :[[@LINE+1]]:17: warning: debug_print does nothing on a declaration without a body
void declared([[debug_print]] int x);
void defined([[debug_print]] int x);
void defined([[debug_print]] int x) {}
// CHECK-DAG: :[[@LINE+1]]:16: error: debug_print cannot dump an unnamed parameter; name it
void unnamed([[debug_print]] int) {}
// CHECK-DAG: :[[@LINE+1]]:3: warning: this function has no named parameter to dump
[[debug_print]] void bare() {}
// CHECK-DAG: :[[@LINE+1]]:16: error: 'debug_print::shape' does not apply to a function; remove it
[[debug_print::shape(2)]] void shaped(int* p) {}

#define DECLARE_AND_USE(attribute) attribute int hidden = 1; hidden++
#define HIDDEN_BARRIER (void)0; __syncthreads(); (void)0
#define NESTED(extent) { [[debug_print::shape(2), debug_print::dtype(extent)]] int raw[2] = {}; }
void __syncthreads();

void attributes(float* p, int n) {
  // CHECK-DAG: :[[@LINE+1]]:18: error: unknown attribute 'debug_print::shap'; did you mean 'shape'?
  [[debug_print::shap(n)]] float* a = p;
  // CHECK-DAG: :[[@LINE+1]]:24: error: unknown attribute 'debug_print::colour'; use one of shape, stride,
  [[using debug_print: colour(red)]] float* b = p;
  // CHECK-DAG: :[[@LINE+1]]:34: error: 2 strides for 1 extents; give one stride for each extent
  [[using debug_print: shape(n), stride(1, 2)]] float* c = p;
  // CHECK-DAG: :[[@LINE+1]]:18: error: 'debug_print::stride' needs 'debug_print::shape'
  [[debug_print::stride(1)]] float* d = p;
  // CHECK-DAG: :[[@LINE+1]]:21: error: 'start' is not a choice for 'debug_print::at'; use init, exit, write, sync or wait
  [[debug_print::at(start)]] int e = 0;
  // CHECK-DAG: :[[@LINE+1]]:18: error: 'debug_print::when' needs a condition
  [[debug_print::when]] int f = 0;
  // CHECK-DAG: :[[@LINE+1]]:34: error: 'debug_print::shape' is given twice; keep one
  [[using debug_print: shape(1), shape(2)]] float* g = p;
  // CHECK-DAG: :[[@LINE+1]]:18: error: 13 extents are more than the 12 that debug_print prints
  [[debug_print::shape(1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1)]] float* h = p;
  // CHECK-DAG: :[[@LINE+1]]:5: error: here debug_print takes only a title
  [[debug_print(n, p)]] int i = 0;
  // CHECK-DAG: :[[@LINE+1]]:5: warning: 'j' has no block barrier in its scope
  [[debug_print::at(sync)]] int j = 0;
}

void effects(int n) {
  // CHECK-DAG: :[[@LINE+1]]:18: remark: this has a side effect, which a plain build lacks
  [[debug_print(n++)]];
  // CHECK-DAG: :[[@LINE+1]]:22: remark: this has a side effect
  [[debug_print(1, n = 2)]];
  [[debug_print(n == 2, [=] { int own = n; return ++own; }())]];
}

void places(int n) {
  // CHECK-DAG: :[[@LINE+1]]:5: error: debug_print applies to a variable, a parameter, a function, a call or
  [[debug_print]] if (n > 0) n = 1;
  // CHECK-DAG: :[[@LINE+1]]:5: error: debug_print applies to a variable
  [[debug_print]] using number = int;
  // CHECK-DAG: :[[@LINE+1]]:12: error: debug_print cannot annotate a variable in this condition
  for (; [[debug_print]] int k = n--;) {}
#pragma omp simd
  // CHECK-DAG: :[[@LINE+1]]:10: error: debug_print cannot annotate the variable of an OpenMP loop
  for ([[debug_print]] int k = 0; k < n; ++k) {}
  // CHECK-DAG: :[[@LINE+1]]:21: error: debug_print cannot add its call inside this macro
  DECLARE_AND_USE([[debug_print]]);
  // CHECK-DAG: :[[@LINE+2]]:3: error: the uses of this macro need different instrumentation
  NESTED(f32)
  NESTED(u32)
  [[debug_print::at(sync)]] int tile = 0;
  // CHECK-DAG: :[[@LINE+1]]:3: warning: 'tile' is not dumped at this barrier
  HIDDEN_BARRIER;
  switch (n) {
  case 0:
    // CHECK-DAG: :[[@LINE+1]]:7: error: a jump passes this annotated variable and 'other'
    [[debug_print]] int first;
    int other;
    first = 1;
  case 1:
    other = 2;
  }
}
