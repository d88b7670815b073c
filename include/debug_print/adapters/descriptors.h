// TMA's tensor maps and wgmma's matrix descriptors. Their bits travel, and the runtime reads them.
#ifndef DEBUG_PRINT_ADAPTERS_DESCRIPTORS_H
#define DEBUG_PRINT_ADAPTERS_DESCRIPTORS_H

#include "../detail/view/attributes.h"
#include "../detail/view/composite.h"

namespace debug_print::detail {

template <class T>
struct composite_traits<T, enable_if<is_named<T>("CUtensorMap_st")>> : describable {
  template <class Out> DEBUG_PRINT_FN static constexpr void describe(Out& out) {
    out.text(DEBUG_PRINT_SCHEMA_TENSOR_MAP);
    out.part([](const auto& map) -> const auto& { return map.opaque; });
  }
};

// What debug_print::dtype(wgmma_descriptor) reads. CuTe's own type has its word under this name too.
struct wgmma_descriptor {
  u64 desc_; // NOLINT(readability-identifier-naming)
};

template <class T>
struct composite_traits<
    T, enable_if<is_same<T, wgmma_descriptor> || is_named<T>("cute::GmmaDescriptor")>>
    : describable {
  template <class Out> DEBUG_PRINT_FN static constexpr void describe(Out& out) {
    out.text(DEBUG_PRINT_SCHEMA_WGMMA);
    out.part([](const auto& descriptor) -> const auto& { return descriptor.desc_; });
  }
};

} // namespace debug_print::detail

#endif
