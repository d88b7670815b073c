// All that arrives from one device context: reads its ring, and passes on records and losses.
#ifndef DEBUG_PRINT_CHANNEL_INBOX_H
#define DEBUG_PRINT_CHANNEL_INBOX_H

#include "channel/arbiter.h"
#include "channel/decode.h"
#include "channel/forms.h"
#include "channel/ring_reader.h"
#include "core/options.h"

namespace debug_print::runtime {

class recipient {
public:
  virtual ~recipient() = default;
  // The record, and its elements, last only for the call.
  virtual void deliver(record& r, form_id form) = 0;
  // Somewhere for a large record's elements to go as they arrive, or null to have them in memory.
  virtual std::shared_ptr<element_store> make_store(u64 front_bytes, u64 bytes) = 0;
  virtual void warn(std::string_view message) = 0;
  virtual void launch_ended(const finished_launch& /*launch*/) {}
  virtual void site_was_reached(u64 id) = 0;
  virtual std::string kernel_name(u32 kernel) = 0;
  // These add what the host knew at the launch.
  virtual void complete(launch_origin& /*origin*/) {}
  virtual std::string remark_on_stray(u64 /*address*/) { return {}; }
  virtual std::string remark_on_pointer(const launch_origin& /*origin*/, u64 /*address*/) {
    return {};
  }
  virtual std::string list_pointers(const launch_origin& /*origin*/) { return {}; }
};

// Not thread-safe.
class inbox {
public:
  inbox(const ring_memory& memory, int device, const option_values& options, recipient& to);

  // For when the options have changed.
  void follow(const option_values& options) {
    limit_ = options.capture_limit();
    selection_ = options.needed_elements();
  }

  // Reads a batch. Returns whether there was one.
  bool read();

  // The same; if there was none, it prints what has been held too long.
  bool pump();

  // Prints the records that wait for a lower thread's, or for the rest of their group.
  void release_held() {
    for (auto& [serial, launch] : launches_)
      launch.held.release_all();
  }

  // Reads what lies behind unfinished chunks.
  void salvage(u64 distance) { reader_.read_past_holes(distance); }

  // For when the device will send nothing more: prints all that is held, and counts what is lost.
  // With a fault's name, it also says where each unfinished launch had got to.
  void close_launches(std::string_view fault = {});

  int device() const { return device_; }
  void beat() { reader_.beat(); }
  u64 position() const { return reader_.position(); }

private:
  // A warp's records come in a row, so most look up what the one before did.
  template <class Value> class table {
  public:
    Value& operator[](u64 key) {
      if (latest_ == nullptr || latest_->first != key)
        latest_ = &*all_.try_emplace(key).first;
      return latest_->second;
    }
    auto begin() const { return all_.begin(); }
    auto end() const { return all_.end(); }

  private:
    std::unordered_map<u64, Value> all_;
    std::pair<const u64, Value>* latest_ = nullptr;
  };

  struct open_launch {
    arbiter held;
    std::optional<launch_origin> origin = {};
    table<std::vector<u32>> passes = {}; // by place and block, then thread
    table<u64> printed = {};             // by place
    std::vector<site_tally> over_limit = {};
    record_header latest = {}; // once there is an origin
  };

  void receive(arrival&& message);
  // Returns the record if it was decoded in place and delivered.
  decoder::repeated* receive_record(open_launch& launch, arrival&& message);
  void receive_bundle(open_launch& launch, const arrival& message);
  static u32 count_pass(open_launch& launch, const record_header& header);
  void end_launch(const launch_report& report);
  open_launch& launch_for(u32 serial);
  launch_origin origin_of(const launch_label& label);
  void report_fault(std::string_view fault, const open_launch& launch);
  void report_losses();

  const ring_memory& memory_;
  int device_;
  u64 limit_;
  selection selection_;
  recipient& to_;
  ring_reader reader_;
  known_forms forms_;
  decoder decoder_;
  std::map<u32, open_launch> launches_;
  u64 reported_drops_ = 0;
  bool reported_lost_report_ = false;
  bool reported_unseen_ = false;
  bool has_had_offender_ = false;
  bool reported_hole_ = false;
};

} // namespace debug_print::runtime

#endif
