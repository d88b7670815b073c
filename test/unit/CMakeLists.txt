find_package(GTest REQUIRED)

add_executable(formatter_test formatter_test.cpp)
target_link_libraries(formatter_test PRIVATE debug_print_core GTest::gtest_main)

# The reader is compiled again, so that ThreadSanitizer sees both ends of the ring.
add_executable(channel_test channel_test.cpp ${PROJECT_SOURCE_DIR}/runtime/channel/ring_reader.cpp)
target_compile_options(channel_test PRIVATE -fsanitize=thread -g)
target_link_options(channel_test PRIVATE -fsanitize=thread)
target_link_libraries(channel_test PRIVATE debug_print_core GTest::gtest_main)

set_target_properties(formatter_test channel_test PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
