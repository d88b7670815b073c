// debug-print report: one HTML page of a run's tensors, and of how they differ from another's.
#include "format/header.h"
#include "format/heat.h"
#include "format/json.h"
#include "trace/compare/compare.h"
#include "trace/compare/pairing.h"
#include "trace/compare/reference.h"
#include "trace/read/elements.h"

#include <fmt/ranges.h>

#include <algorithm>

namespace debug_print::tools {

extern const char report_page[]; // report.html

namespace {

constexpr size_t max_sites = 500;
constexpr size_t max_views_of_a_kind = 64;
constexpr u64 page_budget = u64{24} << 20; // past it, a site gets one small view of each kind
constexpr std::string_view data_mark = "@DATA@";

// A site keeps its first ordinary records, and its first that differ or are not finite.
struct site_views {
  std::array<std::multimap<program_order, std::string>, 2> views; // ordinary, notable
  u64 records = 0;
  u64 differing = 0;
  u64 nonfinite = 0;
};

void write_field(text_buffer& out, std::string_view key, std::string_view words) {
  out.print("\"{}\":", key);
  write_json_string(out, words);
  out.put(',');
}

void write_cells(text_buffer& out, std::string_view key, const heat_grid& grid,
                 const std::function<std::string(u64 position)>& text_at) {
  out.print("\"{}\":[", key);
  for (size_t i = 0; i < grid.positions.size() && grid.positions[i] != no_index; ++i) {
    out.put(i == 0 ? "" : ",");
    write_json_string(out, text_at(grid.positions[i]));
  }
  out.put("],");
}

void write_values(text_buffer& out, const std::string& key, const heat_grid& grid, const record& r,
                  dtype other) {
  write_cells(out, key, grid, [&](u64 position) { return value_text(r, position, other); });
  if (facts_of(r.type).kind == encoding::complex)
    write_cells(out, key + "Magnitudes", grid,
                [&](u64 position) { return fmt::format("{}", heat_of(r, position)); });
}

// With `values`, the record is A, and `b` is compared with it.
void write_maps(text_buffer& out, const record& r, const record* b, const comparer* values,
                bool small) {
  const auto weight = [&](u64 position) {
    if (values == nullptr)
      return weight_of(r, position);
    // Elements that agree keep their order of weight, below zero and so below any difference.
    const gap g = values->at(position, false);
    return g.differs ? 1 + static_cast<double>(g.error) : -1 / (2 + weight_of(r, position));
  };
  const heat_grid grid = lay_flat(r, small ? 16 : 64, small ? 32 : 64, weight);
  out.print(R"("rows":{},"columns":{},"patch":[{},{}],"axes":[)", grid.rows, grid.columns,
            grid.patch_rows, grid.patch_columns);
  for (size_t i = 0; i < r.axes.size(); ++i)
    out.print("{}[{},{},{}]", i == 0 ? "" : ",", r.axes[i].start, r.axes[i].step, r.axes[i].count);
  out.put("],");
  if (grid.patch_rows * grid.patch_columns > 1)
    write_cells(out, "positions", grid, [](u64 position) { return std::to_string(position); });
  write_values(out, "a", grid, r, b == nullptr ? r.type : b->type);
  if (values == nullptr)
    return;
  write_values(out, "b", grid, *b, r.type);
  write_cells(out, "error", grid, [&](u64 position) {
    const gap g = values->at(position, false);
    return g.differs ? error_text(g.error) : "";
  });
}

class report {
public:
  report(const tolerance& allowed, bool compares) : allowed_(allowed), compares_(compares) {}

  void add(const record_pair& p) {
    const record& r = p.subject();
    std::optional<comparer> values;
    verdict v;
    if (p.a != nullptr && p.b != nullptr)
      v = values.emplace(*p.a, *p.b, allowed_).judge();
    else if (compares_)
      v.obstacle = p.a != nullptr ? "it is only in A" : "it is only in B";
    const summary stats = r.statistics().value_or(summary{});
    const bool nonfinite = stats.nans + stats.infinities != 0;
    const bool notable = compares_ ? v.differs() : nonfinite;

    const std::pair key(r.name, site_label(r));
    if (!sites_.contains(key) && sites_.size() >= (notable ? 2 : 1) * max_sites) {
      ++unlisted_records_;
      return;
    }
    site_views& site = sites_[key];
    ++site.records;
    site.differing += v.differs() ? 1 : 0;
    site.nonfinite += nonfinite ? 1 : 0;
    auto& views = site.views[notable ? 1 : 0];
    if (views.size() >= (bytes_ < page_budget ? max_views_of_a_kind : 1)) {
      const auto last = std::prev(views.end());
      if (last->first <= p.order)
        return;
      bytes_ -= last->second.size();
      views.erase(last);
    }
    const bool side_by_side = values && v.obstacle.empty() && has_heat(*p.b);
    bytes_ += views.emplace(p.order, render(p, v, notable, side_by_side ? &*values : nullptr))
                  ->second.size();
  }

