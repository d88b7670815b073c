add_executable(debug-print
  main.cpp
  options.cpp)
target_include_directories(debug-print PRIVATE .)
target_compile_definitions(debug-print PRIVATE DEBUG_PRINT_VERSION="${PROJECT_VERSION}")
target_link_libraries(debug-print PRIVATE debug_print_core debug_print_llvm_headers LLVM)
install(TARGETS debug-print RUNTIME DESTINATION bin)
