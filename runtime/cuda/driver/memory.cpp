#include "cuda/driver/memory.h"

#include <fmt/format.h>
#include <sys/uio.h>
#include <unistd.h>

#include <cerrno>
#include <fstream>
#include <limits>

namespace debug_print::runtime::cuda {
namespace {

template <class T> std::optional<T> pointer_attribute(int attribute, u64 address) {
  T value{};
  if (api().cuPointerGetAttribute(&value, attribute, address) != cu::success)
    return std::nullopt;
  return value;
}

// One call of cuMemMap's worth, or less of an allocation that lies inside a mapping.
std::optional<address_range> readable_piece(const allocation& memory, u64 address) {
  if (pointer_attribute<unsigned>(cu::pointer_access, address) == 0U)
    return std::nullopt;
  if (!memory.is_mapped_by_hand)
    return memory.extent;
  const std::optional<u64> start = pointer_attribute<u64>(cu::pointer_mapping_start, address);
  const std::optional<u64> size = pointer_attribute<u64>(cu::pointer_mapping_size, address);
  if (!start || !size || address - *start >= *size)
    return std::nullopt;
  return address_range{std::max(*start, memory.extent.first),
                       std::min(*start + *size - 1, memory.extent.last)};
}

// A buffer that grows may go on in a reservation of its own.
std::optional<address_range> piece_mapped_by_hand(u64 address) {
  const std::optional<allocation> memory = allocation_at(address);
  return memory && memory->is_mapped_by_hand ? readable_piece(*memory, address) : std::nullopt;
}

bool kernels_read_pageable_memory() {
  int device = 0;
  int can = 0;
  return api().cuCtxGetDevice(&device) == cu::success &&
         api().cuDeviceGetAttribute(&can, cu::pageable_memory_access, device) == cu::success &&
         can != 0;
}

// A sandbox may forbid the question, and the answer is then no.
bool faults_on_host(u64 address) {
  const int programs_error = errno;
  char byte = 0;
  const iovec to{&byte, 1};
  const iovec from{bit_copy<void*>(address), 1};
  const bool faults = process_vm_readv(getpid(), &to, 1, &from, 1, 0) != 1 && errno == EFAULT;
  errno = programs_error;
  return faults;
}

std::optional<address_range> readable_by_process(u64 address) {
  // Far cheaper than the list, and most words that are asked about are no addresses at all.
  if (faults_on_host(address))
    return std::nullopt;
  std::ifstream maps("/proc/self/maps");
  maps.imbue(std::locale::classic());
  std::optional<address_range> run;
  u64 start = 0;
  u64 end = 0;
  char dash = 0;
  char readable = 0;
  while (maps >> std::hex >> start >> dash >> end >> readable) {
    maps.ignore(std::numeric_limits<std::streamsize>::max(), '\n');
    if (readable != 'r')
      continue;
    if (run && run->last + 1 == start)
      run->last = end - 1;
    else if (start <= address)
      run = {start, end - 1};
    else
      break;
  }
  return run && run->holds(address) ? run : std::nullopt;
}

constexpr u64 granule = 512;             // an allocation starts at a multiple of this
constexpr u64 page = u64{2} << 20;       // and the driver takes memory in these
constexpr u64 int_reach = u64{32} << 30; // of an int offset into 16-byte elements

// The first allocation that a multiple of `step` falls in, going outwards from `address`.
std::optional<address_range> first_around(u64 address, u64 step, u64 reach) {
  const u64 below = address & ~(step - 1);
  for (u64 distance = 0; distance < reach; distance += step)
    for (const u64 probe : {below - distance, below + step + distance})
      if (const std::optional<allocation> memory = allocation_at(probe))
        return readable_part(*memory, probe).value_or(memory->extent);
  return std::nullopt;
}

} // namespace

std::optional<allocation> allocation_at(u64 address) {
  constexpr std::array attributes{
      cu::pointer_context,     cu::pointer_memory_type, cu::pointer_is_managed, cu::pointer_device,
      cu::pointer_range_start, cu::pointer_range_size,  cu::pointer_is_mapped,  cu::pointer_pool};
  allocation found{};
  unsigned type = 0;
  unsigned managed = 0;
  unsigned mapped = 0;
  u64 size = 0;
  u64 pool = 0;
  std::array<void*, attributes.size()> values{static_cast<void*>(&found.context),
                                              &type,
                                              &managed,
                                              &found.device,
                                              &found.extent.first,
                                              &size,
                                              &mapped,
                                              &pool};
  if (api().cuPointerGetAttributes(attributes.size(), attributes.data(), values.data(), address) !=
          cu::success ||
      type == 0 || size == 0)
    return std::nullopt;
  found.extent.last = found.extent.first + size - 1;
  found.is_pinned = type == cu::memory_type_host && managed == 0;
  found.host_can_write = found.is_pinned || managed != 0;
  found.is_mapped_by_hand = found.context == nullptr && pool == 0 && managed == 0;
  return found.is_mapped_by_hand && mapped == 0 ? std::nullopt : std::optional(found);
}

u64 buffer_id_at(u64 address) {
  u64 id = 0;
  void* value = &id;
  api().cuPointerGetAttributes(1, &cu::pointer_buffer_id, &value, address);
  return id;
}

std::optional<allocation> allocation_in(graph_handle graph, u64 address) {
  std::vector<void*> nodes = nodes_of(graph);
  // The latest first, since a graph may reuse an address.
  for (; !nodes.empty(); nodes.pop_back()) {
    int type = 0;
    allocation_node node{};
    allocation found{};
    if (api().cuGraphNodeGetType(nodes.back(), &type) == cu::success &&
        type == cu::allocation_node_type &&
        api().cuGraphMemAllocNodeGetParams(nodes.back(), &node) == cu::success &&
        address - node.address < node.size && api().cuCtxGetDevice(&found.device) == cu::success) {
      found.extent = {node.address, node.address + node.size - 1};
      found.in_graph = true;
      return found;
    }
  }
  return std::nullopt;
}

std::optional<address_range> readable_part(const allocation& memory, u64 address,
                                           address_range wanted) {
  if (memory.in_graph || (memory.host_can_write && !memory.is_pinned))
    return memory.extent;
  // Write-combined and registered memory may have another address on the device.
  if (memory.is_pinned && !memory.is_mapped_by_hand)
    return pointer_attribute<u64>(cu::pointer_on_device, address) == address
               ? std::optional(memory.extent)
               : std::nullopt;
  std::optional<address_range> run = readable_piece(memory, address);
  if (!run || !memory.is_mapped_by_hand)
    return run;
  std::optional<address_range> next;
  while (run->last < wanted.last && (next = piece_mapped_by_hand(run->last + 1)))
    run->last = next->last;
  while (run->first > wanted.first && (next = piece_mapped_by_hand(run->first - 1)))
    run->first = next->first;
  return run;
}

std::optional<address_range> readable_around(u64 address) {
  if (const std::optional<allocation> memory = allocation_at(address))
    return readable_part(*memory, address);
  return kernels_read_pageable_memory() ? readable_by_process(address) : std::nullopt;
}

// The driver has no list of its allocations, so this asks about addresses further and further away.
std::string distance_from_allocations(u64 address) {
  if (!faults_on_host(address))
    return {};
  std::optional<address_range> found = first_around(address, granule, page);
  if (!found) {
    found = first_around(address, page, int_reach);
    // Small allocations share a page, and the first is not the nearest from above.
    if (found && found->last < address)
      found = first_around(found->last | (page - 1), granule, page).value_or(*found);
  }
  if (!found)
    return {};
  if (found->holds(address))
    return "access=none";
  const bool is_before = address < found->first;
  return fmt::format("outside={} bytes {} the {} allocated at {:#x}",
                     is_before ? found->first - address : address - found->last - 1,
                     is_before ? "before" : "past", found->last - found->first + 1, found->first);
}

} // namespace debug_print::runtime::cuda
