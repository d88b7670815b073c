#include "format/flight_text.h"

#include "core/text.h"
#include "core/value_text.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <map>
#include <stdexcept>

namespace debug_print::runtime {
namespace {

constexpr size_t most_places = 12;
constexpr size_t most_lines_of_a_place = 6;
constexpr size_t most_ranges = 4;
constexpr u64 most_cells = 1024;
// In the order in which they stand for a cell's blocks.
constexpr std::string_view symbols = "ABCDEFGHIJKL+_.?";
enum : u8 { elsewhere = most_places, not_begun, ended, not_followed };

// "block 7" or "blocks 0-6, 8". The numbers are in order.
std::string ranges_of(std::string_view noun, const std::vector<u32>& numbers) {
  std::vector<std::string> parts;
  size_t next = 0;
  while (next < numbers.size() && parts.size() < most_ranges) {
    const u32 first = numbers[next++];
    while (next < numbers.size() && numbers[next] == numbers[next - 1] + 1)
      ++next;
    parts.push_back(numbers[next - 1] == first ? fmt::to_string(first)
                                               : fmt::format("{}-{}", first, numbers[next - 1]));
  }
  return fmt::format("{}{} {}{}", noun, numbers.size() == 1 ? "" : "s", fmt::join(parts, ","),
                     next < numbers.size() ? fmt::format(" and {} more", numbers.size() - next)
                                           : "");
}

std::string ranges_of(std::string_view noun, u32 mask) {
  std::vector<u32> numbers;
  for (; mask != 0; mask &= mask - 1)
    numbers.push_back(static_cast<u32>(std::countr_zero(mask)));
  return ranges_of(noun, numbers);
}

// Where some lanes of a warp are. Warps that agree in all of this share a line.
struct sighting {
  std::string place;
  u32 lanes = 0; // none for the whole warp
  std::string details = {};
  double value = 0; // the first of the details; never a NaN

  auto operator<=>(const sighting&) const = default;
};

class survey {
public:
  explicit survey(const flight_evidence& seen)
      : seen_(seen), area_(seen.launch.area), first_(extent_of(seen.launch).first),
        threads_(seen.launch.block[0] * seen.launch.block[1] * seen.launch.block[2]),
        warps_(divide_up(threads_, 32U)), ranks_(area_.blocks, not_begun) {
    for (u32 block = 0; block < area_.blocks; ++block)
      visit_block(block);
  }

  flight_report write(std::string_view opening) {
    const auto& [x, y, z] = seen_.launch.grid;
    const u64 blocks = u64{x} * y * z;
    const u64 waiting = static_cast<u64>(std::ranges::count(ranks_, not_begun));
    flight_report report;
    report.text = fmt::format("{}{}; {} of {} ended", opening, verdict(),
                              std::ranges::count(ranks_, ended), counted(blocks, "block"));
    report.text += waiting != 0 ? fmt::format(", {} not begun\n", waiting) : "\n";
    write_places(report);
    if (blocks > area_.blocks)
      report.text += fmt::format("  blocks from {} on have no room for breadcrumbs; raise "
                                 "DEBUG_PRINT_BUFFER\n",
                                 area_.blocks);
    report.blocks_per_cell = divide_up(blocks, most_cells);
    std::vector<u8> cells(divide_up(blocks, report.blocks_per_cell), not_followed);
    for (u32 block = 0; block < area_.blocks; ++block)
      cells[block / report.blocks_per_cell] =
          std::min(cells[block / report.blocks_per_cell], ranks_[block]);
    for (const u8 rank : cells)
      report.cells += symbols[rank];
    for (u8 rank = elsewhere;
         const char* words : {"elsewhere", "not begun", "ended", "no room for breadcrumbs"})
      if (const char symbol = symbols[rank++]; report.cells.find(symbol) != std::string::npos)
        report.legend += fmt::format("{} {}\n", symbol, words);
    return report;
  }

private:
  struct line {
    const sighting* where;
    u32 warps;
    const std::vector<u32>* blocks;

