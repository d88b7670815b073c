#include "trace/read/trace_set.h"

#include "trace/read/elements.h"

#include <fmt/ranges.h>

#include <glob.h>

#include <algorithm>
#include <cstring>
#include <filesystem>

namespace debug_print::tools {
namespace {

constexpr size_t max_listed = 50;

std::string glob_for(std::string_view operand) {
  std::string pattern;
  for (; !operand.empty(); operand.remove_prefix(1)) {
    const bool is_number = operand.starts_with("%r") || operand.starts_with("%p");
    pattern += is_number ? std::string_view("[0-9]*") : operand.substr(0, 1);
    operand.remove_prefix(is_number || operand.starts_with("%%") ? 1 : 0);
  }
  return pattern;
}

u64 linear_index(const std::array<u32, 3>& xyz, const std::array<u32, 3>& extents) {
  return (((u64{xyz[2]} * extents[1]) + xyz[1]) * extents[0]) + xyz[0];
}

// Whether the filter picks a place in the group of `mask` + 1 that holds `xyz`.
bool picks(const place_filter& filter, const std::array<u32, 3>& xyz,
           const std::array<u32, 3>& extents, u64 mask) {
  const u64 index = linear_index(xyz, extents);
  return filter.within({extents[0], extents[1], extents[2]}).passes(index & ~mask, index | mask);
}

} // namespace

std::vector<std::string> expand_operand(const std::string& operand) {
  if (std::error_code unreadable; std::filesystem::exists(operand, unreadable))
    return {operand};
  glob_t found{};
  std::vector<std::string> paths{operand}; // opening it gives the message
  if (glob(glob_for(operand).c_str(), 0, nullptr, &found) == 0)
    paths.assign(found.gl_pathv, found.gl_pathv + found.gl_pathc);
  globfree(&found);
  std::ranges::sort(paths, [](const std::string& a, const std::string& b) {
    return strverscmp(a.c_str(), b.c_str()) < 0;
  });
  return paths;
}

trace_set::trace_set(const arguments& operands, record_filters filters, checking when)
    : filters_(std::move(filters)) {
  for (const std::string& operand : operands)
    for (const std::string& path : expand_operand(operand)) {
      paths_.push_back(path);
      files_.emplace_back(path, map_file(path), when);
    }
  if (filters_.options.blocks.linear.active || filters_.options.threads.linear.active)
    collect_launch_shapes();
}

// A launch's shape follows its records.
void trace_set::collect_launch_shapes() {
  for (u64 file = 0; file < files_.size(); ++file) {
    progress_bar progress("finding launches", files_[file].size());
    files_[file].walk(
        [&](const trace::frame& f, const trace::author& by, u64 offset) {
          progress.set(offset);
          if (f.header.kind != trace::frame_kind::launch)
            return;
          const finished_launch launch = trace::decode_launch(f);
          launch_shapes_[launch_id({file, by.process, by.rank}, launch.origin)] = launch;
        },
        [](std::string_view, bool) {});
  }
}

bool trace_set::passes_place(const record& r, const process_id& process) {
  const option_values& options = filters_.options;
  if (!r.thread || !r.launch || !(options.blocks.linear.active || options.threads.linear.active))
    return true;
  // Without the launch's shape, places in the first row still have the right linear index.
  finished_launch shape{{}, {1U << 31, 1U << 16, 1U << 16}, {1024, 1024, 64}};
  const auto& [block, thread] = *r.thread;
  if (const auto found = launch_shapes_.find(launch_id(process, *r.launch));
      found != launch_shapes_.end())
    shape = found->second;
  else if ((block[1] | block[2] | thread[1] | thread[2]) != 0 &&
           !std::exchange(noted_unknown_shape_, true))
    note(fmt::format("launch {} of {} did not finish, so its shape is not in the trace; pick its "
                     "blocks and threads as (x,y,z)",
                     r.launch->number, r.launch->kernel));
  const u64 group_mask = threads_in(r.gather) - 1;
  return picks(options.blocks, block, shape.grid, 0) &&
         picks(options.threads, thread, shape.block, group_mask);
}

// As at run time, a filter lets through the records that it says nothing about.
bool trace_set::passes(const record& r, const process_id& process) {
  const option_values& options = filters_.options;
  const bool is_numbered = r.launch && (r.launch->replay || !r.launch->kernel.empty());
  return options.ranks.passes(static_cast<u64>(r.process_rank.value_or(0))) &&
         options.hits.passes(r.pass) && options.wants_step(r.step) &&
         filters_.replayed.value_or(is_replayed(r)) == is_replayed(r) &&
         (!is_numbered || options.launches.passes(r.launch->replay.value_or(r.launch->number))) &&
         (filters_.moments.empty() || std::ranges::count(filters_.moments, r.when) != 0) &&
         options.wants_name(r.name, r.expression, r.file, r.line) && passes_place(r, process);
}

void trace_set::scan(std::string_view label, const trace_visitor& visitor) {
  u64 total = 0;
  for (const trace_file& file : files_)
    total += file.size();
  progress_bar progress(label, total);
  matches_ = 0;
  u64 file = 0;
  u64 done = 0;
  const auto visit = [&](const trace::frame& f, const trace::author& by, u64 offset) {
    progress.set(done + offset);
    const process_id process{file, by.process, by.rank};
    if (f.header.kind == trace::frame_kind::launch) {
      const finished_launch launch = trace::decode_launch(f);
      if (visitor.on_launch)
        visitor.on_launch(launch, process);
      return;
    }
    if (f.header.kind == trace::frame_kind::flight) {
      if (!scanned_ && filters_.options.ranks.passes(static_cast<u64>(by.rank.value_or(0))))
        flights_.push_back(trace::decode_flight(f));
      return;
    }
    if (f.header.kind == trace::frame_kind::part && !filters_.with_parts)
      return;
    stored_record s{trace::decode_record(f), {file, offset}, process, f.header.payload_checksum};
    if (passes(s.value, process)) {
      ++matches_;
      apply_slices(s.value, filters_.options.slices);
      visitor.on_record(s);
      return;
    }
    if (visitor.on_filtered_record)
      visitor.on_filtered_record(s);
    if (matches_ == 0 && rejected_sites_.size() <= max_listed)
      rejected_sites_.insert(fmt::format("{} {}", site_label(s.value), s.value.name));
  };
  const auto complain = [&](std::string_view problem, bool records_are_missing) {
    records_are_missing_ = records_are_missing_ || records_are_missing;
    if (visitor.before_note)
      visitor.before_note();
    if (!scanned_)
      remember_problem(problem);
  };
  for (; file < files_.size(); done += files_[file++].size())
    files_[file].walk(visit, complain);

  if (std::exchange(scanned_, true))
    return;
  if (unlisted_problems_ != 0)
    note(problems_.emplace_back(fmt::format("and {} more such problems", unlisted_problems_)));
  if (matches_ == 0 && (flights_.empty() || !rejected_sites_.empty()))
    explain_silence();
}

void trace_set::report_damage(record_location where) {
  records_are_missing_ = true;
  if (!damaged_.insert(where).second)
    return;
  if (damaged_.size() > max_damaged_places)
    refuse(fmt::format("{} is damaged in more than {} places", paths_[where.file],
                       max_damaged_places));
  note(problems_.emplace_back(files_[where.file].describe_damage_at(where.offset)));
}

void trace_set::remember_problem(std::string_view problem) {
  if (problems_.size() < max_listed)
    note(problems_.emplace_back(problem));
  else
    ++unlisted_problems_;
}

void trace_set::explain_silence() const {
  if (rejected_sites_.empty()) {
    note(fmt::format("{} holds no records: no annotation was reached, or the run's filters let "
                     "none through; DEBUG_PRINT_SITES=1 tells which",
                     fmt::join(paths_, ", ")));
    return;
  }
  note(fmt::format("the filters matched nothing; {} has these sites{}:", fmt::join(paths_, ", "),
                   rejected_sites_.size() > max_listed ? ", among others" : ""));
  for (const std::string& site : rejected_sites_)
    note("  " + site);
}

record trace_set::load(record_location where) const {
  record r = files_[where.file].record_at(where.offset);
  apply_slices(r, filters_.options.slices);
  return r;
}

void scan_in_order(trace_set& traces, std::string_view label,
                   const std::function<void(const stored_record&, const program_order&)>& visit) {
  order_counter counter;
  traces.scan(label, {[&](const stored_record& s) { visit(s, counter.next(s.value, s.process)); },
                      [&](const finished_launch& launch, const process_id& process) {
                        counter.end({process, launch.origin});
                      }});
}

} // namespace debug_print::tools
