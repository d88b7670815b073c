# The text of --add, which the launcher reads without Clang's libraries.
add_library(debug_print_patterns STATIC add/Pattern.cpp)
target_include_directories(debug_print_patterns PUBLIC .)
target_link_libraries(debug_print_patterns PUBLIC debug_print_llvm_headers)

# The analysis, which the plugin and the launcher share.
add_library(debug_print_instrumenter STATIC
  Instrumenter.cpp
  add/Annotate.cpp
  add/Assignments.cpp
  add/Functions.cpp
  add/Survey.cpp
  add/Sweep.cpp
  add/AddedWaits.cpp
  analysis/Addresses.cpp
  analysis/Barriers.cpp
  analysis/Callees.cpp
  analysis/Calls.cpp
  analysis/Effects.cpp
  analysis/Fills.cpp
  analysis/Instructions.cpp
  analysis/Partners.cpp
  analysis/Paths.cpp
  analysis/Reach.cpp
  analysis/Search.cpp
  analysis/Types.cpp
  analysis/Uses.cpp
  analysis/Waits.cpp
  emit/Edits.cpp
  emit/Names.cpp
  emit/Structs.cpp
  emit/WatchText.cpp
  emit/Writer.cpp
  plan/Captures.cpp
  plan/Exits.cpp
  plan/Kernels.cpp
  plan/Moments.cpp
  plan/Planner.cpp
  plan/Releases.cpp
  plan/Statements.cpp
  plan/Syncs.cpp
  plan/Variables.cpp
  plan/Watch.cpp
  plan/Writes.cpp
  syntax/Annotation.cpp
  syntax/Declarations.cpp
  syntax/Diagnostics.cpp
  syntax/Outline.cpp
  syntax/Places.cpp
  syntax/Syntax.cpp
  syntax/Tokens.cpp)
target_include_directories(debug_print_instrumenter PUBLIC . PRIVATE ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(debug_print_instrumenter PUBLIC debug_print_patterns)
# LLVM's style gives a constructor's parameters the names of the members.
target_compile_options(debug_print_instrumenter PRIVATE -Wno-shadow)
debug_print_precompile(debug_print_instrumenter <clang/Lex/Preprocessor.h> <llvm/ADT/Sequence.h>
  <llvm/ADT/StringExtras.h> <llvm/Support/FormatVariadic.h>)

# Joins a file's plain and traced PTX. It needs LLVM's Support library, and nothing of Clang.
add_library(debug_print_ptx STATIC
  ptx/Apart.cpp
  ptx/Bypass.cpp
  ptx/Contraction.cpp
  ptx/CrumbCode.cpp
  ptx/Crumbs.cpp
  ptx/Fusion.cpp
  ptx/Importer.cpp
  ptx/Leaves.cpp
  ptx/Limits.cpp
  ptx/Registers.cpp
  ptx/Stack.cpp
  ptx/Table.cpp
  ptx/Twins.cpp
  ptx/code/Bodies.cpp
  ptx/code/CallTree.cpp
  ptx/code/Module.cpp
  ptxas/Assembly.cpp)
target_include_directories(debug_print_ptx PUBLIC . PRIVATE ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(debug_print_ptx PUBLIC debug_print_llvm_headers)
target_compile_options(debug_print_ptx PRIVATE -Wno-shadow)
debug_print_precompile(debug_print_ptx <llvm/ADT/StringExtras.h> <llvm/ADT/StringSet.h>
  <llvm/Support/FormatVariadic.h>)

# Clang's own symbols come from the compiler that loads it.
add_library(debug_print_plugin MODULE
  PinArithmetic.cpp Plugin.cpp TracedPass.cpp UnhandledAttribute.cpp)
target_compile_options(debug_print_plugin PRIVATE -Wno-shadow)
target_include_directories(debug_print_plugin PRIVATE ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(debug_print_plugin PRIVATE debug_print_instrumenter debug_print_ptx ${CMAKE_DL_LIBS})
set_target_properties(debug_print_plugin PROPERTIES PREFIX "" OUTPUT_NAME plugin
  LIBRARY_OUTPUT_DIRECTORY $<1:${PROJECT_BINARY_DIR}/lib/debug_print>)
install(TARGETS debug_print_plugin LIBRARY DESTINATION lib/debug_print)

# Build systems and compiler caches see only the loader, so it changes with all that it brings in.
file(GLOB_RECURSE headers CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/include/*.h)
set(fingerprint ${CMAKE_CURRENT_BINARY_DIR}/Fingerprint.cpp)
add_custom_command(OUTPUT ${fingerprint}
  COMMAND ${CMAKE_COMMAND} -DOUTPUT=${fingerprint}
    "-DINPUTS=$<TARGET_FILE:debug_print_plugin>;${headers}"
    -P ${PROJECT_SOURCE_DIR}/cmake/Fingerprint.cmake
  DEPENDS debug_print_plugin ${headers}
  VERBATIM)

add_library(DebugPrint MODULE Loader.cpp ${fingerprint})
target_link_libraries(DebugPrint PRIVATE debug_print_llvm_headers ${CMAKE_DL_LIBS})
target_link_options(DebugPrint PRIVATE LINKER:-z,defs)
install(TARGETS DebugPrint LIBRARY DESTINATION lib)
