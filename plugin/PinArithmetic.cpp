// LLVM sinks a computation to the last block before its use, but cannot take its loads past a
// barrier. After an unrolled loop, a site's branch would thus leave all the loaded operands in
// registers. An empty use of each result, ahead of the branch, prevents that and costs nothing.
#include "PinArithmetic.h"

#include "debug_print/detail/abi/module_table.h"
#include "clang/Basic/CodeGenOptions.h"
#include "llvm/IR/CFG.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/Module.h"
#include "llvm/Passes/PassBuilder.h"

using namespace llvm;

namespace debug_print::plugin {
namespace {

void pin(Instruction &Result, BasicBlock &Block) {
  const unsigned Bits = Result.getType()->getPrimitiveSizeInBits();
  if (Bits != 16 && Bits != 32 && Bits != 64)
    return;
  IRBuilder<> Builder(Block.getTerminator());
  Type *const Word = Builder.getIntNTy(Bits);
  const char *const Constraint = Bits == 16 ? "h" : Bits == 32 ? "r" : "l";
  Builder.CreateCall(InlineAsm::get(FunctionType::get(Builder.getVoidTy(), {Word}, false), "",
                                    Constraint, /*hasSideEffects=*/true),
                     Builder.CreateBitCast(&Result, Word));
}

bool hasSite(const Function &F) {
  return any_of(F, [](const BasicBlock &Block) {
    return any_of(Block, [](const Instruction &I) {
      const auto *Load = dyn_cast<LoadInst>(&I);
      return Load != nullptr &&
             Load->getPointerOperand()->stripInBoundsConstantOffsets()->getName() ==
                 "debug_print_module";
    });
  });
}

// A site's branch has weights. A wildcard's has none, and leads straight to the copy of its value.
bool branchesToSite(const BasicBlock &Block) {
  const auto CopiesValue = [](const Instruction &I) {
    const auto *Call = dyn_cast<CallInst>(&I);
    return Call != nullptr && Call->isInlineAsm() &&
           StringRef(cast<InlineAsm>(Call->getCalledOperand())->getAsmString())
               .contains(DEBUG_PRINT_AT_COPY);
  };
  return Block.getTerminator()->hasMetadata(LLVMContext::MD_prof) ||
         any_of(successors(&Block),
                [&](const BasicBlock *Next) { return any_of(*Next, CopiesValue); });
}

// NOLINTBEGIN(readability-identifier-naming): the names are LLVM's
struct PinResults : PassInfoMixin<PinResults> {
  static PreservedAnalyses run(Module &M, ModuleAnalysisManager &) {
    for (Function &F : make_filter_range(M, hasSite))
      for (BasicBlock &Block : F)
        if (branchesToSite(Block))
          for (Instruction &I : Block)
            if (I.getType()->isFPOrFPVectorTy() && !isa<PHINode>(I) && !I.mayReadFromMemory() &&
                I.isUsedOutsideOfBlock(&Block))
              pin(I, Block);
    return PreservedAnalyses::none();
  }
};
// NOLINTEND(readability-identifier-naming)

} // namespace

void pinArithmetic(clang::CodeGenOptions &Options) {
  Options.PassBuilderCallbacks.emplace_back([](PassBuilder &Builder) {
    Builder.registerOptimizerLastEPCallback(
        [](ModulePassManager &Passes, OptimizationLevel, ThinOrFullLTOPhase) {
          Passes.addPass(PinResults());
        });
  });
}

} // namespace debug_print::plugin
