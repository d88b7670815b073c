// The last line of defence: an annotation that reaches Clang's own parser is an error.
#ifndef DEBUG_PRINT_PLUGIN_UNHANDLED_ATTRIBUTE_H
#define DEBUG_PRINT_PLUGIN_UNHANDLED_ATTRIBUTE_H

namespace debug_print::plugin {

// A compilation that has failed over an annotation needs no second error for it.
void reportUnhandledAttributes(bool Wanted);

} // namespace debug_print::plugin

#endif
