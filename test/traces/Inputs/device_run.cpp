// Writes the trace that a small GPU program would leave, so that the readers are tested without a
// GPU. Usage: device_run FILE [VARIANT...]
//
// The program: a matrix product by two blocks of two threads, in two steps, then a ReLU.
#include "trace/contents.h"

#include <algorithm>
#include <cstdio>
#include <cstring>

using namespace debug_print;          // NOLINT(google-build-using-namespace)
using namespace debug_print::runtime; // NOLINT(google-build-using-namespace)

namespace {

class device_run {
public:
  explicit device_run(std::span<char*> variants) : variants_(variants) {
    if (has("rank0") || has("rank1"))
      author_.rank = has("rank1") ? 1 : 0;
    trace::encode_mark(bytes, author_, trace::frame_kind::begin);
    if (has("kinds"))
      every_kind();
    else
      product_then_relu(has("graph"));
    if (has("warm_up"))
      product_then_relu(true);
    if (has("loss"))
      trace::encode_loss(bytes, author_, "dropped 7 records because the ring was full");
    if (has("hang")) {
      trace::encode_flight(bytes, author_,
                           {"gemm is stuck\n  block 2: <img src=x>\n",
                            "A <img src=x>\nB second\nC unseen\n_ not begun\n. ended\n", ".BAB_",
                            1});
      trace::encode_flight(bytes, author_, {"relu is slow\n", "A first\n. ended\n", ".A", 25});
    }
    if (!has("crash"))
      trace::encode_mark(bytes, author_, trace::frame_kind::end);
  }

  std::string bytes{trace::preamble};

private:
  bool has(std::string_view variant) const { return std::ranges::count(variants_, variant) != 0; }

  template <class T>
  record tensor(const char* name, u32 line, moment when, dtype type, const std::vector<i64>& shape,
                const std::vector<T>& values) const {
    record r;
    r.name = r.expression = name;
    r.file = "/src/gemm.cu";
    r.site = r.line = line + (has("shifted") ? 100 : 0);
    r.when = when;
    r.launch = launch_;
    r.type = type;
    r.item_bytes = facts_of(type).bytes();
    r.axes.resize(shape.size());
    i64 stride = 1;
    for (size_t i = shape.size(); i-- > 0; stride *= shape[i])
      r.axes[i] = whole_axis(shape[i], stride);
    r.has_stride = r.has_elements = true;
    const auto* first = reinterpret_cast<const u8*>(values.data());
    r.elements = shared_bytes::from({first, first + (values.size() * sizeof(T))});
    return r;
  }

  void add(const record& r) { bytes += trace::encode_record(bytes, author_, r); }

  void add_global(const char* name, u32 line, moment when, u64 address,
                  const std::vector<i64>& shape, const std::vector<float>& values) {
    record r = tensor(name, line, when, dtype::f32, shape, values);
    r.address = address;
    r.space = memory_space::global;
    add(r);
  }

  void add_thread(u32 block, u32 thread) {
    for (u32 pass = 0; pass < (has("longer") && block == 1 && thread == 1 ? 3U : 2U); ++pass) {
      std::vector<float> values{static_cast<float>((10 * block) + thread), 0.5F + float(pass)};
      // Block 1 goes wrong a step before block 0 does.
      if (has("wrong") && thread == 1 && block + pass >= 1)
        values[1] += 0.25F;
      record r = tensor("acc", 12, moment::write, dtype::f32, {2}, values);
      if (has("bf16")) {
        std::vector<u16> halves(values.size());
        std::ranges::transform(values, halves.begin(),
                               [](float x) { return static_cast<u16>(bit_copy<u32>(x) >> 16); });
        r = tensor("acc", 12, moment::write, dtype::bf16, {2}, halves);
      }
      r.pass = pass;
      r.space = memory_space::registers;
      r.thread = {{0, block, 0}, {thread, 0, 0}};
      add(r);
    }
  }

