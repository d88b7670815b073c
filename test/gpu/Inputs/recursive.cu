// NOLINTBEGIN(misc-no-recursion)
__device__ int step_there(int depth);

__device__ int bottom([[debug_print]] int depth) { return depth; }

__device__ int shown_descent([[debug_print]] int depth) {
  return depth == 0 ? 0 : 1 - shown_descent(depth - 1) * depth % 7;
}

__device__ int plain_descent(int depth) {
  return depth == 0 ? 0 : 1 - plain_descent(depth - 1) * depth % 7;
}

__device__ int step_back([[debug_print]] int depth) {
  return depth == 0 ? 0 : step_there(depth - 1) + 1;
}
// NOLINTEND(misc-no-recursion)
