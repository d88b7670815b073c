cmake_minimum_required(VERSION 3.24)
project(DebugPrint VERSION 0.1.0 LANGUAGES C CXX
  DESCRIPTION "Print tensors from CUDA kernels with an attribute")

include(cmake/DebugPrintEnable.cmake)
# A project that has turned debug_print off needs none of its dependencies.
if(NOT PROJECT_IS_TOP_LEVEL AND NOT DEBUG_PRINT_ENABLE)
  return()
endif()

option(DEBUG_PRINT_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(DEBUG_PRINT_WERROR "Treat warnings as errors" ${PROJECT_IS_TOP_LEVEL})
option(DEBUG_PRINT_STATIC_LIBSTDCXX "Load into processes that have an older libstdc++" OFF)
option(DEBUG_PRINT_STATIC_CLANG "Link Clang into the analysis, so that nvcc and g++ need none" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
elseif(NOT PROJECT_IS_TOP_LEVEL)
  # The parent's warnings are meant for its own code, and its debug build needs a fast runtime too.
  set_directory_properties(PROPERTIES COMPILE_OPTIONS "-O2;-Wno-error")
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
add_compile_options(-Wall -Wextra -Wshadow $<$<BOOL:${DEBUG_PRINT_WERROR}>:-Werror>)

# The build tree is laid out as an install is, so the tool and the plugin find the rest the same way.
# A generator expression keeps multi-configuration generators from adding a folder.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY $<1:${PROJECT_BINARY_DIR}/bin>)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY $<1:${PROJECT_BINARY_DIR}/lib>)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/include ${PROJECT_BINARY_DIR}/include SYMBOLIC)

include(cmake/Dependencies.cmake)
include(cmake/Precompile.cmake)

add_subdirectory(runtime)
add_subdirectory(plugin)
add_subdirectory(tools)
if(DEBUG_PRINT_STATIC_LIBSTDCXX)
  foreach(guest debug_print DebugPrint)
    target_link_options(${guest} PRIVATE -static-libstdc++ LINKER:--exclude-libs,libstdc++.a)
  endforeach()
endif()
install(DIRECTORY include/debug_print DESTINATION include)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/python ${PROJECT_BINARY_DIR}/lib/python SYMBOLIC)
if(NOT SKBUILD)
  install(DIRECTORY python/debug_print DESTINATION lib/python PATTERN __pycache__ EXCLUDE)
endif()
install(FILES docs/examples/demo.cu DESTINATION share/debug-print)
include(cmake/Package.cmake)

if(DEBUG_PRINT_TESTS)
  enable_testing()
  add_subdirectory(test)
endif()
