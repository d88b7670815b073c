#include "jit/nvrtc.h"

#include "compile/process.h"

#include <dlfcn.h>
#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringRef.h>
#include <sys/stat.h>

#include <map>

namespace debug_print::tools {
namespace {

using llvm::StringRef;
using runtime::jit::nvrtc_success;

struct spelling {
  StringRef long_name;
  StringRef name;
  bool takes_value = false;
};

constexpr spelling spellings[] = {{"--gpu-architecture", "-arch", true},
                                  {"--define-macro", "-D", true},
                                  {"--undefine-macro", "-U", true},
                                  {"--include-path", "-I", true},
                                  {"--pre-include", "-include", true},
                                  {"--std", "-std", true},
                                  {"--ptxas-options", "-Xptxas", true},
                                  {"--create-pch", "-create-pch", true},
                                  {"--use-pch", "-use-pch", true},
                                  {"--pch", "-pch"},
                                  {"--device-debug", "-G"},
                                  {"--dopt", "-dopt", true},
                                  {"--generate-line-info", "-lineinfo"},
                                  {"--dlink-time-opt", "-dlto"},
                                  {"--optix-ir", "-optix-ir"},
                                  {"--no-cache", "-no-cache"},
                                  {"--fdevice-syntax-only", "-fdevice-syntax-only"},
                                  {"--device-as-default-execution-space", "-default-device"}};

// By device and inode, so that a file is found under any of its names.
std::map<std::pair<dev_t, ino_t>, std::string>& shadows() {
  static auto& all = *new std::map<std::pair<dev_t, ino_t>, std::string>;
  return all;
}

class library {
public:
  explicit library(const std::string& path) : handle_(dlopen(path.c_str(), RTLD_LAZY)) {
    if (handle_ == nullptr)
      throw std::runtime_error(fmt::format("cannot load NVRTC: {}", dlerror()));
  }

  template <class... Parameters> int call(const std::string& name, Parameters... values) const {
    void* function = dlsym(handle_, ("nvrtc" + name).c_str());
    if (function == nullptr)
      throw std::runtime_error(fmt::format("this NVRTC is too old to have nvrtc{}", name));
    return reinterpret_cast<int (*)(Parameters...)>(function)(values...);
  }

  std::string result(void* program, const std::string& part) const {
    size_t size = 0;
    call("Get" + part + "Size", program, &size);
    std::string bytes(size, '\0');
    if (size != 0)
      call("Get" + part, program, bytes.data());
    return bytes;
  }

