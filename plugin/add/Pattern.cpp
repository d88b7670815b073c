#include "add/Pattern.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Locale.h"
#include "llvm/Support/MemoryBuffer.h"

#include <fnmatch.h>

namespace debug_print::plugin {
namespace {

using llvm::StringRef;

// The list travels in the environment, whose entries Linux limits to 128 KiB.
constexpr size_t MaxListBytes = 100'000;
constexpr StringRef Blank = " \t\r";

bool isInName(char C) { return llvm::isAlnum(C) || C == '_' || C == '$' || !llvm::isASCII(C); }

// `At` is a part of `Text`.
llvm::Error fault(StringRef Text, StringRef At, const llvm::Twine &Problem) {
  const StringRef Before = Text.take_front(At.data() - Text.data());
  const int Width = llvm::sys::locale::columnWidth(Before);
  return llvm::createStringError(Problem + "\n  " + Text + "\n  " +
                                 std::string(Width < 0 ? Before.size() : Width, ' ') + "^");
}

// The length of the literal, the bracketed group or the character that starts the text; zero if it
// does not end, or closes nothing.
size_t lengthOfGroup(StringRef Text) {
  std::string Open;
  for (size_t I = 0; I < Text.size(); ++I) {
    const char C = Text[I];
    const bool InLiteral = !Open.empty() && Open.back() == '"';
    if (InLiteral && C == '\\')
      ++I;
    else if (!Open.empty() && C == Open.back())
      Open.pop_back();
    else if (const size_t Kind = StringRef("([{\"").find(C); !InLiteral && Kind != StringRef::npos)
      Open += ")]}\""[Kind];
    else if (!InLiteral && StringRef(")]}").contains(C))
      return 0;
    if (Open.empty())
      return I + 1;
  }
  return 0;
}

// The first colon that is not part of a `::`, ahead of any bracket that an expression may open.
size_t findSeparator(StringRef Text) {
  for (size_t I = 0; I < Text.size() && Text[I] != '"'; ++I) {
    if (Text.substr(I).starts_with("::"))
      ++I;
    else if (Text[I] == ':')
      return I;
    else if (const size_t Length = lengthOfGroup(Text.substr(I)); Length > 1)
      I += Length - 1;
  }
  return StringRef::npos;
}

llvm::Expected<Where> readWhere(StringRef Text, StringRef Part) {
  const size_t Colon = findSeparator(Part);
  Where Result{Part.take_front(Colon).trim(Blank).str(), 0, ""};
  if (Result.Glob.empty())
    return fault(Text, Part, "expected a function's name or a file's, or '*'");
  if (Colon == StringRef::npos)
    return Result;
  const StringRef Rest = Part.drop_front(Colon + 1).trim(Blank);
  if (const size_t Extra = findSeparator(Rest); Extra != StringRef::npos)
    return fault(Text, Rest.substr(Extra), "too many colons; write FILE:LINE:NAME");
  if (Rest.empty())
    return fault(Text, Part.substr(Colon + 1), "expected a line's number or a function's name");
  if (!llvm::isDigit(Rest[0]) && Rest[0] != '-')
    Result.Function = Rest.str();
  else if (Rest.getAsInteger(10, Result.Line) || Result.Line == 0)
    return fault(Text, Rest, "a line's number is a whole number from 1");
  return Result;
}

llvm::Error readAttributes(StringRef Text, StringRef Rest, Pattern &Into) {
  while (!(Rest = Rest.ltrim(" \t,")).empty()) {
    if (Rest.starts_with("[["))
      return fault(Text, Rest, "write the attributes without brackets, as in at(write)");
    const bool IsTitle = Rest.starts_with("\"");
    if (IsTitle && !Into.Title.empty())
      return fault(Text, Rest, "the title is given twice");
    Rest.consume_front("debug_print::");
    const StringRef Word = Rest.take_while(isInName);
    const StringRef Arguments = Rest.drop_front(Word.size()).ltrim(Blank);
    if (!IsTitle && (Word.empty() || !Arguments.starts_with("(")))
      return fault(Text, Rest,
                   "expected an attribute, as in at(write), or a \"title\"; separate patterns "
                   "with ';'");
    const size_t Length = lengthOfGroup(Arguments);
    if (Length == 0)
      return fault(Text, Arguments, "this is not closed");
    if (IsTitle)
      Into.Title = Arguments.take_front(Length).str();
    else
      Into.Attributes.push_back((Word + Arguments.take_front(Length)).str());
    Rest = Arguments.drop_front(Length);
  }
  return llvm::Error::success();
}

llvm::Error addLine(StringRef Line, bool ReadsFiles, std::vector<Pattern> &Into);

llvm::Error addFile(StringRef Path, std::vector<Pattern> &Into) {
  const auto File = llvm::MemoryBuffer::getFileAsStream(Path);
  if (!File)
    return llvm::createStringError("cannot read " + Path + ": " + File.getError().message());
  StringRef Text = (*File)->getBuffer();
  Text.consume_front("\xEF\xBB\xBF");
  if (Text.contains('\0'))
    return llvm::createStringError(Path + " is not UTF-8 text");
  unsigned Number = 0;
  for (const StringRef Line : llvm::split(Text, '\n')) {
    ++Number;
    if (Line.ltrim(Blank).starts_with("#"))
      continue;
    if (llvm::Error Failure = addLine(Line, false, Into))
      return llvm::createStringError(Path + ":" + llvm::Twine(Number) + ": " +
                                     llvm::toString(std::move(Failure)));
  }
  return llvm::Error::success();
}

llvm::Error addLine(StringRef Line, bool ReadsFiles, std::vector<Pattern> &Into) {
  while (!Line.empty()) {
    size_t End = 0;
    while (End < Line.size() && Line[End] != ';')
      End += std::max<size_t>(lengthOfGroup(Line.substr(End)), 1);
    const StringRef Item = Line.take_front(End).trim(Blank);
    Line = Line.substr(End + 1);
    if (Item.starts_with("@") && !ReadsFiles)
      return fault(Item, Item, "only --add and DEBUG_PRINT_ADD themselves can name a file");
    if (Item.starts_with("@")) {
      if (llvm::Error Failure = addFile(Item.drop_front(), Into))
        return Failure;
    } else if (!Item.empty()) {
      llvm::Expected<Pattern> Parsed = parsePattern(Item);
      if (!Parsed)
        return Parsed.takeError();
      if (!llvm::is_contained(llvm::map_range(Into, std::mem_fn(&Pattern::Text)), Item))
        Into.push_back(std::move(*Parsed));
    }
    size_t Bytes = 0;
    for (const Pattern &P : Into)
      Bytes += P.Text.size() + 1;
    if (Bytes > MaxListBytes)
      return llvm::createStringError(
          llvm::formatv("the patterns take more than {0} bytes; use wildcards", MaxListBytes));
  }
  return llvm::Error::success();
}

} // namespace

bool Pattern::isWildcard() const {
  return !IsExpression && Name.find_first_of("*?[") != std::string::npos;
}

bool matchesGlob(const std::string &Glob, StringRef Text) {
  return fnmatch(Glob.c_str(), Text.str().c_str(), 0) == 0;
}

llvm::Expected<Where> parseWhere(StringRef Text) { return readWhere(Text, Text); }

llvm::Expected<Pattern> parsePattern(StringRef Text) {
  size_t Colon = findSeparator(Text);
  if (Colon == StringRef::npos)
    return fault(Text, Text.substr(Text.size()),
                 "expected ':' and a variable's name or '*', as in 'softmax:row_max'");
  for (size_t Next = 0; (Next = findSeparator(Text.substr(Colon + 1))) != StringRef::npos;)
    Colon += Next + 1;
  llvm::Expected<Where> Place = readWhere(Text, Text.take_front(Colon));
  if (!Place)
    return Place.takeError();

  const StringRef Rest = Text.drop_front(Colon + 1).ltrim(Blank);
  if (Rest == WaitsName)
    return Pattern{Text.str(), std::move(*Place), Rest.str(), false, "", {}};
  size_t End = 0;
  while (End < Rest.size() && !Blank.contains(Rest[End])) {
    const size_t Length = lengthOfGroup(Rest.substr(End));
    if (Length == 0)
      return fault(Text, Rest.substr(End), "this has no partner");
    End += Length;
  }
  const StringRef Name = Rest.take_front(End);
  if (Name.empty() || llvm::isDigit(Name[0]))
    return fault(Text, Name.empty() ? Name : Rest.substr(End),
                 Name.empty() ? "expected a variable's name or '*'"
                              : "expected ':' and a variable's name or '*'");
  const StringRef Signs = Place->Line != 0 ? "*?" : "*?[]!^-";
  const StringRef Odd = Name.drop_while([&](char C) { return isInName(C) || Signs.contains(C); });
  if (!Odd.empty() && Place->Line == 0)
    return fault(Text, Odd,
                 Odd.starts_with(",")
                     ? "give each name a pattern of its own, or use a wildcard"
                     : "this is not part of a name; an expression needs FILE:LINE");
  Pattern Result{Text.str(), std::move(*Place), Name.str(), !Odd.empty(), "", {}};
  if (llvm::Error Failure = readAttributes(Text, Rest.drop_front(End), Result))
    return Failure;
  return Result;
}

llvm::Expected<std::vector<Pattern>> parsePatternList(StringRef List, bool ReadsFiles) {
  std::vector<Pattern> All;
  for (const StringRef Line : llvm::split(List, '\n'))
    if (llvm::Error Failure = addLine(Line, ReadsFiles, All))
      return Failure;
  return All;
}

} // namespace debug_print::plugin
