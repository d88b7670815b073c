// Exact values, shapes and titles, with the plain command line and no toolkit.
// RUN: %cxx %s -o %t && %t | FileCheck %s --implicit-check-not=name=
// RUN: %clang -std=c++17 -I%source/include %plugin %s -o %t.plain -L%build/lib -ldebug_print
// RUN: %t.plain | FileCheck %s
// RUN: env DEBUG_PRINT_NAME=awkward DEBUG_PRINT_PRECISION=exact %t | FileCheck %s --check-prefix=EXACT
// RUN: env DEBUG_PRINT_NAME=awkward DEBUG_PRINT_FORMAT=hex %t | FileCheck %s --check-prefix=HEX
#include <debug_print/debug_print.h>

#include <array>
#include <cerrno>
#include <climits>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <numeric>
#include <string>
#include <sys/mman.h>
#include <vector>

namespace {

enum class colour : uint8_t { red = 3 };

void numbers() {
  const int ints[] = {-1, INT_MIN};
  const int8_t bytes[] = {-1, INT8_MIN, 'A'};
  const uint64_t longs[] = {UINT64_MAX};
  const bool flags[] = {true, false};
  const float awkward[] = {1.F, std::nextafter(1.F, 2.F), -0.F, 1e-40F, NAN};
  [[debug_print(ints, bytes, longs, flags, awkward, INT64_MIN, 1e300, colour::red)]];
  // CHECK: name=ints, addr=0x{{[0-9a-f]+}}, shape=(2), stride=(1), dtype=i32, space=host, at=values.cpp:[[@LINE-1]]{{$}}
  // CHECK-NEXT: [ -1, -2147483648]
  // CHECK-NEXT: name=bytes,
  // CHECK-NEXT: [ -1, -128, 65]
  // CHECK-NEXT: name=longs,
  // CHECK-NEXT: [18446744073709551615]
  // CHECK-NEXT: name=flags,
  // CHECK-NEXT: [ true, false]
  // CHECK-NEXT: name=awkward,
  // CHECK-NEXT: [ 1.0000e+00, 1.0000e+00, -0.0000e+00, 9.9999e-41, nan]
  // EXACT: [ 1.0, 1.0000001, -0.0, 1e-40, nan]
  // HEX: [0x3f800000, 0x3f800001, 0x80000000, 0x000116c2, 0x7fc00000]
  // CHECK-NEXT: INT64_MIN = -9223372036854775808
  // CHECK-NEXT: 1e300 = 1.0000e+300
  // CHECK-NEXT: colour::red = 3
}

void shapes() {
  std::array<int, 33> ramp{};
  std::iota(ramp.begin(), ramp.end(), 0);
  [[debug_print(ramp)]];
  // CHECK-NEXT: name=ramp, {{.*}} shape=(33),
  // CHECK-NEXT: [ 0, 1, {{.*}} 31, 32]
  [[debug_print::shape(2, 1, 1, 1, 1, 1, 1, 2), debug_print("rank 8", ramp)]];
  // CHECK-NEXT: name=rank 8, {{.*}} stride=(2, 2, 2, 2, 2, 2, 2, 1),
  // CHECK-NEXT: {{\[+}}0, 1]]]]]]],
  // CHECK: {{\[+}}2, 3]]]]]]]]
  [[debug_print::shape(4), debug_print::stride(5), debug_print("diagonal", ramp)]];
  [[debug_print::shape(2), debug_print::stride(0), debug_print("repeated", &ramp[7])]];
  [[debug_print::shape(3), debug_print::stride(-2), debug_print("backwards", &ramp[7])]];
  // CHECK-NEXT: name=diagonal,
  // CHECK-NEXT: [ 0, 5, 10, 15]
  // CHECK-NEXT: name=repeated,
  // CHECK-NEXT: [7, 7]
  // CHECK-NEXT: name=backwards,
  // CHECK-NEXT: [7, 5, 3]
  const uint8_t nibbles[] = {0x21, 0xf7};
  [[debug_print::dtype(e2m1), debug_print(nibbles)]];
  // CHECK-NEXT: name=nibbles, {{.*}} shape=(4), stride=(1), dtype=e2m1,
  // CHECK-NEXT: [ 0.5000, 1.0000, 6.0000, -6.0000]
}

// Only the first and the last page of these 16 GiB can be read.
void unreadable_memory() {
  constexpr int64_t far = int64_t{1} << 32;
  auto* sparse = static_cast<int*>(
      mmap(nullptr, 4 * far + 4096, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0));
  for (const int64_t index : {int64_t{0}, far}) {
    mprotect(sparse + index, 4096, PROT_READ | PROT_WRITE);
    sparse[index] = index == 0 ? 1 : 2;
  }
  errno = 77;
  [[debug_print::shape(2), debug_print::stride(far), debug_print(sparse)]];
  [[debug_print::shape(3, 0), debug_print("empty", sparse + 5000)]];
  [[debug_print::shape(2000), debug_print("too long", sparse)]];
  [[debug_print::shape(-1), debug_print("negative", sparse)]];
  std::printf("errno %d\n", errno);
  // CHECK-NEXT: name=sparse, {{.*}} stride=(4294967296),
  // CHECK-NEXT: [1, 2]
  // CHECK-NEXT: name=empty, {{.*}} shape=(3, 0),
  // CHECK-NEXT: []
  // CHECK-NEXT: name=too long, {{.*}} not read: the memory is freed, or was never allocated
  // CHECK-NEXT: name=negative, {{.*}} not read: an extent is negative
  // CHECK-NEXT: errno 77
}

void titles() {
  [[debug_print("\"quoted\" %n %s back\\slash größe 漢字")]] const int a = 1;
  // CHECK-NEXT: "quoted" %n %s back\slash größe 漢字 = 1
  [[debug_print(R"(raw ]] "x")", a)]];
  // CHECK-NEXT: raw ]] "x" = 1
  [[debug_print("step " + std::to_string(a)), debug_print::at(exit)]] const int b = 2;
  [[debug_print(std::string("a,\"b").size() /* bytes */ + 1, std::array<int, 2>{3, 4}[1],
                a<b, b> a)]];
  // CHECK-NEXT: std::string("a,\"b").size() + 1 = 5
  // CHECK-NEXT: std::array<int, 2>{3, 4}[1] = 4
  // CHECK-NEXT: a<b = true
  // CHECK-NEXT: b> a = true
  [[debug_print("pass " + std::to_string(a), b)]];
  // CHECK-NEXT: pass 1 = 2
  // CHECK-NEXT: step 1 = 2
}

} // namespace

int main() {
  numbers();
  shapes();
  unreadable_memory();
  titles();
  int calls = 0;
  const int twice = 2 * DEBUG_PRINT_SHOW(++calls + 2);
  DEBUG_PRINT_SHOW(calls) += 10;
  std::printf("%d %d\n", twice, calls);
  // CHECK-NEXT: ++calls + 2 = 3
  // CHECK-NEXT: calls = 1
  // CHECK-NEXT: 6 11
}
