#include "format/parallel.h"

#include "core/threads.h"

#include <deque>

namespace debug_print::runtime {
namespace {

constexpr u64 piece_elements = 32768;
constexpr size_t pieces_at_once = 6;

} // namespace

void write_in_pieces(text_buffer& out, u64 count, u64 weight, const piece_writer& write) {
  // An index that holds more than a piece is cut up along a later axis.
  if (weight == 0 || weight > piece_elements || count * weight <= 2 * piece_elements) {
    write(out, 0, count);
    return;
  }
  const u64 length = piece_elements / weight;
  std::deque<std::future<text_buffer>> running;
  for (u64 next = 0; next < count || !running.empty(); running.pop_front()) {
    for (; next < count && running.size() < pieces_at_once; next += length)
      running.push_back(in_background([&write, next, end = std::min(next + length, count)] {
        text_buffer piece;
        write(piece, next, end);
        return piece;
      }));
    out.put(running.front().get().view());
    out.flush_if_large();
  }
}

} // namespace debug_print::runtime
