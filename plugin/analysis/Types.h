// What the definitions in a translation unit say about a type that is known by its name.
#ifndef DEBUG_PRINT_PLUGIN_ANALYSIS_TYPES_H
#define DEBUG_PRINT_PLUGIN_ANALYSIS_TYPES_H

#include "syntax/Declarations.h"

namespace debug_print::plugin {

// Whether the specifiers name a reference through an alias, or through decltype.
bool mayHideReference(const Tokens &T, Span Specifiers);

// The bodies of the classes whose names stand in the span.
std::vector<Index> classesNamedIn(const Tokens &T, Span S);

// The non-static data members of the class with this body.
std::vector<Declarator> fieldsOf(const Tokens &T, Index Body);

// Whether a class that the span names has a field through which another object can be written.
bool holdsReference(const Tokens &T, Span S);

// Why a reference cannot be bound to a member.
enum Quirk : unsigned {
  BitField = 1,
  Packed = 2,
  Undefined = 4, // a static constant, which may have no definition
};

// The quirks of all members that have this name.
unsigned quirksOf(const Tokens &T, StringRef Member);

// Whether a structured binding seems to name a bit-field or a packed field.
bool bindsQuirkyField(const Tokens &T, const Declarator &Binding);

} // namespace debug_print::plugin

#endif
