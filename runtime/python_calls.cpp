#include "python_calls.h"

#include "channel/decode.h"
#include "cuda/intercept/hooks.h"
#include "cuda/launch/changes.h"
#include "cuda/repeated_dump.h"

#include <debug_print/adapters/dlpack.h>
#include <debug_print/c_api.h>

namespace debug_print::runtime {
namespace {

// A request, with the texts that it points to.
class python_request {
public:
  python_request(const python_site& at, void* stream)
      : place_(std::string(at.expression) + '\0' + at.file), title_(computed_title(at.name)),
        host(explicit_request({hash_site(place_.data(), place_.size(), at.line, 0),
                               {place_.data(), static_cast<u32>(place_.size())},
                               at.line},
                              title_.title(), stream)) {
    watch_in(host.header) = at.watch;
    watch_pass_in(host.header) = at.watch_pass != nullptr ? *at.watch_pass : 0;
  }

private:
  std::string place_;
  copied_title title_;

public:
  host_request host;
};

// Returns whether the filters let it through.
bool dump(python_request& request, const python_layout& layout, void* data) {
  DLTensor tensor = layout.tensor;
  tensor.data = data;
  dump_dltensor(tensor, request.host, layout.is_padded);
  return host_thread_in(request.host.header) != 0; // which only a dump that is admitted gets
}

python_api python;

view_status status_named(std::string_view reason) {
  static const std::map<std::string_view, view_status> statuses{
      {"sparse", view_status::sparse_tensor},   {"meta", view_status::meta_tensor},
      {"lazy", view_status::lazy_view},         {"shrunk", view_status::beyond_allocation},
      {"wrapper", view_status::wrapper_tensor}, {"version", view_status::unknown_version},
      {"unknown", view_status::unknown_dtype},  {"unprintable", view_status::unprintable}};
  return statuses.at(reason);
}

// Returns the text of what `call` returns or throws, or null if that is empty.
const char* answer(const std::function<std::string()>& call) {
  const guest_scope guest;
  thread_local std::string text;
  try {
    text = call();
  } catch (const std::exception& error) {
    text = error.what();
  }
  return text.empty() ? nullptr : text.c_str();
}

void warn_of_failure(std::string_view action, const std::function<void(session&)>& call) {
  const guest_scope guest;
  try {
    if (session* s = session::get())
      call(*s);
  } catch (const std::exception& error) {
    warn(fmt::format("could not {}: {}", action, error.what()));
  }
}

} // namespace

host_request explicit_request(const site& where, text title, void* stream) {
  host_request host = start_host_request(
      {where, moment::statement, where.line, 0, record_kind::tensor, 0, 0}, options());
  host.texts[title_text] = title;
  host.is_unlimited = true;
  host.has_stream = stream != DEBUG_PRINT_NO_STREAM; // NOLINT(performance-no-int-to-ptr)
  host.stream = static_cast<CUstream_st*>(stream);
  return host;
}

} // namespace debug_print::runtime

using namespace debug_print::runtime; // NOLINT(google-build-using-namespace)

const void* debug_print_start_v1() noexcept {
  const guest_scope guest;
  session* s = session::get();
  return s != nullptr ? &s->choices().shared_state() : nullptr;
}

bool debug_print_dump_at_v2(const python_site* at, const python_layout* layout, void* data,
                            void* stream, cuda::repeated_dump** kept) noexcept {
  python_request request(*at, stream);
  if (!dump(request, *layout, data))
    return false;
  if (kept != nullptr)
    warn_of_failure("keep a dump", [&](session& s) {
      *kept = cuda::repeated_dump::after(s, request.host, at->watch_pass).release();
    });
  return true;
}

void debug_print_forget_v1(cuda::repeated_dump* kept) noexcept {
  const inside_runtime inside;
  delete kept;
}

python_object* debug_print_again_v1(python_object* /*self*/, python_object* const* arguments,
                                    long /*count*/) {
  auto* const kept = static_cast<cuda::repeated_dump*>(python.as_pointer(arguments[0]));
  const auto address = reinterpret_cast<u64>(python.as_pointer(arguments[1]));
  auto* const stream = static_cast<CUstream_st*>(python.as_pointer(arguments[2]));
  // A launch may wait for the GPU, that for our output, and that for a thread of Python's.
  void* const thread = python.release_interpreter();
  auto outcome = cuda::repeated_dump::outcome::stale;
  try {
    const inside_runtime inside;
    outcome = kept->queue(*session::get(), address, stream);
  } catch (const std::exception&) { // NOLINT(bugprone-empty-catch): the whole route will say why
  }
  python.acquire_interpreter(thread);
  return python.from_long(static_cast<long>(outcome));
}

void debug_print_use_python_v1(const python_api* api) noexcept { python = *api; }

void debug_print_unread_v2(const python_site* at, const python_layout* layout,
                           const char* reason) noexcept {
  python_request request(*at, DEBUG_PRINT_NO_STREAM); // NOLINT(performance-no-int-to-ptr)
  const DLTensor& tensor = layout->tensor;
  dump_unread(request.host, status_named(reason),
              dlpack_dtype(tensor.dtype.code, tensor.dtype.bits), tensor.ndim, tensor.shape);
}

const char* debug_print_set_options_v1(int count, const char* const* variables,
                                       const char* const* values, bool in_capture) noexcept {
  return answer([&]() -> std::string {
    option_changes changes;
    option_values trial = option_values::defaults();
    for (int i = 0; i < count; ++i) {
      const std::string variable = variables[i] != nullptr ? variables[i] : "";
      changes[variable] =
          values[i] != nullptr ? std::optional<std::string>(values[i]) : std::nullopt;
      if (const auto complaint = set_option(trial, variable, changes[variable].value_or("")))
        return *complaint;
    }
    if (session* s = session::get()) {
      cuda::hook_new_objects(); // so that later captures are seen
      cuda::change_options(*s, changes, in_capture);
    } else if (trial.enabled && changes["DEBUG_PRINT"]) {
      warn_once("nothing can be turned on in a process that DEBUG_PRINT=0 or DEBUG_PRINT_RANK has "
                "ruled out at its start");
    }
    return {};
  });
}

void debug_print_step_v1(long long step, bool in_capture) noexcept {
  const bool is_step = 0 <= step && std::cmp_less(step, ~u32{0});
  warn_of_failure("change the step", [&](session& s) {
    cuda::change_step(s, is_step ? std::optional(static_cast<u32>(step)) : std::nullopt,
                      in_capture);
  });
}

const char* debug_print_watch_v1(const char* trigger, bool stops, u32* number) noexcept {
  return answer([&]() -> std::string {
    option_values own;
    if (const auto complaint = set_option(own, "DEBUG_PRINT_TRIGGER", trigger))
      return *complaint;
    session* s = session::get();
    *number = s != nullptr ? s->watches().add(own.trigger, stops) : 0;
    return {};
  });
}

const char* debug_print_first_offender_v1(u32 watch) noexcept {
  return answer([&] { return session::get()->watches().first_offender(watch); });
}

void debug_print_catch_up_v1() noexcept {
  warn_of_failure("wait for the records", cuda::wait_for_dumps);
}
