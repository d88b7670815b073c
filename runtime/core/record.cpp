#include "core/record.h"

#include <debug_print/detail/abi/selection.h>

#include <algorithm>
#include <cstring>

namespace debug_print::runtime {

shared_bytes shared_bytes::from(std::vector<u8> bytes) {
  auto owner = std::make_shared<const std::vector<u8>>(std::move(bytes));
  return {*owner, owner};
}

u64 record::selected_count() const {
  u64 count = 1;
  for (const axis& a : axes)
    count *= static_cast<u64>(a.count);
  return count;
}

u64 record::kept_count() const {
  u64 count = 1;
  for (const axis& a : axes)
    count *= static_cast<u64>(a.kept);
  return count;
}

std::vector<i64> record::index_of(u64 position) const {
  std::vector<i64> index(axes.size());
  for (size_t i = axes.size(); i-- > 0;)
    index[i] = take_index(position, axes[i], false, i == 0);
  return index;
}

std::optional<summary> record::statistics() const {
  const dtype_facts facts = facts_of(type);
  const u64 count = kept_count();
  if (!has_elements || !facts.is_real() || count != selected_count())
    return grid_summary;
  summary result;
  for (u64 i = 0; i < count; ++i)
    if (is_present(i))
      result.add(facts, bits_in(item(i)), i);
  return result;
}

void add_remark(record& r, std::string_view remark) {
  r.remark.append(r.remark.empty() || remark.empty() ? "" : ", ").append(remark);
}

u64 bits_in(std::span<const u8> item) {
  u64 bits = 0;
  if (item.size() == sizeof(u32))
    std::memcpy(&bits, item.data(), sizeof(u32)); // the common size, as one load
  else
    std::memcpy(&bits, item.data(), std::min(item.size(), sizeof bits));
  return bits;
}

std::string_view name_of(dtype type) {
  static constexpr std::array names{
#define DEBUG_PRINT_DTYPE_NAME(name, ...) #name,
      DEBUG_PRINT_DTYPES(DEBUG_PRINT_DTYPE_NAME)
#undef DEBUG_PRINT_DTYPE_NAME
  };
  if (type == dtype::boolean)
    return "bool";
  return type == dtype::composite ? "struct" : names.at(static_cast<size_t>(type));
}

std::string_view name_of(moment when) {
  static constexpr std::array names{"", "init", "exit", "write", "sync", "argument", "wait"};
  return names.at(static_cast<size_t>(when));
}

std::string_view name_of(memory_space space) {
  static constexpr std::array names{"none",   "host",     "register", "shared",
                                    "global", "constant", "tensor"};
  return names.at(static_cast<size_t>(space));
}

std::string_view name_of(gather_scope scope) {
  static constexpr std::array names{"none", "warp", "block", "warpgroup"};
  return names.at(static_cast<size_t>(scope));
}

std::string_view explain(view_status status) {
  switch (status) {
  case view_status::ok:
    return "";
  case view_status::null:
    return "the pointer is null";
  case view_status::bad_shape:
    return "an extent is negative, or there are more than 2^62 elements";
  case view_status::too_large:
    return "it is larger than 32 GiB; use DEBUG_PRINT_SLICE";
  case view_status::beyond_array:
    return "the shape and strides reach outside the array";
  case view_status::not_allocated:
    return "the memory is freed, or was never allocated";
  case view_status::beyond_allocation:
    return "the shape and strides reach outside the allocation";
  case view_status::needs_strides:
    return "host code cannot dump device memory through an accessor; annotate this in a kernel";
  case view_status::other_device:
    return "the memory and the stream belong to different devices, or the device has no access";
  case view_status::not_dense:
    return "debug_print::shape and debug_print::dtype need storage without gaps";
  case view_status::undefined_tensor:
    return "the tensor is undefined";
  case view_status::meta_tensor:
    return "a meta or fake tensor has no data";
  case view_status::unknown_dtype:
    return "debug_print does not know this element type or device";
  case view_status::too_many_axes:
    return "it has more than 12 axes";
  case view_status::tensor_memory:
    return "tensor memory is read only by whole warps, in a statement or at a wait, in code for "
           "sm_100a or its kin; dump it there, or copy it to registers first";
  case view_status::unprintable:
    return "debug_print cannot print this type";
  case view_status::sparse_tensor:
    return "the tensor is sparse or nested; dump its values() or to_dense()";
  case view_status::lazy_view:
    return "the view is negated or conjugated lazily; dump its resolve_conj().resolve_neg()";
  case view_status::wrapper_tensor:
    return "the tensor is a subclass or a transform's wrapper; dump the tensor that it wraps";
  case view_status::unknown_version:
    return "the tensor's major version of DLPack is not 1";
  case view_status::owner_may_be_gone:
    return "the block that owns the memory may have ended; dump it in a statement, ahead of the "
           "last cluster barrier";
  case view_status::unfit_for_blocks:
    return "its rows are not whole quantized blocks that lie side by side";
  case view_status::unfit_scales:
    return "the scales do not fit; give one for each run of the last axis, in the same axes or "
           "flat, or whole tiles of 128 rows by 4 if interleaved";
  case view_status::unread_scales:
    return "the scales are null, freed or too few, or are not in the same kind of memory as the "
           "codes";
  case view_status::uneven_strides:
    return "a stride is not a whole number of elements";
  case view_status::unfit_mask:
    return "the mask does not take an index for each axis";
  case view_status::unfit_for_swizzle:
    return "the tile is not aligned to its swizzle's width, or is not made of panels of that width "
           "and of 8n rows; correct its shape, or give it debug_print::stride";
  case view_status::too_many_offsets:
    return "debug_print::layout takes at most 2^26 elements; give it a smaller shape";
  case view_status::uneven_tensors:
    return "the array's tensors differ in shape or type; dump them one by one";
  case view_status::tensors_may_be_freed:
    return "one of the buffers that the array points to may have been freed; dump it in a "
           "statement";
  case view_status::unfit_for_fragment:
    return "the last extent is not a number of values that a thread holds of this fragment";
  case view_status::barrier_elsewhere:
    return "only the block that has a barrier in its shared memory can ask for its phase";
  case view_status::unknown_columns:
    return "the type does not say whether a column of tensor memory holds one element or two; "
           "dump a debug_print::tensor_memory of its address";
  case view_status::unchecked:
    return "it lies outside the allocations of the launch's arguments, and could not be checked: "
           "the host did not answer, or the launch has asked about too many";
  }
  return "";
}

std::string_view base_name(std::string_view path) { return path.substr(path.rfind('/') + 1); }

} // namespace debug_print::runtime
