# The commands that read traces. A library, so that the unit tests can reach the readers.
set(page ${CMAKE_CURRENT_BINARY_DIR}/report_page.cpp)
add_custom_command(OUTPUT ${page}
  COMMAND ${CMAKE_COMMAND} -DINPUT=${CMAKE_CURRENT_SOURCE_DIR}/report.html -DOUTPUT=${page}
    -DNAME=debug_print::tools::report_page -P ${PROJECT_SOURCE_DIR}/cmake/Embed.cmake
  DEPENDS report.html
  VERBATIM)

add_library(debug_print_traces STATIC
  arrays/array_names.cpp
  arrays/npy.cpp
  arrays/zip.cpp
  compare/compare.cpp
  compare/pairing.cpp
  compare/reference.cpp
  diff.cpp
  export.cpp
  read/command_line.cpp
  read/console.cpp
  read/elements.cpp
  read/files.cpp
  read/program_order.cpp
  read/storage_map.cpp
  read/trace_file.cpp
  read/trace_set.cpp
  report.cpp
  show.cpp
  summary.cpp
  ${page})
target_include_directories(debug_print_traces PUBLIC ..)
target_link_libraries(debug_print_traces PUBLIC debug_print_core
  PRIVATE debug_print_llvm_support Threads::Threads ZLIB::ZLIB)
