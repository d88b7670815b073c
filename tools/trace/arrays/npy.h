// NumPy's .npy format.
#ifndef DEBUG_PRINT_TOOLS_TRACE_ARRAYS_NPY_H
#define DEBUG_PRINT_TOOLS_TRACE_ARRAYS_NPY_H

#include "trace/read/files.h"

namespace debug_print::tools {

constexpr std::string_view npy_signature = "\223NUMPY";

bool numpy_has(dtype type);

// All that precedes the elements. NumPy must have the type.
std::string npy_header(dtype type, std::span<const i64> shape);

// The array, in row-major order and this machine's byte order. `label` names it in a refusal.
// NumPy saves the floats that it lacks as bare bytes, whose type is the one of `stated` that fits.
record read_npy(const mapped_bytes& file, const std::string& label,
                std::span<const dtype> stated = {});

} // namespace debug_print::tools

#endif
