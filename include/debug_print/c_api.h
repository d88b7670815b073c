/* The host-side dump as a C function, for other languages. Its signature never changes. */
#ifndef DEBUG_PRINT_C_API_H
#define DEBUG_PRINT_C_API_H

#ifdef __cplusplus
extern "C" {
#endif

/* For `stream`: order the dump as an annotation with no debug_print::stream is ordered. */
#define DEBUG_PRINT_NO_STREAM ((void*)-1)

/* Dumps `tensor`, which points to a DLTensor, under `name`. Device memory is dumped by work queued
   on `stream`, a cudaStream_t, and becomes part of the graph if that stream is being captured.
   `tensor` and `name` need not outlive the call. Trouble is reported on stderr. */
__attribute__((visibility("default"))) void debug_print_tensor(const void* tensor, const char* name,
                                                               void* stream);

#ifdef __cplusplus
}
#endif

#endif
