#include "ptx/Importer.h"

#include "ptx/Leaves.h"
#include "ptx/code/Bodies.h"

#include "debug_print/detail/abi/module_table.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/SaveAndRestore.h"

namespace debug_print::plugin::ptx {

bool isGenerated(StringRef Name) { return Name.contains('$') || Name.starts_with("__unnamed_"); }

Importer::Importer(const Module &From, const Module &Into, bool InlinesOwnCalls)
    : From(From), Into(Into), InlinesOwnCalls(InlinesOwnCalls),
      FileOffset(Into.Files.empty() ? 0 : Into.Files.rbegin()->first) {}

std::string Importer::adapt(StringRef Body) {
  return withNewNames(
      withBareLines(InlinesOwnCalls ? withOwnCallsInlined(Body, From) : Body.str(), FileOffset));
}

std::string Importer::withNewNames(StringRef Text) {
  return renamed(Text, [&](const Use &U) {
    const Statement *Used = From.find(U.Name);
    return Used != nullptr ? import(*Used, U.IsCalled) : "";
  });
}

std::string Importer::import(const Statement &S, bool IsCalled) {
  const Statement *Namesake = Into.find(S.Name);
  // A part of a static variable has such a name too, and must be shared.
  const bool IsCopied = S.Kind == Statement::Variable
                            ? isGenerated(S.Name) && Namesake != nullptr &&
                                  (Namesake->Head != S.Head || StringRef(S.Head).contains('('))
                            : S.Kind == Statement::Function && S.HasBody && IsCalled;
  if (!IsCopied && (Namesake != nullptr || S.Kind == Statement::Kernel))
    return "";
  const std::string Name = S.Name + (IsCopied ? detail::symbols::twin : "");
  const auto [Entry, IsNew] = Imported.try_emplace({&S, IsCopied}, S);
  if (IsCopied && IsCalled && isOwnFunction(Name) && !IsInOwnFunction && !isLeaf(Name))
    EntryPoints.insert(Name);
  if (IsNew) {
    const llvm::SaveAndRestore Nested(IsInOwnFunction, isOwnFunction(Name));
    Statement &Copy = Entry->second;
    auto [Declaration, Initializer] = StringRef(S.Head).split('=');
    if (IsCopied && S.isExported())
      Declaration = Declaration.substr(Declaration.find(' ') + 1);
    Copy.Head = renamed(Declaration, S.Name, Name) +
                (Initializer.empty() ? "" : "=" + withNewNames(Initializer));
    Copy.Body = S.HasBody ? adapt(S.Body) : "";
  }
  return Name;
}

void Importer::tune(llvm::function_ref<std::string(StringRef)> Tuning) {
  for (auto &[Key, S] : Imported)
    S.Tuning = S.HasBody ? Tuning(S.Name) : "";
}

std::string Importer::imports() const {
  std::string Text;
  for (const auto &[Number, Path] : From.Files)
    Text += llvm::formatv(".file {0} {1}\n", Number + FileOffset, Path);
  for (const auto &[Key, S] : Imported)
    Text += S.Kind == Statement::Function ? S.prototype() : "";
  for (const auto &[Key, S] : Imported)
    Text += S.Kind == Statement::Variable ? S.text() : "";
  for (const auto &[Key, S] : Imported)
    Text += S.HasBody ? S.text() : "";
  return Text;
}

std::vector<StringRef> Importer::newVariables() const {
  std::vector<StringRef> Names;
  for (const auto &[Key, S] : Imported)
    if (S.Kind == Statement::Variable && !StringRef(S.Head).contains(".shared"))
      Names.emplace_back(S.Name);
  return Names;
}

} // namespace debug_print::plugin::ptx
