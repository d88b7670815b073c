// Finds the debug_print attributes, and reads what they say.
#ifndef DEBUG_PRINT_PLUGIN_SYNTAX_ANNOTATION_H
#define DEBUG_PRINT_PLUGIN_SYNTAX_ANNOTATION_H

#include "syntax/Diagnostics.h"

namespace debug_print::plugin {

struct Moments {
  bool Init = false;
  bool Exit = false;
  bool Write = false;
  bool Sync = false;
  bool Wait = false;
};

enum class Attribute {
  Plain,
  Shape,
  Stride,
  Dtype,
  At,
  When,
  Stream,
  Gather,
  Coords,
  Fragment,
  Mask,
  Scales,
  Swizzle,
  Layout
};

StringRef nameOf(Attribute Kind);

// Marks what a wildcard of --add has written, so that a type which cannot be printed is no error.
constexpr StringRef ImpliedAttribute = "added_by_wildcard";

// A run of adjacent attribute specifiers, of which at least one is ours.
struct Annotation {
  Span Range;
  Index Start = None;       // the first of our attributes
  std::vector<Span> Blanks; // what must go, so that the compiler sees only others' attributes
  std::map<Attribute, Span> Arguments;
  Moments At;
  bool Valid = true;
  bool IsImplied = false;

  bool has(Attribute Kind) const { return Arguments.count(Kind) != 0; }
  Span argumentsOf(Attribute Kind) const { return has(Kind) ? Arguments.at(Kind) : Span(); }

  // Takes over the attributes that this one lacks.
  void inherit(const Annotation &Other);
};

// Whether the argument of `dtype` names one of ggml's quantized blocks.
bool isBlockFormat(StringRef Word);

std::vector<Annotation> findAnnotations(const Tokens &T, Reporter &Report);

// Checks what can be checked once all of a subject's attributes are together.
bool checkCombination(const Tokens &T, const Annotation &A, Reporter &Report);

} // namespace debug_print::plugin

#endif
