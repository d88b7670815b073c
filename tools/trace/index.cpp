// debug-print index: a line of JSON for each sound record, for a reader that wants the values' bytes.
#include "format/json.h"
#include "trace/read/trace_set.h"

namespace debug_print::tools {

int run_index(const arguments& args) {
  const std::optional<command_line> line =
      parse_command_line({"index TRACE... [FLAGS]", 1, SIZE_MAX, {}}, args);
  if (!line)
    return 0;
  if (!line->filters.options.slices.empty())
    refuse("index takes no --slice, since it points to the values as they are stored");
  trace_set traces(line->operands, line->filters);
  text_buffer out(write_stdout);
  traces.scan("reading", {[&](const stored_record& s) {
                start_json(out, s.value);
                if (s.value.has_elements) {
                  out.put(",\"path\":");
                  write_json_string(out, traces.paths()[s.where.file]);
                  out.print(R"(,"frame":{},"checksum":"{:#x}","item_bytes":{})", s.where.offset,
                            s.checksum, s.value.item_bytes);
                }
                out.put("}\n");
                out.flush_if_large();
              }});
  out.flush();
  return 0;
}

} // namespace debug_print::tools
