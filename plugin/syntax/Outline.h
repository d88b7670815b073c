// The statements of a function, and how they nest.
#ifndef DEBUG_PRINT_PLUGIN_SYNTAX_OUTLINE_H
#define DEBUG_PRINT_PLUGIN_SYNTAX_OUTLINE_H

#include "syntax/Syntax.h"

namespace debug_print::plugin {

struct Statement {
  Span Range;          // with its attributes, without its labels
  bool InBlock = true; // else it is the body of a control statement, and has no braces
};

Index skipLabels(const Tokens &T, Index I);
Index endOfStatement(const Tokens &T, Index Begin);
bool leavesFunction(const Tokens &T, const Statement &S);

// The innermost statement that a token is part of.
std::optional<Statement> statementAt(const Tokens &T, Index I);

// The statement that another is part of.
std::optional<Statement> enclosingStatement(const Tokens &T, const Statement &S);

// The last statement of ({ ... }) gives it its value.
bool yieldsValue(const Tokens &T, const Statement &S);

bool isLoop(const Tokens &T, const Statement &S);

// The first token from which a loop within the span may come to `I` again; None if there is none.
Index outermostLoop(const Tokens &T, Index I, Span Within);

// The head and body of the outermost function around a token; empty if there is none.
Span outermostFunction(const Tokens &T, Index I);

struct Member {
  Span Range; // without its semicolon
  bool IsPublic;
};

// The declarations in a class's body, but for those of functions. `IsPublic` is the default access.
std::vector<Member> membersOf(const Tokens &T, Index Body, bool IsPublic = true);

// The words of the OpenMP directives on the statement that starts at `Begin`.
llvm::SmallVector<StringRef> openMPWords(const Tokens &T, Index Begin);

} // namespace debug_print::plugin

#endif
