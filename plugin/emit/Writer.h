// Writes the injected code for one annotation, and puts it in place.
#ifndef DEBUG_PRINT_PLUGIN_EMIT_WRITER_H
#define DEBUG_PRINT_PLUGIN_EMIT_WRITER_H

#include "analysis/Instructions.h"
#include "emit/Edits.h"
#include "syntax/Annotation.h"
#include "syntax/Declarations.h"

namespace debug_print::plugin {

// What all the annotations of a translation unit share.
struct Unit {
  const Tokens &T;
  Reporter &Report;
  Edits &Changes;
  Callees Functions{T};
  Instructions Code{T, Functions};
  std::set<std::string> Sites = {}; // initializers of detail::known_site
  bool MayPrintStructs = false;
  llvm::StringSet<> BarrierFields = {}; // of dumped structs: those that are in use as mbarriers
  std::set<Index> Annotated = {};       // the names of variables
};

// The qualified name of something in the injected headers.
std::string injected(const llvm::Twine &Name);

// A string literal with these bytes.
std::string quote(StringRef Bytes);

class Writer {
public:
  Writer(Unit &U, const Annotation &A);

  const Places &places() const { return Where; }

  // The source of an expression, to be compiled at `At`.
  std::string expression(Span S, const Place &At) const;

  // The site of a value that is named by `Name`'s text, or by `Fallback` if that is empty.
  std::string site(Span Name, const Place &At, StringRef Fallback = "");

  // The title that the annotation gives, if any. Set it before asking for sites or options.
  void setTitle(Span Words) { Title = Words; }
  bool isStringLiteral(Span S) const;

  // Says that the extents are evaluated in probes too, where gridDim is not the launch's.
  void setProbed() { IsProbed = true; }

  // options(...) with the title, the attributes other than `when`, and the given flags.
  std::string options(const Place &At, std::vector<std::string> Parts) const;

  // Clang's own check sees every pointer; for other compilers, this sees those that are spelt so.
  void warnIfShapeless(const Declarator &D, Index Use) const;

  // The option that shows a value's words as mbarriers, if its scope uses them so and no dtype is given.
  std::vector<std::string> barrierOption(Span Value, const Place &At) const;

  // The option for `when`, whose condition is evaluated at each dump.
  std::string condition(const Place &At) const;

  // The options that give a variable-length array its extents, and a pointer to its first element.
  std::vector<std::string> extentsOfArray(const std::string &Name, unsigned Rank) const;
  static std::string firstOfArray(const std::string &Name, unsigned Rank);

  // A token's line, and a number that tells a place from any other in its function.
  std::string line(Index I, const Place &At) const;
  std::string step(const Place &At) const;

  // Each returns false if a macro is in the way. The text comes from `Make`.
  using Maker = llvm::function_ref<std::string(const Place &)>;
  bool addBefore(const Statement &S, Index Owner, StringRef Purpose, Maker Make, int Rank = 0);
  bool addAfter(const Statement &S, Index Owner, StringRef Purpose, Maker Make, int Rank = 0);
  bool addBraces(Span S, Index Owner = None);
  bool wrap(Span Expression, Index Owner, StringRef Purpose, Maker Open, Maker Close, int Rank = 0);
  bool replace(Span S, Maker Make);

  // Where text goes before or after a statement, which gets braces if it needs them.
  std::optional<Place> edgeOf(const Statement &S, bool AtEnd);

  // Where text that leads the statement at `I` goes: ahead of its pragmas, if it has any.
  std::optional<Place> ahead(Index I) const;

private:
  std::string titleBytes() const;
  std::string extents(Span S, const Place &At) const;
  // A lambda that evaluates an expression anew at each dump.
  std::string getter(Span S, const Place &At) const;
  std::string scales(Span Arguments, const Place &At) const;
  std::string captures(Span Body, const Place &At) const;

  Unit &U;
  const Tokens &T;
  const Annotation &A;
  Places Where;
  Span Title;
  bool IsProbed = false;
};

} // namespace debug_print::plugin

#endif
