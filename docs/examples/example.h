// What the examples share. Each prints, beside its dumps, what the CPU says that they should hold.
#ifndef DEBUG_PRINT_EXAMPLE_H
#define DEBUG_PRINT_EXAMPLE_H

#include "gpu_test.h"

#include <functional>
#include <random>
#include <string_view>

template <class T = float> std::vector<T> random_values(size_t count, unsigned seed) {
  std::mt19937 generator(seed);
  std::uniform_real_distribution<float> uniform(-1, 1);
  std::vector<T> values(count);
  for (T& value : values)
    value = T(uniform(generator));
  return values;
}

// The next record of this name should hold expected(row, column). compare_dumps.py checks it.
inline void reference(const char* name, int rows, int columns,
                      const std::function<double(int, int)>& expected) {
  std::printf("reference %s:", name);
  for (int i = 0; i < rows * columns; ++i)
    std::printf(" %.9g", expected(i / columns, i % columns));
  std::printf("\n");
}

// Changes if any bit of the result does.
template <class T> void print_fingerprint(const std::vector<T>& result) {
  const std::string_view bytes(reinterpret_cast<const char*>(result.data()),
                               result.size() * sizeof(T));
  std::printf("fingerprint %zx\n", std::hash<std::string_view>()(bytes));
}

#endif
