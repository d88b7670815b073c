// What cannot be dumped faithfully is said, at its place.
// RUN: not %clang -std=c++20 -fsyntax-only -Wno-unused %plugin %s 2>&1 \
// RUN:   | FileCheck %s --implicit-check-not=error: --implicit-check-not=warning:
// clang-format off

template <class T> T&& move(T& value);
int use(int);
#define CHECKED(call) ((call) == 0 ? "" : #call)

// CHECK-DAG: :[[@LINE+1]]:14: warning: debug_print does nothing on a declaration without a body
void other([[debug_print]] int a, int b);
void other(int a, [[debug_print]] int b) {}

// CHECK-DAG: :[[@LINE+1]]:48: error: 'debug_print::at' does not apply to a pack
template <class... T> void pack([[debug_print::at(exit)]] T... values) {}

template <class T> void constrained([[debug_print]] T x) requires false || requires { x + 1; } {}

struct holder {
  // CHECK-DAG: :[[@LINE+1]]:65: warning: 'given' is not dumped, as a member initializer may move from it first
  holder([[debug_print]] int given, bool b) : kept(b ? 0 : move(given)) {}
  int kept;
};

void statements(int n) {
  // CHECK-DAG: :[[@LINE+1]]:9: error: debug_print applies to a variable
  use([[debug_print]] n);
  // CHECK-DAG: :[[@LINE+1]]:5: error: here debug_print takes only a title
  [[debug_print(n)]] use(n);
  // CHECK-DAG: :[[@LINE+1]]:31: warning: this argument cannot be logged without changing the program
  [[debug_print]] CHECKED(use(use(n)));
  // CHECK-DAG: :[[@LINE+1]]:14: error: this jump passes the annotated variable 'skipped'
  if (n > 0) goto inner;
  [[debug_print]] int skipped;
  { inner:; }
}
