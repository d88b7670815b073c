// Statistics and triggers at the speed of memory, for elements that lie side by side. Device code.
#ifndef DEBUG_PRINT_CUDA_DENSE_SCAN_H
#define DEBUG_PRINT_CUDA_DENSE_SCAN_H

#include "cuda/layout_reader.h"

#include <debug_print/detail/grid_dump.h>

namespace debug_print::detail {

// A reader for which grid_dump.h finds the overloads below.
struct scanning_reader : layout_reader {
  // The selected elements as whole quads, with `head` of them before the first; none if they are
  // scattered.
  struct aligned_part {
    const quad* data;
    u64 quads;
    u64 head;
    u32 per_quad;

    DEBUG_PRINT_DEVICE_FN u64 position_of(u64 index) const { return head + (index * per_quad); }
  };

  DEBUG_PRINT_DEVICE_FN static aligned_part aligned(const draft& d) {
    const u64 count = d.counts.selected;
    const axis* axes = d.axes();
    const u32 bytes = d.header.item_bytes;
    bool is_dense = verbatim(d) && d.header.address % bytes == 0;
    u64 address = d.header.address;
    i64 stride = 1;
    for (int i = d.header.rank - 1; i >= 0; stride *= axes[i--].count) {
      is_dense = is_dense && (axes[i].count == 1 || axes[i].step * axes[i].stride == stride);
      address += static_cast<u64>(axes[i].start * axes[i].stride) * bytes;
    }
    const u32 per_quad = sizeof(quad) / bytes;
    const u32 head = static_cast<u32>(0 - address) % sizeof(quad) / bytes;
    if (!is_dense || count < head)
      return {nullptr, 0, 0, per_quad};
    return {bit_copy<const quad*>(address + (head * bytes)), (count - head) * bytes / sizeof(quad),
            head, per_quad};
  }
};

// A quad's elements as floats, for the types whose conversion the GPU does exactly.
template <dtype Type> struct float_lanes {
  static constexpr int count = 128 / facts_of(Type).bits;
  float values[count];

  DEBUG_PRINT_DEVICE_FN explicit float_lanes(quad bits) {
    DEBUG_PRINT_UNROLLED
    for (int i = 0; i < count; ++i) {
      const u64 lane = (i < count / 2 ? bits.low : bits.high) >> (i * facts_of(Type).bits % 64);
      if constexpr (Type == dtype::f16)
        asm("cvt.f32.f16 %0, %1;" : "=f"(values[i]) : "h"(static_cast<u16>(lane)));
      else
        values[i] = bit_copy<float>(static_cast<u32>(lane) << (Type == dtype::bf16 ? 16 : 0));
    }
  }
};

// Calls visit(quad, index) for this thread's quads, in order, with several loads in flight.
template <class Visit>
DEBUG_PRINT_DEVICE_FN void for_each_quad(const scanning_reader::aligned_part& part, u64 first,
                                         u32 step, const Visit& visit) {
  constexpr u32 depth = 4;
  DEBUG_PRINT_ROLLED
  for (u64 start = first; start < part.quads; start += u64{depth} * step) {
    quad loaded[depth];
    DEBUG_PRINT_UNROLLED
    for (u32 i = 0; i < depth; ++i)
      asm volatile("ld.global.v2.u64 {%0, %1}, [%2];"
                   : "=l"(loaded[i].low), "=l"(loaded[i].high)
                   : "l"(part.data + smaller(start + (u64{i} * step), part.quads - 1)));
    DEBUG_PRINT_UNROLLED
    for (u32 i = 0; i < depth; ++i)
      if (start + (u64{i} * step) < part.quads)
        visit(loaded[i], start + (u64{i} * step));
  }
}

// Gives this thread's share of the elements to `exact`, as bits and position, except for the quads
// of a common type that `quick` says it has dealt with.
template <class Quick, class Exact>
DEBUG_PRINT_DEVICE_FN void scan(const draft& d, u32 step,
                                const Quick& quick, const Exact& exact) {
  const u64 first = d.scanned;
  const u64 count = d.counts.selected;
  const dtype type = d.header.type;
  const scanning_reader::aligned_part part = scanning_reader::aligned(d);
  const u64 in_quads = part.quads * part.per_quad;
  DEBUG_PRINT_ROLLED
  for (u64 i = first; i < count - in_quads; i += step) {
    const u64 position = i < part.head ? i : i + in_quads;
    quad item{};
    scanning_reader::read(d, position, false, &item);
    exact(item.low, position);
  }

  const u32 width = 8 * d.header.item_bytes;
  const auto scan_quads = [&](const auto& is_dealt_with) {
    for_each_quad(part, first, step, [&](quad bits, u64 index) {
      if (__builtin_expect(is_dealt_with(bits), 1))
        return;
      u64 position = part.position_of(index);
      DEBUG_PRINT_ROLLED
      for (u32 bit = 0; bit < 128; bit += width)
        exact((bit < 64 ? bits.low : bits.high) >> (bit % 64), position++);
    });
  };
  if (type == dtype::f32)
    scan_quads([&](quad bits) { return quick(float_lanes<dtype::f32>(bits)); });
  else if (type == dtype::f16)
    scan_quads([&](quad bits) { return quick(float_lanes<dtype::f16>(bits)); });
  else if (type == dtype::bf16)
    scan_quads([&](quad bits) { return quick(float_lanes<dtype::bf16>(bits)); });
  else
    scan_quads([](quad /*bits*/) { return false; });
}

DEBUG_PRINT_DEVICE_FN void summarize(scanning_reader /*overload*/, draft& d, u32 step, summary& own) {
  const dtype_facts type = facts_of(d.header.type);
  // Apart from `own`, which is in memory.
  double total = 0;
  u64 finite = 0;
  float least = __builtin_inff();
  float most = -__builtin_inff();
  const auto add_if_finite = [&](const auto& lanes) {
    double sum = 0;
    DEBUG_PRINT_UNROLLED
    for (const float value : lanes.values)
      sum += value;
    if (!__builtin_isfinite(sum))
      return false;
    DEBUG_PRINT_UNROLLED
    for (const float value : lanes.values) {
      least = __builtin_fminf(least, value);
      most = __builtin_fmaxf(most, value);
    }
    total += sum;
    finite += lanes.count;
    return true;
  };
  scan(d, step, add_if_finite,
       [&](u64 bits, u64 position) { own.add(type, bits, position); });
  if (least <= most)
    own.merge({order_of(type, 0, least), order_of(type, 0, most), total, finite});
}

DEBUG_PRINT_DEVICE_FN void find_offender(scanning_reader /*overload*/, draft& d, u32 step) {
  const trigger hunt = channel_of(d).options.hunt;
  const dtype_facts type = facts_of(d.header.type);
  float bound;
  asm("cvt.rz.f32.f64 %0, %1;" : "=f"(bound) : "d"(bit_copy<double>(hunt.bound)));
  u64 found = d.counts.selected;
  const auto is_harmless = [&](const auto& lanes) {
    bool all = true;
    DEBUG_PRINT_UNROLLED
    for (const float value : lanes.values)
      all &= __builtin_fabsf(value) <= bound;
    return all;
  };
  scan(d, step, is_harmless, [&](u64 bits, u64 position) {
    if (position < found && hunt.is_offended_by(type, bits))
      found = position;
  });
  d.scanned = found;
}

} // namespace debug_print::detail

#endif
