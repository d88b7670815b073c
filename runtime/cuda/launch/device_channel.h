// The channel of one CUDA context, which is set up when that context first needs it.
#ifndef DEBUG_PRINT_CUDA_LAUNCH_DEVICE_CHANNEL_H
#define DEBUG_PRINT_CUDA_LAUNCH_DEVICE_CHANNEL_H

#include "cuda/device/check_code.h"
#include "cuda/device/device_code.h"
#include "cuda/driver/driver.h"
#include "cuda/launch/checks.h"
#include "cuda/launch/crumb_memory.h"
#include "process/session.h"

namespace debug_print::runtime::cuda {

// Unique for the life of the process, as handles are not. None if no usable context is current.
std::optional<u64> current_context_id();

class device_channel {
public:
  // The current context's channel. Throws if it cannot be set up.
  static std::shared_ptr<device_channel> current(session& s);

  // Null if the context has none.
  static std::shared_ptr<device_channel> find(u64 context_id);

  // Those of this process; a forked child has none.
  static std::vector<std::shared_ptr<device_channel>> all();

  // Prints what is left, and drops the channel, after its context has ended.
  static void close(session& s, u64 context_id);

  explicit device_channel(session& s);

  // Points a module's module_state at this channel.
  void bind(u64 module_variable, bool has_sites_in_place);

  // Gives the device the session's options anew: between the context's work if `in_turn`, and else
  // at once. No capture may be under way.
  void follow_options(bool in_turn);

  // Copies device memory without waiting for the program's work.
  std::vector<u8> read(u64 address, size_t size);
  void copy_in(u64 to, const void* from, size_t size);

  // Ahead of a launch whose sites may ask about memory. While a launch blocks, so does this question.
  void note_heap();

  // Runs `launch`, which makes the kernel's launch and those around it, between the markers.
  void announce(stream_handle stream, launch_plan& plan, const std::function<void()>& launch);

  // Dumps the parameters that the launch's kernel `before` has described.
  int launch_scan(stream_handle stream, const launch_plan& plan, moment when);

  // A launch that does nothing, to take the place of a graph node that is no longer wanted.
  kernel_node idle_launch();

  void launch_dump(stream_handle stream, strided_dump& dump, u32 blocks);

  void launch_check(stream_handle stream, check_job& job, u32 blocks);

  // Runs `enqueue` on a stream that follows all the context's work, and precedes all that is to
  // come. No capture may be under way.
  void between_all_streams(const std::function<void(stream_handle)>& enqueue);

  // Waits for a stream, or for all of them, unless its work seems to hang. False if it did not.
  bool wait_patiently(std::optional<stream_handle> stream, std::string_view occasion);

  u64 address() const { return state_; }
  u32 multiprocessors() const { return static_cast<u32>(multiprocessors_); }
  bool is_begin_kernel(const void* function) const { return function == begin_; }
  bool is_end_kernel(const void* function) const { return function == end_; }
  bool is_check_kernel(const void* function) const {
    return function != nullptr && function == check_;
  }

private:
  module_handle load(const char* code) const;
  u64 new_zeros(size_t bytes); // in device memory; a multiple of eight
  u64 words_of(stream_handle stream);
  bool has_failed(int status); // if so, it prints what is left

  session& session_;
  int device_ = 0;
  int multiprocessors_ = 0;
  bool overlaps_launches_ = false; // the device has programmatic dependent launch
  context_handle context_;
  std::optional<u64> context_id_;
  std::shared_ptr<ring_memory> ring_;
  std::shared_ptr<std::atomic<size_t>> heap_bytes_ = std::make_shared<std::atomic<size_t>>(0);
  std::shared_ptr<crumb_memory> crumbs_; // null unless launches are followed
  u64 state_ = 0;                        // the channel, in device memory
  stream_handle setup_stream_ = nullptr;
  stream_handle dump_stream_ = nullptr;
  event_handle order_event_ = nullptr;
  event_handle wait_event_ = nullptr;
  function_handle begin_ = nullptr;
  function_handle short_begin_ = nullptr;
  function_handle end_ = nullptr;
  function_handle dump_ = nullptr;
  function_handle scan_ = nullptr;
  function_handle idle_ = nullptr;
  std::atomic<function_handle> check_ = nullptr; // loaded at its first use

  std::recursive_mutex launch_mutex_; // keeps each kernel's grid id next to its marker's
  std::mutex wait_mutex_;

  // Under launch_mutex_.
  u64 next_zeros_ = 0;
  u64 zeros_end_ = 0;
  std::map<u64, u64> stream_words_; // by the streams' ids
  u32 unannounced_dumps_ = 0;
  u64 checks_ = 0;
  u64 check_claim_ = 0;
  std::optional<captured_check> latest_check_;
};

} // namespace debug_print::runtime::cuda

#endif
