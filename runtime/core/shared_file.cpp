#include "core/shared_file.h"

#include "core/rank.h"
#include "core/text.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <fstream>
#include <system_error>
#include <utility>

namespace debug_print::runtime {
namespace {

// Two bytes of the file serve as locks. Each process shares the first while it lives, and a forked
// child inherits that. The second is held during an append, and is not inherited.
constexpr off_t presence_byte = 0;
constexpr off_t append_byte = 1;

constexpr int open_flags = O_APPEND | O_CLOEXEC | O_NOCTTY;

// Just below the usual limit: the kernel's table grows to the highest number in use.
int first_private_number() {
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  return std::max(static_cast<int>(std::min<rlim_t>(limit.rlim_cur, 1024)) - 32, 3);
}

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

// The descriptor that an earlier program of this run left us for the file, or -1.
int find_bequest(const file_identity& file) {
  std::error_code error;
  for (std::filesystem::directory_iterator entry("/proc/self/fd", error), end;
       !error && entry != end; entry.increment(error)) {
    const int number = to_number<int>(entry->path().filename().native()).value_or(-1);
    const int flags = fcntl(number, F_GETFL);
    if (flags >= 0 && (flags & O_PATH) != 0 && file_identity::of(number) == file)
      return number;
  }
  return -1;
}

int open_same_file(int descriptor, int flags) {
  return open(fmt::format("/proc/self/fd/{}", descriptor).c_str(), flags | O_CLOEXEC);
}

file_identity identity_in(const struct stat& facts) {
  return {facts.st_dev, facts.st_ino, facts.st_mode & S_IFMT};
}

} // namespace

// fstat() asks for the times too, for which NFS writes the file out, and others slow the next write.
std::optional<file_identity> file_identity::of(int descriptor) {
  struct statx few{};
  if (statx(descriptor, "", AT_EMPTY_PATH | AT_STATX_DONT_SYNC, STATX_TYPE | STATX_INO, &few) == 0)
    return file_identity{makedev(few.stx_dev_major, few.stx_dev_minor), few.stx_ino,
                         static_cast<mode_t>(few.stx_mode & S_IFMT)};
  struct stat facts{};
  return fstat(descriptor, &facts) == 0 ? std::optional(identity_in(facts)) : std::nullopt;
}

std::optional<file_identity> file_identity::of(const std::string& path) {
  struct stat facts{};
  return stat(path.c_str(), &facts) == 0 ? std::optional(identity_in(facts)) : std::nullopt;
}

void private_descriptor::reset(int opened) {
  const int error = errno;
  if (const int old = get(); old >= 0 && old != opened)
    close(old);
  number_ = opened;
  if (opened >= 0) {
    const int first = first_private_number();
    if (const int moved = opened < first ? fcntl(opened, F_DUPFD_CLOEXEC, first) : -1; moved >= 0)
      close(std::exchange(number_, moved));
    flags_ = fcntl(number_, F_GETFL);
    file_ = file_identity::of(number_);
  }
  errno = error;
}

// The flags tell our descriptors of one file apart.
int private_descriptor::get() const {
  return number_ >= 0 && file_identity::of(number_) == file_ && fcntl(number_, F_GETFL) == flags_
             ? number_
             : -1;
}

shared_file::shared_file(std::string pattern)
    : pattern_(std::move(pattern)), path_(expand_path(pattern_)) {
  std::error_code deleted;
  folder_ = std::filesystem::current_path(deleted);
}

int shared_file::for_appending() {
  if (const int descriptor = appending_.get(); descriptor >= 0)
    return descriptor;
  if (file_)
    open_again();
  else
    open_first();
  return appending_.get();
}

int shared_file::for_positioning() {
  const int appending = for_appending();
  if (appending >= 0 && S_ISREG(file_->type) && positioning_.get() < 0)
    positioning_.reset(open_same_file(appending, O_RDWR));
  return positioning_.get();
}

void shared_file::open_first() {
  const std::string path = folder_ / path_;
  // A shared lock needs a readable file; a pipe that we could read would never report its end.
  const std::optional<file_identity> found = file_identity::of(path);
  const int access = found && !S_ISREG(found->type) ? O_WRONLY : O_RDWR | O_CREAT;
  appending_.reset(open(path.c_str(), access | open_flags, 0666));
  const int descriptor = appending_.get();
  if (descriptor < 0)
    return;
  file_ = file_identity::of(descriptor);
  if (!S_ISREG(file_->type))
    return;
  bequest_.reset(find_bequest(*file_));
  if (bequest_.get() < 0 && set_lock(descriptor, F_OFD_SETLK, F_WRLCK, presence_byte) &&
      !was_written_since_process_start(descriptor))
    std::ignore = ftruncate(descriptor, 0);
  stay_present(descriptor);
}

// By now the path may lead to a file of the program's, and a pipe may have lost its reader.
void shared_file::open_again() {
  const std::string path = folder_ / path_;
  const int access = S_ISREG(file_->type) ? O_RDWR : O_WRONLY | O_NONBLOCK;
  appending_.reset(file_identity::of(path) == file_ ? open(path.c_str(), access | open_flags) : -1);
  const int descriptor = appending_.get();
  if (descriptor < 0)
    errno = EBADF;
  else if (S_ISREG(file_->type))
    stay_present(descriptor);
}

void shared_file::stay_present(int descriptor) {
  set_lock(descriptor, F_OFD_SETLKW, F_RDLCK, presence_byte);
  if (mapping_ == nullptr)
    if (void* mapped = mmap(nullptr, 1, PROT_NONE, MAP_PRIVATE, descriptor, 0);
        mapped != MAP_FAILED)
      mapping_ = mapped;
  if (bequest_.get() < 0)
    bequest_.reset(open_same_file(descriptor, O_PATH));
  fcntl(bequest_.get(), F_SETFD, 0);
}

void shared_file::leave() {
  appending_.reset();
  positioning_.reset();
  bequest_.reset();
  if (mapping_ != nullptr)
    munmap(std::exchange(mapping_, nullptr), 1);
  file_.reset();
}

void shared_file::lock_end(int descriptor) { set_lock(descriptor, F_SETLKW, F_WRLCK, append_byte); }

void shared_file::unlock_end(int descriptor) {
  set_lock(descriptor, F_SETLK, F_UNLCK, append_byte);
}

bool shared_file::follow_fork() {
  std::string path = expand_path(pattern_);
  if (path == path_)
    return false;
  path_ = std::move(path);
  leave();
  return true;
}

std::string shared_file::explain(int error) {
  return error == EBADF ? "the program has closed it" : std::generic_category().message(error);
}

} // namespace debug_print::runtime
