// A trigger looks at both parts of a complex number, and at the floating-point fields of a struct.
// RUN: %cxx %s -o %t
// RUN: env DEBUG_PRINT_TRIGGER=nan %t | FileCheck %s --implicit-check-not=clean
// RUN: env DEBUG_PRINT_TRIGGER='abs>100' %t | FileCheck %s --check-prefix=ABS --implicit-check-not=clean
#include <cmath>
#include <complex>

struct running {
  char tag;
  double scales[2];
  int count;
  std::complex<float> sum;
};

int main() {
  [[debug_print]] const std::complex<float> narrow[] = {{1, 2}, {3, NAN}, {NAN, 101}};
  // CHECK: name=narrow, {{.*}} offender=3.0000+nanj at [1],
  // ABS: name=narrow, {{.*}} offender=nan+101.0000j at [2],
  [[debug_print]] const std::complex<double> wide[] = {{1, 2}, {-101, 4}, {5, NAN}};
  // CHECK: name=wide, {{.*}} offender=5.0000+nanj at [2],
  // ABS: name=wide, {{.*}} offender=-101.0000+4.0000j at [1],

  // As a float, the count would be a NaN.
  [[debug_print]] const running clean{1, {2, 3}, 0x7fc00000, {4, 5}};
  [[debug_print]] const running states[] = {clean, {1, {2, 101}, 3, {}}, {1, {}, 3, {4, NAN}}};
  // CHECK: name=states, {{.*}} sum=4.0000+nanj} at [2],
  // ABS: name=states, {{.*}} scales=[2.0000, 101.0000], {{.*}} at [1],
}
