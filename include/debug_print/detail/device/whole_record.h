// A record that holds all of a small tensor's elements. That takes little code, since a slice, or the
// neighbourhood of an offender, is left to the host.
#ifndef DEBUG_PRINT_DETAIL_DEVICE_WHOLE_RECORD_H
#define DEBUG_PRINT_DETAIL_DEVICE_WHOLE_RECORD_H

#include "thread_dump.h"

#ifdef __CUDA_ARCH__
namespace debug_print::detail {

// Lays out a described record of at most max_solo_scan elements. If they are `in_order`, they lie at
// `address` just as they are to be sent.
DEBUG_PRINT_COLD_FN void keep_all(outgoing_record& d, bool in_order, u64 address) {
  machine::keep_in_memory(&d);
  const bool sliced = this_channel()->options.elements.sliced;
  const bool reads_elements = this_channel()->options.elements.reads_elements;
  add_sender(d);
  record_header& header = d.header;
  u32 count = 1;
  DEBUG_PRINT_ROLLED
  for (int i = 0; i < header.rank; ++i) {
    axis& a = d.axes()[i];
    a.start = 0;
    a.step = sliced ? step_left_to_host : 1;
    a.count = a.kept = a.extent;
    count *= static_cast<u32>(a.extent);
  }
  if (header.status == view_status::ok && count != 0 && lies_at_null(header))
    header.status = view_status::null;
  const bool reads = header.status == view_status::ok && reads_elements;
  header.flags |= reads ? has_elements : 0;
  if (d.form != 0 && reads) {
    header.kind = record_kind::form;
    header.offender = d.form;
  }
  d.counts.kept = reads ? count : 0;
  lay_out_parts(d, in_order, address);
}

// Whether DEBUG_PRINT_SLICE selects the element at a row-major position in the whole tensor.
DEBUG_PRINT_DEVICE_FN bool is_in_slice(const outgoing_record& d, u32 position) {
  const selection& options = this_channel()->options.elements;
  DEBUG_PRINT_ROLLED
  for (int i = options.sliced ? d.header.rank - 1 : -1; i >= 0; --i) {
    const auto extent = static_cast<u32>(d.axes()[i].extent);
    const slice& s = options.slices[i];
    const int lowest = s.step < 0 ? -1 : 0;
    const int sign = (2 * lowest) + 1;
    const auto start = static_cast<int>(resolve_bound(s.start, extent, lowest));
    const auto stop = static_cast<int>(resolve_bound(s.stop, extent, lowest));
    const int distance = (static_cast<int>(position % extent) - start) * sign;
    if (distance < 0 || distance >= (stop - start) * sign ||
        distance % static_cast<u32>(smaller<u64>(s.step * sign, extent)) != 0)
      return false;
    position /= extent;
  }
  return true;
}

// For an element that offends a trigger. False if the search must go on.
DEBUG_PRINT_COLD_FN bool report_offender(outgoing_record& d, u32 position) {
  machine::keep_in_memory(&d);
  if (!is_in_slice(d, position))
    return false;
  if (count_offender(d.sender)) {
    d.header.flags |= has_offender;
    d.header.offender = position;
    d.axes()[0].step = step_left_to_host;
  }
  return true;
}

// Under a trigger, withdraws the record unless an item offends. `Checked` is the items' type,
// or an integer's if they hold no floats.
template <dtype Checked, class Items> DEBUG_PRINT_COLD_FN void check_items(outgoing_record& d) {
  machine::keep_in_memory(&d);
  constexpr dtype_facts type = facts_of(Checked);
  note_trigger(d, d.counts.kept, false);
  if constexpr (Checked == dtype::composite || type.holds_floats()) {
    const trigger_rule& trigger = this_channel()->options.trigger;
    const bool checks = trigger.trusts_storage(d.header) && !is_left_to_first_thread(d.header);
    const u32 count = checks ? static_cast<u32>(d.counts.kept) : 0;
    DEBUG_PRINT_ROLLED
    for (u32 i = 0; i < count; ++i) {
      bool offends = false;
      if constexpr (Checked == dtype::composite)
        offends =
            trigger.is_offended_by(d.texts[element_schema], bit_copy<const u8*>(d.run_address));
      else
        offends = trigger.is_offended_by(type, Items::at(d, i, type.bytes()));
      if (offends && report_offender(d, i))
        break;
    }
  }
  if ((d.header.flags & has_offender) == 0)
    d.total_quads = 0;
}

// The Source for items that lie in order at the run's address, which need not be aligned.
struct items_in_order : record_front {
  DEBUG_PRINT_DEVICE_FN static quad at(const outgoing_record& d, u32 position, u32 bytes) {
    return load_item(d.run_address + (u64{position} * bytes), bytes);
  }

