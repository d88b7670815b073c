#include "trace/writer.h"

#include "core/rank.h"
#include "core/text.h"
#include "core/writing.h"
#include "trace/reserved_frame.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <fstream>
#include <system_error>

namespace debug_print::runtime::trace {
namespace {

constexpr size_t batch_bytes = size_t{256} << 10;
constexpr size_t piece_bytes = size_t{16} << 20; // between signs of life to waiting kernels

// Two bytes of the file serve as locks. Each process shares the first while it lives, and a forked
// child inherits that. The second is held during an append, and is not inherited.
constexpr off_t presence_byte = 0;
constexpr off_t append_byte = 1;

bool set_lock(int file, int command, short type, off_t byte) {
  struct flock region{};
  region.l_type = type;
  region.l_start = byte;
  region.l_len = 1;
  int result = 0;
  do
    result = fcntl(file, command, &region);
  while (result != 0 && errno == EINTR);
  return result == 0 || (errno != EAGAIN && errno != EACCES); // some file systems have no locks
}

double seconds_in(const timespec& time) {
  return static_cast<double>(time.tv_sec) + (static_cast<double>(time.tv_nsec) / 1e9);
}

double seconds_on(clockid_t clock) {
  timespec now{};
  clock_gettime(clock, &now);
  return seconds_in(now);
}

// The start is known to a clock tick, and the doubt counts against the file.
bool was_written_since_process_start(int file) {
  std::string status;
  std::getline(std::ifstream("/proc/self/stat"), status, '\0');
  constexpr size_t start_field = 19; // among those after the command's name
  const std::vector<std::string_view> fields =
      split(trim(std::string_view(status).substr(status.rfind(')') + 1)), ' ');
  struct stat facts{};
  // Some sandboxes give every process a start of zero.
  if (fields.size() <= start_field || fields[start_field] == "0" || fstat(file, &facts) != 0)
    return false;
  const double start = (to_number<double>(fields[start_field]).value_or(HUGE_VAL) + 1) /
                       static_cast<double>(sysconf(_SC_CLK_TCK));
  const double file_age = seconds_on(CLOCK_REALTIME) - seconds_in(facts.st_mtim);
  return 0 <= file_age && file_age < seconds_on(CLOCK_BOOTTIME) - start;
}

// Empties the file only if it is from before this process, and no other is writing to it.
int open_shared(const std::string& path) {
  // A shared lock needs a readable file; a pipe that we could read would never report its end.
  struct stat facts{};
  if (stat(path.c_str(), &facts) == 0 && !S_ISREG(facts.st_mode))
    return open(path.c_str(), O_WRONLY | O_CLOEXEC);
  const int file = open(path.c_str(), O_RDWR | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
  if (file < 0)
    return file;
  if (set_lock(file, F_OFD_SETLK, F_WRLCK, presence_byte) && !was_written_since_process_start(file))
    std::ignore = ftruncate(file, 0);
  set_lock(file, F_OFD_SETLKW, F_RDLCK, presence_byte);
  return file;
}

} // namespace

writer::writer(std::string pattern, std::function<void()> on_progress)
    : pattern_(std::move(pattern)) {
  on_progress_ = [] {}; // the caller may not be fully constructed yet
  begin();
  flush();
  on_progress_ = std::move(on_progress);
}

void writer::begin() {
  if (std::exchange(begun_, true))
    return;
  author_ = {static_cast<u32>(getpid()), launcher_rank()};
  if (const std::string path = expand_path(pattern_); path != path_) {
    if (file_ >= 0)
      close(file_);
    if (positioned_file_ >= 0)
      close(std::exchange(positioned_file_, -1));
    path_ = path;
    failed_ = wrote_preamble_ = false;
    file_ = open_shared(path_);
    if (file_ < 0)
      give_up("open", errno);
  }
  encode_mark(buffer_, author_, frame_kind::begin);
}

void writer::add(const record& r) {
  begin();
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
  const std::string_view tail = encode_record(buffer_, author_, r);
  record_ends_.push_back(buffer_.size() + tail.size());
  if (!tail.empty() || buffer_.size() >= batch_bytes)
    append(tail);
}

void writer::add(const finished_launch& launch) {
  begin();
  encode_launch(buffer_, author_, launch);
}

void writer::add_loss(std::string_view message) {
  begin();
  encode_loss(buffer_, author_, message);
}

std::shared_ptr<element_store> writer::reserve_frame(u64 front_bytes, u64 bytes) {
  begin();
  flush();
  struct stat facts{};
  if (failed_ || fstat(file_, &facts) != 0 || !S_ISREG(facts.st_mode))
    return nullptr;
  if (positioned_file_ < 0)
    positioned_file_ = open(fmt::format("/proc/self/fd/{}", file_).c_str(), O_RDWR | O_CLOEXEC);
  set_lock(file_, F_SETLKW, F_WRLCK, append_byte);
  std::shared_ptr<reserved_frame> result =
      reserved_frame::append(positioned_file_, author_, front_bytes, bytes);
  set_lock(file_, F_SETLK, F_UNLCK, append_byte);
  return result;
}

int writer::write_out(std::string_view bytes) {
  for (size_t at = 0; at < bytes.size(); at += piece_bytes) {
    if (const int error = write_fully(file_, bytes.substr(at, piece_bytes)); error != 0)
      return error;
    on_progress_();
  }
  return 0;
}

void writer::append(std::string_view tail) {
  if (!failed_ && !buffer_.empty()) {
    set_lock(file_, F_SETLKW, F_WRLCK, append_byte);
    off_t start = lseek(file_, 0, SEEK_END);
    int error = 0;
    if (!std::exchange(wrote_preamble_, true) && start <= 0) {
      error = write_out(preamble);
      start = preamble.size();
    }
    error = error != 0 ? error : write_out(buffer_);
    error = error != 0 ? error : write_out(tail);
    if (error != 0) {
      const off_t written = lseek(file_, 0, SEEK_END) - start;
      lost_records_ += static_cast<u64>(std::ranges::count_if(
          record_ends_, [&](u64 end) { return std::cmp_greater(end, written); }));
      give_up("write to", error);
    }
    set_lock(file_, F_SETLK, F_UNLCK, append_byte);
  }
  buffer_.clear();
  record_ends_.clear();
}

void writer::give_up(std::string_view action, int error) {
  failed_ = true;
  warn(fmt::format("cannot {} DEBUG_PRINT_TRACE={} ({}); records from here on are counted, not "
                   "stored",
                   action, path_, std::generic_category().message(error)));
}

void writer::finish() {
  if (begun_)
    encode_mark(buffer_, author_, frame_kind::end);
  flush();
  if (lost_records_ != 0)
    warn(fmt::format("{} records are missing from the trace", std::exchange(lost_records_, 0)));
}

void writer::continue_in_child() {
  begun_ = false;
  lost_records_ = 0;
  buffer_.clear();
  record_ends_.clear();
}

} // namespace debug_print::runtime::trace
