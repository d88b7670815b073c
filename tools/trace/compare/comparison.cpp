#include "trace/compare/comparison.h"

#include "trace/read/elements.h"
#include "trace/read/workers.h"

#include <algorithm>
#include <cmath>
#include <deque>

namespace debug_print::tools {
namespace {

constexpr size_t max_sites = 25000;
constexpr u64 least_bytes_for_a_thread = u64{64} << 10;

std::pair<std::string, std::string> site_key(const record_pair& p) {
  return {p.subject().name, p.is_bare_array() ? "-" : site_label(p.subject())};
}

// A part of a tensor has none, since its noise depends too much on which part it is.
u64 role_of(const record_pair& p, const pair_result& r) {
  if (r.is_small() || p.subject().thread)
    return 0;
  auto [name, at] = site_key(p);
  std::erase_if(name, [](char c) { return c >= '0' && c <= '9'; });
  return trace::checksum_of(name + '\n' + at) | 1;
}

// A pair that is loaded, and whose elements may be being measured by other threads.
struct pair_in_hand {
  pair_in_hand(pairing& pairs, const match& m, const comparison_options& options)
      : pair(pairs.load(m)), check(pairs.start_check(m)) {
    const auto work = [this, &options] { result = measured(options); };
    done = pair.subject().elements.view.size() >= least_bytes_for_a_thread
               ? start_work(work)
               : std::async(std::launch::deferred, work).share();
  }
  ~pair_in_hand() { done.wait(); }
  pair_in_hand(const pair_in_hand&) = delete;
  pair_in_hand& operator=(const pair_in_hand&) = delete;

  pair_result measured(const comparison_options& options) {
    pair_result r{};
    if (!pair.is_paired())
      return r;
    const comparer values(*pair.a, *pair.b, options.allowed);
    r.has_obstacle = !pair.obstacle.empty() || !values.obstacle().empty();
    if (r.has_obstacle)
      return r;
    r.is_unread = pair.a->status != view_status::ok && pair.a->status != view_status::null;
    r.found =
        measure(values, options.is_auto, [&](double from, double to) { check.advance(from, to); });
    r.type = rounding::of(values);
    r.role = options.is_auto ? role_of(pair, r) : 0;
    return r;
  }

