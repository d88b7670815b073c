// The ways from a site to the ring. The object's type picks the one with the least code.
//
// A route is an object on the site's stack. The admitted lanes describe their records and call take(),
// while their views are alive. Then all the lanes that came together call send(), and leave it together.
#ifndef DEBUG_PRINT_DETAIL_DEVICE_ROUTES_H
#define DEBUG_PRINT_DETAIL_DEVICE_ROUTES_H

#include "whole_record.h"

#ifdef __CUDA_ARCH__
namespace debug_print::detail {

// Views that a trigger checks alike share their code.
template <class View> DEBUG_PRINT_FN constexpr dtype checked_type() {
  constexpr dtype type = items<View>::traits::type;
  return facts_of(type).holds_floats() || items<View>::float_fields() ? type : dtype::u8;
}

template <class View, class Items> DEBUG_PRINT_DEVICE_FN void apply_trigger(outgoing_record& d) {
  if (this_channel()->options.trigger.active)
    check_items<checked_type<View>(), Items>(d);
}

template <dtype Checked> DEBUG_PRINT_COLD_FN void send_own_bytes(outgoing_record& d, u32 lanes) {
  machine::keep_in_memory(&d);
  if (d.sender.launch != nullptr) {
    keep_all(d, true, d.header.address);
    d.is_shared = d.run.size() != 0 && is_in_common_memory(d.header);
    if (this_channel()->options.trigger.active)
      check_items<Checked, items_in_order>(d);
  }
  send_records<items_in_order>(d, lanes);
}

// A number, or an array of them.
template <class View> struct bytes_route {
  template <class T>
  DEBUG_PRINT_DEVICE_FN void take(outgoing_record& /*d*/, u32 /*admitted*/, const T& /*object*/,
                                  const View& /*view*/) {}

  DEBUG_PRINT_DEVICE_FN void send(outgoing_record& d, u32 lanes) {
    send_own_bytes<checked_type<View>()>(d, lanes);
  }
};

// Whether all of `senders` have records that differ only in the thread and the number, and that fit one
// chunk together. All of `lanes` call this, and get the same answer.
DEBUG_PRINT_DEVICE_FN bool can_bundle(const outgoing_record& d, u32 lanes, u32 senders) {
  constexpr u32 most_quads = (sizeof(record_header) / sizeof(quad)) + 1 + 32;
  const record_header& header = d.header;
  const u64 place = mix(mix(header.site, (u64{header.line} << 32) | header.step),
                        (u64{header.argument} << 8) | u64(header.when));
  const bool is_alike = place == machine::wide_from_lane(lanes, place, machine::last_of(senders));
  const u32 text_bytes = d.texts[site_text].size + d.texts[title_text].size;
  const launch_slot* const launch = d.sender.launch;
  return senders == machine::lanes_where(
                        lanes, launch != nullptr && is_alike && launch->is_unfiltered &&
                                   d.sender.gather == gather_scope::none &&
                                   most_quads + (text_bytes / sizeof(quad)) <= d.to->chunk_quads);
}

// A number that `when` may pick in every thread. The bus and the reader then get one header for a warp.
template <dtype Checked> DEBUG_PRINT_COLD_FN void send_bundled(outgoing_record& d, u32 lanes) {
  machine::keep_in_memory(&d);
  const bool sends = d.sender.launch != nullptr;
  const u32 senders = machine::lanes_where(lanes, sends);
  if ((senders & (senders - 1)) == 0 || !can_bundle(d, lanes, senders))
    return send_own_bytes<Checked>(d, lanes);
  u32 thread[3];
  read_tid(thread);
  const auto own = bit_copy<quad>(bundled_number{
      sends ? load_bytes(bit_copy<const u8*>(d.header.address), d.header.item_bytes).low : 0,
      {static_cast<u16>(thread[0]), static_cast<u16>(thread[1]), static_cast<u16>(thread[2])},
      static_cast<u16>(this_thread(0).thread)});
  quad all[32];
  const u32 count = __builtin_popcount(senders);
  DEBUG_PRINT_ROLLED
  for (u32 left = senders; left != 0; left ^= 1U << machine::last_of(left))
    all[__builtin_popcount(left) - 1] = {
        machine::wide_from_lane(lanes, own.low, machine::last_of(left)),
        machine::wide_from_lane(lanes, own.high, machine::last_of(left))};
  const bool speaks = machine::lane() == machine::last_of(senders);
  if (speaks) {
    keep_all(d, true, 0);
    d.header.kind = record_kind::bundle;
    d.total_quads = d.items_end = d.items_start + count;
    d.set_run(d.items_start, count, reinterpret_cast<u64>(all));
  }
  machine::keep_in_memory(all);
  const bool is_lost = machine::lanes_where(lanes, !send_records<items_in_order>(d, lanes)) != 0;
  if (is_lost && sends && !speaks)
    count_drop(*d.to);
}

template <class View> struct bundle_route : bytes_route<View> {
  DEBUG_PRINT_DEVICE_FN void send(outgoing_record& d, u32 lanes) {
    send_bundled<checked_type<View>()>(d, lanes);
  }
};

// Any other single value, such as a struct, and a mark.
template <class View> struct item_route {
  quad item[view_reader<View>::max_item_quads];

  template <class T>
  DEBUG_PRINT_DEVICE_FN void take(outgoing_record& d, u32 /*admitted*/, const T& /*object*/,
                                  const View& view) {
    keep_all(d, true, reinterpret_cast<u64>(item));
    const i64 index = 0;
    if (d.counts.kept != 0)
      items<View>::read(view, &index, item);
    apply_trigger<View, items_in_order>(d);
  }

  DEBUG_PRINT_DEVICE_FN void send(outgoing_record& d, u32 lanes) {
    send_records<items_in_order>(d, lanes);
  }
};

// A tile or a fragment whose traits give its size. See traits_on_chip.
template <class Tensor, class View> struct on_chip_route {
  static constexpr bool is_handle = tensor_traits<Tensor>::kept == storage::elsewhere;
  conditional<is_handle, snapshot<Tensor>, none> handle;

  DEBUG_PRINT_DEVICE_FN void take(outgoing_record& d, u32 /*admitted*/,
                                  const volatile Tensor& object, const View& /*view*/) {
    keep_all(d, false, 0);
    d.view = untyped(__builtin_addressof(object));
    if constexpr (is_handle) {
      d.view = __builtin_addressof(handle.of(const_cast<const Tensor&>(object)));
      d.is_shared = is_in_common_memory(d.header);
    }
    apply_trigger<View, items_of_tensor<Tensor>>(d);
  }

  DEBUG_PRINT_DEVICE_FN void send(outgoing_record& d, u32 lanes) {
    if constexpr (is_handle)
      d.view = &handle;
    send_records<items_of_tensor<Tensor>>(d, lanes);
  }
};

// Whole bytes at plain strides, in any number.
template <class View> struct strided_route {
  template <class T>
  DEBUG_PRINT_DEVICE_FN void take(outgoing_record& d, u32 /*admitted*/, const T& /*object*/,
                                  const View& /*view*/) {
    keep_selected<strided_reader>(d);
  }

  DEBUG_PRINT_DEVICE_FN void send(outgoing_record& d, u32 lanes) {
    send_records<strided_source>(d, lanes);
  }
};

// A view whose accessor says that it refers to nothing of its thread's.
template <class View> struct portable_route {
  snapshot<View> copy;

  struct source : record_source<view_reader<View>> {
    DEBUG_PRINT_DEVICE_FN static void lend(message& m, u32 lanes, u32 owner) {
      strided_source::lend(m, lanes, owner);
      lend_quads(const_cast<void*>(static_cast<outgoing_record&>(m).view),
                 divide_up(sizeof(View), sizeof(quad)), lanes, owner);
    }
  };

  template <class T>
  DEBUG_PRINT_DEVICE_FN void take(outgoing_record& d, u32 /*admitted*/, const T& /*object*/,
                                  const View& view) {
    d.view = &copy.of(view);
    keep_selected<view_reader<View>>(d);
    d.is_shared = is_in_common_memory(d.header);
  }

  DEBUG_PRINT_DEVICE_FN void send(outgoing_record& d, u32 lanes) {
    d.view = &copy;
    send_records<source>(d, lanes);
  }
};

template <class Read> using portable = enable_if<Read::is_portable>;

// What only its own thread can read, through the view's accessor.
template <class View> struct accessor_route {
  template <class T>
  DEBUG_PRINT_DEVICE_FN void take(outgoing_record& d, u32 admitted, const T& /*object*/,
                                  const View& view) {
    d.view = &view;
    keep_selected<view_reader<View>>(d);
    send_records<record_source<view_reader<View>>>(d, admitted);
  }

  DEBUG_PRINT_DEVICE_FN void send(outgoing_record& /*d*/, u32 lanes) { machine::reconverge(lanes); }
};

// Traits may give `on_chip_elements`: the constant size of a tensor in registers or shared memory, or
// else zero. All of it is then safe to read, and a copy of a handle to it serves any thread.
template <class T> using traits_on_chip = enable_if<tensor_traits<bare<T>>::on_chip_elements != 0>;

template <class T, class Options, class View> DEBUG_PRINT_FN constexpr bool is_small_and_on_chip() {
  if constexpr (!supports<T, traits_on_chip> || has_option<Options, shape_tag> ||
                has_option<Options, dtype_tag> || is_placed<Options> || derives_items<Options> ||
                items<View>::composite)
    return false;
  else
    return items_in<bare<T>> <= max_solo_scan;
}

// Whether the view is of the object's own bytes, in order and with no gaps, and they are few.
template <class T, class Options, class View> DEBUG_PRINT_FN constexpr bool shows_own_bytes() {
  if constexpr (has_traits<T> || has_option<Options, shape_tag> || !is_element<T> ||
                !items<View>::verbatim)
    return false;
  else
    return sizeof(T) <= max_solo_scan &&
           bits_of<typename items<View>::element>() ==
               items<View>::traits::leaves * items<View>::traits::leaf_bits;
}

template <class T, class Options, class View> DEBUG_PRINT_FN constexpr bool is_bundled() {
  if constexpr (has_option<Options, when_tag> && shows_own_bytes<T, Options, View>())
    return items<View>::rank == 0 && sizeof(T) <= sizeof(u64) &&
           (!is_class<T> || has_option<Options, local>) && !is_pointer<T> &&
           !has_option<Options, dtype_tag> && !has_option<Options, swizzle_tag> &&
           (!has_option<Options, title_tag> || has_option<Options, literal_title>);
  else
    return false;
}

template <class T, class Options, class View> DEBUG_PRINT_FN constexpr auto pick_route() {
  if constexpr (is_same<typename View::read_type, typed_at_run_time>)
    return identity<strided_route<View>>{};
  else if constexpr (is_bundled<T, Options, View>())
    return identity<bundle_route<View>>{};
  else if constexpr (shows_own_bytes<T, Options, View>())
    return identity<bytes_route<View>>{};
  else if constexpr (items<View>::rank == 0)
    return identity<item_route<View>>{};
  else if constexpr (is_small_and_on_chip<T, Options, View>())
    return identity<on_chip_route<bare<T>, View>>{};
  else if constexpr (items<View>::verbatim)
    return identity<strided_route<View>>{};
  else if constexpr (supports<typename View::read_type, portable>)
    return identity<portable_route<View>>{};
  else
    return identity<accessor_route<View>>{};
}

template <class T, class Options, class View>
using route_for = typename decltype(pick_route<T, Options, View>())::type;

// The one text that is computed from a view, kept until the record has been sent.
template <class View> struct notation_copy {
  u8 bytes[sizeof(record_texts<View>::values)];

  DEBUG_PRINT_DEVICE_FN void keep([[maybe_unused]] outgoing_record& d,
                                  [[maybe_unused]] const record_texts<View>& texts) {
    if constexpr (record_texts<View>::has_notation) {
      __builtin_memcpy(bytes, texts.values.bytes, sizeof bytes);
      d.texts[layout_values].data = reinterpret_cast<const char*>(bytes);
    }
  }
};

} // namespace debug_print::detail
#endif

#endif
