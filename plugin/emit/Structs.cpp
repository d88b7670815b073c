#include "emit/Structs.h"

#include "syntax/Declarations.h"

#include "clang/Lex/Preprocessor.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

#include <set>

using llvm::formatv;

namespace debug_print::plugin {
namespace {

struct Definition {
  Index Key; // struct, class or union
  Index Body;
  StringRef Name;
};

// What one definition shows.
struct Listing {
  // What a type must have to be this struct.
  std::vector<std::string> Fields;
  std::vector<std::string> Bases;
  bool HasPrivateParts = false;
  std::string Steps;
  bool HidesSome = false;
  std::vector<StringRef> Mentions;
};

class Lister {
public:
  Lister(const Tokens &T, const Definition &D, const llvm::StringSet<> &Barriers)
      : T(T), Barriers(Barriers) {
    const bool IsPublic = !T.is(D.Key, tok::kw_class);
    for (Index I = D.Key; I < D.Body; I = nextOutsideAngles(T, I, Context::Type))
      if (T.is(I, tok::colon))
        for (const Span Base : splitAtCommas(T, {I + 1, D.Body}, Context::Type))
          addBase(Base, IsPublic);
    addMembers(D.Body, IsPublic);
  }

  Listing Result;

private:
  void addBase(Span Base, bool IsPublic) {
    const Index Name = calleeOf(T, Base.End);
    IsPublic = T.find(Base, tok::kw_public) != None ||
               (IsPublic && !T.is(Base.Begin, tok::kw_private, tok::kw_protected));
    if (!IsPublic || Name == None) {
      Result.HidesSome = true;
      Result.HasPrivateParts |= !IsPublic;
      return;
    }
    Result.Steps += formatv(" DEBUG_PRINT_BASE({0})", T.word(Name));
    Result.Mentions.push_back(T.word(Name));
    Result.Bases.push_back(formatv("typename T::{0}", T.word(Name)));
  }

  void addMembers(Index Body, bool IsPublic) {
    for (const auto &[Range, IsShown] : membersOf(T, Body, IsPublic))
      addMember(Range, IsShown);
  }

  void addMember(Span Member, bool IsPublic) {
    Member.Begin += T.is(Member.Begin, tok::kw___extension__) ? 1 : 0;
    const bool IsUnnamed =
        T.is(Member.Begin, tok::kw_struct, tok::kw_union) && T.is(Member.Begin + 1, tok::l_brace);
    if (IsUnnamed && T.next(Member.Begin + 1) == Member.End)
      return addMembers(Member.Begin + 1, IsPublic);
    const std::vector<Declarator> Declared = parseDeclaration(T, Member);
    // A declarator that is not understood, as in int (Other::*method)().
    Result.HidesSome |= Declared.empty() && T.find(Member, tok::l_paren) != None &&
                        !T.is(Member.Begin, tok::kw_using, tok::kw_typedef, tok::kw_friend,
                              tok::kw_static, tok::kw_static_assert, tok::kw_template) &&
                        T.find(Member, tok::l_brace) == None;
    for (const Declarator &D : Declared) {
      if (D.Name == None || T.find(D.Specifiers, tok::kw_static) != None)
        continue;
      Result.HidesSome |= !IsPublic;
      Result.HasPrivateParts |= !IsPublic;
      if (!IsPublic)
        continue;
      const std::string Name = Prefix + T.word(D.Name).str();
      if (IsUnnamed && D.Indirection == 0 && !D.IsReference) {
        const std::string Outer = std::exchange(Prefix, Name + ".");
        addMembers(Member.Begin + 1, true);
        Prefix = Outer;
        continue;
      }
      Result.Fields.push_back(formatv("decltype(declval<T&>().{0})", Name));
      const bool MayBeBarrier = !D.IsReference && Barriers.contains(T.word(D.Name));
      Result.Steps += formatv(" DEBUG_PRINT_{0}FIELD({1})",
                              D.IsBitField   ? "BIT_"
                              : MayBeBarrier ? "BARRIER_"
                                             : "",
                              Name);
      for (const Index I : llvm::seq(D.Specifiers.Begin, D.Specifiers.End))
        Result.Mentions.push_back(T.word(I));
    }
  }

  const Tokens &T;
  const llvm::StringSet<> &Barriers;
  std::string Prefix; // the fields, of types with no name, that lead to the current one
};

// One of the listings of a name. A type takes the first whose requirements it meets.
struct Candidate {
  long Rank; // the lowest comes first
  std::string Requirements;
  std::string Steps;

