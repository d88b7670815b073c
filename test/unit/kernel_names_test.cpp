// The symbols are those that nvcc and Clang write.
#include "cuda/launch/kernel_names.h"

#include <gtest/gtest.h>

namespace debug_print::runtime::cuda {
namespace {

TEST(kernel_names, lose_the_tag_of_their_file) {
  EXPECT_EQ(without_file_tag("__nv_static_21__58d00387_4_b_cu_main__Z1kPf"), "_Z1kPf");
  EXPECT_EQ(without_file_tag("__nv_static_30__b075337d_4_s_cu_7c973ff1_9891__Z3temILi3EEvPf"),
            "_Z3temILi3EEvPf");
  EXPECT_EQ(without_file_tag("_ZL5localPi__intern__2fa2005bad7da510"), "_ZL5localPi");
  EXPECT_EQ(without_file_tag("_Z6directPi"), "_Z6directPi");
  EXPECT_EQ(without_file_tag("plain"), "plain");
}

TEST(kernel_names, are_shortened) {
  EXPECT_EQ(short_kernel_name("_ZN2ns4gemmIfEEvi"), "ns::gemm");
  EXPECT_EQ(short_kernel_name("_ZL5localPi"), "local");
  EXPECT_EQ(short_kernel_name("_ZN12_GLOBAL__N_17unnamedEPKi"), "unnamed");
  EXPECT_EQ(short_kernel_name("plain"), "plain");
}

} // namespace
} // namespace debug_print::runtime::cuda
