// The sites that a wildcard adds. There are hundreds of them, so each is one test, and one call of a
// function that all the sites of its type share. They read nothing but the value's own bytes.
//
//   if (is_suspect<ID>(x)) report<ID, LINE, FLAGS>("x\0file", "\4a\0b", x, a, b);
#ifndef DEBUG_PRINT_DETAIL_INJECT_SWEEP_H
#define DEBUG_PRINT_DETAIL_INJECT_SWEEP_H

#include "dump.h"

namespace debug_print::detail {

constexpr u64 max_swept_struct_bytes = 256;

// A view is left out: nothing says that its elements are there, or have been written.
template <class T> DEBUG_PRINT_FN constexpr bool compute_is_swept() {
  if constexpr (is_numbers<T>) {
#ifdef __CUDA_ARCH__
    return sizeof(T) <= max_snapshot_bytes;
#else
    return true;
#endif
  } else if constexpr (!is_class<T> || is_dynamic<T>) { // NOLINT(bugprone-branch-clone)
    return false;
  } else if constexpr (has_traits<T>) {
#ifndef __CUDA_ARCH__
    if constexpr (is_named<T>("std::vector"))
      return is_element<typename T::value_type>;
#endif
    return false;
  } else if constexpr (sizeof(T) <= max_swept_struct_bytes && __is_trivially_copyable(T) &&
                       !__is_empty(T)) {
    // A constructor may leave fields unset, and a reference among them may dangle.
    return is_composite<T> && (is_aggregate<T> || supports<T, own_description>) &&
           (__is_standard_layout(T) || __is_trivially_assignable(T&, const T&));
  } else {
    return false;
  }
}
template <class T> inline constexpr bool is_swept = !is_volatile<T> && compute_is_swept<bare<T>>();

// `(target = value, keep{})` yields a copy of what was assigned.
struct keep {};

// A literal type, whatever T is. Bytes would be loaded one by one from where they were assigned.
template <class T> struct __attribute__((may_alias)) kept_bytes {
  alignas(T) word_of<T> words[sizeof(T) / sizeof(word_of<T>)];
};

template <class T, class = enable_if<!is_volatile<T>>>
DEBUG_PRINT_FN constexpr auto operator,([[maybe_unused]] const T& assigned, keep /*tag*/) {
  if constexpr (!sites_are_compiled || !is_numbers<T> || !is_swept<T>) {
    return keep{};
  } else if constexpr (!is_class<T> && !is_fixed_array<T>) {
    return assigned;
  } else {
    kept_bytes<T> copy{};
    if (!at_compile_time())
      __builtin_memcpy(copy.words,
                       __builtin_assume_aligned(untyped(__builtin_addressof(assigned)), alignof(T)),
                       sizeof(T));
    return copy;
  }
}

template <class T> struct shown_type : identity<T> {};
template <class T> struct shown_type<kept_bytes<T>> : identity<T> {};
// All pointers share their code.
template <class T>
using shown_as = conditional<is_pointer<T>, const void*, typename shown_type<T>::type>;

template <class T> DEBUG_PRINT_FN decltype(auto) shown(const T& value) {
  if constexpr (is_pointer<T>)
    return bit_copy<const void*>(reinterpret_cast<u64>(value));
  else
    return *static_cast<const shown_as<T>*>(untyped(__builtin_addressof(value)));
}

template <class T> DEBUG_PRINT_FN void put_beside([[maybe_unused]] u64& slot, const T& value) {
  if constexpr (scalar_type<T>() != dtype::composite)
    __builtin_memcpy(&slot, untyped(__builtin_addressof(value)), sizeof(T));
}

template <class... T> DEBUG_PRINT_FN constexpr u64 pack_types(u32 first) {
  constexpr dtype types[] = {scalar_type<T>()..., dtype::composite};
  u64 word = 0;
  for (u32 i = first; i < sizeof...(T) && i < first + 8; ++i)
    word |= static_cast<u64>(types[i]) << (8 * (i - first));
  return word;
}

// The other values of a site's function, which a trigger shows beside an offender.
struct surroundings {
  text names;
  values_beside values;
};

// What a site's call says of it, in few enough registers.
struct swept_site {
  u64 id;
  const char* name_and_file;
  u64 facts;

  DEBUG_PRINT_FN static constexpr u64 facts_for(u32 line, u64 text_size, u64 flags) {
    return line | (text_size << 32) | (flags << 56);
  }
  DEBUG_PRINT_FN bool has(sweep_flags flag) const { return ((facts >> 56) & flag) != 0; }

