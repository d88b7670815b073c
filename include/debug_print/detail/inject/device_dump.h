// One dump of one object in device code, from the test that every thread makes to the route.
#ifndef DEBUG_PRINT_DETAIL_INJECT_DEVICE_DUMP_H
#define DEBUG_PRINT_DETAIL_INJECT_DEVICE_DUMP_H

#include "crumb.h"
#include "subject.h"

#ifdef __CUDA_ARCH__
#include "../device/routes.h"

namespace debug_print::detail {

template <class T, class Options> DEBUG_PRINT_FN constexpr bool is_copied() {
  // A swizzle depends on the address, and a barrier is asked where it lies.
  if constexpr (!shows_itself<T, Options> || (is_pointer<T> && !is_element<T>) ||
                has_option<Options, swizzle_tag> || shows_barriers<T, Options>)
    return false;
  else if constexpr (has_traits<T>)
    return sizeof(T) <= max_snapshot_bytes &&
           !is_scattered<natural_view_type<typename flattened<T>::type>> &&
           (storage_of<T>() == storage::registers || has_option<Options, local>);
  else if constexpr (is_fixed_array<T>)
    return sizeof(T) <= max_snapshot_bytes && has_option<Options, local>;
  else
    return sizeof(T) <= max_snapshot_bytes && (!is_class<T> || has_option<Options, local>);
}

template <class T, class Options>
using object_view = decltype(sent_view(declval<const T&>(), declval<const Options&>()));
template <class T, class Options>
using object_record = outgoing_record_for<object_view<T, Options>>;

// The lanes of a warp that have come to a site together, as masks.
struct arrivals {
  u32 all;
  u32 admitted;
};

// All the lanes call this. Only those that have been admitted look at their object.
template <class T, class Options>
DEBUG_PRINT_DEVICE_FN void send_object(object_record<T, Options>& record, arrivals lanes,
                                       const request& r, const Options& options, const T& object) {
  using view_type = object_view<T, Options>;
  constexpr bool copied = is_copied<T, Options>();
  outgoing_record& d = record.front;
  [[maybe_unused]] conditional<copied, snapshot<T>, none> copy;
  route_for<T, Options, view_type> route;
  [[maybe_unused]] notation_copy<view_type> notation;
  if (d.sender.launch != nullptr) {
    const T* shown = __builtin_addressof(object);
    if constexpr (copied)
      shown = __builtin_addressof(copy.of(object));
    const view_type view = sent_view(*shown, options);
    const record_texts<view_type> texts(r, options, view);
    describe_record<Options>(record, r, view, texts);
    notation.keep(d, texts);
    if constexpr (has_option<Options, fragment_tag> && has_option<Options, shape_tag>) {
      using raw = raw_fragment<T, Options>;
      if (!raw::placer::fits(raw::place(options).each))
        d.header.status = view_status::unfit_for_fragment;
    }
    // The copy of an object that has no address of its own.
    if constexpr (copied) {
      d.header.space = memory_space::registers;
      d.header.flags &= ~has_address;
    }
    route.take(d, lanes.admitted, *shown, view);
  }
  route.send(d, lanes.all);
}

template <class T>
DEBUG_PRINT_DEVICE_FN void send_coordinates(const ticket& t, arrivals lanes, request r,
                                            const T& coordinates) {
  object_record<T, option_set<local>> record;
  clear_record(record.front, 0);
  record.front.sender = t;
  r.kind = record_kind::coordinates;
  send_object(record, lanes, r, option_set<local>{}, coordinates);
}

template <gather_scope Scope, class Placement>
DEBUG_PRINT_DEVICE_FN void send_places(const ticket& t, arrivals lanes, const request& r,
                                       const Placement& all) {
  send_coordinates(t, lanes, r, coordinates_of<threads_in(Scope)>(all, this_thread(0).thread));
}

// What a thread sends of an object.
template <class T, bool = is_in_tensor_memory<T>> struct sent_part : identity<T> {};
template <class T> struct sent_part<T, true> : identity<lane_copy<natural_view_type<T>>> {};

// At any other moment the memory may not be allocated, and a load could then fault.
template <class T, class Options>
DEBUG_PRINT_DEVICE_FN void
send_tensor_memory(object_record<typename sent_part<T>::type, Options>& record, arrivals lanes,
                   request r, const Options& options, const T& object) {
  typename sent_part<T>::type lane;
  machine::reconverge(lanes.all);
  lane.take(natural_view(object), this_thread(0).thread,
            lanes.all == ~0U && (r.when == moment::statement || r.when == moment::wait));
  r.cautions |= from_tensor_memory | is_fragment;
  if (record.front.sender.gather != gather_scope::none)
    send_places<gather_for<T, Options>()>(
        record.front.sender, lanes, r,
        placement<typename decltype(lane)::placer, 0>{{&lane}, {}, lane.values});
  send_object(record, lanes, r, options, lane);
}

template <class T, class Options>
inline constexpr bool has_one_leader =
    gather_for<T, Options>() == gather_scope::none && !has_option<Options, when_tag> &&
    !has_option<Options, beside_option>;

// Whether a site's records differ only in their address and their elements.
template <class T, class Options> DEBUG_PRINT_FN constexpr bool can_repeat() {
  using view_type = object_view<T, Options>;
  using route = route_for<T, Options, view_type>;
  if constexpr (!has_one_leader<T, Options> ||
                (has_option<Options, title_tag> && !has_option<Options, literal_title>))
    return false; // NOLINT(bugprone-branch-clone)
  else if constexpr (is_same<route, bytes_route<view_type>>)
    return is_copied<T, Options>() ? sizeof(T) <= sizeof(quad) : sizeof(T) % sizeof(quad) == 0;
  else if constexpr (!is_same<route, on_chip_route<bare<T>, view_type>> ||
                     storage_of<T>() != storage::elsewhere)
    return false;
  else if constexpr (record_texts<view_type>::has_notation)
    return values_size<typename view_type::notation_type> == 0;
  else
    return true;
}

DEBUG_PRINT_DEVICE_FN u64 facts_in(const request& r) {
  return u64(r.when) | (r.argument << 8) | (u32{r.arguments} << 16) | (u32{r.unwritten} << 24) |
         (u64{r.cautions} << 32);
}

// Tells apart all that such records have in common.
template <class T, class Options>
DEBUG_PRINT_DEVICE_FN u64 form_of(const request& r, [[maybe_unused]] const Options& options) {
  constexpr text type = spelling_of<T>();
  constexpr u64 viewed_as = mix(hash_text(type.data, type.size, sizeof(T)),
                                u64(items<object_view<T, Options>>::traits::type));
  u64 form = mix(mix(r.where.id, viewed_as), (u64{r.line} << 32) | r.step);
  form = mix(form, facts_in(r));
  if constexpr (has_option<Options, literal_title>)
    form = mix(form, reinterpret_cast<u64>(options.title().data));
  return form;
}

template <class T, class Options>
DEBUG_PRINT_DEVICE_FN repetition try_repeat(u64 form, const request& r, u32 lanes,
                                            const T& object) {
  constexpr bool is_handle = has_traits<T>;
  constexpr bool is_in_registers = is_copied<T, Options>();
  [[maybe_unused]] conditional<is_handle || is_in_registers, snapshot<bare<T>>, none> copy;
  const void* source = untyped(__builtin_addressof(object));
  if constexpr (is_handle || is_in_registers)
    source = untyped(__builtin_addressof(copy.of(*static_cast<const bare<T>*>(source))));
  if constexpr (is_in_registers) {
    return repeat_value(form, r.where.id, r.where.line, r.step, r.when, lanes, source);
  } else {
    auto address = reinterpret_cast<u64>(source);
    u32 quads = divide_up<u32>(sizeof(T), sizeof(quad));
    if constexpr (is_handle) {
      const auto view = natural_view(*static_cast<const bare<T>*>(source));
      address = view.status == view_status::ok ? reinterpret_cast<u64>(view.address) : 0;
      quads = divide_up<u32>(items_in<bare<T>> * items<bare<decltype(view)>>::max_item_bytes(),
                             sizeof(quad));
    }
    const open_repeat opened =
        start_repeat(form, r.where.id, r.where.line, r.step, r.when, lanes, address, quads);
    if (opened.position != no_room)
      finish_repeat<conditional<is_handle, items_of_tensor<bare<T>>, items_in_order>>(
          opened.position, lanes, const_cast<void*>(source), quads);
    return opened.result;
  }
}

// All of `together` call this. `new_form` is zero, unless later records are to repeat this one.
DEBUG_PRINT_ANY_SIDE
template <class T, class Options>
DEBUG_PRINT_FN bool describe_and_send(const request& r, const Options& options, const T& object,
                                      u32 together, [[maybe_unused]] u64 new_form) {
  using sent = typename sent_part<T>::type;
  object_record<sent, Options> record;
  [[maybe_unused]] const ticket& t = record.front.sender;
  const u64 outcome = admit_lanes(record.front, items<object_view<sent, Options>>::rank, together,
                                  r.where.id, r.where.line, r.step, r.when,
                                  gather_for<T, Options>(), has_option<Options, when_tag>);
  const arrivals lanes{together, static_cast<u32>(outcome)};
  if (lanes.admitted != 0) {
    if constexpr (can_repeat<sent, Options>())
      record.front.form = new_form;
    if constexpr (has_option<Options, coords_tag>) {
      if (t.gather != gather_scope::none)
        send_coordinates(t, lanes, r, options.coordinates());
    } else if constexpr (has_placement<T, Options>) {
      if (t.gather != gather_scope::none)
        send_places<gather_for<T, Options>()>(t, lanes, r, placement_of(object, options));
    } else if constexpr (supports<T, traits_coords>) {
      if (t.gather != gather_scope::none)
        send_coordinates(t, lanes, r, tensor_traits<bare<T>>::coordinates());
    }
    if constexpr (is_in_tensor_memory<T>)
      send_tensor_memory(record, lanes, r, options, object);
    else
      send_object(record, lanes, r, options, object);
  }
  return outcome >> 32 != 0;
}

// A request in words that a call passes in registers. Its fields would each take a store.
struct packed_request {
  u64 id;
  const char* name_and_file;
  u64 size_and_line; // of the site
  u64 step_and_line;
  u64 facts;

