// Prints the values that records must have, for expected.py.
#ifndef DEBUG_PRINT_TEST_EXPECTED_H
#define DEBUG_PRINT_TEST_EXPECTED_H

#include <cstdio>
#include <optional>

// `value_at(i)` gives the float at a row-major position, or none if that is masked. This holds for
// the records whose name starts with this word.
template <class ValueAt> void expect(const char* word, int count, const ValueAt& value_at) {
  std::printf("expect %s", word);
  for (int i = 0; i < count; ++i) {
    if (const std::optional<float> value = value_at(i))
      std::printf(" %a", static_cast<double>(*value));
    else
      std::printf(" _");
  }
  std::printf("\n");
}

#endif
