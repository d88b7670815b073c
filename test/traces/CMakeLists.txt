# The programs that make the traces that this suite reads, and the readers' fuzzer.
add_executable(device_run Inputs/device_run.cpp)
target_link_libraries(device_run PRIVATE debug_print_core)

add_executable(host_run Inputs/host_run.cpp)
target_include_directories(host_run PRIVATE ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(host_run PRIVATE debug_print)

find_package(GTest REQUIRED)
# The code that reads untrusted bytes is compiled again, so that the sanitizers see it.
set(readers
  runtime/core/record.cpp
  runtime/core/text.cpp
  runtime/core/value_text.cpp
  runtime/format/formatter.cpp
  runtime/format/header.cpp
  runtime/format/heat.cpp
  runtime/format/json.cpp
  runtime/format/values.cpp
  runtime/trace/contents.cpp
  runtime/trace/frame.cpp
  tools/trace/arrays/npy.cpp
  tools/trace/arrays/safetensors.cpp
  tools/trace/arrays/zip.cpp
  tools/trace/compare/compare.cpp
  tools/trace/compare/measure.cpp
  tools/trace/compare/profile.cpp
  tools/trace/read/elements.cpp
  tools/trace/read/trace_file.cpp)
list(TRANSFORM readers PREPEND ${PROJECT_SOURCE_DIR}/)
add_library(sanitized_readers OBJECT ${readers})
# clang-tidy would check each of them twice.
set_target_properties(sanitized_readers PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
set(sanitizers -fsanitize=address,undefined -fno-sanitize-recover=all)
target_compile_options(sanitized_readers PUBLIC ${sanitizers} -O0 -g1 -UNDEBUG -D_GLIBCXX_ASSERTIONS)
debug_print_precompile(sanitized_readers <filesystem> <fmt/ranges.h>)
target_link_options(sanitized_readers PUBLIC ${sanitizers})
target_include_directories(sanitized_readers SYSTEM PUBLIC ${DEBUG_PRINT_XXHASH_DIR})
target_link_libraries(sanitized_readers PUBLIC debug_print_traces debug_print_llvm_support ZLIB::ZLIB)

add_executable(fuzz_readers Inputs/fuzz_readers.cpp)
target_compile_definitions(fuzz_readers PRIVATE
  DEBUG_PRINT_TRACE_INPUTS="${CMAKE_CURRENT_SOURCE_DIR}/Inputs")
target_link_libraries(fuzz_readers PRIVATE sanitized_readers GTest::gtest_main)

set_target_properties(device_run host_run fuzz_readers PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
