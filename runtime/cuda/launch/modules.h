// Finds out whether a loaded module has sites, and connects it to its context's channel.
#ifndef DEBUG_PRINT_CUDA_LAUNCH_MODULES_H
#define DEBUG_PRINT_CUDA_LAUNCH_MODULES_H

#include "cuda/launch/device_channel.h"
#include "cuda/launch/table_reader.h"

namespace debug_print::runtime::cuda {

// Reads the module's tables, and binds it if it has sites. Only a module that `may_lack_host_code`
// is asked for a table that may not be there. Throws if its sites cannot run.
module_table open_module(session& s, module_handle module, bool may_lack_host_code);

// The module whose table held this one; else the same.
module_handle origin_of(module_handle module);

// Whether the function's module has constant memory enough for a module_state. compute-sanitizer
// reports a call that fails, so a module that has not is never asked for a variable.
bool may_hold_state(function_handle function);

bool may_have_sites(module_handle module, function_handle function);

// Loads and binds the PTX that a table holds for a kernel's parameters.
module_handle load_parameter_code(session& s, const std::string& code);

} // namespace debug_print::runtime::cuda

#endif
