"""The rows about the trace commands, which need no compiler and no GPU."""

import ctypes
import multiprocessing
import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
from table import Row

TENSORS = 64
TENSOR_BYTES = 64 << 20
# DLPack's code and bits.
TYPES = {"f32": (2, 32), "bf16": (4, 16)}


def write_trace(build: Path, path: Path, dtype: str, error: float) -> None:
    """A process has one trace, so each call needs its own."""
    os.environ["DEBUG_PRINT_TRACE"] = str(path)
    sys.path.insert(0, str(build / "lib/python"))
    from debug_print._dlpack import DLTensor
    from debug_print._library import runtime

    code, bits = TYPES[dtype]
    shape = (TENSOR_BYTES * 8 // bits // 4096, 4096)
    draw = np.random.default_rng(0)
    values = draw.standard_normal(shape, np.float32)
    values *= 1 + error * draw.standard_normal(shape, np.float32)
    stored = values if bits == 32 else (values.view(np.uint32) >> 16).astype(np.uint16)
    tensor = DLTensor(stored.ctypes.data, 1, 0, 2, code, bits, 1, (ctypes.c_int64 * 2)(*shape))
    for i in range(TENSORS):
        runtime().debug_print_tensor(
            ctypes.byref(tensor), f"layer {i}".encode(), ctypes.c_void_p(-1)
        )
    ctypes.CDLL(None).exit(0)


def read(paths: list[Path]) -> None:
    buffer = bytearray(1 << 20)
    for path in paths:
        with path.open("rb", buffering=0) as file:
            while file.readinto(buffer):
                pass


def evict(paths: list[Path]) -> None:
    for path in paths:
        with path.open("rb") as file:
            os.fsync(file.fileno())
            os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)


def least_seconds(work: Callable[[], None], before: Callable[[], None]) -> float:
    times = []
    for _ in range(2):
        before()
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def pair_rows(build: Path, paths: list[Path], dtype: str) -> Iterator[Row]:
    def tool(expected: str, command: str, *flags: object) -> Callable[[], None]:
        def run() -> None:
            words = [build / "bin/debug-print", command, *paths, *flags]
            output = subprocess.run(list(map(str, words)), capture_output=True, text=True)
            assert expected in output.stdout, output

        return run

    commands = {
        "`diff`": tool(f"{TENSORS} of {TENSORS} pairs differ", "diff"),
        "`diff --auto`": tool(f"only noise in {TENSORS} pairs", "diff", "--auto"),
        "`report`": tool("wrote", "report", "-o", paths[0].with_suffix(".html")),
    }
    for place, before in (("on disk", lambda: evict(paths)), ("in the page cache", lambda: None)):
        baseline = least_seconds(lambda: read(paths), before)
        for name, command in commands.items():
            work = f"{name} of two 4 GiB traces of {dtype} {place}, against reading them"
            least = None if name == "`report`" else 0.5
            yield Row.rate(work, least_seconds(command, before), baseline, least)


def diff_rate(build: Path, scratch: Path) -> Iterator[Row]:
    paths = [scratch / "a.trace", scratch / "b.trace"]
    for dtype, error in (("f32", 2**-22), ("bf16", 2**-8)):
        for path, size in zip(paths, (error, 0), strict=True):
            child = multiprocessing.Process(target=write_trace, args=(build, path, dtype, size))
            child.start()
            child.join()
        yield from pair_rows(build, paths, dtype)
        for path in paths:
            path.unlink()


ROWS = [diff_rate]
