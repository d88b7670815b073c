// Every bit pattern of c10's narrow types prints as the value that c10 converts it to.
// REQUIRES: torch
// RUN: %torch_python -c 'import torch; print(f"-isystem{torch.__path__[0]}/include")' > %t.flags
// RUN: %cxx @%t.flags %s -o %t
// RUN: env DEBUG_PRINT_FORMAT=compact DEBUG_PRINT_PRECISION=exact %t \
// RUN:   | %python %S/../host/Inputs/same_values.py 7
#include "../host/Inputs/all_patterns.h"

#include <c10/util/BFloat16.h>
#include <c10/util/Float8_e4m3fn.h>
#include <c10/util/Float8_e4m3fnuz.h>
#include <c10/util/Float8_e5m2.h>
#include <c10/util/Float8_e5m2fnuz.h>
#include <c10/util/Float8_e8m0fnu.h>
#include <c10/util/Half.h>

int main() {
  check<c10::Half, 16>();
  check<c10::BFloat16, 16>();
  check<c10::Float8_e4m3fn, 8>();
  check<c10::Float8_e4m3fnuz, 8>();
  check<c10::Float8_e5m2, 8>();
  check<c10::Float8_e5m2fnuz, 8>();
  check<c10::Float8_e8m0fnu, 8>();
}
