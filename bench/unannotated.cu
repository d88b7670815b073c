// A small file with no annotation: the case in which looking for one weighs the most.
#include <cstdio>
#include <vector>

__global__ void scale(float* values, float factor) { values[threadIdx.x] *= factor; }

int main() {
  const std::vector<float> values(32, 1);
  float* memory = nullptr;
  cudaMalloc(&memory, values.size() * sizeof(float));
  cudaMemcpy(memory, values.data(), values.size() * sizeof(float), cudaMemcpyHostToDevice);
  scale<<<1, 32>>>(memory, 2);
  std::puts(cudaGetErrorName(cudaDeviceSynchronize()));
}
