// Device memory is host memory here, and a table says which of it the GPU may read.
#include "state.h"

#include <sys/mman.h>

#include <cstring>

namespace {

struct mapping {
  u64 size;
  u64 range_start; // of the allocation or the reservation
  u64 range_size;
  context_handle context;
  bool is_readable = true;
  bool is_pinned = false;
};

std::map<u64, mapping> mappings;
std::map<u64, u64> reservations;

// At a fixed place, so that the tests can state addresses and distances.
u64 reserve(size_t size) {
  constexpr u64 page = u64{2} << 20;
  static u64 next = 0x5000'0000'0000;
  void* const wanted = bit_copy<void*>(next);
  size = divide_up<u64>(size, page) * page;
  if (mmap(wanted, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0) !=
      wanted)
    fake::misuse("its addresses are taken");
  return std::exchange(next, next + size);
}

const std::pair<const u64, mapping>* mapping_at(u64 address) {
  auto found = mappings.upper_bound(address);
  if (found == mappings.begin())
    return nullptr;
  --found;
  return address - found->first < found->second.size ? &*found : nullptr;
}

template <class T> void put(void* to, T value) { *static_cast<T*>(to) = value; }

} // namespace

bool fake::is_readable(u64 first, u64 size) {
  const auto* found = mapping_at(first);
  if (found == nullptr)
    return reads_pageable_memory(); // the host then faults in its place
  if (!found->second.is_readable)
    return false;
  const u64 rest = found->first + found->second.size - first;
  return size <= rest || is_readable(first + rest, size - rest);
}

int cuMemAlloc_v2(device_address* address, size_t size) {
  *address = reserve(size);
  mappings[*address] = {size, *address, size, fake::resource().context->home()};
  return mprotect(bit_copy<void*>(*address), size, PROT_READ | PROT_WRITE);
}

int cuMemFree_v2(device_address address) {
  const int status = fake::finish_work();
  if (const auto node = mappings.extract(address))
    mprotect(bit_copy<void*>(address), node.mapped().size, PROT_NONE);
  return status;
}

int cuMemAddressReserve(device_address* address, size_t size) {
  *address = reserve(size);
  reservations[*address] = size;
  return cu::success;
}

int cuMemMap(device_address address, size_t size) {
  const auto [start, reserved] = *--reservations.upper_bound(address);
  mappings[address] = {size, start, reserved, nullptr, false};
  return cu::success;
}

int cuMemSetAccess(device_address address, size_t size) {
  mappings.at(address).is_readable = true;
  return mprotect(bit_copy<void*>(address), size, PROT_READ | PROT_WRITE);
}

int cuMemUnmap(device_address address, size_t size) {
  mappings.erase(address);
  return mprotect(bit_copy<void*>(address), size, PROT_NONE);
}

int cuIpcGetMemHandle(ipc_handle* /*handle*/, device_address /*address*/) { return 0; }

int cuMemHostRegister_v2(void* memory, size_t size, unsigned /*flags*/) {
  const auto address = bit_copy<u64>(memory);
  mappings[address] = {size, address, size, fake::resource().context->home(), true, true};
  return cu::success;
}

void fake_pin_write_combined(void* memory, size_t size) {
  cuMemHostRegister_v2(memory, size, 0);
  mappings.at(bit_copy<u64>(memory)).is_readable = false;
}

int cuMemHostGetDevicePointer_v2(u8** on_device, void* memory, unsigned /*flags*/) {
  *on_device = static_cast<u8*>(memory);
  return cu::success;
}

int cuMemcpyHtoDAsync_v2(device_address to, const void* from, size_t size, stream_handle /*on*/) {
  std::memcpy(bit_copy<void*>(to), from, size);
  return cu::success;
}

int cuMemcpyDtoHAsync_v2(void* to, device_address from, size_t size, stream_handle stream) {
  const int status = cuStreamSynchronize(stream);
  std::copy_n(bit_copy<const u8*>(from), size, static_cast<u8*>(to));
  return status;
}

int cuMemsetD8Async(device_address to, unsigned char value, size_t size, stream_handle /*on*/) {
  std::memset(bit_copy<void*>(to), value, size);
  return cu::success;
}

int cuPointerGetAttribute(void* value, int attribute, device_address address) {
  const auto* found = mapping_at(address);
  if (found == nullptr)
    return error::invalid_value;
  const mapping& m = found->second;
  switch (attribute) {
  case cu::pointer_context:
    put(value, m.context);
    break;
  case cu::pointer_memory_type:
    put(value, m.is_pinned ? cu::memory_type_host : 2U);
    break;
  case cu::pointer_on_device:
    put(value, m.is_readable ? address : address ^ (u64{1} << 46));
    break;
  case cu::pointer_device:
    put(value, m.context != nullptr ? m.context->device : 0);
    break;
  case cu::pointer_buffer_id: // no address is handed out twice
  case cu::pointer_range_start:
    put(value, m.range_start);
    break;
  case cu::pointer_range_size:
    put(value, m.range_size);
    break;
  case cu::pointer_mapping_start:
    put(value, found->first);
    break;
  case cu::pointer_mapping_size:
    put(value, m.size);
    break;
  case cu::pointer_is_mapped:
    put(value, true);
    break;
  case cu::pointer_access:
    if (fake::current() == nullptr)
      return error::invalid_context;
    put(value, m.is_readable ? 3U : 0U);
    break;
  case cu::pointer_is_managed:
    put(value, false);
    break;
  case cu::pointer_pool:
    put(value, u64{0});
    break;
  default:
    fake::misuse("that attribute of a pointer is not faked");
  }
  return cu::success;
}

int cuPointerGetAttributes(unsigned count, const int* attributes, void** values,
                           device_address address) {
  for (unsigned i = 0; i < count; ++i)
    cuPointerGetAttribute(values[i], attributes[i], address);
  return cu::success;
}
