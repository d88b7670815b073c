// Pairs the records of a run with those of another run, or with reference arrays.
#ifndef DEBUG_PRINT_TOOLS_TRACE_PAIR_PAIRING_H
#define DEBUG_PRINT_TOOLS_TRACE_PAIR_PAIRING_H

#include "trace/pair/matches.h"

namespace debug_print::tools {

struct record_pair {
  std::optional<record> a; // none if it is only in B
  std::optional<record> b;
  bool a_is_array = false;
  bool b_is_array = false;
  std::string obstacle = {}; // why its shards do not make up the other side

  bool is_paired() const { return a && b; }
  bool is_bare_array() const { return (!a && b_is_array) || (!b && a_is_array); }
  // The side that says where the record was taken.
  const record& subject() const { return !a || (a_is_array && b) ? *b : *a; }
};

struct pairing_outcome {
  std::vector<std::string> inputs;
  std::vector<std::string> problems; // already told to the user
  bool records_are_missing = false;

  void include(const trace_set& traces);
};

std::vector<flag> pairing_flags();
pairing_options read_pairing_options(const command_line& line);

// A pair's payloads are checked while they are compared, so that each is read once.
class pair_check {
public:
  void advance(double from, double to);

private:
  friend class pairing;
  struct part {
    size_t side;
    record_location where;
    payload_check check;
  };
  std::vector<part> parts_;
};

class pairing {
public:
  // Each operand names a run's traces; one of them may instead name a file of arrays.
  pairing(const std::string& a, const std::string& b, pairing_options options);

  // In the order of the files, so that they are read from start to end.
  std::span<const match> matches() { return matches_.all(); }
  record_pair load(const match& m);
  // It is the same in every pairing with this B.
  record_location location_in_b(const match& m) { return matches_.b_of(m).front(); }

  pair_check start_check(const match& m);
  // What is left of the match, without a side that is damaged.
  match finish_check(match m, pair_check& check);

  pairing_outcome outcome() const;

private:
  match_list::locations locations_of(const match& m, size_t side);
  std::optional<record> load_side(const match& m, size_t side, std::string& obstacle);

  pairing_options options_;
  std::array<std::optional<trace_set>, 2> traces_; // none for the side that has the arrays
  std::optional<array_file> arrays_;
  match_list matches_;
};

} // namespace debug_print::tools

#endif
