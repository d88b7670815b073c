// The public header. Annotated code needs no include; this is for DEBUG_PRINT_SHOW and for
// specializing debug_print::tensor_traits, and works without the plugin too.
#ifndef DEBUG_PRINT_DEBUG_PRINT_H
#define DEBUG_PRINT_DEBUG_PRINT_H

// The user's warning flags are not meant for our templates.
#ifndef DEBUG_PRINT_SELF_CHECK
#pragma GCC system_header
#endif

#include "adapters/numbers.h"
#include "tensor_traits.h"

#include "adapters/cute.h"
#include "adapters/cutlass.h"
#include "adapters/descriptors.h"
#include "adapters/dlpack.h"
#include "adapters/eigen.h"
#include "adapters/ggml.h"
#include "adapters/kittens.h"
#include "adapters/kokkos.h"
#include "adapters/matx.h"
#include "adapters/standard.h"
#include "adapters/thrust.h"
#include "adapters/torch.h"
#include "adapters/wmma.h"
#include "detail/inject/arguments.h"
#include "detail/inject/described.h"
#include "detail/inject/statements.h"
#include "detail/inject/sweep.h"
#include "detail/module/anchor.h"
#include "detail/module/module.h"
#include "detail/watch/guard.h"
#include "detail/watch/probe.h"

// Dumps an expression, evaluated once, and yields its value.
#define DEBUG_PRINT_SHOW(...)                                                                      \
  ::debug_print::detail::show(DEBUG_PRINT_SITE(#__VA_ARGS__, __FILE__, __LINE__, 0), (__VA_ARGS__))

#endif
