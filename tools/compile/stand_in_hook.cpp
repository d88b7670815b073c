// Preloaded into a compiler's programs: turns cicc or ptxas, before it starts, into its stand-in.
#include "ptxas/StandIn.h"

#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>

// glibc passes a constructor the program's arguments.
__attribute__((constructor)) static void become_stand_in(int /*count*/, char** arguments) {
  const char* stand_in = std::getenv(debug_print::plugin::ptx::StandInVariable);
  if (stand_in == nullptr || (std::strcmp(program_invocation_short_name, "cicc") != 0 &&
                              std::strcmp(program_invocation_short_name, "ptxas") != 0))
    return;
  // The stand-in bears the same name, and so does the program that it runs. The text stays valid.
  unsetenv(debug_print::plugin::ptx::StandInVariable);
  execv(stand_in, arguments);
  std::perror(stand_in);
  _exit(2);
}
