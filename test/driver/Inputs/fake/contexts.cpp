#include "state.h"

#include <cstdio>

namespace {

thread_local auto& stack = *new std::vector<context_handle>; // still used at exit
bool has_pageable_access = false;
int generation = 8;

context_handle start(context_handle context) {
  static u64 ids = 0;
  context->id = context->id != 0 ? context->id : ++ids;
  return context;
}

context_handle primary(int device) {
  static std::array<CUctx_st, 2> contexts{CUctx_st{.device = 0, .is_primary = true},
                                          CUctx_st{.device = 1, .is_primary = true}};
  return &contexts.at(static_cast<size_t>(device));
}

} // namespace

void fake::misuse(std::string_view what) {
  std::printf("fake: misuse: %.*s\n", static_cast<int>(what.size()), what.data());
  std::abort();
}

context_handle fake::current() { return stack.empty() ? nullptr : stack.back(); }

fake::resource::resource() : context(current()), home_id(context ? context->home()->id : 0) {
  if (home_id == 0)
    misuse("no usable context is current");
}

void fake::resource::check(const char* what) const {
  if (has_ended || context->home()->id != home_id)
    misuse(std::string(what) + " is used after its end");
}

int cuCtxCreate_v2(context_handle* context, unsigned /*flags*/, int device) {
  return cuCtxPushCurrent_v2(*context = start(new CUctx_st{device}));
}

// Work that is still queued is lost.
int cuCtxDestroy_v2(context_handle context) {
  context->id = 0;
  std::erase(stack, context);
  return cu::success;
}

int cuCtxDetach(context_handle context) { return cuCtxDestroy_v2(context); }

int cuCtxGetCurrent(context_handle* context) {
  *context = fake::current();
  return cu::success;
}

int cuCtxSetCurrent(context_handle context) {
  stack.clear();
  return context != nullptr ? cuCtxPushCurrent_v2(context) : cu::success;
}

int cuCtxPushCurrent_v2(context_handle context) {
  if (context == nullptr)
    return error::invalid_context;
  if (context->id == 0 && !context->is_primary)
    fake::misuse("a context is entered after its end");
  stack.push_back(context);
  return cu::success;
}

int cuCtxPopCurrent_v2(context_handle* context) {
  *context = stack.back();
  stack.pop_back();
  return cu::success;
}

int cuCtxGetId(context_handle context, unsigned long long* id) {
  if (context->id == 0 && !context->is_primary)
    fake::misuse("a context is queried after its end");
  *id = context->id;
  return *id != 0 ? cu::success : error::invalid_context;
}

int cuCtxGetDevice(int* device) {
  if (stack.empty())
    return error::invalid_context;
  *device = stack.back()->device;
  return cu::success;
}

int cuCtxGetLimit(size_t* value, int limit) {
  *value = limit == cu::stack_limit ? fake::current()->home()->stack_bytes : 8 << 20;
  return cu::success;
}

int cuCtxSetLimit(int limit, size_t value) {
  if (limit != cu::stack_limit)
    fake::misuse("a limit other than the stack's is set");
  if (value > 16 << 10)
    return error::out_of_memory;
  fake::current()->home()->stack_bytes = value;
  return cu::success;
}

int cuDevicePrimaryCtxGetState(int device, unsigned* /*flags*/, int* active) {
  *active = primary(device)->id != 0 ? 1 : 0;
  return cu::success;
}

int cuDevicePrimaryCtxRetain(context_handle* context, int device) {
  *context = start(primary(device));
  ++(*context)->references;
  return cu::success;
}

int cuDevicePrimaryCtxRelease_v2(int device) {
  return --primary(device)->references == 0 ? cuDevicePrimaryCtxReset_v2(device) : cu::success;
}

int cuDevicePrimaryCtxReset_v2(int device) {
  fake::forget_work();
  primary(device)->id = 0;
  return cu::success;
}

void* fake_green_context(int device) {
  context_handle green = start(new CUctx_st{device});
  cuDevicePrimaryCtxRetain(&green->parent, device);
  return green;
}

int cuCtxFromGreenCtx(context_handle* context, void* green) {
  *context = static_cast<context_handle>(green);
  return cu::success;
}

int cuGreenCtxDestroy(void* green) {
  cuCtxDestroy_v2(static_cast<context_handle>(green));
  return cuDevicePrimaryCtxRelease_v2(static_cast<context_handle>(green)->device);
}

bool fake::reads_pageable_memory() { return has_pageable_access; }
void fake_allow_pageable_access() { has_pageable_access = true; }
void fake_be_hopper() { generation = 9; }

int cuDeviceGetAttribute(int* value, int attribute, int /*device*/) {
  const std::map<int, int> values{{cu::multiprocessor_count, 4},
                                  {cu::compute_capability_major, generation},
                                  {cu::pageable_memory_access, has_pageable_access ? 1 : 0}};
  *value = values.at(attribute);
  return cu::success;
}

int cuGetErrorName(int status, const char** name) {
  *name = (new std::string("FAKE_ERROR_" + std::to_string(status)))->c_str();
  return cu::success;
}
