// One dump of one object, on whichever side the code runs.
#ifndef DEBUG_PRINT_DETAIL_INJECT_DUMP_H
#define DEBUG_PRINT_DETAIL_INJECT_DUMP_H

#include "device_dump.h"
#include "host_dump.h"

namespace debug_print::detail {

#ifndef __CUDA_ARCH__

DEBUG_PRINT_ANY_SIDE
template <class T, class Options>
DEBUG_PRINT_FN bool dump_here(const request& r, const Options& options, const T& object) {
  if constexpr (is_dynamic<T>) {
    host_request host = start_host_request(r, options);
    send_with_recipe<none>(options, host, [&](host_request* /*same*/) {
      dynamic_tensor<bare<T>>::dump(object, host);
    });
  } else {
    // A tensor that holds its elements may itself lie in device memory.
    const bool may_be_anywhere =
        has_traits<T> && !has_option<Options, local> && r.when == moment::statement;
    dump_from_host(r, options, view_of(object, options),
                   shows_itself<T, Options> && !may_be_anywhere);
  }
  return true;
}

#endif

// Whether the object is a view through which its elements could be written: an output, perhaps. A
// fragment that a function has just made is no different.
template <class T, class Options> DEBUG_PRINT_FN constexpr bool may_be_output() {
  if constexpr (is_dynamic<T> || !is_printable<T, Options> || storage_of<T>() == storage::registers)
    return true;
  else
    return !shows_itself<T, Options> &&
           !is_const<typename decltype(view_of(declval<const T&>(),
                                               declval<const Options&>()))::element_type>;
}

template <class T, class Options> DEBUG_PRINT_FN request with_unwritten(request r) {
  r.unwritten =
      r.unwritten || r.when == moment::sync ||
      ((r.when == moment::init || r.when == moment::argument) && may_be_output<T, Options>());
  // A thread may leave while others still write.
  if (r.when == moment::exit)
    r.cautions |= may_be_torn;
  if constexpr (shows_barriers<T, Options>)
    r.cautions &= ~may_be_torn;
  if constexpr (has_option<Options, fragment_tag> || supports<T, traits_gather>)
    r.cautions |= is_fragment;
  return r;
}

template <class Options> struct field_dumper {
  const request& whole;
  const Options& options;
  bool may_dump_later = false;

  template <class Field, class Name>
  DEBUG_PRINT_FN void operator()(const Field& field, const Name& name, u32 step) {
    copied_title buffer; // NOLINT(*-member-init)
    const auto own = field_options<Field>(options, part_title<Name>{{}, name, buffer});
    using own_options = bare<decltype(own)>;
    request r = with_unwritten<Field, own_options>(whole);
    r.step = step;
    if (!(whole.leaves_views && is_for_whole_grid<Field, own_options>))
      may_dump_later = dump_here(r, own, field) || may_dump_later;
  }
};

DEBUG_PRINT_ANY_SIDE
template <class T, class Options>
DEBUG_PRINT_SITE_FN bool dump_with_fields(const request& r, const Options& options,
                                          const T& object) {
  if constexpr (is_printable<T, Options>) {
    field_dumper<Options> fields{r, options,
                                 dump_here(with_unwritten<T, Options>(r), options, object)};
    if constexpr (has_tensor_fields<T, Options>())
      for_each_tensor(const_cast<const bare<T>&>(object),
                      whole_name<Options>{r.where.name_and_file, options}, r.step, fields);
    return fields.may_dump_later;
  } else if constexpr (has_option<Options, lenient>) {
    return dump_here(r, options, nothing{view_status::unprintable});
  } else {
    return false;
  }
}

// False if this thread will not dump here for the rest of the launch.
DEBUG_PRINT_ANY_SIDE
template <class T, class Options>
DEBUG_PRINT_FN bool dump_object([[maybe_unused]] const request& r,
                                [[maybe_unused]] const Options& options,
                                [[maybe_unused]] const T& object) {
  if constexpr (has_option<Options, when_tag> && sites_are_compiled) {
    if (!options.condition())
      return true;
  }
  if constexpr (sites_are_compiled)
    return dump_with_fields(r, options, object);
  else
    return false;
}

} // namespace debug_print::detail

#endif
