// Dumps a type whose traits give a described_tensor.
#ifndef DEBUG_PRINT_DETAIL_INJECT_DESCRIBED_H
#define DEBUG_PRINT_DETAIL_INJECT_DESCRIBED_H

#include "host_dump.h"

namespace debug_print::detail {

// The header's remark, which ends with the strides as they were given.
struct described_notation {
  char schema[96] = {};
  u32 size = 0;

  explicit described_notation(const described_tensor& tensor) {
    add("\x03\x03");
    if (tensor.format != block_format::none) {
      add("quantized=");
      add(facts_of_block(tensor.format).name);
      add(", ");
    }
    add("byte_stride=(");
    for (int axis = 0; axis < tensor.rank; ++axis) {
      add(axis == 0 ? "" : ", ");
      schema[size++] = schema_value;
      schema[size++] = static_cast<char>(dtype::i64);
    }
    add(")");
  }

private:
  void add(const char* words) {
    for (; *words != '\0'; ++words)
      schema[size++] = *words;
  }
};

// Turns strides in bytes into strides in elements.
inline view_status set_described_axes(const described_tensor& tensor, block_facts unit,
                                      axis* axes) {
  bool is_whole = true;
  for (int i = 0; i < tensor.rank; ++i) {
    axes[i].extent = tensor.shape[i];
    axes[i].stride = tensor.byte_stride[i] / unit.bytes * unit.values;
    is_whole = is_whole && (tensor.byte_stride[i] % unit.bytes == 0 || tensor.shape[i] <= 1);
  }
  if (tensor.format == block_format::none)
    return is_whole ? view_status::ok : view_status::uneven_strides;
  if (tensor.rank == 0)
    return view_status::unfit_for_blocks;
  // Rows that overlap are what is left of blocks that ran along another axis.
  axis& last = axes[tensor.rank - 1];
  for (int i = 0; i < tensor.rank - 1; ++i)
    is_whole = is_whole && (axes[i].extent <= 1 || axes[i].stride == 0 ||
                            larger(axes[i].stride, -axes[i].stride) >= last.extent);
  is_whole = is_whole && last.stride == unit.values && last.extent % unit.values == 0;
  last.stride = 1;
  return is_whole ? view_status::ok : view_status::unfit_for_blocks;
}

inline void dump_described(described_tensor tensor, host_request& request) {
  record_header& header = request.header;
  const bool is_quantized = tensor.format != block_format::none;
  const bool is_known = is_quantized || facts_of(tensor.type).bits != 0;
  header.type = is_quantized ? dtype::f32 : is_known ? tensor.type : dtype::u8;
  header.item_bytes = facts_of(header.type).bytes();
  header.address = reinterpret_cast<u64>(tensor.data);
  const bool has_rank = 0 <= tensor.rank && tensor.rank <= max_rank;
  tensor.rank = has_rank ? tensor.rank : 0;
  header.rank = static_cast<u8>(tensor.rank);
  header.status =
      set_described_axes(tensor,
                         is_quantized ? facts_of_block(tensor.format)
                                      : block_facts{"", 1, static_cast<int>(header.item_bytes)},
                         request.axes);
  if (!is_known || !has_rank)
    header.status = is_known ? view_status::too_many_axes : view_status::unknown_dtype;
  header.flags |= has_address | (header.status == view_status::ok ? has_stride : 0);

  request.layout.item_bits = static_cast<int>(8 * header.item_bytes);
  request.layout.count = 0;
  if (is_quantized)
    request.layout.add(linear_layout::block_axis, 1, static_cast<i64>(tensor.format));
  for (int i = 0; i < tensor.rank; ++i)
    request.layout.add(i, request.axes[i].extent, request.axes[i].stride);

  const described_notation notation(tensor);
  request.texts[layout_schema] = {notation.schema, notation.size};
  request.texts[layout_values] = {reinterpret_cast<const char*>(tensor.byte_stride),
                                  static_cast<u32>(sizeof(index_t) * header.rank)};
  request.names_itself = request.texts[title_text].size == 0 && tensor.name != nullptr;
  if (request.names_itself)
    request.texts[title_text] = {tensor.name, length_of(tensor.name)};
  debug_print_dump_v1(&request);
}

template <class T>
struct dynamic_tensor<T, void_t<decltype(tensor_traits<T>::describe(declval<const T&>()))>> {
  static void dump(const T& tensor, host_request& request) {
    dump_described(tensor_traits<T>::describe(tensor), request);
  }
};

} // namespace debug_print::detail

#endif
