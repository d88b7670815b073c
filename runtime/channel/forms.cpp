#include "channel/forms.h"

#include <algorithm>
#include <cstring>

namespace debug_print::runtime {

bool known_forms::restore(shared_bytes& message) {
  const std::span<const u8> given = message.view;
  const auto kind = static_cast<record_kind>(given.front());
  if (kind != record_kind::form && kind != record_kind::repeat)
    return true;

  record_header header{};
  std::vector<u8>* whole = nullptr;
  if (kind == record_kind::form) {
    header = bit_copy<record_header>(given.front());
    whole = &latest_[std::exchange(header.offender, 0)];
    whole->assign(given.begin(), given.end());
    header.kind = record_kind::tensor;
  } else {
    const auto repeat = bit_copy<repeat_header>(given.front());
    const auto found = latest_.find(repeat.form);
    if (found == latest_.end())
      return false;
    whole = &found->second;
    const std::span<const u8> elements = given.subspan(sizeof repeat);
    std::ranges::copy(elements, whole->end() - std::ssize(elements));
    header = bit_copy<record_header>(whole->front());
    header.launch = repeat.launch;
    header.address = repeat.address;
    header.block_threads = static_cast<u16>(repeat.block_threads);
  }
  std::memcpy(whole->data(), &header, sizeof header);
  message = {*whole, nullptr};
  return true;
}

} // namespace debug_print::runtime
