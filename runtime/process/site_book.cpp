#include "process/site_book.h"

#include "core/text.h"
#include "core/writing.h"

#include <fmt/format.h>

#include <algorithm>

namespace debug_print::runtime {
namespace {

constexpr size_t max_listed_unasked = 50;

std::string_view view(const text& words) { return {words.data, words.size}; }

} // namespace

site_book::entry& site_book::entry_for(u64 id, std::string_view name_and_file, u32 line) {
  entry& site = sites_[id];
  if (site.name.empty() && site.file.empty()) {
    const size_t name_end = name_and_file.find('\0');
    site.name = name_and_file.substr(0, name_end);
    site.file = name_and_file.substr(name_end + 1);
    site.line = line;
  }
  return site;
}

void site_book::follow_names() {
  names_ = &all_names_.try_emplace(options_.names, options_.names).first->second;
  filters_names_ = !options_.names.empty();
}

void site_book::apply_names(entry& site) {
  if (!site.title)
    return;
  site.wanted = !filters_names_;
  if (filters_names_)
    for (const std::string& name :
         {*site.title, fmt::format("{}: {}", *site.title, site.expression)})
      site.wanted = names_->passes({name, site.expression, site.file, site.line}) || site.wanted;
  site.muted = !site.wanted && !site.title->empty();
}

void site_book::change_options(const std::function<void()>& change) {
  const std::scoped_lock lock(mutex_);
  const name_filter* const before = names_;
  change();
  follow_names();
  for (auto& [id, site] : sites_) {
    std::atomic_ref(site.floor) = 0;
    if (names_ != before)
      apply_names(site);
  }
}

void site_book::add(const known_site& known) {
  const std::scoped_lock lock(mutex_);
  if (sites_.contains(known.where.id))
    return;
  entry& site = entry_for(known.where.id, view(known.where.name_and_file), known.where.line);
  const std::string title = known.title != nullptr ? known.title : site.name;
  site.expression = site.name;
  site.title = title;
  apply_names(site);
  if (!title.empty() && title != site.name)
    site.name = fmt::format("{} \"{}\"", site.name, title);
}

void site_book::mark_reached(u64 id) {
  const std::scoped_lock lock(mutex_);
  is_idle_child_ = false;
  if (const auto found = sites_.find(id); found != sites_.end())
    found->second.reached = true;
}

u64& site_book::printed_count(const record& r) {
  const std::scoped_lock lock(mutex_);
  is_idle_child_ = false;
  const auto [found, is_new] = sites_.try_emplace(r.site);
  if (is_new)
    found->second = {r.name, r.file, r.line};
  return found->second.printed;
}

std::optional<site_words> site_book::words_of(u64 id) const {
  const std::scoped_lock lock(mutex_);
  const auto found = sites_.find(id);
  if (found == sites_.end())
    return std::nullopt;
  const entry& site = found->second;
  return site_words{site.title ? site.expression : site.name, site.title.value_or(""), site.file,
                    site.line};
}

std::vector<u64> site_book::muted() const {
  const std::scoped_lock lock(mutex_);
  std::vector<u64> ids;
  for (const auto& [id, site] : sites_)
    if (site.muted)
      ids.push_back(id);
  return ids;
}

bool site_book::is_wanted(const record& r) {
  if (!filters_names_)
    return true;
  const name_subjects subjects(r.name, r.expression, r.file, r.line);
  const std::scoped_lock lock(mutex_);
  const auto found = sites_.find(r.site);
  const bool passes = names_->passes(subjects);
  if (passes && found != sites_.end())
    found->second.muted = false; // its tensors have names of their own
  return passes || (found != sites_.end() && found->second.wanted);
}

std::optional<bool> site_book::is_wanted(u64 id) const {
  if (!filters_names_)
    return true;
  const std::scoped_lock lock(mutex_);
  const auto found = sites_.find(id);
  if (found == sites_.end() || !names_->all_have_matched() ||
      !(found->second.wanted || found->second.muted))
    return std::nullopt;
  return found->second.wanted;
}

void site_book::add_trigger_counts(const trigger_counts& more) {
  const std::scoped_lock lock(mutex_);
  triggers_.add(more);
}

u64 site_book::key_of_passes(const host_request& request) {
  const record_header& header = request.header;
  // An explicit call stands for a site of each name.
  const text title = request.is_unlimited ? request.texts[title_text] : text{};
  const u64 place = hash_text(title.data, title.size, header.site);
  return mix(mix(place, header.step), static_cast<u64>(header.when));
}

std::optional<u32> site_book::admit_again(u64 key) {
  const std::scoped_lock lock(mutex_);
  const u32 pass = host_passes_[key].all++;
  return options_.hits.passes(pass) ? std::optional(pass) : std::nullopt;
}

std::optional<u32> site_book::admit_host_pass(const host_request& request, bool subject_to_limit) {
  const record_header& header = request.header;
  const std::scoped_lock lock(mutex_);
  entry& site = entry_for(header.site, view(request.texts[site_text]), header.line);
  is_idle_child_ = false;
  site.reached = true;
  pass_counts& counts = host_passes_[key_of_passes(request)];
  const u32 pass = counts.all++;
  if (site.muted || !options_.hits.passes(pass))
    return std::nullopt;
  if (!subject_to_limit || counts.admitted++ < options_.capture_limit())
    return pass;
  // Said at once, since the program may not live to its exit.
  if (site.withheld++ == 0)
    warn(fmt::format("{} ({}:{}) has reached DEBUG_PRINT_LIMIT={}; raise it, or pick passes with "
                     "DEBUG_PRINT_HIT",
                     site.name, base_name(site.file), site.line, options_.limit));
  return std::nullopt;
}

const u64* site_book::set_floor(u64 id, u64 floor) {
  const std::scoped_lock lock(mutex_);
  const auto found = sites_.find(id);
  if (found == sites_.end())
    return &sweep_state::lowest;
  entry& site = found->second;
  std::atomic_ref(site.floor) = site.muted || site.withheld != 0 ? above_all_magnitudes : floor;
  return &site.floor;
}

bool site_book::has_room(u64 id, moment when, u32 step, u64 records) const {
  const std::scoped_lock lock(mutex_);
  const auto site = sites_.find(id);
  const auto counts = host_passes_.find(mix(mix(id, step), static_cast<u64>(when)));
  return (site == sites_.end() || !site->second.muted) &&
         (counts == host_passes_.end() ||
          counts->second.admitted + records <= options_.capture_limit());
}

void site_book::note_unchecked_exit(u64 id) {
  const std::scoped_lock lock(mutex_);
  sites_.at(id).has_unchecked_exit = true;
}

std::vector<const site_book::entry*> site_book::in_source_order() const {
  std::vector<const entry*> sorted;
  sorted.reserve(sites_.size());
  for (const auto& [id, site] : sites_)
    sorted.push_back(&site);
  std::ranges::sort(sorted, {}, [](const entry* e) { return std::tie(e->file, e->line, e->name); });
  return sorted;
}

std::vector<std::string> site_book::closing_report() const {
  const std::scoped_lock lock(mutex_);
  if (is_idle_child_)
    return {};
  const std::vector<const entry*> sorted = in_source_order();
  std::vector<std::string> lines;
  for (const entry* site : sorted)
    if (site->withheld != 0 && site->floor != above_all_magnitudes)
      lines.push_back(fmt::format("DEBUG_PRINT_LIMIT={} withheld {} of {} ({}:{})", options_.limit,
                                  counted(site->withheld, "record"), site->name,
                                  base_name(site->file), site->line));
  for (const entry* site : sorted)
    if (site->has_unchecked_exit &&
        (site->printed != 0 || !(options_.filters_anything() || options_.trigger.active)))
      lines.push_back(fmt::format(
          "{} ({}:{}) cannot be compared at its exit, so a write through an alias would not "
          "show; give it at(exit), or at(init) if nothing writes it",
          site->name, base_name(site->file), site->line));
  for (const auto& [globs, names] : all_names_)
    std::ranges::move(names.complaints(), std::back_inserter(lines));

  const bool is_silent =
      std::ranges::none_of(sorted, [](const entry* site) { return site->printed != 0; });
  if (is_silent && options_.trigger.active)
    lines.push_back(explain_quiet_trigger(triggers_));
  const bool nothing_matched = is_silent && options_.filters_anything() &&
                               (!options_.trigger.active || !triggers_.any() ||
                                (!sorted.empty() && std::ranges::all_of(sorted, &entry::muted)));
  // A program that only calls the C function has no sites.
  if (!options_.list_sites && (!nothing_matched || (sorted.empty() && !lines.empty())))
    return lines;
  lines.push_back(fmt::format("{}the program has {}",
                              nothing_matched ? "the filters matched nothing; " : "",
                              counted(sorted.size(), "annotated site")));
  list(sorted, options_.list_sites ? sorted.size() : max_listed_unasked, lines);
  return lines;
}

void site_book::list(const std::vector<const entry*>& sites, size_t most,
                     std::vector<std::string>& lines) const {
  // Under a trigger, a kernel passes a scalar's site without a trace.
  const char* const unseen =
      options_.trigger.active ? "not reached, or no offender" : "not reached";
  for (const entry* site : std::span(sites).first(std::min(most, sites.size()))) {
    std::string fate = site->reached ? "filtered out" : unseen;
    if (site->printed != 0)
      fate = fmt::format("printed {}", site->printed);
    lines.push_back(site->file.empty() ? fmt::format("  calls of debug_print_tensor: {}", fate)
                                       : fmt::format("  {}:{} {}: {}", base_name(site->file),
                                                     site->line, site->name, fate));
  }
  if (sites.size() > most)
    lines.push_back(
        fmt::format("  and {} more; DEBUG_PRINT_SITES=1 lists all", sites.size() - most));
}

void site_book::forget_counts() {
  host_passes_.clear();
  triggers_ = {};
  is_idle_child_ = true;
  for (auto& [id, site] : sites_) {
    site.withheld = 0;
    site.has_unchecked_exit = false;
  }
}

} // namespace debug_print::runtime
