#include "trace/pair/renames.h"

#include "core/text.h"

#include <algorithm>

namespace debug_print::tools {
namespace {

constexpr size_t max_names = 20000;

using stretch = std::vector<const name_list::entry*>;

// By the shared name that they follow.
std::map<std::string_view, stretch> unshared(const name_list& own, const name_list& other) {
  std::map<std::string_view, stretch> stretches;
  std::string_view shared;
  for (const name_list::entry& e : own.entries()) {
    if (other.contains(e.name))
      shared = e.name;
    else
      stretches[shared].push_back(&e);
  }
  return stretches;
}

} // namespace

renames::renames(const arguments& rules) {
  for (const std::string_view rule : rules) {
    if (equal_ignoring_case(trim(rule), "auto")) {
      accepts_guesses_ = true;
      continue;
    }
    const std::string_view old_name = trim(rule.substr(0, rule.find('=')));
    const std::string_view new_name = trim(rule.substr(rule.find('=') + 1));
    const auto stars = std::ranges::count(old_name, '*');
    if (std::ranges::count(rule, '=') != 1 || old_name.empty() || new_name.empty() || stars > 1 ||
        std::ranges::count(new_name, '*') > stars)
      refuse(fmt::format("--rename={} is not valid; it takes OLD=NEW, with at most one * in each, "
                         "or auto",
                         rule));
    rules_.emplace_back(old_name, new_name);
  }
}

std::string renames::applied_to(std::string_view name) const {
  for (const auto& [old_name, new_name] : rules_) {
    if (old_name == name)
      return new_name;
    const size_t star = old_name.find('*');
    if (star == std::string::npos || name.size() + 1 < old_name.size() ||
        !name.starts_with(old_name.substr(0, star)) || !name.ends_with(old_name.substr(star + 1)))
      continue;
    std::string result = new_name;
    if (const size_t at = result.find('*'); at != std::string::npos)
      result.replace(at, 1, name.substr(star, name.size() + 1 - old_name.size()));
    return result;
  }
  return std::string(name);
}

void name_list::add(const std::string& name, u64 elements) {
  if (entries_.size() > max_names)
    return;
  const auto [found, is_new] = places_.try_emplace(name, entries_.size());
  if (is_new)
    entries_.push_back({name, elements, 0});
  ++entries_[found->second].records;
}

std::span<const name_list::entry> name_list::entries() const {
  return std::span(entries_).first(entries_.size() > max_names ? 0 : entries_.size());
}

rename_guesses guess_renames(const name_list& a, const name_list& b) {
  const auto size_of = [](const name_list::entry* e) { return std::pair(e->elements, e->records); };
  const auto in_b = unshared(b, a);
  rename_guesses guesses;
  for (const auto& [shared, ours] : unshared(a, b)) {
    const auto found = in_b.find(shared);
    if (found == in_b.end())
      continue;
    const stretch& theirs = found->second;
    if (!std::ranges::equal(ours, theirs, {}, size_of, size_of)) {
      guesses.ambiguous.emplace_back(ours.front()->name, theirs.front()->name);
      continue;
    }
    for (size_t i = 0; i < ours.size(); ++i)
      guesses.certain.emplace_back(ours[i]->name, theirs[i]->name);
  }
  return guesses;
}

} // namespace debug_print::tools
