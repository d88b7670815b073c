// debug-print show: prints a trace's records as the program would have.
#include "core/value_text.h"
#include "format/formatter.h"
#include "format/text_limit.h"
#include "trace/read/trace_set.h"

namespace debug_print::tools {
namespace {

void write_lines(text_buffer& out, std::string_view lines, std::string_view indent) {
  for (size_t end = 0; (end = lines.find('\n')) != std::string_view::npos;) {
    out.put(indent);
    write_name(out, lines.substr(0, end));
    out.put('\n');
    lines.remove_prefix(end + 1);
  }
}

void write_flight(text_buffer& out, const flight_report& report) {
  constexpr size_t row_cells = 64;
  write_lines(out, report.text, "");
  if (report.cells.empty())
    return;
  out.print("  its blocks, {} a symbol:\n", report.blocks_per_cell);
  for (size_t first = 0; first < report.cells.size(); first += row_cells)
    write_lines(out, report.cells.substr(first, row_cells) + '\n',
                fmt::format("  {:>8}  ", first * report.blocks_per_cell));
  write_lines(out, report.legend, "    ");
}

} // namespace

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
  for (const flight_report& report : traces.flights())
    write_flight(out, report);
  out.flush();
  for (const std::string& withheld : limit.take_report())
    note(withheld);
  return 0;
}

} // namespace debug_print::tools
