// The parts of a variable that get records of their own: a struct's tensors, and one stage of a
// pipeline's buffer. Each is named after the variable, as in stages[1].a.
#ifndef DEBUG_PRINT_DETAIL_VIEW_PARTS_H
#define DEBUG_PRINT_DETAIL_VIEW_PARTS_H

#include "nested.h"

namespace debug_print::detail {

struct name_writer {
  copied_title& name;

  DEBUG_PRINT_FN void put(char c) const {
    if (name.size < copied_title::capacity)
      name.words[name.size++] = c;
  }
  // Up to a NUL, which ends the name in a site's text.
  DEBUG_PRINT_FN void put(const char* words, u32 limit = ~0U) const {
    DEBUG_PRINT_ROLLED
    for (u32 i = 0; i < limit && words[i] != '\0'; ++i)
      put(words[i]);
  }
};

template <class Options> struct whole_name {
  text expression;
  const Options& options;

  DEBUG_PRINT_FN void write(name_writer out) const {
    if constexpr (has_option<Options, title_tag>)
      out.put(options.title().data, options.title().size);
    if constexpr (has_option<Options, title_tag> && has_option<Options, prefix>)
      out.put(": ");
    if constexpr (!has_option<Options, title_tag> || has_option<Options, prefix>)
      out.put(expression.data, expression.size);
  }
};

template <class Outer> struct field_name {
  Outer outer;
  const char* field;

  DEBUG_PRINT_FN void write(name_writer out) const {
    outer.write(out);
    out.put('.');
    out.put(field);
  }
};

// A negative index is left out.
template <class Outer> struct element_name {
  Outer outer;
  int index;

  DEBUG_PRINT_FN void write(name_writer out) const {
    outer.write(out);
    if (index < 0)
      return;
    out.put('[');
    int unit = 1;
    while (index / unit >= 10)
      unit *= 10;
    DEBUG_PRINT_ROLLED
    for (; unit != 0; unit /= 10)
      out.put(static_cast<char>('0' + (index / unit % 10)));
    out.put(']');
  }
};

// An option. The name is spelled out only by a thread that dumps.
template <class Name> struct part_title : title_tag {
  Name name;
  copied_title& buffer;

  DEBUG_PRINT_FN text title() const {
    buffer.size = 0;
    name.write({buffer});
    return buffer.title();
  }
};

// An option of the whole that its part keeps, or else one that means nothing.
template <class Part> struct left_out {};
template <bool Keeps, class Part> DEBUG_PRINT_FN constexpr auto option_if(const Part& part) {
  if constexpr (Keeps)
    return part;
  else
    return left_out<Part>{};
}

// A stage is viewed as the whole buffer is, but has a title of its own.
template <class Name, class... Parts>
DEBUG_PRINT_FN auto stage_options(const option_set<Parts...>& whole,
                                  const part_title<Name>& title) {
  return options(title, option_if < !__is_base_of(title_tag, Parts) && !is_same < Parts,
                 prefix >> (static_cast<const Parts&>(whole))...);
}

// A field keeps only the choice of threads and of a stream. The condition has already been tested.
template <class Field, class Name, class... Parts>
DEBUG_PRINT_FN auto field_options(const option_set<Parts...>& whole,
                                  const part_title<Name>& title) {
  return options(title, option_if<has_option<option_set<Parts...>, when_tag>>(chosen{}),
                 option_if < is_same<Parts, stream_option> ||
                     (__is_base_of(gather_tag, Parts) && supports<Field, traits_gather>) >
                         (static_cast<const Parts&>(whole))...);
}

template <class T, class Name, class Visit>
DEBUG_PRINT_FN void for_each_tensor(const T& object, const Name& name, u32 step, Visit& visit);

template <class T, class Name, class Visit> struct field_walker {
  const T& object;
  const Name& name;
  u32 step;
  Visit& visit;

  DEBUG_PRINT_FN void item(const char* /*words*/) {}

  DEBUG_PRINT_ANY_SIDE
  template <class Get> DEBUG_PRINT_FN void field([[maybe_unused]] const char* own, Get get) {
    step = static_cast<u32>(mix(step, 1));
    if constexpr (holds_tensor_apart<bare<decltype(get(object))>>())
      for_each_tensor(get(object), field_name<Name>{name, own}, step, visit);
  }

  template <class Base> DEBUG_PRINT_FN void base() {
    step = static_cast<u32>(mix(step, 1));
    if constexpr (holds_tensor_apart<Base>())
      for_each_tensor<Base>(object, name, step, visit);
  }
};

// Calls visit(tensor, name, step) for each tensor that the object's own record leaves out. The step
// tells the fields apart, so that each has an election and a limit of its own.
template <class T, class Name, class Visit>
DEBUG_PRINT_FN void for_each_tensor(const T& object, const Name& name, u32 step, Visit& visit) {
  if constexpr (is_shown_apart<T>) {
    visit(object, name, step);
  } else if constexpr (is_fixed_array<T>) {
    const auto* elements =
        static_cast<const array_element<T>*>(untyped(__builtin_addressof(object)));
    DEBUG_PRINT_ROLLED
    for (int i = 0; i < fixed_array<T>::extent; ++i)
      for_each_tensor(elements[i], element_name<Name>{name, i}, step, visit);
  } else if constexpr (!is_same<fields_of<T>, none>) {
    field_walker<T, Name, Visit> walker{object, name, static_cast<u32>(mix(step, 2)), visit};
    fields_of<T>::template list<T>(walker);
  }
}

// Whether a dump of a T is followed by records of its tensors.
template <class T, class Options> DEBUG_PRINT_FN constexpr bool has_tensor_fields() {
  if constexpr (has_traits<T> || is_dynamic<T> || is_pointer<T> || has_option<Options, shape_tag> ||
                has_option<Options, dtype_tag>)
    return false;
  else
    return holds_tensor_apart<bare<T>>();
}

} // namespace debug_print::detail

#endif
