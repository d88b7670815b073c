// libDebugPrint.so: checks which Clang has loaded it, and then opens the plugin itself.
//
// It refers to no symbol of Clang's, or the wrong Clang would fail, or crash, before the check.
#include "clang/Basic/Version.inc"

#include <dlfcn.h>

#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <string>

namespace debug_print::plugin {
namespace {

[[noreturn]] void stop(const std::string &Message) {
  std::fprintf(stderr, "error: %s\n", Message.c_str());
  // The process is inside dlopen, where running its exit handlers is not safe.
  std::_Exit(1);
}

// Zero if the process does not tell.
unsigned long runningClangMajor() {
  if (void *FullVersion = dlsym(RTLD_DEFAULT, "_ZN5clang19getClangFullVersionB5cxx11Ev")) {
    const std::string Text = reinterpret_cast<std::string (*)()>(FullVersion)();
    const std::string Prefix = "clang version ";
    if (const size_t At = Text.find(Prefix); At != std::string::npos)
      return std::strtoul(Text.c_str() + At + Prefix.size(), nullptr, 10);
  }
  unsigned Major = 0;
  if (void *Version = dlsym(RTLD_DEFAULT, "LLVMGetVersion"))
    reinterpret_cast<void (*)(unsigned *, unsigned *, unsigned *)>(Version)(&Major, nullptr,
                                                                            nullptr);
  return Major;
}

__attribute__((constructor)) void load() {
  const std::string Built = std::to_string(CLANG_VERSION_MAJOR);
  const unsigned long Running = runningClangMajor();
  if (Running != 0 && Running != CLANG_VERSION_MAJOR)
    stop("the debug_print plugin was built for Clang " + Built + ", and this is Clang " +
         std::to_string(Running) + "; compile with 'debug-print clang++', which runs Clang " +
         Built);

  Dl_info Self;
  dladdr(reinterpret_cast<void *>(&load), &Self);
  std::error_code Ignored;
  const std::filesystem::path Module =
      std::filesystem::canonical(Self.dli_fname, Ignored).parent_path() / "debug_print/plugin.so";
  if (dlopen(Module.c_str(), RTLD_NOW) == nullptr)
    stop("cannot load the debug_print plugin, which was built for Clang " + Built + ": " +
         dlerror() + "; run 'debug-print doctor'");
}

} // namespace
} // namespace debug_print::plugin
