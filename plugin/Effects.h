// What a scope may do to a variable, and where its block barriers are.
//
// This reads syntax and the declarations of callees, and errs towards "may write". What it cannot
// know, whether the variable is a view or a plain value, is left to the injected templates.
#ifndef DEBUG_PRINT_PLUGIN_EFFECTS_H
#define DEBUG_PRINT_PLUGIN_EFFECTS_H

#include "Callees.h"

namespace debug_print::plugin {

struct Effect {
  enum Kinds {
    Through, // its value is handed on, which matters if it points to the elements
    Write,
    Release, // it is freed or moved from
    Return,  // it may be moved from, but is not otherwise changed
  };
  Kinds Kind;
  Index At;
};

std::vector<Effect> findEffects(const Tokens &T, Callees &Functions, const Declarator &Variable,
                                Span Scope);

struct Barrier {
  Span Call;
  bool HasResult;
  Span Group; // if not empty, it is a block barrier only if this is a thread block
};

std::vector<Barrier> findBarriers(const Tokens &T, Span Scope);

} // namespace debug_print::plugin

#endif
