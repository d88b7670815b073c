#include "adder.h"

#include <sys/mman.h>

namespace {

constexpr i64 page = 2 << 20;
constexpr i64 ints = page / sizeof(int);

int* reserve(i64 pages) {
  device_address address = 0;
  must(cuMemAddressReserve(&address, static_cast<size_t>(pages * page)));
  return bit_copy<int*>(address);
}

void map(int* at, int value) {
  must(cuMemMap(bit_copy<device_address>(at), page));
  must(cuMemSetAccess(bit_copy<device_address>(at), page));
  *at = value;
}

} // namespace

SCENARIO(mapped_by_hand) {
  int* first = reserve(5);
  int* second = reserve(1);
  for (const int index : {0, 2, 3, 4})
    map(first + (index * ints), 10 + index);
  map(second, 15);
  dump("across mappings", first + (2 * ints), {}, 3, ints);
  dump("across reservations", second, {}, 2, -ints);
  finish("readable");
  dump("past the end", first, {}, 2, ints);
  dump("over a hole", first, {}, 3, ints);
  dump("in a hole", first + ints + 1);
  must(cuMemMap(bit_copy<device_address>(first + ints), page));
  dump("no access", first + ints);
  dump("over no access", first, {}, 3, ints);
  finish("refused");

  dump("unmapped next", first, new_stream(), 1);
  must(cuMemUnmap(bit_copy<device_address>(first), page));
  finish("unmapped");
}

SCENARIO(strays) {
  const int* values = ramp();
  const auto at = [&](i64 offset) { return bit_copy<const int*>(bit_copy<i64>(values) + offset); };
  dump("overflowed", at(4 - (i64{4} << 31)));
  dump("ahead", at(-page));
  dump("behind", at(page / 2));
  dump("far", at(i64{1} << 40));
  dump("too long", values, {}, 5);
  finish("strays");
}

SCENARIO(write_combined) {
  static std::array<int, 4> values{4, 5, 6, 7};
  fake_pin_write_combined(values.data(), sizeof values);
  dump("pinned", values.data(), new_stream());
  finish("pinned");
}

SCENARIO(parameters) {
  int* first = reserve(3);
  map(first, 10);
  map(first + ints, 11);
  if (variant() == "pageable")
    fake_allow_pageable_access();
  function_handle add = function_in(adder{.flags = scans_at_init}.load());
  const auto look = [&](operands given) {
    size_t size = 12;
    std::array<void*, 5> extra{bit_copy<void*>(cu::launch_buffer), &given,
                               bit_copy<void*>(cu::launch_buffer_size), &size, nullptr};
    must(variant() == "buffer"
             ? cuLaunchKernel(add, 1, 1, 1, 1, 1, 1, 0, nullptr, nullptr, extra.data())
             : launch(add, given));
  };
  look({first + ints - 1, 2});
  look({first + (2 * ints) - 1, 2});
  look({first + (2 * ints) + 2, 1});
  look({bit_copy<int*>(bit_copy<i64>(first) - (i64{4} << 31)), 1});
  must(cuMemMap(bit_copy<device_address>(first + (2 * ints)), page));
  look({first + (2 * ints), 1});

  const std::vector<int> on_heap{1, 2, 3};
  look({on_heap.data(), 3});
  auto* guarded =
      static_cast<int*>(mmap(nullptr, 2 * page, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  must(mprotect(guarded + ints, page, PROT_NONE));
  look({guarded + ints - 1, 2});
  finish("parameters");
}
