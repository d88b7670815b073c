# Compiling this is the test. The runtime restates the interface of CUDA 13.
if(CUDAToolkit_VERSION_MAJOR EQUAL 13)
  add_library(cuda_declarations OBJECT declarations.cpp)
  target_link_libraries(cuda_declarations PRIVATE debug_print_core)
  target_include_directories(cuda_declarations SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
  target_compile_options(cuda_declarations PRIVATE -Wno-deprecated-declarations)
endif()
