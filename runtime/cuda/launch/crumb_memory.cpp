#include "cuda/launch/crumb_memory.h"

#include "core/threads.h"
#include "cuda/driver/contexts.h"

#include <fmt/format.h>
#include <sys/mman.h>

#include <system_error>
#include <thread>

namespace debug_print::runtime::cuda {
namespace {

constexpr u64 flights_bytes = max_launches * sizeof(flight);
constexpr u32 copied_bytes = 4 << 20;
constexpr std::chrono::seconds copy_patience{2};

std::shared_ptr<u8> map_zeros(u64 size) {
  void* memory = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED)
    throw std::system_error(errno, std::generic_category(), "cannot allocate room for breadcrumbs");
  madvise(memory, size, MADV_HUGEPAGE);
  return {static_cast<u8*>(memory), [size](u8* start) { munmap(start, size); }};
}

} // namespace

crumb_pool pool_for(const option_values& options, bool module_marks_waits) {
  return options.crumbs.value_or(module_marks_waits ? device_pool : host_pool);
}

crumb_memory::crumb_memory(const option_values& options)
    : context_(current_home()),
      pool_bytes_(std::clamp<u64>(4 * options.buffer_bytes, u64{1} << 20, u64{2} << 30)),
      pinned_(map_zeros(pool_bytes_ + flights_bytes + copied_bytes)) {
  const driver_api& cu = api();
  u8* mapped = nullptr;
  check(cu.cuMemHostRegister(pinned_.get(), pool_bytes_ + flights_bytes + copied_bytes,
                             cu::host_register_device_map),
        "pin the breadcrumbs");
  check(cu.cuMemHostGetDevicePointer(&mapped, pinned_.get(), 0), "map the breadcrumbs");
  pools_[host_pool] = bit_copy<u64>(mapped);
  if (options.crumbs == host_pool)
    return;
  check(cu.cuStreamCreate(&stream_, cu::stream_non_blocking), "create a stream");
  check(cu.cuMemAlloc(&pools_[device_pool], pool_bytes_), "allocate the breadcrumbs");
  check(cu.cuMemsetD8Async(pools_[device_pool], 0, pool_bytes_, stream_), "clear the breadcrumbs");
  check(cu.cuStreamSynchronize(stream_), "clear the breadcrumbs");
}

flight_deck crumb_memory::deck() const {
  return {bit_copy<flight*>(pools_[host_pool] + pool_bytes_), pool_bytes_ / pool_chunks, {}};
}

const flight* crumb_memory::flights() const {
  return reinterpret_cast<const flight*>(pinned_.get() + pool_bytes_);
}

// The driver may hold a copy back behind the program's own work, so another thread makes it.
std::vector<u8> crumb_memory::read_crumbs(crumb_pool pool, crumb_extent extent) {
  if (pool == host_pool)
    return {pinned_.get() + extent.first, pinned_.get() + extent.first + extent.bytes};
  std::packaged_task copy(
      [self = shared_from_this(), extent] { return self->copy_from_device(extent); });
  std::future<std::vector<u8>> copied = copy.get_future();
  {
    const signals_blocked blocked;
    std::thread(std::move(copy)).detach();
  }
  try {
    if (copied.wait_for(copy_patience) == std::future_status::ready)
      return copied.get();
  } catch (const std::runtime_error&) { // NOLINT(bugprone-empty-catch): the context has failed
  }
  throw std::runtime_error("its breadcrumbs are in device memory, which cannot be read now; run it "
                           "again with DEBUG_PRINT_CRUMBS=host");
}

std::vector<u8> crumb_memory::copy_from_device(crumb_extent extent) {
  const std::scoped_lock lock(copying_);
  const context_scope inside(context_);
  const relaxed_capture_scope relaxed;
  u8* const room = pinned_.get() + pool_bytes_ + flights_bytes;
  std::vector<u8> bytes;
  while (bytes.size() < extent.bytes) {
    const size_t size = std::min<size_t>(extent.bytes - bytes.size(), copied_bytes);
    check(api().cuMemcpyDtoHAsync(room, pools_[device_pool] + extent.first + bytes.size(), size,
                                  stream_),
          "read the breadcrumbs");
    check(api().cuStreamSynchronize(stream_), "read the breadcrumbs");
    bytes.insert(bytes.end(), room, room + size);
  }
  return bytes;
}

} // namespace debug_print::runtime::cuda
