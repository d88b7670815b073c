# debug_print_enable(TARGET [LANGUAGES CXX CUDA] [ADD PATTERN...]) and the target DebugPrint::runtime,
# for find_package and add_subdirectory alike. docs/building.md describes them.
cmake_policy(VERSION 3.20...3.25)

option(DEBUG_PRINT_ENABLE "Instrument the targets given to debug_print_enable" ON)

# `prefix` is an install, or the build tree, which is laid out as one.
function(_debug_print_import prefix clang_major)
  if(TARGET DebugPrint::runtime)
    return()
  endif()
  set_property(GLOBAL PROPERTY _debug_print_prefix "${prefix}")
  set_property(GLOBAL PROPERTY _debug_print_clang_major ${clang_major})

  # As a library, not a link option, the flag passes through static libraries under every policy,
  # and stays out of nvcc's device link.
  file(STRINGS "${prefix}/lib/debug_print/wrap.txt" wraps)
  list(JOIN wraps "," wraps)
  add_library(DebugPrint::runtime INTERFACE IMPORTED GLOBAL)
  set_target_properties(DebugPrint::runtime PROPERTIES
    INTERFACE_INCLUDE_DIRECTORIES "${prefix}/include"
    INTERFACE_LINK_LIBRARIES
      "-Wl,${wraps};${prefix}/lib/libdebug_print_wrap.a;${prefix}/lib/libdebug_print.so")
endfunction()

function(debug_print_enable target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "LANGUAGES;ADD")
  if(NOT arg_LANGUAGES)
    set(arg_LANGUAGES CXX CUDA)
  endif()
  if(arg_UNPARSED_ARGUMENTS OR "ADD" IN_LIST arg_KEYWORDS_MISSING_VALUES
     OR NOT "${arg_LANGUAGES};" MATCHES "^((CXX|CUDA);)+$")
    message(FATAL_ERROR "usage: debug_print_enable(TARGET [LANGUAGES CXX CUDA] [ADD PATTERN...])")
  endif()
  if(NOT TARGET ${target})
    message(FATAL_ERROR "debug_print_enable: '${target}' is not a target")
  endif()
  get_target_property(aliased ${target} ALIASED_TARGET)
  if(aliased)
    set(target ${aliased})
  endif()
  get_target_property(type ${target} TYPE)
  get_target_property(imported ${target} IMPORTED)
  if(imported OR type MATCHES "INTERFACE|UTILITY")
    message(FATAL_ERROR
      "debug_print_enable: '${target}' compiles nothing; name the targets that use it")
  endif()

  # The rest waits until the target has all its sources and flags, and sees only the top folder's
  # variables, so what it needs of this folder's goes on the target.
  foreach(language IN LISTS arg_LANGUAGES)
    set_target_properties(${target} PROPERTIES
      _debug_print_${language}_id "${CMAKE_${language}_COMPILER_ID}"
      _debug_print_${language}_version "${CMAKE_${language}_COMPILER_VERSION}")
  endforeach()
  foreach(pattern IN LISTS arg_ADD)
    _debug_print_note_pattern(${target} "${pattern}")
  endforeach()
  get_property(known TARGET ${target} PROPERTY _debug_print_languages SET)
  set_target_properties(${target} PROPERTIES
    _debug_print_languages "${arg_LANGUAGES}" _debug_print_on "${DEBUG_PRINT_ENABLE}"
    _debug_print_nvcc_host "${CMAKE_CUDA_HOST_COMPILER}")
  if(NOT known)
    cmake_language(EVAL CODE "cmake_language(DEFER DIRECTORY [[${CMAKE_SOURCE_DIR}]]
      CALL _debug_print_finish [[${target}]])")
  endif()
endfunction()

# As text, one a line, since a pattern may hold what a list cannot.
function(_debug_print_note_pattern target pattern)
  if(pattern MATCHES "^@(.*)")
    set(path "${CMAKE_MATCH_1}")
    cmake_path(ABSOLUTE_PATH path)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${path}")
    file(READ "${path}" pattern)
    string(ASCII 239 187 191 byte_order_mark)
    string(REPLACE "${byte_order_mark}" "" pattern "${pattern}")
  endif()
  set_property(TARGET ${target} APPEND_STRING PROPERTY _debug_print_patterns "${pattern}\n")
endfunction()

# A file that changes only when the target's patterns do, so that its objects can depend on it.
function(_debug_print_write_patterns target patterns result)
  get_target_property(folder ${target} BINARY_DIR)
  set(path "${folder}/CMakeFiles/${target}.debug_print_add")
  file(CONFIGURE OUTPUT "${path}" CONTENT "@patterns@" @ONLY)
  set(${result} "${path}" PARENT_SCOPE)
endfunction()

function(_debug_print_finish target)
  get_target_property(languages ${target} _debug_print_languages)
  get_target_property(enabled ${target} _debug_print_on)
  foreach(language IN LISTS languages)
    get_target_property(id ${target} _debug_print_${language}_id)
    if(id AND enabled)
      _debug_print_instrument(${target} ${language} ${id})
    elseif(id)
      _debug_print_silence(${target} ${language} ${id})
    endif()
  endforeach()
  if(enabled)
    _debug_print_link(${target})
  endif()
endfunction()

function(_debug_print_add_options target language)
  foreach(option IN LISTS ARGN)
    set_property(TARGET ${target} APPEND PROPERTY COMPILE_OPTIONS
      "$<$<COMPILE_LANGUAGE:${language}>:${option}>")
  endforeach()
endfunction()

