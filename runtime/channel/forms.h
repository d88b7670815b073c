// Makes whole records of those that only repeat an earlier one's form; see device/repeat.h.
#ifndef DEBUG_PRINT_CHANNEL_FORMS_H
#define DEBUG_PRINT_CHANNEL_FORMS_H

#include "core/record.h"

#include <unordered_map>

namespace debug_print::runtime {

class known_forms {
public:
  // Turns a record_kind::form or repeat into a tensor's record, which lasts until the next call. False
  // for a repeat of an unknown form.
  bool restore(shared_bytes& message);

private:
  std::unordered_map<u64, std::vector<u8>> latest_; // the latest record of each form
};

} // namespace debug_print::runtime

#endif
