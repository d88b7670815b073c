#include "compile/preprocessed.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSet.h>
#include <llvm/Support/MemoryBuffer.h>

#include <algorithm>
#include <optional>

namespace debug_print::tools {
namespace {

using llvm::StringRef;

struct place {
  std::string file;
  long line = 0;
};

// Parses `# 12 "file" 1 3`.
std::optional<place> line_marker(StringRef text) {
  place marked;
  if (!text.consume_front("# ") || text.consumeInteger(10, marked.line) ||
      !text.consume_front(" \""))
    return std::nullopt;
  for (size_t i = 0; i < text.size() && text[i] != '"'; ++i)
    marked.file += text[i] == '\\' && i + 1 < text.size() ? text[++i] : text[i];
  return marked;
}

bool is_word_part(char c) { return llvm::isAlnum(c) || c == '_'; }

// The length of the literal, word or single character at the start of `text`.
size_t token_length(StringRef text) {
  if (text[0] == '"' || text[0] == '\'') {
    size_t end = 1;
    while (end < text.size() && text[end] != text[0] && text[end] != '\n')
      end += text[end] == '\\' ? 2 : 1;
    return end + 1;
  }
  if (llvm::isDigit(text[0]))
    return text.find_if([](char c) { return !is_word_part(c) && c != '\''; });
  const StringRef word = text.take_while(is_word_part);
  if (llvm::is_contained({"R", "LR", "uR", "UR", "u8R"}, word) &&
      text.substr(word.size()).starts_with("\"")) {
    const std::string closing = (")" + text.slice(word.size() + 1, text.find('(')) + "\"").str();
    return std::min(text.find(closing), text.size()) + closing.size();
  }
  return std::max<size_t>(word.size(), 1);
}

} // namespace

bool mentions_debug_print(const std::string& path) {
  const auto source = llvm::MemoryBuffer::getFile(path);
  return source && (*source)->getBuffer().contains("debug_print");
}

bool sources_mention_debug_print(std::string_view preprocessed) {
  llvm::StringSet<> seen;
  for (const StringRef line : llvm::split(preprocessed, '\n')) {
    const std::optional<place> marked = line_marker(line);
    if (!marked || !seen.insert(marked->file).second)
      continue;
    // Markers also name <built-in>, and whatever a #line directive gave.
    if (mentions_debug_print(std::string(marked->file)))
      return true;
  }
  return false;
}

std::vector<std::string> annotations_in(const std::string& preprocessed) {
  std::vector<std::string> found;
  place here;
  StringRef previous;
  int depth = 0; // of brackets, from the start of the current attribute list
  for (StringRef rest = preprocessed; !rest.empty();) {
    const StringRef token = rest.take_front(rest[0] == '#' ? rest.find('\n') : token_length(rest));
    rest = rest.substr(token.size());
    here.line += static_cast<long>(token.count('\n'));
    if (const std::optional<place> marked = line_marker(token))
      here = {marked->file, marked->line - 1};
    if (llvm::isSpace(token[0]) || token[0] == '#')
      continue;
    if (depth == 0 && token == "[" && previous == "[")
      depth = 2;
    else if (depth > 0)
      depth += static_cast<int>(token == "[" || token == "(") -
               static_cast<int>(token == "]" || token == ")");
    const std::string where = depth == 2 && token == "debug_print" && previous != ":"
                                  ? here.file + ":" + std::to_string(here.line)
                                  : "";
    if (!where.empty() && !llvm::is_contained(found, where))
      found.push_back(where);
    previous = token;
  }
  return found;
}

} // namespace debug_print::tools
