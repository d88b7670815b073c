# Compiling this is the test. The runtime restates the interface of CUDA 13.
if(CUDAToolkit_VERSION_MAJOR EQUAL 13)
  add_library(cuda_declarations OBJECT declarations.cpp)
  target_link_libraries(cuda_declarations PRIVATE debug_print_core)
  target_include_directories(cuda_declarations SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
  target_compile_options(cuda_declarations PRIVATE -Wno-deprecated-declarations)
endif()

# A driver and a CUDA runtime with no GPU behind them. They are outside lib/, so that only the
# programs here find them.
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
add_compile_options(-O0)
include_directories(${PROJECT_SOURCE_DIR}/runtime ${PROJECT_SOURCE_DIR}/include)

add_library(fake_driver SHARED
  Inputs/fake/contexts.cpp
  Inputs/fake/graphs.cpp
  Inputs/fake/kernels.cpp
  Inputs/fake/look_up.cpp
  Inputs/fake/memory.cpp
  Inputs/fake/modules.cpp
  Inputs/fake/stand_ins.cpp
  Inputs/fake/streams.cpp
  Inputs/fake/unused.cpp)
set_target_properties(fake_driver PROPERTIES OUTPUT_NAME cuda SOVERSION 1)
target_link_libraries(fake_driver PUBLIC ${CMAKE_DL_LIBS} PRIVATE fmt::fmt-header-only)

add_library(fake_cudart_static STATIC Inputs/fake/cudart.cpp)
add_library(fake_cudart SHARED $<TARGET_OBJECTS:fake_cudart_static>)
set_target_properties(fake_cudart PROPERTIES OUTPUT_NAME cudart_fake)
target_link_libraries(fake_cudart PRIVATE ${CMAKE_DL_LIBS})

add_library(scenarios OBJECT
  Inputs/adder.cpp
  Inputs/captures.cpp
  Inputs/changes.cpp
  Inputs/contexts.cpp
  Inputs/graphs.cpp
  Inputs/hooks.cpp
  Inputs/launches.cpp
  Inputs/memory.cpp
  Inputs/scenario.cpp)
target_include_directories(scenarios SYSTEM PRIVATE ${DEBUG_PRINT_DLPACK_DIR})
target_link_libraries(scenarios PUBLIC debug_print fake_driver Threads::Threads)

# One program for each way in which a call reaches the runtime.
foreach(program lazy_slots read_only_slots wrapped)
  add_executable(${program})
  target_link_libraries(${program} PRIVATE scenarios)
endforeach()
target_link_libraries(lazy_slots PRIVATE fake_cudart)
target_link_options(lazy_slots PRIVATE LINKER:-z,lazy)
target_link_libraries(read_only_slots PRIVATE fake_cudart)
target_link_options(read_only_slots PRIVATE -no-pie LINKER:-z,now,-z,relro)
target_link_libraries(wrapped PRIVATE debug_print_wrap fake_cudart_static)
target_link_options(wrapped PRIVATE -Wl,@${PROJECT_BINARY_DIR}/lib/debug_print/wrap.txt)
