// Instruments one annotated variable: declares its watch, and arranges its moments.
#ifndef DEBUG_PRINT_PLUGIN_PLAN_WATCH_H
#define DEBUG_PRINT_PLUGIN_PLAN_WATCH_H

#include "analysis/Barriers.h"
#include "analysis/Effects.h"
#include "emit/Writer.h"

namespace debug_print::plugin {

struct Subject {
  Declarator Decl;
  Annotation Attributes;
  bool IsParameter = false;
  bool Implied = false;     // by an annotation on its function
  bool SharesTitle = false; // with other variables
};

// Where a watch's declaration goes.
struct Anchor {
  Place At;
  Role Part;
  Span Beside;
};

class Watch {
public:
  Watch(Unit &U, const Subject &Variable, Span Scope);

  // Dumps a parameter ahead of the member initializer that changes it, if there is one.
  void followInitializers(Span Initializers);

  void declare(const Anchor &Where, bool ForProbes = false);

  // Dumps `init`, and arms `exit`.
  void start(const Anchor &Where, bool AfterProbes = false);

  // Adds the dumps after writes and barriers, and before the variable is released.
  void followScope();

  // Whether a kernel's parameter may be a tensor that the whole grid should dump.
  bool wantsProbe() const;
  std::string probeCall(const Place &At) const;

private:
  enum class ExitRule { Never, IfWrittenThrough, IfWritten, UnlessSynced, Always };

  void chooseMoments();
  void add(const Anchor &Where, StringRef Purpose, const std::string &Text, int Rank = 0);
  std::string variableName(const Place &At) const;
  std::string name(const Place &At) const;
  std::string ruleName() const;
  std::string leaveCall() const;
  std::string makeWatch(const Place &At);

  // In Moments.cpp.
  void findNamesakes();
  bool canReach(Index I) const;
  bool mayOutliveWatch(Index Lambda) const;
  Index enclosingLambda(Index I) const;
  std::vector<Index> occasionsOf(Index I) const;
  bool addAround(Index I, llvm::function_ref<bool(const Statement &)> Add) const;
  std::string extraGuard(const Place &At, StringRef Rule) const;
  bool followWriteInHead(Effect::Kinds Kind, Index I);
  void followWrite(Effect::Kinds Kind, Index I);
  void followRelease(Effect::Kinds Kind, Index I);
  void followOwner(Index Name);
  void followBarrier(const Barrier &B);

  // In Exits.cpp.
  bool lacksGuards() const;
  bool mayWrite(Span S) const;
  bool leaveAfter(Span Value, StringRef Rule);
  bool leaveWith(const Statement &S, StringRef Rule);
  std::string leaveStatement(const Place &At, StringRef Rule) const;
  void followExits(Span Within, StringRef Rule);

  Unit &U;
  const Tokens &T;
  const Subject &Variable;
  const Annotation &A;
  Span Scope;
  Writer W;
  unsigned ArrayRank; // nonzero for a variable-length array, which is watched through a pointer
  std::vector<Effect> Effects;
  std::vector<Barrier> Barriers;
  std::vector<Span> Hidden;  // where another watch has this one's name
  std::vector<Span> Private; // where OpenMP gives each thread a copy
  Moments When;
  ExitRule Exit = ExitRule::Never;
};

} // namespace debug_print::plugin

#endif
