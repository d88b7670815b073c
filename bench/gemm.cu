// What annotations cost a program, beside its plain build. usage: gemm MODE [SIZE|LIBRARY]
#include "bench.h"

#include <ctime>
#include <dlfcn.h>
#include <stdexcept>
#include <string_view>
#include <thread>

// One result for each thread.
template <int Tile>
__device__ __forceinline__ void multiply_tiles(float* c, const float* a, const float* b, int n) {
  [[debug_print]] __shared__ float a_tile[Tile][Tile];
  [[debug_print]] __shared__ float b_tile[Tile][Tile];
  const unsigned row = blockIdx.y * Tile + threadIdx.y;
  const unsigned column = blockIdx.x * Tile + threadIdx.x;
  [[debug_print]] float sum = 0;
  for (int k0 = 0; k0 < n; k0 += Tile) {
    a_tile[threadIdx.y][threadIdx.x] = a[row * n + k0 + threadIdx.x];
    b_tile[threadIdx.y][threadIdx.x] = b[(k0 + threadIdx.y) * n + column];
    __syncthreads();
#pragma unroll
    for (int k = 0; k < Tile; ++k)
      sum += a_tile[threadIdx.y][k] * b_tile[k][threadIdx.x];
    __syncthreads();
  }
  c[row * n + column] = sum;
}

__global__ void tiled(float* c, const float* a, const float* b, int n) {
  multiply_tiles<16>(c, a, b, n);
}

// Held to 32 registers.
__global__ void __launch_bounds__(1024, 2)
    bounded(float* c, const float* a, const float* b, int n) {
  multiply_tiles<32>(c, a, b, n);
}

// 64 results for each thread, so that registers are scarce.
__global__ void __launch_bounds__(256, 2) blocked(float* c, const float* a, const float* b, int n) {
  [[debug_print]] __shared__ float a_tile[128][16];
  [[debug_print]] __shared__ float b_tile[16][128];
  const unsigned x = threadIdx.x % 16;
  const unsigned y = threadIdx.x / 16;
  a += blockIdx.y * 128 * n;
  b += blockIdx.x * 128;
  [[debug_print]] float sums[8][8] = {};
  for (int k0 = 0; k0 < n; k0 += 16) {
#pragma unroll
    for (unsigned i = 0; i < 8; ++i) {
      a_tile[16 * i + y][x] = a[(16 * i + y) * n + k0 + x];
      b_tile[y][16 * i + x] = b[(k0 + y) * n + 16 * i + x];
    }
    __syncthreads();
#pragma unroll 4
    for (unsigned k = 0; k < 16; ++k)
#pragma unroll
      for (unsigned i = 0; i < 64; ++i)
        sums[i / 8][i % 8] += a_tile[i / 8 * 16 + y][k] * b_tile[k][i % 8 * 16 + x];
    __syncthreads();
  }
#pragma unroll
  for (unsigned i = 0; i < 64; ++i)
    c[(blockIdx.y * 128 + i / 8 * 16 + y) * n + blockIdx.x * 128 + i % 8 * 16 + x] =
        sums[i / 8][i % 8];
}

__global__ void unannotated() {}

__global__ void annotated(int value) { [[debug_print(value)]]; }

__global__ void with_parameter([[debug_print::shape(4)]] const float* values) {}

void multiply(const std::string& kernel, int n) {
  const size_t count = static_cast<size_t>(n) * n;
  const float* a = random_on_device(count);
  float* c = random_on_device(count);
  report("seconds", stream_seconds(7, [&] {
           if (kernel == "blocked")
             blocked<<<dim3(n / 128, n / 128), 256>>>(c, a, a, n);
           else if (kernel == "bounded")
             bounded<<<dim3(n / 32, n / 32), dim3(32, 32)>>>(c, a, a, n);
           else
             tiled<<<dim3(n / 16, n / 16), dim3(16, 16)>>>(c, a, a, n);
         }));
  const std::vector<float> result = to_host(c, count);
  const std::string_view bytes(reinterpret_cast<const char*>(result.data()), count * sizeof(float));
  report("fingerprint", static_cast<double>(std::hash<std::string_view>()(bytes) >> 12));
}

void launch() {
  wall_seconds([] { unannotated<<<1, 1>>>(); });
  report("first_dump", wall_seconds([] { annotated<<<1, 1>>>(1); }));
  // Few enough to fit the driver's queue, so that only the host's side is timed.
  constexpr int batch = 500;
  report("launch", median_of(201, [] {
           const auto start = std::chrono::steady_clock::now();
           for (int i = 0; i < batch; ++i)
             unannotated<<<1, 1>>>();
           const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
           must(cudaDeviceSynchronize());
           return taken.count() / batch;
         }));
  const std::clock_t before = std::clock();
  std::this_thread::sleep_for(std::chrono::seconds(1));
  report("idle", static_cast<double>(std::clock() - before) / CLOCKS_PER_SEC);
}

// From the launch until it has ended and its output is written.
void round_trip() {
  const float* values = random_on_device(4);
  report("scalar", median_of(501, [] { return wall_seconds([] { annotated<<<1, 1>>>(1); }); }));
  report("parameter",
         median_of(501, [&] { return wall_seconds([&] { with_parameter<<<1, 1>>>(values); }); }));
}

// Two processes differ by more than the two builds of empty_kernel.cu do, so these take turns in one.
void round_trips_in_turn(const std::string& library) {
  const std::string builds[] = {"", ".plain"};
  std::vector<double> samples[2];
  for (int turn = 0; turn < 2 * 51; ++turn) {
    void* const loaded = dlopen((library + builds[turn % 2]).c_str(), RTLD_NOW);
    if (loaded == nullptr)
      throw std::runtime_error(dlerror());
    const auto launch = reinterpret_cast<void (*)()>(dlsym(loaded, "launch_annotated"));
    samples[turn % 2].push_back(median_of(101, [&] { return wall_seconds(launch); }));
  }
  report("annotated", median(samples[0]));
  report("plain", median(samples[1]));
}

int main(int /*argc*/, char** argv) {
  const std::string mode = argv[1];
  if (mode == "launch")
    launch();
  else if (mode == "round_trip")
    round_trip();
  else if (mode == "in_turn")
    round_trips_in_turn(argv[2]);
  else
    multiply(mode, std::stoi(argv[2]));
}
