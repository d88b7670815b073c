#include "add/Annotate.h"

#include "add/Survey.h"
#include "syntax/Annotation.h"

#include "clang/Lex/Preprocessor.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Path.h"

using llvm::formatv;

namespace debug_print::plugin {
namespace {

// The argument of at(...), or empty.
StringRef momentsOf(const Pattern &P) {
  for (StringRef Attribute : P.Attributes)
    if (Attribute.consume_front("at("))
      return Attribute;
  return "";
}

std::string attributeText(const Pattern &P, StringRef Expression) {
  std::vector<std::string> Arguments;
  for (const StringRef Argument : {StringRef(P.Title), Expression})
    if (!Argument.empty())
      Arguments.push_back(Argument.str());
  std::string Text = "[[debug_print";
  if (!Arguments.empty())
    Text += "(" + llvm::join(Arguments, ", ") + ")";
  for (const std::string &Attribute : P.Attributes)
    Text += ", debug_print::" + Attribute;
  return Text + (P.isWildcard() ? ", debug_print::" + ImpliedAttribute.str() : "") + "]]";
}

// Whether an annotation on the variable is sure to be accepted, and to find a value there.
bool suitsWildcard(const Tokens &T, const Function &F, const Variable &V, const Pattern &P) {
  const Index Block = T.parent(V.Decl.Specifiers.Begin);
  const bool IsShownAtInit = momentsOf(P).empty() || momentsOf(P).contains("init");
  return V.Kind <= Variable::InBlock && V.Frame != None && !V.Decl.IsPack && !V.Decl.IsBinding &&
         T.loc(V.Decl.Name).isFileID() && T.loc(V.Decl.Range.End).isFileID() &&
         T.loc(V.Frame).isFileID() && (V.startsWithValue() || !IsShownAtInit) &&
         !mentions(T, T.inside(F.Body), "goto") &&
         !T.is(controlKeywordOf(T, T.previous(Block)), tok::kw_switch);
}

// Whether an #else, #elif or #endif lies between the line and the token, so that the line may not be compiled.
bool conditionalEndsBefore(const Tokens &T, Index Token, unsigned Line) {
  const clang::SourceManager &Sources = T.preprocessor().getSourceManager();
  const auto [File, Offset] = Sources.getDecomposedExpansionLoc(T.loc(Token));
  StringRef Before = Sources.getBufferData(File).take_front(Offset).rsplit('\n').first;
  for (unsigned Own = lineOf(T, Token); Own > Line; --Own) {
    StringRef Text;
    std::tie(Before, Text) = Before.rsplit('\n');
    if (Text = Text.ltrim(); Text.consume_front("#") && Text.ltrim().starts_with("e"))
      return true;
  }
  return false;
}

class Annotator {
public:
  Annotator(const Tokens &T, Reporter &Report, Edits &Changes)
      : T(T), Report(Report), Changes(Changes), Functions(findFunctions(T)) {}

  // Returns why the pattern matches nothing; empty if it does.
  std::string apply(const Pattern &P) {
    bool IsSelected = false;
    bool Matched = false;
    std::vector<StringRef> Names;
    for (const Function &F : Functions) {
      if (!selects(P.Place, T, F))
        continue;
      IsSelected = true;
      const std::vector<Variable> Variables = findVariables(T, F);
      for (const Variable &V : Variables)
        Names.push_back(T.word(V.Decl.Name));
      Matched |= P.Place.Line != 0 ? applyAtLine(P, F, Variables) : applyIn(P, F, Variables);
    }
    if (Matched)
      return "";
    if (IsSelected && P.IsExpression)
      return "no statement starts on that line";
    if (!IsSelected && P.Place.Line != 0 && llvm::any_of(Functions, [&](const Function &F) {
          return selects({P.Place.Glob, 0, "*"}, T, F);
        }))
      return "that line is in no function, or is not compiled";
    return IsSelected ? "there is no such variable there" + nearestNames(P.Name, Names)
                      : whyNoFunction(P.Place, Functions);
  }

private:
  bool applyIn(const Pattern &P, const Function &F, llvm::ArrayRef<Variable> Variables) {
    bool Matched = false;
    for (const Variable &V : Variables) {
      if (V.Kind == Variable::Doubtful || !matchesGlob(P.Name, T.word(V.Decl.Name)))
        continue;
      Matched = true;
      if (!P.sweeps() && (!P.isWildcard() || suitsWildcard(T, F, V, P)))
        annotateVariable(P, V.Decl);
    }
    return Matched || (P.sweeps() && P.Name == "*");
  }

  // A variable that the line declares is annotated, and so is one whose moments are given. Anything
  // else is dumped ahead of the line.
  bool applyAtLine(const Pattern &P, const Function &F, llvm::ArrayRef<Variable> Variables) {
    if (P.sweeps())
      return applyIn(P, F, Variables);
    std::vector<Variable> Declared;
    llvm::copy_if(Variables, std::back_inserter(Declared),
                  [&](const Variable &V) { return lineOf(T, V.Decl.Name) == P.Place.Line; });
    if (!P.IsExpression && applyIn(P, F, Declared))
      return true;
    const std::optional<Statement> S = statementFrom(F, P.Place.Line);
    if (!S || P.isWildcard())
      return false;
    const auto Visible = llvm::find_if(llvm::reverse(Variables), [&](const Variable &V) {
      return T.word(V.Decl.Name) == P.Name && V.Decl.Name < S->Range.Begin &&
             S->Range.Begin < V.ScopeEnd;
    });
    if (Visible == Variables.rend() && !P.IsExpression && !isKnownOutside(P.Name, F))
      return false;
    if (Visible != Variables.rend() && !momentsOf(P).empty())
      annotateVariable(P, Visible->Decl);
    else
      annotateAhead(P, *S);
    return true;
  }

