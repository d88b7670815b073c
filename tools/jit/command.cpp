#include "jit/command.h"

#include "compile/process.h"
#include "jit/nvrtc_view.h"
#include "ptx/Leaves.h"
#include "ptx/Twins.h"
#include "ptxas/Scratch.h"

#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>

#include <fstream>
#include <future>

namespace debug_print::tools {
namespace {

using llvm::StringRef;
using plugin::ptx::readFile;
using runtime::jit::decode;
using runtime::jit::encode;
using runtime::jit::nvrtc_compilation_error;
using runtime::jit::nvrtc_success;

product failure(std::string log) {
  return {true, nvrtc_compilation_error, std::move(log), "", "", {}};
}

// The places where NVRTC met an annotation, since Clang's preprocessor took another branch.
std::string missed_annotations(StringRef log) {
  std::string errors;
  for (const StringRef line : llvm::split(log, '\n'))
    if (line.contains("attribute") && line.contains("\"debug_print\""))
      errors += line.split(": ").first.str() +
                ": error: debug_print could not instrument this annotation; move it out of the #if "
                "that tests the compiler's built-ins\n";
  return errors;
}

// A pass stops at PTX. The two have the same source and options, which go into the names of static
// variables and functions.
job as_pass(job program, bool is_traced) {
  if (const std::optional<std::string> target = value_in(program.options, "-arch"))
    program.options = without(program.options, {"-arch"}) +
                      arguments{"-arch=compute_" + StringRef(*target).split('_').second.str()};
  if (is_traced)
    program.headers.back().insert(0, "#define DEBUG_PRINT_TRACED_PASS\n");
  return program;
}

bool is_relocatable(const arguments& options) {
  bool relocatable = false;
  for (const nvrtc_option& option : read_nvrtc_options(options))
    if (option.name == "-rdc" || option.name == "--relocatable-device-code")
      relocatable = option.value == "true";
    else if (option.name == "-dc" || option.name == "--device-c")
      relocatable = true;
  return relocatable;
}

product build(const job& program) {
  std::future<product> with_sites = std::async(std::launch::async, compile, as_pass(program, true));
  product made = compile(as_pass(program, false));
  const product traced = with_sites.get();
  made.is_annotated = true;
  if (made.status != nvrtc_success)
    return made;
  if (traced.status != nvrtc_success)
    return failure(traced.log);
  if (const std::string missed = missed_annotations(made.log); !missed.empty())
    return failure(missed);
  if (value_in(program.options, "-fdevice-syntax-only"))
    return made;

  const plugin::ptx::ScratchFile saved(
      encode(job{program.library, "", program.name, {}, {}, {}, program.options}));
  const arguments assembler{install_prefix() + "/bin/debug-print", "nvrtc", saved.path()};
  made.ptx = *plugin::ptx::addTwins(made.ptx, [&] { return traced.ptx; },
                                    {is_relocatable(program.options), assembler, false});
  if (!value_in(program.options, "-arch").value_or("").starts_with("sm_"))
    return made;
  // The PTX stays as it is, since the program may give it to the driver.
  product assembled = assemble(program, plugin::ptx::withOffersTried(made.ptx, assembler));
  made.status = assembled.status;
  made.log += assembled.log;
  made.cubin = std::move(assembled.cubin);
  return made;
}

product work_on(job given) {
  // A precompiled header was made from the originals.
  given.options = without(given.options, {"-pch", "-create-pch", "-use-pch"});
  std::optional<job> program;
  try {
    program = instrumented(given);
  } catch (const bad_annotation&) {
    return failure("");
  }
  if (!program)
    return {};
  for (const char* option : {"-dlto", "-optix-ir"})
    if (value_in(given.options, option)) {
      product plain;
      plain.log =
          fmt::format("kernels that NVRTC compiles with {} print nothing; leave it out", option);
      return plain;
    }
  return build(*program);
}

// Stands in for the ptxas of a plugin::ptx::Assembly, whose last arguments are its output and input.
int assemble_file(const arguments& args) {
  const product assembled = assemble(decode<job>(readFile(args.front())), readFile(args.back()));
  fmt::print("{}", assembled.log);
  std::ofstream(args.end()[-2]) << assembled.cubin;
  return assembled.status;
}

} // namespace

int run_nvrtc(const arguments& args) {
  if (!args.empty())
    return assemble_file(args);
  const std::string reply = encode(work_on(decode<job>(readFile("/dev/stdin"))));
  return std::fwrite(reply.data(), 1, reply.size(), stdout) == reply.size() ? 0 : trouble;
}

} // namespace debug_print::tools
