// The program and its shared libraries, and the slots through which they call imported functions.
#ifndef DEBUG_PRINT_CUDA_DRIVER_LOADED_OBJECTS_H
#define DEBUG_PRINT_CUDA_DRIVER_LOADED_OBJECTS_H

#include "core/record.h"

#include <functional>

namespace debug_print::runtime::cuda {

// Changes whenever a library is loaded.
u64 library_loads();

struct import_slot {
  std::string symbol;
  void** slot;
  bool read_only;

  // Makes the object call `function` instead.
  void redirect(void* function) const;
};

struct loaded_object {
  std::string path; // empty for the program itself
  u64 first;
  u64 last;
  std::vector<import_slot> imports;
};

// The loaded objects, each with those of its imports that `is_wanted` accepts.
std::vector<loaded_object> loaded_objects(bool (*is_wanted)(std::string_view symbol));

// Visits each of those imports, while its object is kept from being unloaded.
void for_each_import(bool (*is_wanted)(std::string_view symbol),
                     const std::function<void(const loaded_object&, const import_slot&)>& visit);

} // namespace debug_print::runtime::cuda

#endif
