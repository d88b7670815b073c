// debug-print show: prints a trace's records as the program would have.
#include "format/formatter.h"
#include "format/text_limit.h"
#include "trace/read/trace_set.h"

namespace debug_print::tools {

int run_show(const arguments& args) {
  const std::optional<command_line> line =
      parse_command_line({"show TRACE... [FLAGS]", 1, SIZE_MAX, {}, true}, args);
  if (!line)
    return 0;
  trace_set traces(line->operands, line->filters);
  formatter format(line->filters.options);
  text_limit limit(line->filters.options.limit);
  text_buffer out(write_stdout);
  traces.scan("reading", {[&](const stored_record& s) {
                            if (limit.admits(s.value))
                              format.write(out, s.value);
                            if (out.view().size() >= 65536)
                              out.flush();
                          },
                          [&](const finished_launch& launch, const process_id& process) {
                            limit.forget(launch.origin, process.rank);
                          },
                          [&] { out.flush(); }});
  out.flush();
  for (const std::string& withheld : limit.take_report())
    note(withheld);
  return 0;
}

} // namespace debug_print::tools
