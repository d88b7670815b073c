#include "compile/analysis.h"

#include "command_line/added_sites.h"
#include "compile/process.h"
#include "compile/toolchain.h"

#include <dlfcn.h>
#include <fmt/format.h>

namespace debug_print::tools {

void* load_analysis() {
  return dlopen((install_prefix() + "/lib/debug_print/analysis.so").c_str(), RTLD_LAZY);
}

plugin::Instrumentation analyse(const arguments& clang_flags, plugin::Layout layout) {
  void* module = load_analysis();
  if (module == nullptr)
    throw std::runtime_error(
        fmt::format("cannot load the instrumenter ({}); run debug-print doctor", dlerror()));
  plugin::Instrumentation result;
  reinterpret_cast<decltype(&debug_print_analyse)>(dlsym(module, "debug_print_analyse"))(
      arguments{matching_clang(), "--driver-mode=g++"} + added_site_flags() + clang_flags,
      install_prefix() + "/include", layout, result);
  return result;
}

} // namespace debug_print::tools
