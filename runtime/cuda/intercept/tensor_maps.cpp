// Remembers what each tensor map was encoded with, in the order and the units of the call.
#include "cuda/intercept/handlers.h"
#include "process/descriptor_fields.h"

#include <fmt/format.h>

#include <cstring>

namespace debug_print::runtime::cuda {
namespace {

using names = std::initializer_list<std::string_view>;

class encoding_list : public field_list {
public:
  encoding_list(int type, u32 rank, const void* address, const u64* extents, const u64* strides) {
    add_text("{address=");
    add_value(dtype::ptr, static_cast<const void*>(&address));
    add_choice("dtype", type,
               {"u8", "u16", "u32", "i32", "u64", "i64", "f16", "f32", "f64", "bf16", "f32_ftz",
                "tf32", "tf32_ftz", "16u4_align8B", "16u4_align16B", "16u6_align16B"});
    add_list("extents", dtype::u64, extents, rank);
    add_list("byte_strides", dtype::u64, strides, rank - 1);
  }

  void add_list(std::string_view name, dtype type, const void* first, u32 count) {
    add_text(fmt::format(", {}=", name));
    add_array(type, first, count);
  }

  void add_column(u32 channels, u32 pixels) {
    add_text(", channels=");
    add_value(dtype::u32, &channels);
    add_text(", pixels=");
    add_value(dtype::u32, &pixels);
  }

  void add_choice(std::string_view name, int value, names all) {
    add_text(", ");
    add_text(name);
    add_text("=");
    add_text(static_cast<size_t>(value) < all.size() ? std::string(std::data(all)[value])
                                                     : std::to_string(value));
  }

  void add_modes(int interleave, int swizzle, int promotion, int fill) {
    add_choice("interleave", interleave, {"none", "16B", "32B"});
    add_choice(
        "swizzle", swizzle,
        {"none", "32B", "64B", "128B", "128B_atom_32B", "128B_atom_32B_flip_8B", "128B_atom_64B"});
    add_choice("l2_promotion", promotion, {"none", "64B", "128B", "256B"});
    add_choice("fill", fill, {"zero", "nan"});
    add_text("}");
  }
};

tensor_map_bits bits_of(const void* map) {
  return bit_copy<tensor_map_bits>(*static_cast<const u8*>(map));
}

void remember(const void* map, const field_list& fields) {
  tensor_map_bits bits = bits_of(map);
  remember_tensor_map(bits, fields);
  // CuTe clears this bit in the map of a small tensor, to work around some drivers.
  if (constexpr u64 cleared = u64{1} << 21; (bits[1] & cleared) != 0) {
    bits[1] &= ~cleared;
    remember_tensor_map(bits, fields);
  }
}

} // namespace

void encode_tiled(intercepted_call& call, void* map, int type, unsigned rank, void* address,
                  const std::uint64_t* extents, const std::uint64_t* strides, const unsigned* box,
                  const unsigned* steps, int interleave, int swizzle, int promotion, int fill) {
  if (call.forward() != cu::success)
    return;
  encoding_list fields(type, rank, address, extents, strides);
  fields.add_list("box", dtype::u32, box, rank);
  fields.add_list("element_strides", dtype::u32, steps, rank);
  fields.add_modes(interleave, swizzle, promotion, fill);
  remember(map, fields);
}

void encode_im2col(intercepted_call& call, void* map, int type, unsigned rank, void* address,
                   const std::uint64_t* extents, const std::uint64_t* strides, const int* lower,
                   const int* upper, unsigned channels, unsigned pixels, const unsigned* steps,
                   int interleave, int swizzle, int promotion, int fill) {
  if (call.forward() != cu::success)
    return;
  encoding_list fields(type, rank, address, extents, strides);
  fields.add_list("lower_corner", dtype::i32, lower, rank - 2);
  fields.add_list("upper_corner", dtype::i32, upper, rank - 2);
  fields.add_column(channels, pixels);
  fields.add_list("element_strides", dtype::u32, steps, rank);
  fields.add_modes(interleave, swizzle, promotion, fill);
  remember(map, fields);
}

void encode_wide_im2col(intercepted_call& call, void* map, int type, unsigned rank, void* address,
                        const std::uint64_t* extents, const std::uint64_t* strides, int lower,
                        int upper, unsigned channels, unsigned pixels, const unsigned* steps,
                        int interleave, int mode, int swizzle, int promotion, int fill) {
  if (call.forward() != cu::success)
    return;
  encoding_list fields(type, rank, address, extents, strides);
  fields.add_list("lower_corner", dtype::i32, &lower, 1);
  fields.add_list("upper_corner", dtype::i32, &upper, 1);
  fields.add_column(channels, pixels);
  fields.add_list("element_strides", dtype::u32, steps, rank);
  fields.add_choice("mode", mode, {"w", "w128"});
  fields.add_modes(interleave, swizzle, promotion, fill);
  remember(map, fields);
}

void replace_address(intercepted_call& call, void* map, void* address) {
  std::optional<field_list> fields =
      map != nullptr ? recall_tensor_map(bits_of(map)) : std::nullopt;
  if (call.forward() != cu::success || !fields)
    return;
  std::memcpy(fields->values.data(), static_cast<const void*>(&address), sizeof address);
  remember(map, *fields);
}

} // namespace debug_print::runtime::cuda
