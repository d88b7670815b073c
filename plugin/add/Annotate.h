// Writes the annotations that patterns stand for, and says which patterns match nothing.
#ifndef DEBUG_PRINT_PLUGIN_ADD_ANNOTATE_H
#define DEBUG_PRINT_PLUGIN_ADD_ANNOTATE_H

#include "add/Pattern.h"
#include "emit/Edits.h"

namespace debug_print::plugin {

// A pattern that sweeps adds no annotation, but is checked like the others.
void annotate(const Tokens &T, llvm::ArrayRef<Pattern> Patterns, Reporter &Report, Edits &Changes,
              bool ReportsMisses);

// A line for each variable that the patterns match.
std::string listVariables(const Tokens &T, llvm::ArrayRef<Pattern> Patterns);

} // namespace debug_print::plugin

#endif
