// A file that the processes of one run append to. The program may close any descriptor, change its
// folder, fork or exec meanwhile: no byte lands elsewhere, and none that was written is erased.
#ifndef DEBUG_PRINT_CORE_SHARED_FILE_H
#define DEBUG_PRINT_CORE_SHARED_FILE_H

#include <sys/types.h>

#include <filesystem>
#include <optional>
#include <string>

namespace debug_print::runtime {

struct file_identity {
  dev_t device;
  ino_t inode;
  mode_t type;

  static std::optional<file_identity> of(int descriptor);
  static std::optional<file_identity> of(const std::string& path);
  bool operator==(const file_identity&) const = default;
};

// A descriptor of the runtime's own. It has a high number, so that the program's files get the
// numbers that they would get without us.
class private_descriptor {
public:
  private_descriptor() = default;
  ~private_descriptor() { reset(); }
  private_descriptor(const private_descriptor&) = delete;
  private_descriptor& operator=(const private_descriptor&) = delete;

  // Takes over what open() returned.
  void reset(int opened = -1);

  // -1 once the program has closed it, even if the number is in use again.
  int get() const;

private:
  int number_ = -1;
  int flags_ = 0;
  std::optional<file_identity> file_;
};

// Not thread-safe.
class shared_file {
public:
  // See expand_path(). A relative path stays relative to the folder that is current now.
  explicit shared_file(std::string pattern);
  ~shared_file() { leave(); }
  shared_file(const shared_file&) = delete;
  shared_file& operator=(const shared_file&) = delete;

  const std::string& path() const { return path_; }

  // A descriptor in append mode, or -1 with errno set. The first call empties an earlier run's file.
  int for_appending();

  // The same for pread() and pwrite(), if it is a regular file.
  int for_positioning();

  // Excludes the other processes that call it.
  static void lock_end(int descriptor);
  static void unlock_end(int descriptor);

  // After a fork, %p means another file. Returns whether it does.
  bool follow_fork();

  static std::string explain(int error);

private:
  void open_first();
  void open_again();
  void stay_present(int descriptor);
  void leave();

  std::string pattern_;
  std::string path_;
  std::filesystem::path folder_;
  std::optional<file_identity> file_; // once it has been opened
  private_descriptor appending_;
  private_descriptor positioning_;
  private_descriptor bequest_; // survives exec, and tells the next program that the run goes on
  void* mapping_ = nullptr;    // keeps the lock of presence, whatever is closed
};

} // namespace debug_print::runtime

#endif
