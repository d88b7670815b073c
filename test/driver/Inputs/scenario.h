// A scenario is a small program against the fake driver. `PROGRAM NAME` runs one, and a test checks
// what it prints.
#ifndef DEBUG_PRINT_TEST_SCENARIO_H
#define DEBUG_PRINT_TEST_SCENARIO_H

#include "fake/cuda.h"

#include <debug_print/c_api.h>

#include <cstdio>

bool add_scenario(const char* name, void (*run)());

#define SCENARIO(name)                                                                             \
  static void name##_scenario();                                                                   \
  static const bool name##_is_added = add_scenario(#name, name##_scenario);                        \
  static void name##_scenario()

// What follows the scenario's name on the command line.
std::string_view variant();

void must(int status, int line = __builtin_LINE(), const char* file = __builtin_FILE());

// Waits, then prints a line that the records so far must precede.
void finish(const char* step);

stream_handle new_stream();

// 0, 1, 2, 3 in the current context's memory.
int* ramp();

// Dumps `count` ints.
void dump(const char* name, const int* values, std::optional<stream_handle> stream = std::nullopt,
          i64 count = 4, i64 stride = 1);

#endif
