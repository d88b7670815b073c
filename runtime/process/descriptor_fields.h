// Shows the tensor maps and wgmma descriptors in a record as their fields.
//
// A tensor map's bits are not documented, so it is looked up among those that the process encoded.
#ifndef DEBUG_PRINT_PROCESS_DESCRIPTOR_FIELDS_H
#define DEBUG_PRINT_PROCESS_DESCRIPTOR_FIELDS_H

#include "core/record.h"

namespace debug_print::runtime {

// A composite's schema and values; see detail/abi/schema.h.
struct field_list {
  std::string schema;
  std::vector<u8> values;

  void add_text(std::string_view words) { schema += words; }
  void add_bytes(const void* first, size_t size);
  void add_value(dtype type, const void* value);
  void add_array(dtype type, const void* first, u32 count);
};

using tensor_map_bits = std::array<u64, 16>;

// The fields' first value is the tensor's address.
void remember_tensor_map(const tensor_map_bits& bits, const field_list& fields);
std::optional<field_list> recall_tensor_map(const tensor_map_bits& bits);

bool holds_descriptors(const record& r);
record with_descriptors_read(const record& r);

} // namespace debug_print::runtime

#endif
