// Modules, which are read from PTX, and the calls that launch their kernels.
#include "state.h"

#include <fmt/format.h>

#include <algorithm>
#include <list>

namespace {

struct library;

// A CUkernel.
struct kernel {
  library* owner;
  std::string name;
};

struct library {
  std::string code;
  std::map<u64, module_handle> modules; // by the id of a context
  std::map<std::string, kernel> kernels;
};

// Each load takes the place of the last library that was unloaded, as an allocator's would.
std::list<library> libraries;
library* unloaded = nullptr;

const kernel* as_kernel(const void* handle) {
  for (const library& l : libraries)
    for (const auto& [name, k] : l.kernels)
      if (&k == handle)
        return &k;
  return nullptr;
}

// From a declaration such as `.param .align 16 .b8 name[40]` or `.param .u64 name`.
size_t size_in(std::string_view declaration) {
  size_t bytes = 1;
  for (const size_t bits : {16U, 32U, 64U})
    for (const char kind : {'b', 'u', 's', 'f'})
      if (declaration.find(fmt::format(".{}{}", kind, bits)) != std::string_view::npos)
        bytes = bits / 8;
  const size_t bracket = declaration.find('[');
  return bracket == std::string_view::npos
             ? bytes
             : bytes * std::strtoul(&declaration[bracket + 1], nullptr, 10);
}

void add_entry(CUmod_st& module, std::string_view text) {
  const size_t open = text.find('(');
  auto* function = new CUfunc_st{&module, std::string(text.substr(0, open))};
  function->attributes = {{cu::max_threads_per_block, 1024}, {cu::max_dynamic_shared_bytes, 49152}};
  const std::string_view list = text.substr(open, text.find(')') - open);
  for (size_t at = list.find(".param "); at != std::string_view::npos;
       at = list.find(".param ", at + 1))
    function->parameter_sizes.push_back(size_in(list.substr(at, list.find(',', at) - at)));
  module.functions.push_back(function);
}

// Only an array of bytes gets its initializer.
void add_global(CUmod_st& module, std::string_view text) {
  const std::string_view declaration = text.substr(0, text.find(" ="));
  const std::string_view name = declaration.substr(declaration.rfind(' ') + 1);
  std::vector<u8>& bytes = module.globals[std::string(name.substr(0, name.find('[')))];
  bytes.resize(size_in(declaration));
  if (declaration.find(".const ") != std::string_view::npos)
    module.constant_bytes += static_cast<int>(bytes.size());
  size_t count = 0;
  for (size_t at = text.find('{'); at != std::string_view::npos && count < bytes.size();
       at = text.find(',', at + 1))
    bytes[count++] = static_cast<u8>(std::strtoul(&text[at + 1], nullptr, 0));
}

function_handle function_of(const void* handle, stream_handle stream) {
  const kernel* k = as_kernel(handle);
  if (k == nullptr)
    return bit_copy<function_handle>(handle);
  const bool has_context = bit_copy<u64>(stream) > cu::stream_per_thread;
  context_handle context = has_context ? stream->context : fake::current();
  function_handle function = nullptr;
  if (cuCtxPushCurrent_v2(context) == cu::success) {
    cuKernelGetFunction(&function, k);
    cuCtxPopCurrent_v2(&context);
  }
  return function;
}

int launch(kernel_node given, stream_handle stream, std::string_view notes = "") {
  given.function = function_of(given.function, stream);
  return given.function != nullptr ? fake::submit(given, stream, notes) : error::invalid_context;
}

} // namespace

fake::launch fake::make_launch(const kernel_node& given) {
  launch work{function_of(given.function, nullptr), given.grid, given.block, given.shared_bytes};
  work.function->module->check("a function");
  // The tests give `extra` as {CU_LAUNCH_PARAM_BUFFER_POINTER, buffer, ...}, with no padding.
  const u8* packed = given.extra != nullptr ? static_cast<const u8*>(given.extra[1]) : nullptr;
  for (const size_t size : work.function->parameter_sizes) {
    const auto* first = packed != nullptr
                            ? std::exchange(packed, packed + size)
                            : static_cast<const u8*>(given.arguments[work.arguments.size()]);
    work.arguments.emplace_back(first, first + size);
  }
  return work;
}

int cuModuleLoadData(module_handle* module, const void* code) {
  *module = new CUmod_st;
  const std::string_view text(static_cast<const char*>(code));
  for (size_t at = 0; at < text.size(); at = std::min(text.find('\n', at), text.size()) + 1) {
    const std::string_view line = text.substr(at, text.find('\n', at) - at);
    if (!line.starts_with('.') || line.starts_with(".extern"))
      continue;
    if (const size_t entry = line.find(".entry "); entry != std::string_view::npos)
      add_entry(**module, text.substr(at + entry + std::size(".entry")));
    else if (line.find(".global ") != std::string_view::npos ||
             line.find(".const ") != std::string_view::npos)
      add_global(**module, text.substr(at, text.find(';', at) - at));
  }
  return cu::success;
}

int cuModuleUnload(module_handle module) {
  const int status = fake::finish_work();
  module->has_ended = true;
  return status;
}

