extern "C" __global__ void twice([[debug_print::shape(4)]] float* x) {
  [[debug_print]] __shared__ float tile[4];
  tile[threadIdx.x] = x[threadIdx.x] + 10;
  __syncthreads();
  [[debug_print(tile[0] + tile[3])]];
  x[threadIdx.x] *= 2;
}
