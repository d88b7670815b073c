// Follows one mention of a variable outwards, for as long as the expression leads to its elements.
#ifndef DEBUG_PRINT_PLUGIN_ANALYSIS_PATHS_H
#define DEBUG_PRINT_PLUGIN_ANALYSIS_PATHS_H

#include "syntax/Outline.h"

namespace debug_print::plugin {

struct Path {
  Span Range;
  unsigned Indirection; // left to go before an element is reached
  bool IsBare = true;   // nothing has been done to it, so its type may be anything
  bool IsAddress = false;
  bool IsPart = false;   // an element or a member, rather than the variable's own value
  bool IsNumber = false; // known to be one, so that no sum with it leads to it
  bool IsOffset =
      false; // it has come through a sum, which leads to it only if it is an array or a pointer
  Index Method = None; // the path ends in a call of this, whose result is not understood

  bool leadsToElements() const { return (IsBare && !IsNumber) || Indirection > 0; }
};

Path pathFrom(const Tokens &T, Index Mention, unsigned Indirection, bool IsNumber = false);

// Whether the span's value is the path's, give or take an offset.
bool fills(const Tokens &T, const Path &P, Span S);

struct Argument {
  Index Paren;
  size_t Position;
  Span Range;
};

// The argument of a call that the path fills.
std::optional<Argument> argumentOf(const Tokens &T, const Path &P);

bool isDeleted(const Tokens &T, const Path &P);

} // namespace debug_print::plugin

#endif
