// A quick first look at a translation unit, since most have no annotation.
#ifndef DEBUG_PRINT_PLUGIN_ANALYSIS_SEARCH_H
#define DEBUG_PRINT_PLUGIN_ANALYSIS_SEARCH_H

#include "clang/Frontend/FrontendAction.h"

namespace debug_print::plugin {

// Follows the preprocessor's directives alone, until a file has "debug_print" in it.
class SearchAction : public clang::PreprocessorFrontendAction {
public:
  bool Found = false;

private:
  void ExecuteAction() override;
};

} // namespace debug_print::plugin

#endif
