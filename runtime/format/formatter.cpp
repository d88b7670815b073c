#include "format/formatter.h"

#include "format/banks.h"
#include "format/heat.h"
#include "format/json.h"
#include "format/values.h"

namespace debug_print::runtime {

void formatter::write(text_buffer& out, const record& r) {
  update_labels(r);
  write(out, r, labels_);
}

void formatter::write(text_buffer& out, const record& r, origin_labels labels) const {
  if (options_.format == text_format::json)
    write_json(out, r);
  else if (r.kind != record_kind::tensor || r.status == view_status::unprintable ||
           (r.axes.empty() && r.has_elements && options_.format != text_format::meta))
    write_line(out, r, labels);
  else
    write_tensor(out, r, labels);
  out.put('\n');
}

void formatter::update_labels(const record& r) {
  if (!r.launch)
    return;
  labels_.device = labels_.device || r.launch->device != 0;
  if (r.launch->kernel.empty() || labels_.launch)
    return;
  if (!first_kernel_)
    first_kernel_ = r.launch->kernel;
  labels_.launch = r.launch->number != 0 || r.launch->kernel != *first_kernel_;
}

// A scalar, a mark or a call.
void formatter::write_line(text_buffer& out, const record& r, origin_labels labels) const {
  const bool compact = options_.format == text_format::compact;
  out.put(r.kind == record_kind::call ? "call " : "");
  write_name(out, r.name);
  if (r.status == view_status::unprintable) {
    out.put(" = <not printable>");
  } else if (r.kind == record_kind::tensor) {
    out.put(" = ");
    const notation how = options_.format == text_format::hex ? notation::hex : notation::fitting;
    write_item(out, r, 0, {compact ? notation::fixed : how, options_.precision});
  }
  if (!compact) {
    out.put("  (");
    write_origin(out, r, labels);
    out.put(')');
    if (!r.remark.empty()) {
      out.put(' ');
      write_name(out, r.remark);
    }
  }
}

void formatter::write_tensor(text_buffer& out, const record& r, origin_labels labels) const {
  if (options_.format == text_format::compact) {
    write_fixed_fields(out, r);
    for (const std::string_view caution : {fragment_remark, torn_remark})
      if (r.remark.find(caution) != std::string::npos)
        out.print(", {}", caution.substr(0, caution.find(" (")));
  } else {
    write_header(out, r, labels);
  }
  if (r.status != view_status::ok)
    out.print(", not read: {}", explain(r.status));
  if (!r.has_elements || options_.format == text_format::meta)
    return;

  const bool wants_banks = options_.format == text_format::banks && r.space == memory_space::shared;
  const std::optional<record> banks = wants_banks ? banks_of(r) : std::nullopt;
  if (wants_banks)
    out.put(banks ? ", banks:" : ", its banks are not known; values:");
  out.put('\n');
  if (banks) {
    write_nested(out, *banks, options_);
  } else if (options_.format == text_format::compact) {
    write_compact(out, r, options_);
  } else if (options_.format == text_format::stats) {
    write_statistics(out, r, options_.precision);
  } else if (options_.format == text_format::heat && has_heat(r)) {
    write_heat(out, r, takes_colour(options_.output), options_.precision);
    write_statistics(out, r, options_.precision);
  } else if (write_nested(out, r, options_)) {
    out.put('\n');
    write_statistics(out, r, options_.precision);
  }
}

} // namespace debug_print::runtime
