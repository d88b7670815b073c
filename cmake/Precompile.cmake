# Most of a file's time in the compiler, and in clang-tidy, goes to other projects' headers.
function(debug_print_precompile target)
  target_precompile_headers(${target} PRIVATE <algorithm> <chrono> <cmath> <deque> <functional> <map>
    <memory> <mutex> <optional> <set> <span> <string> <thread> <unordered_map> <vector> ${ARGN})
  # Lets ccache reuse what was compiled with them.
  target_compile_options(${target} PRIVATE
    "$<$<CXX_COMPILER_ID:Clang>:SHELL:-Xclang -fno-pch-timestamp>")
endfunction()
