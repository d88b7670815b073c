#include "ptx/Contraction.h"

#include "debug_print/detail/abi/module_table.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SmallVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

#include <optional>
#include <set>

namespace debug_print::plugin::ptx {
namespace {

using llvm::formatv;

// An operation with no rounding mode, which is how a compiler allows contraction.
struct Arithmetic {
  StringRef Operation;
  StringRef Suffix;
  llvm::SmallVector<StringRef, 3> Operands; // the result first

  StringRef type() const { return Suffix.take_back(3); }
  bool isQuotient() const { return Operation == "div"; }
  bool isProduct() const { return Operation == "mul" || isQuotient(); }
};

std::optional<Arithmetic> arithmeticIn(StringRef Line) {
  const auto [Opcode, Rest] = llvm::getToken(Line);
  Arithmetic Found{Opcode.split('.').first, Opcode.split('.').second, {}};
  llvm::SplitString(Rest, Found.Operands, " \t,;");
  // Under fast math, ptxas divides by multiplying with the reciprocal, and contracts that product.
  if (Opcode == "div.approx.ftz.f32")
    return Arithmetic{Found.Operation, "ftz.f32", Found.Operands};
  if (llvm::is_contained({"mul", "add", "sub"}, Found.Operation) &&
      llvm::is_contained({"f32", "ftz.f32", "f64"}, Found.Suffix) && Found.Operands.size() == 3)
    return Found;
  return std::nullopt;
}

class Contractor {
public:
  explicit Contractor(StringRef Body) : Blocks(1) {
    Body.split(Lines, '\n');
    for (size_t Number = 0; Number < Lines.size(); ++Number)
      addLine(Number);
  }

  bool roundsAProductAheadOfALoop() const {
    for (size_t Number = 0; Number < Lines.size(); ++Number)
      if (const std::optional<Term> Found = productSummedAt(Number);
          Found && !Found->IsQuotient && repeatsWithout(BlockOf[Number], BlockOf[Found->Product]))
        return true;
    return false;
  }

  std::string run(bool EntersLoops) {
    std::vector<std::string> Text(Lines.begin(), Lines.end());
    std::string Registers;
    std::set<size_t> Products;
    for (size_t Number = 0; Number < Lines.size(); ++Number) {
      const std::optional<Term> Found = productSummedAt(Number);
      if (!Found || !isOnlyDumpedAndSummed(Found->Product) ||
          ((!EntersLoops || Found->IsQuotient) &&
           repeatsWithout(BlockOf[Number], BlockOf[Found->Product])))
        continue;
      Text[Number] = contracted(*Found);
      Products.insert(Found->Product);
    }
    // The factors' own registers may have changed by the time of the sum.
    for (const size_t Number : Products) {
      const Arithmetic Product = arithmeticIn(Lines[Number]).value_or(Arithmetic{});
      Registers +=
          formatv("\n\t.reg .{0} %left_factor{1}, %right_factor{1};", Product.type(), Number);
      Text[Number].insert(
          0, formatv("\tmov.{0} %left_factor{1}, {2}; {4}.{0} %right_factor{1}, {3};\n",
                     Product.type(), Number, Product.Operands[1], Product.Operands[2],
                     Product.isQuotient() ? "rcp.approx.ftz" : "mov"));
    }
    return Registers + llvm::join(Text, "\n");
  }

private:
  struct Block {
    std::vector<StringRef> Targets;
    bool FallsThrough = true;
    bool Dumps = false;
  };

  struct Term {
    Arithmetic Sum;
    size_t Side;    // among the sum's operands
    size_t Product; // its line
    bool IsQuotient;
  };

  void addLine(size_t Number) {
    const StringRef Code = Lines[Number].split("//").first.trim();
    if (Code.ends_with(":")) {
      Labels[Code.drop_back()] = Blocks.size();
      Blocks.emplace_back();
    }
    BlockOf.push_back(Blocks.size() - 1);
    Blocks.back().Dumps |= Lines[Number].contains(DEBUG_PRINT_AT_COPY) ||
                           Lines[Number].contains(DEBUG_PRINT_AT_CRUMB "site ");
    forEachUse(Code, [&](const Use &U) {
      if (U.Name.starts_with("%"))
        Mentions[U.Name].push_back(Number);
      else if (!Code.ends_with(":"))
        Blocks.back().Targets.push_back(U.Name);
    });
    const bool IsGuarded = Code.starts_with("@");
    const StringRef Opcode = llvm::getToken(IsGuarded ? llvm::getToken(Code).second : Code).first;
    if (llvm::is_contained({"bra", "ret", "exit"}, Opcode.take_while(llvm::isAlpha))) {
      Blocks.back().FallsThrough = IsGuarded;
      Blocks.emplace_back();
    }
  }

