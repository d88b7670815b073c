// Structs print field by field; a user's tensor type needs only its traits; calls are logged.
// RUN: %cxx %s -o %t && %t | FileCheck %s
#include <debug_print/debug_print.h>

#include <array>
#include <cstdio>
#include <memory>
#include <string>
#include <utility>
#include <vector>

// The manual's example: a tiling library's descriptor.
struct tile {
  void* base;
  int element_size, width, height, depth;
  long row_spacing, plane_spacing; // in elements
};

template <> struct debug_print::tensor_traits<tile> {
  DEBUG_PRINT_HOST_DEVICE static auto view(const tile& t) {
    return strided(t.base, integer_of_size(t.element_size), dims(t.depth, t.height, t.width),
                   dims(t.plane_spacing, t.row_spacing, 1));
  }
};

namespace {

struct extent {
  int rows, columns;
};

// Each has the fields of std::pair.
struct pair {
  int first, second;
};
namespace other {
class pair {
  [[maybe_unused]] int hidden_ = 0;

public:
  explicit pair(int both) : first(both), second(both) {}
  int first, second;
};
} // namespace other
template <class T> struct common {
  T scale = 2;
};
struct params : common<float> {
  extent whole{3, 4};
  std::array<extent, 1> parts{{{5, 6}}};
  unsigned causal : 1;
  int shift : 3;
  std::string label;
  [[maybe_unused]] static constexpr int ignored = 0;
  int area() const { return whole.rows * whole.columns + hidden_; }

private:
  int hidden_ = 0;
};

namespace other {
struct extent {
  long length;
};
} // namespace other

void import_tile(const tile& /*from*/, int /*count*/, std::unique_ptr<int> /*token*/,
                 const float* /*to*/) {
  std::puts("importing");
}

[[debug_print]] int area(const params& given, std::unique_ptr<int> /*token*/, int factor) {
  return given.area() * factor;
}

} // namespace

int main() {
  params p;
  p.causal = 1;
  p.shift = -2;
  // CHECK: given = {scale=2.0000, whole={rows=3, columns=4}, parts=[{rows=5, columns=6}], causal=1, shift=-2, label=?, ...}
  // CHECK-NEXT: factor = 2
  area(p, nullptr, 2);

  const std::vector<extent> several{{1, 2}, {3, 4}};
  [[debug_print(other::extent{7}, std::pair(1, true), several, std::vector<bool>{true, false})]];
  // CHECK-NEXT: other::extent{7} = {length=7}
  // CHECK-NEXT: std::pair(1, true) = {first=1, second=true}
  // CHECK-NEXT: name=several, {{.*}} shape=(2), stride=(1), dtype=struct,
  // CHECK-NEXT: [{rows=1, columns=2}, {rows=3, columns=4}]
  // CHECK: [ true, false]

  [[debug_print(pair{1, 2}, other::pair(3))]];
  // CHECK-NEXT: pair{1, 2} = {first=1, second=2}
  // CHECK-NEXT: other::pair(3) = {first=3, second=3, ...}

  short storage[] = {1, 2, 0, -3, 4, 0};
  const tile source{storage, 2, 2, 2, 1, 3, 6};
  int count = 0;
  [[debug_print]] import_tile(source, ++count, std::make_unique<int>(), nullptr);
  // CHECK-NEXT: call import_tile(source, ++count, std::make_unique<int>(), nullptr) (structs.cpp:[[@LINE-1]])
  // CHECK-NEXT: name=source, {{.*}} shape=(1, 2, 2), stride=(6, 3, 1), dtype=i16, {{.*}} argument
  // CHECK-NEXT: {{\[\[\[}} 1, 2],
  // CHECK-NEXT: [-3, 4]]]
  // CHECK-NEXT: nullptr = 0x0
  // CHECK-DAG: ++count = 1
  // CHECK-DAG: std::make_unique<int>() = <not printable>
  // CHECK: importing
  // CHECK-NEXT: count 1
  std::printf("count %d\n", count);
}
