// The outline of C++ that placement needs: brackets' roles, expressions and functions.
#ifndef DEBUG_PRINT_PLUGIN_SYNTAX_SYNTAX_H
#define DEBUG_PRINT_PLUGIN_SYNTAX_SYNTAX_H

#include "syntax/Tokens.h"

#include <optional>

namespace debug_print::plugin {

// Steps over any [[...]], __attribute__((...)) and alignas(...).
Index skipAttributes(const Tokens &T, Index I);
// The first token of the attributes that end just before `I`, or `I`.
Index startOfAttributes(const Tokens &T, Index I);
bool isInAttribute(const Tokens &T, Index I);

// Whether the span has __attribute__((Name)), or CUDA's __Name__.
bool hasCudaAttribute(const Tokens &T, Span S, StringRef Name);

enum class Context { Type, Expression, TemplateHead };

// The token after the template arguments that open at `Less`; None if it is a comparison.
Index skipAngles(const Tokens &T, Index Less, Context Where);

// Like Tokens::next, but also steps over template arguments.
Index nextOutsideAngles(const Tokens &T, Index I, Context Where);

std::vector<Span> splitAtCommas(const Tokens &T, Span S, Context Where);

bool mentions(const Tokens &T, Span S, StringRef Name);

bool isAssignment(const Tokens &T, Index I);

// Whether the token can be the last of an operand, which makes a following * or & binary.
bool endsOperand(const Tokens &T, Index I);

// The first token of the postfix expression or name that ends at `Last`.
Index startOfPostfix(const Tokens &T, Index Last);

// The name before a call's parenthesis, template arguments and launch configuration aside.
Index calleeOf(const Tokens &T, Index Paren);

// Whether the token opens the arguments of a call by name.
bool isCall(const Tokens &T, Index Paren);

// The if, for, while, switch or catch that a parenthesis belongs to.
Index controlKeywordOf(const Tokens &T, Index Paren);

// The part of a control statement's head, between its semicolons, that holds `I`.
Span clauseAround(const Tokens &T, Index Paren, Index I);

enum class Brace { Namespace, Class, Code, List };
Brace classifyBrace(const Tokens &T, Index Open);

// The brace of the class whose head starts with the key at `Key`, if this is its definition.
Index classBodyAfter(const Tokens &T, Index Key);

// The first token of the declaration that `I` is part of, outside any function body.
Index startOfDeclaration(const Tokens &T, Index I);

// The parenthesis of the parameters, if the declaration that starts at `Begin` is a function's.
Index parametersOf(const Tokens &T, Index Begin);

StringRef functionName(const Tokens &T, Index Paren);
bool isKernel(const Tokens &T, Index Paren);

// The brace of the body that follows the parameters which open at `Paren`.
Index bodyAfter(const Tokens &T, Index Paren);

// The bracket of the captures, if `Open` is a lambda's body.
Index capturesOf(const Tokens &T, Index Open);

} // namespace debug_print::plugin

#endif
