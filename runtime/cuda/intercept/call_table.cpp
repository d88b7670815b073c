#include "cuda/intercept/call_table.h"

#include "cuda/intercept/handlers.h"

#include <algorithm>
#include <unordered_map>
#include <vector>

namespace debug_print::runtime::cuda {
namespace {

// A process may hold several CUDA runtimes, and a call's two forms share their hooks.
constexpr size_t hooks_per_runtime_call = 8;
constexpr size_t hooks_per_driver_call = 4;

constexpr int first_with_per_thread_streams = 7000;

struct entry_points {
  any_function* interceptor;
  std::span<hook> hooks;
};

// `Row` is a type of each row's own, so that rows of one signature do not share their hooks.
template <class Row, size_t Count, auto Handler, class... Parameters> class row_of_hooks {
public:
  static entry_points make() {
    [&]<size_t... Index>(std::index_sequence<Index...>) {
      ((hooks[Index].function = reinterpret_cast<any_function*>(&enter<Index>)), ...);
    }(std::make_index_sequence<Count>());
    interceptor<Parameters...>* const typed = intercept<Handler, Parameters...>;
    return {reinterpret_cast<any_function*>(typed), hooks};
  }

private:
  template <size_t Index> static int enter(Parameters... arguments) {
    return intercept<Handler, Parameters...>(hooks[Index].target, arguments...);
  }

  static inline std::array<hook, Count> hooks{};
};

void add(std::vector<known_call>& calls, const char* name, const char* symbol, int since,
         std::string_view per_thread_suffix, entry_points entries) {
  calls.push_back({name, symbol, since, false, entries.interceptor, entries.hooks});
  if (!per_thread_suffix.empty())
    calls.push_back({name, std::string(symbol).append(per_thread_suffix),
                     since == 0 ? 0 : std::max(since, first_with_per_thread_streams), true,
                     entries.interceptor, entries.hooks});
}

std::vector<known_call> list_calls() {
  std::vector<known_call> calls;
#define DEBUG_PRINT_ADD(count, name, version, since, per_thread, ...)                              \
  add(calls, #name, #name #version, since, #per_thread,                                            \
      row_of_hooks<struct name##version##_row, count, __VA_ARGS__>::make());
#define DEBUG_PRINT_ADD_RUNTIMES(name, ...)                                                        \
  DEBUG_PRINT_ADD(hooks_per_runtime_call, name, , 0, __VA_ARGS__)
#define DEBUG_PRINT_ADD_DRIVERS(...) DEBUG_PRINT_ADD(hooks_per_driver_call, __VA_ARGS__)
  // NOLINTBEGIN(readability-identifier-naming): CUDA's names
  DEBUG_PRINT_RUNTIME_CALLS(DEBUG_PRINT_ADD_RUNTIMES)
  DEBUG_PRINT_FORMER_RUNTIME_CALLS(DEBUG_PRINT_ADD_RUNTIMES)
  DEBUG_PRINT_DRIVER_CALLS(DEBUG_PRINT_ADD_DRIVERS)
  // NOLINTEND(readability-identifier-naming)
  return calls;
}

} // namespace

std::span<const known_call> known_calls() {
  static const auto& calls = *new std::vector(list_calls());
  return calls;
}

const known_call* call_named(std::string_view symbol) {
  static const auto& by_symbol = *[] {
    auto* all = new std::unordered_map<std::string_view, const known_call*>;
    for (const known_call& call : known_calls())
      all->emplace(call.symbol, &call);
    return all;
  }();
  const auto found = by_symbol.find(symbol);
  return found == by_symbol.end() ? nullptr : found->second;
}

} // namespace debug_print::runtime::cuda

using namespace debug_print::runtime::cuda; // NOLINT(google-build-using-namespace)

any_function* debug_print_interceptor_v2(const char* symbol) noexcept {
  const known_call* call = call_named(symbol);
  return call != nullptr ? call->interceptor : nullptr;
}
