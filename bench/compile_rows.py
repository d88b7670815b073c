"""The rows that need a compiler and no GPU."""

import re
import statistics
import subprocess
import time
from collections.abc import Iterator
from dataclasses import replace

from table import Row
from toolchain import SOURCE, Toolchain

EXAMPLES = ["gemm", "softmax", "block_reduce", "wmma_gemm", "cute_gemm"]


def compile_object(tools: Toolchain, source: str, instrumented: bool, *flags: str) -> str:
    output = tools.build / "bench/object.o"
    command = [*tools.command(instrumented), *flags, "-c", str(SOURCE / source), "-o", str(output)]
    return subprocess.run(command, check=True, capture_output=True, text=True).stderr


def compile_time(tools: Toolchain) -> Iterator[Row]:
    hopper = replace(tools, architecture="90a")
    for work, chain, source, repeats, most in [
        ("a file with no annotation", tools, "bench/unannotated.cu", 7, 1.10),
        ("an annotated CuTe GEMM", tools, "docs/examples/cute_gemm.cu", 3, 1.5),
        ("a dozen small kernels, three sites each, sm_90a", hopper, "bench/small_kernels.cu", 9, 3),
    ]:
        seconds: dict[bool, list[float]] = {False: [], True: []}
        for instrumented in [False, True] * repeats:
            start = time.perf_counter()
            compile_object(chain, source, instrumented)
            seconds[instrumented].append(time.perf_counter() - start)
        plain, ours = map(statistics.median, seconds.values())
        yield Row.slower(f"compiling {work}", ours, plain, most)


def wildcard(tools: Toolchain) -> Iterator[Row]:
    """Copies of the kernels of layers.cu, each in a namespace, make a file of any length."""
    text = (SOURCE / "bench/layers.cu").read_text()
    kernels = text[text.index("__device__") : text.index("int main")]
    tools = replace(tools, added="*:*")

    def seconds(lines: int, instrumented: bool) -> float:
        copies = range(round(lines / kernels.count("\n")))
        source = tools.build / "bench/wildcard.cu"
        source.write_text("".join(f"namespace copy{i} {{\n{kernels}}}\n" for i in copies))
        start = time.perf_counter()
        compile_object(tools, str(source), instrumented)
        return time.perf_counter() - start

    ours = seconds(1000, True)
    yield Row.slower("compiling 1,000 lines with `--add '*:*'`", ours, seconds(1000, False), 5)
    yield Row.slower("the same with three times the sites", seconds(3000, True), ours, 3.3)


def long_function(tools: Toolchain) -> Iterator[Row]:
    seconds = []
    for statements in (20_000, 200_000):
        source = tools.build / "bench/long.cpp"
        body = "x += n;\nif (n > x) use(p);\n" * (statements // 2)
        source.write_text(
            "void use(int*);\nvoid f(int n, [[debug_print::shape(n)]] int* p) {\n"
            f"[[debug_print::at(write)]] int x = 0;\n{body}}}\n"
        )
        command = [str(tools.build / "bin/debug-print"), "instrument", str(source)]
        start = time.perf_counter()
        subprocess.run(command, check=True, capture_output=True)
        seconds.append(time.perf_counter() - start)
    yield Row.slower("instrumenting a function ten times as long", seconds[1], seconds[0], 15)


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


ROWS = [compile_time, wildcard, long_function, resources]