    u64 size() const { return blocks->size() * static_cast<u64>(std::popcount(warps)); }
  };
  struct place_lines {
    u64 size = 0;
    std::vector<line> lines;
  };

  template <class T> T read(u64 offset) const { return bit_copy<T>(seen_.crumbs[offset - first_]); }

  // A poll is no step forward.
  bool has_moved(u32 offset) const {
    if (seen_.earlier.empty())
      return false;
    const u8* now = &seen_.crumbs[offset - first_];
    const u8* before = &seen_.earlier[offset - first_];
    constexpr size_t values = offsetof(trail, values);
    return !std::equal(now, now + offsetof(trail, polled), before) ||
           !std::equal(now + values, now + area_.trail_bytes, before + values);
  }

  void visit_block(u32 block) {
    std::map<sighting, u32> found; // with a bit for each warp
    u32 begun = 0;
    u32 gone = 0;
    u32 moving = 0;
    for (u32 warp = 0; warp < warps_; ++warp) {
      const u32 offset = area_.trails + (((block * warps_) + warp) * area_.trail_bytes);
      const auto own = read<trail>(offset);
      if (own.tag != area_.tag) {
        found[{"has not begun"}] |= 1U << warp;
        continue;
      }
      ++begun;
      const bool moves = has_moved(offset);
      moving += moves ? 1 : 0;
      const u32 lanes = std::min(threads_ - (warp * 32), 32U);
      std::map<u16, u32> by_code;
      for (u32 lane = 0; lane < lanes; ++lane)
        by_code[own.lanes[lane]] |= 1U << lane;
      by_code.erase(lane_has_ended);
      if (by_code.empty())
        found[{"has ended"}] |= 1U << warp;
      gone += by_code.empty() ? 1 : 0;
      // Which lanes have polled is known only if they alone wait on an mbarrier.
      const bool knows_poll = std::ranges::count_if(by_code, [&](const auto& lanes_at) {
                                return waits_on_mbarrier(lanes_at.first);
                              }) == 1;
      for (const auto [code, mask] : by_code) {
        sighting where = sight(own, offset, code);
        where.lanes = std::cmp_equal(std::popcount(mask), lanes) ? 0 : mask;
        where.details += moves ? ", moving" : "";
        if (knows_poll && waits_on_mbarrier(code) && own.polled != 0)
          where.details += "\n    " + describe_barrier(own, !moves && !seen_.earlier.empty());
        found[where] |= 1U << warp;
      }
    }
    if (begun == 0)
      return;
    ranks_[block] = gone == warps_ ? ended : elsewhere;
    if (gone == warps_) {
      still_ends_ = still_ends_ || moving != 0;
      return;
    }
    moving_ += moving;
    for (const auto& [where, warps] : found)
      blocks_[{where, warps}].push_back(block);
  }

  const known_place* place_at(u16 code) const {
    const size_t number = static_cast<size_t>(code - first_place) / 2;
    return code >= first_place && number < seen_.places.size() ? &seen_.places[number] : nullptr;
  }

  bool waits_on_mbarrier(u16 code) const {
    return code % 2 == 0 && place_at(code) != nullptr &&
           place_at(code)->listed.kind == place_kind::mbarrier;
  }

