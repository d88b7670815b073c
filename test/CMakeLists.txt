find_package(Python3 REQUIRED COMPONENTS Interpreter)
find_program(DEBUG_PRINT_LIT NAMES lit llvm-lit HINTS ${LLVM_TOOLS_BINARY_DIR} REQUIRED)
find_program(DEBUG_PRINT_FILECHECK FileCheck
  HINTS ${LLVM_TOOLS_BINARY_DIR} ${LLVM_INSTALL_PREFIX}/libexec/llvm REQUIRED)
# The tests of what is missing here are skipped.
find_package(CUDAToolkit)
find_path(DEBUG_PRINT_CUTLASS_DIR cute/tensor.hpp)
find_path(DEBUG_PRINT_EIGEN_DIR Eigen/Core PATH_SUFFIXES eigen3)
find_program(DEBUG_PRINT_NUMPY_PYTHON NAMES python3 NAMES_PER_DIR HINTS ${Python3_ROOT_DIR}/bin)
set(DEBUG_PRINT_TEST_CMAKE ${CMAKE_COMMAND} CACHE FILEPATH "The CMake that the tests run")

configure_file(lit.site.cfg.py.in lit.site.cfg.py @ONLY)
add_subdirectory(driver)
add_subdirectory(traces)
add_subdirectory(unit)

# lit runs the unit tests too.
add_test(NAME lit COMMAND ${DEBUG_PRINT_LIT} -v ${CMAKE_CURRENT_BINARY_DIR})