  DEBUG_PRINT_DEVICE_FN static packed_request of(const request& r) {
    return {r.where.id, r.where.name_and_file.data,
            (u64{r.where.name_and_file.size} << 32) | r.where.line, (u64{r.step} << 32) | r.line,
            facts_in(r) | (u64(r.kind) << 48) | (u64{r.leaves_views} << 56)};
  }

  DEBUG_PRINT_DEVICE_FN request unpacked() const {
    return {{id, {name_and_file, u32(size_and_line >> 32)}, u32(size_and_line)},
            moment(facts & 0xff),
            u32(step_and_line),
            u32(step_and_line >> 32),
            record_kind(facts >> 48 & 0xff),
            u8(facts >> 8),
            u8(facts >> 16),
            (facts >> 24 & 1) != 0,
            u16(facts >> 32),
            facts >> 56 != 0};
  }
};

// Sites of one such type share their code, which makes them cheap to compile.
template <class T, class Options>
inline constexpr bool shares_code =
    is_numbers<T> && !is_volatile<T> && __is_empty(Options) && has_one_leader<T, Options>;

template <class T, class Options>
DEBUG_PRINT_COLD_FN bool describe_in_place(packed_request r, const T& object, u32 together,
                                           u64 new_form) {
  return describe_and_send(r.unpacked(), Options{}, object, together, new_form);
}

// The lanes that arrive together go through all of this together, and so leave together, as
// warp-level code after the site expects.
DEBUG_PRINT_ANY_SIDE
template <class T, class Options>
DEBUG_PRINT_FN bool dump_if_admitted(const request& r, const Options& options, const T& object) {
  [[maybe_unused]] const bool leads = has_one_leader<T, Options> && is_first_thread();
  if constexpr (has_one_leader<T, Options>)
    if (is_past_limit(*this_channel(), grid_id(), {r.where, r.when, r.step, {}, false}, leads))
      return leads;
  const u32 together = machine::active_lanes();
  u64 new_form = 0; // NOLINT(misc-const-correctness)
  if constexpr (can_repeat<typename sent_part<T>::type, Options>()) {
    const u64 form = form_of<T, Options>(r, options);
    const repetition repeated = try_repeat<T, Options>(form, r, together, object);
    if (repeated == repetition::done)
      return leads;
    new_form = repeated == repetition::needs_form ? form : 0;
  }
  if constexpr (shares_code<T, Options> && !is_copied<T, Options>())
    return describe_in_place<T, Options>(packed_request::of(r), object, together, new_form);
  else
    return describe_and_send(r, options, object, together, new_form);
}

template <class T, class Options>
DEBUG_PRINT_COLD_FN bool dump_numbers(packed_request r, const T& object) {
  return dump_if_admitted(r.unpacked(), Options{}, object);
}

// Every lane copies these, so that all the rest can be shared.
template <class T, class Options> DEBUG_PRINT_FN constexpr bool are_few_numbers() {
  if constexpr (shares_code<T, Options> &&
                (is_same<Options, option_set<>> || is_same<Options, option_set<local>>))
    return sizeof(T) <= 64 && is_copied<T, Options>();
  else
    return false;
}

DEBUG_PRINT_ANY_SIDE
template <class T, class Options>
DEBUG_PRINT_FN bool dump_unless_lost(const request& r, const Options& options, const T& object) {
  if constexpr (are_few_numbers<T, Options>()) {
    snapshot<T> copy;
    return dump_numbers<T, Options>(packed_request::of(r), copy.of(object));
  } else {
    return dump_if_admitted(r, options, object);
  }
}

DEBUG_PRINT_ANY_SIDE
template <class T, class Options>
DEBUG_PRINT_FN bool dump_here(const request& r, const Options& options, const T& object) {
  if constexpr (!is_dynamic<T>) {
    channel* const ch = this_channel();
    if (__builtin_expect(ch == nullptr, 1))
      return false;
    if constexpr (has_option<Options, beside_option>) {
      // A wildcard's site has made its test, and left its breadcrumb.
    } else if constexpr (is_numbers<T> && is_copied<T, Options>() &&
                         !has_option<Options, dtype_tag> && !has_option<Options, shape_tag>) {
      if constexpr (floats_in<T>::count <= 4)
        if (!may_be_shown(object) && is_noted(*ch, floats_in<T>::count != 0, r.unwritten))
          return true;
      // The site's name is not that of one argument among several, nor that of one stage.
      leave_crumb(r.where.id, r.line, r.when, r.step, object,
                  r.arguments <= 1 && !(r.when == moment::wait && has_option<Options, title_tag>));
    } else {
      leave_crumb(r.where.id, r.line, r.when, r.step, none{}, false);
    }
    constexpr bool has_election = !has_option<Options, when_tag>;
    const u64 election = election_of({r.where, r.when, r.step, {}, false});
    note_election(has_election ? election : 0);
    if (__builtin_expect(!has_election || !warp_has_lost(*ch, election, gather_for<T, Options>()),
                         0))
      return dump_unless_lost(r, options, object);
  }
  return false;
}

} // namespace debug_print::detail
#endif

#endif
