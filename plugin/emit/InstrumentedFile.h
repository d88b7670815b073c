// A source file with its edits applied.
#ifndef DEBUG_PRINT_PLUGIN_EMIT_INSTRUMENTED_FILE_H
#define DEBUG_PRINT_PLUGIN_EMIT_INSTRUMENTED_FILE_H

#include <string>

namespace debug_print::plugin {

enum class Layout {
  SameLine,    // added text joins the line that it belongs to
  KeepColumns, // it gets lines of its own, between #line directives, so columns stay right too
};

struct InstrumentedFile {
  std::string Path; // as the preprocessor found it
  std::string Text;
};

} // namespace debug_print::plugin

#endif
