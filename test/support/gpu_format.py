"""lit's shell tests, with a second kind of line for the commands that need a GPU.

RUN lines build, and GPU lines run what was built. With no GPU, a test that has GPU lines is built
and then counted as skipped. In a bundle, only the GPU lines run, on what was built elsewhere.
"""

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


class GpuAwareTest(lit.formats.ShTest):
    def __init__(self, has_gpu, prebuilt, only_gpu):
        super().__init__()
        self.has_gpu = has_gpu
        self.prebuilt = prebuilt
        self.only_gpu = only_gpu

    def getTestsForPath(self, *arguments):
        for test in super().getTestsForPath(*arguments):
            if not self.only_gpu or gpu_commands(test):
                yield test

    def execute(self, test, lit_config):
        commands = gpu_commands(test)
        if not self.prebuilt:
            built = super().execute(test, lit_config)
            if built.code != lit.Test.PASS or not commands:
                return built
        if not self.has_gpu:
            code = lit.Test.FAIL if self.prebuilt else lit.Test.UNSUPPORTED
            return lit.Test.Result(code, "built, but there is no GPU to run it on")
        folder, base = lit.TestRunner.getTempPaths(test)
        substitutions = lit.TestRunner.getDefaultSubstitutions(test, folder, base)
        script = lit.TestRunner.applySubstitutions(
            commands, substitutions, recursion_limit=test.config.recursiveExpansionLimit
        )
        return lit.TestRunner._runShTest(test, lit_config, False, script, base)
