// A decoded record: one tensor at one moment, with where it came from.
#ifndef DEBUG_PRINT_CORE_RECORD_H
#define DEBUG_PRINT_CORE_RECORD_H

#include <debug_print/detail/abi/summary.h>
#include <debug_print/detail/derive/wide_item.h>

#include <array>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace debug_print::runtime {

using namespace detail; // NOLINT(google-build-using-namespace): the runtime is its other half

// Bytes, and a share in whatever owns them.
struct shared_bytes {
  std::span<const u8> view;
  std::shared_ptr<const void> owner;

  static shared_bytes from(std::vector<u8> bytes);
};

// Takes a large record's elements in place of memory: in any order, in pieces that start at
// multiples of block_bytes.
class element_store {
public:
  static constexpr u64 block_bytes = 1024;
  virtual ~element_store() = default;
  virtual void write(u64 offset, std::span<const u8> bytes) = 0;
};

struct launch_origin {
  std::string kernel; // empty for a dump that host code queued on a stream
  u32 number = 0;
  std::optional<u32> replay;
  int device = 0;
  std::optional<u32> graph = {}; // of a replay, among the captures that hold a dump
  std::optional<u32> step = {};  // of a kernel or a replay, for its records to take
};

struct finished_launch {
  launch_origin origin;
  std::array<u32, 3> grid{};
  std::array<u32, 3> block{};
};

struct thread_origin {
  std::array<u32, 3> block{};
  std::array<u32, 3> thread{}; // of a gathered tensor, the first that took part
};

constexpr int absent = -1;

// What the values of a scaled tensor were made from. A trace keeps each as a record of its own.
struct record_part {
  std::string_view name;
  dtype type;
  std::vector<axis> axes;
  shared_bytes elements;
  std::vector<int> owners;
};

struct record {
  record_kind kind = record_kind::tensor;
  std::string name;       // the title, or else the expression
  std::string expression; // as in the source
  std::string file;
  u32 line = 0;
  u64 site = 0;
  moment when = moment::statement;
  u32 pass = 0; // earlier passes of this thread through this place, in this launch

  std::optional<int> process_rank;
  std::optional<launch_origin> launch; // none for host memory
  std::optional<thread_origin> thread; // none for host code and for a whole grid
  u32 host_thread = 0;                 // of a dump by host code, from 1 in the order of first dumps
  std::optional<u32> step;             // as the program had last named it
  u32 watch = 0;                       // see process/model_watches.h; a trace keeps neither
  u16 watch_pass = 0;

  dtype type = dtype::f32;
  std::string schema; // of dtype::composite; see detail/abi/schema.h
  u32 item_bytes = 0;
  std::vector<axis> axes;
  std::optional<u64> address;
  bool has_stride = false;
  memory_space space = memory_space::none;
  std::string shape_text; // in the type's own notation, where it has one
  std::string stride_text;
  std::string remark; // further header fields, such as a swizzle

  view_status status = view_status::ok;
  bool has_elements = false;
  shared_bytes elements;                // the kept ones, row-major, item_bytes each
  std::shared_ptr<element_store> store; // has the elements instead, if it is set
  std::optional<summary> grid_summary;  // of the selected elements, where not all are kept

  bool holds_banks = false; // in each item's first byte, in place of its value
  bool may_be_unwritten = false;
  bool means_infinity = false;
  bool is_uncompared = false; // see record_cautions
  bool offends = false;       // against DEBUG_PRINT_TRIGGER; the remark says where

  gather_scope gather = gather_scope::none;
  std::vector<int> owners; // if gathered: each element's linear thread index, or `absent`
  bool is_masked = false;  // then there are owners too, and the absent elements are not data

  std::optional<item_parts> wide; // until the items have been unpacked
  std::vector<record_part> parts;

  u64 selected_count() const;
  u64 kept_count() const;
  std::span<const u8> item(u64 position) const {
    return elements.view.subspan(position * item_bytes, item_bytes);
  }
  bool is_present(u64 position) const { return owners.empty() || owners[position] != absent; }

  // The index in the whole tensor of a row-major position among the selected elements.
  std::vector<i64> index_of(u64 position) const;

  // Over all the selected elements. None if they were not all seen, or are not real numbers.
  std::optional<summary> statistics() const;
};

// An axis with every index kept.
constexpr axis whole_axis(i64 extent, i64 stride) { return {extent, stride, 0, 1, extent, extent}; }

inline schema_piece piece_at(std::string_view schema, size_t at) {
  return detail::piece_at({schema.data(), static_cast<u32>(schema.size())}, static_cast<u32>(at));
}

constexpr std::string_view torn_remark = "may be torn (nothing holds its writers back here; dump "
                                         "it in a statement where it is complete)";
constexpr std::string_view fragment_remark = "one thread's fragment";

void add_remark(record& r, std::string_view remark);

// The first eight bytes of an item.
u64 bits_in(std::span<const u8> item);

std::string_view name_of(dtype type);
std::string_view name_of(moment when);
std::string_view name_of(memory_space space);
std::string_view name_of(gather_scope scope);
std::string_view explain(view_status status);

std::string_view base_name(std::string_view path);

} // namespace debug_print::runtime

#endif
