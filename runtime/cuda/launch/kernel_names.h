// The names that compilers give to kernels.
#ifndef DEBUG_PRINT_CUDA_LAUNCH_KERNEL_NAMES_H
#define DEBUG_PRINT_CUDA_LAUNCH_KERNEL_NAMES_H

#include <string>
#include <string_view>

namespace debug_print::runtime::cuda {

// The mangled name in a kernel's symbol. In relocatable code, a kernel with internal linkage has a
// tag of its file as well.
std::string_view without_file_tag(std::string_view symbol);

// "ns::gemm" for the mangled name of void ns::gemm<float>(int).
std::string short_kernel_name(const std::string& mangled);

// As records and messages have it.
inline std::string shown_name(std::string_view symbol) {
  return short_kernel_name(std::string(without_file_tag(symbol)));
}

} // namespace debug_print::runtime::cuda

#endif
