// Dumps all values of a type, and then prints what the type itself converts them to.
#ifndef DEBUG_PRINT_TEST_ALL_PATTERNS_H
#define DEBUG_PRINT_TEST_ALL_PATTERNS_H

#include <cstdio>
#include <cstring>
#include <vector>

// The patterns are `Bits` wide, and start at bit `Shift`.
template <class T, int Bits, int Shift = 0, class Via = float> void check() {
  std::vector<T> all(size_t{1} << Bits);
  for (unsigned i = 0; i < all.size(); ++i) {
    const unsigned pattern = i << Shift;
    std::memcpy(static_cast<void*>(&all[i]), &pattern, sizeof(T));
  }
  [[debug_print(all)]];
  for (const T& value : all)
    std::printf("%a ", static_cast<double>(static_cast<Via>(value)));
  std::printf("\n");
}

#endif
