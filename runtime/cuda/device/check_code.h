// The parameters of the kernel in check_code.cu.
#ifndef DEBUG_PRINT_CUDA_DEVICE_CHECK_CODE_H
#define DEBUG_PRINT_CUDA_DEVICE_CHECK_CODE_H

#include <debug_print/detail/abi/channel.h>

namespace debug_print::detail {

constexpr u32 check_threads = 256;
constexpr u32 check_blocks_per_sm = 4;
constexpr u32 check_quads_per_thread = 8; // as many as offer_quads keeps in flight

// A tensor of whole bytes at plain strides, whose elements the host has selected. It is small,
// since a launch copies it.
struct check_job {
  static constexpr u32 text_capacity = 768;

  record_header header; // with the launch's label, but for its serial and its replay
  axis axes[max_rank];
  trigger_rule trigger;
  u64 selected;
  i64 edge;
  bool is_gapless;  // the elements fill the memory from the address on, in some order
  bool is_in_order; // and that is row-major
  u64 token;        // of this launch or graph node alone
  u64* claim;
  u64* started_blocks; // of all the replays; null outside a graph
  char texts[text_capacity];
};

// The PTX of check_code.cu.
extern const char check_code_ptx[];

} // namespace debug_print::detail

#endif
