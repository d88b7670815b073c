__device__ int twice([[debug_print]] int value) { return 2 * value; }
