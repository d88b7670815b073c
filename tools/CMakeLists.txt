add_executable(debug-print
  command_line/added_sites.cpp
  command_line/gcc_command.cpp
  command_line/gcc_options.cpp
  compile/analysis.cpp
  compile/clang.cpp
  compile/env.cpp
  compile/gcc.cpp
  compile/gcc_view.cpp
  compile/instrument.cpp
  compile/launchers.cpp
  compile/nvcc.cpp
  compile/preprocessed.cpp
  compile/process.cpp
  compile/toolchain.cpp
  device_code/cicc.cpp
  device_code/ptxas.cpp
  doctor.cpp
  jit/command.cpp
  jit/nvrtc.cpp
  jit/nvrtc_view.cpp
  main.cpp
  options.cpp
  read_device.cpp
  run.cpp)
target_include_directories(debug-print PRIVATE . ${PROJECT_SOURCE_DIR}/plugin)
target_compile_definitions(debug-print PRIVATE DEBUG_PRINT_VERSION="${PROJECT_VERSION}")
# A wheel goes to other machines, which need no Clang.
set_source_files_properties(compile/toolchain.cpp PROPERTIES COMPILE_DEFINITIONS
  DEBUG_PRINT_BUILT_WITH_CLANG="$<$<NOT:$<BOOL:${SKBUILD}>>:${DEBUG_PRINT_CLANG}>")
set_source_files_properties(doctor.cpp PROPERTIES COMPILE_DEFINITIONS
  DEBUG_PRINT_STATIC_CLANG=$<BOOL:${DEBUG_PRINT_STATIC_CLANG}>)
target_link_libraries(debug-print PRIVATE debug_print_core debug_print_patterns debug_print_ptx
  debug_print_llvm_support ${CMAKE_DL_LIBS})
debug_print_precompile(debug-print <filesystem> <fmt/ranges.h> <llvm/ADT/StringExtras.h>
  <llvm/Support/FileSystem.h>)
install(TARGETS debug-print RUNTIME DESTINATION bin)

add_library(debug_print_analysis MODULE compile/analysis_module.cpp)
target_include_directories(debug_print_analysis PRIVATE .)
target_link_libraries(debug_print_analysis PRIVATE debug_print_instrumenter debug_print_clang)
set_target_properties(debug_print_analysis PROPERTIES PREFIX "" OUTPUT_NAME analysis
  INSTALL_RPATH_USE_LINK_PATH ON LIBRARY_OUTPUT_DIRECTORY $<1:${PROJECT_BINARY_DIR}/lib/debug_print>)
add_dependencies(debug-print debug_print_analysis debug_print_preload)
install(TARGETS debug_print_analysis LIBRARY DESTINATION lib/debug_print)

add_subdirectory(trace)
target_link_libraries(debug-print PRIVATE debug_print_traces)

include(compile/Launchers.cmake)