  DEBUG_PRINT_FN request request_for(bool unwritten) const {
    const auto line = static_cast<u32>(facts);
    return {{id, {name_and_file, static_cast<u32>(facts >> 32) & 0xffffffU}, line},
            has(after_write) ? moment::write : moment::init,
            line,
            0,
            record_kind::tensor,
            0,
            0,
            unwritten,
            has(spells_infinity) ? u16{means_infinity} : u16{0}};
  }
};

DEBUG_PRINT_FN beside_option option_for(const surroundings& others) {
  const u32 bytes = others.names.size != 0 ? sizeof others.values : 0;
  return {others.names, {reinterpret_cast<const char*>(&others.values), bytes}};
}

#ifdef __CUDA_ARCH__

// A thread takes the launch's one turn before it hands its value on, so the winner's was not made of
// another offender.
DEBUG_PRINT_COLD_FN bool is_first_offender() {
  channel& ch = *this_channel();
  const thread_place place = this_thread(0);
  launch_slot* const launch = find_launch(ch, place);
  if (launch == nullptr || !launch->plan.blocks.passes(place.block) ||
      !launch->plan.threads.passes(place.thread))
    return false;
  keyed_word* const turn = word_for(*launch, mix(0, 1));
  return turn == nullptr ||
         (machine::peek(&turn->value) == 0 && machine::claim(&turn->value, 1) == 0);
}

template <class T> DEBUG_PRINT_DEVICE_FN bool offends(const T& value, trigger_rule rule) {
  using floats = floats_in<T>;
  DEBUG_PRINT_ROLLED
  for (u64 i = 0; i != floats::count; ++i)
    if (rule.is_offended_by(facts_of(floats::type), floats::template at<u64>(value, i)))
      return true;
  return false;
}

template <class T> struct swept_frame {
  alignas(T) alignas(quad) u8 value[sizeof(T)];
  surroundings others;
};

template <class T>
DEBUG_PRINT_COLD_FN void send_swept(u64 id, const char* name_and_file, u64 facts,
                                    swept_frame<T>& frame) {
  if (this_channel() == nullptr)
    return;
  const swept_site where{id, name_and_file, facts};
  const T& value = *static_cast<const T*>(untyped(frame.value));
  if (!has_trigger())
    frame.others.names = {};
  if constexpr (is_numbers<T>) {
    trigger_rule rule = this_channel()->options.trigger;
    if (where.has(spells_infinity))
      rule.bound = trigger_rule{}.bound;
    if (rule.active && (!offends(value, rule) || (rule.stops_at_first && !is_first_offender())))
      return;
  }
  dump_here(where.request_for(!is_numbers<T>), options(local{}, option_for(frame.others)), value);
}

#else

// A magnitude's bits, whose order is that of the values. The runtime answers a site's dump with the
// least that is worth another.
template <class T> u64 loudness_of([[maybe_unused]] const T& value) {
  u64 loudest = 0;
  if constexpr (is_numbers<T>) {
    using floats = floats_in<T>;
    for (u64 i = 0; i != floats::count; ++i) {
      const u64 bits = floats::template at<u64>(value, i);
      // A float's exponent and mantissa, moved to a double's places, are never less than its value's.
      constexpr u64 rebias = u64{1023 - 127} << 52;
      const u64 size = bits & low_bits(31);
      const u64 as_float = size >= 0x7f800000 ? (size << 29) | (u64{0x7ff} << 52) //
                                              : (size << 29) + rebias;
      loudest = larger(loudest, floats::type == dtype::f32
                                    ? as_float
                                    : bit_copy<u64>(decode_float(facts_of(floats::type), bits)) &
                                          low_bits(63));
    }
  } else if constexpr (has_traits<T>) {
    loudest = low_bits(63);
  }
  return loudest;
}

template <u64 Id> __attribute__((visibility("hidden"))) inline sweep_state state_of_site;

template <class T>
__attribute__((noinline, cold)) void send_swept(const swept_site& where, sweep_state& state,
                                                const T& value, const surroundings& others) {
  const auto given = options(local{}, option_for(others));
  dump_from_host(where.request_for(is_composite<T> && !has_traits<T>), given, view_of(value, given),
                 shows_itself<T, option_set<local>>, [&](host_request* host) {
                   debug_print_sweep_v1(host, where.has(spells_infinity), &state);
                 });
}

#endif

DEBUG_PRINT_ANY_SIDE
template <u64 Id, class T> DEBUG_PRINT_FN bool is_suspect_now([[maybe_unused]] const T& value) {
#ifdef __CUDA_ARCH__
  if constexpr (is_numbers<T>)
    return __builtin_expect(may_be_shown(value), 0);
  else
    return __builtin_expect(!has_trigger(), 0);
#else
  const u64* const floor = __atomic_load_n(&state_of_site<Id>.floor, __ATOMIC_ACQUIRE);
  return __builtin_expect(loudness_of(value) >= __atomic_load_n(floor, __ATOMIC_RELAXED), 0);
#endif
}

// False if the runtime is known to have no use for the value.
template <u64 Id, class T>
DEBUG_PRINT_FN constexpr bool is_suspect([[maybe_unused]] const T& value) {
  if constexpr (sites_are_compiled && !is_volatile<T> && is_swept<shown_as<T>>)
    return !at_compile_time() && is_suspect_now<Id>(shown(value));
  else
    return false;
}

template <class... Others>
DEBUG_PRINT_FN void surround(surroundings& to, text names, const Others&... others) {
  static_assert(sizeof...(Others) <= values_beside::capacity);
  constexpr u64 first_types = pack_types<Others...>(0);
  constexpr u64 last_types = pack_types<Others...>(8);
  to.names = sizeof...(Others) != 0 ? names : text{};
  to.values.types[0] = first_types;
  to.values.types[1] = last_types;
  [[maybe_unused]] u32 i = 0;
  (put_beside(to.values.bits[i++], others), ...);
}

DEBUG_PRINT_ANY_SIDE
template <u64 Id, class T, class... Others>
DEBUG_PRINT_FN void report_now(const char* name_and_file, u64 facts, [[maybe_unused]] text names,
                               const T& value, [[maybe_unused]] const Others&... others) {
#ifdef __CUDA_ARCH__
  const request r = swept_site{Id, name_and_file, facts}.request_for(false);
  // With a branch in here, the compilers would copy each loop that has a site.
  place_crumb(Id, r.line, r.when, 0, value, true);
  swept_frame<T> frame;
  asm volatile(DEBUG_PRINT_AT_COPY);
  __builtin_memcpy(frame.value, untyped(__builtin_addressof(value)), sizeof(T));
  if constexpr (is_numbers<T>) {
    if constexpr (floats_in<T>::count != 0) {
      asm volatile(DEBUG_PRINT_AT_SWEEP);
      surround(frame.others, names, others...);
    }
  }
  send_swept<T>(site_id<Id>(), name_and_file, facts, frame);
#else
  surroundings around{};
  surround(around, names, others...);
  if constexpr (has_traits<T> || is_fixed_array<T>) {
    send_swept({Id, name_and_file, facts}, state_of_site<Id>, value, around);
  } else {
    // A copy, so that the variable can stay in a register.
    const auto copy = bit_copy<kept_bytes<T>>(value);
    send_swept<T>({Id, name_and_file, facts}, state_of_site<Id>,
                  *static_cast<const T*>(untyped(copy.words)), around);
  }
#endif
}

// `names` are those of `others`; see schema_beside.
template <u64 Id, u32 Line, u32 Flags, __SIZE_TYPE__ Size, __SIZE_TYPE__ Names, class T,
          class... Others>
DEBUG_PRINT_FN constexpr void report([[maybe_unused]] const char (&name_and_file)[Size],
                                     [[maybe_unused]] const char (&names)[Names],
                                     [[maybe_unused]] const T& value,
                                     [[maybe_unused]] const Others&... others) {
  if constexpr (sites_are_compiled && !is_volatile<T> && is_swept<shown_as<T>>) {
    if (!at_compile_time())
      report_now<Id>(name_and_file, swept_site::facts_for(Line, Size - 1, Flags),
                     {names, Names - 1}, shown(value), others...);
  }
}

// The same for an argument of a call, which it passes on.
template <u64 Id, u32 Line, u32 Flags, __SIZE_TYPE__ Size, __SIZE_TYPE__ Names, class T,
          class... Others, enable_if<is_class<T>>* = nullptr>
DEBUG_PRINT_FN constexpr const T& passing(const char (&name_and_file)[Size],
                                          const char (&names)[Names], const T& value,
                                          const Others&... others) {
  if (is_suspect<Id>(value))
    report<Id, Line, Flags>(name_and_file, names, value, others...);
  return value; // NOLINT(bugprone-return-const-ref-from-parameter): used within the expression
}

// By value, since a constant may have no address.
template <u64 Id, u32 Line, u32 Flags, __SIZE_TYPE__ Size, __SIZE_TYPE__ Names, class T,
          class... Others, enable_if<!is_class<T>>* = nullptr>
DEBUG_PRINT_FN constexpr T passing(const char (&name_and_file)[Size], const char (&names)[Names],
                                   T value, const Others&... others) {
  if (is_suspect<Id>(value))
    report<Id, Line, Flags>(name_and_file, names, value, others...);
  return value;
}

} // namespace debug_print::detail

#endif
