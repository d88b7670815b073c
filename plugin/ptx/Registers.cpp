#include "ptx/Registers.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/MathExtras.h"

#include <csignal>

namespace debug_print::plugin::ptx {
namespace {

// Each quarter of a multiprocessor has this many for each lane, and gives them out by eights.
constexpr unsigned RegistersPerLane = 512;
constexpr unsigned MostPerThread = 255;
constexpr unsigned RegistersBesideWgmma = 24;

// Up to this many, something other than registers limits the warps of a multiprocessor.
unsigned freeRegisters(StringRef Target) {
  unsigned Number = 0;
  Target.substr(Target.find('_') + 1).consumeInteger(10, Number);
  if (Number == 75)
    return 64;
  return llvm::is_contained({86, 87, 88, 89, 110, 120, 121}, static_cast<int>(Number)) ? 40 : 32;
}

unsigned limitFor(unsigned Used, StringRef Target) {
  const unsigned Warps = RegistersPerLane / llvm::alignTo(std::max(Used, freeRegisters(Target)), 8);
  return std::min<unsigned>(llvm::alignDown(RegistersPerLane / Warps, 8), MostPerThread);
}

// The operands of a wgmma cannot be spilled. The plain kernel's count leaves them out if only a dump uses
// the result.
unsigned neededByWgmma(StringRef Body) {
  size_t Most = 0;
  for (const StringRef Rest : llvm::drop_begin(llvm::split(Body, "wgmma.mma_async")))
    Most = std::max(Most, Rest.split(';').first.count('%') + RegistersBesideWgmma);
  return static_cast<unsigned>(Most);
}

std::string textOf(const Module &Whole) {
  std::string Text;
  for (const Statement &S : Whole.Statements)
    Text += S.text();
  return Text;
}

} // namespace

Measurement::Measurement(const Module &Plain, llvm::ArrayRef<std::string> Assembler,
                         llvm::ArrayRef<std::string> Kernels)
    : Input(textOf(Plain)), Options(Kernels.empty() ? "" : "--entry " + llvm::join(Kernels, ",")) {
  if (Assembler.empty())
    return;
  const std::string Target = Plain.target();
  std::vector<StringRef> Command(Assembler.begin(), Assembler.end());
  if (!Kernels.empty())
    llvm::append_values(Command, "--options-file", Options.path());
  llvm::append_values(Command, "-v", "-arch", Target, "-o", "/dev/null", Input.path());
  Process = llvm::sys::ExecuteNoWait(Command.front(), Command, std::nullopt,
                                     {"", Log.path(), Log.path()});
}

Measurement::~Measurement() {
  if (!hasEnded()) {
    kill(Process.Pid, SIGKILL);
    waitFor(std::nullopt);
  }
}

std::string Measurement::report() {
  waitFor(std::nullopt);
  return Log.text();
}

bool Measurement::waitFor(std::optional<unsigned> Seconds) {
  if (Process.Pid != 0 && llvm::sys::Wait(Process, Seconds).Pid != 0)
    Process = {};
  return Process.Pid == 0;
}

llvm::StringMap<unsigned> registerLimits(const Module &Plain, llvm::ArrayRef<std::string> Kernels,
                                         StringRef Report) {
  llvm::StringMap<unsigned> Limits;
  for (const std::string &Kernel : Kernels) {
    StringRef Count = Report.split("entry function '" + Kernel + "'").second;
    Count = Count.split(": Used ").second;
    unsigned Used = 0;
    Limits[Kernel] = Count.consumeInteger(10, Used) ? limitForLargestBlock(Plain.find(Kernel)->Head)
                                                    : limitFor(Used, Plain.target());
    Limits[Kernel] =
        std::max(Limits[Kernel], limitFor(neededByWgmma(Plain.find(Kernel)->Body), Plain.target()));
  }
  return Limits;
}

unsigned limitForLargestBlock(StringRef Head) {
  std::vector<unsigned> Extents = directiveOf(Head, ".maxntid");
  llvm::append_range(Extents, directiveOf(Head, ".reqntid"));
  unsigned Threads = Extents.empty() ? 1024 : 1;
  for (const unsigned Extent : Extents)
    Threads *= Extent;
  const auto Warps = std::max<unsigned>(llvm::divideCeil(std::min(Threads, 1024U), 128), 1);
  return std::min<unsigned>(llvm::alignDown(RegistersPerLane / Warps, 8), MostPerThread);
}

std::string withRegisterLimit(StringRef Head, unsigned Limit) {
  std::string Result;
  for (const StringRef Line : llvm::split(Head, '\n'))
    if (const std::vector<unsigned> Own = directiveOf(Line, ".maxnreg"); !Own.empty())
      Limit = std::min(Limit, Own.front());
    else
      Result += Line.str() + "\n";
  return llvm::formatv("{0}.maxnreg {1}\n", Result, Limit);
}

std::vector<unsigned> directiveOf(StringRef Head, StringRef Directive) {
  std::vector<unsigned> Numbers;
  StringRef Rest = Head.split(Directive).second;
  for (unsigned Number = 0; !(Rest = Rest.ltrim(" \t,")).consumeInteger(10, Number);)
    Numbers.push_back(Number);
  return Numbers;
}

} // namespace debug_print::plugin::ptx
