# What other builds find: the targets for a parent project, the CMake package, the pkg-config file
# and the archives.

_debug_print_import(${PROJECT_BINARY_DIR} ${LLVM_VERSION_MAJOR})
add_dependencies(DebugPrint::runtime debug_print debug_print_wrap DebugPrint debug-print)

include(CMakePackageConfigHelpers)
set(package ${PROJECT_BINARY_DIR}/lib/cmake/DebugPrint)
configure_file(cmake/DebugPrintConfig.cmake.in ${package}/DebugPrintConfig.cmake @ONLY)
configure_file(cmake/DebugPrintEnable.cmake ${package}/DebugPrintEnable.cmake COPYONLY)
write_basic_package_version_file(${package}/DebugPrintConfigVersion.cmake
  COMPATIBILITY SameMinorVersion)
configure_file(cmake/debug_print.pc.in ${PROJECT_BINARY_DIR}/lib/pkgconfig/debug_print.pc @ONLY)
install(DIRECTORY ${PROJECT_BINARY_DIR}/lib/cmake ${PROJECT_BINARY_DIR}/lib/pkgconfig DESTINATION lib)
# Where CMake looks in the environment that holds a wheel; see pyproject.toml.
if(SKBUILD)
  set(signpost ${PROJECT_BINARY_DIR}/signpost/DebugPrintConfig.cmake)
  file(WRITE ${signpost} [[include("${CMAKE_CURRENT_LIST_DIR}/../../../libexec/debug-print/lib/cmake/DebugPrint/DebugPrintConfig.cmake")]])
  install(FILES ${signpost} ${package}/DebugPrintConfigVersion.cmake
    DESTINATION ../../share/cmake/DebugPrint)
endif()
install(FILES LICENSE DESTINATION share/doc/debug-print RENAME copyright)

if(NOT PROJECT_IS_TOP_LEVEL)
  return()
endif()

set(CPACK_PACKAGE_NAME debug-print)
set(CPACK_PACKAGE_VENDOR "The debug_print authors")
set(CPACK_PACKAGE_CONTACT "The debug_print authors")
set(CPACK_PACKAGE_FILE_NAME
  debug-print-${PROJECT_VERSION}-clang${LLVM_VERSION_MAJOR}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_STRIP_FILES ON)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_GENERATOR TGZ)
# A .deb can depend only on a Clang that is a Debian package itself.
if(LLVM_INSTALL_PREFIX MATCHES "^(/usr)?/lib/llvm-[0-9]+$" AND EXISTS /etc/debian_version)
  list(APPEND CPACK_GENERATOR DEB)
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_DEPENDS "clang-${LLVM_VERSION_MAJOR}, clang-tools-${LLVM_VERSION_MAJOR}")
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
endif()
include(CPack)
