# The analysis, which the plugin and the launcher share.
add_library(debug_print_instrumenter STATIC
  Annotation.cpp
  Callees.cpp
  Declarations.cpp
  Diagnostics.cpp
  Edits.cpp
  Effects.cpp
  Instrumenter.cpp
  Kernels.cpp
  Places.cpp
  Planner.cpp
  Statements.cpp
  Structs.cpp
  Syntax.cpp
  Tokens.cpp
  Variables.cpp
  Watch.cpp
  Writer.cpp)
target_include_directories(debug_print_instrumenter PUBLIC . PRIVATE ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(debug_print_instrumenter PUBLIC debug_print_llvm_headers)
# LLVM's style gives a constructor's parameters the names of the members.
target_compile_options(debug_print_instrumenter PRIVATE -Wno-shadow)

# Clang's own symbols come from the compiler that loads it.
add_library(DebugPrint MODULE Plugin.cpp)
target_link_libraries(DebugPrint PRIVATE debug_print_instrumenter ${CMAKE_DL_LIBS})
install(TARGETS DebugPrint LIBRARY DESTINATION lib)
