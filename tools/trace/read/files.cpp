#include "trace/read/files.h"

#include "base/commands.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <condition_variable>
#include <csignal>
#include <filesystem>
#include <thread>

namespace debug_print::tools {
namespace {

using namespace std::chrono_literals;

constexpr size_t max_heap_bytes = size_t{1} << 20;
constexpr size_t max_unswept_bytes = size_t{16} << 20;

// Only the process's view of the pages is dropped, so code that reads or writes the mapping need
// not know: a page that it touches again comes back from the page cache.
class mapping {
public:
  mapping(void* start, size_t size) : start_(start), size_(size) {
    if (size > max_unswept_bytes)
      sweeper_ = std::jthread([this](const std::stop_token& stop) { sweep(stop); });
  }
  ~mapping() {
    sweeper_ = {};
    munmap(start_, size_);
  }
  mapping(const mapping&) = delete;
  mapping& operator=(const mapping&) = delete;

private:
  void sweep(const std::stop_token& stop) {
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any alarm;
    while (!alarm.wait_for(lock, stop, 10ms, [&] { return stop.stop_requested(); }))
      madvise(start_, size_, MADV_DONTNEED);
  }

  void* start_;
  size_t size_;
  std::jthread sweeper_;
};

// Running the program again empties its trace, even while we read it.
void report_shrunken_file(int /*signal*/) {
  constexpr std::string_view message =
      "debug-print: a file shrank while it was being read; a new run empties its trace\n";
  std::ignore = write(STDERR_FILENO, message.data(), message.size());
  _exit(trouble);
}

mapped_bytes map_whole(std::FILE* file, int protection, std::string_view path) {
  struct stat facts{};
  if (std::fflush(file) != 0 || fstat(fileno(file), &facts) != 0)
    refuse_with_errno("use", path);
  const auto size = static_cast<size_t>(facts.st_size);
  if (size == 0)
    return allocate_bytes(0);
  std::ignore = std::signal(SIGBUS, report_shrunken_file);
  void* start = mmap(nullptr, size, protection, MAP_SHARED, fileno(file), 0);
  if (start == MAP_FAILED)
    refuse_with_errno("map", path);
  return {{static_cast<u8*>(start), size}, std::make_shared<mapping>(start, size), true};
}

constexpr std::string_view scratch_name = "a scratch file in TMPDIR";

file_handle open_scratch() {
  std::string path = std::filesystem::temp_directory_path() / "debug-print-XXXXXX";
  const int descriptor = mkstemp(path.data());
  if (descriptor < 0)
    refuse_with_errno("create", scratch_name);
  unlink(path.c_str());
  return file_handle(fdopen(descriptor, "w+"));
}

void write_all(std::FILE* file, std::string_view bytes, std::string_view path) {
  if (!bytes.empty() && std::fwrite(bytes.data(), bytes.size(), 1, file) != 1)
    refuse_with_errno("write to", path);
}

} // namespace

void mapped_bytes::release_pages() const {
  if (is_file)
    madvise(view.data(), view.size(), MADV_DONTNEED);
}

mapped_bytes map_file(const std::string& path) {
  const file_handle file(std::fopen(path.c_str(), "re"));
  if (!file)
    refuse_with_errno("open", path);
  if (std::filesystem::is_regular_file(path))
    return map_whole(file.get(), PROT_READ, path);
  if (!std::filesystem::is_fifo(path))
    refuse(fmt::format("{} is not a file", path));
  scratch_file copy;
  std::string piece(max_heap_bytes, '\0');
  while (std::feof(file.get()) == 0) {
    const size_t size = std::fread(piece.data(), 1, piece.size(), file.get());
    if (std::ferror(file.get()) != 0)
      refuse_with_errno("read", path);
    copy.write({piece.data(), size});
  }
  return copy.map();
}

mapped_bytes allocate_bytes(u64 size) {
  if (size <= max_unswept_bytes) {
    const auto bytes = std::make_shared<std::vector<u8>>(size);
    return {*bytes, bytes};
  }
  const file_handle file = open_scratch();
  errno = posix_fallocate(fileno(file.get()), 0, static_cast<off_t>(size));
  if (errno != 0)
    refuse_with_errno("make room in", scratch_name);
  return map_whole(file.get(), PROT_READ | PROT_WRITE, scratch_name);
}

void scratch_file::write(std::string_view bytes) {
  pending_ += bytes;
  if (pending_.size() < max_heap_bytes)
    return;
  if (!file_)
    file_ = open_scratch();
  write_all(file_.get(), pending_, scratch_name);
  pending_.clear();
}

mapped_bytes scratch_file::map() {
  if (file_) {
    write_all(file_.get(), std::exchange(pending_, {}), scratch_name);
    return map_whole(file_.get(), PROT_READ | PROT_WRITE, scratch_name);
  }
  mapped_bytes bytes = allocate_bytes(pending_.size());
  std::ranges::copy(pending_, bytes.view.begin());
  return bytes;
}

output_file::output_file(std::string path, std::span<const std::string> inputs)
    : path_(std::move(path)) {
  for (const std::string& input : inputs)
    if (std::error_code absent_file; std::filesystem::equivalent(path_, input, absent_file))
      refuse(fmt::format("{} is both an input and the output", path_));
  file_.reset(std::fopen(path_.c_str(), "we"));
  if (!file_)
    refuse_with_errno("create", path_);
}

output_file::~output_file() {
  std::error_code ignored;
  if (!committed_ && is_regular_file(std::filesystem::symlink_status(path_, ignored)))
    std::filesystem::remove(path_, ignored);
}

void output_file::write(std::string_view bytes) {
  write_all(file_.get(), bytes, path_);
  size_ += bytes.size();
}

void output_file::commit() {
  if (std::fclose(file_.release()) != 0)
    refuse_with_errno("write to", path_);
  committed_ = true;
}

} // namespace debug_print::tools
