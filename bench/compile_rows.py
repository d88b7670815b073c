"""The rows that need a compiler and no GPU."""

import re
import statistics
import subprocess
import time
from collections.abc import Iterator

from table import Row
from toolchain import SOURCE, Toolchain

EXAMPLES = ["gemm", "softmax", "block_reduce", "wmma_gemm", "cute_gemm"]


def compile_object(tools: Toolchain, source: str, instrumented: bool, *flags: str) -> str:
    output = tools.build / "bench/object.o"
    command = [*tools.command(instrumented), *flags, "-c", str(SOURCE / source), "-o", str(output)]
    return subprocess.run(command, check=True, capture_output=True, text=True).stderr


def compile_time(tools: Toolchain) -> Iterator[Row]:
    for work, source, repeats, most in [
        ("compiling a file with no annotation", "bench/unannotated.cu", 7, 1.10),
        ("compiling an annotated CuTe GEMM", "docs/examples/cute_gemm.cu", 3, 1.35),
    ]:
        seconds: dict[bool, list[float]] = {False: [], True: []}
        for instrumented in [False, True] * repeats:
            start = time.perf_counter()
            compile_object(tools, source, instrumented)
            seconds[instrumented].append(time.perf_counter() - start)
        plain, ours = map(statistics.median, seconds.values())
        yield Row.slower(work, ours, plain, most)


def resources(tools: Toolchain) -> Iterator[Row]:
    verbose = ["-Xptxas", "-v"] if tools.compiler == "nvcc" else ["-Xcuda-ptxas", "-v"]
    for example in EXAMPLES:
        used = []
        for instrumented in (True, False):
            log = compile_object(tools, f"docs/examples/{example}.cu", instrumented, *verbose)
            name = r".*_debug_print_traced'" if instrumented else "(?!.*EmptyKernel)"
            kernel = rf"entry function {name}(?:.*\n){{3}}"
            registers, stack = re.findall(kernel + r".*Used (\d+)(?:.* (\d+) bytes cumul)?", log)[0]
            used.append(f"{registers} registers, {stack or 0} B of stack")
        yield Row(f"the traced kernel of `{example}.cu`", used[0], used[1])


ROWS = [compile_time, resources]
