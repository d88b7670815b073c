// DLPack's DLTensor and its managed forms, in host code.
#ifndef DEBUG_PRINT_ADAPTERS_DLPACK_H
#define DEBUG_PRINT_ADAPTERS_DLPACK_H

#include "../detail/inject/host_dump.h"

namespace debug_print::detail {

// Takes DLDataTypeCode's values, since older releases of dlpack.h lack some of the names.
constexpr dtype dlpack_dtype(int code, int bits) {
  constexpr struct {
    int code;
    dtype type;
  } known[] = {{0, dtype::i8},    {0, dtype::i16},       {0, dtype::i32},   {0, dtype::i64},
               {0, dtype::i4},    {0, dtype::i2},        {1, dtype::u8},    {1, dtype::u16},
               {1, dtype::u32},   {1, dtype::u64},       {1, dtype::u4},    {1, dtype::u2},
               {1, dtype::u1},    {2, dtype::f16},       {2, dtype::f32},   {2, dtype::f64},
               {3, dtype::ptr},   {4, dtype::bf16},      {5, dtype::c32},   {5, dtype::c64},
               {5, dtype::c128},  {6, dtype::boolean},   {10, dtype::e4m3}, {11, dtype::e4m3fnuz},
               {12, dtype::e5m2}, {13, dtype::e5m2fnuz}, {14, dtype::e8m0}, {15, dtype::e2m3},
               {16, dtype::e3m2}, {17, dtype::e2m1}};
  for (const auto& entry : known)
    if (entry.code == code && facts_of(entry.type).bits == bits)
      return entry.type;
  return dtype::composite;
}

// Describes a strided tensor whose rank and type are known only now, and dumps it. No strides mean
// row-major; more than one lane adds an axis.
template <class Index>
void dump_dynamic(host_request& request, const void* data, dtype type, int item_bits, int lanes,
                  int rank, const Index* shape, const Index* strides) {
  record_header& header = request.header;
  header.type = type == dtype::composite ? dtype::u8 : type;
  header.item_bytes = facts_of(header.type).bytes();
  header.address = reinterpret_cast<u64>(data);
  header.flags |= has_address | has_stride;
  const int axes = rank + (lanes > 1 ? 1 : 0);
  if (header.status == view_status::ok && (type == dtype::composite || lanes < 1))
    header.status = view_status::unknown_dtype;
  if (axes > max_rank || rank < 0 || (rank > 0 && shape == nullptr)) {
    header.status = axes > max_rank ? view_status::too_many_axes : view_status::bad_shape;
  } else {
    header.rank = static_cast<u8>(axes);
    u64 step = 1;
    for (int i = axes - 1; i >= 0; --i) {
      axis& a = request.axes[i];
      a.extent = i == rank ? lanes : shape[i];
      a.stride = i == rank || strides == nullptr ? static_cast<i64>(step) : strides[i] * lanes;
      step *= static_cast<u64>(a.extent);
    }
  }
  // A run of scaled elements goes on from one vector to the next.
  if (header.rank > rank && rank > 0 && request.has_recipe() && request.recipe->scales != nullptr) {
    axis& last = request.axes[--header.rank - 1];
    if (header.status == view_status::ok && last.stride != lanes && last.extent > 1)
      header.status = view_status::unfit_scales;
    last.extent *= lanes;
    last.stride = 1;
  }
  request.layout.item_bits = item_bits;
  list_strides(request);
  debug_print_dump_v1(&request);
}

// For a tensor whose memory, if it has any, does not hold its values.
template <class Index>
void dump_unread(host_request& request, view_status why, dtype type, int rank, const Index* shape) {
  record_header& header = request.header;
  header.status = why;
  header.type = type == dtype::composite ? dtype::u8 : type;
  header.item_bytes = facts_of(header.type).bytes();
  header.rank = static_cast<u8>(rank <= max_rank ? rank : 0);
  for (int i = 0; i < header.rank; ++i)
    request.axes[i].extent = shape[i];
  debug_print_dump_v1(&request);
}

template <class Tensor>
void dump_dltensor(const Tensor& tensor, host_request& request, bool padded) {
  // The CPU, CUDA, pinned and managed kinds of DLDeviceType.
  const int device = tensor.device.device_type;
  if (device != 1 && device != 2 && device != 3 && device != 13)
    request.header.status = view_status::unknown_dtype;
  const char* data = static_cast<const char*>(tensor.data);
  const int bits = tensor.dtype.bits;
  dump_dynamic<i64>(request, data == nullptr ? data : data + tensor.byte_offset,
                    dlpack_dtype(tensor.dtype.code, bits), padded && bits < 8 ? 8 : bits,
                    tensor.dtype.lanes, tensor.ndim, tensor.shape, tensor.strides);
}

template <class T> struct dynamic_tensor<T, enable_if<is_named<T>("DLTensor")>> {
  static void dump(const T& tensor, host_request& request) {
    dump_dltensor(tensor, request, false);
  }
};

template <class T> struct dynamic_tensor<T, enable_if<is_named<T>("DLManagedTensor")>> {
  static void dump(const T& managed, host_request& request) {
    dump_dltensor(managed.dl_tensor, request, false);
  }
};

template <class T> struct dynamic_tensor<T, enable_if<is_named<T>("DLManagedTensorVersioned")>> {
  static void dump(const T& managed, host_request& request) {
    // Another major version keeps only the fields up to the deleter in their places.
    if (managed.version.major != 1)
      return dump_unread<i64>(request, view_status::unknown_version, dtype::u8, 0, nullptr);
    constexpr u64 subbyte_type_padded = 4;
    dump_dltensor(managed.dl_tensor, request, (managed.flags & subbyte_type_padded) != 0);
  }
};

} // namespace debug_print::detail

#endif
