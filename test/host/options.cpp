// The run-time options.
// RUN: rm -rf "%t.dír" && mkdir "%t.dír" && %cxx %s -o %t
// RUN: %t 2>&1 | FileCheck %s
// RUN: env DEBUG_PRINT=0 %t 2>&1 | FileCheck %s --check-prefix=OFF --implicit-check-not==
// RUN: env DEBUG_PRINT_FORMAT=' Compact' %t 2>&1 | FileCheck %s --check-prefix=COMPACT --strict-whitespace --match-full-lines
// RUN: env DEBUG_PRINT_FORMAT=meta %t 2>&1 | FileCheck %s --check-prefix=META
// RUN: env DEBUG_PRINT_THRESHOLD=2 DEBUG_PRINT_EDGE=1 DEBUG_PRINT_PRECISION=1 %t 2>&1 | FileCheck %s --check-prefix=SHORT
// RUN: env DEBUG_PRINT_SLICE=::-1,1: DEBUG_PRINT_NAME='for 2D' %t | FileCheck %s --check-prefix=SLICE
// RUN: env DEBUG_PRINT_LIMIT=none DEBUG_PRINT_NAME=i %t 2>&1 | FileCheck %s --check-prefix=ALL --implicit-check-not=LIMIT
// RUN: env DEBUG_PRINT_HIT=3,120- DEBUG_PRINT_LIMIT=2 %t 2>&1 | FileCheck %s --check-prefix=HIT
// RUN: env RANK=3 DEBUG_PRINT_OUTPUT="%t.dír/rank %%r.txt" %t | FileCheck %s --check-prefix=OFF --implicit-check-not==
// RUN: FileCheck %s --check-prefix=RANK < "%t.dír/rank 3.txt"
// RUN: env OMPI_COMM_WORLD_RANK=1 DEBUG_PRINT_RANK=0 %t 2>&1 | FileCheck %s --check-prefix=OFF --implicit-check-not==
// RUN: env DEBUG_PRINT_OUTPUT=%t.dír/no/such %t 2>&1 | FileCheck %s --check-prefix=UNOPENED
// RUN: env DEBUG_PRINT_OUTPUT=/dev/full %t 2>&1 | FileCheck %s --check-prefix=FULL
// RUN: env DEBUG_PRINT_FORMAT=fancy DEBUG_PRINT_LIMT=1 DEBUG_PRINT_VERBOSE=1 %t 2>&1 | FileCheck %s --check-prefixes=BAD,CHECK
// RUN: env DEBUG_PRINT_FORMAT=stats %t 2>&1 | FileCheck %s --check-prefix=STATS
// RUN: env DEBUG_PRINT_SLICE='1, ...' DEBUG_PRINT_NAME='for 2D' %t | FileCheck %s --check-prefix=ROW
// RUN: env DEBUG_PRINT_SLICE=...,1 %t 2>&1 | FileCheck %s --check-prefixes=ELLIPSIS,CHECK
// RUN: env DEBUG_PRINT_TRACE=1 DEBUG_PRINT_OUTPUT=On %t 2>&1 | FileCheck %s --check-prefixes=SWITCH,CHECK
// Each launcher's rank, and the process, in a file's name.
// RUN: env SLURM_PROCID=4 DEBUG_PRINT_OUTPUT=%t.dír/slurm.%%r %t
// RUN: env SLURM_PROCID=4 PMI_RANK=3 DEBUG_PRINT_OUTPUT=%t.dír/pmi.%%r %t
// RUN: grep -q rank=4 %t.dír/slurm.4 && FileCheck %s --check-prefix=RANK < %t.dír/pmi.3
// RUN: env DEBUG_PRINT_OUTPUT=%t.dír/process.%%p sh -c '%t & wait; grep -q "i = 99" %t.dír/process.$!'
// A process that is ruled out says why it lists no sites.
// RUN: env DEBUG_PRINT_SITES=1 DEBUG_PRINT=off %t 2>&1 | FileCheck %s --check-prefixes=DISABLED,OFF
// RUN: env DEBUG_PRINT_SITES=1 PMI_RANK=2 DEBUG_PRINT_RANK=0 %t 2>&1 | FileCheck %s --check-prefixes=LEFT-OUT,OFF
// RUN: env DEBUG_PRINT_RANK=1 %t 2>&1 | FileCheck %s --check-prefixes=NO-RANK,OFF
// The manual's table is the code's.
// RUN: debug-print options --markdown > %t.table
// RUN: grep -E '^\| (variable|--- \| --- \| --- \| --- \|$|`DEBUG_PRINT)' %source/docs/options.md | diff - %t.table
#include <cstdio>
#include <vector>

