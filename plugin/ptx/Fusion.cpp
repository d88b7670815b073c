#include "ptx/Fusion.h"

#include "ptx/Table.h"
#include "ptx/code/Bodies.h"
#include "ptx/code/CallTree.h"

#include "debug_print/detail/abi/module_table.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Regex.h"

#include <numeric>

namespace debug_print::plugin::ptx {
namespace {

using llvm::formatv;

// More arguments than this do not all travel in registers.
constexpr unsigned BytesInRegisters = 48;

// A count of registers follows the first, and the second starts each line of the body that needs them.
constexpr StringRef WithheldMark = "\n// debug_print withheld unless held to ";
constexpr StringRef HiddenLine = "\n//withheld:";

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

// What a call may pass and get back without making the body's frame larger.
unsigned roomForCall(StringRef Body) {
  unsigned Most = BytesInRegisters;
  for (const StringRef Call : llvm::drop_begin(llvm::split(Body, "{ // callseq"))) {
    unsigned Bytes = 0;
    for (const StringRef Line : llvm::split(Call.split("} // callseq").first, '\n'))
      if (Line.ltrim().starts_with(".param"))
        Bytes += Parameter(Line.split(';').first, 0).Bytes;
    Most = std::max(Most, Bytes);
  }
  return Most;
}

} // namespace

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

std::string withheld(StringRef Fused, unsigned Registers) {
  return formatv("{0}{1}{2}{3}\n", WithheldMark, Registers, HiddenLine,
                 replaced(Fused, "\n", HiddenLine));
}

std::optional<Restored> withSitesRestored(StringRef Joined) {
  const std::set<uint64_t> Counts = numbersAt(Joined, WithheldMark);
  if (Counts.empty())
    return std::nullopt;
  Module Whole(Joined);
  std::vector<StringRef> Roots;
  for (Statement &S : Whole.Statements) {
    if (const size_t Start = S.Body.find(HiddenLine); Start != std::string::npos) {
      S.Body = replaced(StringRef(S.Body).substr(Start), HiddenLine, "\n");
      Roots.emplace_back(S.Name);
    } else if (S.Kind == Statement::Variable &&
               StringRef(S.Name).contains(detail::symbols::anchor)) {
      S.Head = withNothingWithheld(S.Head);
    }
  }
  return Restored{withSharedVariablesMerged(Whole.text(), Roots),
                  static_cast<unsigned>(*Counts.begin())};
}

std::optional<std::string> forwardingCall(const Statement &Function) {
  const std::string Head = withoutComments(Function.Head);
  const unsigned Room = roomForCall(Function.Body);
  unsigned Bytes = 0;
  std::string Before = "\n\t.reg .b64 piece;\n";
  std::string Stores;
  std::string Result;
  std::string After;
  std::vector<std::string> Arguments;
  for (size_t At = 0; (At = Head.find(".param", At)) != std::string::npos; ++At) {
    const Parameter P(StringRef(Head).slice(At, Head.find_first_of(",)", At)), At);
    Bytes += P.Bytes;
    if (Bytes > Room || StringRef(P.DeclarationOfCopy).contains("[]"))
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

std::string withSharedVariablesMerged(StringRef Joined, llvm::ArrayRef<StringRef> Roots) {
  Module Whole(Joined);
  llvm::StringSet<> Reached;
  for (const StringRef Root : Roots) {
    const CallTree From(Whole.find(Root)->Body, Whole);
    Reached.insert(Root);
    Reached.insert_range(From.Callees.keys());
  }
  // A twin may call a copy that no root does.
  for (const Statement &S : Whole.Statements)
    if (StringRef Original = S.Name; S.Kind == Statement::Function &&
                                     Original.consume_back(detail::symbols::twin) &&
                                     Reached.contains(Original))
      Reached.insert(S.Name);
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
