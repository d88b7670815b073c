// Built several times, with another ENTRY each time.
#ifndef ENTRY
#define ENTRY entry
#endif
#define PASTE(a, b) a##b
#define KERNEL_OF(name) PASTE(name, _kernel)

__global__ void KERNEL_OF(ENTRY)([[debug_print]] int turn) {}

extern "C" void ENTRY(int turn) { KERNEL_OF(ENTRY)<<<1, 1>>>(turn); }
