#include "scenario.h"

#include <dlfcn.h>
#include <unistd.h>

namespace {

// Counts the bytes on a stdout that is a file, so that no call's order needs a line of the test.
template <class... Parameters>
void check_wait(const char* symbol, std::type_identity_t<int (*)(Parameters...)> call) {
  static const int* const values = ramp();
  static stream_handle stream = new_stream();
  const off_t before = lseek(STDOUT_FILENO, 0, SEEK_CUR);
  dump(symbol, values, stream);
  must(call(Parameters{}...));
  std::printf("%s: %s\n", lseek(STDOUT_FILENO, 0, SEEK_CUR) > before ? "in time" : "late", symbol);
}

template <class Function> Function* look_up(const char* name, int release, u64 flags = 0) {
  void* found = nullptr;
  must(cuGetProcAddress_v2(name, &found, release, flags, nullptr));
  return reinterpret_cast<Function*>(found);
}

} // namespace

SCENARIO(waits) {
// A lambda makes each a call by name, as a program's is.
#define CHECK_WAIT(symbol, ...)                                                                    \
  check_wait<__VA_ARGS__>(#symbol, [](auto... arguments) { return symbol(arguments...); });
#define CHECK_RUNTIMES(name, per_thread, handler, ...)                                             \
  ONLY_IF_WAIT(handler, CHECK_WAIT(name, __VA_ARGS__) CHECK_WAIT(name##per_thread, __VA_ARGS__))
#define CHECK_DRIVERS(name, version, since, per_thread, handler, ...)                              \
  ONLY_IF_WAIT(handler, CHECK_WAIT(name##version, __VA_ARGS__)                                     \
                            CHECK_WAIT(name##version##per_thread, __VA_ARGS__))
  DEBUG_PRINT_RUNTIME_CALLS(CHECK_RUNTIMES)
  DEBUG_PRINT_DRIVER_CALLS(CHECK_DRIVERS)
}

SCENARIO(polling) {
  stream_handle stream = new_stream();
  dump("polled", ramp(), stream);
  fake_hold_work(true);
  std::printf("first: %d\n", cuStreamQuery(stream));
  fake_hold_work(false);
  std::printf("second: %d\n", cuStreamQuery(stream));
}

// The launch never ends, so nothing but the error tells the runtime to print its record.
SCENARIO(fatal) {
  dump("last words", ramp(), new_stream());
  fake_queue_fault(std::stoi(std::string(variant())));
  std::printf("status: %d\n", cuMemFree_v2(0));
  _exit(0);
}

SCENARIO(look_ups) {
  const int* values = ramp();
  dump("old version", values);
  must(look_up<int()>("cuCtxSynchronize", 12000)());
  std::puts("waited");

  dump("new version", values);
  must(look_up<int(context_handle)>("cuCtxSynchronize", 13000)(nullptr));
  std::puts("waited");

  auto* const future = look_up<int(double)>("cuCtxSynchronize", 99000);
  std::printf("unknown version: %s\n",
              reinterpret_cast<void*>(future) == dlsym(RTLD_DEFAULT, "fake_future_synchronize")
                  ? "untouched"
                  : "hooked");

  void* found = nullptr;
  auto* const again = look_up<decltype(cuGetProcAddress_v2)>("cuGetProcAddress", 12000);
  must(again("cuStreamQuery", &found, 12000, 0, nullptr));
  dump("looked up twice", values);
  must(reinterpret_cast<decltype(&cuStreamQuery)>(found)(nullptr));
  std::puts("waited");

  must(cudaGetDriverEntryPointByVersion_ptsz("cuStreamBeginCapture", &found, 12000, 0, nullptr));
  must(reinterpret_cast<decltype(&cuStreamBeginCapture_v2)>(found)(nullptr, 0));
  fake_log_launches(true);
  dump("captured", values);
  graph_handle graph = nullptr;
  must(look_up<decltype(cuStreamEndCapture)>("cuStreamEndCapture", 12000,
                                             cu::look_up_per_thread)(nullptr, &graph));
}

// What the wrappers of release 0.1.0 pass.
struct released_call {
  u8 kind;
  bool per_thread_stream;
  void* real;
  const runtime_api* runtime;
  std::array<u64, 11> words;
};
extern "C" int debug_print_intercept_v1(released_call* call);

SCENARIO(released_wrappers) {
  const auto call = [](u8 kind, const char* symbol, std::array<u64, 11> words) {
    static constexpr runtime_api runtime{cudaGetFuncBySymbol, cudaPeekAtLastError, cudaGetLastError,
                                         cudaGetDevice, cudaSetDevice};
    released_call packed{kind, false, dlsym(RTLD_DEFAULT, symbol), &runtime, words};
    must(debug_print_intercept_v1(&packed));
  };
  const auto stream = bit_copy<u64>(new_stream());
  const int* values = ramp();
  graph_handle graph = nullptr;
  call(14, "cudaStreamBeginCapture", {stream, 0});
  dump("captured", values);
  call(15, "cudaStreamEndCapture", {stream, bit_copy<u64>(&graph)});
  must(cuGraphLaunch(graph, nullptr));
  call(19, "cudaDeviceSynchronize", {});
  std::puts("waited");

  void* library = nullptr;
  void* kernel = nullptr;
  must(cuLibraryLoadData(&library, ".entry plain()"));
  call(6, "cudaLibraryGetKernel",
       {bit_copy<u64>(&kernel), bit_copy<u64>(library), bit_copy<u64>(+"plain")});
  fake_log_launches(true);
  constexpr u64 ones = (u64{1} << 32) | 1;
  call(0, "cudaLaunchKernel", {bit_copy<u64>(kernel), ones, 1, ones, 1, 0, 0, stream});
}
