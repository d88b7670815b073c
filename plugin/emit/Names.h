// Keeps the injected code clear of the user's own names.
//
// The headers come ahead of the user's macros, but the calls come after them. A word of ours that the
// user makes a macro gets another spelling in both.
#ifndef DEBUG_PRINT_PLUGIN_EMIT_NAMES_H
#define DEBUG_PRINT_PLUGIN_EMIT_NAMES_H

#include "emit/InstrumentedFile.h"
#include "syntax/Tokens.h"

#include <set>

namespace debug_print::plugin {

class Names {
public:
  // With the header, the user's code knows our namespace by its name.
  Names(const Tokens &T, bool IncludesHeader);

  // Respells the injected calls.
  void protect(std::vector<InstrumentedFile> &Files);

  // Makes the code, which includes our headers, declare what the calls now name.
  std::string adapt(const std::string &Code) const;

  // Where detail:: is, for code that holds the user's names too.
  std::string detailNamespace() const;

private:
  std::string respelt(StringRef Text);

  const Tokens &T;
  bool IsNamespaceTaken;
  std::set<std::string> Taken;
};

} // namespace debug_print::plugin

#endif
