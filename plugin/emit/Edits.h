// Collects changes to source files, and applies them. No change moves a line of the user's.
#ifndef DEBUG_PRINT_PLUGIN_EMIT_EDITS_H
#define DEBUG_PRINT_PLUGIN_EMIT_EDITS_H

#include "emit/InstrumentedFile.h"
#include "syntax/Diagnostics.h"
#include "syntax/Places.h"

namespace debug_print::plugin {

// What an insertion is to the span that it stands beside. Where several meet, they nest.
enum class Role { Closing, Opening, Trailing, Leading };

struct Insertion {
  Place At;
  Role Part;
  Span Beside;
  std::string Text;
  // The token that it is made for. Each expansion of a macro asks again, and must ask for the same
  // text, unless one outranks the other.
  Index Owner = None;
  StringRef Purpose = {};
  int Rank = 0;
};

class Edits {
public:
  Edits(const Tokens &T, Reporter &Report, Layout Style);

  void insert(const Insertion &New);

  // The lines of the old text stay, and so do the columns where the new text is empty.
  void replace(const Extent &Old, std::string Text, Index Owner);
  // Gives way to a replacement of the same text.
  void remove(const Extent &Old, Index Owner) { replace(Old, "", Owner); }
  void blank(SourceLocation Begin, unsigned Length);

  // Text that makes what follows it appear, in diagnostics, to stand at `Origin`.
  std::string appearAt(const Place &At, SourceLocation Origin) const;

  std::vector<InstrumentedFile> apply();

private:
  struct Edit {
    unsigned Length;
    std::string Text;
    bool TakesDirectives;
    bool InDefinition;
    std::tuple<int, long, int, size_t> Order;
    Index Owner;
    int Rank;
  };
  // The offset, and what tells the edit from others there.
  using Key = std::tuple<unsigned, int, unsigned, unsigned, std::string>;
  struct File {
    SourceLocation Start;
    std::map<Key, Edit> All;
  };

  std::pair<File &, unsigned> resolve(const Place &At);
  void add(File &Into, Key Identity, Edit New);
  std::string rewrite(const File &F);
  std::string lineDirective(SourceLocation Loc) const;

  const Tokens &T;
  const clang::SourceManager &SM;
  Reporter &Report;
  Layout Style;
  std::map<const void *, File> Files; // a header that is included twice has one entry
  size_t Count = 0;
};

} // namespace debug_print::plugin

#endif
