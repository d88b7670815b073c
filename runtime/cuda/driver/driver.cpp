#include "cuda/driver/driver.h"

#include "core/writing.h"
#include "cuda/driver/loaded_objects.h"

#include <dlfcn.h>
#include <fmt/format.h>

#include <atomic>
#include <thread>

namespace debug_print::runtime::cuda {
namespace {

const driver_api* resolve(void* library) {
  driver_api found{};
  const char* missing = nullptr;
#define DEBUG_PRINT_RESOLVE(name, suffix, ...)                                                     \
  found.name = reinterpret_cast<decltype(found.name)>(dlsym(library, #name #suffix));              \
  missing = found.name == nullptr ? #name : missing;
  DEBUG_PRINT_DRIVER_FUNCTIONS(DEBUG_PRINT_RESOLVE)
#undef DEBUG_PRINT_RESOLVE
  if (missing == nullptr)
    return new driver_api(found);
  warn_once(fmt::format("nothing is dumped from the GPU: its driver lacks {}; install one for "
                        "CUDA 12.5 or later",
                        missing));
  return nullptr;
}

} // namespace

const driver_api* loaded_driver() {
  static std::atomic<const driver_api*> driver{nullptr};
  static std::atomic<u64> looked_at{0};
  if (const driver_api* known = driver)
    return known;
  const u64 loads = library_loads();
  if (looked_at == loads)
    return driver;
  if (void* library = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD))
    driver = resolve(library);
  looked_at = loads;
  return driver;
}

const char* error_name(int status) {
  const char* name = nullptr;
  return api().cuGetErrorName(status, &name) == cu::success ? name : "an unknown error";
}

void check(int status, std::string_view what) {
  if (status != cu::success)
    throw std::runtime_error(fmt::format("cannot {}: {}", what, error_name(status)));
}

context_scope::context_scope(context_handle context) {
  check(api().cuCtxPushCurrent(context), "enter the context");
}

context_scope::~context_scope() {
  context_handle left = nullptr;
  api().cuCtxPopCurrent(&left);
}

int attribute_of(function_handle function, int attribute) {
  int value = 0;
  api().cuFuncGetAttribute(&value, attribute, function);
  return value;
}

int poll_event(event_handle event, const std::function<bool()>& gives_up) {
  int status = cu::success;
  while ((status = api().cuEventQuery(event)) == cu::not_ready && !gives_up())
    std::this_thread::sleep_for(std::chrono::microseconds(100));
  return status;
}

int launch_node(const kernel_node& launch, stream_handle stream) {
  const auto& [function, grid, block, shared_bytes, arguments, extra] = launch;
  return api().cuLaunchKernel(bit_copy<function_handle>(function), grid[0], grid[1], grid[2],
                              block[0], block[1], block[2], shared_bytes, stream, arguments, extra);
}

std::optional<u64> capture_id(stream_handle stream) {
  int status = 0;
  u64 id = 0;
  api().cuStreamGetCaptureInfo(stream, &status, &id, nullptr, nullptr, nullptr);
  return status == cu::capture_active ? std::optional(id) : std::nullopt;
}

std::vector<void*> nodes_of(graph_handle graph) {
  size_t count = 0;
  api().cuGraphGetNodes(graph, nullptr, &count);
  std::vector<void*> nodes(count);
  if (count != 0 && api().cuGraphGetNodes(graph, nodes.data(), &count) != cu::success)
    nodes.clear();
  return nodes;
}

graph_handle capturing_graph(stream_handle stream) {
  int status = 0;
  graph_handle graph = nullptr;
  api().cuStreamGetCaptureInfo(stream, &status, nullptr, &graph, nullptr, nullptr);
  return status == cu::capture_active ? graph : nullptr;
}

} // namespace debug_print::runtime::cuda
