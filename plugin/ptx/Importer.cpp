#include "ptx/Importer.h"

#include "ptx/Bodies.h"
#include "ptx/CallTree.h"
#include "ptx/Leaves.h"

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

std::string withSharedVariablesMerged(StringRef Joined, llvm::ArrayRef<StringRef> Roots) {
  Module Whole(Joined);
  llvm::StringSet<> Reached;
  for (const StringRef Root : Roots) {
    const CallTree From(Whole.find(Root)->Body, Whole);
    Reached.insert(Root);
    Reached.insert_range(From.Callees.keys());
  }
  llvm::StringSet<> Seen;
  std::map<std::string, std::string> Merged; // declarations, and what they are to be in the module
  for (const StringRef Name : Reached.keys())
    for (const StringRef Line : llvm::split(Whole.find(Name)->Body, '\n')) {
      if (!Line.ltrim().starts_with(".shared"))
        continue;
      const StringRef Declaration = Line.take_front(Line.find(';') + 1).ltrim();
      bool IsInModule = false;
      forEachUse(Declaration, [&](const Use &U) { IsInModule |= Whole.find(U.Name) != nullptr; });
      if (!Seen.insert(Declaration).second || IsInModule)
        Merged[Declaration.str()] = IsInModule ? "" : Declaration.str() + "\n";
    }
  if (Merged.empty())
    return Joined.str();
  std::string Declarations = llvm::join(llvm::make_second_range(Merged), "");
  std::string Text;
  for (Statement &S : Whole.Statements) {
    for (const std::string &Declaration : llvm::make_first_range(Merged))
      S.Body = Reached.contains(S.Name) ? replaced(S.Body, Declaration, "") : S.Body;
    Text += (S.HasBody ? std::exchange(Declarations, "") : "") + S.text();
  }
  return Text;
}

} // namespace debug_print::plugin::ptx
