// A program that dumps host tensors. Usage: host_run SCENARIO [COUNT]
#include <debug_print/debug_print.h>

#include <sys/wait.h>
#include <unistd.h>

#include <cmath>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <string_view>
#include <vector>

namespace {

void count_to(int count) {
  for (int i = 0; i < count; ++i)
    DEBUG_PRINT_SHOW(i);
}

void dump_ramps(int count) {
  std::vector<int> ramp(100000);
  for (size_t i = 0; i < ramp.size(); ++i)
    ramp[i] = static_cast<int>(i);
  for (int i = 0; i < count; ++i)
    DEBUG_PRINT_SHOW(ramp);
}

void dump_nonfinite() {
  std::vector<float> ones(2000, 1);
  ones[500] = NAN;
  DEBUG_PRINT_SHOW(ones);
  const float masked[2][4] = {{NAN, 2, -INFINITY, -INFINITY}, {1, 3, 9, INFINITY}};
  DEBUG_PRINT_SHOW(masked);
  const float leading[] = {NAN, 5, -1};
  DEBUG_PRINT_SHOW(leading);
}

// Parent and child write large records at the same time.
void dump_in_two_processes(int count) {
  count_to(1);
  const pid_t child = fork();
  dump_ramps(count);
  if (child != 0)
    waitpid(child, nullptr, 0);
}

} // namespace

int main(int argc, char** argv) {
  const std::string_view scenario = argv[1];
  const int count = argc > 2 ? static_cast<int>(std::strtol(argv[2], nullptr, 10)) : 1;
  if (scenario == "count" || scenario == "kill")
    count_to(count);
  else if (scenario == "ramps")
    dump_ramps(count);
  else if (scenario == "nonfinite")
    dump_nonfinite();
  else if (scenario == "fork")
    dump_in_two_processes(count);
  if (scenario == "kill")
    std::raise(SIGKILL);
  std::puts("the program ended");
}
