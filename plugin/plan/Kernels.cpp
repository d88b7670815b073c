#include "plan/Kernels.h"

#include "debug_print/detail/abi/config.h"
#include "llvm/Support/FormatVariadic.h"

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

// Clang lets the device call constexpr functions and lambdas, marked or not.
bool mayRunOnDevice(const Tokens &T, Index Start, Index Annotation) {
  const Index Paren = parametersOf(T, Start);
  if (Paren == None || hasCudaAttribute(T, {Start, std::max(Paren, Annotation)}, "device") ||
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

} // namespace

std::string markKernels(const Unit &U, llvm::ArrayRef<Index> Annotations, bool Anywhere) {
  const Tokens &T = U.T;
  std::map<StringRef, size_t> Kernels;
  for (const Index Annotation : Annotations) {
    const Index Start = startOfFunction(T, Annotation);
    const Index Paren = parametersOf(T, Start);
    if (Paren != None && isKernel(T, Paren))
      Kernels.emplace(functionName(T, Paren), 0);
    else
      Anywhere = Anywhere || mayRunOnDevice(T, Start, Annotation);
  }
  for (const auto &[Name, Parameters] : U.ProbedKernels)
    Kernels[Name] = Parameters;

  std::string Text = Anywhere ? "DEBUG_PRINT_MARKER(0, 0)\n" : "";
  for (const auto &[Name, Parameters] : Kernels)
    Text += llvm::formatv("DEBUG_PRINT_MARKER({0}UL, {1})\n",
                          detail::hash_text(Name.data(), Name.size()), Parameters);
  return Text;
}

} // namespace debug_print::plugin
