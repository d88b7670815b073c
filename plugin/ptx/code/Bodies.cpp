#include "ptx/code/Bodies.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/FormatVariadic.h"

#include <set>

namespace debug_print::plugin::ptx {
namespace {

using llvm::formatv;

// Turns parameters into local variables, each of which gets the name of its position and `Suffix`.
std::string withLocalsFor(StringRef Text, llvm::ArrayRef<std::string> Parameters,
                          StringRef Suffix) {
  std::string Result;
  for (const StringRef Line : llvm::split(Text, '\n')) {
    const std::string New = renamed(Line, [&](const Use &U) {
      const auto *Found = llvm::find(Parameters, U.Name);
      return Found == Parameters.end()
                 ? ""
                 : formatv("argument{0}{1}", Found - Parameters.begin(), Suffix).str();
    });
    Result +=
        New == Line ? New : replaced(replaced(New, ".param::func", ".param"), ".param", ".local");
    Result += '\n';
  }
  return Result;
}

class Inliner {
public:
  explicit Inliner(const Module &Functions) : Functions(Functions) {}

  // Both compilers put a call and its arguments in a block of their own, which they comment on.
  std::string run(StringRef Body) {
    std::string Result;
    for (size_t Start = 0; (Start = Body.find("{ // callseq")) != StringRef::npos;) {
      const size_t End = Body.find("} // callseq", Start);
      Result += Body.take_front(Start).str() + expand(Body.slice(Start, End));
      Body = Body.substr(End);
    }
    return Result + Body.str();
  }

private:
  std::string expand(StringRef Sequence) {
    const std::string Code = withoutComments(Sequence);
    StringRef Name;
    forEachUse(Code, [&](const Use &U) { Name = U.IsCalled ? U.Name : Name; });
    const Statement *Callee = Functions.find(Name);
    if (Callee == nullptr || !Callee->HasBody || !isOwnFunction(Name) || !Open.insert(Name).second)
      return Sequence.str();

    const auto Position = static_cast<size_t>(Name.data() - Code.data());
    const size_t Start = Code.rfind("call", Position - 1);
    const size_t End = Code.find(';', Position) + 1;
    // Both lists run: the result, the function, the parameters.
    const std::vector<std::string> Given = namesIn(Sequence.slice(Start, End));
    const std::vector<std::string> Taken = namesIn(Callee->Head);
    const std::string Suffix = formatv("_of_call{0}", Calls++);
    const std::string Return = "$L__return" + Suffix;
    const std::string Body = replaced(run(withLocalsFor(Callee->Body, Taken, Suffix)), "\tret;",
                                      "\tbra " + Return + ";");
    Open.erase(Name);
    return withLocalsFor(Sequence.take_front(Start), Given, Suffix) + "{" + Body + Return +
           ":\n}\n" + withLocalsFor(Sequence.substr(End), Given, Suffix);
  }

