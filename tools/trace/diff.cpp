// debug-print diff: finds where two runs first differ, and sums up the rest.
#include "trace/compare/findings.h"

#include <fmt/ranges.h>

#include <algorithm>

namespace debug_print::tools {
namespace {

constexpr int different = 1;
constexpr size_t max_listed_sites = 2000;
// Whatever follows a fault is out of line too.
constexpr size_t max_listed_sites_out_of_line = 10;

struct totals {
  const pair_result* first_differing = nullptr;
  const pair_result* first_unpaired = nullptr;
  u64 pairs = 0;
  u64 differing_pairs = 0;
  u64 differing_elements = 0;
  long double max_error = 0;
  double max_relative_l2 = 0;
  u64 only_in_a = 0;
  u64 only_in_b = 0;
  u64 pairs_with_elements = 0;
  u64 unread_pairs = 0;
  u64 pairs_of_nan = 0; // with nothing else on either side

  void add(const pair_result& r) {
    if (!r.is_paired()) {
      ++(r.which.in_a != 0 ? only_in_a : only_in_b);
      first_unpaired = first_unpaired == nullptr ? &r : first_unpaired;
      return;
    }
    ++pairs;
    if (r.differs && differing_pairs++ == 0)
      first_differing = &r;
    differing_elements += r.found.differing;
    max_error = std::max(max_error, r.found.max_error);
    max_relative_l2 = std::max(max_relative_l2, r.found.relative_l2);
    unread_pairs += r.is_unread ? 1 : 0;
    pairs_with_elements += r.found.elements != 0 ? 1 : 0;
    pairs_of_nan += r.found.elements != 0 && r.found.both_nan == r.found.elements ? 1 : 0;
  }

  bool differs() const { return differing_pairs + only_in_a + only_in_b != 0; }
};

std::string pair_line(const record_pair& p, const pair_result& r, std::string_view obstacle) {
  if (!r.is_paired())
    return place_text(p);
  if (r.has_obstacle || r.found.worst == no_index)
    return place_text(p) + (r.has_obstacle ? fmt::format(": {}", obstacle) : "");
  return fmt::format("{}: {}; worst {}; {}", place_text(p), norms_text(r.found),
                     worst_text(p, r.found), passing_text(r.found));
}

class difference {
public:
  explicit difference(comparison& compared)
      : compared_(compared), is_auto_(compared.options().is_auto) {
    for (const pair_result& r : compared.results())
      all_.add(r);
  }

  // Refuses where "no difference" would mislead.
  int status() const {
    if (all_.differs())
      return different;
    if (all_.pairs == 0)
      refuse("there is nothing to compare");
    if (all_.unread_pairs == all_.pairs)
      refuse("there is nothing to compare: no record was read; debug-print show says why");
    if (compared_.outcome().records_are_missing)
      refuse(fmt::format("{} in {}, but records are missing",
                         is_auto_ ? "only noise" : "no difference", counted(all_.pairs, "pair")));
    return 0;
  }

  std::string text() const { return all_.differs() ? first_findings() : agreement(); }

  void print() const {
    write_stdout(text());
    if (!all_.differs())
      return;
    print_sites();
    write_stdout(fmt::format("{} of {} {}; {} only in A, {} only in B\n", all_.differing_pairs,
                             counted(all_.pairs, "pair"), is_auto_ ? "out of line" : "differ",
                             counted(all_.only_in_a, "record"), all_.only_in_b));
  }

  void print_pairs() const {
    text_buffer out(write_stdout);
    out.put('\n');
    for (const pair_result& r : compared_.results()) {
      std::string_view status = r.found.worst == no_index ? "equal" : is_auto_ ? "noise" : "close";
      if (!r.is_paired())
        status = r.which.in_a != 0 ? "only in A" : "only in B";
      else if (r.differs)
        status = "differs";
      else if (r.is_unread)
        status = "not read";
      out.print("{:<9}  {}\n", status, compared_.text_of(r));
      out.flush_if_large();
    }
    out.flush();
  }

