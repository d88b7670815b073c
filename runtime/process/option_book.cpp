#include "process/option_book.h"

#include "core/rank.h"

#include <fmt/format.h>
#include <unistd.h>

namespace debug_print::runtime {

option_book::option_book(const option_values& initial)
    : known_{{{}, initial}}, rank_(static_cast<u64>(launcher_rank().value_or(0))),
      current_(&*known_.begin()) {
  for (const char* const* entry = environ; *entry != nullptr; ++entry)
    if (std::string_view(*entry).starts_with("DEBUG_PRINT"))
      environment_.emplace_back(*entry);
  update_state();
}

std::optional<u32> option_book::step() const {
  const i64 step = step_;
  return step < 0 ? std::nullopt : std::optional(static_cast<u32>(step));
}

activity option_book::state_at(std::optional<u32> step) const {
  const option_values& options = current();
  if (!options.enabled || !options.ranks.passes(rank_))
    return activity::disabled;
  return options.wants_step(step) ? activity::dumping : activity::between_steps;
}

const option_book::choice& option_book::after(const option_changes& changes) {
  std::map<std::string, std::string> overrides = current_.load()->first;
  for (const auto& [variable, value] : changes)
    if (value)
      overrides[variable] = *value;
    else
      overrides.erase(variable);
  if (const auto found = known_.find(overrides); found != known_.end())
    return *found;

  std::vector<const char*> entries;
  for (const std::string& entry : environment_)
    if (!overrides.contains(entry.substr(0, entry.find('='))))
      entries.push_back(entry.c_str());
  entries.push_back(nullptr);
  std::vector<std::string> already_said;
  option_values options = read_options(entries.data(), already_said);
  for (const auto& [variable, value] : overrides)
    set_option(options, variable, value);
  return *known_.emplace(std::move(overrides), std::move(options)).first;
}

void option_book::choose(const choice& chosen) {
  current_ = &chosen;
  update_state();
}

void option_book::set_step(std::optional<u32> step) {
  step_ = step ? i64{*step} : -1;
  update_state();
}

void option_book::update_state() {
  state_ = state_at(step());
  if (current().steps.active && current().wants_step(step()))
    a_step_passed_ = true;
}

std::optional<std::string> option_book::complaint() const {
  if (!current().steps.active || a_step_passed_)
    return std::nullopt;
  const std::optional<u32> last = step();
  return fmt::format("DEBUG_PRINT_STEP matched no step; {}",
                     last
                         ? fmt::format("the last was {}", *last)
                         : "the program names its steps with debug_print.step or debug_print_step");
}

} // namespace debug_print::runtime