// BAD-DAG: debug_print: ignored: DEBUG_PRINT_FORMAT=fancy is not valid; it takes nested, compact,
// BAD-DAG: debug_print: ignored: DEBUG_PRINT_LIMT is not an option; did you mean '_LIMIT'?
// BAD-DAG: debug_print: ignored: DEBUG_PRINT_VERBOSE is not an option; {{.*}} _LIMIT,
// ELLIPSIS: DEBUG_PRINT_SLICE=...,1 is not valid; {{.*}} with ... only at the end
// SWITCH-DAG: DEBUG_PRINT_TRACE=1 is not valid; it takes a file name
// SWITCH-DAG: DEBUG_PRINT_OUTPUT=On is not valid; it takes stdout, stderr or a file
int main() {
  std::puts("before");
  [[debug_print("for 2D")]] const int grid[2][3] = {{1, 2, 3}, {3, 4, 5}};
  [[debug_print("for float")]] const float line[3] = {1.5F, 2.5F, 3.5F};
  const std::vector<double> many(2000, 0.5);
  [[debug_print(many)]];
  for (int i = 0; i < 130; ++i)
    [[debug_print(i)]];
  std::puts("after");
}

// CHECK: before
// CHECK-NEXT: name=for 2D,
// CHECK: [0.5000, 0.5000, 0.5000, ..., 0.5000, 0.5000, 0.5000]
// CHECK-NEXT: stats: count=2000, min=0.5000, max=0.5000, mean=0.5000, nan=0, inf=0
// CHECK: i = 99
// CHECK-NEXT: debug_print: i (options.cpp:{{[0-9]+}}) has reached DEBUG_PRINT_LIMIT=100
// CHECK-NEXT: after
// CHECK-NEXT: debug_print: DEBUG_PRINT_LIMIT=100 withheld 30 records of i

// DISABLED: debug_print: no sites are listed: DEBUG_PRINT=0 turns everything off
// LEFT-OUT: debug_print: no sites are listed: DEBUG_PRINT_RANK leaves out this process, of rank 2
// NO-RANK: debug_print: nothing is dumped: DEBUG_PRINT_RANK leaves out rank 0
// OFF: before
// OFF-NEXT: after

// COMPACT:name=for 2D, addr=0x{{[0-9a-f]+}}, shape=(2, 3), stride=(3, 1)
// COMPACT-NEXT:{{\[\[}}1, 2, 3, ], [3, 4, 5, ], ]
// COMPACT-NEXT:name=for float, addr=0x{{[0-9a-f]+}}, shape=(3), stride=(1)
// COMPACT-NEXT:[1.5000, 2.5000, 3.5000, ]
// COMPACT-NEXT:name=many, {{.*}}
// COMPACT-NEXT:[{{(0\.5000, )+}}]
// COMPACT-NEXT:i = 0

// META: name=for 2D,
// META-NEXT: name=for float,

// SHORT: {{\[\[}}1, ..., 3],
// SHORT-NEXT: [3, ..., 5]]
// SHORT-NEXT: stats: count=6, min=1, max=5, mean=3.0
// SHORT: [1.5, ..., 3.5]

// SLICE: shape=(2, 3), stride=(3, 1), slice=[1::-1, 1:3],
// SLICE-NEXT: {{\[\[}}4, 5],
// SLICE-NEXT: [2, 3]]

// ROW: slice=[1:2, :]
// ROW-NEXT: {{\[\[}}3, 4, 5]]

// STATS: name=for 2D,
// STATS-NEXT: stats: count=6, min=1, max=5, mean=3.0000
// STATS-NEXT: name=for float,
// STATS-NEXT: stats: count=3, min=1.5000, max=3.5000, mean=2.5000, nan=0, inf=0
// STATS-NEXT: name=many,
// STATS-NEXT: stats: count=2000,
// STATS-NEXT: i = 0

// ALL: i = 129
// HIT: before
// HIT-NEXT: i = 3
// HIT-NEXT: i = 120
// HIT: withheld 9 records of i
// RANK: name=for 2D, {{.*}}, rank=3
// UNOPENED: cannot open DEBUG_PRINT_OUTPUT={{.*}}; printing to stderr instead
// UNOPENED: name=for 2D,
// FULL: cannot write to /dev/full (No space left on device)
// FULL: after
// FULL: 103 records could not be written
