// One call of the program's to CUDA, while a handler works on it.
#ifndef DEBUG_PRINT_CUDA_INTERCEPT_INTERCEPTION_H
#define DEBUG_PRINT_CUDA_INTERCEPT_INTERCEPTION_H

#include "cuda/intercept/calls.h"

#include <optional>
#include <tuple>

namespace debug_print::runtime {
class session;
}

namespace debug_print::runtime::cuda {

// Whether a handler also runs while the runtime is dormant, and so does not count on an owner.
template <auto Handler> inline constexpr bool serves_dormant = false;

// If the handler does not make the call, or throws before it has, the call is made after it.
class intercepted_call {
public:
  session& owner() const { return *session_; }
  bool has_owner() const { return session_ != nullptr; }
  // Gives the call an owner if `kernel` is annotated. Returns whether it has one.
  bool wake_for(const void* kernel);
  const runtime_api* runtime() const { return target_.runtime; }

  // Names the default stream that the caller means.
  stream_handle explicit_stream(stream_handle stream) const;

  // Makes the call as the program gave it, unless it has been made or answered. Returns its status.
  int forward();

  // Gives the program this status, for a call that the handler has carried out in another way.
  int answer(int status) { return status_.emplace(status); }

  int run(bool is_served_dormant = false) noexcept;

protected:
  explicit intercepted_call(const call_target& target) : target_(target) {}
  ~intercepted_call() = default;

  any_function* real() const { return target_.real; }

private:
  virtual int make() = 0;
  virtual void handle() = 0;

  const call_target& target_;
  session* session_ = nullptr;
  std::optional<int> status_;
};

template <class... Parameters> class typed_call : public intercepted_call {
public:
  // Makes the call with other arguments, as often as it is asked to. The program gets the last status.
  int forward_with(Parameters... arguments) {
    return answer(reinterpret_cast<int (*)(Parameters...)>(real())(arguments...));
  }

protected:
  using intercepted_call::intercepted_call;
  ~typed_call() = default;
};

template <auto Handler, class... Parameters>
class handled_call final : public typed_call<Parameters...> {
public:
  explicit handled_call(const call_target& target, Parameters... arguments)
      : typed_call<Parameters...>(target), arguments_(arguments...) {}

private:
  int make() override {
    return std::apply([this](Parameters... all) { return this->forward_with(all...); }, arguments_);
  }

  void handle() override { pass_to(Handler); }

  // A handler declares only as many of the leading parameters as it needs.
  template <class Call, class... Leading> void pass_to(void (*handler)(Call&, Leading...)) {
    [&]<size_t... Index>(std::index_sequence<Index...>) {
      handler(*this, std::get<Index>(arguments_)...);
    }(std::index_sequence_for<Leading...>());
  }

  std::tuple<Parameters...> arguments_;
};

// An interceptor<Parameters...>. Out of line, since each of a call's hooks would hold a copy.
template <auto Handler, class... Parameters>
[[gnu::noinline]] int intercept(const call_target& target, Parameters... arguments) {
  return handled_call<Handler, Parameters...>(target, arguments...).run(serves_dormant<Handler>);
}

} // namespace debug_print::runtime::cuda

#endif
