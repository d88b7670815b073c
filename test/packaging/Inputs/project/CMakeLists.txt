# A user's project. HOW says where debug_print comes from.
cmake_minimum_required(VERSION 3.20)
project(User LANGUAGES CXX)

if(HOW STREQUAL "fetch")
  include(FetchContent)
  FetchContent_Declare(DebugPrint GIT_REPOSITORY "${FROM}" GIT_TAG main)
  FetchContent_MakeAvailable(DebugPrint)
elseif(HOW STREQUAL "subdirectory")
  add_subdirectory("${FROM}" debug_print)
else()
  find_package(DebugPrint 0.1 REQUIRED)
endif()

add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;-Werror>")

# Only the library is instrumented, so the program must get the runtime through it.
add_library(work STATIC)
debug_print_enable(work LANGUAGES ${LANGUAGES})
target_sources(work PRIVATE work.cpp)
add_executable(user main.cpp)
target_link_libraries(user work)

if(WITH_CUDA)
  enable_language(CUDA)
  if(CMAKE_CUDA_COMPILER_ID STREQUAL "NVIDIA")
    set(strict --Werror=all-warnings -Xcompiler=-Wall,-Wextra,-Werror)
  else()
    set(strict -Wall -Wextra -Werror -Wno-unknown-cuda-version)
  endif()
  add_executable(kernels kernels.cu work.cpp)
  target_compile_options(kernels PRIVATE "$<$<COMPILE_LANGUAGE:CUDA>:${strict}>")
  debug_print_enable(kernels)
endif()
