// What happens around each intercepted call.
#include "cuda/driver/captures.h"
#include "cuda/intercept/hooks.h"
#include "cuda/launch/graph_edits.h"
#include "cuda/launch/launch.h"

namespace debug_print::runtime::cuda {
namespace {

// cudaLaunchConfig_t and CUlaunchConfig, which differ in the width of one field.
template <class Size> struct config_layout {
  std::array<u32, 3> grid;
  std::array<u32, 3> block;
  Size shared_bytes;
  stream_handle stream;
  void* attributes;
  u32 attribute_count;
};

// After these, the context runs nothing more.
bool is_fatal(int status) {
  constexpr int uncorrectable_ecc = 214;
  constexpr int unknown = 999;
  constexpr std::array faults{700, 702, 710, 714, 715, 716, 717, 718, 719};
  return status == uncorrectable_ecc || status == unknown ||
         std::ranges::count(faults, status) != 0;
}

int make_call(const intercepted_call& call) {
  const word* w = call.arguments;
  return call.real(w[0], w[1], w[2], w[3], w[4], w[5], w[6], w[7], w[8], w[9], w[10]);
}

class interception {
public:
  interception(session& s, intercepted_call& call) : session_(s), call_(call) {}

  int run() {
    try {
      dispatch();
    } catch (const std::exception& error) {
      warn_once(fmt::format("records may be missing: {}", error.what()));
    }
    // Whatever went wrong on our side, the program's call is made, and made once.
    return forward();
  }

private:
  int forward() {
    if (!status_)
      status_ = make_call(call_);
    return *status_;
  }

  template <class T> T argument(size_t index) const { return bit_copy<T>(call_.arguments[index]); }

  stream_handle explicit_stream(stream_handle stream) const {
    return stream == nullptr && call_.per_thread_stream
               ? bit_copy<stream_handle>(cu::stream_per_thread)
               : stream;
  }

  stream_handle stream_argument(size_t index) const {
    return explicit_stream(argument<stream_handle>(index));
  }

  void dispatch() {
    switch (call_.kind) {
    case call_kind::launch:
      runtime_launch();
      break;
    case call_kind::launch_with_config:
      launch_with_config<u64>(call_.runtime, nullptr);
      break;
    case call_kind::driver_launch:
      driver_launch(argument<void**>(10));
      break;
    case call_kind::driver_cooperative_launch:
      driver_launch(nullptr);
      break;
    case call_kind::driver_launch_with_config:
      launch_with_config<u32>(nullptr, argument<void**>(3));
      break;
    case call_kind::expose_function:
      // With its module bound, a launch that we miss can at least report itself.
      if (forward() == cu::success)
        find_kernel(session_, argument<const void*>(1), call_.runtime);
      break;
    case call_kind::expose_driver_function:
      if (forward() == cu::success)
        find_kernel(session_, *argument<const void* const*>(0), nullptr);
      break;
    case call_kind::look_up:
    case call_kind::look_up_by_version:
      hook_looked_up(argument<u64>(call_.kind == call_kind::look_up ? 2 : 3));
      break;
    case call_kind::add_node:
      if (forward() == cu::success && loaded_driver() != nullptr)
        find_kernel(session_, kernel_of_node(*argument<void* const*>(0)), nullptr);
      break;
    case call_kind::edit_node:
    case call_kind::edit_any_node:
      edit_node(0, call_.kind == call_kind::edit_any_node);
      break;
    case call_kind::edit_instantiated_node:
    case call_kind::edit_any_instantiated_node:
      edit_node(1, call_.kind == call_kind::edit_any_instantiated_node);
      break;
    case call_kind::begin_capture:
    case call_kind::end_capture:
    case call_kind::wait_event:
      follow_capture();
      break;
    case call_kind::reset:
      device_channel::close_current(session_);
      [[fallthrough]];
    case call_kind::unload:
      forget_kernels();
      break;
    case call_kind::wait:
      after_wait(forward());
      break;
    }
  }

