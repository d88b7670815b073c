// Declares the watch of one annotated variable, and has its moments followed.
#ifndef DEBUG_PRINT_PLUGIN_PLAN_WATCH_H
#define DEBUG_PRINT_PLUGIN_PLAN_WATCH_H

#include "plan/Moments.h"

namespace debug_print::plugin {

// Where a watch's declaration goes.
struct Anchor {
  Place At;
  Role Part;
  Span Beside;
};

class Watch : private Watched {
public:
  using Watched::Watched;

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
  void add(const Anchor &Where, StringRef Purpose, const std::string &Code, int Rank = 0);
};

} // namespace debug_print::plugin

#endif
