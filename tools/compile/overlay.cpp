// Preloaded into GCC: opens a source's shadow in its place.
// The fortified and large-file forms of <fcntl.h> would define or rename open().
#undef _FORTIFY_SOURCE
#undef _FILE_OFFSET_BITS

#include "overlay.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <cerrno>
#include <cstdarg>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>

namespace {

// " MAIN/" once this process has opened a main file, which a compiler does before any header.
char unit[48];

bool is_precompiled_header(const char* path) {
  const char* extension = std::strrchr(path, '.');
  return extension != nullptr && std::strcmp(extension, ".gch") == 0;
}

// The descriptor of the file's shadow, as text, or null.
const char* find_shadow(const char* path) {
  const char* shadows = std::getenv(debug_print::tools::shadows_variable);
  struct stat file{};
  if (shadows == nullptr || stat(path, &file) != 0)
    return nullptr;
  const auto device = static_cast<std::uintmax_t>(file.st_dev);
  const auto inode = static_cast<std::uintmax_t>(file.st_ino);
  if (unit[0] == '\0') {
    std::snprintf(unit, sizeof unit, " %ju:%ju/", device, inode);
    if (std::strstr(shadows, unit) == nullptr) {
      unit[0] = '\0';
      return nullptr;
    }
  }
  char key[2 * sizeof unit];
  const int size = std::snprintf(key, sizeof key, "%s%ju:%ju=", unit, device, inode);
  const char* entry = std::strstr(shadows, key);
  return entry != nullptr ? entry + size : nullptr;
}

} // namespace

extern "C" __attribute__((visibility("default"))) int open(const char* path, int flags, ...) {
  mode_t mode = 0;
  if ((flags & O_CREAT) != 0 || (flags & O_TMPFILE) == O_TMPFILE) {
    std::va_list rest;
    va_start(rest, flags);
    mode = va_arg(rest, mode_t);
    va_end(rest);
  }
  if ((flags & O_ACCMODE) != O_RDONLY)
    return openat(AT_FDCWD, path, flags, mode);
  // It was made from the originals. Without it, GCC reads the header's text.
  if (unit[0] != '\0' && is_precompiled_header(path)) {
    errno = ENOENT;
    return -1;
  }
  char shadow[48];
  if (const char* descriptor = find_shadow(path)) {
    std::snprintf(shadow, sizeof shadow, "/proc/self/fd/%ld", std::strtol(descriptor, nullptr, 10));
    path = shadow;
  }
  return openat(AT_FDCWD, path, flags, mode);
}

extern "C" __attribute__((visibility("default"), alias("open"))) int open64(const char*, int, ...);