  const Module &Functions;
  llvm::StringSet<> Open; // the calls that are being expanded
  unsigned Calls = 0;
};

} // namespace

std::vector<Block> splitAtLabels(StringRef Body, StringRef Place) {
  std::vector<Block> Blocks(1);
  long Depth = 0;
  bool IsCut = false;
  for (const StringRef Line : llvm::split(Body, '\n')) {
    const std::string Stripped = withoutComments(Line);
    const StringRef Code = StringRef(Stripped).trim();
    const StringRef First =
        Code.take_while([](char C) { return !StringRef(" \t:.;").contains(C); });
    if (Depth == 0 && !First.empty() && Code.substr(First.size()).starts_with(":")) {
      Blocks.push_back({First.str(), ""});
      IsCut = false;
    }
    Depth += static_cast<long>(Code.count('{')) - static_cast<long>(Code.count('}'));
    if (IsCut)
      continue;
    IsCut = !Place.empty() && Line.contains(Place);
    Blocks.back().Text += (IsCut ? "\texit;" : Line.str()) + "\n";
    if (IsCut || (!Code.empty() && !Code.starts_with(".")))
      Blocks.back().FallsThrough = !IsCut && !llvm::is_contained({"bra", "ret", "exit"}, First);
  }
  return Blocks;
}

llvm::StringMap<size_t> numbersOf(llvm::ArrayRef<Block> Blocks) {
  llvm::StringMap<size_t> ByLabel;
  for (const auto &[Number, B] : llvm::enumerate(Blocks))
    ByLabel[B.Label] = Number;
  return ByLabel;
}

bool isOwnFunction(StringRef Name) {
  return Name.contains("11debug_print6detail") && !Name.starts_with("_ZZ");
}

bool isSystemCall(StringRef Name) {
  return llvm::is_contained({"vprintf", "malloc", "free", "__assertfail"}, Name);
}

std::string replaced(StringRef Text, StringRef From, StringRef To) {
  return llvm::join(llvm::split(Text, From), To);
}

llvm::StringMap<uint64_t> constantsIn(StringRef Body) {
  llvm::StringMap<uint64_t> Values;
  const std::string Code = withoutComments(Body);
  for (const StringRef Instruction : llvm::split(Code, ';')) {
    const bool HasSeveralResults = Instruction.split(',').first.contains("{%");
    const auto [Result, Source] = Instruction.split(HasSeveralResults ? '}' : ',');
    int64_t Value = 0;
    if (!Result.contains("mov.") || Source.trim().getAsInteger(10, Value))
      Value = 0;
    forEachUse(Result, [&](const Use &U) {
      if (const auto [Entry, IsNew] = Values.try_emplace(U.Name, Value); !IsNew)
        Entry->second = 0;
    });
  }
  return Values;
}

std::string cutAt(StringRef Body, StringRef Place) {
  if (!Body.contains(Place))
    return Body.str();
  const std::vector<Block> Blocks = splitAtLabels(Body, Place);
  const llvm::StringMap<size_t> ByLabel = numbersOf(Blocks);
  std::set<size_t> Reached;
  for (std::vector<size_t> Work{0}; !Work.empty();) {
    const size_t Number = Work.back();
    Work.pop_back();
    if (Number == Blocks.size() || !Reached.insert(Number).second)
      continue;
    if (Blocks[Number].FallsThrough)
      Work.push_back(Number + 1);
    forEachUse(Blocks[Number].Text, [&](const Use &U) {
      if (const auto Target = ByLabel.find(U.Name); Target != ByLabel.end())
        Work.push_back(Target->second);
    });
  }
  std::string Result;
  for (const size_t Number : Reached)
    Result += Blocks[Number].Text;
  return Result;
}

std::string withOwnCallsInlined(StringRef Body, const Module &Functions) {
  return Inliner(Functions).run(Body);
}

bool runsStraightThrough(StringRef Body) {
  llvm::StringSet<> Passed;
  bool IsStraight = true;
  forEachUse(Body, [&](const Use &U) {
    if (Body.substr(U.Name.end() - Body.begin()).ltrim().starts_with(":"))
      Passed.insert(U.Name);
    else if (U.IsCalled || Passed.contains(U.Name))
      IsStraight = false;
  });
  return IsStraight;
}

std::string withBareLines(StringRef Body, unsigned FileOffset) {
  std::string Result;
  for (const StringRef Line : llvm::split(Body, '\n')) {
    StringRef Rest = Line.ltrim();
    if (unsigned File = 0; Rest.consume_front(".loc\t") || Rest.consume_front(".loc ")) {
      Rest.consumeInteger(10, File);
      Result += formatv("\t.loc\t{0}{1}\n", File + FileOffset, Rest.split(',').first);
    } else if (!Rest.starts_with("$L__func_")) {
      // The plain code's debug sections name labels like these, which nvcc also branches to.
      Result += replaced(Line, "$L__tmp", "$L__traced_tmp") + "\n";
    }
  }
  return Result;
}

} // namespace debug_print::plugin::ptx
