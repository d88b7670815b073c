#include "trace/read/trace_file.h"

#include <atomic>
#include <cstring>
#include <set>

namespace debug_print::tools {

using namespace trace; // NOLINT(google-build-using-namespace)

namespace {

constexpr u64 max_used_bytes = u64{16} << 20;

constexpr u64 least_deferred_bytes = u64{16} << 10;

} // namespace

void payload_check::advance(double from, double to) {
  const auto offset_at = [&](double share) {
    constexpr u64 block = element_store::block_bytes;
    const auto wanted = static_cast<u64>(share * static_cast<double>(payload_.size()));
    return std::min<u64>(divide_up(wanted, block) * block, payload_.size());
  };
  const u64 first = offset_at(from);
  const u64 size = offset_at(to) - first;
  if (size == 0)
    return;
  std::atomic_ref(sum_) += payload_checksum(payload_.substr(first, size), first);
  std::atomic_ref(done_) += size;
}

bool payload_check::finish() {
  return (done_ == payload_.size() ? sum_ : payload_checksum(payload_)) == expected_;
}

trace_file::trace_file(std::string path, mapped_bytes bytes, checking when)
    : path_(std::move(path)), bytes_(std::move(bytes)), when_(when) {
  const std::string_view start = bytes_.text().substr(0, preamble.size());
  if (start.empty())
    refuse(fmt::format("{} is empty, and so not a trace", path_));
  if (start.size() < preamble.size() || !start.starts_with(signature))
    refuse(fmt::format("{} is not a trace; DEBUG_PRINT_TRACE=FILE makes one", path_));
  if (const auto version = bit_copy<u32>(start[signature.size()]); version != format_version)
    refuse(fmt::format("{} is a trace of version {}, and this release reads only version {}", path_,
                       version, format_version));
  if (start != preamble)
    refuse(fmt::format("{} has a damaged preamble; was it copied as text?", path_));
}

// A frame that was cut, and then written after, would swallow the frames that follow it. So its size
// is trusted only if it leads to another frame, or to the end.
bool trace_file::defers(const frame& f, u64 offset) const {
  if (when_ == checking::at_once || f.header.kind != frame_kind::record ||
      f.payload.size() < least_deferred_bytes)
    return false;
  const std::string_view next = bytes_.text().substr(offset + f.size());
  return checksum_of(f.description) == f.header.description_checksum &&
         (next.empty() || frame_at(next));
}

u64 trace_file::next_frame(u64 offset) const {
  const std::string_view all = bytes_.text();
  while (const void* found = memmem(all.data() + offset + 1, all.size() - offset - 1,
                                    frame_signature.data(), frame_signature.size())) {
    offset = static_cast<u64>(static_cast<const char*>(found) - all.data());
    if (frame_at(all.substr(offset)))
      return offset;
  }
  return all.size();
}

void trace_file::count_use(u64 bytes) const {
  used_bytes_ += bytes;
  if (used_bytes_ >= max_used_bytes) {
    bytes_.release_pages();
    used_bytes_ = 0;
  }
}

void trace_file::walk(const frame_visitor& visit, const problem_visitor& complain) const {
  std::set<std::pair<u32, std::optional<int>>> running;
  int damaged_places = 0;
  bool is_cut = false;
  const auto report_damage = [&](const std::string& problem) {
    if (++damaged_places > max_damaged_places)
      refuse(fmt::format("{} is damaged in more than {} places", path_, max_damaged_places));
    complain(fmt::format("{} {}", path_, problem), true);
  };

  for (u64 offset = 0; offset < size();) {
    const std::string_view rest = bytes_.text().substr(offset);
    if (rest.starts_with(preamble)) { // traces may be concatenated
      offset += preamble.size();
      continue;
    }
    const std::optional<frame> f = frame_at(rest);
    if (!f || !(defers(*f, offset) || f->is_intact())) {
      const u64 next = next_frame(offset);
      is_cut = next == size() && is_cut_frame(rest);
      report_damage(
          is_cut ? fmt::format("is cut short: its last {} bytes, from byte {}, are an "
                               "incomplete frame",
                               rest.size(), offset)
                 : fmt::format("is damaged: skipped {} bytes from byte {}", next - offset, offset));
      offset = next;
      continue;
    }
    try {
      const author by = decode_author(*f);
      const frame_kind kind = f->header.kind;
      if (kind == frame_kind::begin)
        running.emplace(by.process, by.rank);
      else if (kind == frame_kind::end)
        running.erase({by.process, by.rank});
      else if (kind == frame_kind::loss)
        complain(fmt::format("{} was written with this warning: {}", path_, decode_loss(*f)), true);
      else if (kind == frame_kind::record || kind == frame_kind::part ||
               kind == frame_kind::launch || kind == frame_kind::flight)
        visit(*f, by, offset);
    } catch (const malformed_frame& error) {
      report_damage(
          fmt::format("has a frame at byte {} that cannot be read: {}", offset, error.what()));
    }
    offset += f->size();
    count_use(f->size());
  }
  bytes_.release_pages();
  for (const auto& [process, rank] : running)
    complain(fmt::format("{} may be incomplete: process {}{} did not end it; it crashed, was "
                         "killed, called exec or _exit, could not write, or is still running",
                         path_, process, rank ? fmt::format(" (rank {})", *rank) : ""),
             false);
}

frame trace_file::visited_frame(u64 offset) const {
  const std::optional<frame> f = frame_at(bytes_.text().substr(offset));
  if (!f)
    refuse(fmt::format("{} changed while it was being read", path_));
  return *f;
}

record trace_file::record_at(u64 offset) const {
  const frame f = visited_frame(offset);
  count_use(f.size());
  return decode_record(f);
}

std::optional<payload_check> trace_file::check_at(u64 offset) const {
  const frame f = visited_frame(offset);
  return defers(f, offset) ? std::optional(payload_check(f)) : std::nullopt;
}

std::string trace_file::describe_damage_at(u64 offset) const {
  return fmt::format("{} is damaged: skipped {} bytes from byte {}", path_,
                     visited_frame(offset).size(), offset);
}

} // namespace debug_print::tools
