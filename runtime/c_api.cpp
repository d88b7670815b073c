#include <debug_print/adapters/dlpack.h>
#include <debug_print/c_api.h>
#include <dlpack/dlpack.h>

#include <string_view>

using namespace debug_print::detail; // NOLINT(google-build-using-namespace)

namespace {

// `words` must outlive the request.
host_request start_request(const copied_title& words) {
  // Titles may be endlessly many, so they all belong to one site, which has no place in a source.
  constexpr site where = DEBUG_PRINT_SITE("tensor", "", 0, 0);
  host_request host = start_host_request(
      {where, moment::statement, 0, 0, record_kind::tensor, 0, 0}, options(words));
  host.texts[title_text] = words.title();
  host.is_unlimited = true;
  return host;
}

view_status status_named(std::string_view reason) {
  if (reason == "sparse")
    return view_status::sparse_tensor;
  if (reason == "meta")
    return view_status::meta_tensor;
  if (reason == "lazy")
    return view_status::lazy_view;
  return reason == "shrunk" ? view_status::beyond_allocation : view_status::wrapper_tensor;
}

} // namespace

void debug_print_tensor(const void* tensor, const char* name, void* stream) {
  const copied_title words = computed_title(name);
  host_request host = start_request(words);
  host.has_stream = stream != DEBUG_PRINT_NO_STREAM; // NOLINT(performance-no-int-to-ptr)
  host.stream = static_cast<CUstream_st*>(stream);
  if (tensor != nullptr) {
    dump_dltensor(*static_cast<const DLTensor*>(tensor), host, false);
  } else {
    host.header.status = view_status::undefined_tensor;
    debug_print_dump_v1(&host);
  }
}

// For the Python module: a DLTensor cannot say that it is sparse, or has no memory.
extern "C" DEBUG_PRINT_EXPORT void debug_print_unread_v1(const DLTensor* tensor, const char* name,
                                                         const char* reason) {
  const copied_title words = computed_title(name);
  host_request host = start_request(words);
  dump_unread(host, status_named(reason), dlpack_dtype(tensor->dtype.code, tensor->dtype.bits),
              tensor->ndim, tensor->shape);
}
