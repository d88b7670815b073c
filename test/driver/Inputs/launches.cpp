#include "adder.h"

#include <dlfcn.h>
#include <unistd.h>

#include <csignal>
#include <thread>

namespace {

constexpr dimensions one{1, 1, 1};

void* kernel_in(void* library) {
  void* kernel = nullptr;
  must(cudaLibraryGetKernel(&kernel, library, "add"));
  return kernel;
}

void* load_library(const adder& module = {}) {
  void* library = nullptr;
  must(cuLibraryLoadData(&library, module.code().c_str()));
  return library;
}

function_handle twin_in(module_handle module) {
  return function_in(module, std::string("add") + symbols::twin);
}

} // namespace

SCENARIO(sequence) {
  const adder code{.flags = has_twin | scans_at_init | scans_at_exit,
                   .has_host_code = variant() == "host_code"};
  module_handle module = code.load();
  stream_handle stream = new_stream();
  fake_log_launches(true);
  for (const int count : {2, 3}) {
    must(launch(function_in(module), {ramp(), count}, stream));
    finish("add");
  }
  must(launch(function_in(module, "plain"), {}, stream));
}

SCENARIO(overlap) {
  if (variant() != "ampere")
    fake_be_hopper();
  const adder code{.flags = has_twin | (variant() == "older_twin" ? 0U : twin_awaits_marker)};
  function_handle add = function_in(code.load());
  operands given;
  fake_log_launches(true);
  must(cuLaunchKernel(add, 1, 1, 1, 1, 1, 1, 0, nullptr, given.list(), nullptr));
  must(cuLaunchCooperativeKernel(add, 1, 1, 1, 1, 1, 1, 0, nullptr, given.list()));
}

SCENARIO(every_call) {
  void* kernel = kernel_in(load_library());
  function_handle function = function_in(adder().load());
  operands given;
  const auto step = [&](int status) {
    must(status);
    must(cudaDeviceSynchronize());
    ++given.count;
  };
  const launch_attribute cluster{cu::launch_cluster_dimensions, {2, 1, 1}};
  const runtime_extended_launch of_runtime{one, one, 0, nullptr, &cluster, 1};
  const driver_extended_launch of_driver{one, one, 0, nullptr, &cluster, 1};
  size_t size = 12;
  std::array<void*, 5> extra{bit_copy<void*>(cu::launch_buffer), &given,
                             bit_copy<void*>(cu::launch_buffer_size), &size, nullptr};
  fake_log_launches(true);
  step(cudaLaunchKernel(kernel, one, one, given.list(), 0, nullptr));
  step(cudaLaunchKernel_ptsz(kernel, one, one, given.list(), 0, nullptr));
  step(cudaLaunchCooperativeKernel(kernel, one, one, given.list(), 0, nullptr));
  step(cudaLaunchKernelExC(&of_runtime, kernel, given.list()));
  step(cuLaunchKernel(function, 1, 1, 1, 1, 1, 1, 0, nullptr, nullptr, extra.data()));
  step(cuLaunchKernel_ptsz(function, 1, 1, 1, 1, 1, 1, 0, nullptr, given.list(), nullptr));
  step(cuLaunchCooperativeKernel(function, 1, 1, 1, 1, 1, 1, 0, nullptr, given.list()));
  step(cuLaunchKernelEx(&of_driver, function, given.list(), nullptr));
}

SCENARIO(attributes) {
  module_handle module = adder().load();
  function_handle add = function_in(module);
  for (const int round : {1, 2}) {
    must(cuFuncSetAttribute(add, cu::max_dynamic_shared_bytes, round * 60000));
    for (const int attribute : cu::copied_attributes)
      must(cuFuncSetAttribute(add, attribute, round * attribute));
    must(launch(add, {nullptr, round}, nullptr, 1, static_cast<unsigned>(round) * 60000));
    must(cudaDeviceSynchronize());
    for (const int attribute : cu::copied_attributes) {
      int value = 0;
      must(cuFuncGetAttribute(&value, attribute, twin_in(module)));
      std::printf("%d=%d ", attribute, value);
    }
    std::puts("");
  }
}

SCENARIO(fallback) {
  module_handle module = adder().load();
  function_handle add = function_in(module);
  operands given;
  fake_log_launches(true);
  int status = cu::success;
  if (variant() == "registers") {
    fake_limit_threads(twin_in(module), 512);
    status = launch(add, given, nullptr, 1024);
  } else if (variant() == "shared") {
    fake_limit_shared(twin_in(module), 100);
    status = launch(add, given, nullptr, 1, 101);
  } else if (variant() == "cooperative") {
    status = cuLaunchCooperativeKernel(add, 1000, 1, 1, 1, 1, 1, 0, nullptr, given.list());
  } else if (variant() == "bad_block") {
    status = launch(add, given, nullptr, 2048);
  } else {
    status = launch(add, given, nullptr, 1, 60000);
  }
  std::printf("status: %d\n", status);
}

SCENARIO(recursion) {
  function_handle add = function_in(adder{.stack = {.factor = 3, .extra_bytes = 100}}.load());
  stream_handle stream = new_stream();
  const auto run = [&](bool is_captured) {
    graph_handle graph = nullptr;
    must(is_captured ? cudaStreamBeginCapture(stream, 0) : cu::success);
    must(launch(add, {}, stream));
    must(is_captured ? cudaStreamEndCapture(stream, &graph) : cu::success);
    size_t limit = 0;
    must(cuCtxGetLimit(&limit, cu::stack_limit));
    std::printf("limit: %zu\n", limit);
  };
  fake_log_launches(true);
  run(true);
  run(false);
  run(true);
  for (const size_t asked : {2000, 8000}) {
    must(cuCtxSetLimit(cu::stack_limit, asked));
    run(false);
  }
}

