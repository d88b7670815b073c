// CUTLASS's warp-specialised Hopper GEMM, for what --add-waits costs it.
#define NDEBUG // as it is usually built
#include "bench.h"

#include <cutlass/cutlass.h>
#include <cutlass/epilogue/collective/collective_builder.hpp>
#include <cutlass/gemm/collective/collective_builder.hpp>
#include <cutlass/gemm/device/gemm_universal_adapter.h>
#include <cutlass/gemm/kernel/gemm_universal.hpp>

#include <string_view>

using cutlass::half_t;
using row_major = cutlass::layout::RowMajor;
using tile = cute::Shape<cute::_128, cute::_256, cute::_64>;
using cluster = cute::Shape<cute::_2, cute::_1, cute::_1>;

using epilogue = cutlass::epilogue::collective::CollectiveBuilder<
    cutlass::arch::Sm90, cutlass::arch::OpClassTensorOp, tile, cluster,
    cutlass::epilogue::collective::EpilogueTileAuto, float, float, void, row_major, 8, half_t,
    row_major, 8, cutlass::epilogue::TmaWarpSpecializedCooperative>::CollectiveOp;
using mainloop = cutlass::gemm::collective::CollectiveBuilder<
    cutlass::arch::Sm90, cutlass::arch::OpClassTensorOp, half_t, row_major, 8, half_t,
    cutlass::layout::ColumnMajor, 8, float, tile, cluster, cutlass::gemm::collective::StageCount<4>,
    cutlass::gemm::KernelTmaWarpSpecializedCooperative>::CollectiveOp;
using gemm = cutlass::gemm::device::GemmUniversalAdapter<
    cutlass::gemm::kernel::GemmUniversal<cute::Shape<int, int, int, int>, mainloop, epilogue>>;

// usage: hopper SIZE
int main(int /*argc*/, char** argv) {
  const int n = std::stoi(argv[1]);
  const size_t count = static_cast<size_t>(n) * n;
  const auto* a = random_on_device<half_t>(2 * count);
  auto* c = random_on_device<half_t>(count);
  const auto stride = cute::make_stride(int64_t{n}, cute::_1{}, int64_t{0});
  const gemm::Arguments arguments{cutlass::gemm::GemmUniversalMode::kGemm,
                                  {n, n, n, 1},
                                  {a, stride, a + count, stride},
                                  {{1, 0}, nullptr, stride, c, stride}};
  gemm multiply;
  if (multiply.initialize(arguments, ramp<char>(gemm::get_workspace_size(arguments) + 1)) !=
      cutlass::Status::kSuccess)
    return 1;
  report("seconds", stream_seconds(21, [&] { multiply.run(); }));
  const std::vector<half_t> result = to_host(c, count);
  const std::string_view bytes(reinterpret_cast<const char*>(result.data()), 2 * count);
  report("fingerprint", static_cast<double>(std::hash<std::string_view>()(bytes) >> 16));
}
