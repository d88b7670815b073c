#include "UnhandledAttribute.h"

#include "syntax/Annotation.h"

#include "clang/Sema/ParsedAttr.h"
#include "clang/Sema/Sema.h"

#include <deque>

using namespace clang;

namespace debug_print::plugin {
namespace {

bool Reporting = true;

class UnhandledAttribute : public ParsedAttrInfo {
public:
  UnhandledAttribute() {
    Known.push_back({ParsedAttr::AS_GNU, "debug_print"});
    Known.push_back({ParsedAttr::AS_CXX11, "debug_print"});
    for (int Kind = 1; Kind <= static_cast<int>(Attribute::Layout); ++Kind) {
      Names.push_back(("debug_print::" + nameOf(static_cast<Attribute>(Kind))).str());
      Known.push_back({ParsedAttr::AS_CXX11, Names.back().c_str()});
    }
    Spellings = Known;
    IsStmt = 1;
  }

  bool diagAppertainsToDecl(Sema &S, const ParsedAttr &Written, const Decl *) const override {
    return reject(S, Written);
  }

  bool diagAppertainsToStmt(Sema &S, const ParsedAttr &Written, const Stmt *) const override {
    return reject(S, Written);
  }

private:
  static bool reject(Sema &S, const ParsedAttr &Written) {
    if (Reporting)
      S.Diag(Written.getLoc(), diagnosticId(S.getDiagnostics(), Diag::NotInstrumented));
    return false;
  }

  std::deque<std::string> Names;
  std::vector<Spelling> Known;
};

const ParsedAttrInfoRegistry::Add<UnhandledAttribute> Registration("debug_print", "");

} // namespace

void reportUnhandledAttributes(bool Wanted) { Reporting = Wanted; }

} // namespace debug_print::plugin
