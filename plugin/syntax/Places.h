// Maps preprocessed tokens back to places where text can be added.
//
// A token that came through macros has several such places: in a macro's definition, in an
// argument, and, if it is first or last, beside the macro's use. Each lies in a frame: a file, or
// one expansion of a macro's body, whose text may name that macro's parameters.
#ifndef DEBUG_PRINT_PLUGIN_SYNTAX_PLACES_H
#define DEBUG_PRINT_PLUGIN_SYNTAX_PLACES_H

#include "syntax/Tokens.h"

#include <optional>

namespace clang {
class SourceManager;
}

namespace debug_print::plugin {

struct Place {
  SourceLocation Loc; // of a token in the frame
  bool AfterToken;
  bool InArgument;

  bool inMacroBody() const { return Loc.isMacroID(); }
  // Whether a preprocessor directive may be put here.
  bool takesDirectives() const { return !inMacroBody() && !InArgument; }
};

// The two ends of a span, in one frame.
struct Extent {
  Place Begin;
  Place End;
};

class Places {
public:
  // `Home` is an annotation. Only the macros that it is written in are ever changed.
  Places(const Tokens &T, Index Home);

  // Each prefers a file to a macro's body, since a file's text serves just one use.
  std::optional<Place> before(Index I) const;
  std::optional<Place> after(Index I) const;
  std::optional<Extent> around(Span S) const;

  // Where a block's first statement may stand: after what has to open the block.
  std::optional<Place> entryOf(Index Brace) const;

  // The span's text as it would have to be written at `At`, if its source has such a form.
  std::optional<std::string> sourceText(Span S, const Place &At) const;

  // The same, or else with macros expanded.
  std::string text(Span S, const Place &At) const;

  // Where in a file the user would look for a token.
  SourceLocation fileLocation(Index I) const;

private:
  std::optional<SourceLocation> stepOut(SourceLocation Loc, bool AtEnd) const;
  void collect(SourceLocation Loc, bool AtEnd, bool InArgument, std::vector<Place> &Into) const;
  void collect(SourceLocation First, SourceLocation Last, bool InArgument,
               std::vector<Extent> &Into) const;
  std::optional<Place> best(Index I, bool AtEnd) const;
  template <class Candidate, class Locate>
  std::optional<Candidate> choose(const std::vector<Candidate> &All, Locate LocationOf) const;
  bool isEditable(SourceLocation Loc) const;
  bool isFragile(const FragileArguments::Map &Arguments, SourceLocation Loc) const;

  const Tokens &T;
  const clang::SourceManager &SM;
  std::vector<SourceLocation> Homes; // the annotation, then the use of each macro that holds it
};

} // namespace debug_print::plugin

#endif
