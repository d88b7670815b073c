// ThunderKittens: its tiles and vectors in each kind of memory, global layouts, and semaphores.
#ifndef DEBUG_PRINT_ADAPTERS_KITTENS_H
#define DEBUG_PRINT_ADAPTERS_KITTENS_H

#include "../tensor_memory.h"

namespace debug_print {
namespace detail {

template <class T>
inline constexpr bool is_mbarrier<T, enable_if<is_named<T>("kittens::semaphore")>> = true;

template <storage Kept> struct kittens_traits {
  static constexpr storage kept = Kept;
  static constexpr bool nests_in_kernels = true;
  static constexpr bool own_record = true;
};

// A warp holds a tile or a vector. The library's warpgroup puts those of its warps one below another.
struct kittens_registers : kittens_traits<storage::registers> {
  static constexpr gather_scope gathered = gather_scope::warp;
  static constexpr gather_scope placed_up_to = gather_scope::warpgroup;
};

template <class Subtile> struct subtile_reader {
  Subtile tile;
  DEBUG_PRINT_ANY_SIDE
  DEBUG_PRINT_FN typename Subtile::dtype operator()(const dims<2>& i) const {
    return tile[{static_cast<int>(i[0]), static_cast<int>(i[1])}];
  }
};

} // namespace detail

template <class T>
struct tensor_traits<T, only_if<is_named<T>("kittens::st")>>
    : detail::kittens_traits<storage::embedded> {
  DEBUG_PRINT_FN static auto view(const T& tile) {
    if constexpr (T::swizzle)
      return with_tma_swizzle<T::swizzle_bytes>(tile.data, dims(T::rows, T::cols));
    else
      return strided(tile.data, dims(T::rows, T::cols));
  }
};

template <class T>
struct tensor_traits<T, only_if<is_named<T>("kittens::st_subtile")>>
    : detail::kittens_traits<storage::elsewhere> {
  DEBUG_PRINT_FN static auto view(const T& tile) {
    return indexed<typename T::dtype>(dims(T::rows, T::cols), detail::subtile_reader<T>{tile})
        .at(tile.data);
  }
};

template <class T>
struct tensor_traits<T, only_if<is_named<T>("kittens::sv")>>
    : detail::kittens_traits<storage::embedded> {
  DEBUG_PRINT_FN static auto view(const T& vector) { return strided(vector.data, dims(T::length)); }
};

template <class T>
struct tensor_traits<T, only_if<is_named<T>("kittens::gl")>>
    : detail::kittens_traits<storage::elsewhere> {
  DEBUG_PRINT_ANY_SIDE
  DEBUG_PRINT_FN static auto view(const T& g) {
    return strided(g.raw_ptr, dims(g.batch(), g.depth(), g.rows(), g.cols()));
  }
};

// A grid of base tiles, each of four runs in a lane, as the A operand of mma.sync is. In the column
// layout a base tile is transposed.
template <class T>
struct tensor_traits<T, only_if<is_named<T>("kittens::rt")>> : detail::kittens_registers {
  static constexpr bool by_rows = is_named<typename T::layout>("kittens::ducks::rt_layout::row");
  static constexpr int run = T::tile_size_col / 8;

  DEBUG_PRINT_FN static auto view(const T& tile) {
    auto values = strided<typename T::T>(tile.tiles, dims(T::height, T::width, 4 * run));
    // The library can neither load nor store such a tile of 8-bit elements.
    values.status = by_rows || run == 2 ? values.status : detail::view_status::unprintable;
    return values;
  }
  DEBUG_PRINT_FN static dims<2> place(int thread, int value) {
    const int base = value / (4 * run);
    const int line = (thread % 32 / 4) + (value / run % 2 * 8);
    const int along = (thread % 4 * run) + (value % run) + (value / run / 2 % 2 * 4 * run);
    return dims((thread / 32 * T::rows) + (base / T::width * 16) + (by_rows ? line : along),
                (base % T::width * T::tile_size_col) + (by_rows ? along : line));
  }
};

// Several lanes hold each element of a vector that lines up with a tile. The last register of any other
// may be half padding, which is not read, lest a trigger find something there.
template <class T>
struct tensor_traits<T, only_if<is_named<T>("kittens::rv")>> : detail::kittens_registers {
  using value = typename T::T;
  static constexpr int values = sizeof(T::data) / sizeof(value);

  DEBUG_PRINT_FN static auto view(const T& vector) {
    return indexed<value>(dims(values), [&vector](const dims<1>& i) {
      const bool is_padding = place(lane_index(), static_cast<int>(i[0]))[0] < 0;
      return is_padding ? value{} : reinterpret_cast<const value*>(vector.data)[i[0]];
    });
  }
  DEBUG_PRINT_FN static dims<1> place(int thread, int i) {
    int index = (i * 32) + (thread % 32);
    if constexpr (!T::is_naive)
      index = T::inner_dim == 2 ? (i / 2 * 8) + (thread % 4 * 2) + (i % 2)
                                : (i * 8) + (thread % 32 / 4);
    return dims(index < T::length ? (thread / 32 * T::length) + index : -1);
  }
};

// The library stores 16-bit elements two to a column, and loads them from one each.
template <class T>
struct tensor_traits<T, only_if<is_named<T>("kittens::tt")>>
    : detail::kittens_traits<storage::elsewhere> {
  DEBUG_PRINT_FN static auto view(const T& tile) {
    using matrix = tensor_memory<typename T::dtype, T::rows, T::cols>;
    if constexpr (sizeof(typename T::dtype) == 2) {
      auto unread = strided<typename T::dtype>(&tile, dims(T::rows, T::cols));
      unread.status = detail::view_status::unknown_columns;
      return unread;
    } else {
      return tensor_traits<matrix>::view({tile.addr});
    }
  }
};

} // namespace debug_print

#endif
