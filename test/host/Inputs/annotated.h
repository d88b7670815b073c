#pragma once

inline int triple(int value) {
  [[debug_print]] const int in_header = 3 * value;
  return in_header;
}
