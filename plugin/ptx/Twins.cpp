#include "ptx/Twins.h"

#include "ptx/Bypass.h"
#include "ptx/Contraction.h"
#include "ptx/Crumbs.h"
#include "ptx/Fusion.h"
#include "ptx/Importer.h"
#include "ptx/Leaves.h"
#include "ptx/Limits.h"
#include "ptx/Registers.h"
#include "ptx/Stack.h"
#include "ptx/Table.h"
#include "ptx/code/Bodies.h"
#include "ptx/code/CallTree.h"

#include "debug_print/detail/abi/module_table.h"
#include "debug_print/detail/abi/wire_format.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/FormatVariadic.h"

namespace debug_print::plugin::ptx {
namespace {

namespace symbols = detail::symbols;
using llvm::formatv;

// The last marker may be made ready beside a kernel that cannot be waiting for another. Else it could
// hold the very room that the other needs.
std::string overlapWithMarkers(const Statement &Plain) {
  return std::string("\n\tgriddepcontrol.wait;") +
         (runsStraightThrough(Plain.Body) ? " griddepcontrol.launch_dependents;" : "");
}

// Whether the optimizer has split or dropped a static variable in one compilation only. Launches of
// a kernel and of its twin would then each keep a state of their own.
bool disagreeOnStatics(const Module &Plain, const Module &Traced) {
  const auto IsStatic = [](const Statement &S) {
    return S.Kind == Statement::Variable && StringRef(S.Name).starts_with("_Z") &&
           StringRef(S.Head).contains(".global") && !StringRef(S.Name).contains("debug_print");
  };
  const auto Stem = [](StringRef Name) { return Name.split('$').first.rtrim('_'); };
  llvm::StringSet<> Stems;
  for (const Statement &S : llvm::make_filter_range(Plain.Statements, IsStatic))
    if (const Statement *Other = Traced.find(S.Name); Other == nullptr)
      Stems.insert(Stem(S.Name));
  return llvm::any_of(llvm::make_filter_range(Traced.Statements, IsStatic), [&](const auto &S) {
    const Statement *Other = Plain.find(S.Name);
    const auto Type = [](StringRef Head) { return Head.split('=').first; };
    // A constant, which may rightly have been folded away, has an initializer.
    return Other != nullptr ? !isGenerated(S.Name) && Type(Other->Head) != Type(S.Head)
                            : Stems.contains(Stem(S.Name)) ||
                                  (StringRef(S.Name).starts_with("_ZZ") && !isGenerated(S.Name) &&
                                   !StringRef(S.Head).contains('='));
  });
}

// A kernel that runs only the code for the parameters, at one moment, in blocks of any size.
std::string parameterKernel(const Statement &Kernel, detail::moment When, Importer &Into) {
  const bool IsBefore = When == detail::moment::init;
  const std::string Head = withoutComments(Kernel.Head);
  Statement New = Kernel;
  New.Head = withRegisterLimit(renamed(Head.substr(0, Head.find(')') + 1), Kernel.Name,
                                       Kernel.Name + (IsBefore ? symbols::before : symbols::after)),
                               RegistersForAnyBlock);
  New.Body = Into.adapt(replaced(cutAt(Kernel.Body, DEBUG_PRINT_AT_BODY), DEBUG_PRINT_AT_MOMENT,
                                 std::to_string(static_cast<int>(When)) + ";"));
  return New.text();
}

std::string parameterKernels(const Statement &Kernel, unsigned Flags, Importer &Into) {
  return ((Flags & detail::needs_before) != 0 ? parameterKernel(Kernel, detail::moment::init, Into)
                                              : "") +
         ((Flags & detail::sends_at_exit) != 0 ? parameterKernel(Kernel, detail::moment::exit, Into)
                                               : "");
}

class Joiner {
public:
  Joiner(const Module &Plain, const Module &Traced, const Module &Measured,
         const Crumbs &Breadcrumbs, const Build &How)
      : Plain(Plain), Traced(Traced), Measured(Measured), Breadcrumbs(Breadcrumbs), How(How),
        Registers(Measured, Traced, How), Imports(Traced, Plain, !Registers.allowCalls()),
        Addressed(addressesTaken(Traced)), Stack(Traced, Measured, Addressed) {
    for (const Statement &S : Plain.Statements)
      if (S.Kind == Statement::Kernel && S.HasBody && StringRef(S.Name).contains(symbols::anchor))
        Anchor = &S;
  }

