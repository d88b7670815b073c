// What the runtime knows of the program's kernels.
#ifndef DEBUG_PRINT_CUDA_LAUNCH_KERNELS_H
#define DEBUG_PRINT_CUDA_LAUNCH_KERNELS_H

#include "cuda/driver/runtime_api.h"
#include "cuda/launch/device_channel.h"

namespace debug_print::runtime::cuda {

// Shared by all the kernels of one name.
struct launch_count {
  std::atomic<u32> launches{0};
  std::atomic<bool> is_awaited{false}; // the program has taken a handle of it
  std::atomic<bool> has_handle_launch{false};
};

// A kernel that may reach an annotation, in one context.
struct annotated_kernel {
  function_handle function = nullptr;
  std::shared_ptr<device_channel> channel;
  std::string name;
  u32 number = 0;
  bool is_named_by_handle = false; // and not by its host stub
  launch_count* count = nullptr;

  table_entry listed{};
  std::vector<u64> sites;
  crumb_needs crumbs{};
  bool is_muted = false;            // its sites would neither print nor leave breadcrumbs
  bool has_sites_in_place = false;  // so even its own symbol must be announced
  function_handle twin = nullptr;   // null if there is none, or it is muted
  function_handle before = nullptr; // see detail/watch/probe.h
  function_handle after = nullptr;
  mutable std::once_flag first_filtered_launch;
  mutable std::once_flag first_serialised_launch;

  bool has(u32 flags) const { return (listed.flags & flags) != 0; }
};

// Looks up what a launch call names: a host stub or a kernel handle if `runtime` is given, else a
// driver handle. The first time, it binds the kernel's module to the channel. Null if the kernel
// can reach no annotation. A kernel that `has_stub` is known to have come with host code.
std::shared_ptr<const annotated_kernel>
find_kernel(session& s, const void* name, const runtime_api* runtime, bool has_stub = false);

// Whether `name` is a handle, as find_kernel() takes it, into a module with sites. Needs no session.
bool is_in_annotated_module(const void* name, const runtime_api* runtime);

// A launch that the runtime does not see runs the plain code. So if there may have been one by this
// kernel's handle, the exit says so.
void await_launch(const annotated_kernel& kernel);

// For when the pointers to the driver's functions that the program holds are known to be hooks.
void trust_look_ups();

// Says that a handle is a CUkernel, and not a CUfunction.
void note_library_kernel(const void* handle);

// For when an address or a handle may have come to mean another kernel.
void forget_kernels();

} // namespace debug_print::runtime::cuda

#endif
