// debug-print instrument and sites: show what is injected, and what could be.
#include "add/Pattern.h"
#include "command_line/added_sites.h"
#include "compile/analysis.h"
#include "compile/toolchain.h"

#include <fmt/format.h>
#include <llvm/Support/MemoryBuffer.h>

#include <algorithm>

namespace debug_print::tools {
namespace {

arguments for_one_pass(arguments flags) {
  // Of a CUDA file's passes, the device's is shown unless the flags ask for the host's.
  if (compiles_cuda(flags) && std::ranges::count(flags, "--cuda-host-only") == 0)
    flags.insert(flags.begin(), {"--cuda-device-only", "--offload-arch=sm_80", "-nocudalib"});
  if (std::ranges::count_if(flags,
                            [](const std::string& f) { return f.find("-arch=") != f.npos; }) > 1)
    std::erase(flags, "--offload-arch=sm_80");
  std::ranges::copy(clang_cuda_flags(flags), std::back_inserter(flags));
  return flags;
}

} // namespace

int run_sites(const arguments& args) {
  const auto own_end = std::ranges::find(args, "--");
  const arguments own(args.begin(), own_end);
  if (own.empty() || own.size() > 2 || own.front().starts_with('-') || own.back().starts_with('-'))
    return fail("usage: debug-print sites FILE [PATTERN] [-- CLANG_FLAGS]");
  if (const auto file = llvm::MemoryBuffer::getFile(own[0]); !file)
    return fail(fmt::format("cannot read {}: {}", own[0], file.getError().message()));
  unsetenv(plugin::AddVariable);
  take_added_sites({"--add", own.size() > 1 ? own[1] : "*:*"});
  arguments flags(own_end == args.end() ? own_end : own_end + 1, args.end());
  flags.insert(flags.end(), {(plugin::PluginArgumentFlag + plugin::ListArgument).str(), own[0]});
  const plugin::Instrumentation result = analyse(for_one_pass(flags));
  fmt::print("{}", result.Listing);
  return result.Failed || result.Listing.empty() ? 1 : 0;
}

int run_instrument(const arguments& args) {
  if (args.empty() || args[0].starts_with('-') || (args.size() > 1 && args[1] != "--"))
    return fail("usage: debug-print instrument FILE [-- CLANG_FLAGS]");
  const std::string& path = args[0];
  const auto original = llvm::MemoryBuffer::getFile(path);
  if (!original)
    return fail(fmt::format("cannot read {}: {}", path, original.getError().message()));

  arguments flags(args.begin() + (args.size() > 1 ? 2 : 1), args.end());
  flags.push_back(path);
  const plugin::Instrumentation result = analyse(for_one_pass(flags));
  if (result.Failed)
    return 1;

  // The file itself comes first, so that its lines keep their numbers.
  const auto main = std::ranges::find(result.Files, path, &plugin::InstrumentedFile::Path);
  fmt::print("{}", main != result.Files.end() ? std::string_view(main->Text)
                                              : std::string_view((*original)->getBuffer()));
  for (const plugin::InstrumentedFile& file : result.Files)
    if (file.Path != path)
      fmt::print("// ==== {}\n{}", file.Path, file.Text);
  return 0;
}

} // namespace debug_print::tools