  void print_json() const {
    text_buffer out(write_stdout);
    out.print(R"({{"same":{},"text":{},"first":)", !all_.differs(), json_string(text()));
    if (const pair_result* r = all_.first_differing) {
      std::vector<std::string> objects;
      for (const pattern& p : first_patterns())
        objects.push_back(
            fmt::format(R"({{"kind":"{}","text":{}}})", p.kind, json_string(p.words)));
      out.print(R"({{{},{},"patterns":[{}]}})", compared_.text_of(*r), judged_json(*r),
                fmt::join(objects, ","));
    } else {
      out.put("null");
    }
    std::vector<std::string> notes = compared_.outcome().problems;
    std::ranges::transform(notes, notes.begin(), json_string);
    out.print(R"(,"counts":{{"pairs":{},"differing":{},"only_in_a":{},"only_in_b":{},)"
              R"("all_nan":{},"not_read":{}}},"notes":[{}],"pairs":[)",
              all_.pairs, all_.differing_pairs, all_.only_in_a, all_.only_in_b, all_.pairs_of_nan,
              all_.unread_pairs, fmt::join(notes, ","));
    std::string_view separator = "\n";
    for (const pair_result& r : compared_.results()) {
      out.print("{}{{{},{}}}", std::exchange(separator, ",\n"), compared_.text_of(r),
                judged_json(r));
      out.flush_if_large();
    }
    out.put("]}\n");
    out.flush();
  }

private:
  std::string agreement() const {
    std::string words = fmt::format("{} in {}", is_auto_ ? "only noise" : "no difference",
                                    counted(all_.pairs, "pair"));
    if (all_.pairs_of_nan != 0 && all_.pairs_of_nan == all_.pairs_with_elements)
      words += ", but nothing but NaN was compared";
    else if (all_.pairs_of_nan != 0)
      words += fmt::format(", but nothing but NaN was compared in {} of them", all_.pairs_of_nan);
    if (all_.unread_pairs != 0)
      words += fmt::format("; in {} of them neither side was read", all_.unread_pairs);
    if (all_.max_error != 0 && is_auto_)
      words += fmt::format("; the largest relative L2 error is {:.3g}", all_.max_relative_l2);
    else if (all_.max_error != 0)
      words += fmt::format("; the largest error, {}, is within the tolerance",
                           error_text(all_.max_error));
    return words + '\n';
  }

  std::string first_findings() const {
    std::string words;
    if (all_.first_differing != nullptr)
      words += describe_divergence(*all_.first_differing) + '\n';
    if (const pair_result* r = all_.first_unpaired)
      words += fmt::format("first unpaired record, only in {}: {}\n\n",
                           r->which.in_a != 0 ? 'A' : 'B', place_text(compared_.load(*r)));
    return words;
  }

  const record_pair& first_pair() const {
    if (!first_pair_)
      first_pair_ = compared_.load(*all_.first_differing);
    return *first_pair_;
  }

  const std::vector<pattern>& first_patterns() const {
    if (!first_patterns_)
      first_patterns_ = compared_.patterns_in(first_pair(), *all_.first_differing);
    return *first_patterns_;
  }

  std::string describe_divergence(const pair_result& r) const {
    const record_pair& p = first_pair();
    std::string words =
        fmt::format("first {}: {}\n", is_auto_ ? "out of line" : "divergence", place_text(p));
    if (!p.a_is_array && !p.b_is_array && site_label(*p.a) != site_label(*p.b))
      words += fmt::format("  in B it is at {}\n", printable(site_label(*p.b)));
    if (r.has_obstacle)
      return fmt::format("{}  {}\n", words, obstacle_in(p));
    words += is_auto_ ? fmt::format("  {}\n", ruling_text(r)) : describe_first_element(p, r.found);
    words += fmt::format("  whole: {}\n  worst: {}\n  {}\n", norms_text(r.found),
                         worst_text(p, r.found), passing_text(r.found));
    for (const pattern& found : first_patterns())
      words += fmt::format("  pattern: {}\n", found.words);
    return words;
  }

