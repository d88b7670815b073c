#include "command_line/gcc_command.h"

#include "command_line/gcc_options.h"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/StringSaver.h>

namespace debug_print::tools {
namespace {

using llvm::is_contained;
using llvm::StringRef;

// The -d options that change what the preprocessor writes.
bool dumps_macros(StringRef name) {
  return name.consume_front("-d") && !name.starts_with("ump") &&
         name.find_first_of("MDNIU") != StringRef::npos;
}

bool shapes_output(StringRef name) {
  return is_contained({"-MD", "-MMD", "-MP", "-MG", "-MF", "-MT", "-MQ", "-P", "-C", "-CC", "-H",
                       "-v", "-fpch-preprocess", "-fpreprocessed"},
                      name) ||
         dumps_macros(name) || name.starts_with("-save-temps") || name.starts_with("-fdeps-");
}

bool is_stage(StringRef name) {
  return is_contained({"-c", "-S", "-E", "-M", "-MM", "-fsyntax-only", "-r"}, name);
}

StringRef language_of(StringRef path, StringRef compiler) {
  const StringRef extension = llvm::sys::path::extension(path);
  const bool c_is_cxx = llvm::sys::path::filename(compiler).contains("++");
  if (is_contained({".cc", ".cp", ".cxx", ".cpp", ".CPP", ".c++", ".C"}, extension) ||
      (extension == ".c" && c_is_cxx))
    return "c++";
  if (extension == ".ii" || (extension == ".i" && c_is_cxx))
    return "c++-cpp-output";
  if (is_contained({".h", ".hh", ".H", ".hp", ".hxx", ".hpp", ".HPP", ".h++", ".tcc"}, extension))
    return "c++-header";
  return "";
}

void add_linker_input(gcc_command& command, StringRef word) {
  command.links = true;
  command.stops_early |= is_contained({"-r", "-Ur", "--relocatable"}, word);
  if (command.cuda_runtime.empty() &&
      (word.starts_with("-lcudart") || word.starts_with("-l:libcudart") ||
       (!word.starts_with("-") && llvm::sys::path::filename(word).starts_with("libcudart"))))
    command.cuda_runtime = word;
}

void add_input(gcc_command& command, const std::string& path, StringRef language) {
  command.flags.push_back(fmt::format("-D{}{}", place_holder, command.flags.size()));
  if (language == "c++")
    command.sources.push_back(path);
  else if (language == "c++-cpp-output")
    command.preprocessed.push_back(path);
  if (language.ends_with("-header"))
    command.precompiles = true;
  else
    add_linker_input(command, path);
}

void add_option(gcc_command& command, const gcc_option& option) {
  const std::string& name = option.name;
  const std::string value = option.value.value_or("");
  if (name == "-o") {
    command.output = value;
  } else if (name == "-include" || name == "-imacros") {
    command.forced_includes.insert(command.forced_includes.end(), {name, value});
  } else if (name == "-D" || name == "-U") {
    command.definitions.push_back(name + value);
    command.flags.push_back(name + value);
  } else if (name == "-I") {
    command.user_folders.push_back(value);
    command.flags.insert(command.flags.end(), {name, value});
  } else if (name == "-l" || name == "-Xlinker") {
    add_linker_input(command, name == "-l" ? name + value : value);
  } else if (is_stage(name)) {
    command.stops_early = true;
  } else if (!shapes_output(name)) {
    command.flags.push_back(name);
    if (option.value)
      command.flags.push_back(value);
  }
}

} // namespace

bool gcc_command::defines(std::string_view macro) const {
  return llvm::any_of(definitions, [&](StringRef definition) {
    return definition.consume_front("-D") && definition.split('=').first == StringRef(macro);
  });
}

gcc_command parse_gcc_command(const std::string& compiler, const arguments& args) {
  const std::vector<gcc_option> options = read_gcc_options(args);
  gcc_command command;
  command.compiler = compiler;
  std::string language = "none";
  for (const gcc_option& option : options) {
    const std::string value = option.value.value_or("");
    if (option.name == "-x")
      language = value;
    else if (option.name.empty())
      add_input(command, value, language == "none" ? language_of(value, compiler) : language);
    else
      add_option(command, option);
  }
  const auto given = [&](StringRef name) {
    return llvm::any_of(options, [&](const gcc_option& option) { return option.name == name; });
  };
  if (given("-fpreprocessed"))
    llvm::append_range(command.preprocessed, std::exchange(command.sources, {}));
  command.links = command.links && !command.stops_early;
  command.is_static = given("-static") || given("-static-pie");
  command.writes_line_markers =
      given("-E") && !given("-P") && !given("-M") && !given("-MM") &&
      llvm::none_of(options, [](const gcc_option& option) { return dumps_macros(option.name); });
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
