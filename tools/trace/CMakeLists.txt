# The commands that read traces. A library, so that the unit tests can reach the readers.
set(page ${CMAKE_CURRENT_BINARY_DIR}/report_page.cpp)
add_custom_command(OUTPUT ${page}
  COMMAND ${CMAKE_COMMAND} -DINPUT=${CMAKE_CURRENT_SOURCE_DIR}/report.html -DOUTPUT=${page}
    -DNAME=debug_print::tools::report_page -P ${PROJECT_SOURCE_DIR}/cmake/Embed.cmake
  DEPENDS report.html
  VERBATIM)

add_library(debug_print_traces STATIC
  arrays/array_names.cpp
  read/command_line.cpp
  compare/compare.cpp
  read/console.cpp
  diff.cpp
  read/elements.cpp
  export.cpp
  read/files.cpp
  arrays/npy.cpp
  compare/pairing.cpp
  read/program_order.cpp
  compare/reference.cpp
  report.cpp
  show.cpp
  read/storage_map.cpp
  summary.cpp
  read/trace_file.cpp
  read/trace_set.cpp
  arrays/zip.cpp
  ${page})
target_include_directories(debug_print_traces PUBLIC ..)
target_link_libraries(debug_print_traces PUBLIC debug_print_core
  PRIVATE debug_print_llvm_support Threads::Threads ZLIB::ZLIB)
