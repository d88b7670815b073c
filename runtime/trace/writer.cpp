#include "trace/writer.h"

#include "core/rank.h"
#include "core/text.h"
#include "core/writing.h"
#include "trace/reserved_frame.h"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>

namespace debug_print::runtime::trace {
namespace {

constexpr size_t batch_bytes = size_t{256} << 10;
constexpr size_t piece_bytes = size_t{16} << 20; // between signs of life to waiting kernels

} // namespace

writer::writer(std::string pattern, std::function<void()> on_progress) : file_(std::move(pattern)) {
  on_progress_ = [] {}; // the caller may not be fully constructed yet
  begin();
  promise_end();
  flush();
  on_progress_ = std::move(on_progress);
}

void writer::begin() {
  if (std::exchange(begun_, true))
    return;
  author_ = {static_cast<u32>(getpid()), launcher_rank()};
  if (file_.follow_fork())
    failed_ = wrote_preamble_ = false;
  if (!failed_ && file_.for_appending() < 0)
    give_up("open", errno);
}

void writer::promise_end() {
  if (!std::exchange(owes_end_, true))
    encode_mark(buffer_, author_, frame_kind::begin);
}

void writer::end() {
  if (std::exchange(owes_end_, false))
    encode_mark(buffer_, author_, frame_kind::end);
}

void writer::add(const record& r) {
  begin();
  if (r.launch && !r.launch->kernel.empty())
    promise_end();
  if (r.store) {
    if (const int error = static_cast<reserved_frame&>(*r.store).seal(r); error != 0) {
      ++lost_records_;
      if (!failed_)
        give_up("write to", error);
    }
    return;
  }
  if (failed_) {
    ++lost_records_;
    return;
  }
  encode_parts(buffer_, author_, r);
  const std::string_view tail = encode_record(buffer_, author_, r);
  record_ends_.push_back(buffer_.size() + tail.size());
  if (!tail.empty() || buffer_.size() >= batch_bytes)
    append(tail);
}

void writer::add(const finished_launch& launch) {
  begin();
  encode_launch(buffer_, author_, launch);
  if (is_forked_)
    end();
}

void writer::add(const flight_report& report) {
  begin();
  encode_flight(buffer_, author_, report);
}

void writer::add_loss(std::string_view message) {
  begin();
  encode_loss(buffer_, author_, message);
}

std::shared_ptr<element_store> writer::reserve_frame(u64 front_bytes, u64 bytes) {
  begin();
  flush();
  const int file = failed_ ? -1 : file_.for_positioning();
  if (file < 0)
    return nullptr;
  shared_file::lock_end(file);
  std::shared_ptr<reserved_frame> result =
      reserved_frame::append(file, author_, front_bytes, bytes);
  shared_file::unlock_end(file);
  return result;
}

int writer::write_out(int file, std::string_view bytes) {
  for (size_t at = 0; at < bytes.size(); at += piece_bytes) {
    if (const int error = write_fully(file, bytes.substr(at, piece_bytes)); error != 0)
      return error;
    on_progress_();
  }
  return 0;
}

void writer::append(std::string_view tail) {
  if (!failed_ && !buffer_.empty()) {
    const int file = file_.for_appending();
    shared_file::lock_end(file);
    off_t start = lseek(file, 0, SEEK_END);
    int error = 0;
    if (!std::exchange(wrote_preamble_, true) && start <= 0) {
      error = write_out(file, preamble);
      start = preamble.size();
    }
    error = error != 0 ? error : write_out(file, buffer_);
    error = error != 0 ? error : write_out(file, tail);
    if (error != 0) {
      const off_t written = lseek(file, 0, SEEK_END) - start;
      lost_records_ += static_cast<u64>(std::ranges::count_if(
          record_ends_, [&](u64 end) { return std::cmp_greater(end, written); }));
      give_up("write to", error);
    }
    shared_file::unlock_end(file);
  }
  buffer_.clear();
  record_ends_.clear();
}

void writer::give_up(std::string_view action, int error) {
  failed_ = true;
  warn(fmt::format("cannot {} DEBUG_PRINT_TRACE={} ({}); records from here on are counted, not "
                   "stored",
                   action, file_.path(), shared_file::explain(error)));
}

void writer::finish() {
  end();
  flush();
  if (lost_records_ != 0)
    warn(fmt::format("the trace lacks {}", counted(std::exchange(lost_records_, 0), "record")));
}

void writer::continue_in_child() {
  begun_ = owes_end_ = false;
  is_forked_ = true;
  lost_records_ = 0;
  buffer_.clear();
  record_ends_.clear();
}

} // namespace debug_print::runtime::trace
