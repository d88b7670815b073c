#include "emit/WatchText.h"

#include "analysis/Types.h"

#include "llvm/Support/FormatVariadic.h"

using llvm::formatv;

namespace debug_print::plugin {
namespace {

std::string nameOf(ExitRule Rule) {
  static constexpr StringRef Names[] = {
      "", "never", "if_changed", "if_written_through", "if_written", "unless_synced", "always"};
  return injected("at_exit::" + Names[static_cast<size_t>(Rule)]);
}

} // namespace

WatchText::WatchText(Unit &U, const Subject &Variable, Writer &W)
    : U(U), Variable(Variable), W(W), ArrayRank(variableLengthRank(U.T, Variable.Decl)),
      IsUnbindable(bindsQuirkyField(U.T, Variable.Decl)) {}

std::string WatchText::variable(const Place &At) const {
  const Index Name = Variable.Decl.Name;
  return At.inMacroBody() ? W.places().text({Name, Name + 1}, At) : U.T.word(Name).str();
}

std::string WatchText::watch(const Place &At) const {
  return At.inMacroBody() ? "DEBUG_PRINT_WATCH(" + variable(At) + ")"
                          : "debug_print_watch_" + variable(At);
}

std::string WatchText::make(const Place &At) const {
  const Declarator &D = Variable.Decl;
  std::vector<std::string> Flags;
  if (ArrayRank > 0)
    Flags = W.extentsOfArray(variable(At), ArrayRank);
  else if (isAutomatic(U.T, D) &&
           !mayHideReference(U.T, {skipAttributes(U.T, D.Specifiers.Begin), D.Specifiers.End}))
    Flags.push_back(injected("local()"));
  else if (D.IsReference && !Variable.IsParameter)
    Flags.push_back(injected("refers()"));
  llvm::append_range(Flags, W.barrierOption({D.Name, D.Name + 1}, At));
  if (IsFilled && !At.inMacroBody())
    Flags.push_back(injected("filled_by_copies()"));
  if (Variable.Implied)
    Flags.push_back(injected("lenient()"));
  if (Variable.SharesTitle)
    Flags.push_back(injected("prefix()"));
  if (Variable.Attributes.has(Attribute::When))
    Flags.push_back(W.condition(At));
  const std::string Site = W.site({D.Name, D.Name + 1}, At);
  if (D.IsPack)
    return formatv("{0}({1}, {2}, 0, {3}, {4}...)", injected("dump_pack"), Site,
                   injected("moment::init"), W.options(At, Flags), variable(At));
  if (IsUnbindable)
    return formatv("{0}({1}, {2}, {3}, {4})", injected("dump_now"), Site, injected("moment::init"),
                   W.options(At, Flags), variable(At));
  return formatv("{0}{1}<{2}>({3}, {4}, {5})",
                 U.Changes.appearAt(At, W.places().fileLocation(D.Name)), injected("watch"),
                 Variable.IsParameter || !D.Initializer.empty(), Site, W.options(At, Flags),
                 ArrayRank > 0 ? "debug_print_first_" + U.T.word(D.Name).str()
                               : W.expression({D.Name, D.Name + 1}, At));
}

std::string WatchText::declareFirstElement(const Place &At) const {
  return formatv("auto* const debug_print_first_{0} = {1};", U.T.word(Variable.Decl.Name),
                 Writer::firstOfArray(variable(At), ArrayRank));
}

std::string WatchText::leave(ExitRule Rule, StringRef Line) {
  return "template leave<" + nameOf(Rule) + ">(" + Line.str() + ")";
}

std::string WatchText::showAtOnce(const Place &At, bool AtInit, ExitRule Rule) const {
  return formatv("{0}<{1}, {2}>({3})", injected("show_at_once"), AtInit,
                 nameOf(std::max(Rule, ExitRule::Never)), make(At));
}

// In parentheses, since it may stand in a macro's argument.
std::string WatchText::mindUnseenWrites(const Place &At, ExitRule Rule, bool Escapes) const {
  return formatv("({0}.template mind_unseen_writes<{1}, {2}>()); ", watch(At),
                 nameOf(std::max(Rule, ExitRule::Never)), Escapes);
}

std::string WatchText::release(ExitRule Rule, StringRef Event, StringRef Line) {
  return formatv("template release<{0}, {1}>({2})", nameOf(Rule), injected("look::" + Event), Line);
}

std::string WatchText::guard(const Place &At, ExitRule Rule) const {
  return formatv("DEBUG_PRINT_ON_EXIT({0}, {1});", variable(At), nameOf(Rule));
}

std::string WatchText::innerGuard(const Place &At, ExitRule Rule) const {
  const Place Name{U.T.loc(Variable.Decl.Name), false, false};
  return formatv("auto& DEBUG_PRINT_WATCH({0}_{1}) = {2}; DEBUG_PRINT_ON_EXIT({0}_{1}, {3});",
                 W.step(Name), W.step(At), watch(At), nameOf(Rule));
}

std::string WatchText::releaseGuard(const Place &At, ExitRule Rule, StringRef Event,
                                    StringRef Line) const {
  const Place Name{U.T.loc(Variable.Decl.Name), false, false};
  return formatv("DEBUG_PRINT_ON_BLOCK_END({0}_{1}, {2}<{3}, {4}, {5}>({6}));", W.step(Name),
                 W.step(At), injected("release_guard"), nameOf(Rule), injected("look::" + Event),
                 Line, watch(At));
}

std::string WatchText::leaveNow(const Place &At, ExitRule Rule) const {
  return formatv("DEBUG_PRINT_LEAVE({0}, {1});", variable(At), nameOf(Rule));
}

std::string WatchText::leaveAfterExpression(const Place &At, ExitRule Rule) const {
  return formatv("DEBUG_PRINT_LEAVE_AFTER({0}, {1})", variable(At), nameOf(Rule));
}

} // namespace debug_print::plugin
