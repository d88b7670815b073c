#include "ptx/Table.h"

#include "ptx/Registers.h"
#include "ptx/code/Bodies.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

namespace debug_print::plugin::ptx {
namespace {

template <class T> std::string bytesOf(const T &Value) {
  return {reinterpret_cast<const char *>(&Value), sizeof Value};
}

// ptxas takes its time over each number, so a long list is better in wide ones. The last is padded.
template <class Word> std::string listOf(StringRef Bytes) {
  std::string Text;
  for (size_t At = 0; At < Bytes.size(); At += sizeof(Word)) {
    if (At != 0)
      Text += At % 32 == 0 ? ",\n" : ",";
    Word Value = 0;
    llvm::copy(Bytes.substr(At, sizeof Value), reinterpret_cast<char *>(&Value));
    Text += std::to_string(Value);
  }
  return Text;
}

std::string bytesIn(StringRef Variable) {
  std::string Bytes;
  for (const StringRef Number : llvm::split(Variable.split('{').second.rsplit('}').first, ','))
    Bytes += static_cast<char>(std::stoi(Number.str()));
  return Bytes;
}

void readExtents(StringRef Head, StringRef Directive, detail::u32 (&Extents)[3]) {
  std::vector<unsigned> Given = directiveOf(Head, Directive);
  Given.resize(3, Given.empty() ? 0 : 1);
  llvm::copy(Given, Extents);
}

} // namespace

void Table::add(const Statement &Kernel, unsigned Flags, detail::stack_growth Stack,
                const std::set<uint64_t> &Sites, StringRef Code, StringRef Places) {
  const std::string Stripped = withoutComments(Kernel.Head);
  const StringRef Head = Stripped;
  detail::table_entry Entry{};
  Entry.flags =
      Flags | (Head.contains(".blocksareclusters") ? uint32_t{detail::grid_counts_clusters} : 0);
  Entry.parameters = Head.count(".param");
  readExtents(Head, ".reqntid", Entry.block);
  readExtents(Head, ".reqnctapercluster", Entry.cluster);
  Entry.stack = Stack;
  Entry.symbol_bytes = Kernel.Name.size();
  Entry.sites = Sites.size();
  Entry.code_bytes = Code.size();
  Entry.place_bytes = Places.size();
  Entries += bytesOf(Entry) + Kernel.Name;
  for (const uint64_t Site : Sites)
    Entries += bytesOf(Site);
  Entries += Code;
  Entries += Places;
  ++Kernels;
}

std::string Table::variable(StringRef Name, std::optional<detail::stack_growth> InPlace,
                            bool Withholds, StringRef Linkage) const {
  const std::string Bytes =
      bytesOf(detail::table_header{detail::module_version, Kernels, InPlace.has_value(), Withholds,
                                   InPlace.value_or(detail::stack_growth{})}) +
      Entries;
  return llvm::formatv("{0}.global .align 8 .b8 {1}[{2}] = {{{3}};\n", Linkage, Name, Bytes.size(),
                       listOf<uint8_t>(Bytes));
}

std::string withNothingWithheld(StringRef Variable) {
  std::string All = bytesIn(Variable);
  All[offsetof(detail::table_header, withholds_sites)] = 0;
  return llvm::formatv("{0}{{{1}};", Variable.split('{').first, listOf<uint8_t>(All));
}

std::string withBytesAppended(StringRef Variable, StringRef Bytes) {
  const StringRef Declaration = Variable.split('[').first;
  const std::string All = bytesIn(Variable) + Bytes.str();
  return llvm::formatv("{0}[{1}] = {{{2}};", replaced(Declaration, ".b8", ".b64"),
                       llvm::divideCeil(All.size(), sizeof(uint64_t)), listOf<uint64_t>(All));
}

} // namespace debug_print::plugin::ptx
