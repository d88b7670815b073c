// The memory operations and clocks under the channel. Each has a device form and a host form, so
// that host threads can stand in for a GPU in tests.
#ifndef DEBUG_PRINT_DETAIL_DEVICE_MACHINE_H
#define DEBUG_PRINT_DETAIL_DEVICE_MACHINE_H

#include "../abi/wire_format.h"

namespace debug_print::detail::machine {

#ifdef __CUDA_ARCH__

// May be served by the multiprocessor's own cache, and so be out of date.
DEBUG_PRINT_FN u64 peek(const u64* from) {
  u64 value;
  asm volatile("ld.ca.u64 %0, [%1];" : "=l"(value) : "l"(from));
  return value;
}

// Starts to bring a word into that cache, so that loads which follow each other wait only once.
DEBUG_PRINT_FN void prefetch(const void* from) { asm volatile("prefetch.L1 [%0];" : : "l"(from)); }

DEBUG_PRINT_FN u64 load(const u64* from) { return *static_cast<const volatile u64*>(from); }

DEBUG_PRINT_FN void store(u64* to, u64 value) { *static_cast<volatile u64*>(to) = value; }

// The atomics name their address space. For a generic address, ptxas adds code for the other spaces.
DEBUG_PRINT_FN u64 global_address(const void* pointer) {
  u64 address;
  asm("cvta.to.global.u64 %0, %1;" : "=l"(address) : "l"(pointer));
  return address;
}

DEBUG_PRINT_FN u64 add(u64* to, u64 value) {
  u64 old;
  asm volatile("atom.global.add.u64 %0, [%1], %2;"
               : "=l"(old)
               : "l"(global_address(to)), "l"(value)
               : "memory");
  return old;
}

DEBUG_PRINT_FN void raise_to(u64* to, u64 value) {
  asm volatile("red.global.max.u64 [%0], %1;" : : "l"(global_address(to)), "l"(value) : "memory");
}

DEBUG_PRINT_FN void set_bits(u64* to, u64 bits) {
  asm volatile("red.global.or.b64 [%0], %1;" : : "l"(global_address(to)), "l"(bits) : "memory");
}

// Stores `value` if the word holds `expected`. Returns what it held.
DEBUG_PRINT_FN u64 claim(u64* word, u64 value, u64 expected = 0) {
  u64 old;
  asm volatile("atom.global.cas.b64 %0, [%1], %2, %3;"
               : "=l"(old)
               : "l"(global_address(word)), "l"(expected), "l"(value)
               : "memory");
  return old;
}

// Makes this thread's earlier stores visible to the host before its later ones.
DEBUG_PRINT_FN void fence() { asm volatile("membar.sys;" : : : "memory"); }

// The host sees this store after the thread's earlier ones, and those of the lanes that it has met
// since. Unlike fence(), it leaves the multiprocessor's cache as it is.
DEBUG_PRINT_FN void publish(u64* to, u64 value) {
#if __CUDA_ARCH__ >= 700
  asm volatile("st.release.sys.u64 [%0], %1;" : : "l"(to), "l"(value) : "memory");
#else
  fence();
  store(to, value);
#endif
}

// Spelled out because Clang splits the store in two, at a tenth of the speed across the bus.
DEBUG_PRINT_FN void store_quad(void* to, quad value) {
  asm volatile("st.v2.u64 [%0], {%1, %2};" : : "l"(to), "l"(value.low), "l"(value.high) : "memory");
}

// `from` is aligned to a quad.
DEBUG_PRINT_FN quad load_quad(const void* from) {
  quad value;
  asm volatile("ld.v2.u64 {%0, %1}, [%2];"
               : "=l"(value.low), "=l"(value.high)
               : "l"(from)
               : "memory");
  return value;
}

// `from` is aligned to four bytes.
DEBUG_PRINT_FN quad load_words(const void* from) {
  const auto* const words = static_cast<const u32*>(from);
  return {words[0] | (u64{words[1]} << 32), words[2] | (u64{words[3]} << 32)};
}

// The lanes of this warp that are running together, as a mask.
//
// ptxas takes the result of activemask for one value in all lanes that later run together, and tests
// only one lane's copy at a warp barrier. But groups that came apart can merge on the way there. One
// group then skips the barrier, and its other lanes wait for ever. Adding the lane's own bit, which is
// set already, makes ptxas test every copy.
DEBUG_PRINT_FN u32 active_lanes() {
  u32 mask;
  asm volatile("{ .reg .b32 own; mov.u32 own, %%lanemask_eq; activemask.b32 %0;"
               " or.b32 %0, %0, own; }"
               : "=r"(mask));
  return mask;
}

DEBUG_PRINT_FN u32 lane() {
  u32 index;
  asm volatile("mov.u32 %0, %%laneid;" : "=r"(index));
  return index;
}

// The place of the highest bit that is set.
DEBUG_PRINT_FN u32 last_of(u32 bits) {
  u32 index;
  asm("bfind.u32 %0, %1;" : "=r"(index) : "r"(bits));
  return index;
}

// All of `lanes` call these three.
DEBUG_PRINT_FN u32 lanes_where(u32 lanes, bool holds) {
  u32 mask;
  asm volatile("{ .reg .pred p; setp.ne.u32 p, %1, 0; vote.sync.ballot.b32 %0, p, %2; }"
               : "=r"(mask)
               : "r"(u32{holds}), "r"(lanes)
               : "memory");
  return mask;
}

DEBUG_PRINT_FN u32 from_lane(u32 lanes, u32 value, u32 source) {
  asm volatile("shfl.sync.idx.b32 %0, %0, %1, 31, %2;" : "+r"(value) : "r"(source), "r"(lanes));
  return value;
}

DEBUG_PRINT_FN void reconverge(u32 lanes) {
  asm volatile("bar.warp.sync %0;" : : "r"(lanes) : "memory");
}

// Keeps an object in memory from here on. What a dump needs is kept out of registers, since a
// kernel that grows past 64 of them can no longer be launched with 1024 threads.
DEBUG_PRINT_FN void keep_in_memory(const void* object) {
  asm volatile("" : : "l"(object) : "memory");
}

DEBUG_PRINT_FN u64 nanoseconds() {
  u64 now;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
  return now;
}

DEBUG_PRINT_FN void pause([[maybe_unused]] u32 nanoseconds) {
#if __CUDA_ARCH__ >= 700
  asm volatile("nanosleep.u32 %0;" : : "r"(nanoseconds));
#endif
}

#else

DEBUG_PRINT_FN u64 load(const u64* from) { return __atomic_load_n(from, __ATOMIC_ACQUIRE); }

DEBUG_PRINT_FN u64 peek(const u64* from) { return load(from); }

// NOLINTBEGIN(readability-non-const-parameter): the builtins write through these pointers.
DEBUG_PRINT_FN void store(u64* to, u64 value) { __atomic_store_n(to, value, __ATOMIC_RELEASE); }

DEBUG_PRINT_FN u64 add(u64* to, u64 value) {
  return __atomic_fetch_add(to, value, __ATOMIC_ACQ_REL);
}

DEBUG_PRINT_FN void raise_to(u64* to, u64 value) {
  u64 old = load(to);
  while (old < value &&
         !__atomic_compare_exchange_n(to, &old, value, true, __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE)) {
  }
}

DEBUG_PRINT_FN void set_bits(u64* to, u64 bits) { __atomic_fetch_or(to, bits, __ATOMIC_ACQ_REL); }

DEBUG_PRINT_FN u64 claim(u64* word, u64 value, u64 expected = 0) {
  __atomic_compare_exchange_n(word, &expected, value, false, __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE);
  return expected;
}
// NOLINTEND(readability-non-const-parameter)

// store() releases, which is all the order that the channel needs.
DEBUG_PRINT_FN void fence() {}
DEBUG_PRINT_FN void publish(u64* to, u64 value) { store(to, value); }

DEBUG_PRINT_FN void store_quad(void* to, quad value) { __builtin_memcpy(to, &value, sizeof value); }

DEBUG_PRINT_FN quad load_quad(const void* from) {
  return bit_copy<quad>(*static_cast<const u8*>(from));
}

DEBUG_PRINT_FN quad load_words(const void* from) { return load_quad(from); }

// A host thread is a warp of one lane.
DEBUG_PRINT_FN u32 active_lanes() { return 1; }
DEBUG_PRINT_FN u32 lane() { return 0; }
DEBUG_PRINT_FN u32 last_of(u32 /*bits*/) { return 0; }
DEBUG_PRINT_FN u32 lanes_where(u32 /*lanes*/, bool holds) { return holds ? 1 : 0; }
DEBUG_PRINT_FN u32 from_lane(u32 /*lanes*/, u32 value, u32 /*source*/) { return value; }
DEBUG_PRINT_FN void reconverge(u32 /*lanes*/) {}

DEBUG_PRINT_FN void keep_in_memory(const void* /*object*/) {}

// Defined by the tests that run producers on the host.
DEBUG_PRINT_HOST_DEVICE u64 nanoseconds();
DEBUG_PRINT_HOST_DEVICE void pause(u32 nanoseconds);

#endif

DEBUG_PRINT_FN u64 wide_from_lane(u32 lanes, u64 value, u32 source) {
  return from_lane(lanes, static_cast<u32>(value), source) |
         (u64{from_lane(lanes, static_cast<u32>(value >> 32), source)} << 32);
}

} // namespace debug_print::detail::machine

#endif
