// The variables of one function, and which of them can be read without harm.
#ifndef DEBUG_PRINT_PLUGIN_ADD_SURVEY_H
#define DEBUG_PRINT_PLUGIN_ADD_SURVEY_H

#include "add/Functions.h"
#include "syntax/Declarations.h"

namespace debug_print::plugin {

struct Variable : Local {
  enum Kinds {
    Parameter,
    InBlock,
    InHead,   // of an if, a switch or a loop
    Doubtful, // it may be an expression that only looks like a declaration
  };
  Kinds Kind;
  Index Frame; // see frameOf

  bool startsWithValue() const {
    return Kind == Parameter || !Decl.Initializer.empty() || Decl.IsBitField;
  }
};

// In the order of their names.
std::vector<Variable> findVariables(const Tokens &T, const Function &F);

// The body of the innermost function or lambda around a token of `F`. None where a statement is not
// run, as in a requires-expression.
Index frameOf(const Tokens &T, const Function &F, Index I);

// Why a wildcard never reads the variable; empty if it does, once the variable has a value.
StringRef reasonNotToRead(const Tokens &T, const Variable &V);

bool isWrittenInFile(const Tokens &T, Index I);

} // namespace debug_print::plugin

#endif
