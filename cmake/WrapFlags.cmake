# Writes lib/debug_print/wrap.txt: the linker's --wrap for each intercepted call of the CUDA runtime.
set(intercepted_calls ${PROJECT_SOURCE_DIR}/runtime/cuda/intercept/calls.h)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${intercepted_calls})
file(READ ${intercepted_calls} text)
string(REGEX MATCHALL "X\\(_*cuda[A-Za-z0-9_]+" flags "${text}")
list(TRANSFORM flags REPLACE "X\\(" "--wrap=")
list(JOIN flags "\n" flags)
file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/lib/debug_print/wrap.txt CONTENT "${flags}\n")
install(FILES ${PROJECT_BINARY_DIR}/lib/debug_print/wrap.txt DESTINATION lib/debug_print)
