// An array of char in a struct prints as text, which stays text in every format and in a trace.
// RUN: %cxx %s -o %t && %t | FileCheck %s
// RUN: env DEBUG_PRINT_FORMAT=compact %t | FileCheck %s
// RUN: env DEBUG_PRINT_FORMAT=hex %t | FileCheck %s --check-prefix=HEX
// RUN: env DEBUG_PRINT_FORMAT=json DEBUG_PRINT_NAME=odd %t | FileCheck %s --check-prefix=JSON
// RUN: env DEBUG_PRINT_TRACE=%t.trace %t > /dev/null && debug-print show %t.trace | FileCheck %s
#include <array>
#include <cstdint>

namespace {

enum class letter : char { a = 'a' };

struct layer {
  char name[64];
  int width;
};
struct mixed {
  char full[3];
  std::array<char, 4> boxed;
  char rows[2][3];
  char one;
  int8_t quantized[2];
  unsigned char bytes[2];
  letter letters[1];
};

} // namespace

int main() {
  [[debug_print]] const layer plain{"attn.q_proj", 7};
  // CHECK: plain = {name="attn.q_proj", width=7}
  // HEX: plain = {name="attn.q_proj", width=0x00000007}

  [[debug_print]] const layer odd{"\"\\\n\x1b[2J \xc3\xa9 \xff\xc2\x9b\0z", 8};
  // CHECK-NEXT: odd = {name="\"\\\n\x1b[2J é \xff\xc2\x9b\x00z", width=8}
  // JSON: "values":"{name=\"\\\"\\\\\\n\\x1b[2J é \\xff\\xc2\\x9b\\x00z\", width=8}"}

  [[debug_print]] const mixed kinds{{'a', 'b', 'c'}, {},      {"x", "yz"}, 'A',
                                    {-1, 65},        {66, 0}, {letter::a}};
  // CHECK-NEXT: kinds = {full="abc", boxed="", rows=["x", "yz"], one=65, quantized=[-1, 65], bytes=[66, 0], letters=[97]}

  [[debug_print]] const layer both[] = {{"a", 1}, {"b", 2}};
  // CHECK: [{name="a", width=1}, {name="b", width=2}
  [[debug_print]] const char alone[] = "A";
  // CHECK: [65, 0
}
