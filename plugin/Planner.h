// Works out what each annotation is attached to, and has it instrumented or reported.
#ifndef DEBUG_PRINT_PLUGIN_PLANNER_H
#define DEBUG_PRINT_PLUGIN_PLANNER_H

#include "Writer.h"

namespace debug_print::plugin {

void planEdits(Unit &U, llvm::ArrayRef<Annotation> Annotations);

} // namespace debug_print::plugin

#endif