  // For finish_repeat().
  DEBUG_PRINT_DEVICE_FN static void copy(const open_chunk& chunk, u32 first, void* items,
                                         u32 lanes) {
    const u64 address = machine::wide_from_lane(lanes, reinterpret_cast<u64>(items), 0);
    copy_quads(chunk, first + chunk.rank, chunk.end, bit_copy<const quad*>(address) + chunk.rank);
  }

  DEBUG_PRINT_DEVICE_FN static void write_rest(const message& m, const open_chunk& chunk) {
    const auto& d = static_cast<const outgoing_record&>(m);
    DEBUG_PRINT_ROLLED
    for (u32 i = chunk.clamp(d.run.end); i < chunk.end; ++i) {
      const u32 done = (i - d.items_start) * sizeof(quad);
      const u32 left = (static_cast<u32>(d.counts.kept) * d.header.item_bytes) - done;
      chunk.put(i, load_item(d.run_address + done, smaller<u32>(left, sizeof(quad))));
    }
  }
};

template <class Tensor>
inline constexpr u64 items_in =
    tensor_traits<Tensor>::on_chip_elements * items<natural_view_type<Tensor>>::traits::leaves;

// The Source for a tensor whose extents are constants. Its copy is at d.view.
template <class Tensor> struct items_of_tensor : record_front {
  using view_type = natural_view_type<Tensor>;
  using source = items<view_type>;

  DEBUG_PRINT_DEVICE_FN static quad at(const outgoing_record& d, u32 position, u32 /*bytes*/) {
    return item_at(natural_view(*static_cast<const Tensor*>(d.view)), position, false);
  }

  DEBUG_PRINT_DEVICE_FN static void lend(message& m, u32 lanes, u32 owner) {
    lend_quads(const_cast<void*>(static_cast<outgoing_record&>(m).view),
               divide_up(sizeof(Tensor), sizeof(quad)), lanes, owner);
  }

  DEBUG_PRINT_DEVICE_FN static void write_rest(const message& m, const open_chunk& chunk) {
    const auto& d = static_cast<const outgoing_record&>(m);
    write(chunk, d.run.first, d.view);
  }

  // For finish_repeat().
  DEBUG_PRINT_DEVICE_FN static void copy(const open_chunk& chunk, u32 first, void* handle,
                                         u32 lanes) {
    lend_quads(handle, divide_up(sizeof(Tensor), sizeof(quad)), lanes, 0);
    write(chunk, first, handle);
  }

private:
  static constexpr u32 last_position = items_in<Tensor> - 1;

  // The items start at the quad `first`.
  DEBUG_PRINT_DEVICE_FN static void write(const open_chunk& chunk, u32 first, const void* tensor) {
    constexpr u32 bytes = source::max_item_bytes();
    constexpr u32 per_quad = sizeof(quad) / bytes;
    const view_type view = natural_view(*static_cast<const Tensor*>(tensor));
    const bool as_bank = tensor_traits<Tensor>::kept == storage::elsewhere && sends_banks(view);
    DEBUG_PRINT_ROLLED
    for (u32 i = chunk.clamp(first) + chunk.rank; i < chunk.end; i += chunk.writers) {
      quad result{};
      _Pragma("unroll 4") for (u32 j = 0; j < per_quad; ++j) {
        const u32 position = ((i - first) * per_quad) + j;
        const quad item = item_at(view, smaller(position, last_position), as_bank);
        if constexpr (per_quad == 1)
          result = item;
        else
          shift_in(result, item.low, 8 * bytes);
      }
      chunk.put(i, result);
    }
  }

  DEBUG_PRINT_DEVICE_FN static quad item_at(const view_type& view, u32 position, bool as_bank) {
    record_header unused{};
    axis axes[source::rank];
    source::describe(view, unused, axes);
    i64 index[source::rank];
    DEBUG_PRINT_UNROLLED
    for (int i = source::rank - 1; i > 0; --i) {
      index[i] = position % static_cast<u32>(axes[i].extent);
      position /= static_cast<u32>(axes[i].extent);
    }
    index[0] = position;
    quad item{};
    read_or_locate(view, as_bank, index, &item);
    return item;
  }
};

} // namespace debug_print::detail
#endif

#endif
