// The intercepted calls that no other file defines: each waits, or is not faked.
#include "state.h"

namespace {

int stand_in(std::string_view symbol, std::string_view handler) {
  if (handler != "wait")
    fake::misuse(std::string(symbol) + " is not faked");
  return fake::finish_work();
}

} // namespace

#define FAKE_DEFINE(symbol, handler, ...)                                                          \
  [[gnu::weak]] int symbol(__VA_ARGS__) { return stand_in(#symbol, #handler); }
#define FAKE_DEFINE_SECOND(...)
#define FAKE_DEFINE_SECOND_ptsz FAKE_DEFINE
#define FAKE_DEFINE_SECOND_ptds FAKE_DEFINE
#define FAKE_DEFINE_CALL(name, suffix, since, per_thread, ...)                                     \
  FAKE_DEFINE(name##suffix, __VA_ARGS__)                                                           \
  FAKE_DEFINE_SECOND##per_thread(name##suffix##per_thread, __VA_ARGS__)
DEBUG_PRINT_DRIVER_CALLS(FAKE_DEFINE_CALL)