  sighting sight(const trail& own, u32 offset, u16 code) const {
    const known_place* const place = place_at(code);
    if (place == nullptr)
      return {"has passed no site"};
    const listed_place& listed = place->listed;
    const auto number = static_cast<u32>(place - seen_.places.data());
    const bool has_values = own.place == number;
    std::array<std::string, 4> words; // what it is, its file, and its values' names
    text_buffer label;
    if (listed.kind >= place_kind::barrier) {
      size_t part = 0;
      for (const char c : place->text)
        c == '\0' ? void(++part) : words.at(part).push_back(c);
      write_name(label, fmt::format("{}:{} {} {}", words[1], listed.line,
                                    code % 2 == 0 ? "waits at" : "is past", words[0]));
    } else if (const std::optional<site_words> site = seen_.find_site(
                   listed.kind == place_kind::any_site && has_values ? bit_copy<u64>(own.values)
                                                                     : listed.site)) {
      words[2] = site->expression;
      const bool has_title = !site->title.empty() && site->title != site->expression;
      write_name(label, fmt::format("{}:{} {}", base_name(site->file),
                                    listed.line != 0 ? listed.line : site->line,
                                    has_title ? '"' + site->title + '"' : site->expression));
      if (listed.when != moment::statement)
        label.print(" {}", name_of(listed.when));
    } else {
      words[2] = "value";
      label.put(listed.line != 0 ? fmt::format("a site at line {}", listed.line) : "a site");
    }

    text_buffer details;
    double value = 0;
    if (listed.kind != place_kind::any_site && number < max_counters - 1)
      if (const auto passes = read<u32>(offset + sizeof(trail) + (size_t{4} * number)); passes != 0)
        details.print(", pass {}", passes - 1);
    for (size_t i = 0; i < 2 && has_values; ++i)
      if (listed.types[i] != dtype::composite) {
        details.put(", ");
        write_name(details, words[2 + i]);
        details.put(" = ");
        const size_t start = details.view().size();
        write_value(
            details, listed.types[i],
            {reinterpret_cast<const u8*>(&own.values[i]), facts_of(listed.types[i]).bytes()}, {});
        if (i == 0)
          value = listed.types[0] == dtype::ptr
                      ? static_cast<double>(bit_copy<u64>(own.values))
                      : to_number<double>(details.view().substr(start)).value_or(0);
      }
    return {std::string(label.view()), 0, std::string(details.view()),
            std::isnan(value) ? INFINITY : value};
  }

  // A poll fails while the phase under way has its parity. If the warp stands still, that tells whether the
  // arrivals have completed their phase, or bytes hold it back.
  std::string describe_barrier(const trail& own, bool stands_still) const {
    const u32 address = own.polled & barrier_address_bits;
    const bool has_parity = (own.polled & polled_has_parity) != 0;
    const u32 parity = (own.polled & polled_parity_bit) != 0 ? 1 : 0;
    std::string wanted =
        has_parity ? fmt::format("it waits for parity {}", parity) : "it waits for a phase to end";
    const u64 at =
        u64{own.ledger} + (address / sizeof(u64) % ledger_entries * sizeof(ledger_entry));
    if (at < area_.ledgers || at >= area_.trails)
      return wanted;
    const auto entry = read<ledger_entry>(at);
    if (entry.address != address || entry.count == 0 ||
        entry.weighted_arrivals != entry.arrivals * address)
      return wanted;
    const bool expects = entry.expecting_address == address;
    const u32 phase = entry.arrivals / entry.count;
    const u32 arrived = entry.arrivals % entry.count;
    const std::string needed = counted(entry.count, "arrival");
    if (stands_still && has_parity && phase % 2 != parity && arrived == 0 && phase != 0 && expects)
      return fmt::format("{}: phase {} has its {}, but not the {} that it expects", wanted,
                         phase - 1, needed, counted(entry.expected_bytes, "byte"));
    const std::string bytes = expects ? fmt::format("; the last expect_tx was for {}",
                                                    counted(entry.expected_bytes, "byte"))
                                      : "";
    if (stands_still && has_parity && phase % 2 == parity)
      return fmt::format("{}: phase {} has {} of {}{}", wanted, phase, arrived, needed, bytes);
    return fmt::format("{}: the barrier has had {}, and a phase takes {}{}", wanted,
                       counted(entry.arrivals, "arrival"), entry.count, bytes);
  }

  std::string verdict() const {
    if (seen_.earlier.empty())
      return "";
    if (still_ends_)
      return ", and is slow: blocks still end";
    return moving_ == 0 ? ", and is stuck"
                        : fmt::format(", and is slow or in a livelock, with {} moving",
                                      counted(moving_, "warp"));
  }

