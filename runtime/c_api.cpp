#include "python_calls.h"

#include <debug_print/adapters/dlpack.h>
#include <debug_print/c_api.h>

using namespace debug_print::detail; // NOLINT(google-build-using-namespace)

void debug_print_tensor(const void* tensor, const char* name, void* stream) {
  // Titles may be endlessly many, so they all belong to one site, which has no place in a source.
  constexpr site where = DEBUG_PRINT_SITE("tensor", "", 0, 0);
  const copied_title words = computed_title(name);
  host_request host = debug_print::runtime::explicit_request(where, words.title(), stream);
  if (tensor != nullptr) {
    dump_dltensor(*static_cast<const DLTensor*>(tensor), host, false);
  } else {
    host.header.status = view_status::undefined_tensor;
    debug_print_dump_v1(&host);
  }
}

const char* debug_print_set_option(const char* variable, const char* value) {
  return debug_print_set_options_v1(1, &variable, &value, false);
}

void debug_print_step(long long step) { debug_print_step_v1(step, false); }
