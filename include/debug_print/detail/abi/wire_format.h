// The record: what injected code hands to the runtime. A change here changes the _v1 suffix of the
// runtime's symbols, so that objects and runtimes that disagree do not link.
//
// A record is a run of 16-byte quads: the header, an axis for each dimension, the texts (padded),
// the elements in row-major order (padded), and header.summaries partial statistics.
#ifndef DEBUG_PRINT_DETAIL_ABI_WIRE_FORMAT_H
#define DEBUG_PRINT_DETAIL_ABI_WIRE_FORMAT_H

#include "module_table.h"
#include "schema.h"

namespace debug_print::detail {

constexpr int max_rank = 12;
constexpr u64 max_record_bytes = u64{32} << 30;

struct alignas(16) quad {
  u64 low;
  u64 high;
};

// At most a quad's, from any address.
DEBUG_PRINT_FN quad load_bytes(const u8* bytes, u32 count) {
  quad item{};
  DEBUG_PRINT_ROLLED
  while (count-- > 0)
    item = {(item.low << 8) | bytes[count], (item.high << 8) | (item.low >> 56)};
  return item;
}

enum class record_kind : u8 {
  tensor,
  mark,        // a place that was reached; it has no value
  call,        // a logged call; its arguments follow as records of their own
  coordinates, // where the elements of this thread's next fragment belong
  tally,       // the header is a site_tally
  launch_end,  // the header is a launch_report
  form,   // a tensor's record, which later ones repeat; its `offender` is the key that they give
  repeat, // the header is a repeat_header
  bundle, // the records of one number from several lanes; the elements are bundled_numbers
};

enum class moment : u8 { statement, init, exit, write, sync, argument, wait };

enum class memory_space : u8 { none, host, registers, shared, global, constant, tensor };

// Why a record has no elements.
enum class view_status : u8 {
  ok,
  null,
  bad_shape,
  too_large,
  beyond_array,
  not_allocated,
  beyond_allocation,
  needs_strides,
  other_device,
  not_dense,
  undefined_tensor,
  meta_tensor,
  unknown_dtype,
  too_many_axes,
  tensor_memory,
  unprintable,
  sparse_tensor,
  lazy_view,
  wrapper_tensor,
  unknown_version,
  owner_may_be_gone,
  unfit_for_swizzle,
  too_many_offsets,
  uneven_tensors,
  tensors_may_be_freed,
  unfit_for_fragment,
  barrier_elsewhere,
  unknown_columns,
  unfit_for_blocks,
  unfit_scales,
  unread_scales,
  unfit_mask,
  uneven_strides,
  unchecked,
};

// How a record's thread came to dump it.
enum class role : u8 {
  chosen,   // by `when`, by a filter, or because it is the host
  leader,   // the default thread
  fallback, // the first other thread to arrive; withdrawn if the leader comes too
  grid,     // the whole grid, before or after the kernel
};

enum class gather_scope : u8 { none, warp, block, warpgroup };

// The most threads that a group has. Its first is a multiple of this.
DEBUG_PRINT_FN constexpr u32 threads_in(gather_scope scope) {
  if (scope == gather_scope::none)
    return 1;
  if (scope == gather_scope::warp)
    return 32;
  return scope == gather_scope::warpgroup ? 128 : 1024;
}

// The coordinate of a value that is only padding in its thread's fragment.
constexpr int no_place = -2147483647 - 1;

enum record_flags : u8 {
  has_address = 1,
  has_stride = 2,
  has_elements = 4,
  has_pass = 8,
  title_is_prefix = 16, // the title serves several values, so the name follows it
  has_offender = 32,
  may_be_unwritten = 64,  // so a trigger would raise false alarms
  has_float_fields = 128, // a composite that a trigger must check
};

// What the elements must not be taken for.
enum record_cautions : u8 {
  may_be_torn = 1,        // nothing holds back those who write the memory
  is_fragment = 2,        // unless gathered, they are one thread's part of the tensor
  from_tensor_memory = 4, // the address is that of a copy
  means_infinity = 8,     // the source spells one, so it is no overflow
  is_uncompared = 16,     // no `exit` follows, even if something out of sight writes the variable
};

enum text_slot : u8 {
  site_text,      // name, NUL, file; left out once the launch has sent it
  title_text,     //
  element_schema, // for dtype::composite; see schema.h
  layout_schema,  // shape, stride and a remark in the type's own notation, between separators
  layout_values,  //
  text_slots,
};

constexpr u32 not_replayed = ~u32{0};

struct alignas(16) launch_label {
  u32 serial; // tells apart all executions in a context
  u32 kernel; // the runtime's number for the kernel's name; 0 for a dump queued by host code
  u32 number; // among that kernel's launches
  u32 replay;
};

struct alignas(16) record_header {
  record_kind kind;
  moment when;
  dtype type;
  memory_space space;
  view_status status;
  role sender;
  gather_scope gather;
  u8 flags;
  u32 line;
  u32 pass;
  launch_label launch;
  u64 site;
  u64 election; // shared by the threads that compete to be the one that dumps
  u64 address;
  u64 offender; // its position among the record's elements; or see note_overrun()
  u32 item_bytes;
  u16 summaries;
  u16 cautions;
  u32 step; // tells apart the statements or barriers at which a variable is dumped
  u32 block[3];
  u16 thread[3];
  u16 linear_thread;
  u16 block_threads;
  u16 text_bytes[text_slots];
  u8 rank;
  u8 argument;  // which of several values that share the site's name
  u8 arguments; // how many do
  u8 owner;     // of another block's shared memory: one more than that block's rank in the cluster
};

// As the offender of a record that has none: each item starts with its bank, and has no value.
constexpr u64 items_are_banks = ~u64{0};

DEBUG_PRINT_FN constexpr u8 bank_of(u64 address) { return static_cast<u8>(address / 4 % 32); }

// For view_status::beyond_allocation: how many bytes the view reaches past the end, or as a negative
// number, before the start. A part of a byte counts as one.
DEBUG_PRINT_FN void note_overrun(record_header& header, double before, double past) {
  const auto bytes = static_cast<i64>(smaller(past > 0 ? past : before, 0x1p62) + 0.875);
  header.offender = static_cast<u64>(past > 0 ? bytes : -bytes);
}

// An axis, and which of its indices the record holds: `count` of them from `start` by `step`, of
// which only the first and last kept / 2 travel if kept < count.
struct alignas(16) axis {
  i64 extent;
  i64 stride;
  i64 start;
  i64 step;
  i64 count;
  i64 kept;
};

// Stands for all that precedes the elements in a record of that form.
struct alignas(16) repeat_header {
  record_kind kind;
  u32 block_threads;
  u64 form;
  launch_label launch;
  u64 address;
  u64 padding = 0;
};

// All in which one record of a bundle differs from the others.
struct alignas(16) bundled_number {
  u64 bits;
  u16 thread[3];
  u16 linear_thread;
};

struct alignas(16) site_tally {
  record_kind kind;
  u32 line;
  u64 site;
  u64 admitted; // passes that the filters let through
  u64 withheld; // of those, by DEBUG_PRINT_LIMIT
};

enum launch_trouble : u32 { table_full = 1, parameters_missed = 2 };

struct alignas(16) launch_report {
  record_kind kind;
  u32 trouble;
  u32 grid[3];
  u32 block[3];
  launch_label launch;
};

// The constant facts of an annotation.
struct site {
  u64 id;
  text name_and_file;
  u32 line;
};

#ifdef __CUDA_ARCH__
template <u64 Id> DEBUG_PRINT_FN void note_site() {
  if constexpr (sites_are_compiled)
    asm volatile(DEBUG_PRINT_AT_SITE "%0" : : "n"(Id));
#ifdef DEBUG_PRINT_UNOPTIMIZED
  else
    asm volatile(DEBUG_PRINT_AT_IDLE_SITE);
#endif
}
#endif

// Also leaves the id in the PTX, from which the module's table learns each kernel's sites.
template <u64 Id> DEBUG_PRINT_FN constexpr u64 site_id() {
#ifdef __CUDA_ARCH__
  if (!at_compile_time())
    note_site<Id>();
#endif
  return Id;
}

using site_literal = site;

DEBUG_PRINT_FN constexpr u64 hash_site(const char* name_and_file, u64 size, u64 line, u64 column) {
  return hash_text(name_and_file, size, mix(line, 0) + column);
}

} // namespace debug_print::detail

// The program may have a function named debug_print, and macros with any short name. So injected text
// uses this alias, and the macros in it use only long names.
namespace debug_print_detail = debug_print::detail;

// The arguments are literals. The name may be several adjacent ones.
#define DEBUG_PRINT_SITE(name, file, line, column)                                                 \
  (::debug_print_detail::site_literal{                                                             \
      ::debug_print_detail::site_id<::debug_print_detail::hash_site(                               \
          name "\0" file, sizeof(name "\0" file), line, column)>(),                                \
      {name "\0" file, sizeof(name "\0" file) - 1},                                                \
      line})

#define DEBUG_PRINT_TEXT(...) #__VA_ARGS__

#endif
