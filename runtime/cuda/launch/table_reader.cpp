#include "cuda/launch/table_reader.h"

#include <stdexcept>

namespace debug_print::runtime::cuda {
namespace {

std::span<const u8> take(std::span<const u8>& bytes, size_t count) {
  if (count > bytes.size())
    throw std::runtime_error("their module's table is cut short; rebuild them");
  return std::exchange(bytes, bytes.subspan(count)).first(count);
}

template <class T> T take(std::span<const u8>& bytes) {
  return bit_copy<T>(take(bytes, sizeof(T)).front());
}

std::string take_text(std::span<const u8>& bytes, size_t count) {
  const std::span<const u8> text = take(bytes, count);
  return {text.begin(), text.end()};
}

} // namespace

void module_table::add(std::span<const u8> bytes) {
  if (std::span<const u8> start = bytes; take<u32>(start) != module_version)
    throw std::runtime_error("another release of debug_print built them; rebuild them");
  const auto header = take<table_header>(bytes);
  stack = larger_of(stack, header.stack);
  has_sites_in_place = has_sites_in_place || header.has_sites_in_place != 0;
  withholds_sites = withholds_sites || header.withholds_sites != 0;
  for (u32 i = 0; i < header.kernels; ++i) {
    listed_kernel kernel;
    kernel.entry = take<table_entry>(bytes);
    std::string symbol = take_text(bytes, kernel.entry.symbol_bytes);
    while (kernel.sites.size() < kernel.entry.sites)
      kernel.sites.push_back(take<u64>(bytes));
    kernel.code = take_text(bytes, kernel.entry.code_bytes);
    kernel.places = take_text(bytes, kernel.entry.place_bytes);
    kernels.emplace(std::move(symbol), std::move(kernel));
  }
  apart_image = take_text(bytes, bytes.size());
}

} // namespace debug_print::runtime::cuda
