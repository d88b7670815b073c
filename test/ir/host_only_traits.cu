// A kernel may dump a struct or an array that holds a type whose traits only the host can call.
// RUN: %clang %stub_cuda -std=c++17 -S -emit-llvm --cuda-device-only --offload-arch=sm_90 %plugin %s -o - \
// RUN:   | FileCheck %s
// CHECK: matrix={storage=
#include <debug_print/debug_print.h>

struct by_columns {
  int storage[2];
};

template <> struct debug_print::tensor_traits<by_columns> {
  static constexpr storage kept = storage::embedded;
  static auto view(const by_columns& m) { return strided(m.storage, dims(2), dims(1)); }
};

struct holder {
  by_columns matrix;
  int more;
};

__global__ void kernel() {
  [[debug_print]] const holder one{{{1, 2}}, 3};
  [[debug_print]] const by_columns several[2] = {};
}