  std::string describe_first_element(const record_pair& p, const verdict& v) const {
    const auto side = [&](const record& r, const record& other) {
      return value_text(r, v.first, other.type) +
             (r.type == other.type ? "" : fmt::format(" ({})", name_of(r.type)));
    };
    std::string words;
    if (!p.subject().axes.empty())
      words = fmt::format("  index: [{}], the first of {} that differ among {}\n",
                          fmt::join(p.subject().index_of(v.first), ", "), v.differing, v.elements);
    const gap g = comparer(*p.a, *p.b, compared_.options().allowed).at(v.first, true);
    return fmt::format("{}  A:     {}\n  B:     {}\n  error: {} (relative {}, {} ulp)\n", words,
                       side(*p.a, *p.b), side(*p.b, *p.a), error_text(g.error),
                       error_text(g.relative), error_text(g.ulps));
  }

  void print_sites() const {
    std::vector<totals> by_site(compared_.sites().size());
    std::vector<u32> listed;
    bool has_unlisted_sites = false;
    for (const pair_result& r : compared_.results()) {
      const bool is_notable = r.differs || !r.is_paired();
      if (is_notable && (r.site == unlisted_site || !by_site[r.site].differs())) {
        if (r.site != unlisted_site &&
            listed.size() < (is_auto_ ? max_listed_sites_out_of_line : max_listed_sites))
          listed.push_back(r.site);
        else
          has_unlisted_sites = true;
      }
      if (r.site != unlisted_site)
        by_site[r.site].add(r);
    }
    table rows({"name", "at", ">pairs", is_auto_ ? ">out of line" : ">differ",
                is_auto_ ? ">relative L2" : ">elements", ">max error", ">only in A", ">only in B"});
    for (const u32 number : listed) {
      const totals& t = by_site[number];
      const compared_site& s = compared_.sites()[number];
      rows.add({s.name, s.at, std::to_string(t.pairs), std::to_string(t.differing_pairs),
                is_auto_ ? fmt::format("{:.3g}", t.max_relative_l2)
                         : std::to_string(t.differing_elements),
                t.differing_elements == 0 ? "-" : error_text(t.max_error),
                std::to_string(t.only_in_a), std::to_string(t.only_in_b)});
    }
    rows.print();
    write_stdout(has_unlisted_sites ? "  more sites differ than are listed; --pairs lists all\n\n"
                                    : "\n");
  }

  comparison& compared_;
  bool is_auto_;
  totals all_;
  mutable std::optional<record_pair> first_pair_;
  mutable std::optional<std::vector<pattern>> first_patterns_;
};

} // namespace

int run_diff(const arguments& args) {
  command_syntax syntax{"diff A B [FLAGS]", 2, 2, comparison_options::flags()};
  syntax.flags.push_back({"pairs", "", "also list every pair, with the measures of its error"});
  syntax.flags.push_back({"json", "", "write all that as one JSON object instead"});
  const std::optional<command_line> line = parse_command_line(syntax, args);
  if (!line)
    return 0;
  const bool writes_json = line->has("json");
  pair_visitor describe;
  if (writes_json || line->has("pairs"))
    describe = [&](const record_pair& p, const pair_result& r) {
      return (writes_json ? measured_json : pair_line)(p, r, r.has_obstacle ? obstacle_in(p) : "");
    };
  comparison compared(line->operands[0], line->operands[1], comparison_options::from(*line),
                      describe);
  const difference found(compared);
  const int status = found.status();
  if (writes_json) {
    found.print_json();
    return status;
  }
  found.print();
  if (line->has("pairs"))
    found.print_pairs();
  return status;
}

} // namespace debug_print::tools
