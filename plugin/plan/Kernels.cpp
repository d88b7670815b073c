#include "plan/Kernels.h"

#include "syntax/Syntax.h"

namespace debug_print::plugin {
namespace {

// The first token of the outermost function that holds `I`.
Index startOfFunction(const Tokens &T, Index I) {
  Index Outermost = I;
  for (Index Open = T.parent(I); Open != None; Open = T.parent(Open))
    if (!T.is(Open, tok::l_brace) || classifyBrace(T, Open) == Brace::Code)
      Outermost = Open;
  return startOfDeclaration(T, Outermost);
}

} // namespace

// Clang lets the device call constexpr functions and lambdas, marked or not.
bool mayRunOnDevice(const Tokens &T, Index Annotation) {
  const Index Start = startOfFunction(T, Annotation);
  const Index Paren = parametersOf(T, Start);
  if (Paren == None || isKernel(T, Paren) ||
      hasCudaAttribute(T, {Start, std::max(Paren, Annotation)}, "device") ||
      T.find({Start, Paren}, tok::kw_constexpr) != None)
    return true;
  const Index Body = bodyAfter(T, Paren);
  for (Index Open = T.parent(Annotation); Open > Body; Open = T.parent(Open)) {
    const Index Inner = T.is(Open, tok::l_paren) ? bodyAfter(T, Open) : Open;
    if (Inner != None && capturesOf(T, Inner) != None)
      return true;
  }
  // On a lambda itself, an annotation follows a bracket.
  const Index Before = startOfAttributes(T, T.parent(T.parent(Annotation))) - 1;
  return Annotation > Body && T.is(Before, tok::r_square, tok::r_paren) && endsOperand(T, Before);
}

} // namespace debug_print::plugin
