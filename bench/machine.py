"""Runs the benchmark programs, and reads back what they dumped."""

import os
import re
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]


def random_at(indices: range) -> Floats:
    """The values of bench.h."""
    bits = np.arange(indices.start, indices.stop, indices.step, dtype=np.uint64) + np.uint64(1)
    bits *= np.uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ (bits >> np.uint64(32))) * np.uint64(0xD6E8FEB86659FD93)
    values: Floats = (bits >> np.uint64(40)).astype(np.float32)
    values *= 2**-23
    values -= 1
    return values


def check_printed(text: str, expected: Floats) -> None:
    """`text` holds numbers with four decimals, between brackets and commas."""
    values = np.array(text.translate(str.maketrans("[],", "   ")).split(), dtype=np.float64)
    np.testing.assert_allclose(values, expected, rtol=0, atol=5.001e-5)


@dataclass
class Machine:
    build: Path
    compiler: str
    scratch: Path

    @property
    def trace(self) -> Path:
        return self.scratch / "trace"

    def path_of(self, program: str) -> Path:
        return self.build / "bench" / self.compiler / program

    def run(self, program: str, *arguments: object, **options: object) -> dict[str, float]:
        """An option FORMAT sets DEBUG_PRINT_FORMAT, and `off` sets DEBUG_PRINT=0."""
        environment = {k: v for k, v in os.environ.items() if not k.startswith("DEBUG_PRINT")}
        environment["DEBUG_PRINT"] = "0" if options.pop("off", False) else "1"
        environment |= {f"DEBUG_PRINT_{name}": str(value) for name, value in options.items()}
        libraries = [str(self.build / "lib"), os.environ.get("LD_LIBRARY_PATH", "")]
        environment["LD_LIBRARY_PATH"] = os.pathsep.join(libraries)
        command = [str(self.path_of(program)), *map(str, arguments)]
        if program.endswith(".py"):
            environment["PYTHONPATH"] = str(self.build / "lib/python")
            command[:1] = [sys.executable, "-B", program]
        self.trace.unlink(missing_ok=True)
        with (self.scratch / "text").open("w") as text:
            result = subprocess.run(
                command, env=environment, stdout=text, stderr=subprocess.PIPE, text=True
            )
        # A run with a name filter may rightly say that it printed nothing.
        complaint = re.search(
            r"debug_print: (?!DEBUG_PRINT_|.* the first (to offend|offender))", result.stderr
        )
        if result.returncode != 0 or (complaint and "NAME" not in options):
            raise RuntimeError(f"{command} failed:\n{result.stderr}{self.text()[-500:]}")
        found = re.findall(r"^result (\S+) (\S+)$", result.stderr, re.MULTILINE)
        return {key: float(value) for key, value in found}

    def text(self) -> str:
        return (self.scratch / "text").read_text()

    def check_trace(self, records: int, count: int) -> None:
        """The tool checks every byte against its checksum, and a sample is compared here."""
        step = count // 4096 | 1
        sample = self.scratch / "sample.npz"
        command = [f"{self.build}/bin/debug-print", "export", str(self.trace), "-o", str(sample)]
        subprocess.run([*command, "--slice", f"::{step}"], check=True, capture_output=True)
        with np.load(sample) as arrays:
            assert len(arrays) == records, (len(arrays), records)
            for values in arrays.values():
                np.testing.assert_array_equal(values, random_at(range(0, count, step)))
        self.trace.unlink()
