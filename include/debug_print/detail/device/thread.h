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