  std::string run(std::optional<Assembly> &Early) {
    const std::vector<StringRef> Functions = functionsInPlace();
    std::vector<const Statement *> Kernels;
    for (const Statement &S : Traced.Statements)
      if (S.Kind == Statement::Kernel && S.HasBody && Measured.find(S.Name) != nullptr)
        Kernels.push_back(&S);
    Registers.measure(Kernels, !Functions.empty(), Early);
    for (const StringRef Name : Functions)
      fuseFunction(*Plain.find(Name));
    for (const Statement *Kernel : Kernels)
      addKernel(*Kernel);
    Imports.tune([&](StringRef Name) { return Registers.directiveOfCopy(Name); });
    return write();
  }

private:
  // A caller that is not known here cannot be pointed at a copy.
  std::vector<StringRef> functionsInPlace() const {
    std::vector<StringRef> Names;
    for (const Statement &S : Traced.Statements)
      if (const Statement *Own = Plain.find(S.Name);
          S.Kind == Statement::Function && S.HasBody && Own != nullptr && Own->HasBody &&
          (Addressed.contains(S.Name) || (How.IsRelocatable && S.isExported())) &&
          CallTree(S.Body, Traced).HasSites)
        Names.emplace_back(S.Name);
    return Names;
  }

  // With the sites in a copy, the function's frame and registers stay those of the plain code.
  void fuseFunction(const Statement &Own) {
    const std::string Body =
        fused(Own.Body, Imports.adapt(forwardingCall(Own).value_or(Traced.find(Own.Name)->Body)));
    Statement &Both = Replaced.emplace(&Own, Own).first->second;
    Both.Body = Registers.allowCalls()
                    ? Body
                    : Own.Body + withheld(Body, Registers.flagForFunctions(Own.Name));
    Both.Tuning = Registers.holdInPlace(Own.Name);
    InPlace.emplace_back(Own.Name);
  }

  bool callsOut(const CallTree &From, const Module &Within) const {
    return From.CallsIndirectly || llvm::any_of(From.Callees.keys(), [&](StringRef Name) {
             const Statement *Own = Plain.find(Name);
             return Replaced.count(Own) != 0 || (How.IsRelocatable && !Within.find(Name)->HasBody);
           });
  }

  void addKernel(const Statement &Kernel) {
    const Statement &Own = *Plain.find(Kernel.Name);
    const std::string Body = cutAt(Kernel.Body, DEBUG_PRINT_AT_PARAMETERS);
    const CallTree From(Body, Traced);
    unsigned Flags = 0;
    for (const uint64_t Found : numbersAt(Kernel.Body, DEBUG_PRINT_AT_FLAGS))
      Flags |= Found;
    const std::string Code = addParameterKernels(Kernel, Flags);
    if (callsOut(From, Traced) || callsOut(CallTree(Own.Body, Plain), Plain))
      Flags |= detail::calls_out;
    if (From.ChecksViews)
      Flags |= detail::checks_views;
    if (From.SweepsFloats)
      Flags |= detail::sweeps_floats;
    if (Addressed.contains(Kernel.Name))
      Flags |= detail::named_by_device_code;
    if (StringRef(Body).contains("griddepcontrol.launch_dependents"))
      Flags |= detail::triggers_dependents;

    // What the plain build would have had does not count for a function that holds sites in place.
    if (Registers.has(Kernel.Name) &&
        (&Plain != &Measured || (From.CallsIndirectly && !How.IsRelocatable)))
      Replaced.emplace(&Own, Own).first->second.Head = Registers.headOf(Own);
    const detail::stack_growth Growth = Stack.ofKernel(Body, From);
    const CrumbedKernel Crumbed = From.HasSites ? Breadcrumbs.kernel(Body, From) : CrumbedKernel();
    if (From.HasSites) {
      const std::string Adapted = Imports.adapt(
          needsLeaves(Body) ? withOwnCallsInlined(Crumbed.Body, Traced) : Crumbed.Body);
      const std::string WithCalls =
          needsLeaves(Body) && !How.IsRelocatable ? Imports.adapt(Crumbed.Body) : "";
      // Under recursion, the sites' frame would come out of the stack that the plain code has.
      Flags |=
          Anchor != nullptr
              ? addTwin(Kernel, bypassed(Own, Body, From, Adapted), WithCalls, From.SweepsFloats)
              : fuseKernel(Own, Growth.factor != 0 ? withLateFrame(Adapted) : Adapted, WithCalls);
    }
    Listing.add(Kernel, Flags | Crumbed.Flags, Growth, From.Sites, Code, Crumbed.Places);
  }

