#include "cuda/launch/twin.h"

#include "cuda/launch/modules.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

namespace debug_print::runtime::cuda {

bool launch_config::sets(int attribute) const {
  return std::ranges::any_of(attributes, [&](const launch_attribute& given) {
    return given.id == attribute && given.value[0] != 0;
  });
}

std::string prepare_twin(function_handle plain, function_handle twin, const launch_config& config,
                         u64 block_threads) {
  const auto has_too_little_shared = [&](function_handle function) {
    return config.shared_bytes != 0 &&
           std::cmp_greater(config.shared_bytes,
                            attribute_of(function, cu::max_dynamic_shared_bytes));
  };
  if (has_too_little_shared(plain))
    return "it has not been allowed that much shared memory";
  // The twin keeps any static shared memory that only a dump reads, and so may have less to give.
  if (has_too_little_shared(twin) &&
      api().cuFuncSetAttribute(twin, cu::max_dynamic_shared_bytes,
                               static_cast<int>(config.shared_bytes)) != cu::success)
    return "the shared memory that only its dumps read does not fit";
  const bool has_clusters = !config.attributes.empty() ||
                            attribute_of(plain, cu::cluster_width) != 0 ||
                            attribute_of(twin, cu::cluster_width) != 0;
  for (const int attribute :
       std::span(cu::copied_attributes).first(has_clusters ? cu::copied_attributes.size() : 1))
    if (const int wanted = attribute_of(plain, attribute);
        wanted != attribute_of(twin, attribute) &&
        api().cuFuncSetAttribute(twin, attribute, wanted) != cu::success)
      return fmt::format("its function attribute {} cannot be copied", attribute);
  if (std::cmp_greater(block_threads, std::min(attribute_of(twin, cu::max_threads_per_block),
                                               attribute_of(plain, cu::max_threads_per_block))))
    return fmt::format("its sites take {} registers, which are too many for {} threads a block",
                       attribute_of(twin, cu::register_count), block_threads);
  if (!config.is_cooperative)
    return "";
  int resident = 0;
  int device = 0;
  int multiprocessors = 0;
  api().cuOccupancyMaxActiveBlocksPerMultiprocessor(
      &resident, twin, static_cast<int>(block_threads), config.shared_bytes);
  api().cuCtxGetDevice(&device);
  api().cuDeviceGetAttribute(&multiprocessors, cu::multiprocessor_count, device);
  if (std::cmp_less(resident * multiprocessors,
                    u64{config.grid[0]} * config.grid[1] * config.grid[2]))
    return "with its sites, not all blocks of its cooperative launch fit the device at once";
  return "";
}

int launch_twin(function_handle twin, const launch_config& config, bool starts_early) {
  std::span<const launch_attribute> attributes = config.attributes;
  const launch_attribute own{
      starts_early ? cu::launch_programmatic_serialization : cu::launch_cooperative, {1}};
  if ((config.is_cooperative || starts_early) && attributes.empty())
    attributes = {&own, 1};
  const driver_extended_launch launch{
      config.grid,   config.block,      static_cast<unsigned>(config.shared_bytes),
      config.stream, attributes.data(), static_cast<unsigned>(attributes.size())};
  return api().cuLaunchKernelEx(&launch, twin, config.arguments, config.extra);
}

function_handle plain_form_of(function_handle twin) {
  const char* name = "";
  module_handle module = nullptr;
  function_handle plain = nullptr;
  if (twin != nullptr && api().cuFuncGetName(&name, twin) == cu::success &&
      std::string_view(name).ends_with(symbols::twin) &&
      api().cuFuncGetModule(&module, twin) == cu::success)
    api().cuModuleGetFunction(
        &plain, origin_of(module),
        std::string(name, std::strlen(name) - std::strlen(symbols::twin)).c_str());
  return plain;
}

} // namespace debug_print::runtime::cuda
