// Follows one mention of a variable outwards, for as long as the expression leads to its elements.
#ifndef DEBUG_PRINT_PLUGIN_ANALYSIS_PATHS_H
#define DEBUG_PRINT_PLUGIN_ANALYSIS_PATHS_H

#include "syntax/Syntax.h"

namespace debug_print::plugin {

struct Path {
  Span Range;
  unsigned Indirection; // left to go before an element is reached
  bool IsBare = true;   // nothing has been done to it, so its type may be anything
  bool IsAddress = false;
  bool IsPart = false; // an element or a member, rather than the variable's own value
  Index Method = None; // the path ends in a call of this, whose result is not understood

  bool leadsToElements() const { return IsBare || Indirection > 0; }
};

Path pathFrom(const Tokens &T, Index Mention, unsigned Indirection);

// Whether the span's value is the path's, give or take an offset.
bool fills(const Tokens &T, const Path &P, Span S);

} // namespace debug_print::plugin

#endif
