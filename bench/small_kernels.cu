// A dozen small kernels with three sites each, for the time that it takes to compile them.
template <int Step> __global__ void smooth(float* out, const float* in) {
  [[debug_print]] __shared__ float tile[8][32];
  [[debug_print]] const float own = in[threadIdx.x * Step];
  tile[threadIdx.x / 32][threadIdx.x % 32] = own;
  __syncthreads();
  [[debug_print]] float near[4];
  for (unsigned i = 0; i < 4; ++i)
    near[i] = tile[(threadIdx.x / 32 + i) % 8][(threadIdx.x + Step) % 32];
  out[threadIdx.x] = own + (near[0] * near[1]) + (near[2] * near[3]);
}

template <int... Steps> void launch(float* out, const float* in) {
  (smooth<Steps><<<1, 256>>>(out, in), ...);
}

template void launch<1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12>(float*, const float*);
