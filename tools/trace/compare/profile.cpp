#include "trace/compare/profile.h"

#include <algorithm>
#include <cmath>

namespace debug_print::tools {

stretch_tally::bin& stretch_tally::bin_of(int octave) {
  if (bins_.empty())
    lowest_ = octave;
  if (octave < lowest_) {
    bins_.insert(bins_.begin(), static_cast<size_t>(lowest_ - octave), {});
    lowest_ = octave;
  }
  const auto index = static_cast<size_t>(octave - lowest_);
  if (index >= bins_.size())
    bins_.resize(index + 1);
  return bins_[index];
}

void stretch_tally::merge(const stretch_tally& other) {
  count_ += other.count_;
  for (int octave = other.lowest_; const bin& more : other.bins_) {
    bin& b = bin_of(octave++);
    b = {b.count + more.count, b.squared_errors + more.squared_errors, b.gains + more.gains,
         b.offsets + more.offsets, std::max(b.worst, more.worst)};
  }
}

void stretch_tally::add_for_worst(std::span<const int> octaves, const float* squared_errors) {
  u64 added = 0;
  for (size_t i = 0; i < octaves.size(); ++i) {
    if (octaves[i] == no_octave)
      continue;
    const auto index = static_cast<size_t>(octaves[i] - lowest_);
    bin& b = index < bins_.size() ? bins_[index] : bin_of(octaves[i]);
    ++added;
    ++b.count;
    if (squared_errors[i] > b.worst)
      b.worst = squared_errors[i];
  }
  count_ += added;
}

void stretch_tally::add(int octave_of_size, float squared_error, float gain, float offset) {
  const auto index = static_cast<size_t>(octave_of_size - lowest_);
  bin& b = index < bins_.size() ? bins_[index] : bin_of(octave_of_size);
  ++count_;
  ++b.count;
  b.squared_errors += squared_error;
  b.gains += gain;
  b.offsets += offset;
  b.worst = std::max(b.worst, squared_error);
}

std::optional<int> stretch_tally::median_octave() const {
  u64 seen = 0;
  for (size_t i = 0; i < bins_.size(); ++i) {
    seen += bins_[i].count;
    if (2 * seen > count_)
      return lowest_ + static_cast<int>(i);
  }
  return std::nullopt;
}

template <class Visit> void stretch_tally::for_each_bin(const Visit& visit) const {
  int above_typical = lowest_ - median_octave().value_or(0);
  for (const bin& b : bins_)
    visit(b, std::ldexp(1.0, std::min(above_typical++, 0)));
}

float stretch_tally::worst() const {
  double worst = 0;
  for_each_bin([&](const bin& b, double factor) { worst = std::max(worst, b.worst * factor); });
  return static_cast<float>(std::sqrt(worst));
}

float stretch_tally::root_mean_square() const {
  double sum = 0;
  for_each_bin([&](const bin& b, double factor) { sum += b.squared_errors * factor; });
  return static_cast<float>(std::sqrt(sum / static_cast<double>(std::max<u64>(count_, 1))));
}

float stretch_tally::mean_drift() const {
  double gains = 0;
  double offsets = 0;
  for_each_bin([&](const bin& b, double factor) {
    gains += b.gains * factor;
    offsets += b.offsets * std::sqrt(factor);
  });
  return static_cast<float>(std::max(std::abs(gains), std::abs(offsets)) /
                            static_cast<double>(std::max<u64>(count_, 1)));
}

error_profile profile_of(const stretch_tally& rows, const stretch_tally& columns, u64 row_count) {
  const float typical = rows.root_mean_square();
  // A row's noise may all have one sign, as when the row is divided by a noisy norm.
  const float by_chance = 2 * typical / std::sqrt(static_cast<float>(row_count));
  return {{typical, rows.worst(), columns.worst(), std::max(rows.mean_drift() - by_chance, 0.0F)},
          rows.median_octave()};
}

} // namespace debug_print::tools
