"""lit's shell tests, with a second kind of line for the commands that need a GPU.

RUN lines build, and GPU lines run what was built. With no GPU, a test that has GPU lines is built
and then counted as skipped; the everyday run makes only some of those builds. In a
bundle, only the GPU lines run, on what was built elsewhere.
"""

import re
import zlib
from pathlib import Path

import lit.formats
import lit.Test
import lit.TestRunner


def gpu_commands(test):
    commands = []
    continued = False
    for _, _, text in lit.TestRunner.parseIntegratedTestScriptCommands(
        test.getSourcePath(), ["GPU:"]
    ):
        commands.append((commands.pop() if continued else "") + text.rstrip().rstrip("\\"))
        continued = text.rstrip().endswith("\\")
    return commands


def receipt_of(test):
    """A file that says that the test's programs are built."""
    return Path(lit.TestRunner.getTempPaths(test)[1] + ".tmp.built")


def is_left_to_other_compiler(test, compiler):
    source = Path(test.getSourcePath())
    if source.parent.name not in ("gpu", "examples"):
        return False
    text = source.read_text()
    if re.search(r"(REQUIRES|UNSUPPORTED):.*\b(clang|nvcc)\b", text):
        return False
    if "%same_code" in text:  # only nvcc's bytes are compared
        return compiler != "nvcc" and source.parent.name == "examples"
    return compiler != ("clang", "nvcc")[zlib.crc32(source.name.encode()) % 2]


def only_builds(test):
    source = Path(test.getSourcePath())
    return source.parent.name == "gpu" and not re.search(
        r"RUN:.*(FileCheck|%same_code)", source.read_text()
    )


class GpuAwareTest(lit.formats.ShTest):
    def __init__(self, gpus, prebuilt, only_gpu, compiler, builds_all):
        super().__init__()
        self.compiler = compiler
        self.builds_all = builds_all or only_gpu or gpus
        self.gpus = gpus
        self.prebuilt = prebuilt
        self.only_gpu = only_gpu

    def getTestsForPath(self, *arguments):
        for test in super().getTestsForPath(*arguments):
            if self.belongs(test):
                yield test

    def belongs(self, test):
        if not self.prebuilt:
            return not self.only_gpu or gpu_commands(test)
        if self.gpus == 1 and "REQUIRES: two_gpus" in Path(test.getSourcePath()).read_text():
            print(f"not run, as it needs two GPUs: {test.getFullName()}")
            return False
        receipt = receipt_of(test)
        suite = Path(test.config.test_exec_root)
        by_any_compiler = suite.parent.glob(f"*/{receipt.relative_to(suite)}")
        if suite.name == "clang" and gpu_commands(test) and not any(by_any_compiler):
            print(f"not run, as it was not built for this bundle: {test.getFullName()}")
        return receipt.exists()

    def execute(self, test, lit_config):
        commands = gpu_commands(test)
        if not self.prebuilt:
            receipt_of(test).unlink(missing_ok=True)
            if commands and not self.builds_all and only_builds(test):
                return lit.Test.Result(lit.Test.UNSUPPORTED, "there is no GPU to run it on")
            if commands and not self.builds_all and is_left_to_other_compiler(test, self.compiler):
                return lit.Test.Result(lit.Test.UNSUPPORTED, "the other compiler builds it")
            built = super().execute(test, lit_config)
            if built.code != lit.Test.PASS or not commands:
                return built
            receipt_of(test).touch()
        if not self.gpus:
            code = lit.Test.FAIL if self.prebuilt else lit.Test.UNSUPPORTED
            return lit.Test.Result(code, "built, but there is no GPU to run it on")
        folder, base = lit.TestRunner.getTempPaths(test)
        substitutions = lit.TestRunner.getDefaultSubstitutions(test, folder, base)
        script = lit.TestRunner.applySubstitutions(
            commands,
            substitutions,
            conditions=dict.fromkeys(test.config.available_features, True),
            recursion_limit=test.config.recursiveExpansionLimit,
        )
        return lit.TestRunner._runShTest(test, lit_config, False, script, base)
