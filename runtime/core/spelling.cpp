#include "core/spelling.h"

#include <algorithm>
#include <cctype>
#include <numeric>
#include <set>

namespace debug_print::runtime {
namespace {

constexpr size_t max_suggestions = 3;
constexpr size_t longest_compared = 256;

std::string lowered(std::string_view word) {
  std::string result(word.substr(0, longest_compared));
  for (char& c : result)
    c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return result;
}

// From `a` to each prefix of `b`, in insertions, deletions, changes and swaps of neighbours.
std::vector<size_t> edits_to_prefixes(std::string_view a, std::string_view b) {
  std::vector<size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  std::vector<size_t> above = row;
  std::vector<size_t> two_above = row;
  for (size_t i = 1; i <= a.size(); ++i) {
    two_above.swap(above);
    above.swap(row);
    row[0] = i;
    for (size_t j = 1; j <= b.size(); ++j) {
      row[j] = std::min({above[j] + 1, row[j - 1] + 1, above[j - 1] + (a[i - 1] != b[j - 1])});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
        row[j] = std::min(row[j], two_above[j - 2] + 1);
    }
  }
  return row;
}

} // namespace

std::string did_you_mean(std::string_view typed, const std::vector<std::string>& known) {
  std::string word = lowered(typed);
  const bool is_prefix = word.ends_with('*');
  std::erase(word, '*');
  const size_t most_edits = (word.size() + 1) / 4;
  std::set<std::pair<size_t, std::string_view>> near;
  for (const std::string& name : known) {
    const std::string other = lowered(name);
    const std::vector<size_t> edits = edits_to_prefixes(word, other);
    const size_t distance = is_prefix ? std::ranges::min(edits) : edits.back();
    const bool overlaps = (word.size() >= 2 && other.find(word) != std::string::npos) ||
                          (other.size() >= 3 && word.find(other) != std::string::npos);
    if (distance <= most_edits || overlaps)
      near.emplace(distance, name);
  }
  // Those that are far behind the best would only distract.
  std::vector<std::string_view> best;
  for (const auto& [distance, name] : near)
    if (best.size() < max_suggestions && distance <= (2 * near.begin()->first) + 1)
      best.push_back(name);
  std::string hint;
  for (size_t i = 0; i < best.size(); ++i) {
    hint += i == 0 ? "; did you mean '" : (i + 1 == best.size() ? " or '" : ", '");
    hint.append(best[i]).append(i + 1 == best.size() ? "'?" : "'");
  }
  return hint;
}

} // namespace debug_print::runtime
