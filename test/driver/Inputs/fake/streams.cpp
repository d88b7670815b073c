// Streams, events and captures.
#include "state.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdio>

namespace {

std::vector<std::function<void()>> queue;
std::vector<stream_handle> capturing;
std::map<event_handle, graph_handle> captured_events;
int sticky_error = cu::success;
bool is_held = false;
bool logs = false;

stream_handle or_own(stream_handle stream) {
  return stream != nullptr ? stream : bit_copy<stream_handle>(cu::stream_per_thread);
}

// Null for the legacy stream.
stream_handle resolve(stream_handle stream) {
  if (bit_copy<u64>(stream) <= cu::stream_legacy)
    return nullptr;
  if (bit_copy<u64>(stream) == cu::stream_per_thread) {
    thread_local auto* own = new CUstream_st;
    return own;
  }
  stream->check("a stream");
  return stream;
}

std::string name_of(stream_handle stream) {
  if (stream == nullptr)
    return "the legacy stream";
  return stream->number == 0 ? "the thread's stream" : fmt::format("stream {}", stream->number);
}

// For a call that CUDA forbids during a capture.
int break_captures() {
  for (stream_handle stream : capturing)
    stream->capture->is_invalidated = true;
  return capturing.empty() ? cu::success : error::capture_unsupported;
}

} // namespace

void fake::enqueue(std::function<void()> work) { queue.push_back(std::move(work)); }

void fake::fault(int status) { sticky_error = status; }

void fake::forget_work() {
  queue.clear();
  sticky_error = cu::success;
}

int fake::finish_work() {
  for (const std::function<void()>& work : std::exchange(queue, {}))
    if (sticky_error == cu::success)
      work();
  return sticky_error;
}

int fake::submit(const kernel_node& given, stream_handle stream, std::string_view notes) {
  const launch work = make_launch(given);
  stream = resolve(stream);
  context_handle context = stream != nullptr ? stream->context : current();
  if (context == nullptr || context->home() != work.function->module->context->home())
    return error::invalid_handle;
  const auto [x, y, z] = work.block;
  graph_handle graph = stream != nullptr ? stream->capture : nullptr;
  const auto refuse = [&](int status) {
    if (graph != nullptr)
      graph->is_invalidated = true;
    return status;
  };
  if (std::cmp_greater(x * y * z, work.function->attributes.at(cu::max_threads_per_block)))
    return refuse(error::out_of_resources);
  if (std::cmp_greater(work.shared_bytes,
                       work.function->attributes.at(cu::max_dynamic_shared_bytes)))
    return refuse(error::invalid_value);
  if (logs)
    std::puts(fmt::format("fake: {} {} on {}{}", graph != nullptr ? "captured" : "launched",
                          work.function->name, name_of(stream), notes)
                  .c_str());
  if (graph == nullptr) {
    enqueue([work] { run(work); });
    if (work.function->name == "debug_print_dump" || work.function->name == "debug_print_check")
      enqueue([work] { end_dump(work); });
    return sticky_error;
  }
  add_node(graph, work);
  return cu::success;
}

void fake_queue_fault(int status) {
  // Ahead of the last marker, or of a dump's last step, as a kernel's own fault is.
  queue.insert(queue.end() - (queue.empty() ? 0 : 1), [status] { fake::fault(status); });
}

void fake_hold_work(bool held) { is_held = held; }
void fake_log_launches(bool on) { logs = on; }

int cuStreamCreate(stream_handle* stream, unsigned flags) {
  static int count = 0;
  *stream = new CUstream_st;
  // The tests' own streams are the blocking ones.
  (*stream)->number = flags == 0 ? ++count : -1;
  return cu::success;
}

int cuStreamDestroy_v2(stream_handle stream) {
  std::erase(capturing, resolve(stream));
  stream->has_ended = true;
  return cu::success;
}

