// The parameters of the runtime's own kernels, which device_code.cu defines.
#ifndef DEBUG_PRINT_CUDA_DEVICE_DEVICE_CODE_H
#define DEBUG_PRINT_CUDA_DEVICE_DEVICE_CODE_H

#include <debug_print/detail/abi/channel.h>
#include <debug_print/detail/abi/linear_layout.h>

namespace debug_print::detail {

constexpr u32 begin_kernel_threads = 32;
constexpr u32 end_kernel_threads = 512;
constexpr u32 dump_threads = 256;
// Few threads with many loads in flight each, since every thread sets up an outgoing record of its own.
constexpr u32 dump_blocks_per_sm = 2;

// Passed by value, so that a graph that captures the dump owns all that it needs.
struct strided_dump {
  static constexpr u32 text_capacity = 2560;

  record_header header;
  axis axes[max_rank];
  linear_layout layout; // with no parts if the axes' strides tell all
  char texts[text_capacity];
};

// Serves the dumps of one stream in turn, each of which leaves it as zeros.
struct stream_words {
  offender_search search;
  u64 finished_blocks;
};

// How many of `most` blocks share a tensor. A few fill the bus, and more only scatter its traffic.
DEBUG_PRINT_FN u32 blocks_for(u64 elements, bool only_copies, u32 most) {
  constexpr u64 elements_per_block = 4096;
  constexpr u32 copying_blocks = 12;
  return static_cast<u32>(
      smaller<u64>((elements / elements_per_block) + 1, only_copies ? copying_blocks : most));
}

// The PTX of device_code.cu.
extern const char device_code_ptx[];

} // namespace debug_print::detail

#endif