# The attributes are unknown, and what only they use is unused.
function(_debug_print_silence target language id)
  set(unused -Wno-unused-variable -Wno-unused-parameter -Wno-unused-but-set-variable)
  if(id MATCHES "Clang")
    _debug_print_add_options(${target} ${language} -Wno-unknown-attributes ${unused})
  elseif(id STREQUAL "GNU")
    _debug_print_add_options(${target} ${language} -Wno-attributes ${unused})
  elseif(id STREQUAL "NVIDIA")
    set(host -Wno-attributes ${unused})
    list(TRANSFORM host PREPEND -Xcompiler=)
    set(numbers 177 550 1097 2803)
    list(TRANSFORM numbers PREPEND --diag-suppress=)
    _debug_print_add_options(${target} ${language} ${host} ${numbers})
  endif()
endfunction()

# The target's sources in a language. `hidden` tells whether generator expressions may add more.
function(_debug_print_sources target language result hidden)
  get_property(sources TARGET ${target} PROPERTY SOURCES)
  get_target_property(folder ${target} SOURCE_DIR)
  get_target_property(binary_folder ${target} BINARY_DIR)
  string(GENEX_STRIP "${sources}" plain)
  string(COMPARE NOTEQUAL "${plain}" "${sources}" differ)
  set(found "")
  foreach(source IN LISTS plain)
    cmake_path(ABSOLUTE_PATH source BASE_DIRECTORY "${folder}" OUTPUT_VARIABLE path)
    if(NOT EXISTS "${path}")
      cmake_path(ABSOLUTE_PATH source BASE_DIRECTORY "${binary_folder}" OUTPUT_VARIABLE path)
    endif()
    get_property(its_language SOURCE "${path}" TARGET_DIRECTORY ${target} PROPERTY LANGUAGE)
    if(its_language STREQUAL language)
      list(APPEND found "${path}")
    endif()
  endforeach()
  set(${result} "${found}" PARENT_SCOPE)
  set(${hidden} ${differ} PARENT_SCOPE)
endfunction()

function(_debug_print_instrument target language id)
  get_property(prefix GLOBAL PROPERTY _debug_print_prefix)
  get_property(clang_major GLOBAL PROPERTY _debug_print_clang_major)
  get_target_property(version ${target} _debug_print_${language}_version)
  _debug_print_sources(${target} ${language} sources may_have_more)
  get_target_property(nvcc_host ${target} _debug_print_nvcc_host)

  get_property(launcher TARGET ${target} PROPERTY ${language}_COMPILER_LAUNCHER)
  get_property(patterns TARGET ${target} PROPERTY _debug_print_patterns)
  _debug_print_write_patterns(${target} "${patterns}" pattern_file)

  set(depends "${prefix}/lib/libDebugPrint.so" "${pattern_file}")
  set(needs_launcher TRUE)
  if(id STREQUAL "Clang" AND version MATCHES "^${clang_major}\\.")
    _debug_print_add_options(${target} ${language} "-fplugin=${prefix}/lib/libDebugPrint.so")
    # ccache would not see DEBUG_PRINT_ADD by itself.
    if(NOT patterns AND NOT launcher MATCHES "^([^;]*/)?ccache$")
      set(needs_launcher FALSE)
    endif()
  elseif(id STREQUAL "NVIDIA" AND nvcc_host MATCHES "clang[^/]*$" AND (sources OR may_have_more))
    message(SEND_ERROR
      "debug_print_enable(${target}): nvcc's host compiler is ${nvcc_host}, and debug_print needs "
      "it to be g++. Set CMAKE_CUDA_HOST_COMPILER to g++; C++ files can still go to Clang.")
  elseif(NOT id MATCHES "^(GNU|NVIDIA)$")
    if(sources OR may_have_more)
      message(SEND_ERROR
        "debug_print_enable(${target}): the ${language} compiler is ${id} ${version}, and this "
        "debug_print works with Clang ${clang_major}, g++ and nvcc. Set CMAKE_${language}_COMPILER "
        "to one of them, or leave ${language} out with debug_print_enable(${target} LANGUAGES ...).")
    endif()
    return()
  endif()

  if(needs_launcher)
    # Any other cache, or a remote compiler, would see only the files as they are written.
    if(launcher AND NOT launcher MATCHES "^([^;]*/)?ccache$")
      message(STATUS "debug_print: replaces ${launcher} as the ${language} launcher of ${target}")
      set(launcher "")
    endif()
    if(patterns)
      list(PREPEND launcher "--add=@${pattern_file}")
    endif()
    set_property(TARGET ${target} PROPERTY ${language}_COMPILER_LAUNCHER
      "${prefix}/bin/debug-print" ${launcher})
    list(APPEND depends "${prefix}/bin/debug-print")
  endif()

  string(TOLOWER ${language}_std_17 standard)
  set_property(TARGET ${target} APPEND PROPERTY COMPILE_FEATURES ${standard})
  if(sources)
    set_property(SOURCE ${sources} TARGET_DIRECTORY ${target}
      APPEND PROPERTY OBJECT_DEPENDS ${depends})
  endif()
endfunction()

# Properties, since target_link_libraries would clash with a project's use of its other signature.
function(_debug_print_link target)
  # The wrappers go after all that calls CUDA, and ahead of the CUDA runtime.
  get_property(cuda_runtime TARGET ${target} PROPERTY LINK_LIBRARIES)
  list(FILTER cuda_runtime INCLUDE REGEX "^[^$>]*cudart[^$>]*$")
  set_property(TARGET ${target} APPEND PROPERTY LINK_LIBRARIES DebugPrint::runtime ${cuda_runtime})
  get_target_property(type ${target} TYPE)
  if(type MATCHES "STATIC|OBJECT")
    foreach(library IN ITEMS DebugPrint::runtime ${cuda_runtime})
      set_property(TARGET ${target} APPEND PROPERTY INTERFACE_LINK_LIBRARIES
        "$<LINK_ONLY:${library}>")
    endforeach()
  endif()
endfunction()