  void write(output_file& file, const arguments& operands, const pairing_outcome& outcome) const {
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
    write_sites(out);
    out.put('}');
    out.flush();
    file.write(page.substr(mark + data_mark.size()));
    file.commit();
  }

private:
  std::string render(const record_pair& p, const verdict& v, bool notable,
                     const comparer* values) const {
    const record& r = p.subject();
    text_buffer out;
    out.put('{');
    write_field(out, "place", describe_place(r));
    if (r.kind == record_kind::tensor) {
      text_buffer facts;
      write_fixed_fields(facts, r);
      facts.print(", dtype={}{}{}", name_of(r.type), r.remark.empty() ? "" : ", ", r.remark);
      if (r.status != view_status::ok)
        facts.print(", not read: {}", explain(r.status));
      if (r.has_elements) {
        facts.put('\n');
        write_statistics(facts, r, 4);
      }
      write_field(out, "facts", facts.view());
    }
    if (v.differing != 0)
      write_field(out, "verdict",
                  fmt::format("{} of {} differ, first at [{}]; the largest error is {}",
                              v.differing, counted(v.elements, "element"),
                              fmt::join(r.index_of(v.first), ", "), error_text(v.max_error)));
    else if (compares_)
      write_field(out, "verdict", v.obstacle.empty() ? "no difference" : v.obstacle);
    if (has_heat(r))
      write_maps(out, r, p.b, values, bytes_ >= page_budget);
    else if (r.has_elements && r.kept_count() != 0)
      write_field(out, "firstElement", value_text(r, 0, r.type));
    out.print("\"notable\":{}}}", notable);
    return std::string(out.view());
  }

  static void write_list(text_buffer& out, std::string_view key, const arguments& words) {
    out.print("\"{}\":[", key);
    for (size_t i = 0; i < words.size(); ++i) {
      out.put(i == 0 ? "" : ",");
      write_json_string(out, words[i]);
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
          out.print("{}{{\"order\":{},{}", std::exchange(separator, ","),
                    std::ranges::lower_bound(orders, order) - orders.begin(),
                    std::string_view(view).substr(1));
          out.flush_if_large();
        }
      out.put("]}");
    }
    out.put(']');
  }

  tolerance allowed_;
  bool compares_;
  std::map<std::pair<std::string, std::string>, site_views> sites_;
  u64 bytes_ = 0;
  u64 unlisted_records_ = 0;
};

} // namespace

int run_report(const arguments& args) {
  command_syntax syntax{"report A [B] [-o FILE] [FLAGS]", 1, 2, tolerance::flags()};
  syntax.flags.insert(syntax.flags.begin(), {"output", "FILE", "report.html by default"});
  const std::optional<command_line> line = parse_command_line(syntax, args);
  if (!line)
    return 0;
  const arguments& operands = line->operands;
  if (is_reference(operands[0]))
    refuse("report takes the trace first, and then the reference");
  report page(tolerance::from(*line), operands.size() == 2);
  pairing_outcome outcome;
  if (operands.size() == 2) {
    outcome = for_each_pair(operands[0], operands[1], line->filters,
                            [&](const record_pair& p) { page.add(p); });
  } else {
    trace_set traces(operands, line->filters);
    scan_in_order(traces, "reading", [&](const stored_record& s, const program_order& order) {
      page.add({&s.value, nullptr, order});
    });
    outcome.include(traces);
  }
  const std::string path = line->value_of("output").value_or("report.html");
  output_file file(path, outcome.inputs);
  page.write(file, operands, outcome);
  write_stdout(fmt::format("wrote {}\n", printable(path)));
  return 0;
}

} // namespace debug_print::tools
