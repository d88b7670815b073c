// Finds the variables that a declaration introduces.
#ifndef DEBUG_PRINT_PLUGIN_SYNTAX_DECLARATIONS_H
#define DEBUG_PRINT_PLUGIN_SYNTAX_DECLARATIONS_H

#include "syntax/Outline.h"

namespace debug_print::plugin {

struct Declarator {
  Index Name = None; // an unnamed parameter has none
  Span Range;        // from the previous comma to the next
  Span Specifiers;   // shared by the whole declaration
  Span Initializer;
  unsigned Indirection = 0; // pointer levels and array dimensions
  bool IsPointer = false;
  bool IsReference = false; // a structured binding counts as one
  bool IsBinding = false;
  bool IsPack = false;
  bool IsBitField = false;
};

// Empty if the tokens, without their semicolon, are not a declaration of variables.
std::vector<Declarator> parseDeclaration(const Tokens &T, Span S);

std::vector<Declarator> parseParameters(const Tokens &T, Index Paren);

// Whether the specifiers spell a number type in keywords, or as a well-known *_t.
bool hasArithmeticType(const Tokens &T, const Declarator &D);

// Whether nothing can be written through the variable.
bool hasConstType(const Tokens &T, const Declarator &D);

// Whether it lives in the function's own registers or stack.
bool isAutomatic(const Tokens &T, const Declarator &D);

// How many bounds the array has, if one of them is known only at run time; otherwise zero.
unsigned variableLengthRank(const Tokens &T, const Declarator &D);

// The variables of the innermost declaration that holds a token, be it a statement or a clause.
std::vector<Declarator> declarationAround(const Tokens &T, Index I);

struct Local {
  Declarator Decl;
  Index ScopeEnd;
};

// The local variable or parameter that the identifier at `I` declares.
std::optional<Local> localDeclaredAt(const Tokens &T, Index I);

// The local variable or parameter that the identifier at `Use` refers to.
std::optional<Local> lookUpLocal(const Tokens &T, Index Use);

} // namespace debug_print::plugin

#endif
