// From what injected code sends (detail/abi/wire_format.h) to a record.
#ifndef DEBUG_PRINT_CHANNEL_DECODE_H
#define DEBUG_PRINT_CHANNEL_DECODE_H

#include "core/form.h"
#include "core/record.h"

#include <unordered_map>

namespace debug_print::runtime {

using text_views = std::array<std::string_view, text_slots>;

// A dump by host code has no block and no thread, so its header holds these in their place.
inline auto& host_thread_in(auto& header) { return header.block[0]; }
inline auto& step_after_in(auto& header) { return header.block[1]; } // zero if there is no step
inline auto& watch_in(auto& header) { return header.block[2]; }
inline auto& watch_pass_in(auto& header) { return header.thread[0]; }

// Of all that precedes a record's elements.
size_t front_size(const record_header& header);

// Everything but the elements, the launch and the thread.
record describe(const record_header& header, const axis* axes, const text_views& texts);

// For a record that has its elements.
void note_offender(record& r, const record_header& header);

class decoder {
public:
  // The latest record of a form, which borrows its elements from its message.
  struct repeated {
    record latest;
    form_id form = no_form;
    record_header header{};
    std::vector<u8> axes;
    std::string texts; // but for the site's
  };

  // Leaves the launch to the caller, who knows the kernels' names.
  record decode(const record_header& header, shared_bytes message,
                std::shared_ptr<element_store> store);

  // The same for a flood: a record that is like a recent one overwrites it, and allocates nothing.
  // Null if the record can have no form.
  repeated* decode_in_place(const record_header& header, std::span<const u8> message,
                            const launch_origin& origin);

  // Its name, a NUL and its file; empty if no record has carried them.
  std::string_view text_of_site(u64 id) const;

private:
  std::unordered_map<u64, std::string> site_texts_;
  std::array<repeated, form_slots> recent_;
};

} // namespace debug_print::runtime

#endif
