// An annotated module, as the compiler would have written it, with one kernel that the fake GPU knows:
//   __global__ void add([[debug_print::shape(count)]] const int* values, int count) {
//     [[debug_print(count)]];
//   }
#ifndef DEBUG_PRINT_TEST_ADDER_H
#define DEBUG_PRINT_TEST_ADDER_H

#include "scenario.h"

struct adder {
  u32 flags = has_twin;
  u32 version = module_version;
  bool has_host_code = false;
  bool has_places = false; // its site, and a wait on an mbarrier
  stack_growth stack = {};

  // Also holds a kernel `plain`, which has no annotation.
  std::string code() const;
  module_handle load() const;
};

function_handle function_in(module_handle module, const std::string& name = "add");

// The arguments of `add`.
struct operands {
  const int* values = nullptr;
  int count = 0;
  std::array<void*, 2> pointers = {};

  void** list() {
    pointers = {static_cast<void*>(&values), &count};
    return pointers.data();
  }
};

int launch(const void* kernel, operands given, stream_handle stream = nullptr, unsigned threads = 1,
           unsigned shared_bytes = 0);

#endif
