#include "ptx/code/CallTree.h"

#include "debug_print/detail/abi/module_table.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

namespace debug_print::plugin::ptx {

CallTree::CallTree(StringRef Body, const Module &Within) {
  for (std::vector<StringRef> Work{Body}; !Work.empty();) {
    const StringRef Code = Work.back();
    Work.pop_back();
    Sites.merge(numbersAt(Code, DEBUG_PRINT_AT_SITE));
    HasSites |= Code.contains(DEBUG_PRINT_AT_CRUMB);
    ChecksViews |= Code.contains(DEBUG_PRINT_AT_VIEW);
    SweepsFloats |= Code.contains(DEBUG_PRINT_AT_SWEEP);
    forEachUse(Code, [&](const Use &U) {
      HasSites |= U.Name == detail::symbols::state;
      if (!U.IsCalled)
        return;
      const Statement *Callee = Within.find(U.Name);
      if (Callee == nullptr)
        CallsIndirectly = true;
      else if (Callees.insert(U.Name).second)
        Work.emplace_back(Callee->Body);
    });
  }
}

llvm::StringSet<> addressesTaken(const Module &M) {
  llvm::StringSet<> Names;
  for (const Statement &S : M.Statements)
    if (S.Kind < Statement::Section)
      forEachUse(S.Kind == Statement::Variable ? S.Head : S.Body, [&](const Use &U) {
        if (const Statement *Used = M.find(U.Name); Used != nullptr && Used->HasBody && !U.IsCalled)
          Names.insert(U.Name);
      });
  return Names;
}

std::set<uint64_t> numbersAt(StringRef Body, StringRef Place) {
  std::set<uint64_t> Numbers;
  for (StringRef Rest : llvm::drop_begin(llvm::split(Body, Place))) {
    const bool IsNegative = Rest.consume_front("-");
    if (uint64_t Number = 0; !Rest.consumeInteger(0, Number))
      Numbers.insert(IsNegative ? 0 - Number : Number);
  }
  return Numbers;
}

} // namespace debug_print::plugin::ptx
