// The runtime needs each of its driver functions to exist, even those that no test reaches.
#include "state.h"

#define FAKE_UNUSED(name, suffix, ...)                                                             \
  [[gnu::weak]] int name##suffix(__VA_ARGS__) { fake::misuse(#name " is not faked"); }
DEBUG_PRINT_DRIVER_FUNCTIONS(FAKE_UNUSED)
