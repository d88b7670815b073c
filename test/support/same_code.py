"""Checks that each kernel of a plain build has the same machine code in the annotated build.

usage: same_code.py ANNOTATED PLAIN

Both are programs or objects whose cubins are not compressed.
"""

import json
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

CUBIN = re.compile(rb"\x7fELF.{14}\xbe\x00", re.DOTALL)  # the machine is EM_CUDA


def sections_of(cubin: bytes) -> Iterator[tuple[str, int, int]]:
    with tempfile.NamedTemporaryFile() as file:
        file.write(cubin)
        file.flush()
        command = ["llvm-readobj", "--sections", "--elf-output-style=JSON", file.name]
        listing = subprocess.run(command, check=True, capture_output=True).stdout
    for entry in json.loads(listing)[0]["Sections"]:
        section = entry["Section"]
        yield section["Name"]["Name"], section["Offset"], section["Size"]


def kernels_of(program: str) -> dict[str, tuple[bytes, int]]:
    """The code and the size of the static shared memory, by each kernel's symbol."""
    data = Path(program).read_bytes()
    kernels = {}
    for found in CUBIN.finditer(data):
        cubin = data[found.start() :]
        sections = {name: (offset, size) for name, offset, size in sections_of(cubin)}
        for name, (offset, size) in sections.items():
            if name.startswith(".text."):
                symbol = name.removeprefix(".text.")
                shared = sections.get(f".nv.shared.{symbol}", (0, 0))[1]
                kernels[symbol] = cubin[offset : offset + size], shared
    return kernels


def main(annotated: str, plain: str) -> None:
    ours, theirs = kernels_of(annotated), kernels_of(plain)
    if not any(re.search("_debug_print_(traced|before)$", symbol) for symbol in ours) or not theirs:
        sys.exit("there are no annotated kernels to compare")
    faults = [
        f"{symbol}: {len(ours[symbol][0])} bytes and {ours[symbol][1]} shared; "
        f"the plain build has {len(code)} and {shared}"
        for symbol, (code, shared) in theirs.items()
        if ours[symbol] != (code, shared)
    ]
    if faults:
        sys.exit("\n".join(["the machine code differs", *faults]))


if __name__ == "__main__":
    main(*sys.argv[1:])
