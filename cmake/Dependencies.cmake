# Finds Clang, whose version the plugin is tied to, and the libraries that the runtime includes.

find_package(Clang CONFIG HINTS /usr/lib/llvm-22 /usr/lib/llvm-21)
if(NOT Clang_FOUND)
  message(FATAL_ERROR "Building debug_print takes the development files of Clang 21 or 22. Set "
    "Clang_DIR, or let ./dev get them: './dev package wheel' makes a wheel that needs none.")
endif()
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

add_library(debug_print_clang INTERFACE)
if(DEBUG_PRINT_STATIC_CLANG)
  # By file too: Clang's targets lead to the shared LLVM. The linker takes only what is reached.
  file(GLOB archives ${LLVM_LIBRARY_DIR}/libclang*.a ${LLVM_LIBRARY_DIR}/libLLVM*.a)
  find_library(DEBUG_PRINT_ZSTD NAMES zstd libzstd.so.1 REQUIRED)
  target_link_libraries(debug_print_clang INTERFACE -Wl,--start-group ${archives} -Wl,--end-group
    ${DEBUG_PRINT_ZSTD} ZLIB::ZLIB Threads::Threads ${CMAKE_DL_LIBS} rt)
  target_link_options(debug_print_clang INTERFACE
    LINKER:--gc-sections LINKER:--exclude-libs,ALL LINKER:-z,defs)
else()
  target_link_libraries(debug_print_clang INTERFACE clang-cpp LLVM)
endif()
