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
  bool is_variable; // of the program's, which may have assigned it since

  // Makes the object call `function` instead.
  void redirect(void* function) const;
};

struct loaded_object {
  std::string path; // empty for the program itself
  u64 first;
  u64 last;
  std::vector<import_slot> imports;
  std::vector<std::span<void*>> variables; // the words that stay writable

  bool holds(const void* address) const {
    return first <= reinterpret_cast<u64>(address) && reinterpret_cast<u64>(address) <= last;
  }
};

// It sees the objects in the order of their loading, ahead of their imports, and may not use the loader.
using object_filter = std::function<bool(const loaded_object&)>;

enum class slots_wanted : u8 {
  imports,
  all, // also those for an object's own symbols, and the variables that start as a symbol's address
};

// The loaded objects, each with those of its imports that `is_wanted`, if given, accepts.
std::vector<loaded_object> loaded_objects(bool (*is_wanted)(std::string_view symbol),
                                          const object_filter& is_chosen = {},
                                          slots_wanted kinds = slots_wanted::imports);

// The same for the one that holds `address`. It holds nothing if there is none.
loaded_object object_holding(const void* address, bool (*is_wanted)(std::string_view) = nullptr);

// An object with this import holds a CUDA runtime, shared or static; hardly any other has it.
inline bool betrays_cuda_runtime(std::string_view import) { return import == "dlmopen"; }

// Visits each of those imports, while its object is kept from being unloaded.
void for_each_import(bool (*is_wanted)(std::string_view symbol),
                     const std::function<void(const loaded_object&, const import_slot&)>& visit,
                     slots_wanted kinds = slots_wanted::imports);

} // namespace debug_print::runtime::cuda

#endif
