#include "ptx/code/Module.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

#include <array>

namespace debug_print::plugin::ptx {
namespace {

// A table, since joining reads each character of a module many times.
constexpr std::array<bool, 256> WordParts = [] {
  std::array<bool, 256> Table{};
  for (const char C :
       std::string_view("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_$%"))
    Table[static_cast<unsigned char>(C)] = true;
  return Table;
}();

bool isWordPart(char C) { return WordParts[static_cast<unsigned char>(C)]; }

// Where the comment or string at `At` ends, or `At` if there is none.
size_t skipComment(StringRef Text, size_t At) {
  const auto Past = [&](StringRef End, size_t From) {
    return std::min(Text.find(End, From), Text.size() - End.size()) + End.size();
  };
  if (Text[At] == '"') {
    for (++At; At < Text.size() && Text[At] != '"';)
      At += Text[At] == '\\' ? 2 : 1;
    return std::min(At + 1, Text.size());
  }
  if (Text.substr(At).starts_with("//"))
    return std::min(Text.find('\n', At), Text.size());
  return Text.substr(At).starts_with("/*") ? Past("*/", At + 2) : At;
}

size_t closingBrace(StringRef Code, size_t Open) {
  int Depth = 0;
  for (size_t At = Open; At < Code.size(); ++At) {
    Depth += static_cast<int>(Code[At] == '{') - static_cast<int>(Code[At] == '}');
    if (Depth == 0)
      return At;
  }
  return Code.size() - 1;
}

bool endsWithItsLine(StringRef Directive) {
  return llvm::is_contained({".version", ".target", ".address_size", ".file", ".loc"}, Directive);
}

// The first name outside parentheses.
StringRef declaredName(StringRef Head) {
  StringRef Name;
  forEachUse(Head, [&](const Use &U) {
    const StringRef Before = Head.take_front(U.Name.data() - Head.data());
    if (Name.empty() && Before.count('(') == Before.count(')'))
      Name = U.Name;
  });
  return Name;
}

Statement::Kinds kindOf(StringRef Head) {
  for (const auto &[Word, Kind] : {std::pair(".section", Statement::Section),
                                   {".entry", Statement::Kernel},
                                   {".func", Statement::Function},
                                   {".global", Statement::Variable},
                                   {".const", Statement::Variable},
                                   {".shared", Statement::Variable},
                                   {".local", Statement::Variable}})
    if (Head.take_until([](char C) { return C == '='; }).contains(Word))
      return Kind;
  return Statement::Other;
}

} // namespace

bool Statement::isExported() const {
  return StringRef(Head).starts_with(".visible") || StringRef(Head).starts_with(".weak");
}

std::string Statement::text() const {
  return Head + (HasBody ? Tuning + "{" + Body + "}\n" : "\n");
}

std::string Statement::prototype() const { return Head + (HasBody ? "\n;\n" : "\n"); }

Module::Module(StringRef Text) {
  const std::string Stripped = withoutComments(Text);
  const StringRef Code = Stripped;
  for (size_t At = 0; (At = Code.find_first_not_of(" \t\r\n", At)) != StringRef::npos;) {
    Statement New;
    const StringRef Directive = Code.substr(At).take_until(llvm::isSpace);
    size_t End = std::min(Code.find_first_of(";{=", At), Code.size() - 1);
    if (endsWithItsLine(Directive)) {
      End = std::min(Code.find('\n', At), Code.size()) - 1;
    } else {
      New.Kind = kindOf(Code.slice(At, End));
      New.Name = declaredName(Code.slice(At, End));
      New.HasBody = Code[End] == '{';
      End = Code[End] == '=' ? std::min(Code.find(';', End), Code.size() - 1) : End;
    }
    New.Head = Text.slice(At, New.HasBody ? End : End + 1);
    if (New.HasBody) {
      const size_t Open = std::exchange(End, closingBrace(Code, End));
      New.Body = Text.slice(Open + 1, End);
    }
    At = End + 1;

    if (StringRef Rest = StringRef(New.Head).substr(Directive.size()).ltrim();
        Directive == ".file") {
      unsigned Number = 0;
      Rest.consumeInteger(10, Number);
      Files[Number] = Rest.trim();
    }
    if (New.Kind < Statement::Section && (New.HasBody || !Index.contains(New.Name)))
      Index[New.Name] = Statements.size();
    Statements.push_back(std::move(New));
  }
}

const Statement *Module::find(StringRef Name) const {
  const auto Found = Index.find(Name);
  return Found == Index.end() ? nullptr : &Statements[Found->second];
}

std::string Module::heading() const {
  std::string Text;
  for (const Statement &S : Statements)
    for (const StringRef Directive : {".version", ".target", ".address_size"})
      Text += StringRef(S.Head).starts_with(Directive) ? S.text() : "";
  return Text;
}

std::string Module::target() const {
  const std::string Heading = heading();
  return StringRef(Heading).substr(Heading.find("sm_")).take_while(isWordPart).str();
}

std::string Module::text() const {
  std::string Text;
  for (const Statement &S : Statements)
    Text += S.text();
  return Text;
}

void forEachUse(StringRef Text, llvm::function_ref<void(const Use &)> Visit) {
  bool AwaitsCallee = false;
  int Parentheses = 0;
  for (size_t At = 0; At < Text.size();) {
    const char First = Text[At];
    if (First != '.' && !isWordPart(First)) {
      Parentheses += static_cast<int>(First == '(') - static_cast<int>(First == ')');
      At = First == '/' || First == '"' ? std::max(skipComment(Text, At), At + 1) : At + 1;
      continue;
    }
    const size_t Start = At++;
    while (At < Text.size() && isWordPart(Text[At]))
      ++At;
    const StringRef Word = Text.slice(Start, At);
    // An opcode has a suffix, and so a user's function may share its name.
    if (Word == "call")
      AwaitsCallee = true;
    else if (First != '.' && !llvm::isDigit(First) && !Text.substr(At).starts_with("."))
      Visit({Word, Parentheses == 0 && std::exchange(AwaitsCallee, false)});
  }
}

std::vector<std::string> namesIn(StringRef Text) {
  std::vector<std::string> Names;
  forEachUse(Text, [&](const Use &U) { Names.push_back(U.Name.str()); });
  return Names;
}

std::string renamed(StringRef Text, llvm::function_ref<std::string(const Use &)> Rename) {
  std::string Result;
  const char *Copied = Text.begin();
  forEachUse(Text, [&](const Use &U) {
    if (const std::string New = Rename(U); !New.empty()) {
      Result.append(Copied, U.Name.begin()).append(New);
      Copied = U.Name.end();
    }
  });
  return Result.append(Copied, Text.end());
}

std::string renamed(StringRef Text, StringRef From, StringRef To) {
  return renamed(Text, [&](const Use &U) { return U.Name == From ? To.str() : ""; });
}

std::string withoutComments(StringRef Text) {
  std::string Code = Text.str();
  for (size_t At = 0; (At = Text.find_first_of("/\"", At)) != StringRef::npos;) {
    const size_t End = skipComment(Text, At);
    std::replace_if(&Code[At], &Code[End], [](char C) { return C != '\n'; }, ' ');
    At = std::max(End, At + 1);
  }
  return Code;
}

} // namespace debug_print::plugin::ptx
