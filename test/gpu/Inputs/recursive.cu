// NOLINTBEGIN(misc-no-recursion)
__device__ int bottom([[debug_print]] int depth) { return depth; }

#ifdef NO_SITE_IN_RECURSION
__device__ int shown_descent(int depth) {
#else
__device__ int shown_descent([[debug_print]] int depth) {
#endif
  return depth == 0 ? 0 : 1 - shown_descent(depth - 1) * depth % 7;
}

__device__ int plain_descent(int depth) {
  return depth == 0 ? 0 : 1 - plain_descent(depth - 1) * depth % 7;
}

#ifdef WHOLE_PROGRAM
extern "C" __global__ void loaded(int* number) {
  [[debug_print]] const int ballast[200] = {*number};
  *number = plain_descent(ballast[0]);
  [[debug_print("depth", 0)]];
}
#else
__device__ int step_there(int depth);

// Its arguments do not fit the registers.
__device__ float wide_descent(float4 a, float4 b, float4 c, float4 d, [[debug_print]] int depth) {
  return depth == 0 ? a.x : 1 - wide_descent(b, c, d, a, depth - 1) * a.y;
}

__device__ int step_back([[debug_print]] int depth) {
  return depth == 0 ? 0 : step_there(depth - 1) + 1;
}
#endif
// NOLINTEND(misc-no-recursion)
