# What the nvcc and g++ launchers need beside the debug-print program.

foreach(preloaded overlay stand_in_hook)
  add_library(debug_print_${preloaded} MODULE compile/${preloaded}.cpp)
  set_target_properties(debug_print_${preloaded} PROPERTIES
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/debug_print)
  target_include_directories(debug_print_${preloaded} PRIVATE ${PROJECT_SOURCE_DIR}/plugin)
  # It is loaded into a compiler, which has its own C++ library.
  target_link_options(debug_print_${preloaded} PRIVATE LINKER:--as-needed)
  add_dependencies(debug-print debug_print_${preloaded})
  install(TARGETS debug_print_${preloaded} LIBRARY DESTINATION lib/debug_print)
endforeach()

# Links rather than scripts, so that a compiler cache sees the launcher change. A wheel can hold no
# link, so there a script bears the launcher's digest.
function(debug_print_install_script folder name target)
  install(CODE "set(target ${target})
    file(SHA256 [[$<TARGET_FILE:debug-print>]] digest)
    configure_file([[${PROJECT_SOURCE_DIR}/cmake/stand_in.sh.in]]
      \"\${CMAKE_INSTALL_PREFIX}/${folder}/${name}\" @ONLY)")
endfunction()
function(debug_print_stand_in folder name target)
  file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/${folder})
  file(CREATE_LINK ${target} ${PROJECT_BINARY_DIR}/${folder}/${name} SYMBOLIC)
  if(SKBUILD)
    debug_print_install_script(${folder} ${name} ${target})
  else()
    install(FILES ${PROJECT_BINARY_DIR}/${folder}/${name} DESTINATION ${folder})
  endif()
endfunction()
debug_print_stand_in(bin debug-print-nvcc debug-print)
debug_print_stand_in(bin debug-print-g++ debug-print)
debug_print_stand_in(lib/debug_print/host g++ ../../../bin/debug-print)
debug_print_stand_in(lib/debug_print/host gcc ../../../bin/debug-print)

# The environment's own bin; see pyproject.toml.
if(SKBUILD)
  foreach(name debug-print debug-print-nvcc debug-print-g++)
    debug_print_install_script(../../bin ${name} ../libexec/debug-print/bin/debug-print)
  endforeach()
endif()
