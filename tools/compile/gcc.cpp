// debug-print g++: runs GCC on shadows of the annotated files. Each of nvcc's passes comes here too.
#include "command_line/added_sites.h"
#include "compile/analysis.h"
#include "compile/gcc_view.h"
#include "compile/launchers.h"
#include "compile/overlay.h"
#include "compile/preprocessed.h"
#include "compile/process.h"
#include "compile/toolchain.h"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Path.h>
#include <unistd.h>

#include <algorithm>
#include <future>

namespace debug_print::tools {
namespace {

using llvm::StringRef;

std::string preamble_path() {
  return install_prefix() + "/include/debug_print/detail/inject/preamble.h";
}

// nvcc writes these itself, from text that is already instrumented or is not the user's.
bool is_written_by_nvcc(StringRef path) {
  const StringRef name = llvm::sys::path::filename(path);
  return name.starts_with("tmpxft_") || name.ends_with(".cudafe1.cpp") || name == "link.stub";
}

outcome preprocess(const gcc_command& command, const std::string& source, const arguments& extra) {
  return run_captured(arguments{command.compiler} + command.flags + command.forced_includes +
                      extra + arguments{"-w", "-E", "-x", "c++", source});
}

bool defines_annotation(const gcc_command& command) {
  return llvm::any_of(command.definitions, [](StringRef text) {
    return text.contains("[[") && text.contains("debug_print");
  });
}

bool may_be_annotated(const gcc_command& command, const std::string& source) {
  if (defines_annotation(command) || !added_sites().empty() || mentions_debug_print(source))
    return true;
  const outcome quick = preprocess(command, source, {"-fdirectives-only"});
  return !quick.succeeded || sources_mention_debug_print(quick.output);
}

// A pass of nvcc only preprocesses, so it is its own search for annotations.
bool is_nvcc_pass(const gcc_command& command) {
  return command.sources.size() == 1 && command.writes_line_markers && !command.output.empty() &&
         command.defines("__CUDACC__") && command.output != "-" &&
         !command.output.starts_with("/dev/");
}

// True if the pass has found none.
bool finish_if_plain(const gcc_command& command, const arguments& whole) {
  const outcome run = run_captured(whole);
  const auto text = llvm::MemoryBuffer::getFile(command.output);
  if (!run.succeeded || !text || defines_annotation(command) ||
      sources_mention_debug_print((*text)->getBuffer()))
    return false;
  fmt::print("{}", run.output);
  fmt::print(stderr, "{}", run.errors);
  return true;
}

bool is_stream(const std::string& source) {
  return source == "-" ||
         llvm::sys::fs::get_file_type(source) == llvm::sys::fs::file_type::fifo_file;
}

// A stream has no shadow. It can be read only once, so the compiler gets a copy.
bool stream_has_annotations(const gcc_command& command, StringRef source) {
  int descriptor = STDIN_FILENO;
  if (source != "-" && source != "/dev/stdin" &&
      (!(source.starts_with("/dev/fd/") || source.starts_with("/proc/self/fd/")) ||
       llvm::sys::path::filename(source).getAsInteger(10, descriptor)))
    throw std::runtime_error(
        fmt::format("cannot instrument the pipe {}; compile a file", source.str()));
  const auto input = llvm::MemoryBuffer::getFileOrSTDIN(source);
  if (!input)
    throw std::system_error(input.getError(), "cannot read " + source.str());
  dup2(memory_file((*input)->getBuffer()).descriptor(), descriptor);
  lseek(descriptor, 0, SEEK_SET);
  const outcome seen = preprocess(command, source.str(), {});
  lseek(descriptor, 0, SEEK_SET);
  return !annotations_in(seen.output).empty();
}

// Annotations that GCC would pass over with at most a warning.
void refuse_unreachable_annotations(const gcc_command& command) {
  for (const std::string& source : command.sources)
    if (is_stream(source) && stream_has_annotations(command, source))
      throw std::runtime_error(fmt::format("cannot instrument {}; compile a file",
                                           source == "-" ? "standard input" : source));
  for (const std::string& source : command.preprocessed) {
    if (is_written_by_nvcc(source) || !llvm::sys::fs::is_regular_file(source))
      continue;
    const auto file = llvm::MemoryBuffer::getFile(source);
    if (file && !annotations_in((*file)->getBuffer().str()).empty())
      throw std::runtime_error(fmt::format(
          "cannot instrument {}, which is already preprocessed; preprocess it through debug-print",
          source));
  }
}

std::string identity(const std::string& path) {
  llvm::sys::fs::UniqueID id;
  if (const std::error_code error = llvm::sys::fs::getUniqueID(path, id))
    throw std::system_error(error, "cannot read " + path);
  return fmt::format("{}:{}", id.getDevice(), id.getFile());
}

std::string list_shadows(const std::string& source, plugin::Instrumentation result) {
  result.Files.push_back({preamble_path(), "#pragma GCC system_header\n" + result.Preamble});
  std::string list;
  for (const plugin::InstrumentedFile& file : result.Files)
    list += fmt::format(" {}/{}={}", identity(source), identity(file.Path),
                        memory_file(file.Text).descriptor());
  return list;
}

void preload_overlay(const std::string& shadows) {
  setenv(shadows_variable, shadows.c_str(), 1);
  preload("libdebug_print_overlay.so");
  // A cache between here and the compiler would not know of the shadows.
  setenv("CCACHE_DISABLE", "1", 1);
}

// Clang's preprocessor may have taken another branch than GCC's does.
bool report_missed_annotations(const outcome& seen) {
  const std::vector<std::string> missed = annotations_in(seen.output);
  if (!missed.empty() && !seen.succeeded) {
    fmt::print(stderr, "{}", seen.errors);
    return true;
  }
  for (const std::string& where : missed)
    fmt::print(
        stderr,
        "{}: error: debug_print could not instrument this annotation; move it out of the #if "
        "that tests the compiler's built-ins\n",
        where);
  return !missed.empty();
}

bool finish_instrumented(const gcc_command& command, const arguments& whole) {
  const outcome run = run_captured(whole);
  fmt::print("{}", run.output);
  fmt::print(stderr, "{}", run.errors);
  const auto text = llvm::MemoryBuffer::getFile(command.output);
  return run.succeeded && text &&
         !report_missed_annotations({true, (*text)->getBuffer().str(), ""});
}

// nvcc's host code declares what its device code does, and loads the runtime.
bool is_hidden_from_host_pass(gcc_command command, const std::string& source) {
  const auto names_architecture = [](StringRef flag) {
    return flag.starts_with("-D__CUDA_ARCH_") && !flag.starts_with("-D__CUDA_ARCH_LIST__");
  };
  return std::erase_if(command.flags, names_architecture) != 0 &&
         !may_be_annotated(command, source);
}

enum class verdict { plain, instrumented, failed };

// Leaves the shadows where the compiler will read them.
verdict instrument(const gcc_command& command, const arguments& whole,
                   const arguments& candidates) {
  // Each of the two takes about as long as the analysis of a small file.
  std::future asked = std::async(std::launch::async, flags_to_see_as, command);
  load_analysis();
  const std::optional<arguments> view = asked.get();
  if (!view) {
    // The compiler will say what is wrong with a command that it rejects too.
    if (!run_captured(whole + arguments{"-###"}).succeeded)
      return verdict::plain;
    fmt::print(stderr,
               "{}debug-print: cannot instrument {}: the compiler cannot preprocess with the "
               "command's options\n",
               preprocess(command, "/dev/null", {}).errors, candidates[0]);
    return verdict::failed;
  }
  std::string shadows;
  bool is_needed = false;
  for (const std::string& source : command.sources) {
    plugin::Instrumentation result;
    if (llvm::is_contained(candidates, source))
      result = analyse(*view + arguments{source}, plugin::Layout::KeepColumns);
    if (result.Failed)
      return verdict::failed;
    if (!result.Files.empty() && is_hidden_from_host_pass(command, source)) {
      fmt::print(stderr,
                 "{}: error: this annotated file is included only for the device; add #include "
                 "<debug_print/debug_print.h> to {}\n",
                 result.Files[0].Path, source);
      return verdict::failed;
    }
    is_needed |= !result.Preamble.empty();
    shadows += list_shadows(source, std::move(result));
  }
  const bool is_clang = llvm::sys::path::filename(command.compiler).contains("clang");
  if (is_clang && is_needed)
    throw std::runtime_error(
        "nvcc's host compiler must be GCC for an annotated file; pass -ccbin g++");
  preload_overlay(shadows);
  if (is_clang || (is_needed && is_nvcc_pass(command)))
    return is_needed ? verdict::instrumented : verdict::plain;
  for (const std::string& source : candidates)
    if (report_missed_annotations(preprocess(command, source, {"-include", preamble_path()})))
      return verdict::failed;
  return is_needed ? verdict::instrumented : verdict::plain;
}

// After the header that nvcc forces in, and ahead of the user's, which may be annotated.
void add_preamble(arguments& whole) {
  const auto forced = std::ranges::search(whole, arguments{"-include", "cuda_runtime.h"});
  whole.insert(forced.empty() ? whole.begin() + 1 : forced.end(), {"-include", preamble_path()});
}

arguments link_flags(const gcc_command& command) {
  arguments flags;
  // GCC would expand a separate @file itself.
  for (const std::string& flag : runtime_linker_flags())
    flags.push_back("--for-linker=" + flag);
  // Named again, since the wrappers that come after it are what refers to it.
  if (!command.cuda_runtime.empty())
    flags.push_back("--for-linker=" + command.cuda_runtime);
  return flags;
}

} // namespace

int run_gcc(const std::string& compiler, const arguments& user_args) {
  const arguments args = user_args + arguments{"-idirafter", install_prefix() + "/include"};
  gcc_command command = parse_gcc_command(compiler, args);
  arguments whole = arguments{compiler} + args;
  refuse_unreachable_annotations(command);
  // The compiler reports a missing file.
  std::erase_if(command.sources, [](const std::string& source) {
    return source == "-" || is_written_by_nvcc(source) || !llvm::sys::fs::is_regular_file(source);
  });

  arguments candidates = command.sources;
  if (is_nvcc_pass(command)) {
    if (added_sites().empty() && !mentions_debug_print(candidates[0]) &&
        finish_if_plain(command, whole))
      return 0;
  } else {
    std::erase_if(candidates, [&](const std::string& s) { return !may_be_annotated(command, s); });
  }
  if (!candidates.empty()) {
    verdict result = instrument(command, whole, candidates);
    if (result == verdict::instrumented)
      add_preamble(whole);
    if (result == verdict::instrumented && is_nvcc_pass(command)) {
      if (finish_instrumented(command, whole))
        return 0;
      result = verdict::failed;
    }
    if (result == verdict::failed) {
      // What the search wrote must not pass for a finished output.
      if (command.writes_line_markers && llvm::sys::fs::is_regular_file(command.output))
        std::ignore = llvm::sys::fs::remove(command.output);
      return 1;
    }
  }
  // A file with annotations reads the header's text instead, and is instrumented then.
  if (command.precompiles)
    whole.emplace_back("-Wno-attributes");
  if (command.links && command.is_static)
    return link_statically(whole);
  replace_process(command.links ? whole + link_flags(command) : whole);
}

} // namespace debug_print::tools
