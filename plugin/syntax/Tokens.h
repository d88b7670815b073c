// A translation unit as its preprocessed tokens, with brackets matched.
//
// The analysis works on these and never checks types, so code that Clang would reject, but the
// user's real compiler accepts, is instrumented like any other.
#ifndef DEBUG_PRINT_PLUGIN_SYNTAX_TOKENS_H
#define DEBUG_PRINT_PLUGIN_SYNTAX_TOKENS_H

#include "clang/Basic/FileEntry.h"
#include "clang/Basic/IdentifierTable.h"
#include "clang/Basic/SourceLocation.h"
#include "clang/Lex/Token.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/StringSet.h"

#include <map>
#include <string>
#include <vector>

namespace clang {
class Preprocessor;
}

namespace debug_print::plugin {

using clang::SourceLocation;
using llvm::StringRef;
namespace tok = clang::tok;

// A token's position. No token has position None.
using Index = unsigned;
constexpr Index None = 0;

// The tokens [Begin, End).
struct Span {
  Index Begin = None;
  Index End = None;

  bool empty() const { return Begin >= End; }
  Index size() const { return End - Begin; }
  Index last() const { return End - 1; }
  bool contains(Index I) const { return Begin <= I && I < End; }
};

struct Pragma {
  SourceLocation Loc;
  bool IsDirective; // #pragma rather than _Pragma
};

// Arguments of macros that text cannot simply be added to, by the locations of their tokens.
struct FragileArguments {
  using Map = llvm::DenseMap<SourceLocation, clang::SourceRange>;
  Map Quoted;        // every token of one that the macro turns into a string
  Map RepeatedFirst; // the ends of one that the macro uses in several places
  Map RepeatedLast;
};

class Tokens {
public:
  // Preprocesses the main file.
  explicit Tokens(clang::Preprocessor &PP);

  clang::Preprocessor &preprocessor() const { return PP; }

  // The position of the end-of-file token. Any position may be asked about, also beyond it.
  Index end() const { return static_cast<Index>(All.size()) - 1; }

  const clang::Token &operator[](Index I) const { return at(I).Token; }
  SourceLocation loc(Index I) const { return at(I).Token.getLocation(); }

  template <class... Kinds> bool is(Index I, Kinds... K) const {
    return (at(I).Token.is(K) || ...);
  }

  // The name of an identifier or keyword; otherwise empty.
  StringRef word(Index I) const;

  bool opens(Index I) const { return is(I, tok::l_paren, tok::l_square, tok::l_brace); }
  bool closes(Index I) const { return is(I, tok::r_paren, tok::r_square, tok::r_brace); }
  Index match(Index Bracket) const { return at(Bracket).Match; }
  Span inside(Index Open) const { return {Open + 1, match(Open)}; }

  // The innermost open bracket around a token.
  Index parent(Index I) const { return at(I).Parent; }

  // Step over a token, or over a whole bracketed group.
  Index next(Index I) const { return (opens(I) ? match(I) : I) + 1; }
  Index previous(Index I) const { return closes(I - 1) ? match(I - 1) : I - 1; }

  // The first token of this kind outside any brackets within the span.
  Index find(Span S, tok::TokenKind Kind) const;

  // The positions of an identifier or keyword, in order.
  llvm::ArrayRef<Index> occurrences(StringRef Word) const { return occurrences(Word, {1, end()}); }
  llvm::ArrayRef<Index> occurrences(StringRef Word, Span Within) const;

  bool isInSystemHeader(Index I) const;

  std::string spelling(Span S) const;

  llvm::ArrayRef<Pragma> pragmasBefore(Index I) const;
  // The tokens that follow a pragma.
  std::vector<Index> afterPragmas(Span Within) const;

  const FragileArguments &fragileArguments() const { return Fragile; }

  // Whether the token lies under an #if on __CUDA_ARCH__, or comes from a macro that does.
  bool dependsOnArchitecture(Index I) const;

  // The headers that GCC passes over, as copies of one with #pragma once; each with that one.
  using Copy = std::pair<clang::FileEntryRef, clang::FileEntryRef>;
  llvm::ArrayRef<Copy> skippedCopies() const { return Copies; }

  // Answers that would take a scan of a block, a function or all tokens each time they are asked for.
  struct Memo {
    std::map<Index, std::vector<Index>> StatementStarts;                 // by a block's brace
    std::map<std::pair<Index, StringRef>, std::vector<Index>> Declarers; // by function and name
    std::map<StringRef, std::vector<Index>> ClassBodies;
    std::map<Index, bool> HiddenReferences; // by a declaration's first token
    std::map<StringRef, unsigned> FieldQuirks;
    llvm::DenseMap<Index, int> BraceKinds;
  };
  Memo &memo() const { return Known; }

private:
  class Listener;

  struct Entry {
    clang::Token Token;
    Index Match;
    Index Parent : 31;
    Index UnderArchitectureTest : 1;
  };

  const Entry &at(Index I) const { return All[std::min(I, end())]; }

  clang::Preprocessor &PP;
  std::vector<Entry> All;
  std::map<Index, std::vector<Pragma>> Pragmas;
  FragileArguments Fragile;
  mutable llvm::DenseMap<const clang::IdentifierInfo *, std::vector<Index>> Positions;
  mutable Memo Known;
  std::vector<bool> Conditionals; // for each open #if, whether it or an outer one tests the GPU
  llvm::StringSet<> ArchitectureMacros; // the user's that are defined under such a test
  std::vector<Copy> Copies;
};

} // namespace debug_print::plugin

#endif
