#include "ptx/Apart.h"

#include "ptx/Table.h"
#include "ptx/code/Bodies.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/Regex.h"

namespace debug_print::plugin::ptx {
namespace {

namespace symbols = detail::symbols;

// With fewer, the time saved is not worth a second module to load.
constexpr size_t FewestKernels = 3;

bool isAdded(const Statement &S) {
  const StringRef Name = S.Name;
  return S.HasBody && (Name.ends_with(symbols::twin) || Name.ends_with(symbols::before) ||
                       Name.ends_with(symbols::after));
}

// Whether a copy in another module is as good as the original.
bool canBeCopied(const Statement &S, bool IsCalled) {
  const StringRef Name = S.Name;
  if (S.Kind != Statement::Variable)
    return IsCalled && (!S.HasBody || isOwnFunction(Name));
  return Name == symbols::state || StringRef(S.Head).contains(".shared") || isOwnFunction(Name) ||
         Name.starts_with("$str") || Name.starts_with("_$_str") || Name.starts_with("__unnamed_") ||
         Name.starts_with("__const_$_");
}

// What a kernel uses of its module, itself included.
struct Needs {
  Needs(const Statement &Kernel, const Module &Within) {
    Names.insert(Kernel.Name);
    for (std::vector<const Statement *> Work{&Kernel}; !Work.empty();) {
      const Statement &User = *Work.back();
      Work.pop_back();
      forEachUse(User.HasBody ? User.Body : User.Head, [&](const Use &U) {
        const Statement *Used = Within.find(U.Name);
        if (Used == &User)
          return;
        CanMove &= Used != nullptr ? canBeCopied(*Used, U.IsCalled) : !U.IsCalled;
        CallsSender |= Used != nullptr && Used->HasBody;
        if (Used != nullptr && Names.insert(U.Name).second)
          Work.push_back(Used);
      });
    }
  }

  llvm::StringSet<> Names;
  bool CanMove = true;
  bool CallsSender = false;
};

// The anchor holds the addresses of functions, a line for each.
std::string withoutLinesThatName(StringRef Body, const llvm::StringSet<> &Names) {
  std::string Kept;
  for (const StringRef Line : llvm::split(Body, '\n')) {
    bool IsKept = true;
    forEachUse(Line, [&](const Use &U) { IsKept &= !Names.contains(U.Name); });
    Kept += IsKept ? Line.str() + "\n" : "";
  }
  return Kept;
}

// Where it shares functions, ptxas knows of shared memory only the alignment that is declared, and would
// no longer join neighbouring loads.
std::string withSharedArraysAligned(StringRef Code) {
  static const llvm::Regex Array(R"(\.shared \.align [1248] (\.b8 [^[;]+\[([0-9]*)\];))");
  std::string Result;
  for (const StringRef Line : llvm::split(Code, '\n')) {
    llvm::SmallVector<StringRef, 3> Parts;
    unsigned Bytes = 0;
    const bool IsWhole =
        Line.contains(".shared .align") && Array.match(Line, &Parts) &&
        (Parts[2].empty() || (llvm::to_integer(Parts[2], Bytes) && Bytes % 16 == 0));
    Result += (IsWhole ? Array.sub(R"(.shared .align 16 \1)", Line) : Line.str()) + "\n";
  }
  return Result;
}

} // namespace

std::optional<std::string> withTwinsApart(StringRef Joined,
                                          llvm::function_ref<std::string(StringRef)> Assemble) {
  const Module Whole(Joined);
  const auto Anchor = llvm::find_if(Whole.Statements, [](const Statement &S) {
    return S.Kind == Statement::Kernel && S.HasBody && StringRef(S.Name).contains(symbols::anchor);
  });
  if (Anchor == Whole.Statements.end() || StringRef(Whole.heading()).contains("debug"))
    return std::nullopt;

  llvm::StringSet<> Moved;
  llvm::StringSet<> Kept;
  size_t Senders = 0;
  for (const Statement &S : Whole.Statements) {
    // A function of the program's may hold sites in place, and be called by pointer.
    if (!S.HasBody || S.Kind == Statement::Section || &S == &*Anchor ||
        (S.Kind == Statement::Function && isAdded(S)))
      continue;
    const Needs Own(S, Whole);
    const bool Moves = isAdded(S) && Own.CanMove && Own.CallsSender;
    Senders += Moves ? 1 : 0;
    (Moves ? Moved : Kept).insert_range(Own.Names.keys());
  }
  if (Senders < FewestKernels)
    return std::nullopt;

  std::string Apart;
  llvm::StringSet<> Gone;
  for (const Statement &S : Whole.Statements) {
    Apart += S.Kind == Statement::Other || Moved.contains(S.Name) ? S.text() : "";
    if (isAdded(S) && Moved.contains(S.Name) && !Kept.contains(S.Name))
      Gone.insert(S.Name);
  }
  const std::string Image = Assemble(withSharedArraysAligned(Apart));
  if (Image.empty())
    return std::nullopt;

  std::string Rest;
  for (Statement S : Whole.Statements) {
    if (S.Name == Anchor->Name)
      S.Body = withoutLinesThatName(S.Body, Gone);
    else if (S.Name == Anchor->Name + symbols::table_suffix)
      S.Head = withBytesAppended(S.Head, Image);
    Rest += Gone.contains(S.Name) ? "" : S.text();
  }
  return Rest;
}

} // namespace debug_print::plugin::ptx
