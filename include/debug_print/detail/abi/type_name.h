// Recognises a type by its name, so that an adapter needs no header of its library.
#ifndef DEBUG_PRINT_DETAIL_ABI_TYPE_NAME_H
#define DEBUG_PRINT_DETAIL_ABI_TYPE_NAME_H

#include "meta.h"

namespace debug_print::detail {

struct text {
  const char* data;
  u32 size;
};

// Every supported compiler ends the signature with "T = TYPE]".
template <class T> DEBUG_PRINT_FN constexpr auto spelling_of() {
  const char* signature = __PRETTY_FUNCTION__;
  u32 start = 0;
  while (signature[start] != '=')
    ++start;
  start += 2;
  return text{signature + start, static_cast<u32>(sizeof(__PRETTY_FUNCTION__)) - 2 - start};
}

DEBUG_PRINT_FN constexpr u64 name_key(const char* name) { return hash_text(name, length_of(name)); }

// Such a name changes with the library's version, and only some compilers spell it.
DEBUG_PRINT_FN constexpr bool is_inline_namespace(text name) {
  return (name.size > 1 && name.data[0] == '_' && name.data[1] == '_') ||
         (name.size > 7 && name.data[0] == 'T' && hash_text(name.data, 7) == name_key("THRUST_"));
}

// The key of "a::b" for a::__inline::b<...>; zero for a member of a class template.
DEBUG_PRINT_FN constexpr u64 qualified_key(text name) {
  u64 key = 0;
  u32 start = 0;
  u32 end = 0;
  for (; end < name.size && name.data[end] != '<'; ++end) {
    if (name.data[end] != ':' || name.data[end + 1] != ':')
      continue;
    if (!is_inline_namespace({name.data + start, end - start}))
      key = hash_text(name.data + start, end + 2 - start, key);
    start = ++end + 1;
  }
  if (end < name.size && name.data[name.size - 1] != '>')
    return 0;
  return hash_text(name.data + start, end - start, key);
}

// "b" of a<...>::b<...>.
DEBUG_PRINT_FN constexpr text last_component(text name) {
  u32 end = name.size;
  for (int depth = 0; end > 0 && (depth > 0 || name.data[end - 1] == '>');) {
    const char c = name.data[--end];
    depth += static_cast<int>(c == '>') - static_cast<int>(c == '<');
  }
  u32 start = end;
  while (start > 0 && name.data[start - 1] != ':')
    --start;
  return {name.data + start, end - start};
}

template <class T> inline constexpr bool is_class = __is_class(T) || __is_union(T);

template <class T> DEBUG_PRINT_FN constexpr u64 compute_type_key() {
  if constexpr (is_class<T>)
    return qualified_key(spelling_of<T>());
  else
    return 0;
}

template <class T> inline constexpr u64 type_key = compute_type_key<T>();

template <class T, class... Names> DEBUG_PRINT_FN constexpr bool is_named(Names... names) {
  return is_class<T> && ((type_key<T> == name_key(names)) || ...);
}

} // namespace debug_print::detail

#endif
