// Statistics and triggers at the speed of memory, for elements that lie side by side. Device code.
#ifndef DEBUG_PRINT_CUDA_DEVICE_DENSE_SCAN_H
#define DEBUG_PRINT_CUDA_DEVICE_DENSE_SCAN_H

#include "cuda/device/layout_reader.h"

#include <debug_print/detail/grid/grid_dump.h>

// A lambda that stayed out of line would keep its captures in memory.
#define DEBUG_PRINT_INLINED __attribute__((always_inline))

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

  DEBUG_PRINT_DEVICE_FN static aligned_part aligned(const outgoing_record& d) {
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

// The quick ways with a quad. Each take() deals with all its elements, or declines.
struct finite_totals {
  double sum = 0;
  u64 count = 0;
  float least = __builtin_inff();
  float most = -__builtin_inff();

  template <class Lanes> DEBUG_PRINT_DEVICE_FN bool take(const Lanes& lanes) {
    double part = lanes.values[0];
    DEBUG_PRINT_UNROLLED
    for (int i = 1; i < lanes.count; ++i)
      part += lanes.values[i];
    if (!__builtin_isfinite(part))
      return false;
    DEBUG_PRINT_UNROLLED
    for (const float value : lanes.values) {
      least = __builtin_fminf(least, value);
      most = __builtin_fmaxf(most, value);
    }
    sum += part;
    count += lanes.count;
    return true;
  }
};

struct within_bound {
  float bound;

  template <class Lanes> DEBUG_PRINT_DEVICE_FN bool take(const Lanes& lanes) const {
    bool all = true;
    DEBUG_PRINT_UNROLLED
    for (const float value : lanes.values)
      all &= __builtin_fabsf(value) <= bound;
    return all;
  }
};

// Offers this thread's quads to `quick`, with several loads in flight. Returns a stretch of them that
// holds all that it declined.
template <dtype Type, class Quick>
DEBUG_PRINT_DEVICE_FN quad_range offer_quads(const quad* next, u32 count, u32 step, Quick& quick) {
  constexpr u32 depth = 8;
  quad_range declined{count, 0};
  u32 done = 0;
  DEBUG_PRINT_ROLLED
  for (; count - done >= depth; done += depth) {
    quad loaded[depth];
    DEBUG_PRINT_UNROLLED
    for (quad& bits : loaded) {
      asm volatile("ld.global.v2.u64 {%0, %1}, [%2];"
                   : "=l"(bits.low), "=l"(bits.high)
                   : "l"(next));
      next += step;
    }
    bool all = true;
    DEBUG_PRINT_UNROLLED
    for (const quad& bits : loaded)
      all &= quick.take(float_lanes<Type>(bits));
    if (!all)
      declined = {smaller(declined.first, done), done + depth};
  }
  DEBUG_PRINT_ROLLED
  for (; done != count; ++done, next += step)
    if (!quick.take(float_lanes<Type>(*next)))
      declined = {smaller(declined.first, done), done + 1};
  return declined;
}

template <class Quick>
DEBUG_PRINT_DEVICE_FN quad_range offer(dtype type, const quad* first, u32 count, u32 step,
                                       Quick& quick) {
  if (type == dtype::f32)
    return offer_quads<dtype::f32>(first, count, step, quick);
  if (type == dtype::f16)
    return offer_quads<dtype::f16>(first, count, step, quick);
  if (type == dtype::bf16)
    return offer_quads<dtype::bf16>(first, count, step, quick);
  return {0, count};
}

// Gives this thread's share of the elements to `exact`, as bits and position, except for the quads
// that `quick` takes. The rare others are found by a second pass, which keeps the first one lean.
template <class Quick, class Exact>
DEBUG_PRINT_DEVICE_FN void scan(const outgoing_record& d, u32 step, Quick& quick,
                                const Exact& exact) {
  const scanning_reader::aligned_part part = scanning_reader::aligned(d);
  const auto own =
      static_cast<u32>(d.scanned < part.quads ? divide_up<u64>(part.quads - d.scanned, step) : 0);
  const quad_range declined = offer(d.header.type, part.data + d.scanned, own, step, quick);
  machine::keep_in_memory(&d);
  DEBUG_PRINT_ROLLED
  for (u32 i = declined.first; i < declined.end; ++i) {
    const u64 index = d.scanned + (u64{i} * step);
    if (Quick trial = quick; offer(d.header.type, part.data + index, 1, 0, trial).end == 0)
      continue;
    const quad bits = part.data[index];
    u64 position = part.position_of(index);
    DEBUG_PRINT_ROLLED
    for (u32 bit = 0; bit < 128; bit += 8 * d.header.item_bytes)
      exact(quad{(bit < 64 ? bits.low : bits.high) >> (bit % 64), bits.high}, position++);
  }

  machine::keep_in_memory(&d);
  const u64 in_quads = part.quads * part.per_quad;
  DEBUG_PRINT_ROLLED
  for (u64 i = d.scanned; i < d.counts.selected - in_quads; i += step) {
    const u64 position = i < part.head ? i : i + in_quads;
    quad item{};
    scanning_reader cursor;
    cursor.seek(d, position, false);
    cursor.read(d, &item);
    exact(item, position);
  }
}

DEBUG_PRINT_DEVICE_FN void summarize(scanning_reader /*overload*/, outgoing_record& d, u32 step,
                                     summary& own) {
  finite_totals quick;
  scan(d, step, quick, [&](quad bits, u64 position) DEBUG_PRINT_INLINED {
    machine::keep_in_memory(&own);
    own.add(facts_of(d.header.type), bits.low, position);
  });
  const dtype_facts type = facts_of(d.header.type);
  if (quick.count != 0)
    own.merge(
        {order_of(type, 0, quick.least), order_of(type, 0, quick.most), quick.sum, quick.count});
}

DEBUG_PRINT_DEVICE_FN void find_offender(scanning_reader /*overload*/, outgoing_record& d,
                                         u32 step) {
  const trigger_rule& trigger = channel_of(d).options.trigger;
  within_bound quick{};
  asm("cvt.rz.f32.f64 %0, %1;" : "=f"(quick.bound) : "d"(bit_copy<double>(trigger.bound)));
  u64 found = d.counts.selected;
  scan(d, step, quick, [&](quad bits, u64 position) DEBUG_PRINT_INLINED {
    if (position < found && trigger.is_offended_by(facts_of(d.header.type), bits))
      found = position;
  });
  d.scanned = found;
}

} // namespace debug_print::detail

#endif
