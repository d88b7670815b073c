#include "cuda/launch/crumb_memory.h"

#include "core/threads.h"
#include "cuda/driver/contexts.h"
#include "jit/worker.h"

#include <dlfcn.h>
#include <fmt/format.h>
#include <sys/mman.h>

#include <filesystem>
#include <system_error>
#include <thread>

namespace debug_print::runtime::cuda {
namespace {

constexpr u64 flights_bytes = max_launches * sizeof(flight);
constexpr u32 copied_bytes = 4 << 20;
constexpr std::chrono::milliseconds copy_patience{250};

std::shared_ptr<u8> map_zeros(u64 size) {
  void* memory = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED)
    throw std::system_error(errno, std::generic_category(), "cannot allocate room for breadcrumbs");
  madvise(memory, size, MADV_HUGEPAGE);
  return {static_cast<u8*>(memory), [size](u8* start) { munmap(start, size); }};
}

} // namespace

crumb_memory::crumb_memory(const option_values& options, int device)
    : context_(current_home()), device_(device), is_on_host_(options.crumbs_on_host),
      pool_bytes_(std::clamp<u64>(4 * options.buffer_bytes, u64{1} << 20, u64{2} << 30)),
      host_bytes_(is_on_host_ ? pool_bytes_ : copied_bytes),
      pinned_(map_zeros(host_bytes_ + flights_bytes)) {
  const driver_api& cu = api();
  u8* mapped = nullptr;
  check(cu.cuMemHostRegister(pinned_.get(), host_bytes_ + flights_bytes,
                             cu::host_register_device_map),
        "pin the breadcrumbs");
  check(cu.cuMemHostGetDevicePointer(&mapped, pinned_.get(), 0), "map the breadcrumbs");
  pool_ = bit_copy<u64>(mapped);
  flights_ = reinterpret_cast<flight*>(mapped + host_bytes_);
  if (is_on_host_)
    return;
  check(cu.cuStreamCreate(&stream_, cu::stream_non_blocking), "create a stream");
  check(cu.cuMemAlloc(&pool_, pool_bytes_), "allocate the breadcrumbs");
  check(cu.cuMemsetD8Async(pool_, 0, pool_bytes_, stream_), "clear the breadcrumbs");
  check(cu.cuStreamSynchronize(stream_), "clear the breadcrumbs");
  cu.cuIpcGetMemHandle(&handle_, pool_); // if there is none, the worker says so
}

const flight* crumb_memory::flights() const {
  return reinterpret_cast<const flight*>(pinned_.get() + host_bytes_);
}

// While the program waits in a call such as cudaMemcpy, the driver holds other threads' copies back. After a
// fault it refuses them. Another process can still read the memory, if it has room for a context.
std::vector<u8> crumb_memory::read_crumbs(crumb_extent extent, std::chrono::milliseconds gap) {
  if (is_on_host_)
    return copy(extent, gap);
  std::packaged_task task([=, self = shared_from_this()] { return self->copy(extent, gap); });
  std::future<std::vector<u8>> copied = task.get_future();
  {
    const signals_blocked blocked;
    std::thread(std::move(task)).detach();
  }
  try {
    if (copied.wait_for(gap + copy_patience) == std::future_status::ready)
      return copied.get();
  } catch (const std::runtime_error&) { // NOLINT(bugprone-empty-catch): the context has failed
  }
  return copy_in_worker(extent, gap);
}

std::vector<u8> crumb_memory::copy(crumb_extent extent, std::chrono::milliseconds gap) {
  const std::scoped_lock lock(copying_);
  std::vector<u8> bytes;
  const auto append = [&] {
    if (is_on_host_) {
      bytes.insert(bytes.end(), pinned_.get() + extent.first,
                   pinned_.get() + extent.first + extent.bytes);
      return;
    }
    const context_scope inside(context_);
    const relaxed_capture_scope relaxed;
    for (u32 done = 0; done < extent.bytes; done += copied_bytes) {
      const u32 size = std::min(extent.bytes - done, copied_bytes);
      check(api().cuMemcpyDtoHAsync(pinned_.get(), pool_ + extent.first + done, size, stream_),
            "read the breadcrumbs");
      check(api().cuStreamSynchronize(stream_), "read the breadcrumbs");
      bytes.insert(bytes.end(), pinned_.get(), pinned_.get() + size);
    }
  };
  append();
  if (gap.count() != 0) {
    std::this_thread::sleep_for(gap);
    append();
  }
  return bytes;
}

std::vector<u8> crumb_memory::copy_in_worker(crumb_extent extent,
                                             std::chrono::milliseconds gap) const {
  try {
    Dl_info driver{};
    dladdr(reinterpret_cast<void*>(api().cuMemAlloc), &driver);
    const std::string bytes =
        jit::run_worker({"read-device", fmt::to_string(device_), fmt::to_string(extent.first),
                         fmt::to_string(extent.bytes), fmt::to_string(gap.count())},
                        {handle_.data(), handle_.size()},
                        std::filesystem::path(driver.dli_fname).parent_path())
            .output;
    if (bytes.size() != u64{extent.bytes} * (gap.count() != 0 ? 2 : 1))
      throw std::runtime_error("the copy is cut short");
    return {bytes.begin(), bytes.end()};
  } catch (const std::runtime_error& error) {
    throw std::runtime_error(fmt::format(
        "its breadcrumbs cannot be read ({}); run it again with DEBUG_PRINT_CRUMBS=host",
        error.what()));
  }
}

} // namespace debug_print::runtime::cuda
