#include <debug_print/adapters/dlpack.h>
#include <debug_print/c_api.h>
#include <dlpack/dlpack.h>

void debug_print_tensor(const void* tensor, const char* name, void* stream) {
  using namespace debug_print::detail; // NOLINT(google-build-using-namespace)
  // Titles may be endlessly many, so they all belong to one site, which has no place in a source.
  constexpr site where = DEBUG_PRINT_SITE("tensor", "", 0, 0);
  const copied_title words = computed_title(name);
  host_request host = start_host_request(
      {where, moment::statement, 0, 0, record_kind::tensor, 0, 0}, options(words));
  host.texts[title_text] = words.title();
  host.is_unlimited = true;
  host.has_stream = stream != DEBUG_PRINT_NO_STREAM; // NOLINT(performance-no-int-to-ptr)
  host.stream = static_cast<CUstream_st*>(stream);
  if (tensor != nullptr) {
    dump_dltensor(*static_cast<const DLTensor*>(tensor), host, false);
  } else {
    host.header.status = view_status::undefined_tensor;
    debug_print_dump_v1(&host);
  }
}