  // Among many warps, one whose index is out of bounds has the lowest or the highest.
  static void bring_extremes_forward(std::span<line> lines) {
    for (const int sign : {1, -1})
      if (lines.size() > most_lines_of_a_place)
        std::iter_swap(
            lines.begin() + most_lines_of_a_place - (sign == 1 ? 2 : 1),
            std::ranges::min_element(lines.subspan(most_lines_of_a_place - (sign == 1 ? 2 : 1)), {},
                                     [&](const line& l) { return sign * l.where->value; }));
  }

  // The places with the fewest warps come first, and so do the lines of each.
  void write_places(flight_report& report) {
    std::map<std::string, place_lines> by_place;
    for (const auto& [key, blocks] : blocks_) {
      place_lines& place = by_place[key.first.place];
      place.size += place.lines.emplace_back(line{&key.first, key.second, &blocks}).size();
    }
    std::vector<place_lines> places;
    for (auto& [name, place] : by_place) {
      std::ranges::sort(place.lines, {}, [](const line& l) {
        return std::tuple(l.size(), l.blocks->front(), l.warps, l.where->lanes);
      });
      bring_extremes_forward(place.lines);
      places.push_back(std::move(place));
    }
    std::ranges::sort(places, {}, [](const place_lines& p) {
      return std::tie(p.size, p.lines.front().where->place);
    });
    u64 unlisted = 0;
    for (size_t rank = 0; rank < places.size(); ++rank) {
      const auto& [size, lines] = places[rank];
      unlisted += rank >= most_places ? size : 0;
      if (rank >= most_places)
        continue;
      report.legend += fmt::format("{} {}\n", symbols[rank], lines.front().where->place);
      u64 rest = size;
      for (const line& l : std::span(lines).first(std::min(lines.size(), most_lines_of_a_place))) {
        const auto& [place, lanes, details, value] = *l.where;
        report.text += fmt::format(
            "  {}, {}{}: {}{}\n", ranges_of("block", *l.blocks), ranges_of("warp", l.warps),
            lanes != 0 ? ", " + ranges_of("lane", lanes) : "", place, details);
        rest -= l.size();
      }
      if (rest != 0)
        report.text += fmt::format("  and {} there\n", counted(rest, "more warp"));
      for (const line& l : lines)
        for (const u32 block : *l.blocks)
          ranks_[block] = std::min(ranks_[block], static_cast<u8>(rank));
    }
    if (unlisted != 0)
      report.text += fmt::format("  and {} at {}\n", counted(unlisted, "warp"),
                                 counted(places.size() - most_places, "other place"));
  }

  const flight_evidence& seen_;
  const trail_area& area_;
  u32 first_;
  u32 threads_;
  u32 warps_;
  std::vector<u8> ranks_;                                       // of each block's symbol
  std::map<std::pair<sighting, u32>, std::vector<u32>> blocks_; // with these warps there
  u64 moving_ = 0;
  bool still_ends_ = false;
};

} // namespace

std::vector<known_place> decode_places(std::string_view bytes) {
  std::vector<known_place> places;
  while (!bytes.empty()) {
    if (bytes.size() < sizeof(listed_place))
      throw std::runtime_error("their module's table is cut short; rebuild them");
    const auto listed = bit_copy<listed_place>(bytes.front());
    places.push_back({listed, std::string(bytes.substr(sizeof listed, listed.text_bytes))});
    bytes.remove_prefix(sizeof listed + places.back().text.size());
  }
  return places;
}

crumb_extent extent_of(const flight& launch) {
  const trail_area& area = launch.area;
  const u32 first = std::min(area.ledgers, area.trails);
  const u32 warps = divide_up(launch.block[0] * launch.block[1] * launch.block[2], 32U);
  return {first, area.trails - first + (area.blocks * warps * area.trail_bytes)};
}

flight_report describe_flight(std::string_view opening, const flight_evidence& seen) {
  return survey(seen).write(opening);
}

} // namespace debug_print::runtime