int cuStreamGetCtx_v2(stream_handle stream, context_handle* context, void** green) {
  stream = resolve(stream);
  if ((stream == nullptr || stream->capture != nullptr) && break_captures() != cu::success)
    return error::capture_unsupported;
  context_handle own = stream != nullptr ? stream->context : fake::current();
  *context = own->home();
  *green = own->parent != nullptr ? own : nullptr;
  return cu::success;
}

int cuStreamGetId(stream_handle stream, unsigned long long* id) {
  stream = resolve(stream);
  *id = stream != nullptr ? bit_copy<u64>(stream) : bit_copy<u64>(fake::current());
  return cu::success;
}

int cuEventCreate(event_handle* event, unsigned /*flags*/) {
  *event = new CUevent_st;
  return cu::success;
}

int cuEventRecord(event_handle event, stream_handle stream) {
  event->check("an event");
  captured_events[event] = resolve(stream) != nullptr ? resolve(stream)->capture : nullptr;
  return cu::success;
}

int cuEventQuery(event_handle /*event*/) { return is_held ? cu::not_ready : fake::finish_work(); }
int cuStreamQuery(stream_handle /*stream*/) { return cuEventQuery(nullptr); }

int cuStreamSynchronize(stream_handle stream) {
  // The runtime's own streams hold only copies, which are made at once.
  return resolve(stream) != nullptr && resolve(stream)->number < 0 ? sticky_error
                                                                   : fake::finish_work();
}

int cuStreamWaitEvent(stream_handle stream, event_handle event, unsigned /*flags*/) {
  event->check("an event");
  if (graph_handle graph = captured_events[event]) {
    resolve(stream)->capture = graph;
    capturing.push_back(resolve(stream));
  }
  return cu::success;
}

int cuCtxRecordEvent(context_handle context, event_handle event) {
  event->check("an event");
  return context == event->context ? break_captures() : error::invalid_handle;
}

int cuCtxWaitEvent(context_handle context, event_handle event) {
  return cuCtxRecordEvent(context, event);
}

int cuThreadExchangeStreamCaptureMode(int* mode) {
  thread_local int own = 0;
  std::swap(own, *mode);
  return cu::success;
}

int cuStreamBeginCaptureToGraph(stream_handle stream, graph_handle graph, const void* /*after*/,
                                const void* /*edges*/, size_t /*count*/, int /*mode*/) {
  if (resolve(stream) == nullptr)
    return error::capture_unsupported;
  resolve(stream)->capture = graph != nullptr ? graph : new CUgraph_st;
  capturing.push_back(resolve(stream));
  return cu::success;
}

int cuStreamBeginCapture_v2(stream_handle stream, int mode) {
  return cuStreamBeginCaptureToGraph(stream, nullptr, nullptr, nullptr, 0, mode);
}

int cuStreamBeginCapture_v2_ptsz(stream_handle stream, int mode) {
  return cuStreamBeginCapture_v2(or_own(stream), mode);
}

int cuStreamEndCapture(stream_handle stream, graph_handle* graph) {
  *graph = resolve(stream)->capture;
  std::erase_if(capturing, [&](stream_handle member) {
    return member->capture == *graph && std::exchange(member->capture, nullptr) != nullptr;
  });
  return (*graph)->is_invalidated ? error::capture_invalidated : cu::success;
}

int cuStreamEndCapture_ptsz(stream_handle stream, graph_handle* graph) {
  return cuStreamEndCapture(or_own(stream), graph);
}

int cuStreamGetCaptureInfo_v2(stream_handle stream, int* status, u64* id, graph_handle* graph,
                              void* /*dependencies*/, size_t* /*count*/) {
  graph_handle capture = resolve(stream) != nullptr ? resolve(stream)->capture : nullptr;
  *status = capture != nullptr ? cu::capture_active : 0;
  if (id != nullptr)
    *id = bit_copy<u64>(capture);
  if (graph != nullptr)
    *graph = capture;
  return cu::success;
}
