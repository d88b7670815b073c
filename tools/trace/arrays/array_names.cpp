#include "trace/arrays/array_names.h"

#include "core/text.h"

#include <fmt/ranges.h>

#include <bitset>

namespace debug_print::tools {
namespace {

constexpr size_t max_arrays = 500000;
constexpr size_t max_stem_bytes = 100;
constexpr size_t max_kernel_bytes = 40;

using labels = std::array<std::string, 9>;

std::string sanitized(std::string_view words, size_t max_bytes) {
  std::string safe;
  while (!words.empty() && safe.size() < max_bytes) {
    const size_t length = utf8_length(words);
    const std::string_view c = words.substr(0, std::max<size_t>(length, 1));
    const bool is_safe =
        length != 0 && c != "/" && c != "\\" && printable(c) == c && (c != "." || !safe.empty());
    safe += is_safe ? c : "_";
    words.remove_prefix(c.size());
  }
  return safe;
}

// safetensors reserves one name.
std::string key_stem(std::string_view name) {
  return name.empty() || name == "__metadata__" ? "_" : sanitized(name, max_stem_bytes);
}

labels labels_of(const record& r) {
  const auto place = [](std::string_view kind, const std::array<u32, 3>& xyz) {
    return fmt::format("{}{}", kind, fmt::join(xyz, "_"));
  };
  const bool in_kernel = is_from_kernel(r);
  const bool has_site = !r.file.empty();
  return {r.process_rank ? fmt::format("rank{}", *r.process_rank) : "",
          in_kernel ? sanitized(r.launch->kernel, max_kernel_bytes) : "",
          in_kernel ? fmt::format("launch{}", r.launch->number) : "",
          r.launch && r.launch->replay ? fmt::format("replay{}", *r.launch->replay) : "",
          r.thread ? place("block", r.thread->block) : "",
          r.thread ? place("thread", r.thread->thread) : "",
          has_site ? fmt::format("line{}", r.line) : "",
          std::string(name_of(r.when)),
          has_site ? fmt::format("pass{}", r.pass) : ""};
}

struct namesakes {
  labels first;
  std::bitset<std::tuple_size_v<labels>> varying;
};

// The line says nothing more where the moment tells the records apart.
std::string labelled_key(const record& r, const namesakes& group) {
  constexpr size_t line_label = 6;
  constexpr size_t moment_label = 7;
  std::string key = key_stem(r.name);
  const labels own = labels_of(r);
  for (size_t i = 0; i < own.size(); ++i)
    if (group.varying[i] && !own[i].empty() && !(i == line_label && group.varying[moment_label]))
      key += "." + own[i];
  return key;
}

} // namespace

std::vector<named_array> name_arrays(trace_set& traces,
                                     const std::function<bool(const record&)>& wanted) {
  std::map<std::string, namesakes> groups;
  std::vector<named_array> arrays;
  scan_in_order(traces, "reading", [&](const stored_record& s, const program_order& order) {
    if (s.value.kind != record_kind::tensor || !wanted(s.value) || !s.value.has_elements)
      return;
    if (arrays.size() == max_arrays)
      refuse(fmt::format("there are more than {} tensors; pick some with --name, "
                         "--launch or --hit",
                         max_arrays));
    arrays.push_back({{}, s.where, order});
    const labels own = labels_of(s.value);
    namesakes& group = groups.try_emplace(s.value.name, namesakes{own, {}}).first->second;
    for (size_t i = 0; i < own.size(); ++i)
      group.varying[i] = group.varying[i] || own[i] != group.first[i];
  });

  std::map<std::string, u64> uses;
  for (named_array& array : arrays) {
    const record r = traces.load(array.where);
    array.key = labelled_key(r, groups.at(r.name));
    ++uses[array.key];
  }
  std::map<std::string, u64> next_number;
  for (named_array& array : arrays) {
    if (uses.at(array.key) == 1)
      continue;
    const std::string shared = array.key;
    do
      array.key = fmt::format("{}.{}", shared, next_number[shared]++);
    while (!uses.try_emplace(array.key, 1).second);
  }
  return arrays;
}

} // namespace debug_print::tools