  record_pair pair;
  pair_check check;
  pair_result result{};
  std::shared_future<void> done;
};

} // namespace

std::vector<flag> comparison_options::flags() {
  std::vector<flag> flags{
      {"auto", "", "tell rounding from a bug, with no tolerance"},
      {"noise", "C", "as --auto, taking how the good run C differs from B as the noise"},
      {"computed-in", "TYPE", "for --auto: a type that no record shows, such as tf32"}};
  for (const std::vector<flag>& more : {tolerance::flags(), pairing_flags()})
    flags.insert(flags.end(), more.begin(), more.end());
  flags.push_back({"paired-only", "", "leave out the records that only one side has"});
  return flags;
}

comparison_options comparison_options::from(const command_line& line) {
  comparison_options options{tolerance::from(line),
                             read_pairing_options(line),
                             line.has("auto") || line.has("noise"),
                             line.value_of("noise"),
                             std::nullopt,
                             line.has("paired-only")};
  if (const std::optional<std::string> word = line.value_of("computed-in")) {
    options.hidden_type = parse_dtype(*word, "computed-in");
    if (!options.is_auto || !facts_of(*options.hidden_type).is_float())
      refuse("--computed-in takes a float type, and goes with --auto or --noise");
  }
  return options;
}

comparison::comparison(const std::string& a, const std::string& b,
                       const comparison_options& options, const pair_visitor& visit)
    : options_(options), pairs_(a, b, options.pairs) {
  spilled_list<noise_sample> noise = sample_noise(b);
  measure_all(visit);
  const auto order_of = [](const pair_result& r) { return std::tie(r.which.order, r.which.first); };
  if (!std::ranges::is_sorted(results_.items(), {}, order_of))
    std::ranges::sort(results_.items(), {}, order_of);
  if (options.is_auto)
    apply_rule(noise.items());
}

void comparison::remark(std::string words) {
  note(besides_.problems.emplace_back(std::move(words)));
}

pairing_outcome comparison::outcome() const {
  pairing_outcome all = pairs_.outcome();
  std::ranges::copy(besides_.inputs, std::back_inserter(all.inputs));
  std::ranges::copy(besides_.problems, std::back_inserter(all.problems));
  return all;
}

std::string obstacle_in(const record_pair& p) {
  return p.obstacle.empty() ? comparer(*p.a, *p.b, {}).obstacle() : p.obstacle;
}

void comparison::measure_all(const pair_visitor& visit) {
  const std::span<const match> all = pairs_.matches();
  progress_bar progress("comparing", all.size());
  scratch_file texts;
  u64 text_bytes = 0;
  u64 reshaped = 0;
  u64 ignored = 0;
  const size_t most_in_hand = size_t{2} * worker_count();
  std::deque<pair_in_hand> in_hand;
  for (size_t i = 0; i < all.size(); in_hand.pop_front(), progress.set(++i)) {
    while (in_hand.size() < std::min(most_in_hand, all.size() - i))
      in_hand.emplace_back(pairs_, all[i + in_hand.size()], options_);
    auto& [p, check, r, done] = in_hand.front();
    done.get();
    r.which = pairs_.finish_check(all[i], check);
    if (p.is_paired() && !r.is_paired()) {
      r = {r.which, {}, {}, {}};
      p = pairs_.load(r.which);
    }
    ignored += !r.is_paired() && options_.ignores_unpaired ? 1 : 0;
    if (r.which.in_a + r.which.in_b == 0 || (!r.is_paired() && options_.ignores_unpaired))
      continue;
    if (r.is_paired() && !r.has_obstacle && is_reshaped(*p.a, *p.b) && reshaped++ == 0)
      remark(fmt::format("{} is {} in A and {} in B; such pairs are compared in row-major order",
                         p.subject().name, shape_text(full_shape(*p.a)),
                         shape_text(full_shape(*p.b))));
    r.differs = r.has_obstacle || r.found.differing != 0;
    r.site = site_number(p, r);
    if (visit) {
      const std::string text = visit(p, r);
      texts.write(text);
      r.text_bytes = text.size();
      r.text_start = std::exchange(text_bytes, text_bytes + text.size());
    }
    results_.add(r);
  }
  texts_ = texts.map();
  if (ignored != 0)
    remark(fmt::format("left out {}", counted(ignored, "unpaired record")));
}

std::pair<std::string, std::string> comparison::site_of(const pair_result& r) {
  return r.site == unlisted_site ? site_key(load(r))
                                 : std::pair(sites_[r.site].name, sites_[r.site].at);
}

u32 comparison::site_number(const record_pair& p, const pair_result& r) {
  std::pair key = site_key(p);
  auto found = site_numbers_.find(key);
  if (found == site_numbers_.end()) {
    // A site that has agreed so far may be left out, so that the room goes to those that differ.
    if (sites_.size() >= (r.differs || !r.is_paired() ? 2 : 1) * max_sites)
      return unlisted_site;
    sites_.push_back({key.first, key.second});
    found = site_numbers_.emplace(std::move(key), sites_.size() - 1).first;
  }
  if (r.is_small() && r.found.profile.octave) {
    sites_[found->second].octaves += *r.found.profile.octave;
    ++sites_[found->second].small_records;
  }
  return found->second;
}

// A thread's few values may all be near zero by chance, so they take their site's typical size.
error_levels comparison::errors_of(const pair_result& r) const {
  error_levels errors = r.found.profile.errors;
  if (!r.is_small() || r.site == unlisted_site || !r.found.profile.octave || r.type.unit == 0)
    return errors;
  const compared_site& s = sites_[r.site];
  const double typical = static_cast<double>(s.octaves) / static_cast<double>(s.small_records);
  for (float& error : errors)
    error *= static_cast<float>(std::exp2(std::min(*r.found.profile.octave - typical, 0.0) / 2));
  return errors;
}

spilled_list<comparison::noise_sample> comparison::sample_noise(const std::string& b) {
  spilled_list<noise_sample> samples;
  if (!options_.second_run)
    return samples;
  comparison_options own = options_;
  own.second_run.reset();
  own.allowed = {};
  comparison good(*options_.second_run, b, own);
  std::ranges::copy(good.outcome().inputs, std::back_inserter(besides_.inputs));

  // One small record says little of the noise, so its whole site speaks for it.
  std::vector<error_levels> by_site(good.sites_.size());
  const auto has_site = [](const pair_result& r) {
    return r.is_small() && r.site != unlisted_site;
  };
  for (const pair_result& r : good.results())
    if (r.ruled && has_site(r))
      raise_to(by_site[r.site], good.errors_of(r));
  for (const pair_result& r : good.results())
    if (r.ruled)
      samples.add(
          {good.pairs_.location_in_b(r.which), has_site(r) ? by_site[r.site] : good.errors_of(r)});
  if (samples.items().empty())
    refuse(fmt::format("{} has no tensor in common with {}", *options_.second_run, b));
  std::ranges::sort(samples.items(), {}, &noise_sample::in_b);

  const auto odd = std::ranges::find_if(good.results(), &pair_result::differs);
  if (odd != good.results().end())
    remark(fmt::format("{} itself differs from B by more than --auto allows, first in {}; that is "
                       "taken as noise, so both must be good runs, and A the suspect",
                       *options_.second_run, good.load(*odd).subject().name));
  return samples;
}

void comparison::apply_rule(std::span<const noise_sample> noise) {
  noise_rule rule(options_.hidden_type);
  u64 without_noise = 0;
  for (pair_result& r : results_.items()) {
    if (!r.is_paired() || r.has_obstacle || r.found.elements == 0)
      continue;
    const auto samples =
        std::ranges::equal_range(noise, pairs_.location_in_b(r.which), {}, &noise_sample::in_b);
    error_levels level{};
    for (const noise_sample& s : samples)
      raise_to(level, s.errors);
    without_noise += samples.empty() ? 1 : 0;
    const evidence pair{errors_of(r), r.type, r.is_small(), r.role};
    r.ruled = samples.empty() ? rule.by_history(pair) : rule.by_second_run(pair, level);
    // An integer's error may be too small beside its size for a float to hold its square.
    const bool is_inexact = r.ruled->limit == 0 && r.type.unit == 0;
    r.differs = r.differs && (r.found.stark != 0 || is_inexact || r.ruled->is_out_of_line());
  }
  if (options_.second_run && without_noise != 0)
    remark(fmt::format("{} lacks {} of the records; those are judged as by --auto",
                       *options_.second_run, without_noise));
}

std::vector<pattern> comparison::patterns_in(const record_pair& p, const pair_result& r) const {
  if (r.has_obstacle || r.found.differing == 0)
    return {};
  const comparer values(*p.a, *p.b, options_.allowed);
  const double noise = r.ruled ? r.ruled->row_limit : 0;
  std::vector<pattern> found =
      find_relations(values, std::max({noise / 2, 4.0 * r.type.unit, options_.allowed.rtol}));
  if (found.empty())
    if (std::optional<pattern> region = find_region(values, r.found, noise))
      found.push_back(std::move(*region));
  return found;
}

} // namespace debug_print::tools
