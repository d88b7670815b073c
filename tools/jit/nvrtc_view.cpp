#include "jit/nvrtc_view.h"

#include "compile/analysis.h"
#include "compile/process.h"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include <filesystem>

namespace debug_print::tools {
namespace {

using llvm::StringRef;

// Where the analysis finds the headers that NVRTC was given as texts.
constexpr const char* header_folder = "/nvrtc";
constexpr const char* preamble_name = "debug_print_preamble.h";

// What the injected headers take for granted, and NVRTC does not define. In all that they ask of
// __NVCC__, NVRTC is the same compiler.
constexpr std::pair<const char*, const char*> borrowed_macros[] = {
    {"__NVCC__", "1"},
    {"__builtin_memcpy", "memcpy"},
    {"__builtin_memset", "memset"},
    {"__builtin_popcount", "__popc"},
    {"__builtin_popcountll", "__popcll"},
    {"__INT64_MAX__", "0x7fffffffffffffffL"},
    {"__SIZE_TYPE__", "unsigned long"},
    {"__INT8_TYPE__", "signed char"},
    {"__INT16_TYPE__", "short"},
    {"__INT32_TYPE__", "int"},
    {"__INT64_TYPE__", "long"},
    {"__UINT8_TYPE__", "unsigned char"},
    {"__UINT16_TYPE__", "unsigned short"},
    {"__UINT32_TYPE__", "unsigned"},
    {"__UINT64_TYPE__", "unsigned long"}};

// NVRTC cannot list its macros, so it is asked for each of these.
constexpr StringRef predefined =
    "__CUDACC__ __CUDACC_RTC__ __CUDACC_RDC__ __CUDACC_EWP__ __CUDACC_DEBUG__ __CUDA_ARCH__ "
    "__CUDA_ARCH_LIST__ __CUDA_ARCH_SPECIFIC__ __CUDA_ARCH_FAMILY_SPECIFIC__ __CUDACC_VER_MAJOR__ "
    "__CUDACC_VER_MINOR__ __CUDACC_VER_BUILD__ __CUDACC_RTC_INT128__ __CUDACC_RTC_FLOAT128__ "
    "__CUDACC_RTC_MINIMAL__ __CUDACC_RELAXED_CONSTEXPR__ __CUDACC_EXTENDED_LAMBDA__ "
    "__CUDACC_DEVICE_ATOMIC_BUILTINS__ __NVCC_DIAG_PRAGMA_SUPPORT__ __NVCC__ __EDG__ "
    "__EDG_VERSION__ "
    "__LP64__ __linux__ __x86_64__ __aarch64__ __GNUC__ CUDART_VERSION NULL";

// As -D flags. None if NVRTC rejects the options.
std::optional<arguments> predefined_macros(const job& program) {
  const std::string architecture = value_in(program.options, "-arch").value_or("");
  const std::string feature = fmt::format(
      " __CUDA_ARCH_FEAT_SM{}_ALL", StringRef(architecture).split('_').second.rtrim("af").str());
  job probe{program.library, "", "macros", {}, {}, {}, {}};
  probe.options = without(program.options, {"-D", "-U", "-include", "-dlto", "-optix-ir", "-Xptxas",
                                            "-fdevice-syntax-only"});
  probe.source = "#define TEXT(...) #__VA_ARGS__\n#define VALUE(...) TEXT(__VA_ARGS__)\n"
                 "__global__ void probe() {\n";
  const std::string names = predefined.str() + feature;
  for (const StringRef name : llvm::split(names, ' '))
    probe.source +=
        fmt::format("#ifdef {0}\nasm volatile(\"// -D{0}=\" VALUE({0}));\n#endif\n", name.str());
  probe.source += "}\n";
  const product made = compile(probe);
  if (made.status != runtime::jit::nvrtc_success)
    return std::nullopt;
  arguments flags;
  for (StringRef line : llvm::split(made.ptx, '\n'))
    if (line = line.trim(); line.consume_front("// ") && line.starts_with("-D"))
      flags.push_back(line.str());
  return flags;
}

// The injected headers need C++17, which accepts nearly all that older standards did.
std::string standard_of(const job& program) {
  const std::string given = value_in(program.options, "-std").value_or("");
  return StringRef(given).starts_with("c++2") ? given : "c++17";
}

std::string path_of_header(const std::string& name) {
  return std::filesystem::path(header_folder) / name;
}

arguments in_place_of(const std::string& path, const std::string& text) {
  return {"-Xclang", "-remap-file", "-Xclang", path + ";" + memory_file(text).path()};
}

// The name of the program, as the analysis can take it.
std::string path_of_source(const job& program) {
  std::string path = program.name;
  std::ranges::replace(path, ';', '_');
  return path.starts_with('-') ? "./" + path : path;
}

arguments flags_to_see(const job& program, const arguments& macros) {
  arguments flags{
      "-x",         "cuda",       "--cuda-device-only",           "--offload-arch=sm_80",
      "-nocudainc", "-nocudalib", "--cuda-path=/dev/null",        "-undef",
      "-nostdinc",  "-U__CUDA__", "-std=" + standard_of(program), "-I",
      header_folder};
  flags = flags + macros + arguments{"-D", runtime::jit::witness};
  for (const char* space : {"global", "device", "host", "shared", "constant", "managed"})
    flags.push_back(fmt::format("-D__{0}__=__attribute__(({0}))", space));
  llvm::append_values(flags, "-D__forceinline__=inline __attribute__((always_inline))",
                      "-D__align__(n)=__attribute__((aligned(n)))",
                      "-D__grid_constant__=__attribute__((grid_constant))");
  for (const char* bound : {"launch_bounds", "cluster_dims", "maxnreg", "block_size"})
    flags.push_back(fmt::format("-D__{0}__(...)=__attribute__(({0}(__VA_ARGS__)))", bound));
  for (const nvrtc_option& option : read_nvrtc_options(program.options))
    if (llvm::is_contained({"-D", "-U", "-I", "-include"}, option.name))
      llvm::append_values(flags, option.name, option.value);
  for (const auto& [name, text] : llvm::zip(program.header_names, program.headers))
    flags = flags + in_place_of(path_of_header(name), text);
  return flags + in_place_of(path_of_source(program), program.source) +
         arguments{path_of_source(program)};
}

void put_in_place(job& program, const plugin::InstrumentedFile& file) {
  const auto is_file = [&](const std::string& path) {
    return std::filesystem::path(path).lexically_normal() ==
           std::filesystem::path(file.Path).lexically_normal();
  };
  if (is_file(path_of_source(program))) {
    program.source = file.Text;
    return;
  }
  for (auto&& [name, text] : llvm::zip(program.header_names, program.headers))
    if (is_file(path_of_header(name))) {
      text = file.Text;
      return;
    }
  shadow_file(file.Path, file.Text);
}

// The directives that give a macro the definition that `options` do.
std::string restore(StringRef name, const arguments& options) {
  std::string definition;
  for (const nvrtc_option& option : read_nvrtc_options(options)) {
    const auto [head, value] = StringRef(option.value).split('=');
    if (option.name == "-U" && head == name)
      definition.clear();
    else if (option.name == "-D" && head.split('(').first == name)
      definition = fmt::format("#define {} {}\n", head.str(),
                               head.size() < option.value.size() ? value.str() : "1");
  }
  return fmt::format("#undef {}\n{}", name.str(), definition);
}

// NVRTC has no push_macro and pop_macro. Ahead of the source, only options have defined anything.
std::string for_nvrtc(const std::string& preamble, const arguments& options) {
  std::string text = fmt::format("#define {}\n", runtime::jit::witness);
  for (const auto& [name, value] : borrowed_macros)
    text += fmt::format("#undef {0}\n#define {0} {1}\n", name, value);
  // Unknown pragmas and attributes, what is never used, and the declarations for the host.
  text += "#pragma nv_diagnostic push\n#pragma nv_diag_suppress 161, 177, 1097, 20044\n";
  for (StringRef line : llvm::split(preamble, '\n'))
    text += line.consume_front("#pragma pop_macro(\"") ? restore(line.split('"').first, options)
                                                       : line.str() + "\n";
  text += "#pragma nv_diagnostic pop\n";
  for (const auto& [name, value] : borrowed_macros)
    text += restore(name, options);
  return text;
}

} // namespace

std::optional<job> instrumented(job program) {
  const std::optional<arguments> macros = predefined_macros(program);
  if (!macros)
    return std::nullopt;
  setenv(plugin::DeviceOnlyVariable, "1", 1);
  const plugin::Instrumentation result =
      analyse(flags_to_see(program, *macros), plugin::Layout::KeepColumns);
  if (result.Failed)
    throw bad_annotation();
  if (result.Preamble.empty())
    return std::nullopt;
  for (const plugin::InstrumentedFile& file : result.Files)
    put_in_place(program, file);
  program.header_names.emplace_back(preamble_name);
  program.headers.push_back(for_nvrtc(result.Preamble, *macros + program.options));
  // Without a default space, the mere sight of the headers' host functions is an error.
  program.options = arguments{std::string("--pre-include=") + preamble_name} +
                    without(program.options, {"-std", "-default-device"}) +
                    arguments{"-std=" + standard_of(program), "-default-device",
                              "-I" + install_prefix() + "/include"};
  return program;
}

} // namespace debug_print::tools
