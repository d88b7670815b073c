// Writes records as text, in the format that the options choose.
#ifndef DEBUG_PRINT_FORMAT_FORMATTER_H
#define DEBUG_PRINT_FORMAT_FORMATTER_H

#include "core/options.h"
#include "format/header.h"

namespace debug_print::runtime {

class formatter {
public:
  explicit formatter(const option_values& options) : options_(options) {}

  // Writes whole lines. Kernel, launch and device are named once they tell records apart.
  void write(text_buffer& out, const record& r);

  // The same in two steps. The first goes in the records' order; any thread may take the second.
  void update_labels(const record& r);
  origin_labels labels() const { return labels_; }
  void write(text_buffer& out, const record& r, origin_labels labels) const;

private:
  void write_line(text_buffer& out, const record& r, origin_labels labels) const;
  void write_tensor(text_buffer& out, const record& r, origin_labels labels) const;

  const option_values& options_;
  std::optional<std::string> first_kernel_;
  origin_labels labels_;
};

} // namespace debug_print::runtime

#endif