// The fake gives no kernel a size of stack, as CUDA does under recursion.
SCENARIO(recursion_in_other_file) {
  for (const u32 flags : {u32{has_twin}, has_twin | calls_out}) {
    must(launch(
        function_in(adder{.flags = flags, .stack = {.factor = 0, .extra_bytes = 100}}.load()), {}));
    size_t limit = 0;
    must(cuCtxGetLimit(&limit, cu::stack_limit));
    std::printf("limit: %zu\n", limit);
  }
}

SCENARIO(device_runtime) {
  module_handle module = nullptr;
  must(cuModuleLoadData(&module,
                        (adder{}.code() + "\n.entry cuda_device_runtime_memset()").c_str()));
  must(launch(function_in(module), {}));
}

SCENARIO(other_release) {
  module_handle module = adder{.version = module_version + 1}.load();
  if (variant() == "released")
    must(cuModuleLoadData(&module, ".entry add()\n.entry _Z21debug_print_marker_v1ILm1ELi0EEvv()"));
  fake_log_launches(true);
  must(launch(function_in(module), {}));
  must(launch(function_in(module), {}));
}

// Found ahead of the initializer that starts the runtime.
void* early_launcher = nullptr;
__attribute__((constructor(101))) static void look_up_early(int count, char** arguments) {
  if (count > 1 && std::string_view(arguments[1]) == "unseen_launch")
    early_launcher = dlsym(dlopen("libcuda.so.1", RTLD_LAZY), "cuLaunchKernel");
}

static void launch_through(void* launcher, function_handle function, operands given) {
  must(reinterpret_cast<decltype(&cuLaunchKernel)>(launcher)(function, 1, 1, 1, 1, 1, 1, 0, nullptr,
                                                             given.list(), nullptr));
}

SCENARIO(unseen_launch) {
  function_handle function = function_in(adder().load());
  if (variant() == "second")
    must(launch(function, {nullptr, 1}));
  launch_through(early_launcher, function, {nullptr, 2});
  finish("launches");
}

SCENARIO(launch_by_dlsym) {
  function_handle function = function_in(adder().load());
  launch_through(dlsym(dlopen("libcuda.so.1", RTLD_LAZY), "cuLaunchKernel"), function,
                 {nullptr, 1});
  launch_through(dlsym(RTLD_DEFAULT, "cuLaunchKernel"), function, {nullptr, 2});
  finish("launches");
  // The search must start after this program, and not after the runtime.
  std::printf("next: %d\n", static_cast<int>(dlsym(RTLD_NEXT, "debug_print_tensor") != nullptr));
  const bool is_missing =
      dlsym(RTLD_DEFAULT, "cuStreamDestroy_v9") == nullptr && dlerror() != nullptr;
  std::printf("missing: %d\n", static_cast<int>(is_missing));
}

SCENARIO(module_text) { std::puts(adder().code().c_str()); }

// The second library's handles are the first one's.
SCENARIO(reload) {
  for (const int count : {1, 2}) {
    void* library = load_library();
    operands given{nullptr, count};
    must(cudaLaunchKernel(kernel_in(library), one, one, given.list(), 0, nullptr));
    must(variant() == "runtime" ? cudaLibraryUnload(library) : cuLibraryUnload(library));
    std::puts("unloaded");
  }
}

SCENARIO(launch_elsewhere) {
  void* kernel = kernel_in(load_library());
  stream_handle stream = new_stream();
  std::thread([&] { must(launch(kernel, {nullptr, 1}, stream)); }).join();
  context_handle green = nullptr;
  must(cuCtxFromGreenCtx(&green, fake_green_context(0)));
  must(cuCtxPushCurrent_v2(green));
  stream = new_stream();
  must(launch(kernel, {nullptr, 2}));
  must(cuCtxPopCurrent_v2(&green));
  must(launch(kernel, {nullptr, 3}, stream));
  finish("elsewhere");
}

SCENARIO(flight) {
  function_handle add = function_in(adder{.has_places = true}.load());
  struct sigaction action{};
  sigaction(SIGUSR2, nullptr, &action);
  if (action.sa_handler == SIG_DFL)
    std::puts("SIGUSR2 has no handler");
  const std::jthread asker([&] {
    std::this_thread::sleep_for(std::chrono::milliseconds(300));
    if (action.sa_handler != SIG_DFL)
      kill(getpid(), SIGUSR2);
  });
  must(launch(add, {nullptr, 0}, nullptr, 96));
  must(launch(add, {nullptr, std::stoi(std::string(variant()))}, nullptr, 96));
  std::ignore = cudaDeviceSynchronize();
}

SCENARIO(kernel_fault) {
  function_handle add = function_in(adder().load());
  must(launch(add, {nullptr, 1}));
  must(launch(add, {nullptr, 2}));
  fake_queue_fault(error::illegal_address);
  if (variant() == "asked") {
    std::printf("status: %d\n", cudaDeviceSynchronize());
    _exit(0);
  }
  if (variant() == "reset") {
    must(cudaDeviceReset());
    std::puts("status: reset");
    must(cudaSetDevice(0));
    must(launch(function_in(adder().load()), {nullptr, 3}));
  }
}