  // Whether the name may be a field's or a global's.
  bool isKnownOutside(StringRef Name, const Function &F) const {
    return T.occurrences(Name).size() > T.occurrences(Name, {F.Parameters, T.match(F.Body)}).size();
  }

  // The first statement from this line on, or the end of the block that comes first.
  std::optional<Statement> statementFrom(const Function &F, unsigned Line) const {
    for (Index I = F.Body + 1; I <= T.match(F.Body); ++I) {
      if (lineOf(T, I) < Line)
        continue;
      if (conditionalEndsBefore(T, I, Line))
        break;
      if (T.is(I, tok::r_brace) && classifyBrace(T, T.match(I)) == Brace::Code)
        return Statement{{I, I + 1}};
      const std::optional<Statement> S = statementAt(T, skipLabels(T, I));
      if (S && S->Range.Begin >= I)
        return S;
      if (lineOf(T, I) > Line)
        break;
    }
    return std::nullopt;
  }

  void annotateVariable(const Pattern &P, const Declarator &D) {
    Index Last = D.Name;
    if (T.is(T.parent(Last), tok::l_paren) && T.parent(Last) >= D.Range.Begin) // (*p)[4]
      Last = (D.Initializer.empty() ? D.Range.End : D.Initializer.Begin) - 1;
    const std::optional<Place> At = Places(T, D.Name).after(Last);
    if (!At)
      return Report.report(D.Name, Diag::CannotPlace);
    // Attributes that several patterns give are merged, like those of adjacent specifiers.
    Changes.insert({*At, Role::Trailing, {Last, Last + 1}, attributeText(P, ""), D.Name, P.Text});
  }

  void annotateAhead(const Pattern &P, const Statement &S) {
    const Index First = S.Range.Begin;
    const Places Where(T, None);
    const std::optional<Place> At =
        T.pragmasBefore(First).empty() ? Where.before(First) : Where.after(First - 1);
    const std::optional<Place> End = S.InBlock ? At : Where.after(S.Range.last());
    if (!At || !End)
      return Report.report(First, Diag::CannotPlace);
    if (!S.InBlock) {
      Changes.insert({*At, Role::Opening, S.Range, "{", None, "brace"});
      Changes.insert({*End, Role::Closing, S.Range, "}", None, "brace"});
    }
    Changes.insert({*At, Role::Leading, S.Range, attributeText(P, P.Name) + ";", First, P.Text});
  }

  const Tokens &T;
  Reporter &Report;
  Edits &Changes;
  std::vector<Function> Functions;
};

std::string declarationText(const Tokens &T, const Declarator &D) {
  const Places Where(T, None);
  const Span Type{skipAttributes(T, D.Specifiers.Begin), D.Specifiers.End};
  const Span Own{D.Range.Begin,
                 D.Initializer.empty() || D.IsBinding ? D.Range.End : D.Initializer.Begin};
  const Place InFile{T.preprocessor().getSourceManager().getFileLoc(T.loc(D.Name)), false, false};
  const Index Colon = D.IsBitField ? T.find(Own, tok::colon) : None;
  return Where.text(Type, InFile) + " " +
         Where.text({Own.Begin, Colon != None ? Colon : Own.End}, InFile);
}

} // namespace

void annotate(const Tokens &T, llvm::ArrayRef<Pattern> Patterns, Reporter &Report, Edits &Changes,
              bool ReportsMisses) {
  if (!T.preprocessor().getLangOpts().CPlusPlus17) {
    for (const Pattern &P : ReportsMisses ? Patterns : llvm::ArrayRef<Pattern>())
      reportMiss(T, P, "it is not compiled as C++17 or later");
    return;
  }
  Annotator All(T, Report, Changes);
  for (const Pattern &P : Patterns)
    if (const std::string Why = P.marksWaits() ? "" : All.apply(P); !Why.empty() && ReportsMisses)
      reportMiss(T, P, Why);
}

std::string listVariables(const Tokens &T, llvm::ArrayRef<Pattern> Patterns) {
  std::string Text;
  for (const Function &F : findFunctions(T)) {
    const auto Selects = [&](const Pattern &P) { return selects(P.Place, T, F); };
    if (llvm::none_of(Patterns, Selects))
      continue;
    for (const Variable &V : findVariables(T, F)) {
      const StringRef Name = T.word(V.Decl.Name);
      const unsigned Line = lineOf(T, V.Decl.Name);
      if (V.Kind == Variable::Doubtful || llvm::none_of(Patterns, [&](const Pattern &P) {
            return Selects(P) && matchesGlob(P.Name, Name) &&
                   (P.Place.Line == 0 || P.Place.Line == Line);
          }))
        continue;
      StringRef Reason = reasonNotToRead(T, V);
      if (Reason.empty() && V.Kind == Variable::InHead)
        Reason = "in a statement's head";
      else if (Reason.empty() && !V.startsWithValue())
        Reason = "no initializer";
      Text += formatv("{0,-32}  {1,-20}  {2}{3}\n", (F.Name + ":" + Name).str(),
                      formatv("{0}:{1}", llvm::sys::path::filename(F.File), Line).str(),
                      declarationText(T, V.Decl), Reason.empty() ? "" : "  [" + Reason.str() + "]");
    }
  }
  return Text;
}

} // namespace debug_print::plugin