  // A callee of the plain code could have shared memory of its own. A kernel with wgmma is too
  // large to have twice, and its blocks usually all start at once.
  std::string bypassed(const Statement &Own, StringRef Body, const CallTree &From,
                       const std::string &Adapted) const {
    const CallTree FromPlain(Own.Body, Plain);
    if (needsLeaves(Body) || &Plain != &Measured || FromPlain.CallsIndirectly ||
        llvm::any_of(FromPlain.Callees.keys(),
                     [&](StringRef Name) { return Plain.find(Name)->HasBody; }))
      return Adapted;
    const std::optional<std::set<uint64_t>> Elections = electionsOf(Body, From, Traced);
    return Elections && !callsOut(From, Traced) ? withBypass(Own.Body, Adapted, *Elections)
                                                : Adapted;
  }

  unsigned addTwin(const Statement &Kernel, const std::string &Body, const std::string &WithCalls,
                   bool Sweeps) {
    if (Sweeps)
      Registers.relaxForSweep(Kernel.Name);
    Statement Twin = Kernel;
    Twin.Head = renamed(Registers.headOf(Kernel), Kernel.Name, Kernel.Name + symbols::twin);
    const bool CanAwait = StringRef(Traced.target()).compare_numeric("sm_90") >= 0;
    const std::string Opening = CanAwait ? overlapWithMarkers(*Measured.find(Kernel.Name)) : "";
    Twin.Body = Opening + Body + (WithCalls.empty() ? "" : offerOf(Opening + WithCalls));
    NewKernels += Twin.text();
    return detail::has_twin | (CanAwait ? detail::twin_awaits_marker : 0U);
  }

  unsigned fuseKernel(const Statement &Own, const std::string &Body, const std::string &WithCalls) {
    if (!Registers.canHold(Own.Name))
      return 0;
    Statement &Both = Replaced.emplace(&Own, Own).first->second;
    Both.Head = Registers.headOf(Own);
    Both.Body =
        fused(Own.Body, Body) + (WithCalls.empty() ? "" : offerOf(fused(Own.Body, WithCalls)));
    InPlace.emplace_back(Own.Name);
    return detail::holds_sites;
  }

  // Some loaders of a module with no host code count its kernels. There these go into the table, as
  // a module of their own, which cannot see the program's variables.
  std::string addParameterKernels(const Statement &Kernel, unsigned &Flags) {
    if (Anchor != nullptr || Flags == 0) {
      NewKernels += parameterKernels(Kernel, Flags, Imports);
      return "";
    }
    const Module Empty;
    Importer Apart(Traced, Empty, false);
    const std::string Kernels = parameterKernels(Kernel, Flags, Apart);
    if (llvm::all_of(Apart.newVariables(), [](StringRef Name) {
          return isGenerated(Name) || Name.contains("debug_print");
        }))
      return replaced(Traced.heading(), ", debug", "") + Apart.imports() + Kernels;
    Flags = detail::loses_parameters;
    return "";
  }

  bool isLinked() const { return How.IsRelocatable || How.IsExtensible; }

  std::vector<std::string> namesToHold(StringRef TableName) const {
    std::vector<std::string> Names;
    // nvlink drops what no host code names, unless a kernel that it keeps refers to it.
    if (isLinked()) {
      Names = {TableName.str(), symbols::state};
      for (const Statement &S : Module(NewKernels).Statements)
        Names.push_back(S.Name);
    }
    if (How.IsRelocatable)
      return Names;
    // A function whose address is taken saves the registers that it uses. Else ptxas spills the
    // caller's, even in its loops. But it would count as a target of the plain code's indirect calls.
    if (llvm::none_of(Plain.Statements, [&](const Statement &S) {
          return S.Kind == Statement::Kernel && CallTree(S.Body, Plain).CallsIndirectly;
        }))
      llvm::append_range(Names, Imports.entryPoints());
    return Names;
  }

