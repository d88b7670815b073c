# Records, their text and the channel's host end: all that the runtime shares with the tool and tests.
add_library(debug_print_core STATIC
  channel/arbiter.cpp
  channel/decode.cpp
  channel/forms.cpp
  channel/gather.cpp
  channel/inbox.cpp
  channel/narrow.cpp
  channel/ring_reader.cpp
  channel/unpack.cpp
  core/option_syntax.cpp
  core/options.cpp
  core/rank.cpp
  core/record.cpp
  core/reentry.cpp
  core/shared_file.cpp
  core/spelling.cpp
  core/text.cpp
  core/value_text.cpp
  core/writing.cpp
  format/banks.cpp
  format/batch_formatter.cpp
  format/flight_text.cpp
  format/formatter.cpp
  format/header.cpp
  format/heat.cpp
  format/json.cpp
  format/parallel.cpp
  format/text_limit.cpp
  format/values.cpp
  trace/contents.cpp
  trace/frame.cpp)
target_include_directories(debug_print_core PUBLIC . ${PROJECT_SOURCE_DIR}/include)
target_include_directories(debug_print_core SYSTEM PRIVATE ${DEBUG_PRINT_XXHASH_DIR})
target_link_libraries(debug_print_core PUBLIC Threads::Threads ${CMAKE_DL_LIBS})
if(fmt_VERSION VERSION_LESS 10)
  target_sources(debug_print_core PRIVATE core/fmt_library.cpp)
  target_include_directories(debug_print_core SYSTEM PUBLIC
    $<TARGET_PROPERTY:fmt::fmt,INTERFACE_INCLUDE_DIRECTORIES>)
else()
  target_link_libraries(debug_print_core PUBLIC fmt::fmt-header-only)
endif()
# Lets rounding be one instruction.
target_compile_options(debug_print_core PRIVATE -fno-math-errno)
debug_print_precompile(debug_print_core <fmt/ranges.h>)

foreach(code device_code check_code)
  set(ptx ${CMAKE_CURRENT_BINARY_DIR}/${code}.ptx)
  add_custom_command(OUTPUT ${ptx}.cpp
    COMMAND ${DEBUG_PRINT_CLANG} -x cuda --cuda-device-only --offload-arch=sm_70 -nocudainc -nocudalib
      --cuda-feature=+ptx77 --cuda-path=${CMAKE_CURRENT_BINARY_DIR}/no-toolkit
      -std=c++17 -O2 -DDEBUG_PRINT_INLINE=1 -Wall -Wextra $<$<BOOL:${DEBUG_PRINT_WERROR}>:-Werror>
      -I${CMAKE_CURRENT_SOURCE_DIR} -I${PROJECT_SOURCE_DIR}/include -MD -MF ${ptx}.d -MT ${ptx}.cpp
      -S ${CMAKE_CURRENT_SOURCE_DIR}/cuda/device/${code}.cu -o ${ptx}
    COMMAND ${CMAKE_COMMAND} -DINPUT=${ptx} -DOUTPUT=${ptx}.cpp
      -DNAME=debug_print::detail::${code}_ptx -P ${PROJECT_SOURCE_DIR}/cmake/Embed.cmake
    DEPENDS cuda/device/${code}.cu
    DEPFILE ${ptx}.d
    VERBATIM)
  list(APPEND embedded_code ${ptx}.cpp)
endforeach()

add_library(debug_print SHARED
  c_api.cpp
  cuda/attach.cpp
  cuda/driver/captures.cpp
  cuda/driver/contexts.cpp
  cuda/driver/driver.cpp
  cuda/driver/loaded_objects.cpp
  cuda/driver/loading.cpp
  cuda/driver/memory.cpp
  cuda/driver/stack.cpp
  cuda/intercept/call_table.cpp
  cuda/intercept/captures.cpp
  cuda/intercept/endings.cpp
  cuda/intercept/executables.cpp
  cuda/intercept/graph_nodes.cpp
  cuda/intercept/hooks.cpp
  cuda/intercept/interception.cpp
  cuda/intercept/launches.cpp
  cuda/intercept/look_ups.cpp
  cuda/intercept/released_wrappers.cpp
  cuda/intercept/tensor_maps.cpp
  cuda/intercept/waits.cpp
  cuda/launch/allocations.cpp
  cuda/launch/changes.cpp
  cuda/launch/checks.cpp
  cuda/launch/crumb_memory.cpp
  cuda/launch/departures.cpp
  cuda/launch/device_channel.cpp
  cuda/launch/graph_edits.cpp
  cuda/launch/kernel_names.cpp
  cuda/launch/kernels.cpp
  cuda/launch/launch.cpp
  cuda/launch/memory_questions.cpp
  cuda/launch/replays.cpp
  cuda/launch/table_reader.cpp
  cuda/launch/modules.cpp
  cuda/launch/twin.cpp
  cuda/queued_dump.cpp
  cuda/recipes.cpp
  cuda/repeated_dump.cpp
  entry_points.cpp
  jit/nvrtc_hooks.cpp
  jit/worker.cpp
  process/derived_request.cpp
  process/descriptor_fields.cpp
  process/flight_monitor.cpp
  process/history.cpp
  process/host_memory.cpp
  process/launch_book.cpp
  process/model_watches.cpp
  process/name_filter.cpp
  process/option_book.cpp
  process/output.cpp
  process/printer.cpp
  process/session.cpp
  process/site_book.cpp
  process/trigger_report.cpp
  python_calls.cpp
  torch_stream.cpp
  trace/reserved_frame.cpp
  trace/writer.cpp
  watch/heap.cpp
  watch/held_values.cpp
  watch/kept_watch.cpp
  ${embedded_code})
set_target_properties(debug_print PROPERTIES SOVERSION 1
  LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
target_include_directories(debug_print SYSTEM PRIVATE ${DEBUG_PRINT_DLPACK_DIR})
target_link_libraries(debug_print PRIVATE debug_print_core Threads::Threads ${CMAKE_DL_LIBS})
debug_print_precompile(debug_print <fmt/ranges.h>)
# Never unloaded: its thread runs on, and other libraries' calls lead into it.
target_link_options(debug_print PRIVATE LINKER:-z,nodelete LINKER:-z,defs
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)

add_library(debug_print_preload MODULE jit/preload.cpp)
target_link_libraries(debug_print_preload PRIVATE ${CMAKE_DL_LIBS})
target_compile_options(debug_print_preload PRIVATE -fno-exceptions)
target_link_options(debug_print_preload PRIVATE LINKER:--as-needed)
set_target_properties(debug_print_preload PROPERTIES
  LIBRARY_OUTPUT_DIRECTORY $<1:${PROJECT_BINARY_DIR}/lib/debug_print>)
install(TARGETS debug_print_preload LIBRARY DESTINATION lib/debug_print)
# Their stand-ins for dlsym must end in a jump to it, also in a debug build.
set_source_files_properties(jit/preload.cpp cuda/intercept/look_ups.cpp PROPERTIES
  COMPILE_OPTIONS "-O2;-foptimize-sibling-calls" SKIP_PRECOMPILE_HEADERS ON)

add_library(debug_print_wrap STATIC cuda/intercept/wrappers.cpp)
target_include_directories(debug_print_wrap PRIVATE .)
set_target_properties(debug_print_wrap PROPERTIES
  ARCHIVE_OUTPUT_DIRECTORY $<1:${PROJECT_BINARY_DIR}/lib>)
include(${PROJECT_SOURCE_DIR}/cmake/WrapFlags.cmake)

install(TARGETS debug_print debug_print_wrap LIBRARY DESTINATION lib ARCHIVE DESTINATION lib)
