// Finds where a composite's packed values lie in the object, so that a kernel of the runtime's can
// pack a struct whose type it does not know. Host code.
#ifndef DEBUG_PRINT_DETAIL_VIEW_BYTE_TRACER_H
#define DEBUG_PRINT_DETAIL_VIEW_BYTE_TRACER_H

#include "../derive/host_recipe.h"
#include "composite.h"

namespace debug_print::detail {

struct traced_bytes {
  u8* scratch; // a zeroed object of the outermost type
  u64 size;
  byte_source* next;
  bool is_stored = true;

  void add(u64 first_bit, u32 bits, u32 bytes, bool is_signed) {
    for (u32 done = 0; done < 8 * bytes; done += 8)
      *next++ = {static_cast<u32>(first_bit + done), bits > done ? smaller(bits - done, 8U) : 0,
                 is_signed ? static_cast<u32>(first_bit + bits - 1) : byte_source::no_sign};
  }

  // For a value that has no address, as a bit-field has none: sets each bit of its struct in turn.
  template <class Get> void probe(u64 first_byte, u64 struct_bytes, u32 bytes, const Get& get) {
    const u64 all = low_bits(static_cast<int>(8 * bytes));
    u64 first = 0;
    u32 bits = 0;
    bool is_signed = false;
    is_stored = is_stored && get() == 0;
    for (u64 bit = 8 * first_byte; bit < 8 * (first_byte + struct_bytes); ++bit) {
      scratch[bit / 8] = static_cast<u8>(1U << (bit % 8));
      const u64 value = get();
      scratch[bit / 8] = 0;
      if (value == 0)
        continue;
      first = bits == 0 ? bit : first;
      is_stored = is_stored && !is_signed && bit == first + bits && bits < 64;
      const u64 alone = u64{1} << (bits++ % 64);
      is_signed = value != alone;
      is_stored = is_stored && (!is_signed || value == (all & (0 - alone)));
    }
    is_stored = is_stored && bits != 0;
    add(first, bits, bytes, is_signed);
  }
};

template <class T, class Base, class = void> inline constexpr bool is_plain_base = false;
template <class T, class Base>
inline constexpr bool is_plain_base<T, Base, void_t<decltype(static_cast<T*>(declval<Base*>()))>> =
    true;

// Follows value_writer. It is host-device only because a description is.
template <class T> struct byte_tracer {
  traced_bytes& out;
  const T& object;

  DEBUG_PRINT_FN void text(const char* /*words*/) {}
  DEBUG_PRINT_FN void number(i64 /*value*/) {}
  DEBUG_PRINT_FN void open_struct() {}
  DEBUG_PRINT_FN void item(const char* /*words*/) {}

  template <class Get> DEBUG_PRINT_FN void field(const char* /*name*/, Get get) { part(get); }

  DEBUG_PRINT_ANY_SIDE
  template <class Get> DEBUG_PRINT_FN void part([[maybe_unused]] Get get) {
#ifndef __CUDA_ARCH__
    using result = decltype(get(object));
    using value = bare<result>;
    if constexpr (values_size<value> == 0) {
      return;
    } else if constexpr (!is_same<result, remove_reference<result>>) {
      put(get(object));
    } else if constexpr (is_element<value> && !is_class<value> && !is_pointer<value>) {
      out.probe(offset_of(object), sizeof(T), sizeof(value), [&] {
        const value got = get(object);
        return load_word(reinterpret_cast<const u8*>(&got), sizeof got);
      });
    } else {
      out.is_stored = false;
    }
#endif
  }

  template <class Base> DEBUG_PRINT_FN void base() {
    if constexpr (supports<Base, field_description> || !is_plain_base<T, Base>) {
      out.is_stored = false;
    } else if constexpr (!is_same<fields_of<Base>, none>) {
      byte_tracer<Base> inner{out, object};
      fields_of<Base>::template list<Base>(inner);
    }
  }

  template <class Part> u64 offset_of(const Part& value) const {
    return reinterpret_cast<u64>(__builtin_addressof(value)) - reinterpret_cast<u64>(out.scratch);
  }

  template <class Qualified> void put(const Qualified& value) {
    using part_type = bare<Qualified>;
    const u64 offset = offset_of(value);
    if (offset >= out.size) { // behind a reference
      out.is_stored = false;
    } else if constexpr (is_element<part_type>) {
      using traits = element_traits<part_type>;
      for (i64 i = 0; i < traits::leaves; ++i)
        out.add((8 * offset) + static_cast<u64>(i * traits::leaf_bits), traits::leaf_bits,
                facts_of(traits::type).bytes(), false);
    } else if constexpr (is_fixed_array<part_type>) {
      for (i64 i = 0; i < fixed_array<part_type>::extent; ++i)
        put(reinterpret_cast<const array_element<part_type>*>(out.scratch + offset)[i]);
    } else {
      byte_tracer<part_type> inner{out, *reinterpret_cast<const part_type*>(out.scratch + offset)};
      describe<part_type>(inner);
    }
  }
};

template <class T> bool trace_bytes(void* scratch, byte_source* sources) {
  traced_bytes out{static_cast<u8*>(scratch), sizeof(T), sources};
  const T& object = *static_cast<const T*>(scratch);
  byte_tracer<T>{out, object}.put(object);
  return out.is_stored;
}

} // namespace debug_print::detail

#endif
