#include "adder.h"

#include <debug_print/detail/abi/channel.h>
#include <debug_print/detail/abi/host_calls.h>

namespace {

template <class T> std::string bytes_of(const T& value) {
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

std::string entry_named(const std::string& name) {
  return ".entry " + name + "(.param .u64 values, .param .u32 count)\n";
}

std::string table_named(const std::string& name, const adder& module) {
  table_entry entry{};
  entry.flags = module.flags;
  entry.parameters = 2;
  entry.stack = module.stack;
  entry.symbol_bytes = 3;
  entry.sites = 1;
  using debug_print::dtype;
  const std::string wait("wait(full[stage])\0add.cu\0stage", 30);
  listed_place place{fake_site, 2, 0, place_kind::site, {}, {dtype::i32, dtype::composite}, {}};
  std::string places = bytes_of(place);
  place = {0, 9, 30, place_kind::mbarrier, {}, {dtype::i32, dtype::composite}, {}};
  places = module.has_places ? places + bytes_of(place) + wait : "";
  entry.place_bytes = static_cast<u32>(places.size());
  const std::string bytes = bytes_of(table_header{module.version, 1, 0, 0, {}}) + bytes_of(entry) +
                            "add" + bytes_of(fake_site) + places;
  std::string text = ".global .b8 " + name + "[" + std::to_string(bytes.size()) + "] = {";
  for (const char byte : bytes)
    text += std::to_string(static_cast<u8>(byte)) + ",";
  return text + "};\n";
}

} // namespace

std::string adder::code() const {
  const std::string add = "add";
  const std::string anchor = symbols::anchor;
  return entry_named(add) + entry_named(add + symbols::twin) + entry_named(add + symbols::before) +
         entry_named("plain") + ".const .b8 " + symbols::state + "[" +
         std::to_string(sizeof(module_state)) + "];\n" +
         (has_host_code ? entry_named(anchor) + table_named(anchor + symbols::table_suffix, *this)
                        : table_named(symbols::lone_table, *this));
}

module_handle adder::load() const {
  static constexpr known_site known{{fake_site, {"count\0add.cu", 12}, 2}, nullptr};
  const module_facts facts{&known, 1, nullptr, false};
  debug_print_register_v1(&facts);
  module_handle module = nullptr;
  must(cuModuleLoadData(&module, code().c_str()));
  return module;
}

function_handle function_in(module_handle module, const std::string& name) {
  function_handle function = nullptr;
  must(cuModuleGetFunction(&function, module, name.c_str()));
  return function;
}

int launch(const void* kernel, operands given, stream_handle stream, unsigned threads,
           unsigned shared_bytes) {
  return cuLaunchKernel(bit_copy<function_handle>(kernel), 1, 1, 1, threads, 1, 1, shared_bytes,
                        stream, given.list(), nullptr);
}
