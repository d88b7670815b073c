#include "cuda/launch/kernel_names.h"

#include <cxxabi.h>

#include <algorithm>
#include <charconv>
#include <cstdlib>
#include <memory>

namespace debug_print::runtime::cuda {

// nvcc writes __nv_static_LENGTH_TAG_NAME, and Clang NAME__intern__TAG.
std::string_view without_file_tag(std::string_view symbol) {
  constexpr std::string_view prefix = "__nv_static_";
  if (!symbol.starts_with(prefix))
    return symbol.substr(0, symbol.rfind("__intern__"));
  size_t length = 0;
  const char* tag = std::from_chars(symbol.begin() + prefix.size(), symbol.end(), length).ptr;
  const std::string_view rest(tag, symbol.end());
  return rest.substr(std::min(length + 2, rest.size()));
}

std::string short_kernel_name(const std::string& mangled) {
  int status = 0;
  const std::unique_ptr<char, void (*)(void*)> demangled(
      mangled.starts_with("_Z") ? abi::__cxa_demangle(mangled.c_str(), nullptr, nullptr, &status)
                                : nullptr,
      std::free);
  if (!demangled)
    return mangled;
  // What is left outside brackets, after the return type.
  std::string name;
  int depth = 0;
  for (const char c : std::string_view(demangled.get())) {
    depth += c == '<' || c == '(' ? 1 : 0;
    if (depth == 0 && c == ' ')
      name.clear();
    else if (depth == 0 && (c != ':' || !(name.empty() || name.ends_with("::"))))
      name += c;
    depth -= (c == '>' || c == ')') && depth > 0 ? 1 : 0;
  }
  return name.empty() ? mangled : name;
}

} // namespace debug_print::runtime::cuda
