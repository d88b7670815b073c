// CUTLASS's warp-specialised Hopper GEMM (TMA, wgmma, setmaxnreg), built by nvcc. The command line
// adds the sites of cutlass_hopper.sites to the library's headers.
// REQUIRES: cutlass, hopper, nvcc, slow
// REDEFINE: %{sm} = 90a
// DEFINE: %{flags} = -isystem %cutlass --expt-relaxed-constexpr -DNDEBUG -L%cuda_lib/stubs -lcuda
// RUN: env DEBUG_PRINT_ADD=@%S/cutlass_hopper.sites %cuda %{flags} %s -o %t 2> %t.log
// RUN: FileCheck %s --allow-empty < %t.log
// RUN: %plain_cuda %{flags} %s -o %t.plain
// RUN: %same_code %t %t.plain
// GPU: %python %source/test/support/compare_dumps.py %t %t.plain memcheck
// CHECK-NOT: {{C75[0-9][0-9]|adds no site}}
#include "example.h"

#include <cutlass/cutlass.h>
#include <cutlass/epilogue/collective/collective_builder.hpp>
#include <cutlass/gemm/collective/collective_builder.hpp>
#include <cutlass/gemm/device/gemm_universal_adapter.h>
#include <cutlass/gemm/kernel/gemm_universal.hpp>

using cutlass::half_t;
using row_major = cutlass::layout::RowMajor;
using tile = cute::Shape<cute::_128, cute::_128, cute::_64>;
using cluster = cute::Shape<cute::_1, cute::_1, cute::_1>;

using epilogue = cutlass::epilogue::collective::CollectiveBuilder<
    cutlass::arch::Sm90, cutlass::arch::OpClassTensorOp, tile, cluster,
    cutlass::epilogue::collective::EpilogueTileAuto, float, float, void, row_major, 4, float,
    row_major, 4, cutlass::epilogue::TmaWarpSpecializedCooperative>::CollectiveOp;
using mainloop = cutlass::gemm::collective::CollectiveBuilder<
    cutlass::arch::Sm90, cutlass::arch::OpClassTensorOp, half_t, row_major, 8, half_t,
    cutlass::layout::ColumnMajor, 8, float, tile, cluster, cutlass::gemm::collective::StageCount<3>,
    cutlass::gemm::KernelTmaWarpSpecializedCooperative>::CollectiveOp;
using gemm = cutlass::gemm::device::GemmUniversalAdapter<
    cutlass::gemm::kernel::GemmUniversal<cute::Shape<int, int, int, int>, mainloop, epilogue>>;

int main() {
  constexpr int n = 256;
  constexpr size_t count = size_t{n} * n;
  const std::vector<half_t> a = random_values<half_t>(count, 1);
  const std::vector<half_t> b = random_values<half_t>(count, 2);
  float* c = ramp<float>(count);
  const auto stride = cute::make_stride(int64_t{n}, cute::_1{}, int64_t{0});
  const gemm::Arguments arguments{cutlass::gemm::GemmUniversalMode::kGemm,
                                  {n, n, n, 1},
                                  {to_device(a), stride, to_device(b), stride},
                                  {{1, 0}, nullptr, stride, c, stride}};
  if (gemm()(arguments, ramp<char>(gemm::get_workspace_size(arguments) + 1)) !=
      cutlass::Status::kSuccess)
    return 1;
  finish("gemm");
  const std::vector<float> result = to_host(c, count);
  print_fingerprint(result);

  const auto product = [&](int row, int column) {
    double sum = 0;
    for (int k = 0; k < n; ++k)
      sum += double{float{a[row * n + k]}} * float{b[column * n + k]};
    return sum;
  };
  for (int i = 0; i < n * n; ++i)
    if (std::abs(result[i] - product(i / n, i % n)) > 1e-3)
      return 1;
  for (int step = 0; step < n / 64; ++step) {
    reference("write_stage", 1, 1, [&](int, int) { return step % 3; });
    reference("a_tile", 128, 64, [&](int i, int k) { return float{a[i * n + step * 64 + k]}; });
  }
  reference("accum", 128, 128, product);
}
