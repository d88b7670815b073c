// What happens around each intercepted call. calls.h says which calls a handler serves.
#ifndef DEBUG_PRINT_CUDA_INTERCEPT_HANDLERS_H
#define DEBUG_PRINT_CUDA_INTERCEPT_HANDLERS_H

#include "cuda/intercept/interception.h"

namespace debug_print::runtime::cuda {

// launches.cpp
void launch_kernel(intercepted_call& call, const void* kernel, dimensions grid, dimensions block,
                   void** arguments, size_t shared_bytes, stream_handle stream);
void launch_from_stub(intercepted_call& call, const void* kernel, dimensions grid, dimensions block,
                      void** arguments, size_t shared_bytes, stream_handle stream);
void launch_cooperative_kernel(intercepted_call& call, const void* kernel, dimensions grid,
                               dimensions block, void** arguments, size_t shared_bytes,
                               stream_handle stream);
void launch_extended(intercepted_call& call, const runtime_extended_launch* config,
                     const void* kernel, void** arguments);
void launch_function(intercepted_call& call, function_handle kernel, unsigned grid_x,
                     unsigned grid_y, unsigned grid_z, unsigned block_x, unsigned block_y,
                     unsigned block_z, unsigned shared_bytes, stream_handle stream,
                     void** arguments, void** extra);
void launch_cooperative_function(intercepted_call& call, function_handle kernel, unsigned grid_x,
                                 unsigned grid_y, unsigned grid_z, unsigned block_x,
                                 unsigned block_y, unsigned block_z, unsigned shared_bytes,
                                 stream_handle stream, void** arguments);
void launch_function_extended(intercepted_call& call, const driver_extended_launch* config,
                              function_handle kernel, void** arguments, void** extra);
void launch_by_deprecated_call(intercepted_call& call, function_handle kernel);
void launch_on_several_devices(intercepted_call& call, launch_on_one_device* launches,
                               unsigned count);
void expose_kernel(intercepted_call& call, void** kernel);
void expose_function(intercepted_call& call, function_handle* function);
void preload_kernel(intercepted_call& call, void* attributes, const void* kernel);
void expose_kernel_of_stub(intercepted_call& call, void** kernel, const void* stub);

// graph_nodes.cpp
void add_node(intercepted_call& call, void** node);
void list_nodes(intercepted_call& call, graph_handle graph, void** nodes, const size_t* count);
void forget_listed_nodes(graph_handle graph);
template <class Parameters>
void read_node(typed_call<void*, Parameters*>& call, void* node, Parameters* parameters);
template <class Parameters>
void edit_node(typed_call<void*, Parameters*>& call, void* node, Parameters* parameters);
template <class Parameters>
void edit_instantiated_node(typed_call<void*, void*, Parameters*>& call, void* executable,
                            void* node, Parameters* parameters);
void set_node_attribute(typed_call<void*, int, const void*>& call, void* node, int attribute,
                        const void* value);
void enable_node(typed_call<void*, void*, unsigned>& call, void* executable, void* node,
                 unsigned is_enabled);

// executables.cpp
void instantiate_graph(intercepted_call& call, void** executable, graph_handle graph);
void launch_graph(intercepted_call& call, void* executable);
void update_executable(intercepted_call& call, void* executable);
void destroy_executable(intercepted_call& call, void* executable);
void destroy_graph(intercepted_call& call, graph_handle graph);
void destroy_node(intercepted_call& call, void* node);

// captures.cpp
void begin_capture(intercepted_call& call, stream_handle stream);
void end_capture(intercepted_call& call, stream_handle stream);
void destroy_stream(intercepted_call& call, stream_handle stream);
void wait_for_event(intercepted_call& call, stream_handle stream);

// endings.cpp
void unload(intercepted_call& call);
void unmap(intercepted_call& call);
void reset_current_device(intercepted_call& call);
void reset_device(intercepted_call& call, int device);
void release_device(intercepted_call& call, int device);
void destroy_green_context(intercepted_call& call, void* green);
void destroy_context(intercepted_call& call, context_handle context);
void detach_context(intercepted_call& call, context_handle context);

// look_ups.cpp
void look_up(intercepted_call& call, const char* name, void** function);

// tensor_maps.cpp
void encode_tiled(intercepted_call& call, void* map, int type, unsigned rank, void* address,
                  const std::uint64_t* extents, const std::uint64_t* strides, const unsigned* box,
                  const unsigned* steps, int interleave, int swizzle, int promotion, int fill);
void encode_im2col(intercepted_call& call, void* map, int type, unsigned rank, void* address,
                   const std::uint64_t* extents, const std::uint64_t* strides, const int* lower,
                   const int* upper, unsigned channels, unsigned pixels, const unsigned* steps,
                   int interleave, int swizzle, int promotion, int fill);
void encode_wide_im2col(intercepted_call& call, void* map, int type, unsigned rank, void* address,
                        const std::uint64_t* extents, const std::uint64_t* strides, int lower,
                        int upper, unsigned channels, unsigned pixels, const unsigned* steps,
                        int interleave, int mode, int swizzle, int promotion, int fill);
void replace_address(intercepted_call& call, void* map, void* address);

// waits.cpp
void wait(intercepted_call& call);

template <> inline constexpr bool serves_dormant<launch_kernel> = true;
template <> inline constexpr bool serves_dormant<launch_cooperative_kernel> = true;
template <> inline constexpr bool serves_dormant<launch_extended> = true;
template <> inline constexpr bool serves_dormant<launch_function> = true;
template <> inline constexpr bool serves_dormant<launch_cooperative_function> = true;
template <> inline constexpr bool serves_dormant<launch_function_extended> = true;
template <> inline constexpr bool serves_dormant<expose_kernel> = true;
template <> inline constexpr bool serves_dormant<expose_function> = true;
template <> inline constexpr bool serves_dormant<unload> = true;
template <> inline constexpr bool serves_dormant<look_up> = true;

} // namespace debug_print::runtime::cuda

#endif