  void holdInAnchor(StringRef TableName) {
    std::string Stores;
    for (const std::string &Name : namesToHold(TableName))
      Stores += formatv("\t{{ .reg .b64 held; mov.u64 held, {0};"
                        " st.volatile.global.u64 [{1}], held; }\n",
                        Name, TableName);
    Replaced.emplace(Anchor, *Anchor).first->second.Body = "\n" + Stores + Anchor->Body;
  }

  std::string table(StringRef Name) {
    // Files with no host code share a name for it, and may be linked together. So theirs list nothing,
    // and speak for any of them.
    if (How.IsRelocatable && Anchor == nullptr)
      return Table().variable(Name, Stacks::ofAny(), !Registers.allowCalls(), ".weak ");
    // An exported variable would take the first place among the addresses that the plain code loads.
    const detail::stack_growth Needs =
        How.IsRelocatable ? Stack.ofExported(InPlace) : detail::stack_growth{};
    return Listing.variable(Name, InPlace.empty() ? std::nullopt : std::optional(Needs),
                            !InPlace.empty() && !Registers.allowCalls(),
                            isLinked() ? ".visible " : "");
  }

  // All that is new or changed follows the plain code, so that none of its constants moves.
  std::string write() {
    const std::string TableName =
        Anchor != nullptr ? Anchor->Name + symbols::table_suffix : symbols::lone_table;
    if (Anchor != nullptr)
      holdInAnchor(TableName);
    std::string Text;
    std::string Changed;
    std::string Sections;
    for (const Statement &S : Plain.Statements) {
      if (const auto New = Replaced.find(&S); New != Replaced.end()) {
        Text += S.Kind == Statement::Function ? S.prototype() : "";
        Changed += New->second.text();
      } else if (S.Name != symbols::state) {
        (S.Kind == Statement::Section ? Sections : Text) += S.text();
      }
    }
    Imports.adapt(symbols::state);
    if (const Statement *State = Plain.find(symbols::state))
      Text += State->text();
    Text += Imports.imports() + table(TableName) + NewKernels + Changed + Sections;
    return InPlace.empty() ? Text : withSharedVariablesMerged(Text, InPlace);
  }

  const Module &Plain;
  const Module &Traced;
  const Module &Measured; // the plain compilation, even where `Plain` stands in for it
  const Crumbs &Breadcrumbs;
  const Build &How;
  Limits Registers;
  Importer Imports;
  llvm::StringSet<> Addressed;
  Stacks Stack;
  std::vector<StringRef> InPlace;    // the functions and kernels that hold both versions
  const Statement *Anchor = nullptr; // none in a module with no host code
  std::map<const Statement *, Statement> Replaced;
  std::string NewKernels;
  Table Listing;
};

} // namespace

std::optional<std::string> addTwins(StringRef PlainText,
                                    llvm::function_ref<std::optional<std::string>()> AwaitTraced,
                                    const Build &How) {
  const Module Plain(PlainText);
  std::optional<Assembly> Early;
  if (How.MeasuresEarly)
    Early.emplace(PlainText, Plain.target(), How.Assembler);
  const std::optional<std::string> TracedText = AwaitTraced();
  if (!TracedText)
    return std::nullopt;
  Module Traced(*TracedText);
  if (!How.IsRelocatable && needsLeaves(*TracedText))
    Traced = Module(withLeaves(Traced));
  for (Statement &S : Traced.Statements)
    S.Body = withDumpedProductsContracted(S.Body, Plain.find(S.Name));
  const Crumbs Breadcrumbs(Traced, How.IsRelocatable);
  // CUDA 12.8's fatbinary drops a module's first line, which its compilers make a comment.
  const std::string FirstLine = "// with the twins of debug_print\n";
  if (!disagreeOnStatics(Plain, Traced))
    return FirstLine + Joiner(Plain, Traced, Plain, Breadcrumbs, How).run(Early);
  // The traced code then stands in for the plain, with a state that is never bound.
  Module Unbound(renamed(*TracedText, symbols::state, "debug_print_unbound"));
  if (How.IsRelocatable) // the sender has no limit on its registers there
    for (Statement &S : Unbound.Statements)
      S.Body = isOwnFunction(S.Name) ? S.Body : withOwnCallsInlined(S.Body, Unbound);
  return FirstLine + Joiner(Unbound, Traced, Plain, Breadcrumbs, How).run(Early);
}

} // namespace debug_print::plugin::ptx