  std::optional<size_t> productOf(StringRef Register) const {
    const auto Found = Mentions.find(Register);
    if (Found == Mentions.end())
      return std::nullopt;
    for (const size_t Number : Found->second)
      if (const std::optional<Arithmetic> A = arithmeticIn(Lines[Number]);
          A && A->isProduct() && A->Operands[0] == Register)
        return Number;
    return std::nullopt;
  }

  // Of two products, the compilers take the first.
  std::optional<Term> productSummedAt(size_t Number) const {
    const std::optional<Arithmetic> Sum = arithmeticIn(Lines[Number]);
    if (!Sum || Sum->isProduct())
      return std::nullopt;
    for (const size_t Side : {1, 2})
      if (const std::optional<size_t> Product = productOf(Sum->Operands[Side]))
        return Term{*Sum, Side, *Product,
                    arithmeticIn(Lines[*Product]).value_or(Arithmetic{}).isQuotient()};
    return std::nullopt;
  }

  bool isOnlyDumpedAndSummed(size_t Definition) const {
    const Arithmetic Product = arithmeticIn(Lines[Definition]).value_or(Arithmetic{});
    const StringRef Register = Product.Operands[0];
    bool IsDumped = false;
    for (const size_t Number : Mentions.at(Register)) {
      const std::optional<Arithmetic> A = arithmeticIn(Lines[Number]);
      if (Blocks[BlockOf[Number]].Dumps || Lines[Number].contains(DEBUG_PRINT_AT_TEST))
        IsDumped = true;
      else if (!A || llvm::count(A->Operands, Register) != 1 || A->Suffix != Product.Suffix ||
               (Number != Definition && (A->isProduct() || A->Operands[0] == Register)))
        return false;
    }
    return IsDumped;
  }

  // Whether a loop holds one block and not the other.
  bool repeatsWithout(size_t Start, size_t Other) const {
    std::vector<bool> Seen(Blocks.size() + 1);
    Seen[Other] = Seen.back() = true;
    for (std::vector<size_t> Work{Start}; !Work.empty();) {
      const size_t From = Work.back();
      Work.pop_back();
      if (Seen[From])
        continue;
      Seen[From] = true;
      const size_t Known = Work.size();
      if (Blocks[From].FallsThrough)
        Work.push_back(From + 1);
      for (const StringRef Target : Blocks[From].Targets)
        if (const auto Found = Labels.find(Target); Found != Labels.end())
          Work.push_back(Found->second);
      if (llvm::is_contained(llvm::drop_begin(Work, Known), Start))
        return true;
    }
    return false;
  }

  static std::string contracted(const Term &Found) {
    const auto &[Sum, Side, Product, IsQuotient] = Found;
    const bool Subtracts = Sum.Operation == "sub";
    return formatv(
        "\t{{ .reg .{0} factor, term; {1}.{0} factor, %left_factor{2}; {3}.{0} term, {4};"
        " fma.rn.{5} {6}, factor, %right_factor{2}, term; }",
        Sum.type(), Subtracts && Side == 2 ? "neg" : "mov", Product,
        Subtracts && Side == 1 ? "neg" : "mov", Sum.Operands[3 - Side], Sum.Suffix,
        Sum.Operands[0]);
  }

  llvm::SmallVector<StringRef, 0> Lines;
  std::vector<size_t> BlockOf; // by line
  std::vector<Block> Blocks;
  llvm::StringMap<size_t> Labels;
  llvm::StringMap<std::vector<size_t>> Mentions; // the lines that name each register
};

} // namespace

std::string withDumpedProductsContracted(StringRef Body, const Statement *Plain) {
  if (!Body.contains(DEBUG_PRINT_AT_COPY))
    return Body.str();
  // Compilers differ in whether they move a product into the loop that sums it.
  return Contractor(Body).run(Plain != nullptr &&
                              !Contractor(Plain->Body).roundsAProductAheadOfALoop());
}

} // namespace debug_print::plugin::ptx
