// Redirects the watched calls of every loaded object to the runtime.
#ifndef DEBUG_PRINT_CUDA_HOOKS_H
#define DEBUG_PRINT_CUDA_HOOKS_H

#include <debug_print/detail/host_dump.h>

namespace debug_print::runtime::cuda {

// Covers the objects that were loaded since the last call. Cheap if there are none.
void watch_new_objects();

void module_was_loaded(const detail::module_facts& facts);

} // namespace debug_print::runtime::cuda

#endif
