# Finds Clang, whose version the plugin is tied to, and the libraries that the runtime includes.

find_package(Clang CONFIG REQUIRED HINTS /usr/lib/llvm-22 /usr/lib/llvm-21)
if(LLVM_VERSION_MAJOR LESS 21)
  message(FATAL_ERROR
    "debug_print needs Clang 21 or 22, and found ${LLVM_VERSION}; set Clang_DIR, or run ./dev build")
endif()
find_program(DEBUG_PRINT_CLANG NAMES clang++ clang-${LLVM_VERSION_MAJOR} NAMES_PER_DIR
  HINTS ${LLVM_TOOLS_BINARY_DIR} NO_DEFAULT_PATH REQUIRED)

add_library(debug_print_llvm_headers INTERFACE)
target_include_directories(debug_print_llvm_headers SYSTEM INTERFACE
  ${LLVM_INCLUDE_DIRS} ${CLANG_INCLUDE_DIRS})
if(NOT LLVM_ENABLE_RTTI)
  target_compile_options(debug_print_llvm_headers INTERFACE -fno-rtti)
endif()

# By file: the target would bring in optional dependencies, such as Z3, that we never reach.
add_library(debug_print_llvm_support INTERFACE)
target_link_libraries(debug_print_llvm_support INTERFACE debug_print_llvm_headers
  $<TARGET_FILE:LLVMSupport> $<TARGET_FILE:LLVMDemangle>)

find_package(fmt 9 CONFIG REQUIRED)
find_package(Threads REQUIRED)
find_package(ZLIB REQUIRED)
find_path(DEBUG_PRINT_XXHASH_DIR xxhash.h REQUIRED)
find_path(DEBUG_PRINT_DLPACK_DIR dlpack/dlpack.h REQUIRED)
