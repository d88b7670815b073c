// Composites: structs, tuples and layouts, which print as text with values in it.
//
// A composite_traits specialization has one function, describe(out), which calls out.text() and
// out.part(getter) in order. Run at compile time, it yields the schema: the text, with an escape
// for each value. Run on an object, it packs the values' bytes. The host puts the two together.
#ifndef DEBUG_PRINT_DETAIL_VIEW_COMPOSITE_H
#define DEBUG_PRINT_DETAIL_VIEW_COMPOSITE_H

#include "../abi/wire_format.h"
#include "element.h"

namespace debug_print::detail {

template <class T, class = void> struct composite_traits {};

// The description of a type that has traits and holds its elements; see nested.h.
template <class T, class = void> struct tensor_field {};

// The plugin specializes this for the structs that it sees: `Name` is the key of a struct's
// unqualified name, and `Candidate` counts the structs of that name, those with most fields first.
template <u64 Name, int Candidate> struct struct_fields : none {};

template <class T, u64 Name, int Candidate = 0, class = void> struct find_fields {
  using type = typename conditional<__is_base_of(none, struct_fields<Name, Candidate>),
                                    identity<none>, find_fields<T, Name, Candidate + 1>>::type;
};
template <class T, u64 Name, int Candidate>
struct find_fields<T, Name, Candidate, typename struct_fields<Name, Candidate>::template fits<T>>
    : identity<struct_fields<Name, Candidate>> {};

template <class T> DEBUG_PRINT_FN constexpr u64 short_key() {
  const text name = last_component(spelling_of<T>());
  return hash_text(name.data, name.size);
}

template <class T> using fields_of = typename find_fields<T, short_key<T>()>::type;
template <class T> using own_description = typename composite_traits<T>::described;
template <class T> using field_description = typename tensor_field<T>::described;

// Whether T is a tensor that, as a field, gets a record of its own; see parts.h.
template <class T>
using field_apart =
    enable_if<conditional<supports<T, own_description>, none, tensor_field<T>>::is_apart>;
template <class T> inline constexpr bool is_shown_apart = supports<T, field_apart>;
template <class T> DEBUG_PRINT_FN constexpr bool holds_tensor_apart();

template <class T> DEBUG_PRINT_FN constexpr bool compute_is_composite() {
  if constexpr (!is_class<T> || is_element<T> || is_fixed_array<T>)
    return false;
  else if constexpr (supports<T, own_description>)
    return true;
  else
    return supports<T, field_description> || !is_same<fields_of<T>, none>;
}
template <class T> inline constexpr bool is_composite = compute_is_composite<bare<T>>();

// The base of a composite_traits specialization.
struct describable {
  using described = void;
};

template <class T, class Out> DEBUG_PRINT_FN constexpr void describe(Out& out) {
  if constexpr (supports<T, own_description>) {
    composite_traits<T>::describe(out);
  } else if constexpr (supports<T, field_description>) {
    tensor_field<T>::describe(out);
  } else {
    out.open_struct();
    fields_of<T>::template list<T>(out);
    out.text("}");
  }
}

// A struct is packed on the stack and described at compile time, so a long array in it is left out.
constexpr u64 max_field_bytes = 16384;
template <class T> DEBUG_PRINT_FN constexpr bool is_long_array() {
  if constexpr (is_fixed_array<T>)
    return sizeof(T) > max_field_bytes || (!is_element<T> && fixed_array<T>::extent > 64);
  else
    return false;
}

// Appends to `Sink` the schema of a T.
template <class Sink, class T> struct schema_writer {
  Sink& sink;

  DEBUG_PRINT_FN constexpr void text(const char* words) {
    for (; *words != '\0'; ++words)
      sink.put(*words);
  }

  DEBUG_PRINT_FN constexpr void number(i64 value) {
    if (value < 0)
      sink.put('-');
    if (value / 10 != 0)
      number(value < 0 ? -(value / 10) : value / 10);
    sink.put(static_cast<char>('0' + (value < 0 ? -(value % 10) : value % 10)));
  }

  DEBUG_PRINT_FN constexpr void open_struct() { text("{"); }

  DEBUG_PRINT_FN constexpr void item(const char* words) {
    if (sink.last != '{')
      text(", ");
    text(words);
  }

  template <class Get> DEBUG_PRINT_FN constexpr void part(Get get) {
    put<bare<decltype(get(declval<const T&>()))>>();
  }

  template <class Get> DEBUG_PRINT_FN constexpr void field(const char* name, Get get) {
    item(name);
    text("=");
    part(get);
  }

  template <class Base> DEBUG_PRINT_FN constexpr void base() {
    if constexpr (supports<Base, field_description>) {
      item("");
      put<Base>();
    } else if constexpr (!is_same<fields_of<Base>, none>) {
      schema_writer<Sink, Base> inner{sink};
      fields_of<Base>::template list<Base>(inner);
    } else if constexpr (!__is_empty(Base)) {
      item("...");
    }
  }

  template <class Part> DEBUG_PRINT_FN constexpr void put() {
    if constexpr (is_shown_apart<Part>) {
      text("<tensor>");
      sink.has_tensor_apart = true;
    } else if constexpr (is_long_array<Part>()) {
      sink.has_tensor_apart = sink.has_tensor_apart || holds_tensor_apart<Part>();
      text("[... ");
      number(fixed_array<Part>::extent);
      text(" not shown]");
    } else if constexpr (is_element<Part>) {
      using traits = element_traits<Part>;
      put_leaves<traits>(0);
    } else if constexpr (is_fixed_array<Part>) {
      text("[");
      for (i64 i = 0; i < fixed_array<Part>::extent; ++i) {
        text(i == 0 ? "" : ", ");
        put<bare<array_element<Part>>>();
      }
      text("]");
    } else if constexpr (is_composite<Part>) {
      schema_writer<Sink, Part> inner{sink};
      describe<Part>(inner);
    } else {
      text(__is_empty(Part) ? "{}" : "?");
    }
  }

  template <class Traits> DEBUG_PRINT_FN constexpr void put_leaves(int axis) {
    if (axis + 1 < Traits::rank) {
      text("[");
      for (i64 i = 0; i < Traits::extent(axis); ++i) {
        text(i == 0 ? "" : ", ");
        put_leaves<Traits>(axis + 1);
      }
      text("]");
      return;
    }
    const i64 count = Traits::rank == 0 ? 1 : Traits::extent(axis);
    constexpr bool is_text = Traits::rank != 0 && Traits::is_character;
    if constexpr (is_text)
      sink.put(schema_quote);
    sink.put(Traits::rank == 0 ? schema_value : schema_array);
    sink.put(static_cast<char>(Traits::type));
    for (int shift = 0; Traits::rank != 0 && shift < 32; shift += 8)
      sink.put(static_cast<char>(count >> shift));
    if constexpr (is_text)
      sink.put(schema_quote);
    sink.last = '\0';
    sink.holds_floats = sink.holds_floats || facts_of(Traits::type).holds_floats();
    sink.value_bytes += static_cast<u32>(count) * facts_of(Traits::type).bytes();
  }
};

// With no capacity, it only measures.
template <u32 Capacity> struct schema_text {
  char data[Capacity + 1] = {};
  u32 size = 0;
  u32 value_bytes = 0;
  char last = '\0';
  bool holds_floats = false;
  bool has_tensor_apart = false;

  DEBUG_PRINT_FN constexpr void put(char c) {
    if constexpr (Capacity != 0)
      data[size] = c;
    ++size;
    last = c;
  }
};

template <class T, u32 Capacity> DEBUG_PRINT_FN constexpr schema_text<Capacity> write_schema() {
  schema_text<Capacity> sink;
  schema_writer<schema_text<Capacity>, T>{sink}.template put<T>();
  return sink;
}

template <class T> inline constexpr u32 schema_size = write_schema<T, 0>().size;
template <class T> inline constexpr u32 values_size = write_schema<T, 0>().value_bytes;
template <class T> inline constexpr bool holds_floats = write_schema<T, 0>().holds_floats;

template <class T> DEBUG_PRINT_FN constexpr bool holds_tensor_apart() {
  if constexpr (is_shown_apart<T>)
    return true;
  else if constexpr (is_fixed_array<T>)
    return holds_tensor_apart<bare<array_element<T>>>();
  else if constexpr (is_composite<T>)
    return write_schema<T, 0>().has_tensor_apart;
  else
    return false;
}

template <class T> DEBUG_PRINT_FN text schema_of() {
  static_assert(schema_size<T> < 65536, "debug_print: this struct is too large; print its fields");
  static constexpr auto schema = write_schema<T, schema_size<T>>();
  return {schema.data, schema_size<T>};
}

// Copies the leaf that starts `bit` bits after `base`. A narrow leaf is widened to a byte.
template <class Leaf> DEBUG_PRINT_FN void read_leaf(void* to, const void* base, i64 bit) {
  const auto* from = static_cast<const u8*>(base) + (bit >> 3);
  if constexpr (Leaf::leaf_bits >= 8) {
    __builtin_memcpy(to, __builtin_assume_aligned(from, Leaf::alignment),
                     facts_of(Leaf::type).bytes());
  } else {
    u32 bits = *from;
    if (8 % Leaf::leaf_bits != 0 && (bit & 7) + Leaf::leaf_bits > 8)
      bits |= u32{from[1]} << 8;
    *static_cast<u8*>(to) = static_cast<u8>((bits >> (bit & 7)) & low_bits(Leaf::leaf_bits));
  }
}

template <class Part> struct part_in_place {
  const void* address;

  DEBUG_PRINT_FN explicit part_in_place(const void* from) : address(from) {}
  DEBUG_PRINT_FN const Part& get() const { return *static_cast<const Part*>(address); }
};

// A field of a packed struct may lie anywhere, and a GPU faults on a misaligned load. A memcpy would
// take the alignment that the field's type promises.
DEBUG_PRINT_FN void copy_bytewise(u8* to, const void* from, u64 bytes) {
  for (u64 i = 0; i < bytes; ++i)
    to[i] = static_cast<const volatile u8*>(from)[i];
}

template <class Part> struct part_copy {
  alignas(Part) u8 bytes[sizeof(Part)];

  DEBUG_PRINT_FN explicit part_copy(const void* from) { copy_bytewise(bytes, from, sizeof(Part)); }
  DEBUG_PRINT_FN const Part& get() const { return *reinterpret_cast<const Part*>(bytes); }
};

// Packs the values of a T, in the order of its schema.
template <class T> struct value_writer {
  u8*& next;
  const T& object;

  DEBUG_PRINT_FN void text(const char* /*words*/) {}
  DEBUG_PRINT_FN void number(i64 /*value*/) {}
  DEBUG_PRINT_FN void open_struct() {}
  DEBUG_PRINT_FN void item(const char* /*words*/) {}

  DEBUG_PRINT_ANY_SIDE
  template <class Get> DEBUG_PRINT_FN void part(Get get) { put(get(object)); }

  template <class Get> DEBUG_PRINT_FN void field(const char* /*name*/, Get get) { part(get); }

  template <class Base> DEBUG_PRINT_FN void base() {
    if constexpr (supports<Base, field_description>) {
      put<Base>(object);
    } else if constexpr (!is_same<fields_of<Base>, none>) {
      const aligned_part<Base> part(static_cast<const Base*>(__builtin_addressof(object)));
      value_writer<Base> inner{next, part.get()};
      fields_of<Base>::template list<Base>(inner);
    }
  }

  template <class Qualified> DEBUG_PRINT_FN void put(const Qualified& value) {
    using part_type = bare<Qualified>;
    [[maybe_unused]] const void* address = untyped(__builtin_addressof(value));
    if constexpr (is_shown_apart<part_type> || is_long_array<part_type>()) {
      return;
    } else if constexpr (is_element<part_type>) {
      using traits = element_traits<part_type>;
      constexpr u32 bytes = facts_of(traits::type).bytes();
      for (i64 i = 0; i < traits::leaves; ++i, next += bytes) {
        if constexpr (alignof(T) < traits::alignment && traits::leaf_bits >= 8)
          copy_bytewise(next, static_cast<const u8*>(address) + (i * traits::leaf_bits / 8), bytes);
        else
          read_leaf<traits>(next, address, i * traits::leaf_bits);
      }
    } else if constexpr (is_fixed_array<part_type>) {
      for (i64 i = 0; i < fixed_array<part_type>::extent; ++i)
        put(static_cast<const array_element<part_type>*>(address)[i]);
    } else if constexpr (is_composite<part_type>) {
      const aligned_part<part_type> part(address);
      value_writer<part_type> inner{next, part.get()};
      describe<part_type>(inner);
    }
  }

private:
  template <class Part>
  using aligned_part =
      conditional<(alignof(T) < alignof(Part)), part_copy<Part>, part_in_place<Part>>;
};

// The values of a T, padded to whole quads.
template <class T> struct alignas(16) packed_values {
  u8 bytes[values_size<T> == 0 ? 16 : divide_up<u32>(values_size<T>, 16) * 16] = {};

  DEBUG_PRINT_FN explicit packed_values(const T& object) {
    u8* next = bytes;
    value_writer<T>{next, object}.put(object);
  }
};

// What a reference leads to may be incomplete, or the struct itself, and shows as its address.
template <class T> DEBUG_PRINT_FN constexpr bool is_shown_through_reference() {
  if constexpr (is_class<T>)
    return false;
  else
    return is_element<T>;
}

template <class Declared, class T> DEBUG_PRINT_FN constexpr decltype(auto) shown_field(T* field) {
  if constexpr (is_same<Declared, remove_reference<Declared>> ||
                is_shown_through_reference<bare<T>>())
    return *field;
  else
    return untyped(field);
}

// What a struct with private fields or bases is.
template <class T> inline constexpr bool is_aggregate = __is_aggregate(T);
template <class T> using non_aggregate = enable_if<!is_aggregate<T>>;

// GCC cannot mangle the built-in in a signature. A base of the struct's own name cannot be named.
template <class T, class Base>
inline constexpr bool derives_from = __is_base_of(Base, T) && !is_same<T, bare<Base>>;

// Lists the fields of a base that the struct's definition names, if that name finds it.
template <class T, class Out, class Name>
DEBUG_PRINT_FN constexpr auto list_base(Out& out, Name name, int /*preferred*/)
    -> enable_if<derives_from<T, remove_reference<decltype(*name(declval<T*>()))>>> {
  out.template base<bare<decltype(*name(declval<T*>()))>>();
}
template <class T, class Out, class Name>
DEBUG_PRINT_FN constexpr void list_base(Out& out, Name /*name*/, long /*fallback*/) {
  out.item("...");
}

} // namespace debug_print::detail

// The plugin's vocabulary for struct_fields.
#define DEBUG_PRINT_STRUCT(name, candidate, ...)                                                   \
  template <> struct struct_fields<name_key(#name), candidate> {                                   \
    template <class T> using fits = void_t<__VA_ARGS__>;                                           \
    template <class T, class Out> DEBUG_PRINT_FN static constexpr void list(Out & out)
// GCC would bind a reference to a copy of a packed field.
#define DEBUG_PRINT_FIELD(name)                                                                    \
  out.field(#name, [](const auto& object) -> decltype(auto) {                                      \
    return shown_field<decltype(object.name)>(__builtin_addressof(object.name));                   \
  });
#define DEBUG_PRINT_BIT_FIELD(name)                                                                \
  out.field(#name, [](const auto& object) { return object.name; });
#define DEBUG_PRINT_BASE(name)                                                                     \
  list_base<T>(                                                                                    \
      out,                                                                                         \
      [](auto* object) -> typename remove_reference<decltype(*object)>::name* { return object; },  \
      0);

#endif
