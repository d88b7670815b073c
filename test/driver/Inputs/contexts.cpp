#include "scenario.h"

#include <dlfcn.h>
#include <unistd.h>

#include <thread>

// A dump is still queued when its context ends, and the program then dumps in a new one.
SCENARIO(ending) {
  context_handle context = nullptr;
  void* green = nullptr;
  if (variant() == "destroy" || variant() == "detach") {
    must(cuCtxCreate_v2(&context, 0, 0));
  } else if (variant() == "green") {
    green = fake_green_context(0);
    must(cuDevicePrimaryCtxRelease_v2(0));
  }
  dump("before", ramp(), new_stream());
  if (variant() == "destroy")
    must(cuCtxDestroy_v2(context));
  else if (variant() == "detach")
    must(cuCtxDetach(context));
  else if (variant() == "green")
    must(cuGreenCtxDestroy(green));
  else if (variant() == "driver_reset")
    must(cuDevicePrimaryCtxReset_v2(0));
  else if (variant() == "release")
    must(cuDevicePrimaryCtxRelease_v2(0));
  else if (variant() == "reset")
    must(cudaDeviceReset());
  else
    std::thread([] { must(cudaDeviceReset()); }).join(); // it has no current context
  std::puts("ended");
  must(cudaSetDevice(0));
  dump("after", ramp());
}

// The dump is still queued when the program leaves without its exit handlers.
SCENARIO(departure) {
  dump("last", ramp(), new_stream());
  if (const pid_t child = fork(); child == 0)
    _exit(0);
  std::array<const char*, 2> environment{"NEXT=program", nullptr};
  if (variant() == "execle")
    execle("/bin/sh", "sh", "-c", "echo the next $NEXT", nullptr, environment.data());
  else if (variant() == "execlp")
    execlp("echo", "echo", "the next", "program", nullptr);
  _exit(0);
}

SCENARIO(shared_primary) {
  context_handle context = nullptr;
  const int* values = ramp();
  stream_handle stream = new_stream();
  graph_handle graph = nullptr;
  must(cuStreamBeginCapture_v2(stream, 0));
  dump("kept", values);
  must(cuStreamEndCapture(stream, &graph));
  must(cuDevicePrimaryCtxRetain(&context, 0));
  must(cuDevicePrimaryCtxRelease_v2(0));
  must(cuGraphLaunch(graph, stream));
  finish("replayed");
}

SCENARIO(unseen_reset) {
  dump("before", ramp());
  finish("before");
  must(reinterpret_cast<int (*)(int)>(dlsym(RTLD_DEFAULT, "cuDevicePrimaryCtxReset_v2"))(0));
  must(cudaSetDevice(0));
}

SCENARIO(other_contexts) {
  const int* values = ramp();
  context_handle green = nullptr;
  must(cuCtxFromGreenCtx(&green, fake_green_context(0)));
  must(cuCtxPushCurrent_v2(green));
  stream_handle green_stream = new_stream();
  dump("in a green context", values);
  must(cuCtxPopCurrent_v2(&green));
  dump("on a green stream", values, green_stream);
  std::thread([&] { dump("with no context", values, green_stream); }).join();

  context_handle own = nullptr;
  must(cuCtxCreate_v2(&own, 0, 0));
  stream_handle own_stream = new_stream();
  const int* own_values = ramp();
  must(cuCtxPopCurrent_v2(&own));
  dump("on another context's stream", own_values, own_stream);
  finish("same device");

  must(cudaSetDevice(1));
  dump("on another device's stream", values, new_stream());
}
