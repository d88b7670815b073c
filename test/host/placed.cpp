// debug_print::swizzle and debug_print::layout show raw memory in logical order.
// RUN: %cxx %s -o %t && env DEBUG_PRINT_FORMAT=compact %t | FileCheck %s
// RUN: env DEBUG_PRINT_NAME=wide DEBUG_PRINT_TRACE=%t.trace %t > /dev/null
// RUN: debug-print show %t.trace | FileCheck %s --check-prefix=HEADER
// RUN: env DEBUG_PRINT_FORMAT=compact %t all | sed 's/], \[//g' \
// RUN:   | %python %S/Inputs/same_values.py 9
#include <cstdint>
#include <cstdio>
#include <vector>

namespace {

struct couple {
  int first, second;
};

// Stores 0, 1, 2, ... as the PTX manual draws it: the 16-byte cells of each 128 bytes trade places.
template <class T> void fill(T* tile, int rows, int columns, int width) {
  const int across = width / static_cast<int>(sizeof(T));
  for (int i = 0; i < rows * columns; ++i) {
    const int row = i / columns;
    const int column = i % columns;
    auto* plain = reinterpret_cast<char*>(tile + (column / across * rows * across) +
                                          (row * across) + (column % across));
    const auto address = reinterpret_cast<intptr_t>(plain);
    const intptr_t cell = address % 128 / 16;
    const intptr_t moved = cell ^ (address / 128 % (width / 16));
    *reinterpret_cast<T*>(plain + ((moved - cell) * 16)) = static_cast<T>(i % 251);
  }
}

template <class T, int Width> void check(int panels, int skipped_bytes) {
  alignas(1024) static T memory[8192];
  T* tile = memory + (skipped_bytes / sizeof(T));
  const int columns = panels * Width / static_cast<int>(sizeof(T));
  fill(tile, 8, columns, Width);
  [[using debug_print: shape(8, columns), swizzle(Width)]] [[debug_print(tile)]];
  for (int i = 0; i < 8 * columns; ++i)
    std::printf("%a ", double(i % 251));
  std::printf("\n");
}

template <int Width> void check_width() {
  check<uint8_t, Width>(1, 0);
  check<uint16_t, Width>(2, 384);
  check<float, Width>(3, 0);
}

int padded(int row, int column) { return (row * 3) + column; }

void swizzles() {
  alignas(1024) uint64_t wide[8][8];
  fill(&wide[0][0], 8, 8, 32);
  [[debug_print::swizzle(32), debug_print(wide)]];
  // CHECK: 31, ], [32, 33, 34, 35, 36, 37, 38, 39, ], [40,
  // HEADER: shape=(8, 8), stride=none, dtype=u64, space=host, swizzle=32B, panels=2,

  // Narrower rows, here the right half of the first panel, need their strides.
  [[using debug_print: shape(5, 2), stride(4, 1), swizzle(32)]] [[debug_print(&wide[0][2])]];
  // CHECK: [26, 27, ], [34, 35, ], ]
  [[using debug_print: shape(5, 2), swizzle(32)]] [[debug_print(wide)]];
  // CHECK: not read: the tile is not aligned to its swizzle's width, or is not made of panels
  [[using debug_print: shape(1, 4), swizzle(32)]] [[debug_print(&wide[0][2])]];
  // CHECK: not read: the tile is not aligned
  [[using debug_print: shape(17, 4), swizzle(32)]] [[debug_print(wide)]];
  // CHECK: not read: {{.*}} array

  alignas(1024) uint8_t codes[160] = {};
  codes[128 + 16] = 0x21;
  [[using debug_print: shape(3), dtype(u4), swizzle(32)]] [[debug_print(codes + 128)]];
  // CHECK: [1, 2, 0, ]
  [[using debug_print: shape(1), swizzle(64),
    layout([](auto) { return 128; })]] [[debug_print(codes)]];
  // CHECK: [33, ]
}

void layouts() {
  int flat[] = {0, 1, -1, 10, 11, -1};
  [[using debug_print: shape(2, 2), layout(padded)]] [[debug_print(flat)]];
  // CHECK: {{\[\[}}0, 1, ], [10, 11, ], ]
  [[using debug_print: shape(3, 2), layout(padded)]] [[debug_print(flat)]];
  // CHECK: not read: {{.*}} array
  const auto repeated = [](long i) { return i % 2; };
  [[using debug_print: shape(7), layout(repeated)]] [[debug_print(flat)]];
  // CHECK: [0, 1, 0, 1, 0, 1, 0, ]

  const std::vector<couple> pairs{{1, 2}, {3, 4}};
  [[using debug_print: shape(2), layout([](long i) { return 1 - i; })]] [[debug_print(pairs)]];
  // CHECK: [{first=3, second=4}, {first=1, second=2}, ]
  [[using debug_print: shape(1 << 14, 1 << 13), layout(padded)]] [[debug_print(&flat[0])]];
  // CHECK: not read: debug_print::layout takes at most 2^26 elements
}

// The function is called at each dump, and so sees the table as it then is.
void paged([[using debug_print: shape(4), at(init, exit), layout([&](long token) {
               return (table[token / 2] * 2) + (token % 2);
             })]] const int* cache,
           long* table) {
  // CHECK: [4, 5, 0, 1, ]
  table[1] = cache[1];
  // CHECK: [4, 5, 2, 3, ]
}

// The function's own statements are not those of the scope.
void beside_others() {
  [[debug_print::at(write, exit)]] int count = 1;
  const int values[] = {7, 8};
  [[using debug_print: shape(2), layout([&](long count_down) {
      const long last = count;
      return last - count_down;
    })]] const int* backwards = values;
  // CHECK-NEXT: name=backwards,
  // CHECK-NEXT: [8, 7, ]
  std::printf("%d\n", *backwards);
  // CHECK-NEXT: 7
  // CHECK-NEXT: count = 1
}

} // namespace

int main(int argc, char** /*argv*/) {
  if (argc > 1) {
    check_width<32>();
    check_width<64>();
    check_width<128>();
    return 0;
  }
  swizzles();
  layouts();
  const int cache[] = {0, 1, 2, 3, 4, 5};
  long table[] = {2, 0};
  paged(cache, table);
  beside_others();

  table[1] = 1L << 50;
  const auto through_table = [&](long page) { return table[page]; };
  [[using debug_print: shape(2), layout(through_table)]] [[debug_print(&cache[0])]];
  // CHECK: not read: {{.*}} allocated
}
