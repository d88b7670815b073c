// A closure holds what the plain one does, in the same order. What only an annotation names is last.
// RUN: %cxx -O0 %s -o %t && env DEBUG_PRINT_FORMAT=compact %t | FileCheck %s
// RUN: not %cxx -DCOPIES -fsyntax-only %s 2>&1 | FileCheck %s --check-prefix=COPIES
#include <cstdio>
#include <cstring>

namespace {

template <class Closure> void print_words(const Closure& closure) {
  long words[sizeof closure / sizeof(long)];
  std::memcpy(words, static_cast<const void*>(&closure), sizeof words);
  std::printf("holds");
  for (const long word : words)
    std::printf(" %ld", word < 100 ? word : -1);
  std::printf(".\n");
}

void use(long /*first*/, long /*second*/) {}

struct owner {
  long field = 0;
  void run(long a, long b) const {
    print_words([=] {
      [[debug_print(b)]];
      return a + field + b;
    });
  }
};

struct heir : owner {
  long method() const { return field; }
  void inherit(long b) const {
    print_words([=] {
      [[debug_print(b)]];
      return field + b;
    });
    print_words([=] {
      [[debug_print(b)]];
      return method() + b;
    });
  }
};

void closures(long a, long b, long c) {
  // CHECK: b = 2
  // CHECK-NEXT: holds 1 2.
  const long constant = 5;
  const auto overtaken = [=] {
    [[debug_print(b)]];
    return a + constant + static_cast<long>(sizeof c) - b;
  };
  overtaken();
  print_words(overtaken);
  // CHECK-NEXT: holds 2 1 3.
  print_words([=] {
    [[debug_print::when(c > a)]] const long sum = b + a;
    return sum + c;
  });
  // CHECK-NEXT: holds 1 2.
  print_words([=] { [[debug_print]] use(a + 1, b); });
  // CHECK-NEXT: holds 1 2 3.
  print_words([=]([[debug_print::shape(c)]] const int* values) { return values[a + b + c]; });
  // CHECK-NEXT: holds 1 2 3.
  print_words([=] {
    [=] { [[debug_print(c)]]; }();
    return a + b;
  });
  // CHECK-NEXT: holds 1 -1 2.
  owner().run(a, b);
  // CHECK-COUNT-2: holds -1 2.
  heir().inherit(b);
}

} // namespace

int main() {
  closures(1, 2, 3);
#ifdef COPIES
  // COPIES: debug_print copies a variable into this lambda that it does not use otherwise
  struct noisy {
    noisy() = default;
    noisy(const noisy&) { std::puts("copied"); }
    int value = 0;
  } const unused;
  [=] { [[debug_print(unused)]]; }();
#endif
}