  void launch(const void* name, const runtime_api* runtime, const launch_config& config,
              const std::function<void(u64)>& set_shared_bytes) {
    const std::shared_ptr<const annotated_kernel> kernel = find_kernel(session_, name, runtime);
    if (!kernel)
      return;
    hook_new_objects(); // a library that was loaded since may be the one that waits
    launch_annotated(session_, *kernel, config, [&](u64 shared_bytes) {
      set_shared_bytes(shared_bytes);
      forward();
    });
    if (is_fatal(forward()))
      after_wait(forward());
  }

  void runtime_launch() {
    using dim3 = std::array<u32, 3>;
    launch(argument<const void*>(0), call_.runtime,
           {argument<dim3>(1), argument<dim3>(3), argument<u64>(6), stream_argument(7),
            argument<void**>(5), nullptr},
           [&](u64 bytes) { call_.arguments[6] = bytes; });
  }

  void driver_launch(void** extra) {
    launch(argument<const void*>(0), nullptr,
           {{argument<u32>(1), argument<u32>(2), argument<u32>(3)},
            {argument<u32>(4), argument<u32>(5), argument<u32>(6)},
            argument<u32>(7),
            stream_argument(8),
            argument<void**>(9),
            extra},
           [&](u64 bytes) { call_.arguments[7] = bytes; });
  }

  template <class Size> void launch_with_config(const runtime_api* runtime, void** extra) {
    const auto* given = argument<const config_layout<Size>*>(0);
    if (given == nullptr)
      return;
    config_layout<Size> copy = *given;
    launch(argument<const void*>(1), runtime,
           {copy.grid, copy.block, copy.shared_bytes, explicit_stream(copy.stream),
            argument<void**>(2), extra},
           [&](u64 bytes) {
             copy.shared_bytes = static_cast<Size>(bytes);
             call_.arguments[0] = reinterpret_cast<word>(&copy);
           });
  }

  void hook_looked_up(u64 flags) {
    if (forward() != cu::success)
      return;
    any_function*& found = *argument<any_function**>(1);
    found = hooked_driver_function(
        argument<const char*>(0),
        flags == 0 ? call_.per_thread_stream : flags == cu::look_up_per_thread, found);
  }

  // The node's parameters follow it among the arguments.
  void edit_node(size_t node, bool of_any_type) {
    std::optional<any_node> wanted = read_node_parameters(argument<const void*>(node + 1),
                                                          of_any_type, call_.runtime == nullptr);
    const std::shared_ptr<const annotated_kernel> kernel =
        wanted ? find_kernel(session_, wanted->kernel.name(), call_.runtime) : nullptr;
    if (!kernel)
      return;
    for (const node_edit& edit :
         spread_edit(*kernel, argument<void*>(node), wanted->kernel.launch)) {
      call_.arguments[node] = reinterpret_cast<word>(edit.node);
      wanted->kernel.launch = edit.parameters;
      call_.arguments[node + 1] =
          of_any_type ? reinterpret_cast<word>(&*wanted) : reinterpret_cast<word>(&wanted->kernel);
      status_ = make_call(call_);
      if (status_ != cu::success)
        return;
    }
  }

  void follow_capture() {
    capture_guard captures;
    const bool worked = forward() == cu::success;
    if (call_.kind == call_kind::end_capture)
      captures.ended(stream_argument(0)); // an invalidated capture ends with an error
    else if (worked && call_.kind == call_kind::begin_capture && loaded_driver() != nullptr)
      captures.began(stream_argument(0));
    else if (worked)
      captures.waited(stream_argument(0));
  }

  void after_wait(int status) {
    if (is_fatal(status))
      session_.print_remains();
    else if (status != cu::not_ready)
      session_.catch_up();
  }

  session& session_;
  intercepted_call& call_;
  std::optional<int> status_;
};

} // namespace
} // namespace debug_print::runtime::cuda

int debug_print_intercept_v1(debug_print::runtime::cuda::intercepted_call* call) noexcept {
  using namespace debug_print::runtime; // NOLINT(google-build-using-namespace)
  // A call that the linker wrapped may reach a redirected slot too.
  thread_local bool inside = false;
  session* s = session::get();
  if (s == nullptr || inside)
    return cuda::make_call(*call);
  inside = true;
  const int status = cuda::interception(*s, *call).run();
  inside = false;
  return status;
}
