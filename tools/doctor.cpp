// debug-print doctor: reports the install, Clang, CUDA, nvcc and the GPU, with a fix for each fault.
#include "compile/toolchain.h"

#include <dlfcn.h>
#include <fmt/format.h>
#include <llvm/Config/llvm-config.h>
#include <llvm/Support/FileUtilities.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Program.h>
#include <llvm/Support/Regex.h>

#include <compare>
#include <filesystem>
#include <system_error>

namespace debug_print::tools {
namespace {

constexpr int built_for = LLVM_VERSION_MAJOR;
constexpr int first_clang_for_cuda_13 = 22;

struct version {
  int major_part = 0;
  int minor_part = 0;

  // CUDA writes 12.8 as 12080.
  static version of_cuda(int number) { return {number / 1000, number % 1000 / 10}; }

  std::strong_ordering operator<=>(const version&) const = default;
  std::string text() const { return fmt::format("{}.{}", major_part, minor_part); }
};

constexpr version oldest_cuda{12, 8};
constexpr version oldest_gpu{7, 0};

class findings {
public:
  static void fine(std::string_view topic, std::string_view fact) { line("ok", topic, fact); }

  // What limits the product, but may be intended.
  static void note(std::string_view topic, std::string_view fact, std::string_view fix) {
    line("note", topic, fact);
    line("", "", fmt::format("fix: {}", fix));
  }

  void problem(std::string_view topic, std::string_view fact, std::string_view fix) {
    line("problem", topic, fact);
    line("", "", fmt::format("fix: {}", fix));
    ++problems;
  }

