// What the fake GPU does for the runtime's own kernels: enough to send a small tensor through the ring.
#include "cuda/device/device_code.h"
#include "state.h"

#include <debug_print/detail/abi/selection.h>

#include <atomic>
#include <cstring>

namespace {

launch_plan open_plan;

template <class T> T argument(const fake::launch& work, size_t index) {
  if (work.arguments.at(index).size() != sizeof(T)) // NOLINT(bugprone-sizeof-expression)
    fake::misuse("a parameter of " + work.function->name + " has changed");
  return bit_copy<T>(work.arguments[index].front());
}

void append(std::vector<u8>& message, const void* bytes, size_t size) {
  message.insert(message.end(), static_cast<const u8*>(bytes),
                 static_cast<const u8*>(bytes) + size);
}

void pad(std::vector<u8>& message) {
  message.resize(divide_up(message.size(), sizeof(quad)) * sizeof(quad));
}

// As one chunk. The tests never fill the ring.
void send(ring& to, std::vector<u8> message) {
  pad(message);
  const auto quads = static_cast<u16>(message.size() / sizeof(quad));
  chunk_header header{};
  header.message = to.head;
  header.total_quads = header.quads = quads;
  header.launch = open_plan.label.serial;
  u8* const chunk = to.bytes + to.head;
  std::memcpy(chunk + sizeof header, message.data(), message.size());
  std::memcpy(chunk + sizeof(u64), &header.message, sizeof header - sizeof(u64));
  std::atomic_ref(*reinterpret_cast<u64*>(chunk)).store(to.salt ^ to.head);
  to.head += chunk_bytes(quads);
}

void begin(channel& ch, const launch_plan& plan, u64* counter) {
  open_plan = plan;
  open_plan.label.serial = static_cast<u32>(ch.serials++);
  if (counter != nullptr)
    open_plan.label.replay = static_cast<u32>((*counter)++);
}

void dump(channel& ch, strided_dump tensor) {
  record_header& header = tensor.header;
  header.launch = open_plan.label;
  header.sender = role::grid;
  const element_counts counts = select_elements(header, tensor.axes, selection{}, 0);
  std::vector<u8> message;
  append(message, &header, sizeof header);
  append(message, tensor.axes, header.rank * sizeof(axis));
  size_t text_bytes = 0;
  for (const u16 bytes : header.text_bytes)
    text_bytes += bytes;
  append(message, tensor.texts, text_bytes);
  pad(message);
  for (u64 i = 0; i < counts.kept; ++i) {
    u64 position = i;
    i64 offset = 0;
    for (int a = header.rank - 1; a >= 0; --a)
      offset += take_index(position, tensor.axes[a], true, a == 0) * tensor.axes[a].stride;
    const u64 address = header.address + static_cast<u64>(offset * header.item_bytes);
    if (!fake::is_readable(address, header.item_bytes)) {
      fake::fault(error::illegal_address);
      return;
    }
    append(message, bit_copy<const void*>(address), header.item_bytes);
  }
  send(ch.records, message);
}

void end(channel& ch) {
  launch_report report{};
  report.kind = record_kind::launch_end;
  report.launch = open_plan.label;
  std::vector<u8> message;
  append(message, &report, sizeof report);
  send(ch.records, message);
  std::atomic_ref(ch.records.host->horizon).store(ch.records.head);
}

} // namespace

void fake::run(const launch& work) {
  const CUmod_st& module = *work.function->module;
  if (module.context->home()->id != module.home_id)
    return; // lost with its context
  const std::string& name = work.function->name;
  if (name == "debug_print_begin")
    begin(*argument<channel*>(work, 0), argument<launch_plan>(work, 1), argument<u64*>(work, 2));
  else if (name == "debug_print_dump")
    dump(*argument<channel*>(work, 0), argument<strided_dump>(work, work.arguments.size() - 1));
  else if (name == "debug_print_end")
    end(*argument<channel*>(work, 0));
}
