// debug-print report: one HTML page of a run's tensors, and of how they differ from another's.
#include "format/heat.h"
#include "format/json.h"
#include "trace/compare/findings.h"
#include "trace/report_view.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

namespace debug_print::tools {

extern const char report_page[]; // report.html

namespace {

constexpr size_t max_sites = 500;
constexpr size_t max_views_of_a_kind = 64;
constexpr u64 page_budget = u64{24} << 20; // past it, a site gets one small view of each kind
constexpr size_t max_points = 1000;
constexpr std::string_view data_mark = "@DATA@";

// A site keeps its first ordinary records, and its first that differ or are not finite.
struct site_views {
  std::array<std::multimap<program_order, std::string>, 2> views; // ordinary, notable
  u64 records = 0;
  u64 differing = 0;
  u64 nonfinite = 0;
};

struct listing {
  std::pair<std::string, std::string> site; // its name and place
  program_order order;
  bool differs;
  bool is_nonfinite;
  bool is_notable;
};

bool holds_nonfinite(const record& r) {
  const summary stats = statistics_of(r).value_or(summary{});
  return stats.nans + stats.infinities != 0;
}

class report {
public:
  // `write_members` is called only if the page has room for the view.
  void add(const listing& l, const std::function<void(text_buffer&, bool small)>& write_members) {
    if (!sites_.contains(l.site) && sites_.size() >= (l.is_notable ? 2 : 1) * max_sites) {
      ++unlisted_records_;
      return;
    }
    site_views& site = sites_[l.site];
    ++site.records;
    site.differing += l.differs ? 1 : 0;
    site.nonfinite += l.is_nonfinite ? 1 : 0;
    auto& views = site.views[l.is_notable ? 1 : 0];
    if (views.size() >= (bytes_ < page_budget ? max_views_of_a_kind : 1)) {
      const auto last = std::prev(views.end());
      if (last->first <= l.order)
        return;
      bytes_ -= last->second.size();
      views.erase(last);
    }
    text_buffer view;
    write_members(view, bytes_ >= page_budget);
    view.print("\"notable\":{}", l.is_notable);
    bytes_ += views.emplace(l.order, view.view())->second.size();
  }

  void count_unlisted() { ++unlisted_records_; }

  void write(output_file& file, const arguments& operands, const pairing_outcome& outcome,
             std::string_view plot, std::span<const flight_report> flights) const {
    const std::string_view page = report_page;
    const size_t mark = page.find(data_mark);
    file.write(page.substr(0, mark));
    // With no '<' in the data, no name can end the script element or open a comment.
    text_buffer out([&](std::string_view json) {
      for (size_t at = 0; (at = json.find('<')) != std::string_view::npos;) {
        file.write(json.substr(0, at));
        file.write("\\u003c");
        json.remove_prefix(at + 1);
      }
      file.write(json);
    });
    std::vector<std::string> problems = outcome.problems;
    if (unlisted_records_ != 0)
      note(problems.emplace_back(fmt::format("the report leaves out {} of further sites; pick "
                                             "some with --name",
                                             counted(unlisted_records_, "record"))));
    out.put('{');
    write_list(out, "inputs", operands);
    write_list(out, "problems", problems);
    out.print("\"plot\":{},", plot);
    write_flights(out, flights);
    write_sites(out);
    out.put('}');
    out.flush();
    file.write(page.substr(mark + data_mark.size()));
    file.commit();
  }

private:
  static void write_list(text_buffer& out, std::string_view key, const arguments& words) {
    out.print("\"{}\":[", key);
    for (size_t i = 0; i < words.size(); ++i) {
      out.put(i == 0 ? "" : ",");
      write_json_string(out, words[i]);
    }
    out.put("],");
  }

  static void write_flights(text_buffer& out, std::span<const flight_report> flights) {
    out.put("\"flights\":[");
    for (std::string_view separator; const flight_report& one : flights) {
      out.print("{}{{", std::exchange(separator, ","));
      write_field(out, "text", one.text);
      write_field(out, "legend", one.legend);
      write_field(out, "cells", one.cells);
      out.print("\"run\":{}}}", one.blocks_per_cell);
    }
    out.put("],");
  }

  // Each view carries its place in the order of all, by which the page sorts sites and views.
  void write_sites(text_buffer& out) const {
    std::vector<program_order> orders;
    for (const auto& [key, site] : sites_)
      for (const auto& views : site.views)
        for (const auto& [order, view] : views)
          orders.push_back(order);
    std::ranges::sort(orders);

    out.put("\"sites\":[");
    std::string_view site_separator;
    for (const auto& [key, site] : sites_) {
      out.print("{}{{", std::exchange(site_separator, ","));
      write_field(out, "name", key.first);
      write_field(out, "at", key.second);
      out.print(R"("records":{},"differing":{},"nonfinite":{},"views":[)", site.records,
                site.differing, site.nonfinite);
      std::string_view separator;
      for (const auto& views : site.views)
        for (const auto& [order, view] : views) {
          out.print("{}{{\"order\":{},{}}}", std::exchange(separator, ","),
                    std::ranges::lower_bound(orders, order) - orders.begin(), view);
          out.flush_if_large();
        }
      out.put("]}");
    }
    out.put(']');
  }

