void work(int count);

__global__ void fill(int base) {
  [[debug_print, debug_print::at(init)]] const int on_device[2] = {base, base + 1};
}

// Runs with no GPU too: the launch then fails.
int main() {
  work(3);
  [[debug_print]] const int on_host[2] = {5, 6};
  fill<<<1, 1>>>(7);
  cudaDeviceSynchronize();
}
