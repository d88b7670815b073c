// debug-print read-device: copies breadcrumbs out of another process's device memory, for its runtime.
// That process's own driver may be locked by a call that waits, or dead after a fault.
#include "base/commands.h"
#include "core/text.h"

#include <dlfcn.h>
#include <fmt/format.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <stdexcept>
#include <thread>

namespace debug_print::tools {
namespace {

template <class... Parameters> void call(const char* name, Parameters... values) {
  static void* const driver = dlopen("libcuda.so.1", RTLD_NOW);
  void* const function = driver != nullptr ? dlsym(driver, name) : nullptr;
  if (function == nullptr)
    throw std::runtime_error(fmt::format("the driver has no {}", name));
  if (const int status = reinterpret_cast<int (*)(Parameters...)>(function)(values...); status != 0)
    throw std::runtime_error(fmt::format("{} failed with status {}", name, status));
}

} // namespace

// The arguments are the device, an offset, a size, and the milliseconds until a second copy, or 0 for none.
// Its input is the memory's IPC handle.
int run_read_device(const arguments& args) {
  constexpr unsigned most_seconds = 20;
  constexpr unsigned lazy_peer_access = 1;
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, nullptr);
  alarm(most_seconds);
  std::array<char, 64> handle{};
  if (args.size() != 4 || std::fread(&handle, sizeof handle, 1, stdin) != 1)
    return fail("read-device is for the runtime alone");
  const auto number = [&](size_t i) { return runtime::to_number<unsigned>(args[i]).value_or(0); };

  void* context = nullptr;
  std::uint64_t address = 0;
  call("cuInit", 0U);
  call("cuDevicePrimaryCtxRetain", &context, static_cast<int>(number(0)));
  call("cuCtxSetCurrent", context);
  call("cuIpcOpenMemHandle_v2", &address, handle, lazy_peer_access);
  const size_t size = number(2);
  std::string copies(number(3) != 0 ? 2 * size : size, '\0');
  for (size_t done = 0; done < copies.size(); done += size) {
    std::this_thread::sleep_for(std::chrono::milliseconds(done != 0 ? number(3) : 0));
    call("cuMemcpyDtoH_v2", &copies[done], address + number(1), size);
  }
  return std::fwrite(copies.data(), 1, copies.size(), stdout) == copies.size() ? 0 : trouble;
}

} // namespace debug_print::tools
