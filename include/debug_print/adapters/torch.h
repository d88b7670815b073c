// PyTorch's tensors, in host code, and its accessors, on both sides.
#ifndef DEBUG_PRINT_ADAPTERS_TORCH_H
#define DEBUG_PRINT_ADAPTERS_TORCH_H

#include "dlpack.h"

// False if the process has no libc10_cuda.so to ask. The lookup is the runtime's, so that a file
// with only at::Tensor in scope needs neither CUDA's headers nor another library.
extern "C" DEBUG_PRINT_EXPORT bool debug_print_torch_stream_v1(int device,
                                                               CUstream_st** stream) noexcept;

namespace debug_print {
namespace detail {

// By name, since older releases lack some of the enumerators. A quantized type is not listed: its
// integers are not its values.
constexpr dtype torch_dtype(const char* scalar_type) {
  constexpr struct {
    const char* name;
    dtype type;
  } known[] = {{"Bool", dtype::boolean},
               {"Char", dtype::i8},
               {"Short", dtype::i16},
               {"Int", dtype::i32},
               {"Long", dtype::i64},
               {"Byte", dtype::u8},
               {"UInt16", dtype::u16},
               {"UInt32", dtype::u32},
               {"UInt64", dtype::u64},
               {"Half", dtype::f16},
               {"BFloat16", dtype::bf16},
               {"Float", dtype::f32},
               {"Double", dtype::f64},
               {"ComplexHalf", dtype::c32},
               {"ComplexFloat", dtype::c64},
               {"ComplexDouble", dtype::c128},
               {"Float8_e5m2", dtype::e5m2},
               {"Float8_e4m3fn", dtype::e4m3},
               {"Float8_e5m2fnuz", dtype::e5m2fnuz},
               {"Float8_e4m3fnuz", dtype::e4m3fnuz},
               {"Float8_e8m0fnu", dtype::e8m0},
               {"Float4_e2m1fn_x2", dtype::e2m1}};
  for (const auto& entry : known)
    if (name_key(entry.name) == name_key(scalar_type))
      return entry.type;
  return dtype::composite;
}

template <class Tensor> view_status torch_status(const Tensor& tensor) {
  if (tensor.is_nested() || tensor.layout() != decltype(tensor.layout())::Strided)
    return view_status::sparse_tensor;
  // A fake tensor claims a real device, and only its storage tells.
  if (tensor.is_meta() || (tensor.has_storage() && tensor.storage().device().is_meta()))
    return view_status::meta_tensor;
  if (tensor.is_neg() || tensor.is_conj())
    return view_status::lazy_view;
  if (!tensor.is_cpu() && !tensor.is_cuda())
    return view_status::unknown_dtype;
  // The keys of vmap, functionalization and Python subclasses: their values are not in the storage.
  using key = decltype(tensor.key_set().highestPriorityTypeId());
  if (!tensor.has_storage() || tensor.key_set().has(key::Functionalize) ||
      tensor.key_set().has(key::FuncTorchGradWrapper) || tensor.key_set().has(key::Python))
    return view_status::wrapper_tensor;
  // A storage can be shrunk under its views, and what lies beyond it then belongs to other tensors.
  i64 last = tensor.storage_offset();
  for (i64 i = 0; i < tensor.dim(); ++i)
    last += (tensor.size(i) - 1) * tensor.stride(i);
  const bool fits = static_cast<u64>(last + 1) * tensor.itemsize() <= tensor.storage().nbytes();
  return fits || tensor.numel() == 0 ? view_status::ok : view_status::beyond_allocation;
}

template <class T>
struct dynamic_tensor<T, enable_if<is_named<T>("at::Tensor", "at::TensorBase")>> {
  static void dump(const T& tensor, host_request& request) {
    if (!tensor.defined())
      return dump_unread<i64>(request, view_status::undefined_tensor, dtype::u8, 0, nullptr);
    const dtype type = torch_dtype(toString(tensor.scalar_type()));
    const int rank = static_cast<int>(tensor.dim());
    if (const view_status status = torch_status(tensor); status != view_status::ok) {
      // These throw when asked for their sizes.
      if (tensor.is_nested() || tensor.unsafeGetTensorImpl()->has_symbolic_sizes_strides())
        return dump_unread<i64>(request, status, type, 0, nullptr);
      return dump_unread(request, status, type, rank, tensor.sizes().data());
    }
    if (tensor.is_cuda() && !request.has_stream)
      request.has_stream = debug_print_torch_stream_v1(tensor.get_device(), &request.stream);
    // The mutable pointer would make a copy-on-write tensor copy itself.
    dump_dynamic(request, tensor.const_data_ptr(), type, facts_of(type).bits,
                 type == dtype::e2m1 ? 2 : 1, rank, tensor.sizes().data(), tensor.strides().data());
  }
};

template <class T> DEBUG_PRINT_FN constexpr bool is_torch_accessor() {
  return is_named<T>("at::TensorAccessor", "at::GenericPackedTensorAccessor",
                     "torch::headeronly::detail::TensorAccessor",
                     "torch::headeronly::detail::GenericPackedTensorAccessor");
}

// The place of the rank among the template's parameters differs between releases.
template <class T> DEBUG_PRINT_FN constexpr int torch_accessor_rank() {
  if constexpr (is_torch_accessor<T>())
    return 1 + torch_accessor_rank<bare<decltype(declval<T&>()[0])>>();
  else
    return 0;
}

} // namespace detail

template <class T> struct tensor_traits<T, only_if<detail::is_torch_accessor<T>()>> {
  DEBUG_PRINT_FN static auto view(const T& accessor) {
    constexpr int rank = detail::torch_accessor_rank<T>();
    dims<rank> shape;
    dims<rank> stride;
    for (int i = 0; i < rank; ++i) {
      shape[i] = accessor.size(i);
      stride[i] = accessor.stride(i);
    }
    return strided(accessor.data(), shape, stride);
  }
};

} // namespace debug_print

#endif
