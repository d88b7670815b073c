// What a GPU thread can ask about itself.
#ifndef DEBUG_PRINT_DETAIL_DEVICE_THREAD_H
#define DEBUG_PRINT_DETAIL_DEVICE_THREAD_H

#include "gate.h"

#ifdef __CUDA_ARCH__
// Volatile, or the reads would be hoisted out of the kernel's loops, and held in its registers.
#define DEBUG_PRINT_READ_REGISTER(name)                                                            \
  DEBUG_PRINT_DEVICE_FN u32 name##_x() {                                                           \
    u32 value;                                                                                     \
    asm volatile("mov.u32 %0, %%" #name ".x;" : "=r"(value));                                      \
    return value;                                                                                  \
  }                                                                                                \
  DEBUG_PRINT_DEVICE_FN void read_##name(u32* xyz) {                                               \
    xyz[0] = name##_x();                                                                           \
    asm volatile("mov.u32 %0, %%" #name ".y;" : "=r"(xyz[1]));                                     \
    asm volatile("mov.u32 %0, %%" #name ".z;" : "=r"(xyz[2]));                                     \
  }

namespace debug_print::detail {

DEBUG_PRINT_READ_REGISTER(tid)
DEBUG_PRINT_READ_REGISTER(ntid)
DEBUG_PRINT_READ_REGISTER(ctaid)
DEBUG_PRINT_READ_REGISTER(nctaid)
#undef DEBUG_PRINT_READ_REGISTER

DEBUG_PRINT_DEVICE_FN u64 grid_id() {
  u64 id;
  asm("mov.u64 %0, %%gridid;" : "=l"(id));
  return id;
}

DEBUG_PRINT_DEVICE_FN thread_place this_thread(u32 active) {
  u32 thread[3], threads[3], block[3], blocks[3]; // NOLINT(readability-isolate-declaration)
  read_tid(thread);
  read_ntid(threads);
  read_ctaid(block);
  read_nctaid(blocks);
  const u32 linear = (((thread[2] * threads[1]) + thread[1]) * threads[0]) + thread[0];
  return {grid_id(), (u64{(block[2] * blocks[1]) + block[1]} * blocks[0]) + block[0],
          linear,    threads[0] * threads[1] * threads[2],
          blocks[0], (active & ((1U << (linear % 32)) - 1)) == 0};
}

DEBUG_PRINT_DEVICE_FN memory_space space_of(const void* address) {
  u32 space;
  asm("{ .reg .pred p; mov.u32 %0, %2;"
      " isspacep.const p, %1; @p mov.u32 %0, %3;"
      " isspacep.shared p, %1; @p mov.u32 %0, %4;"
      " isspacep.local p, %1; @p mov.u32 %0, %5; }"
      : "=r"(space)
      : "l"(address), "n"(int(memory_space::global)), "n"(int(memory_space::constant)),
        "n"(int(memory_space::shared)), "n"(int(memory_space::registers)));
  return static_cast<memory_space>(space);
}

// Says where the record's address lies. Another block's shared memory is gone once that block ends,
// and a load then faults; at the end of a scope or after a barrier, nothing holds that block back.
DEBUG_PRINT_DEVICE_FN void locate(record_header& header) {
  header.space = space_of(bit_copy<const void*>(header.address));
#if __CUDA_ARCH__ >= 900
  u32 is_in_cluster;
  asm("{ .reg .pred p; isspacep.shared::cluster p, %1; selp.u32 %0, 1, 0, p; }"
      : "=r"(is_in_cluster)
      : "l"(header.address));
  if (header.space != memory_space::global || is_in_cluster == 0)
    return;
  u32 rank;
  asm volatile("getctarank.u64 %0, %1;" : "=r"(rank) : "l"(header.address));
  header.space = memory_space::shared;
  header.owner = static_cast<u8>(rank + 1);
  if (header.when == moment::exit || header.when == moment::sync || header.when == moment::wait)
    header.status = view_status::owner_may_be_gone;
#endif
}

DEBUG_PRINT_DEVICE_FN bool is_first_thread() {
  u32 thread[3];
  u32 block[3];
  read_tid(thread);
  read_ctaid(block);
  return (thread[0] | thread[1] | thread[2] | block[0] | block[1] | block[2]) == 0;
}

} // namespace debug_print::detail
#endif

#endif
