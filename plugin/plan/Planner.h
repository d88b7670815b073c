// Works out what each annotation is attached to, and has it instrumented or reported.
#ifndef DEBUG_PRINT_PLUGIN_PLAN_PLANNER_H
#define DEBUG_PRINT_PLUGIN_PLAN_PLANNER_H

#include "emit/Writer.h"

namespace debug_print::plugin {

void planEdits(Unit &U, llvm::ArrayRef<Annotation> Annotations);

} // namespace debug_print::plugin

#endif
