// The program closes descriptors, changes its folder, forks or calls exec: its files stay its own,
// and ours stay whole.
// RUN: rm -rf %t.d && mkdir -p %t.d/other && cd %t.d && %cxx %s -o %t

// RUN: env DEBUG_PRINT_OUTPUT=text DEBUG_PRINT_TRACE=trace %t close 2>&1 | count 0
// RUN: FileCheck %s < text && debug-print show trace 2>&1 | FileCheck %s
// RUN: echo mine | diff - other/own
// CHECK-NOT: {{.}}
// CHECK: step = 1 {{.*}}
// CHECK-NEXT: step = 2 {{.*}}
// CHECK-NOT: {{.}}

// Where the path has come to mean a file of the program's, the loss is counted.
// RUN: env DEBUG_PRINT_OUTPUT=own %t replace 2>&1 | FileCheck %s --check-prefix=TEXT
// RUN: echo mine | diff - own && rm own
// RUN: env DEBUG_PRINT_TRACE=own %t replace 2>&1 | FileCheck %s --check-prefix=TRACE
// RUN: echo mine | diff - own && rm own
// TEXT: cannot write to own (the program has closed it)
// TEXT-NEXT: 1 record could not be written
// TRACE: cannot write to DEBUG_PRINT_TRACE=own (the program has closed it)
// TRACE-NEXT: the trace lacks 1 record

// RUN: %t fclose && echo mine | diff - own
// RUN: env DEBUG_PRINT_TRACE=trace sh -c '%t print >&-'
// RUN: debug-print show trace 2>&1 | FileCheck %s

// RUN: env DEBUG_PRINT_OUTPUT=text DEBUG_PRINT_TRACE=trace %t exec
// RUN: FileCheck %s < text && debug-print show trace 2>&1 | FileCheck %s
// RUN: env DEBUG_PRINT_OUTPUT=text DEBUG_PRINT_TRACE=trace %t spawn
// RUN: FileCheck %s < text && debug-print show trace 2>&1 | FileCheck %s

// A worker that leaves by _exit has not crashed, and one that dumps nothing has nothing to say.
// RUN: env DEBUG_PRINT_TRACE=trace %t fork && debug-print show trace 2>&1 | FileCheck %s
// RUN: env DEBUG_PRINT_TRACE=part.%%p %t fork && debug-print show part.%%p 2>&1 | sort | FileCheck %s
// RUN: env DEBUG_PRINT_SITES=1 %t fork 2>&1 | grep 'annotated site' | count 1

// A run with no records replaces the last one too. A log that the shell appends to is kept.
// RUN: env DEBUG_PRINT_OUTPUT=text %t nothing && count 0 < text
// RUN: echo earlier > log && env DEBUG_PRINT_OUTPUT=/dev/stdout sh -c '%t print >> log'
// RUN: FileCheck %s --check-prefix=LOG < log
// LOG: earlier
// LOG-NEXT: step = 1
// LOG-NEXT: printed
// LOG-NEXT: step = 2
#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <string_view>

namespace {

void require(bool holds) {
  if (!holds)
    std::abort();
}

void show(int step) { [[debug_print(step)]]; }

void close_all() {
  for (int descriptor = 3; descriptor < 1024; ++descriptor)
    close(descriptor);
}

int make_own_file() {
  const int file = open("own", O_WRONLY | O_CREAT | O_TRUNC, 0666);
  require(write(file, "mine\n", 5) == 5);
  return file;
}

void run_second_step(char* program) {
  execl(program, program, "second", nullptr);
  std::abort();
}

template <class Work> void in_child(Work work) {
  if (fork() == 0)
    work();
  int status = 1;
  wait(&status);
  require(status == 0);
}

} // namespace

int main(int /*argc*/, char** argv) {
  const std::string_view mode = argv[1];
  if (mode == "nothing")
    return 0;
  if (mode != "second")
    show(1);
  if (mode == "close") {
    require(fcntl(3, F_GETFD) < 0);
    close_all();
    require(chdir("other") == 0);
    const int file = make_own_file();
    for (int descriptor = file + 1; descriptor < 1020; ++descriptor)
      dup2(file, descriptor);
  } else if (mode == "replace") {
    close_all();
    unlink("own");
    make_own_file();
  } else if (mode == "fclose") {
    std::fclose(stdout);
    std::fclose(stderr);
    dup(make_own_file());
  } else if (mode == "print") {
    std::puts("printed");
    std::fflush(stdout);
  } else if (mode == "exec") {
    run_second_step(argv[0]);
  } else if (mode == "spawn") {
    close_all();
    in_child([&] { run_second_step(argv[0]); });
    return 0;
  } else if (mode == "fork") {
    in_child([] { std::exit(0); });
    in_child([] {
      show(2);
      _exit(0);
    });
    return 0;
  }
  show(2);
}
