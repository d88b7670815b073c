# The programs that make the traces that this suite reads, and the readers' fuzzer.
add_executable(device_run Inputs/device_run.cpp)
target_link_libraries(device_run PRIVATE debug_print_core)

add_executable(host_run Inputs/host_run.cpp)
target_include_directories(host_run PRIVATE ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(host_run PRIVATE debug_print)

find_package(GTest REQUIRED)
add_executable(fuzz_readers Inputs/fuzz_readers.cpp)
target_compile_definitions(fuzz_readers PRIVATE
  DEBUG_PRINT_TRACE_INPUTS="${CMAKE_CURRENT_SOURCE_DIR}/Inputs")
target_link_libraries(fuzz_readers PRIVATE debug_print_traces GTest::gtest_main)

set_target_properties(device_run host_run fuzz_readers PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
