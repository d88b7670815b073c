// What the portable wheel's build includes ahead of each source: the parts of Linux's interface that
// glibc 2.17 does not name. It includes nothing of glibc's, since a source may still set feature macros.
#ifndef DEBUG_PRINT_CMAKE_OLD_GLIBC_H
#define DEBUG_PRINT_CMAKE_OLD_GLIBC_H
#pragma GCC system_header

#include <asm/unistd.h>
#include <linux/types.h>

#define AT_STATX_DONT_SYNC 0x4000
#define F_OFD_GETLK 36
#define F_OFD_SETLK 37
#define F_OFD_SETLKW 38
#define MFD_CLOEXEC 1U
#define STATX_TYPE 0x1U
#define STATX_INO 0x100U

extern "C" long syscall(long, ...) noexcept;

inline int memfd_create(const char* name, unsigned flags) {
  return static_cast<int>(syscall(__NR_memfd_create, name, flags));
}

// The 256 bytes of the kernel's struct, with the fields that are read.
struct statx {
  __u8 before_mode[28];
  __u16 stx_mode;
  __u64 stx_ino;
  __u8 before_device[96];
  __u32 stx_dev_major;
  __u32 stx_dev_minor;
  __u8 rest[112];
};

inline int statx(int folder, const char* path, int flags, unsigned mask, struct statx* facts) {
#ifdef __x86_64__
  constexpr long number = 332;
#else
  constexpr long number = 291;
#endif
  return static_cast<int>(syscall(number, folder, path, flags, mask, facts));
}

#endif