  // From this release on, NVRTC starts the driver to consult its cache.
  bool has_cache() const {
    std::pair<int, int> release;
    call("Version", &release.first, &release.second);
    return release >= std::pair(12, 9);
  }

private:
  void* handle_;
};

std::vector<const char*> pointers_to(const arguments& all) {
  std::vector<const char*> pointers;
  pointers.reserve(all.size());
  for (const std::string& text : all)
    pointers.push_back(text.c_str());
  return pointers;
}

std::string without_terminator(const std::string& text) { return text.substr(0, text.find('\0')); }

std::string as_literal(StringRef text) {
  std::string literal = "\"";
  for (const char c : text)
    if (c == '\n')
      literal += "\\n\"\n\"";
    else
      literal += c == '"' || c == '\\' ? std::string{'\\', c} : std::string{c};
  return literal + "\"";
}

} // namespace

std::vector<nvrtc_option> read_nvrtc_options(const arguments& words) {
  std::vector<nvrtc_option> all;
  for (size_t i = 0; i < words.size(); ++i) {
    const StringRef word = StringRef(words[i]).trim();
    const bool is_letter = word.size() > 2 && word[0] == '-' && StringRef("DUI").contains(word[1]);
    const StringRef name = is_letter ? word.take_front(2)
                                     : word.take_until([](char c) { return c == '=' || c == ' '; });
    nvrtc_option option{name.str(), word.substr(name.size()).ltrim("= ").str(), {words[i]}};
    for (const spelling& known : spellings) {
      if (name != known.long_name && name != known.name)
        continue;
      option.name = known.name;
      if (known.takes_value && name == word && i + 1 < words.size())
        option.value = option.words.emplace_back(words[++i]);
    }
    all.push_back(std::move(option));
  }
  return all;
}

std::optional<std::string> value_in(const arguments& words, std::string_view name) {
  std::optional<std::string> value;
  for (const nvrtc_option& option : read_nvrtc_options(words))
    if (option.name == name)
      value = option.value;
  return value;
}

arguments without(const arguments& words, std::initializer_list<std::string_view> names) {
  arguments rest;
  for (const nvrtc_option& option : read_nvrtc_options(words))
    if (!llvm::is_contained(names, option.name))
      llvm::append_range(rest, option.words);
  return rest;
}

product compile(const job& program) {
  const library nvrtc(program.library);
  product made;
  void* handle = nullptr;
  made.status =
      nvrtc.call("CreateProgram", &handle, program.source.c_str(), program.name.c_str(),
                 static_cast<int>(program.headers.size()), pointers_to(program.headers).data(),
                 pointers_to(program.header_names).data());
  if (made.status != nvrtc_success)
    return made;
  for (const std::string& expression : program.expressions)
    nvrtc.call("AddNameExpression", handle, expression.c_str());
  arguments options = without(program.options, {"-no-cache"});
  if (nvrtc.has_cache())
    options.emplace_back("-no-cache");
  made.status = nvrtc.call("CompileProgram", handle, static_cast<int>(options.size()),
                           pointers_to(options).data());
  made.log = without_terminator(nvrtc.result(handle, "ProgramLog"));
  if (made.status == nvrtc_success) {
    made.ptx = without_terminator(nvrtc.result(handle, "PTX"));
    made.cubin = nvrtc.result(handle, "CUBIN");
    for (const std::string& expression : program.expressions) {
      const char* lowered = "";
      nvrtc.call("GetLoweredName", handle, expression.c_str(), &lowered);
      made.lowered_names.emplace_back(lowered);
    }
  }
  nvrtc.call("DestroyProgram", &handle);
  return made;
}

// NVRTC takes no PTX, and a Python environment has no ptxas; its nvJitLink would make relocatable
// code, which is not the plain build's. So the module rides in an asm statement that closes its own
// function and opens another. Nothing calls those two.
product assemble(const job& original, std::string_view ptx) {
  const auto [heading, body] = StringRef(ptx).split(".address_size 64");
  job carrier{original.library, "", original.name, {}, {}, {}, {}};
  carrier.source = "static __device__ __attribute__((used)) void debug_print_carrier() {\n"
                   "asm volatile(" +
                   as_literal("ret; }\n" + body.str() + "\n.func debug_print_carrier_end() {") +
                   ");\n}\n";
  // The carrier must have no debug information of its own.
  carrier.options =
      without(original.options, {"-arch", "-D", "-include", "-G", "-lineinfo", "-dopt"});
  carrier.options.push_back("-arch=" +
                            heading.split(".target ")
                                .second.take_until([](char c) { return c == ',' || c == '\n'; })
                                .str());
  if (value_in(original.options, "-G") && !value_in(original.options, "-dopt"))
    for (const char* flag : {"-g", "--dont-merge-basicblocks", "--return-at-end"})
      carrier.options.push_back(std::string("--ptxas-options=") + flag);
  else if (value_in(original.options, "-G") || value_in(original.options, "-lineinfo"))
    carrier.options.emplace_back("--ptxas-options=-lineinfo");
  return compile(carrier);
}

void shadow_file(const std::string& path, std::string_view text) {
  if (struct stat file{}; stat(path.c_str(), &file) == 0)
    shadows()[{file.st_dev, file.st_ino}] = memory_file(text).path();
}

} // namespace debug_print::tools

// NVRTC reads its headers through this. As with GCC's overlay, a file that keeps its path needs no
// repair of relative includes, #pragma once or diagnostics.
// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): glibc's are reserved
extern "C" __attribute__((visibility("default"))) FILE* fopen(const char* path, const char* mode) {
  const auto& shadows = debug_print::tools::shadows();
  if (struct stat file{}; !shadows.empty() && stat(path, &file) == 0)
    if (const auto found = shadows.find({file.st_dev, file.st_ino}); found != shadows.end())
      path = found->second.c_str();
  return fopen64(path, mode);
}
