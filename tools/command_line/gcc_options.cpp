#include "command_line/gcc_options.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/Error.h>
#include <llvm/Support/FileSystem.h>

namespace debug_print::tools {
namespace {

using llvm::is_contained;
using llvm::StringRef;

struct alias {
  StringRef long_name;
  StringRef name;
};

// clang-format off
constexpr alias aliases[] = {
    {"--assemble", "-S"}, {"--assert", "-A"}, {"--comments", "-C"}, {"--comments-in-macros", "-CC"},
    {"--compile", "-c"}, {"--define-macro", "-D"}, {"--dependencies", "-M"}, {"--dump", "-d"},
    {"--dumpbase", "-dumpbase"}, {"--dumpbase-ext", "-dumpbase-ext"}, {"--dumpdir", "-dumpdir"},
    {"--entry", "-e"}, {"--for-assembler", "-Xassembler"}, {"--for-linker", "-Xlinker"},
    {"--force-link", "-u"}, {"--imacros", "-imacros"}, {"--include", "-include"},
    {"--include-directory", "-I"}, {"--include-directory-after", "-idirafter"},
    {"--include-prefix", "-iprefix"}, {"--include-with-prefix", "-iwithprefix"},
    {"--include-with-prefix-after", "-iwithprefix"},
    {"--include-with-prefix-before", "-iwithprefixbefore"}, {"--language", "-x"},
    {"--library-directory", "-L"}, {"--no-line-commands", "-P"}, {"--no-warnings", "-w"},
    {"--output", "-o"}, {"--prefix", "-B"}, {"--preprocess", "-E"},
    {"--preprocessed", "-fpreprocessed"}, {"--print-missing-file-dependencies", "-MG"},
    {"--save-temps", "-save-temps"}, {"--specs", "-specs"}, {"--static", "-static"},
    {"--static-pie", "-static-pie"}, {"--syntax-only", "-fsyntax-only"},
    {"--sysroot", "--sysroot"}, {"--trace-includes", "-H"},
    {"--undefine-macro", "-U"}, {"--user-dependencies", "-MM"}, {"--verbose", "-v"},
    {"--write-dependencies", "-MD"}, {"--write-user-dependencies", "-MMD"}};

// The value may be joined to these or follow them.
constexpr StringRef joinable_options[] = {
    "-D", "-I", "-MF", "-MQ", "-MT", "-U", "-imacros", "-include", "-l", "-o", "-x"};

// The next word is their value. A joined one is of no concern here.
constexpr StringRef other_valued_options[] = {
    "--machine", "--output-pch=", "--param", "--print-file-name", "--print-prog-name", "--std",
    "--sysroot", "-A", "-B", "-F", "-Hd", "-Hf", "-J", "-L", "-R", "-T", "-Tbss", "-Tdata", "-Ttext",
    "-Xassembler", "-Xf", "-Xlinker", "-Xpreprocessor", "-aux-info", "-d", "-dumpbase",
    "-dumpbase-ext", "-dumpdir", "-e", "-fintrinsic-modules-path", "-gnatO", "-h", "-idirafter",
    "-imultiarch", "-imultilib", "-iprefix", "-iquote", "-isysroot", "-isystem", "-iwithprefix",
    "-iwithprefixbefore", "-specs", "-u", "-wrapper", "-z",
    // Clang's, of those whose value looks like an option.
    "-Xarch_device", "-Xarch_host", "-Xclang", "-Xcuda-fatbinary", "-Xcuda-ptxas",
    "-Xoffload-linker", "-mllvm"};
// clang-format on

arguments expand_response_files(const arguments& args) {
  llvm::BumpPtrAllocator memory;
  llvm::SmallVector<const char*> words;
  for (const std::string& arg : args) {
    // The compiler would find it empty.
    if (arg.starts_with('@') &&
        llvm::sys::fs::get_file_type(arg.substr(1)) == llvm::sys::fs::file_type::fifo_file)
      throw std::runtime_error("cannot read options from the pipe " + arg + "; use a file");
    words.push_back(arg.c_str());
  }
  if (llvm::Error error = llvm::cl::ExpansionContext(memory, llvm::cl::TokenizeGNUCommandLine)
                              .expandResponseFiles(words))
    throw std::runtime_error(llvm::toString(std::move(error)));
  return {words.begin(), words.end()};
}

// GCC takes any abbreviation that fits only one option, and rejects the command otherwise.
const alias* find_alias(StringRef name, bool may_be_short) {
  const alias* found = nullptr;
  for (const alias& a : aliases) {
    if (a.long_name == name)
      return &a;
    if (found == nullptr && may_be_short && name.size() > 2 && a.long_name.starts_with(name))
      found = &a;
  }
  return found;
}

// The option that starts at `i`. Steps over a separate value.
gcc_option read_option(const arguments& words, size_t& i) {
  StringRef word = words[i];
  if (word == "-" || !word.starts_with("-"))
    return {"", word.str()};
  const std::pair<StringRef, StringRef> halves = word.split('=');
  if (const alias* known = find_alias(halves.first, halves.first == word)) {
    if (halves.first != word)
      return {known->name.str(), halves.second.str()};
    word = known->name;
  }
  if (is_contained(joinable_options, word) || is_contained(other_valued_options, word))
    return {word.str(), i + 1 < words.size() ? std::optional(words[++i]) : std::nullopt};
  for (const StringRef name : joinable_options)
    if (word.starts_with(name))
      return {name.str(), word.substr(name.size()).str()};
  return {word.str(), std::nullopt};
}

void add_preprocessor_options(std::vector<gcc_option>& options, const arguments& words) {
  for (size_t i = 0; i < words.size(); ++i) {
    const size_t first = i;
    gcc_option option = read_option(words, i);
    // Unlike the driver's, these name the file.
    if (option.name == "-MD" || option.name == "-MMD")
      ++i;
    if (is_contained({"-D", "-U", "-I", "-include", "-imacros", "-P", "-dM"}, option.name))
      options.push_back(std::move(option));
    else if (!option.name.starts_with("-M"))
      for (size_t at = first; at <= i; ++at)
        options.push_back({"-Xpreprocessor", words[at]});
  }
}

} // namespace

std::vector<gcc_option> read_gcc_options(const arguments& args) {
  const arguments words = expand_response_files(args);
  std::vector<gcc_option> options;
  arguments for_preprocessor;
  for (size_t i = 0; i < words.size(); ++i) {
    const gcc_option option = read_option(words, i);
    StringRef list = option.name;
    if (list.consume_front("-Wp,") || list.consume_front("--warn-p,")) {
      for (const StringRef word : llvm::split(list, ','))
        for_preprocessor.push_back(word.str());
    } else if (list.consume_front("-Wl,") || list.consume_front("--warn-l,")) {
      for (const StringRef word : llvm::split(list, ','))
        options.push_back({"-Xlinker", word.str()});
    } else if (option.name == "-Xpreprocessor" && option.value) {
      for_preprocessor.push_back(*option.value);
    } else if (option.name == "-d" && option.value) {
      options.push_back({"-d" + *option.value, std::nullopt});
    } else {
      options.push_back(option);
    }
  }
  add_preprocessor_options(options, expand_response_files(for_preprocessor));
  return options;
}

} // namespace debug_print::tools
