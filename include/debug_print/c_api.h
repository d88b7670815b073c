/* The host-side dump and the options as C functions, for other languages. Their signatures never
   change. */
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

/* Sets a run-time option, such as "DEBUG_PRINT_NAME", for what the program does from now on. A null
   `value` returns to the environment's. It first waits for the GPU's work, if any has dumped.
   Returns null, or else why nothing was changed; that text lasts until the thread's next call. */
__attribute__((visibility("default"))) const char* debug_print_set_option(const char* variable,
                                                                          const char* value);

/* Later records carry this step, on which DEBUG_PRINT_STEP filters. A negative one, or one past
   4294967294, stands for no step. */
__attribute__((visibility("default"))) void debug_print_step(long long step);

#ifdef __cplusplus
}
#endif

#endif
