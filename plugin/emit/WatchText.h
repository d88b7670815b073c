// The text of the calls that declare and use a variable's watch; detail/watch/watch.h has them.
#ifndef DEBUG_PRINT_PLUGIN_EMIT_WATCH_TEXT_H
#define DEBUG_PRINT_PLUGIN_EMIT_WATCH_TEXT_H

#include "emit/Writer.h"

namespace debug_print::plugin {

struct Subject {
  Declarator Decl;
  Annotation Attributes;
  bool IsParameter = false;
  bool Implied = false;     // by an annotation on its function
  bool SharesTitle = false; // with other variables
};

// From the weakest to the strongest. All but the first are detail::at_exit's.
enum class ExitRule {
  NoGuard,
  Never,
  IfChanged,
  IfWrittenThrough,
  IfWritten,
  UnlessSynced,
  Always
};

class WatchText {
public:
  WatchText(Unit &U, const Subject &Variable, Writer &W);

  // Says that asynchronous copies write the variable.
  void setFilled() { IsFilled = true; }

  std::string variable(const Place &At) const;
  std::string watch(const Place &At) const;

  // Neither a pack nor a binding of a bit-field can be watched. They are dumped at once.
  bool hasWatch() const { return !Variable.Decl.IsPack && !IsUnbindable; }

  // An expression that yields the watch, or that dump.
  std::string make(const Place &At) const;

  // A variable-length array is watched through a pointer, which this declares.
  bool isVariableLength() const { return ArrayRank > 0; }
  std::string declareFirstElement(const Place &At) const;

  // Dumps `init` and `exit` through a watch that lives no longer.
  std::string showAtOnce(const Place &At, bool AtInit, ExitRule Rule) const;

  // A statement by which the records say so, if the variable could change with no `exit` to show it.
  std::string mindUnseenWrites(const Place &At, ExitRule Rule, bool Escapes) const;

  // The member calls that dump `exit`, and that have it held; `Event` is a detail::look.
  static std::string leave(ExitRule Rule, StringRef Line = "");
  static std::string release(ExitRule Rule, StringRef Event, StringRef Line);
  // Dump `exit` when the block around `At` ends: the watch's own block, or an inner one.
  std::string guard(const Place &At, ExitRule Rule) const;
  std::string innerGuard(const Place &At, ExitRule Rule) const;
  // Has `exit` held when the block around `At` ends, at `Line`.
  std::string releaseGuard(const Place &At, ExitRule Rule, StringRef Event, StringRef Line) const;
  // Where no guard is allowed: dump `exit` at once, or at the end of the expression.
  std::string leaveNow(const Place &At, ExitRule Rule) const;
  std::string leaveAfterExpression(const Place &At, ExitRule Rule) const;

private:
  Unit &U;
  const Subject &Variable;
  Writer &W;
  unsigned ArrayRank;
  bool IsUnbindable;
  bool IsFilled = false;
};

} // namespace debug_print::plugin

#endif
