// A run that prints nothing, or less than was asked for, says why.
// RUN: %cxx %s -o %t

// RUN: env DEBUG_PRINT_NAME=tlie %t 2>&1 | FileCheck %s --check-prefix=TYPO
// TYPO: 'tlie' in DEBUG_PRINT_NAME matched nothing; did you mean 'tile'?
// TYPO-NEXT: the filters matched nothing; the program has 5 annotated sites

// One glob that matches does not hide the others.
// RUN: env DEBUG_PRINT_NAME='tile,Count,layre*,hint.cpp,zzz,./hints.cpp:0' %t 2>&1 \
// RUN:   | FileCheck %s --check-prefix=SOME --implicit-check-not=debug_print:
// SOME: name=tile
// SOME: debug_print: 'Count' in DEBUG_PRINT_NAME matched nothing; did you mean 'count'?
// SOME: debug_print: 'layre*' {{.*}} did you mean 'layer 1'
// SOME: debug_print: 'hint.cpp' {{.*}} did you mean 'hints.cpp'
// SOME: debug_print: 'zzz' in DEBUG_PRINT_NAME matched nothing{{$}}
// SOME: debug_print: './hints.cpp:0' {{.*}} did you mean 'hints.cpp

// RUN: env DEBUG_PRINT_NAME='layer 1,./hints.cpp' %t 2>&1 | not grep debug_print:
// RUN: env DEBUG_PRINT_NAME=%s %t 2>&1 | grep '^count = 3'

// RUN: env DEBUG_PRINT_TRIGGER=nan %t 2>&1 | FileCheck %s --check-prefix=QUIET
// QUIET: DEBUG_PRINT_TRIGGER found nothing in 7 values; it skipped
// QUIET-SAME: 8 values that may be unwritten (add ,all to check them), and 1 value of types that are
// QUIET-SAME: not floating-point, and 1 tensor that could not be read

// RUN: env DEBUG_PRINT_TRIGGER=nan DEBUG_PRINT_NAME=scratch %t 2>&1 | FileCheck %s --check-prefix=NONE
// NONE: DEBUG_PRINT_TRIGGER checked no values; it skipped 8 values that may be unwritten
// NONE-NOT: {{found nothing|matched nothing}}

// RUN: env DEBUG_PRINT_TRIGGER=nan DEBUG_PRINT_HIT=9 %t 2>&1 | FileCheck %s --check-prefix=FILTERED
// FILTERED: DEBUG_PRINT_TRIGGER checked no values: no site had any, or the filters let none through
// FILTERED-NEXT: the filters matched nothing
#include <cmath>
#include <string>

int main(int argc, char** /*argv*/) {
  [[debug_print]] const float tile[2][3] = {};
  [[debug_print]] const int count = 3;
  [[debug_print("layer " + std::to_string(argc))]] const float loss = 1;
  [[debug_print::shape(4)]] const float* const absent = nullptr;
  [[debug_print::at(exit)]] float scratch[8];
  for (float& value : scratch)
    value = NAN;
  return count == 3 && absent == nullptr && tile[0][0] < loss ? 0 : 1;
}