int cuModuleGetFunction(function_handle* function, module_handle module, const char* name) {
  module->check("a module");
  const auto found = std::ranges::find(module->functions, name, &CUfunc_st::name);
  if (found == module->functions.end())
    return error::not_found;
  *function = *found;
  return cu::success;
}

int cuModuleGetFunctionCount(unsigned* count, module_handle module) {
  *count = static_cast<unsigned>(module->functions.size());
  return cu::success;
}

int cuModuleEnumerateFunctions(function_handle* all, unsigned count, module_handle module) {
  std::copy_n(module->functions.begin(), count, all);
  return cu::success;
}

int cuModuleGetGlobal_v2(device_address* address, size_t* size, module_handle module,
                         const char* name) {
  const auto found = module->globals.find(name);
  if (found == module->globals.end())
    return error::not_found;
  *address = bit_copy<u64>(found->second.data());
  *size = found->second.size();
  return cu::success;
}

int cuLibraryLoadData(void** handle, const void* code) {
  library* l = unloaded != nullptr ? std::exchange(unloaded, nullptr) : &libraries.emplace_back();
  l->code = static_cast<const char*>(code);
  *handle = l;
  return cu::success;
}

int cuLibraryUnload(void* handle) {
  unloaded = static_cast<library*>(handle);
  for (const auto& [id, module] : std::exchange(unloaded->modules, {}))
    cuModuleUnload(module);
  return cu::success;
}

int cuLibraryGetKernel(void** handle, void* owner, const char* name) {
  auto* l = static_cast<library*>(owner);
  *handle = &(l->kernels[name] = {l, name});
  return cu::success;
}

int cuKernelGetFunction(function_handle* function, const void* handle) {
  const kernel* k = as_kernel(handle);
  if (k == nullptr)
    return error::invalid_handle;
  module_handle& module = k->owner->modules[fake::resource().home_id];
  if (module == nullptr)
    cuModuleLoadData(&module, k->owner->code.c_str());
  return cuModuleGetFunction(function, module, k->name.c_str());
}

int cuFuncGetModule(module_handle* module, function_handle function) {
  if (as_kernel(function) != nullptr)
    return error::invalid_handle;
  function->module->check("a function");
  *module = function->module;
  return cu::success;
}

int cuFuncGetName(const char** name, function_handle function) {
  *name = function->name.c_str();
  return cu::success;
}

int cuFuncGetParamInfo(function_handle function, size_t index, size_t* offset, size_t* size) {
  if (index >= function->parameter_sizes.size())
    return error::invalid_value;
  *offset = 0;
  for (size_t i = 0; i < index; ++i)
    *offset += function->parameter_sizes[i];
  *size = function->parameter_sizes[index];
  return cu::success;
}

int cuFuncGetAttribute(int* value, int attribute, function_handle function) {
  function->module->check("a function");
  *value = attribute == cu::constant_bytes ? function->module->constant_bytes
                                           : function->attributes[attribute];
  return cu::success;
}

int cuFuncSetAttribute(function_handle function, int attribute, int value) {
  if (attribute == cu::max_dynamic_shared_bytes && value > function->most_shared_bytes)
    return error::invalid_value;
  function->attributes[attribute] = value;
  return cu::success;
}

int cuOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, function_handle /*function*/,
                                                int /*threads*/, size_t /*shared_bytes*/) {
  *blocks = 2;
  return cu::success;
}

void fake_limit_shared(function_handle function, int dynamic_bytes) {
  function->attributes[cu::max_dynamic_shared_bytes] = function->most_shared_bytes = dynamic_bytes;
}

void fake_limit_threads(function_handle function, int threads) {
  function->attributes[cu::max_threads_per_block] = threads;
}

int cuLaunchKernel(function_handle f, unsigned gx, unsigned gy, unsigned gz, unsigned bx,
                   unsigned by, unsigned bz, unsigned shared, stream_handle stream,
                   void** arguments, void** extra) {
  return launch({f, {gx, gy, gz}, {bx, by, bz}, shared, arguments, extra}, stream);
}

int cuLaunchKernel_ptsz(function_handle f, unsigned gx, unsigned gy, unsigned gz, unsigned bx,
                        unsigned by, unsigned bz, unsigned shared, stream_handle stream,
                        void** arguments, void** extra) {
  return cuLaunchKernel(f, gx, gy, gz, bx, by, bz, shared,
                        stream != nullptr ? stream : bit_copy<stream_handle>(cu::stream_per_thread),
                        arguments, extra);
}

int cuLaunchCooperativeKernel(function_handle f, unsigned gx, unsigned gy, unsigned gz, unsigned bx,
                              unsigned by, unsigned bz, unsigned shared, stream_handle stream,
                              void** arguments) {
  return launch({f, {gx, gy, gz}, {bx, by, bz}, shared, arguments, nullptr}, stream,
                fmt::format(", attribute {}=1", cu::launch_cooperative));
}

int cuLaunchKernelEx(const driver_extended_launch* config, function_handle f, void** arguments,
                     void** extra) {
  std::string notes;
  for (const launch_attribute& attribute : std::span(config->attributes, config->attribute_count))
    notes += fmt::format(", attribute {}={}", attribute.id, attribute.value[0]);
  return launch({f, config->grid, config->block, config->shared_bytes, arguments, extra},
                config->stream, notes);
}
