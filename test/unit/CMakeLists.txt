find_package(GTest REQUIRED)

add_executable(flight_test flight_test.cpp)
add_executable(formatter_test formatter_test.cpp)
add_executable(kernel_names_test
  kernel_names_test.cpp ${PROJECT_SOURCE_DIR}/runtime/cuda/launch/kernel_names.cpp)
foreach(test flight_test formatter_test kernel_names_test)
  target_link_libraries(${test} PRIVATE debug_print_core GTest::gtest_main)
endforeach()

# The code under test is compiled again, so that ThreadSanitizer sees all that its threads do.
add_executable(channel_test channel_test.cpp ${PROJECT_SOURCE_DIR}/runtime/channel/ring_reader.cpp)
add_executable(reserved_frame_test reserved_frame_test.cpp
  ${PROJECT_SOURCE_DIR}/runtime/trace/reserved_frame.cpp)
add_executable(flood_test flood_test.cpp ${PROJECT_SOURCE_DIR}/runtime/format/batch_formatter.cpp)
foreach(test channel_test flood_test reserved_frame_test)
  target_compile_options(${test} PRIVATE -fsanitize=thread -g)
  target_link_options(${test} PRIVATE -fsanitize=thread)
  target_link_libraries(${test} PRIVATE debug_print_core GTest::gtest_main)
endforeach()

set_target_properties(
  flight_test formatter_test kernel_names_test channel_test flood_test reserved_frame_test
  PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
