// What the runtime's stand-in for NVRTC and `debug-print nvrtc`, which does the work, tell each other.
#ifndef DEBUG_PRINT_JIT_JOB_H
#define DEBUG_PRINT_JIT_JOB_H

#include <cstdint>
#include <cstring>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace debug_print::runtime::jit {

// The values of nvrtc.h's enumerators.
constexpr int nvrtc_success = 0;
constexpr int nvrtc_invalid_input = 3;
constexpr int nvrtc_compilation_error = 6;
constexpr int nvrtc_invalid_name_expression = 10;

// A macro that is defined wherever the stand-in takes part. debug_print.instrument tests it.
constexpr const char* witness = "__DEBUG_PRINT_NVRTC__";

using texts = std::vector<std::string>;

// A program, as NVRTC was given it.
struct job {
  std::string library; // the path of that NVRTC
  std::string source;
  std::string name;
  texts header_names;
  texts headers;
  texts expressions;
  texts options;

  template <class Visit> void fields(Visit& visit) {
    visit(library, source, name, header_names, headers, expressions, options);
  }
};

struct product {
  bool is_annotated = false; // if not, NVRTC is to compile the program as it is
  int status = nvrtc_success;
  std::string log;
  std::string ptx;
  std::string cubin;
  texts lowered_names; // one for each expression

  template <class Visit> void fields(Visit& visit) {
    visit(is_annotated, status, log, ptx, cubin, lowered_names);
  }
};

class encoder {
public:
  template <class... Fields> void operator()(const Fields&... all) { (add(all), ...); }

  std::string bytes;

private:
  void add(std::int64_t number) {
    bytes.append(reinterpret_cast<const char*>(&number), sizeof number);
  }
  void add(const std::string& text) {
    add(std::ssize(text));
    bytes += text;
  }
  void add(const texts& list) {
    add(std::ssize(list));
    for (const std::string& text : list)
      add(text);
  }
};

// Throws if the bytes are cut short.
class decoder {
public:
  explicit decoder(std::string_view bytes) : rest_(bytes) {}

  template <class... Fields> void operator()(Fields&... all) { (read(all), ...); }

private:
  std::string_view take(size_t count) {
    if (count > rest_.size())
      throw std::runtime_error("its message is cut short");
    const std::string_view taken = rest_.substr(0, count);
    rest_.remove_prefix(count);
    return taken;
  }
  size_t number() {
    std::uint64_t value = 0;
    std::memcpy(&value, take(sizeof value).begin(), sizeof value);
    return value;
  }
  void read(bool& flag) { flag = number() != 0; }
  void read(int& value) { value = static_cast<int>(number()); }
  void read(std::string& text) { text = take(number()); }
  void read(texts& list) {
    for (size_t left = number(); left != 0; --left)
      read(list.emplace_back());
  }

  std::string_view rest_;
};

template <class Message> std::string encode(Message message) {
  encoder out;
  message.fields(out);
  return std::move(out.bytes);
}

template <class Message> Message decode(std::string_view bytes) {
  decoder in(bytes);
  Message message;
  message.fields(in);
  return message;
}

} // namespace debug_print::runtime::jit

#endif
