// What the driver knows of an address, so that no dump reads memory that would fault.
#ifndef DEBUG_PRINT_CUDA_DRIVER_MEMORY_H
#define DEBUG_PRINT_CUDA_DRIVER_MEMORY_H

#include "cuda/driver/driver.h"

namespace debug_print::runtime::cuda {

struct address_range {
  u64 first;
  u64 last;

  bool holds(u64 address) const { return first <= address && address <= last; }
};

constexpr address_range all_addresses{0, ~u64{0}};

struct allocation {
  address_range extent;   // of memory that is mapped by hand, all that was reserved
  context_handle context; // null for memory from a pool or mapped by hand
  int device;
  bool host_can_write; // pinned or managed
  bool is_pinned;
  bool is_mapped_by_hand;
  bool in_graph; // it exists only while a graph runs
};

// The CUDA allocation that holds an address. None for a reserved address that is not mapped.
std::optional<allocation> allocation_at(u64 address);

// No two allocations of a process share one. Zero if there is none.
u64 buffer_id_at(u64 address);

// The same among the allocations that a graph under capture will make, on the current device.
std::optional<allocation> allocation_in(graph_handle graph, u64 address);

// The part of an allocation around `address` that the current context's kernels can read without a
// gap. None if they cannot read that address. It need not reach further than `wanted`.
std::optional<address_range> readable_part(const allocation& memory, u64 address,
                                           address_range wanted = all_addresses);

// The same for an address of any kind: on some systems, kernels can read all of the process's memory.
std::optional<address_range> readable_around(u64 address);

// For an address that cannot be read: how far it is from an allocation, as a field of a record's header. Empty if
// none is found within the reach of an int offset. It may take some milliseconds.
std::string distance_from_allocations(u64 address);

} // namespace debug_print::runtime::cuda

#endif
