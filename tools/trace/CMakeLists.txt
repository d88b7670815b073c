# The commands that read traces. A library, so that the unit tests can reach the readers.
set(page ${CMAKE_CURRENT_BINARY_DIR}/report_page.cpp)
add_custom_command(OUTPUT ${page}
  COMMAND ${CMAKE_COMMAND} -DINPUT=${CMAKE_CURRENT_SOURCE_DIR}/report.html -DOUTPUT=${page}
    -DNAME=debug_print::tools::report_page -P ${PROJECT_SOURCE_DIR}/cmake/Embed.cmake
  DEPENDS report.html
  VERBATIM)

add_library(debug_print_traces STATIC
  arrays/array_file.cpp
  arrays/array_names.cpp
  arrays/npy.cpp
  arrays/safetensors.cpp
  arrays/zip.cpp
  compare/compare.cpp
  compare/comparison.cpp
  compare/findings.cpp
  compare/lanes.cpp
  compare/measure.cpp
  compare/noise.cpp
  compare/pattern.cpp
  compare/profile.cpp
  diff.cpp
  export.cpp
  index.cpp
  pair/likeness.cpp
  pair/pairing.cpp
  pair/reference.cpp
  pair/renames.cpp
  pair/runs.cpp
  pair/shards.cpp
  read/command_line.cpp
  read/console.cpp
  read/elements.cpp
  read/files.cpp
  read/program_order.cpp
  read/storage_map.cpp
  read/trace_file.cpp
  read/trace_set.cpp
  read/workers.cpp
  report.cpp
  report_view.cpp
  show.cpp
  summary.cpp
  ${page})
set_source_files_properties(compare/lanes.cpp PROPERTIES COMPILE_OPTIONS
  "-O3;-fassociative-math;-fno-signed-zeros;-fno-trapping-math")
set_source_files_properties(compare/measure.cpp PROPERTIES COMPILE_OPTIONS -fno-math-errno)
set_source_files_properties(compare/lanes.cpp compare/measure.cpp PROPERTIES
  SKIP_PRECOMPILE_HEADERS ON)
debug_print_precompile(debug_print_traces <filesystem> <fmt/ranges.h> <future> <ranges>)
target_include_directories(debug_print_traces PUBLIC ..)
target_link_libraries(debug_print_traces PUBLIC debug_print_core
  PRIVATE debug_print_llvm_support Threads::Threads ZLIB::ZLIB)