  int problems = 0;

private:
  static void line(std::string_view verdict, std::string_view topic, std::string_view text) {
    fmt::print("{:<8} {:<8} {}\n", verdict, topic, text);
  }
};

std::string contents_of(const llvm::Twine& path) {
  const auto buffer = llvm::MemoryBuffer::getFile(path);
  return buffer ? (*buffer)->getBuffer().str() : "";
}

struct outcome {
  bool succeeded;
  std::string output;
};

outcome run(const arguments& command) {
  constexpr unsigned patience_seconds = 120;
  const llvm::ErrorOr<std::string> program = llvm::sys::findProgramByName(command[0]);
  if (!program)
    return {false, ""};
  llvm::SmallString<128> log;
  if (const std::error_code error = llvm::sys::fs::createTemporaryFile("doctor", "txt", log))
    throw std::system_error(error, "cannot make a temporary file");
  const llvm::FileRemover remover(log);
  const std::vector<llvm::StringRef> words(command.begin(), command.end());
  const int status = llvm::sys::ExecuteAndWait(
      *program, words, std::nullopt, {llvm::StringRef(), log.str(), log.str()}, patience_seconds);
  return {status == 0, contents_of(log)};
}

// The pattern's first group, and its second if it has one.
std::optional<version> find_version(llvm::StringRef text, llvm::StringRef pattern) {
  llvm::SmallVector<llvm::StringRef, 3> groups;
  version found;
  if (!llvm::Regex(pattern).match(text, &groups) || groups[1].getAsInteger(10, found.major_part) ||
      (groups.size() > 2 && groups[2].getAsInteger(10, found.minor_part)))
    return std::nullopt;
  return found;
}

std::optional<version> clang_version(const std::string& program) {
  return find_version(run({program, "--version"}).output, "clang version ([0-9]+)\\.([0-9]+)");
}

std::string first_error(llvm::StringRef output) {
  const size_t at = output.find("error");
  return output.drop_front(at == llvm::StringRef::npos ? 0 : at).split('\n').first.str();
}

void check_install(findings& report) {
  const std::string prefix = install_prefix();
  const int before = report.problems;
  for (const char* part :
       {"lib/libDebugPrint.so", "lib/debug_print/plugin.so", "lib/debug_print/wrap.txt",
        "lib/libdebug_print.so", "lib/libdebug_print_wrap.a", "include/debug_print/debug_print.h"})
    if (!std::filesystem::exists(prefix + "/" + part))
      report.problem("install", fmt::format("{}/{} is missing", prefix, part),
                     "install again; an install can be moved only as a whole");
  if (report.problems == before)
    findings::fine("install", fmt::format("debug-print {} for Clang {}, in {}", DEBUG_PRINT_VERSION,
                                          built_for, prefix));
}

void check_clang(findings& report) {
  const std::string clang = matching_clang();
  const std::optional<version> found = clang_version(clang);
  if (!found || found->major_part != built_for) {
    const std::string fact =
        found ? fmt::format("{} is Clang {}", clang, found->text()) : "none was found";
    const std::string fix =
        fmt::format("install Clang {0}, and put clang++-{0} on PATH", built_for);
    if (DEBUG_PRINT_STATIC_CLANG)
      findings::note("Clang", fact + "; nvcc, g++ and NVRTC need none", "to use Clang, " + fix);
    else
      report.problem("Clang", fact, fix);
    return;
  }
  const outcome trial =
      run({clang, "-fplugin=" + install_prefix() + "/lib/libDebugPrint.so", "-std=c++17",
           "-fsyntax-only", "-include", "debug_print/debug_print.h", "-x", "c++", "/dev/null"});
  if (trial.succeeded)
    findings::fine("Clang", fmt::format("{}, at {}, loads the plugin", found->text(), clang));
  else
    report.problem("Clang",
                   fmt::format("{} fails with the plugin: {}", clang, first_error(trial.output)),
                   "build and install debug_print again, against this Clang");
  const std::optional<version> on_path = clang_version("clang++");
  if (on_path && on_path->major_part != built_for)
    findings::note(
        "Clang",
        fmt::format("clang++ on PATH is Clang {}, which cannot load a plugin for Clang {}",
                    on_path->text(), built_for),
        fmt::format("compile with 'debug-print clang++' or {}", clang));
}

std::optional<version> check_toolkit(findings& report) {
  const std::optional<cuda_toolkit> toolkit = find_toolkit();
  if (!toolkit) {
    findings::note("CUDA", "no toolkit was found, so only C++ files can be compiled",
                   "install the CUDA toolkit, and set CUDA_HOME or put its nvcc on PATH");
    return std::nullopt;
  }
  const std::optional<version> number =
      find_version(contents_of(toolkit->include_dir + "/cuda_runtime_api.h"),
                   "define +CUDART_VERSION +([0-9]+)");
  if (!number) {
    report.problem("CUDA", fmt::format("the headers in {} give no version", toolkit->include_dir),
                   "set CUDA_HOME to a complete toolkit");
    return std::nullopt;
  }
  const version found = version::of_cuda(number->major_part);
  const std::string fact = fmt::format("{}, in {}", found.text(), toolkit->root);
  if (found < oldest_cuda)
    report.problem("CUDA", fact + ", is too old",
                   fmt::format("set CUDA_HOME to CUDA {} or later", oldest_cuda.text()));
  else if (found.major_part >= 13 && built_for < first_clang_for_cuda_13)
    report.problem("CUDA", fmt::format("{}, has headers that Clang {} rejects", fact, built_for),
                   "set CUDA_HOME to CUDA 12.8, or build debug_print for Clang 22");
  else
    findings::fine("CUDA", fact);
  return found;
}

void check_nvcc(findings& report, const std::optional<version>& toolkit) {
  const llvm::ErrorOr<std::string> nvcc = llvm::sys::findProgramByName("nvcc");
  if (!nvcc) {
    findings::note("nvcc", "none is on PATH", "to build with nvcc, add the toolkit's bin to PATH");
    return;
  }
  const std::optional<version> found =
      find_version(run({*nvcc, "--version"}).output, "release ([0-9]+)\\.([0-9]+)");
  if (!found)
    report.problem("nvcc", *nvcc + " does not tell its version",
                   "put a working toolkit's bin first on PATH");
  else if (toolkit && found != toolkit)
    report.problem(
        "nvcc",
        fmt::format("{}, at {}, is not that of CUDA {}", found->text(), *nvcc, toolkit->text()),
        "make PATH and CUDA_HOME name the same toolkit");
  else
    findings::fine("nvcc", fmt::format("{}, at {}", found->text(), *nvcc));
}

// A CUDA driver function that is missing fails like any other.
template <class... Parameters> int call(void* driver, const char* name, Parameters... values) {
  constexpr int not_found = 500;
  void* function = dlsym(driver, name);
  return function ? reinterpret_cast<int (*)(Parameters...)>(function)(values...) : not_found;
}

void check_device(findings& report, void* driver, int ordinal) {
  constexpr int capability_major = 75;
  constexpr int capability_minor = 76;
  int device = 0;
  char name[256] = {};
  version capability;
  if (call(driver, "cuDeviceGet", &device, ordinal) != 0 ||
      call(driver, "cuDeviceGetName", name, int{sizeof name - 1}, device) != 0 ||
      call(driver, "cuDeviceGetAttribute", &capability.major_part, capability_major, device) != 0 ||
      call(driver, "cuDeviceGetAttribute", &capability.minor_part, capability_minor, device) != 0) {
    report.problem("GPU", fmt::format("{} does not answer", ordinal), "check it with nvidia-smi");
    return;
  }
  const std::string fact =
      fmt::format("{}: {}, sm_{}{}", ordinal, name, capability.major_part, capability.minor_part);
  if (capability < oldest_gpu)
    report.problem("GPU", fact + ", is too old", "use a GPU of sm_70 or later");
  else
    findings::fine("GPU", fact);
}

void check_gpus(findings& report, const std::optional<version>& toolkit) {
  void* driver = dlopen("libcuda.so.1", RTLD_NOW);
  int number = 0;
  if (driver == nullptr || call(driver, "cuDriverGetVersion", &number) != 0) {
    findings::note("driver", "none was found, so kernels compile here but do not run",
                   "install NVIDIA's driver, or run the programs on a machine with a GPU");
    return;
  }
  const version supported = version::of_cuda(number);
  const std::string fact = "supports CUDA " + supported.text();
  if (toolkit && supported.major_part < toolkit->major_part)
    report.problem("driver", fmt::format("{}, and the toolkit is {}", fact, toolkit->text()),
                   "update the driver, or set CUDA_HOME to an older toolkit");
  else
    findings::fine("driver", fact);

  int count = 0;
  int status = call(driver, "cuInit", 0U);
  if (status == 0)
    status = call(driver, "cuDeviceGetCount", &count);
  if (count == 0)
    findings::note("GPU", fmt::format("none is visible (CUDA status {})", status),
                   "check nvidia-smi and CUDA_VISIBLE_DEVICES");
  for (int ordinal = 0; ordinal < count; ++ordinal)
    check_device(report, driver, ordinal);
}

} // namespace

int run_doctor(const arguments& args) {
  if (!args.empty())
    return fail("usage: debug-print doctor");
  findings report;
  check_install(report);
  check_clang(report);
  const std::optional<version> toolkit = check_toolkit(report);
  check_nvcc(report, toolkit);
  check_gpus(report, toolkit);
  return report.problems == 0 ? 0 : 1;
}

} // namespace debug_print::tools
