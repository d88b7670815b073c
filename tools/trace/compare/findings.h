// Puts a comparison's results into words, and into JSON.
#ifndef DEBUG_PRINT_TOOLS_TRACE_COMPARE_FINDINGS_H
#define DEBUG_PRINT_TOOLS_TRACE_COMPARE_FINDINGS_H

#include "trace/compare/comparison.h"

namespace debug_print::tools {

// "relative L2 error 0.0123, cosine 0.999924"
std::string norms_text(const verdict& v);

// "[3, 4], A 1.5, B 2.0, error 0.5". The verdict must have a worst element.
std::string worst_text(const record_pair& p, const verdict& v);

// "passes with --atol 0.501 or --rtol 0.251", or that none would do.
std::string passing_text(const verdict& v);

// Why the pair is out of line.
std::string ruling_text(const pair_result& r);

std::string place_text(const record_pair& p);

// The members of a JSON object, with no comma at the end: those known when the pair is measured,
// and those known once it is judged.
std::string measured_json(const record_pair& p, const pair_result& r, std::string_view obstacle);
std::string judged_json(const pair_result& r);

// A number, or "nan", "inf" or "-inf" in quotes.
std::string json_number(long double value);
std::string json_string(std::string_view words);

} // namespace debug_print::tools

#endif
