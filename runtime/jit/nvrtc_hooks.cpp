#include "jit/nvrtc_hooks.h"

#include "core/writing.h"
#include "jit/worker.h"

#include <dlfcn.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <map>
#include <memory>
#include <mutex>
#include <optional>

namespace debug_print::runtime::jit {
namespace {

using handle = void*; // nvrtcProgram

struct program {
  job given;
  std::optional<product> made;
};

struct program_table {
  std::mutex mutex;
  std::map<handle, std::shared_ptr<program>> all;
};

program_table& programs() {
  static auto& instance = *new program_table;
  return instance;
}

// Null for a program that was created before the hooks were there.
std::shared_ptr<program> find(handle which) {
  const std::scoped_lock lock(programs().mutex);
  const auto found = programs().all.find(which);
  return found != programs().all.end() ? found->second : nullptr;
}

texts copy_of(const char* const* list, int count) {
  texts all;
  for (int i = 0; list != nullptr && i < count; ++i)
    all.emplace_back(list[i] != nullptr ? list[i] : "");
  return all;
}

bool may_be_annotated(const job& given) {
  const auto leads_on = [](const std::string& text) {
    return text.find("debug_print") != text.npos || text.find("include") != text.npos;
  };
  const auto adds = [](const char* variable) { return std::getenv(variable) != nullptr; };
  return !given.source.empty() &&
         (leads_on(given.source) || adds("DEBUG_PRINT_ADD") || adds("DEBUG_PRINT_ADD_WAITS") ||
          std::ranges::any_of(given.options, leads_on));
}

// Each handler takes NVRTC's own function first.

int create(int (*real)(handle*, const char*, const char*, int, const char* const*,
                       const char* const*),
           handle* made, const char* source, const char* name, int count,
           const char* const* headers, const char* const* header_names) {
  const int status = real(made, source, name, count, headers, header_names);
  if (status != nvrtc_success)
    return status;
  auto created = std::make_shared<program>();
  Dl_info library{};
  dladdr(reinterpret_cast<void*>(real), &library);
  created->given.library = library.dli_fname;
  created->given.source = source;
  created->given.name = name != nullptr && *name != '\0' ? name : "default_program";
  created->given.headers = copy_of(headers, count);
  created->given.header_names = copy_of(header_names, count);
  const std::scoped_lock lock(programs().mutex);
  programs().all[*made] = std::move(created);
  return status;
}

int destroy(int (*real)(handle*), handle* which) {
  if (which != nullptr) {
    const std::scoped_lock lock(programs().mutex);
    programs().all.erase(*which);
  }
  return real(which);
}

int add_expression(int (*real)(handle, const char*), handle which, const char* expression) {
  const int status = real(which, expression);
  if (const auto known = find(which); known && status == nvrtc_success)
    known->given.expressions.emplace_back(expression);
  return status;
}

int compile(int (*real)(handle, int, const char* const*), handle which, int count,
            const char* const* options) {
  const std::shared_ptr<program> known = find(which);
  if (!known)
    return real(which, count, options);
  known->given.options = copy_of(options, count);
  known->made.reset();
  try {
    if (may_be_annotated(known->given)) {
      product made = compile_in_worker(known->given);
      if (made.is_annotated)
        return known->made.emplace(std::move(made)).status;
      if (!made.log.empty())
        warn_once(made.log);
    }
  } catch (const std::exception& error) {
    warn_once(fmt::format("kernels that NVRTC compiles may print nothing: {}", error.what()));
  }
  if (known->given.source.find(witness) == std::string::npos || count < 0)
    return real(which, count, options);
  const std::string definition = fmt::format("-D{}", witness);
  std::vector<const char*> more(options, options + (options != nullptr ? count : 0));
  more.push_back(definition.c_str());
  return real(which, static_cast<int>(more.size()), more.data());
}

int get_lowered_name(int (*real)(handle, const char*, const char**), handle which,
                     const char* expression, const char** name) {
  const std::shared_ptr<program> known = find(which);
  if (!known || !known->made || known->made->status != nvrtc_success)
    return real(which, expression, name);
  if (expression == nullptr || name == nullptr)
    return nvrtc_invalid_input;
  const texts& asked = known->given.expressions;
  const auto index = static_cast<size_t>(std::ranges::find(asked, expression) - asked.begin());
  if (index >= known->made->lowered_names.size())
    return nvrtc_invalid_name_expression;
  *name = known->made->lowered_names[index].c_str();
  return nvrtc_success;
}

// What follows the PTX of an empty program. CuPy keys its cache on the comments there, so a kernel
// that it compiled without debug_print, or with another release, is not taken for one of ours.
std::string signature(const program& known, std::string product::* part) {
  return known.given.source.empty() && part == &product::ptx
             ? fmt::format("// debug_print {}\n", worker_identity())
             : "";
}

// A text's size counts its terminator.
template <auto Part> size_t size_of(const product& made) {
  return (made.*Part).size() + (Part == &product::cubin ? 0 : 1);
}

template <auto Part> int get_size(int (*real)(handle, size_t*), handle which, size_t* size) {
  const std::shared_ptr<program> known = find(which);
  if (!known || size == nullptr)
    return real(which, size);
  if (known->made) {
    *size = size_of<Part>(*known->made);
    return nvrtc_success;
  }
  const int status = real(which, size);
  if (status == nvrtc_success)
    *size += signature(*known, Part).size();
  return status;
}

template <auto Part> int get(int (*real)(handle, char*), handle which, char* into) {
  const std::shared_ptr<program> known = find(which);
  if (!known || into == nullptr)
    return real(which, into);
  if (known->made) {
    std::copy_n((*known->made.*Part).c_str(), size_of<Part>(*known->made), into);
    return nvrtc_success;
  }
  const int status = real(which, into);
  if (const std::string text = signature(*known, Part); status == nvrtc_success && !text.empty())
    std::copy_n(text.c_str(), text.size() + 1, into + std::strlen(into));
  return status;
}

// A process may hold several releases of NVRTC.
constexpr size_t hooks_per_call = 4;

struct hook {
  void* function;
  void* real;
};
using hook_row = std::array<hook, hooks_per_call>;

template <auto Handler, class = decltype(Handler)> struct row_of;

template <auto Handler, class Real, class... Parameters>
struct row_of<Handler, int (*)(Real, Parameters...)> {
  template <size_t Index> static int enter(Parameters... arguments) noexcept {
    return Handler(reinterpret_cast<Real>(row()[Index].real), arguments...);
  }

