// The parameters of the runtime's own kernels, which device_code.cu defines.
#ifndef DEBUG_PRINT_CUDA_DEVICE_DEVICE_CODE_H
#define DEBUG_PRINT_CUDA_DEVICE_DEVICE_CODE_H

#include <debug_print/detail/abi/channel.h>
#include <debug_print/detail/derive/host_recipe.h>
#include <debug_print/detail/derive/wide_item.h>

// Comments out an instruction that the runtime lets in on a device that has it.
#define DEBUG_PRINT_SINCE_HOPPER "//sm_90 "

namespace debug_print::detail {

constexpr u32 begin_kernel_threads = 32;
constexpr u32 end_kernel_threads = 512;
constexpr u32 dump_threads = 256;
// Few threads with many loads in flight each, since every thread sets up an outgoing record of its own.
constexpr u32 dump_blocks_per_sm = 2;

// A launch_plan up to its allocations.
struct plan_start {
  quad parts[divide_up(__builtin_offsetof(launch_plan, allocations), sizeof(quad))];
};

// How to make a dump's items. The sources of a struct's bytes follow it, and then a bit for each
// selected element, which is clear if that is masked.
struct device_recipe {
  linear_layout values;
  item_parts parts;
  u32 value_bytes;
  u32 source_count;
  axis selected[max_rank];
  i64 shape[max_rank];
  scale_map map;
  linear_layout scales;
  u64 scales_address;

  DEBUG_PRINT_FN const byte_source* sources() const {
    return reinterpret_cast<const byte_source*>(this + 1);
  }
  DEBUG_PRINT_FN const u8* mask() const {
    return reinterpret_cast<const u8*>(sources() + source_count);
  }
};

// Passed by value, so that a graph that captures the dump owns all that it needs.
struct strided_dump {
  static constexpr u32 text_capacity = 2560;

  record_header header;
  axis axes[max_rank];
  linear_layout layout; // with no parts if the axes' strides tell all
  u64 recipe;           // the address of a device_recipe that is read instead, or zero
  u32 quads_in_order; // of all the elements, if they lie in memory as whole quads of a record; else zero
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
