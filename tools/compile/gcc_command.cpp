#include "compile/gcc_command.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/Error.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/StringSaver.h>

namespace debug_print::tools {
namespace {

using llvm::is_contained;
using llvm::StringRef;

// The value may be joined to these or follow them.
constexpr StringRef valued_options[] = {"-o",  "-x",  "-I",       "-D",       "-U", "-MF",
                                        "-MT", "-MQ", "-include", "-imacros", "-l"};

// Matter only because the next argument is not an input.
constexpr StringRef other_valued_options[] = {"-A",
                                              "-B",
                                              "-L",
                                              "-T",
                                              "-Xassembler",
                                              "-Xlinker",
                                              "-Xpreprocessor",
                                              "-aux-info",
                                              "-dumpbase",
                                              "-dumpbase-ext",
                                              "-dumpdir",
                                              "-e",
                                              "-idirafter",
                                              "-imultilib",
                                              "-iprefix",
                                              "-iquote",
                                              "-isysroot",
                                              "-isystem",
                                              "-iwithprefix",
                                              "-iwithprefixbefore",
                                              "-specs",
                                              "-u",
                                              "-wrapper",
                                              "-z",
                                              "--param",
                                              "--sysroot"};

constexpr StringRef stages[] = {"-c", "-S", "-E", "-M", "-MM", "-fsyntax-only", "-r"};

bool shapes_output(StringRef flag) {
  return is_contained({"-MD", "-MMD", "-MP", "-MG", "-P", "-C", "-CC", "-dM", "-dD", "-H", "-v"},
                      flag) ||
         flag.starts_with("-save-temps") || flag.starts_with("-Wp,-M");
}

arguments expand_response_files(const arguments& args) {
  llvm::BumpPtrAllocator memory;
  llvm::SmallVector<const char*> words;
  for (const std::string& arg : args)
    words.push_back(arg.c_str());
  if (llvm::Error error = llvm::cl::ExpansionContext(memory, llvm::cl::TokenizeGNUCommandLine)
                              .expandResponseFiles(words))
    throw std::runtime_error(llvm::toString(std::move(error)));
  return {words.begin(), words.end()};
}

StringRef language_of(StringRef path, StringRef compiler) {
  const StringRef extension = llvm::sys::path::extension(path);
  if (is_contained({".cc", ".cp", ".cxx", ".cpp", ".CPP", ".c++", ".C"}, extension) ||
      (extension == ".c" && llvm::sys::path::filename(compiler).contains("++")))
    return "c++";
  if (is_contained({".h", ".hh", ".H", ".hp", ".hxx", ".hpp", ".HPP", ".h++", ".tcc"}, extension))
    return "c++-header";
  return "";
}

void add_option(gcc_command& command, StringRef option, const std::string& value) {
  if (option == "-o") {
    command.output = value;
  } else if (option == "-include" || option == "-imacros") {
    command.forced_includes.insert(command.forced_includes.end(), {option.str(), value});
  } else if (option == "-D" || option == "-U") {
    command.definitions.push_back(option.str() + value);
    command.flags.push_back(option.str() + value);
  } else if (option == "-I") {
    command.user_folders.push_back(value);
    command.flags.push_back("-I" + value);
  } else if (option == "-l" && value.starts_with("cudart") && command.cuda_runtime.empty()) {
    command.cuda_runtime = "-l" + value;
  }
}

} // namespace

bool gcc_command::defines(std::string_view macro) const {
  return llvm::any_of(definitions, [&](StringRef definition) {
    return definition.consume_front("-D") && definition.split('=').first == StringRef(macro);
  });
}

gcc_command parse_gcc_command(const std::string& compiler, const arguments& args) {
  const arguments words = expand_response_files(args);
  gcc_command command;
  command.compiler = compiler;
  std::string language = "none";
  bool has_linker_input = false;
  for (size_t i = 0; i < words.size(); ++i) {
    const StringRef word = words[i];
    const bool has_next = i + 1 < words.size();
    const auto* valued =
        llvm::find_if(valued_options, [&](StringRef option) { return word.starts_with(option); });
    if (valued != std::end(valued_options)) {
      const std::string value =
          word == *valued && has_next ? words[++i] : word.substr(valued->size()).str();
      if (*valued == "-x")
        language = value;
      add_option(command, *valued, value);
    } else if (is_contained(other_valued_options, word) && has_next) {
      command.flags.insert(command.flags.end(), {word.str(), words[++i]});
    } else if (word == "-" || !word.starts_with("-")) {
      const StringRef kind = language == "none" ? language_of(word, compiler) : language;
      if (kind == "c++")
        command.sources.push_back(word.str());
      if (llvm::sys::path::filename(word).starts_with("libcudart"))
        command.cuda_runtime = word;
      (kind.ends_with("-header") ? command.precompiles : has_linker_input) = true;
    } else if (!is_contained(stages, word) && !shapes_output(word)) {
      command.flags.push_back(word.str());
    }
  }
  const auto given = [&](StringRef flag) { return is_contained(words, flag); };
  command.links = has_linker_input && llvm::none_of(stages, given);
  command.writes_line_markers =
      given("-E") && !given("-P") && !given("-dM") && !given("-M") && !given("-MM");
  return command;
}

arguments split_words(std::string_view text) {
  llvm::BumpPtrAllocator memory;
  llvm::StringSaver saver(memory);
  llvm::SmallVector<const char*> words;
  llvm::cl::TokenizeGNUCommandLine(text, saver, words);
  return {words.begin(), words.end()};
}

} // namespace debug_print::tools
