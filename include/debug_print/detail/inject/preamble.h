// The launcher has GCC include this file, and read the translation unit's preamble in its place.
#ifdef __cplusplus
#error                                                                                             \
    "debug_print could not show this compiler its instrumented sources; use a dynamically linked GCC"
#endif
