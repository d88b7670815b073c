#include "format/parallel.h"

#include <csignal>
#include <deque>
#include <future>

namespace debug_print::runtime {
namespace {

constexpr u64 piece_elements = 32768;
constexpr size_t pieces_at_once = 6;

std::future<text_buffer> start(const piece_writer& write, u64 first, u64 end) {
  // The thread inherits a full mask, so that it never takes a signal meant for the program.
  sigset_t all;
  sigset_t previous;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &previous);
  std::future<text_buffer> text = std::async([&write, first, end] {
    text_buffer out;
    write(out, first, end);
    return out;
  });
  pthread_sigmask(SIG_SETMASK, &previous, nullptr);
  return text;
}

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
      running.push_back(start(write, next, std::min(next + length, count)));
    out.put(running.front().get().view());
    out.flush_if_large();
  }
}

} // namespace debug_print::runtime
