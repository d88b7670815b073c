#include "ptxas/Assembly.h"

#include "llvm/ADT/StringExtras.h"

#include <csignal>
#include <elf.h>

namespace debug_print::plugin::ptx {
namespace {

using llvm::StringRef;

// An item of a cubin's section .nv.info.
struct Attribute {
  static constexpr uint8_t HasData = 4;
  static constexpr uint8_t RegisterCount = 0x2f;

  uint8_t Format;
  uint8_t Kind;
  uint16_t DataBytes;
  uint32_t Symbol;
  uint32_t Value;
};

// Zeros past the end.
template <class T> T itemOf(StringRef Bytes, size_t Index = 0) {
  T Item{};
  llvm::copy(Bytes.substr(Index * sizeof(T), sizeof(T)), reinterpret_cast<char *>(&Item));
  return Item;
}

// ptxas prints no count for a function.
RegisterCounts countsIn(StringRef Cubin) {
  const auto Header = itemOf<Elf64_Ehdr>(Cubin);
  const auto Section = [&](size_t Index) {
    return itemOf<Elf64_Shdr>(Cubin.substr(Header.e_shoff), Index);
  };
  const auto Contents = [&](size_t Index) {
    return Cubin.substr(Section(Index).sh_offset, Section(Index).sh_size);
  };
  const auto Name = [&](size_t Table, size_t Offset) {
    return Contents(Table).substr(Offset).split('\0').first;
  };
  RegisterCounts Counts;
  for (size_t Index = 0; Index < Header.e_shnum; ++Index) {
    if (Name(Header.e_shstrndx, Section(Index).sh_name) != ".nv.info")
      continue;
    const size_t Symbols = Section(Index).sh_link;
    for (StringRef Rest = Contents(Index); !Rest.empty();) {
      const auto Next = itemOf<Attribute>(Rest);
      if (Next.Kind == Attribute::RegisterCount)
        Counts[Name(Section(Symbols).sh_link,
                    itemOf<Elf64_Sym>(Contents(Symbols), Next.Symbol).st_name)] = Next.Value;
      Rest = Rest.substr(offsetof(Attribute, Symbol) +
                         (Next.Format == Attribute::HasData ? Next.DataBytes : 0));
    }
  }
  return Counts;
}

} // namespace

Assembly::Assembly(StringRef Code, StringRef Target, llvm::ArrayRef<std::string> Assembler,
                   llvm::ArrayRef<std::string> Kernels)
    : Input(Code), Options(Kernels.empty() ? "" : "--entry " + llvm::join(Kernels, ",")) {
  if (Assembler.empty())
    return;
  std::vector<StringRef> Command(Assembler.begin(), Assembler.end());
  if (!Kernels.empty())
    llvm::append_values(Command, "--options-file", Options.path());
  llvm::append_values(Command, "-arch", Target, "-o", Image.path(), Input.path());
  Process = llvm::sys::ExecuteNoWait(Command.front(), Command, std::nullopt,
                                     {"", Log.path(), Log.path()});
}

Assembly::~Assembly() {
  if (!hasEnded()) {
    kill(Process.Pid, SIGKILL);
    waitFor(std::nullopt);
  }
}

std::optional<std::string> Assembly::messages() {
  waitFor(std::nullopt);
  return HasSucceeded ? std::optional(Log.text()) : std::nullopt;
}

RegisterCounts Assembly::registers() {
  waitFor(std::nullopt);
  return HasSucceeded ? countsIn(Image.text()) : RegisterCounts();
}

bool Assembly::waitFor(std::optional<unsigned> Seconds) {
  if (Process.Pid == 0)
    return true;
  const llvm::sys::ProcessInfo Ended = llvm::sys::Wait(Process, Seconds);
  if (Ended.Pid == 0)
    return false;
  HasSucceeded = Ended.ReturnCode == 0;
  Process = {};
  return true;
}

} // namespace debug_print::plugin::ptx
