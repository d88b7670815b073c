// Thousands of launches with seeded mixes of sites, threads and grids. It prints each launch's mix,
// from which Inputs/soak.py knows every record that must follow. usage: soak SEED LAUNCHES
// RUN: %cuda %s -o %t
// GPU: %python %S/Inputs/soak.py %t
#include "gpu_test.h"

#include <chrono>
#include <debug_print/debug_print.h>
#include <random>
#include <string>

// The threads that come to the sites are those from `first_thread` on by `thread_step`, in the blocks
// from `first_block` on.
struct mix {
  unsigned launch;
  unsigned sites; // a bit for each
  unsigned first_block;
  unsigned first_thread;
  unsigned thread_step;
  unsigned passes;
  unsigned columns;
};

struct countdown {
  unsigned from;
};

template <> struct debug_print::tensor_traits<countdown> {
  __device__ static auto view(const countdown& numbers) {
    return indexed<unsigned>(dims<1>(7), [from = numbers.from](const dims<1>& index) {
      return from - static_cast<unsigned>(index[0]);
    });
  }
};

// As a CuTe tile would be, which takes far longer to compile.
struct swizzled_tile {
  const unsigned* base;
};

template <> struct debug_print::tensor_traits<swizzled_tile> {
  static constexpr storage kept = storage::elsewhere;
  static constexpr index_t on_chip_elements = 9 * 31;
  __device__ static auto view(const swizzled_tile& tile) {
    const auto read = [&tile](const dims<2>& i) { return tile.base[(i[0] * 33) + (i[1] ^ i[0])]; };
    return indexed<unsigned>(dims<2>(9, 31), read).at(tile.base);
  }
};

__device__ __forceinline__ void visit_sites(const mix& m, const unsigned* table) {
  if (blockIdx.x < m.first_block)
    return;
  // Some blocks and warps are late, so that better candidates follow worse ones.
  if ((blockIdx.x + (threadIdx.x / 32) + m.launch) % 5 == 0)
    __nanosleep(m.launch % 7 * 3000);
  const bool comes =
      threadIdx.x >= m.first_thread && (threadIdx.x - m.first_thread) % m.thread_step == 0;
  for (unsigned pass = 0; pass < m.passes; ++pass) {
    const unsigned of_block = (((m.launch * 512) + blockIdx.x) * 4 + pass) * 1024;
    const unsigned own = of_block + threadIdx.x;
    if ((m.sites & 1) != 0) {
      [[debug_print::at(sync)]] __shared__ unsigned tile[9][33];
      for (unsigned i = threadIdx.x; i < 9 * 33; i += blockDim.x)
        tile[i / 33][i % 33] = of_block + i;
      __syncthreads();
      if (comes)
        [[debug_print("swizzled", swizzled_tile{&tile[0][0]})]];
      asm volatile("barrier.sync 1;" : : : "memory");
    }
    if (!comes)
      continue;
    const unsigned row[5] = {own, own + 1, own + 2, own + 3, own + 4};
    if ((m.sites & 2) != 0)
      [[debug_print("scalar", own)]];
    if ((m.sites & 4) != 0)
      [[debug_print(row)]];
    if ((m.sites & 8) != 0)
      [[debug_print::gather(warp), debug_print("warp", own)]];
    if ((m.sites & 16) != 0)
      [[debug_print::gather(block), debug_print("block", own)]];
    if ((m.sites & 32) != 0)
      [[debug_print::when(blockIdx.x % 64 == 3 && threadIdx.x % 128 < 3),
        debug_print("when", own)]];
    if ((m.sites & 64) != 0)
      [[debug_print::shape(3, m.columns), debug_print::stride(m.columns + pass, 1),
        debug_print("window", table + own % 61)]];
    if ((m.sites & 128) != 0)
      [[debug_print("countdown", countdown{own + 6})]];
  }
}

__global__ void without_parameters(mix m, const unsigned* table) { visit_sites(m, table); }

__global__ void with_parameters(mix m, [[debug_print::shape(m.columns)]] const unsigned* table,
                                [[debug_print::shape(2, 2)]] unsigned* marks) {
  if (blockIdx.x == 0 && threadIdx.x == 0)
    marks[3] = m.launch + 1;
  visit_sites(m, table);
}

void wait_briefly_for(cudaStream_t stream, unsigned launch) {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(30);
  while (cudaStreamQuery(stream) == cudaErrorNotReady)
    if (std::chrono::steady_clock::now() > deadline) {
      std::fprintf(stderr, "launch %u hangs\n", launch);
      std::_Exit(1);
    }
  must(cudaStreamSynchronize(stream));
}

int main(int /*argc*/, char** argv) {
  std::mt19937 random(std::stoul(argv[1]));
  const unsigned launches = std::stoul(argv[2]);
  const auto one_of = [&](std::initializer_list<unsigned> choices) {
    return choices.begin()[random() % choices.size()];
  };
  const unsigned* table = ramp<unsigned>(4096);
  unsigned* marks = to_device(std::vector<unsigned>(size_t{4} * launches));
  cudaStream_t streams[3];
  for (cudaStream_t& stream : streams)
    must(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  must(cudaDeviceSynchronize());

  for (unsigned launch = 0; launch < launches; ++launch) {
    const unsigned blocks = one_of({1, 2, 7, 132, 200, 500});
    const unsigned threads = one_of({1, 20, 32, 100, 256, 384, 1024});
    const mix m{launch,
                static_cast<unsigned>(random() % 256),
                one_of({0, 0, 1, 3}) % blocks,
                one_of({0, 0, 5, 128}) % threads,
                one_of({1, 1, 2, 33}),
                one_of({1, 2, 3}),
                one_of({1, 8, 45, 700})};
    const unsigned has_parameters = one_of({0, 1});
    std::fprintf(stderr, "mix %u %u %u %u %u %u %u %u %u %u\n", m.launch, m.sites, m.first_block,
                 m.first_thread, m.thread_step, m.passes, m.columns, blocks, threads,
                 has_parameters);
    // Up to three launches run at once.
    cudaStream_t stream = streams[launch % 3];
    wait_briefly_for(stream, launch - 3);
    if (has_parameters != 0)
      with_parameters<<<blocks, threads, 0, stream>>>(m, table, marks + (size_t{4} * launch));
    else
      without_parameters<<<blocks, threads, 0, stream>>>(m, table);
    must(cudaGetLastError());
  }
  for (cudaStream_t stream : streams)
    wait_briefly_for(stream, launches);
}
