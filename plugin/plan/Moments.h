// Chooses the moments of an annotated variable, from its attributes and from what its scope does.
#ifndef DEBUG_PRINT_PLUGIN_PLAN_MOMENTS_H
#define DEBUG_PRINT_PLUGIN_PLAN_MOMENTS_H

#include "analysis/Barriers.h"
#include "analysis/Effects.h"
#include "analysis/Fills.h"
#include "analysis/Reach.h"
#include "emit/WatchText.h"

namespace debug_print::plugin {

// What code out of sight may write: the elements that the variable points to, or also its own bytes.
enum class UnseenWrites { None, ToElements, ToItself };

// What all who place the variable's dumps work from.
struct Watched {
  Watched(Unit &U, const Subject &Variable, Span Scope);
  Watched(const Watched &) = delete;
  Watched &operator=(const Watched &) = delete;

  // Whether `exit` is dumped without the runtime's help.
  bool showsExit() const { return Exit > ExitRule::IfChanged; }
  bool isHostPass() const;

  // Warns that the variable is not dumped at a write, a barrier or an exit.
  void reportHidden(Index At, StringRef Moment) const;

  Unit &U;
  const Tokens &T;
  const Subject &Variable;
  Index Name;
  Span Scope;
  Writer W;
  WatchText Text;
  Reach InReach;
  std::vector<Effect> Effects;
  std::vector<Barrier> Barriers;
  std::vector<std::pair<Wait, Arrival>> Waits;
  Moments When;
  ExitRule Exit = ExitRule::NoGuard;
  UnseenWrites Unseen = UnseenWrites::None; // where an `exit` may be wanted, and not be due
};

} // namespace debug_print::plugin

#endif