  std::map<std::pair<std::string, std::string>, site_views> sites_;
  u64 bytes_ = 0;
  u64 unlisted_records_ = 0;
};

std::string verdict_text(const record_pair& p, const pair_result& r) {
  const verdict& v = r.found;
  if (!r.is_paired())
    return p.a ? "it is only in A" : "it is only in B";
  if (r.has_obstacle)
    return obstacle_in(p);
  if (v.differing == 0)
    return v.elements != 0 && v.both_nan == v.elements ? "nothing but NaN was compared"
                                                       : "no difference";
  if (r.ruled)
    return r.differs ? "out of line: " + ruling_text(r) : "only noise";
  return fmt::format("{} of {} differ, first at [{}]; the largest error is {}", v.differing,
                     counted(v.elements, "element"), fmt::join(p.a->index_of(v.first), ", "),
                     error_text(v.max_error));
}

void write_pair(text_buffer& out, comparison& compared, const pair_result& r, bool is_culprit,
                bool small) {
  const record_pair p = compared.load(r);
  write_field(out, "place", place_text(p));
  write_field(out, "verdict", verdict_text(p, r));
  out.print(R"("pair":{},)", &r - compared.results().data());
  if (r.found.worst != no_index) {
    std::string measures = fmt::format("{}\nworst: {}\n{}", norms_text(r.found),
                                       worst_text(p, r.found), passing_text(r.found));
    for (const pattern& found : is_culprit ? compared.patterns_in(p, r) : std::vector<pattern>())
      measures += "\npattern: " + found.words;
    write_field(out, "measures", measures);
  }
  std::optional<comparer> values;
  if (r.is_paired() && !r.has_obstacle && has_heat(*p.b))
    values.emplace(*p.a, *p.b, compared.options().allowed);
  write_view(out, p.subject(), values ? &*values : nullptr, small);
}

const pair_result* culprit_of(comparison& compared) {
  const auto found = std::ranges::find_if(compared.results(), &pair_result::differs);
  return found == compared.results().end() ? nullptr : &*found;
}

void add_pairs(report& page, comparison& compared) {
  const pair_result* culprit = culprit_of(compared);
  const auto add = [&](const pair_result& r) {
    if (r.site == unlisted_site && &r != culprit) {
      page.count_unlisted();
      return;
    }
    const bool differs = r.differs || !r.is_paired();
    const bool is_nonfinite = r.is_paired() && !r.has_obstacle
                                  ? r.found.a_is_nonfinite
                                  : holds_nonfinite(compared.load(r).subject());
    page.add(
        {compared.site_of(r), r.which.order, differs, is_nonfinite, differs},
        [&](text_buffer& out, bool small) { write_pair(out, compared, r, &r == culprit, small); });
  };
  // It goes first, while there is room.
  if (culprit != nullptr)
    add(*culprit);
  progress_bar progress("drawing", compared.results().size());
  for (u64 done = 0; const pair_result& r : compared.results()) {
    if (&r != culprit)
      add(r);
    progress.set(++done);
  }
}

// Where the pairs are too many, a point stands for a run of them, and shows the worst.
std::string plot_of(comparison& compared) {
  const std::span<const pair_result> all = compared.results();
  const pair_result* culprit = culprit_of(compared);
  const auto badness = [&](const pair_result& r) {
    return std::tuple(&r == culprit, r.is_paired(), r.differs, r.found.relative_l2);
  };
  const size_t run = std::max<size_t>(divide_up(all.size(), max_points), 1);
  std::vector<std::string> points;
  for (size_t first = 0; first < all.size(); first += run) {
    const pair_result& r = *std::ranges::max_element(
        all.subspan(first, std::min(run, all.size() - first)), {}, badness);
    if (!r.is_paired())
      continue;
    const bool is_stark = r.has_obstacle || r.found.stark != 0;
    const double share = !r.ruled || r.ruled->error == 0 ? 0 : r.ruled->error / r.ruled->limit;
    points.push_back(fmt::format(
        R"({{"pair":{},"name":{},"at":{},"error":{},"share":{},"differs":{},"culprit":{}}})",
        &r - all.data(), json_string(compared.site_of(r).first),
        json_string(compared.site_of(r).second),
        json_number(is_stark ? INFINITY : r.found.relative_l2),
        json_number(is_stark ? INFINITY : share), r.differs, &r == culprit));
  }
  return fmt::format(R"({{"pairs":{},"run":{},"auto":{},"points":[{}]}})", all.size(), run,
                     compared.options().is_auto, fmt::join(points, ","));
}

} // namespace

int run_report(const arguments& args) {
  command_syntax syntax{"report A [B] [-o FILE] [FLAGS]", 1, 2, comparison_options::flags()};
  syntax.flags.insert(syntax.flags.begin(), {"output", "FILE", "report.html by default"});
  const std::optional<command_line> line = parse_command_line(syntax, args);
  if (!line)
    return 0;
  const arguments& operands = line->operands;
  const comparison_options options = comparison_options::from(*line);
  if (is_array_file(operands[0], options.pairs.arrays))
    refuse("report takes the trace first, and then the reference");
  report page;
  pairing_outcome outcome;
  std::string plot = "null";
  std::vector<flight_report> flights;
  if (operands.size() == 2) {
    comparison compared(operands[0], operands[1], options);
    add_pairs(page, compared);
    plot = plot_of(compared);
    outcome = compared.outcome();
  } else {
    if (options.is_auto)
      refuse("--auto and --noise need a second operand to compare with");
    trace_set traces(operands, line->filters);
    scan_in_order(traces, "reading", [&](const stored_record& s, const program_order& order) {
      const record& r = s.value;
      const bool is_nonfinite = holds_nonfinite(r);
      page.add({{r.name, site_label(r)}, order, false, is_nonfinite, is_nonfinite},
               [&](text_buffer& out, bool small) {
                 write_field(out, "place", describe_place(r));
                 write_view(out, r, nullptr, small);
               });
    });
    outcome.include(traces);
    flights = traces.flights();
  }
  const std::string path = line->value_of("output").value_or("report.html");
  output_file file(path, outcome.inputs);
  page.write(file, operands, outcome, plot, flights);
  write_stdout(fmt::format("wrote {}\n", printable(path)));
  return 0;
}

} // namespace debug_print::tools
