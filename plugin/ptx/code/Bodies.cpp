#include "ptx/Bodies.h"

#include "debug_print/detail/abi/module_table.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Regex.h"

#include <numeric>
#include <set>

namespace debug_print::plugin::ptx {
namespace {

using llvm::formatv;

// More would not all travel in registers, and their copies would take more stack than the sites do.
constexpr unsigned MostForwardedBytes = 48;

std::vector<std::string> namesIn(StringRef Text) {
  std::vector<std::string> Names;
  forEachUse(Text, [&](const Use &U) { Names.push_back(U.Name.str()); });
  return Names;
}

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

// One of a function's parameters, or its result: ".param .align 8 .b8 name[48]".
struct Parameter {
  Parameter(StringRef Declaration, size_t Number)
      : Name(namesIn(Declaration).back()), Copy(formatv("forwarded{0}", Number)),
        DeclarationOfCopy(renamed(Declaration, Name, Copy) + ";\n") {
    unsigned Bits = 8;
    Declaration.rsplit('.').second.drop_front().consumeInteger(10, Bits);
    unsigned Count = 1;
    Declaration.split('[').second.consumeInteger(10, Count);
    Bytes = Bits / 8 * Count;
    Alignment = Bits / 8;
    Declaration.split(".align").second.ltrim().consumeInteger(10, Alignment);
  }

  std::string move(StringRef From, StringRef To) const {
    const unsigned Step = std::gcd(std::gcd(Alignment, Bytes), 8U);
    std::string Code;
    for (unsigned At = 0; At < Bytes; At += Step)
      Code += formatv("\tld.param.b{0} piece, [{1}+{3}]; st.param.b{0} [{2}+{3}], piece;\n",
                      8 * Step, From, To, At);
    return Code;
  }

  std::string Name;
  std::string Copy;
  std::string DeclarationOfCopy;
  unsigned Bytes;
  unsigned Alignment;
};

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

std::optional<std::string> forwardingCall(const Statement &Function) {
  const std::string Head = withoutComments(Function.Head);
  unsigned Bytes = 0;
  std::string Before = "\n\t.reg .b64 piece;\n";
  std::string Stores;
  std::string Result;
  std::string After;
  std::vector<std::string> Arguments;
  for (size_t At = 0; (At = Head.find(".param", At)) != std::string::npos; ++At) {
    const Parameter P(StringRef(Head).slice(At, Head.find_first_of(",)", At)), At);
    Bytes += P.Bytes;
    if (Bytes > MostForwardedBytes || StringRef(P.DeclarationOfCopy).contains("[]"))
      return std::nullopt;
    Before += P.DeclarationOfCopy;
    if (P.Name == namesIn(Head).front()) { // ahead of the function's own
      Result = "(" + P.Copy + "), ";
      After = P.move(P.Copy, P.Name);
    } else {
      Arguments.push_back(P.Copy);
      Stores += P.move(P.Name, P.Copy);
    }
  }
  return formatv("{0}{1}\tcall {2}{3}, ({4});\n{5}\tret;\n", Before, Stores, Result, Function.Name,
                 llvm::join(Arguments, ", "), After);
}

std::string eitherOf(StringRef Choice, StringRef Plain, StringRef Traced) {
  // The two share their shared memory, or the kernel would need twice as much.
  std::string Own;
  for (const StringRef Line : llvm::split(Traced, '\n'))
    if (!Line.ltrim().starts_with(".shared") || !Plain.contains(Line))
      Own += Line.str() + "\n";
  return formatv("\n{0}{1}\tret;\n$L__traced:\n{{{2}}\n", Choice, Plain, Own);
}

std::string fused(StringRef Plain, StringRef Traced) {
  return eitherOf(formatv("\t{{ .reg .b64 channel; .reg .pred is_bound;\n"
                          "\tld.const.u64 channel, [{0}];\n"
                          "\tsetp.ne.u64 is_bound, channel, 0;\n"
                          "\t@is_bound bra $L__traced; }\n",
                          detail::symbols::state)
                      .str(),
                  Plain, Traced);
}

std::string withLateFrame(StringRef Body) {
  static const llvm::Regex Frame(
      R"(\.local \.align ([0-9]+) \.b8[[:space:]]+(__local_depot[0-9]+)\[([0-9]+)\];)");
  llvm::SmallVector<StringRef, 4> Parts;
  if (!Frame.match(Body, &Parts))
    return Body.str();
  return replaced(
      Body, Parts[0],
      formatv(".reg .b64 {0}; alloca.u64 {0}, {1}, {2};", Parts[2], Parts[3], Parts[1]).str());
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