  void product_then_relu(bool is_replayed) {
    std::vector<float> c{1, -2, 3, -4};
    c[3] += has("wrong") ? 0.25F : 0;
    launch_ = {has("bf16") ? "gemm<bf16>" : "gemm", 0, {}, 0};
    if (is_replayed)
      launch_ = {"gemm", 3, 0, 0};
    add_global("a", 3, moment::init, 0x1000, {2, 2}, {1, 2, 3, 4});
    add_global("c", 4, moment::init, 0x2000, {2, 2}, {0, 0, 0, 0});
    for (u32 i = 0; i < 4; ++i)
      add_thread((has("reversed") ? 3 - i : i) / 2, (has("reversed") ? 3 - i : i) % 2);
    if (has("crash"))
      return;
    add_global("c", 4, moment::exit, 0x2000, {2, 2}, c);
    trace::encode_launch(bytes, author_, {launch_, {1, 2, 1}, {2, 1, 1}});

    for (u32 number = 0; number < 2; ++number) {
      launch_ = {"relu", number, {}, 0};
      if (is_replayed)
        launch_ = {"relu", 3, number, 0};
      add_global("row", 20, moment::init, 0x2008, {2}, {c[2], c[3]});
      add_global("out", 21, moment::init, 0x3000, {2}, {number == 0 ? 0.0F : 3.0F, 0});
      add_global("out", 21, moment::exit, 0x3000, {2}, {3, 0});
      trace::encode_launch(bytes, author_, {launch_, {1, 1, 1}, {32, 1, 1}});
    }
  }

  // Every field and element type that the format has.
  void every_kind() {
    launch_ = {"kinds", 2, 5, 1};
    for (u8 i = 0; static_cast<dtype>(i) != dtype::composite; ++i) {
      const auto type = static_cast<dtype>(i);
      std::vector<u8> item(facts_of(type).bytes());
      item.back() = type == dtype::boolean ? 1 : 0xBD & low_bits(facts_of(type).bits);
      add(tensor(std::string(name_of(type)).c_str(), 1, moment::statement, type, {}, item));
    }

    record point = tensor<u32>("point", 2, moment::argument, dtype::composite, {1}, {7, 1, 2, 0});
    point.schema = {'{', 'n', '=', schema_value, char(dtype::i32), ',',
                    ' ', 'v', '=', schema_array, char(dtype::u32), 2,
                    0,   0,   0,   '}'};
    point.item_bytes = 16;
    add(point);

    record tile = tensor<float>("tile", 3, moment::sync, dtype::f32, {2, 2}, {1, 2, 0, 4});
    tile.axes[1] = {5, 1, 4, -2, 2, 2};
    tile.thread = {{1, 2, 3}, {32, 0, 0}};
    tile.gather = gather_scope::warp;
    tile.owners = {32, 33, absent, 35};
    tile.space = memory_space::shared;
    tile.address = 0x400;
    tile.pass = 9;
    tile.shape_text = "(_2,_5)";
    tile.stride_text = "(_5,_1)";
    tile.remark = "swizzle=Sw<3,3,3>";
    add(tile);

    record unread = tensor<float>("freed", 4, moment::exit, dtype::f32, {-3}, {});
    unread.status = view_status::bad_shape;
    unread.has_elements = false;
    add(unread);
    for (const record_kind kind : {record_kind::mark, record_kind::call}) {
      record place = tensor<float>("f(x)", 5, moment::statement, dtype::f32, {}, {});
      place.kind = kind;
      place.has_elements = false;
      add(place);
    }
    trace::encode_launch(bytes, author_, {launch_, {2, 3, 4}, {64, 1, 1}});
  }

  std::span<char*> variants_;
  trace::author author_{4242, {}};
  launch_origin launch_;
};

} // namespace

int main(int argc, char** argv) {
  const device_run run({argv + 2, argv + argc});
  std::FILE* file = std::fopen(argv[1], "wb");
  return std::fwrite(run.bytes.data(), run.bytes.size(), 1, file) == 1 ? std::fclose(file) : 1;
}
