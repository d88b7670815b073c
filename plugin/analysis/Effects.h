// What a scope may do to a variable.
//
// This reads syntax and the declarations of callees, and errs towards "may write". What it cannot
// know, whether the variable is a view or a plain value, is left to the injected templates; whether
// a callee did free it, to the runtime.
#ifndef DEBUG_PRINT_PLUGIN_ANALYSIS_EFFECTS_H
#define DEBUG_PRINT_PLUGIN_ANALYSIS_EFFECTS_H

#include "analysis/Callees.h"

namespace debug_print::plugin {

struct Effect {
  enum Kinds {
    Through, // its value is handed on, which matters if it points to the elements
    Write,
    Free,       // if it is a pointer or a tensor
    FreePart,   // a field is freed, which may hold a tensor's elements
    Move,       // unless it is trivially copyable
    Forward,    // the same, and unless it is a reference to an lvalue
    Return,     // it may be moved from, but is not otherwise changed
    FreeSource, // what it points into is freed
    Adopt,      // another variable, whose name this is at, frees it when its own scope ends
  };
  Kinds Kind;
  Index At;
  Fate Certainty = Fate::Freed; // of a free, or of the end of an owner
  bool Assigns = false;         // it gives the variable itself a new value, other than null
  bool IsBySource = false; // it names what the variable points into, and so proves nothing about it
  bool NeedsOwner = false; // it frees nothing unless the local at `At` has a destructor

  bool writes() const { return Kind < Free; }
  bool frees() const { return Kind == Free || Kind == FreePart || Kind == FreeSource; }
  bool changes() const { return Kind < Return && Certainty > Fate::Unknown; }
};

std::vector<Effect> findEffects(const Tokens &T, Callees &Functions, const Declarator &Variable,
                                Span Scope);

} // namespace debug_print::plugin

#endif