  bool operator<(const Candidate &Other) const {
    return std::tie(Rank, Requirements, Steps) <
           std::tie(Other.Rank, Other.Requirements, Other.Steps);
  }
};

// Structs of one name may have the same fields, as a user's `pair` and the library's do. Their bases
// and private parts then tell them apart.
void addCandidates(std::set<Candidate> &Into, const Listing &L, bool HasNamesakes) {
  const auto Add = [&](llvm::SmallVector<std::string> Requirements, long Certainty) {
    if (L.HasPrivateParts)
      Requirements.emplace_back("non_aggregate<T>");
    const auto Parts = static_cast<long>(L.Fields.empty() ? L.Bases.size() : L.Fields.size());
    Into.insert({-((8 * Parts) + (2 * Certainty) + (L.HasPrivateParts ? 1 : 0)),
                 llvm::join(Requirements, ", "),
                 L.Steps + (L.HidesSome ? " out.item(\"...\");" : "")});
  };
  // A base may be named by an alias, which the type does not have, so the fields alone may do.
  if (!L.Fields.empty())
    Add(llvm::to_vector(L.Fields), L.Bases.empty() ? 1 : 0);
  if (!L.Bases.empty() && (L.Fields.empty() || HasNamesakes))
    Add(llvm::to_vector_of<std::string>(llvm::concat<const std::string>(L.Fields, L.Bases)), 2);
}

// By each name that code may know them by: their own, and that of a typedef around them.
std::multimap<StringRef, Definition> findDefinitions(const Tokens &T) {
  std::multimap<StringRef, Definition> Found;
  for (Index I = 1; I < T.end(); ++I) {
    if (!T.is(I, tok::kw_struct, tok::kw_class, tok::kw_union) ||
        T.is(I - 1, tok::kw_enum, tok::less, tok::comma))
      continue;
    const Index Body = classBodyAfter(T, I);
    if (Body == None)
      continue;
    StringRef Name;
    for (Index J = skipAttributes(T, I + 1); J < Body && !T.is(J, tok::colon);
         J = nextOutsideAngles(T, J, Context::Type))
      Name = T.is(J, tok::identifier) && T.word(J) != "final" ? T.word(J) : Name;
    const StringRef Alias =
        T.is(I - 1, tok::kw_typedef) ? T.word(skipAttributes(T, T.next(Body))) : "";
    const Definition D{I, Body, Name.empty() ? Alias : Name};
    for (const StringRef Known : {Name, Alias})
      if (!Known.empty() && !Known.starts_with("__"))
        Found.emplace(Known, D);
  }
  return Found;
}

// The definitions in user code, and the identifiers in it and in annotated files.
std::vector<StringRef> findSeeds(const Tokens &T, llvm::ArrayRef<Index> Annotations,
                                 const std::multimap<StringRef, Definition> &Definitions) {
  const clang::SourceManager &SM = T.preprocessor().getSourceManager();
  const auto FileOf = [&](Index I) { return SM.getFileID(SM.getExpansionLoc(T.loc(I))); };
  llvm::DenseSet<clang::FileID> Files{SM.getMainFileID()};
  for (const Index I : Annotations)
    Files.insert(FileOf(I));
  std::vector<StringRef> Seeds;
  for (Index I = 1; I < T.end(); ++I)
    if (T.is(I, tok::identifier) && T.loc(I).isFileID() && Files.contains(FileOf(I)))
      Seeds.push_back(T.word(I));
  for (const auto &[Name, D] : Definitions)
    if (!SM.isInSystemHeader(SM.getExpansionLoc(T.loc(D.Key))))
      Seeds.push_back(Name);
  return Seeds;
}

} // namespace

std::string describeStructs(const Tokens &T, llvm::ArrayRef<Index> Annotations,
                            const llvm::StringSet<> &BarrierFields) {
  const std::multimap<StringRef, Definition> Definitions = findDefinitions(T);
  std::map<StringRef, std::set<Candidate>> Listings;
  std::set<StringRef> Seen;
  for (std::vector<StringRef> Pending = findSeeds(T, Annotations, Definitions); !Pending.empty();) {
    const StringRef Name = Pending.back();
    Pending.pop_back();
    if (!Seen.insert(Name).second)
      continue;
    for (const auto &[Known, D] : llvm::make_range(Definitions.equal_range(Name))) {
      const Listing L = Lister(T, D, BarrierFields).Result;
      llvm::append_range(Pending, L.Mentions);
      addCandidates(Listings[D.Name], L, Definitions.count(D.Name) > 1);
    }
  }

  std::string Text;
  for (const auto &[Name, Candidates] : Listings)
    for (const auto &[Number, C] : llvm::enumerate(Candidates))
      Text += formatv("DEBUG_PRINT_STRUCT({0}, {1}, {2}) {{{3} } };\n", Name, Number,
                      C.Requirements, C.Steps);
  return Text;
}

} // namespace debug_print::plugin
