// debug-print diff: finds where two runs first differ, and sums up the rest.
#include "trace/compare/compare.h"
#include "trace/compare/pairing.h"

#include <fmt/ranges.h>

#include <algorithm>

namespace debug_print::tools {
namespace {

constexpr int different = 1;
constexpr size_t max_listed_sites = 1000;

struct finding {
  program_order order;
  std::string words;
};

struct site_totals {
  program_order first;
  u64 pairs = 0;
  u64 differing_pairs = 0;
  u64 differing_elements = 0;
  long double max_error = 0;
  u64 only_in_a = 0;
  u64 only_in_b = 0;

  bool differs() const { return differing_pairs + only_in_a + only_in_b != 0; }
};

bool is_bare_array(const record_pair& p) {
  return (p.a == nullptr && p.b_is_array) || (p.b == nullptr && p.a_is_array);
}

std::string describe_divergence(const record_pair& p, const comparer& values, const verdict& v) {
  const record& subject = p.subject();
  std::string words = fmt::format("first divergence: {}\n", describe_place(subject));
  if (!p.a_is_array && !p.b_is_array && site_label(*p.a) != site_label(*p.b))
    words += fmt::format("  in B it is at {}\n", printable(site_label(*p.b)));
  if (!v.obstacle.empty())
    return fmt::format("{}  {}\n", words, v.obstacle);

  const auto side = [&](const record& r, const record& other) {
    return value_text(r, v.first, other.type) +
           (r.type == other.type ? "" : fmt::format(" ({})", name_of(r.type)));
  };
  if (!subject.axes.empty())
    words += fmt::format("  index: [{}], the first of {} that differ among {}\n",
                         fmt::join(subject.index_of(v.first), ", "), v.differing, v.elements);
  const gap g = values.at(v.first, true);
  return fmt::format("{}  A:     {}\n  B:     {}\n  error: {} (relative {}, {} ulp)\n", words,
                     side(*p.a, *p.b), side(*p.b, *p.a), error_text(g.error),
                     error_text(g.relative), error_text(g.ulps));
}

class difference {
public:
  explicit difference(const tolerance& allowed) : allowed_(allowed) {}

  void add(const record_pair& p) {
    site_totals one{p.order};
    if (p.a != nullptr && p.b != nullptr)
      compare(p, one);
    else
      note_unpaired(p, one);
    merge(one, all_);
    const std::pair site(p.subject().name, is_bare_array(p) ? "-" : site_label(p.subject()));
    // A site that has agreed so far may be left out, so that the room goes to those that differ.
    if (sites_.contains(site) || sites_.size() < (one.differs() ? 2 : 1) * max_listed_sites)
      merge(one, sites_.try_emplace(site, site_totals{{no_index}}).first->second);
    else
      has_unlisted_sites_ = has_unlisted_sites_ || one.differs();
  }

  const site_totals& totals() const { return all_; }

  void print() const {
    for (const std::optional<finding>& first : {first_divergence_, first_unpaired_})
      if (first)
        write_stdout(first->words + '\n');
    print_sites();
    write_stdout(fmt::format("{} of {} differ; {} only in A, {} only in B\n", all_.differing_pairs,
                             counted(all_.pairs, "pair"), counted(all_.only_in_a, "record"),
                             all_.only_in_b));
  }

private:
  static void merge(const site_totals& one, site_totals& into) {
    if (one.differs())
      into.first = std::min(into.first, one.first);
    into.pairs += one.pairs;
    into.differing_pairs += one.differing_pairs;
    into.differing_elements += one.differing_elements;
    into.max_error = std::max(into.max_error, one.max_error);
    into.only_in_a += one.only_in_a;
    into.only_in_b += one.only_in_b;
  }

  void compare(const record_pair& p, site_totals& one) {
    const comparer values(*p.a, *p.b, allowed_);
    const verdict v = values.judge();
    one = {p.order, 1, v.differs() ? 1U : 0U, v.differing, v.max_error};
    if (v.differs() && (!first_divergence_ || p.order < first_divergence_->order))
      first_divergence_ = {p.order, describe_divergence(p, values, v)};
  }

  void note_unpaired(const record_pair& p, site_totals& one) {
    ++(p.a != nullptr ? one.only_in_a : one.only_in_b);
    if (!first_unpaired_ || p.order < first_unpaired_->order)
      first_unpaired_ = {p.order, fmt::format("first unpaired record, only in {}: {}\n",
                                              p.a != nullptr ? 'A' : 'B',
                                              is_bare_array(p) ? printable(p.subject().name)
                                                               : describe_place(p.subject()))};
  }

  void print_sites() const {
    std::vector<const decltype(sites_)::value_type*> listed;
    for (const auto& site : sites_)
      if (site.second.differs())
        listed.push_back(&site);
    if (listed.empty())
      return;
    std::ranges::sort(listed, {},
                      [](const auto* site) { return std::tie(site->second.first, site->first); });
    table rows(
        {"name", "at", ">pairs", ">differ", ">elements", ">max error", ">only in A", ">only in B"});
    for (const auto* site : listed) {
      const site_totals& t = site->second;
      rows.add({site->first.first, site->first.second, std::to_string(t.pairs),
                std::to_string(t.differing_pairs), std::to_string(t.differing_elements),
                t.differing_elements == 0 ? "-" : error_text(t.max_error),
                std::to_string(t.only_in_a), std::to_string(t.only_in_b)});
    }
    rows.print();
    write_stdout(has_unlisted_sites_ ? "  more sites differ than can be listed\n\n" : "\n");
  }

  tolerance allowed_;
  site_totals all_;
  std::map<std::pair<std::string, std::string>, site_totals> sites_;
  bool has_unlisted_sites_ = false;
  std::optional<finding> first_divergence_;
  std::optional<finding> first_unpaired_;
};

} // namespace

int run_diff(const arguments& args) {
  const std::optional<command_line> line =
      parse_command_line({"diff A B [FLAGS]", 2, 2, tolerance::flags()}, args);
  if (!line)
    return 0;
  difference found(tolerance::from(*line));
  const pairing_outcome outcome = for_each_pair(line->operands[0], line->operands[1], line->filters,
                                                [&](const record_pair& p) { found.add(p); });
  const site_totals& all = found.totals();
  if (all.differs()) {
    found.print();
    return different;
  }
  if (all.pairs == 0)
    refuse("there is nothing to compare");
  if (outcome.records_are_missing)
    refuse(fmt::format("no difference in {}, but records are missing", counted(all.pairs, "pair")));
  write_stdout(fmt::format("no difference in {}{}\n", counted(all.pairs, "pair"),
                           all.max_error == 0
                               ? ""
                               : fmt::format("; the largest error, {}, is within the tolerance",
                                             error_text(all.max_error))));
  return 0;
}

} // namespace debug_print::tools
