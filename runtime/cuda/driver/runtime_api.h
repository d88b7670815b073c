// The functions that we need of the caller's own CUDA runtime, which alone knows its kernels.
#ifndef DEBUG_PRINT_CUDA_DRIVER_RUNTIME_API_H
#define DEBUG_PRINT_CUDA_DRIVER_RUNTIME_API_H

namespace debug_print::runtime::cuda {

struct runtime_api {
  int (*get_function)(void** function, const void* symbol);
  int (*peek_error)();
  int (*take_error)();
  int (*get_device)(int* device);
  int (*set_device)(int device);
};

} // namespace debug_print::runtime::cuda

#endif