  static hook_row& row() {
    static hook_row hooks = []<size_t... Index>(std::index_sequence<Index...>) {
      return hook_row{hook{reinterpret_cast<void*>(&enter<Index>), nullptr}...};
    }(std::make_index_sequence<hooks_per_call>());
    return hooks;
  }
};

// clang-format off
#define DEBUG_PRINT_NVRTC_CALLS(X) \
  X(nvrtcCreateProgram, create) \
  X(nvrtcDestroyProgram, destroy) \
  X(nvrtcAddNameExpression, add_expression) \
  X(nvrtcCompileProgram, compile) \
  X(nvrtcGetLoweredName, get_lowered_name) \
  X(nvrtcGetProgramLogSize, get_size<&product::log>) \
  X(nvrtcGetProgramLog, get<&product::log>) \
  X(nvrtcGetPTXSize, get_size<&product::ptx>) \
  X(nvrtcGetPTX, get<&product::ptx>) \
  X(nvrtcGetCUBINSize, get_size<&product::cubin>) \
  X(nvrtcGetCUBIN, get<&product::cubin>)
// clang-format on
#define DEBUG_PRINT_SYMBOL(symbol, handler) #symbol,
#define DEBUG_PRINT_ROW(symbol, handler) &row_of<&(handler)>::row,
constexpr std::array symbols{DEBUG_PRINT_NVRTC_CALLS(DEBUG_PRINT_SYMBOL)};
constexpr std::array rows{DEBUG_PRINT_NVRTC_CALLS(DEBUG_PRINT_ROW)};

} // namespace

std::span<const char* const> nvrtc_calls() { return symbols; }

void* hooked_nvrtc_function(std::string_view symbol, void* real) {
  const auto index = static_cast<size_t>(std::ranges::find(symbols, symbol) - symbols.begin());
  if (index == symbols.size())
    return real;
  static std::mutex mutex;
  const std::scoped_lock lock(mutex);
  for (hook& candidate : rows.at(index)()) {
    if (candidate.real == nullptr)
      candidate.real = real;
    if (candidate.real == real || candidate.function == real)
      return candidate.function;
  }
  warn_once("this process holds too many copies of NVRTC; some kernels will print nothing");
  return real;
}

} // namespace debug_print::runtime::jit
