extern "C" __global__ void add([[debug_print::shape(1), debug_print::at(exit)]] int* sum,
                               int term) {
  atomicAdd(sum, term);
}
