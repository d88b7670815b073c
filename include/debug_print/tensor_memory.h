// Blackwell's tensor memory: 128 lanes of 512 columns of 32 bits. No pointer leads there. Each thread
// of a warpgroup copies its own lane, and the copies are gathered. docs/hopper.md is the manual.
#ifndef DEBUG_PRINT_TENSOR_MEMORY_H
#define DEBUG_PRINT_TENSOR_MEMORY_H

#include "detail/view/fragments.h"

namespace debug_print {
namespace detail {

constexpr u32 tensor_memory_lanes = 128;
constexpr int tensor_memory_columns = 512;

#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 1000 && __CUDA_ARCH__ < 1200 &&                     \
    (defined(__CUDA_ARCH_FAMILY_SPECIFIC__) || defined(__CUDA_ARCH_FEAT_SM100_ALL) ||              \
     defined(__CUDA_ARCH_FEAT_SM101_ALL) || defined(__CUDA_ARCH_FEAT_SM103_ALL) ||                 \
     defined(__CUDA_ARCH_FEAT_SM110_ALL))
struct tcgen05 {
  // A whole warp calls this with one address, whose lane is the first of the 32 that the warp may
  // read. Each thread gets the column of its own lane. The fence orders the load after the wait or the
  // barrier that the thread has come through.
  DEBUG_PRINT_DEVICE_FN static u32 load(u32 address) {
    u32 word;
    asm volatile("tcgen05.fence::after_thread_sync;"
                 " tcgen05.ld.sync.aligned.32x32b.x1.b32 {%0}, [%1];"
                 " tcgen05.wait::ld.sync.aligned;"
                 : "=r"(word)
                 : "r"(address)
                 : "memory");
    return word;
  }
};
#else
struct tcgen05 {};
#endif

// No element is read through this; see lane_copy.
template <class Element, int Columns, class Locate, class Machine> struct tensor_memory_reader {
  using machine = Machine;
  static constexpr int columns = Columns;
  u32 address;
  Locate locate;

  template <int Rank> DEBUG_PRINT_FN Element operator()(const dims<Rank>& /*index*/) const {
    return {};
  }
};

template <class T>
using tensor_memory_load = decltype(&natural_view_type<T>::read_type::machine::load);
template <class T> DEBUG_PRINT_FN constexpr bool compute_is_in_tensor_memory() {
  if constexpr (has_traits<T>)
    return supports<T, tensor_memory_load>;
  else
    return false;
}
template <class T>
inline constexpr bool is_in_tensor_memory = compute_is_in_tensor_memory<bare<T>>();

// One thread's lane of a tensor, and which element of the tensor each of its values is.
template <class View> struct lane_copy {
  static constexpr dtype type = element_dtype<typename View::element_type>();
  static constexpr int bits = facts_of(type).packed_bits();
  static constexpr int per_column = 32 / bits;
  static constexpr int values = View::read_type::columns * per_column;
  static_assert(bits != 0 && bits <= 32, "tensor memory holds numbers of at most 32 bits");

  u32 words[View::read_type::columns];
  int positions[values]; // row-major; negative for a value that is no part of the tensor
  dims<View::rank> shape;
  view_status status;

  // The lanes of a warp call this together, and `is_whole` says that all 32 do.
  DEBUG_PRINT_ANY_SIDE
  DEBUG_PRINT_FN void take(const View& view, u32 thread, bool is_whole) {
    shape = view.shape;
    status = is_whole ? view_status::ok : view_status::tensor_memory;
    const int columns = is_whole ? find_positions(view, thread % tensor_memory_lanes) : 0;
    const u32 first = (view.read.address & 0xffff) | ((thread % tensor_memory_lanes & ~31U) << 16);
    DEBUG_PRINT_ROLLED
    for (int column = 0; column < View::read_type::columns; ++column) {
      u32 own_bits = 0;
      for (int i = 0; i < per_column && column < columns; ++i)
        own_bits |=
            positions[(column * per_column) + i] < 0 ? 0 : u32(low_bits(bits)) << (i * bits);
      words[column] =
          column < columns ? View::read_type::machine::load(first + column) & own_bits : 0;
    }
  }

  struct placer {
    static constexpr u32 narrowest = tensor_memory_lanes;
    static constexpr u32 widest = tensor_memory_lanes;
    const lane_copy* copy;

    DEBUG_PRINT_FN dims<View::rank> operator()(int /*thread*/, int value) const {
      dims<View::rank> index;
      index[0] = -1;
      return copy->status != view_status::ok || copy->positions[value] < 0
                 ? index
                 : index_at(copy->shape, static_cast<u64>(copy->positions[value]));
    }
  };

private:
  // Returns how many columns the tensor spans, which is the same in every lane.
  DEBUG_PRINT_ANY_SIDE
  DEBUG_PRINT_FN int find_positions(const View& view, u32 lane) {
    DEBUG_PRINT_ROLLED
    for (int i = 0; i < values; ++i)
      positions[i] = -1;
    index_t last = -1;
    DEBUG_PRINT_ROLLED
    for (u64 i = 0; i < count_of(shape) && status == view_status::ok; ++i) {
      const dims<2> place = view.read.locate(index_at(shape, i));
      const auto own_lane = static_cast<u64>((view.read.address >> 16) + place[0]);
      if (own_lane >= tensor_memory_lanes || static_cast<u64>(place[1]) >= values ||
          (view.read.address & 0xffff) + (place[1] / per_column) >= tensor_memory_columns)
        status = view_status::beyond_allocation;
      else if (own_lane == lane && positions[place[1]] < 0)
        positions[place[1]] = static_cast<int>(i);
      last = larger(last, place[1]);
    }
    return status == view_status::ok ? static_cast<int>((last + per_column) / per_column) : 0;
  }
};

} // namespace detail

// A view for tensor_traits. `locate(dims<Rank>)` gives dims(lane, place in that lane in elements),
// from `address` on, within `Columns` columns. Tests put a stand-in in the place of `Machine`.
template <class Element, int Columns, class Machine = detail::tcgen05, int Rank, class Locate>
DEBUG_PRINT_FN auto in_tensor_memory(detail::u32 address, const dims<Rank>& shape,
                                     const Locate& locate) {
  auto view = indexed<Element>(
      shape, detail::tensor_memory_reader<Element, Columns, Locate, Machine>{address, locate});
  view.status = detail::view_status::tensor_memory;
  return view;
}

// A matrix at an address from tcgen05.alloc, as tcgen05.mma lays it out on one multiprocessor: a row
// for each lane, but 64 rows take the first 16 lanes of each 32.
template <class Element, int Rows, int Columns, int PerColumn = 4 / sizeof(Element)>
struct tensor_memory {
  detail::u32 address;
};

template <class Element, int Rows, int Columns, int PerColumn>
struct tensor_traits<tensor_memory<Element, Rows, Columns, PerColumn>> {
  static constexpr int columns = detail::divide_up(Columns, PerColumn);
  static_assert(Rows <= 128 && columns <= 512 && 4 % (PerColumn * sizeof(Element)) == 0,
                "tensor memory has 128 lanes of 512 columns, each of 4 bytes");

  DEBUG_PRINT_FN static dims<2> locate(const dims<2>& i) {
    return dims<2>(Rows == 64 ? (i[0] / 16 * 32) + (i[0] % 16) : i[0],
                   i[1] * static_cast<index_t>(4 / sizeof(Element) / PerColumn));
  }
  DEBUG_PRINT_FN static auto view(const tensor_memory<Element, Rows, Columns, PerColumn>& matrix) {
    return in_tensor_memory<Element, columns>(matrix.address, dims(Rows, Columns),
                                              [](const dims<2>& i) { return locate(i); });
  }
};

template <class View> struct tensor_traits<detail::lane_copy<View>> {
  using copy = detail::lane_copy<View>;
  DEBUG_PRINT_FN static auto view(const copy& lane) {
    auto result = strided<packed<copy::type, copy::bits, 4>>(lane.words, dims(copy::values));
    result.status = lane.status;
    return result;
  }
};

} // namespace debug_print

#endif
