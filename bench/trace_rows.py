"""The rows about the trace commands, which need no compiler and no GPU."""

import ctypes
import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from multiprocessing import Process
from pathlib import Path

import numpy as np
from table import Row

TENSOR_BYTES = 64 << 20
COLUMNS = 4096
RUNS = 2
# DLPack's code and bits, and the size of the noise.
TYPES = {"f32": (2, 32, 2**-22), "bf16": (4, 16, 2**-8)}


def write_trace(build: Path, path: Path, dtype: str, kind: str, tensors: int) -> None:
    """A process has one trace, so each call needs its own."""
    os.environ["DEBUG_PRINT_TRACE"] = str(path)
    sys.path.insert(0, str(build / "lib/python"))
    from debug_print._dlpack import DLTensor
    from debug_print._library import runtime

    code, bits, noise = TYPES[dtype]
    shape = (TENSOR_BYTES * 8 // bits // COLUMNS, COLUMNS)
    draw = np.random.default_rng(0)
    values = draw.standard_normal(shape, np.float32)
    if kind != "equal":
        values *= 1 + noise * draw.standard_normal(shape, np.float32)
    stored = values if bits == 32 else (values.view(np.uint32) >> 16).astype(np.uint16)
    tensor = DLTensor(stored.ctypes.data, 1, 0, 2, code, bits, 1, (ctypes.c_int64 * 2)(*shape))
    for i in range(tensors):
        if kind == "fault" and i == tensors // 2:
            stored[:, -3:] = 0
        runtime().debug_print_tensor(
            ctypes.byref(tensor), f"layer {i}".encode(), ctypes.c_void_p(-1)
        )
    ctypes.CDLL(None).exit(0)


def write_traces(build: Path, scratch: Path, dtype: str, tensors: int) -> dict[str, Path]:
    """Each is compared with the one named good. Equal ones are two files, as two runs' would be."""
    paths = {kind: scratch / f"{kind}.trace" for kind in ("good", "equal", "noise", "fault")}
    children = [
        Process(
            target=write_trace, args=(build, path, dtype, kind.replace("good", "equal"), tensors)
        )
        for kind, path in paths.items()
    ]
    for child in children:
        child.start()
    for child in children:
        child.join()
    return paths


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


def seconds(work: Callable[[], None]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def tool(build: Path, words: list[object], expected: str) -> Callable[[], None]:
    def run() -> None:
        command = [str(word) for word in (build / "bin/debug-print", *words)]
        output = subprocess.run(command, capture_output=True, text=True)
        assert expected in output.stdout, output

    return run


def rows_for(build: Path, paths: dict[str, Path], what: str, tensors: int) -> Iterator[Row]:
    good, noisy = paths["good"], [paths["noise"], paths["good"]]
    cases: list[tuple[str, list[object], str]] = [
        ("`diff`, equal", ["diff", paths["equal"], good], "no difference"),
        ("`diff`, noise", ["diff", *noisy], f"{tensors} of {tensors} pairs differ"),
        ("`diff --auto`, noise", ["diff", *noisy, "--auto"], "only noise"),
        ("`diff --auto`, a fault", ["diff", paths["fault"], good, "--auto"], "the last 3 columns"),
        ("`report`, noise", ["report", *noisy, "-o", good.with_suffix(".html")], "wrote"),
    ]
    # The first run of each brings its files back, if they do not all fit in memory.
    baseline = min(seconds(lambda: read(noisy)) for _ in range(RUNS))
    for name, words, expected in cases:
        ours = min(seconds(tool(build, words, expected)) for _ in range(RUNS))
        yield Row.rate(f"{name}: {what} in the page cache", ours, baseline, 0.5)
    evict(noisy)
    baseline = seconds(lambda: read(noisy))
    for name, words, expected in (cases[2], cases[4]):
        evict(noisy)
        ours = seconds(tool(build, words, expected))
        yield Row.rate(f"{name}: {what} on disk", ours, baseline, 0.5)


def diff_rate(build: Path, scratch: Path, gibibytes: int) -> Iterator[Row]:
    tensors = (gibibytes << 30) // TENSOR_BYTES
    for dtype in TYPES:
        paths = write_traces(build, scratch, dtype, tensors)
        yield from rows_for(build, paths, f"two {gibibytes} GiB traces of {dtype}", tensors)
        for path in paths.values():
            path.unlink()


ROWS = [diff_rate]
