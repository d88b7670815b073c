"""Checks that each kernel of a plain build has the same machine code in the annotated build.

Both are programs or objects whose cubins are not compressed.
"""

import argparse
import json
import re
import struct
import subprocess
import sys
import tempfile
from pathlib import Path

CUBIN = re.compile(rb"\x7fELF.{14}\xbe\x00", re.DOTALL)  # the machine is EM_CUDA
INSTRUCTION_BYTES = 16
ATTRIBUTES = {"registers": 0x2F, "stack": 0x11}


def sections_of(cubin):
    with tempfile.NamedTemporaryFile() as file:
        file.write(cubin)
        file.flush()
        command = ["llvm-readobj", "--sections", "--elf-output-style=JSON", file.name]
        listing = subprocess.run(command, check=True, capture_output=True).stdout
    entries = [entry["Section"] for entry in json.loads(listing)[0]["Sections"]]
    return {section["Name"]["Name"]: section for section in entries}


def facts_of(cubin, sections, symbol):
    def contents(name):
        return cubin[sections[name]["Offset"] :][: sections[name]["Size"]]

    code = contents(f".text.{symbol}")
    facts = {
        "bytes": code,
        "opcodes": sorted(code[::INSTRUCTION_BYTES]),
        "shared memory": sections.get(f".nv.shared.{symbol}", {}).get("Size"),
    }
    index = sections[f".text.{symbol}"]["Info"] & 0xFFFFFF
    for name, attribute in ATTRIBUTES.items():
        key = struct.pack("<BBHI", 4, attribute, 8, index)
        facts[name] = contents(".nv.info").split(key)[1][:4]
    return facts


def kernels_of(program):
    data = program.read_bytes()
    kernels = {}
    for found in CUBIN.finditer(data):
        cubin = data[found.start() :]
        sections = sections_of(cubin)
        for symbol in (name[6:] for name in sections if name.startswith(".text.")):
            kernels[symbol] = facts_of(cubin, sections, symbol)
    return kernels


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--reordered", action="store_true", help="compare all but the bytes")
    parser.add_argument("--except", dest="left_out", help="a pattern of kernels to leave out")
    parser.add_argument("annotated", type=Path)
    parser.add_argument("plain", type=Path)
    options = parser.parse_args()
    ours, theirs = kernels_of(options.annotated), kernels_of(options.plain)
    if not theirs or not any(re.search("_debug_print_(traced|before)$", name) for name in ours):
        sys.exit("there are no annotated kernels to compare")
    faults = [
        f"{symbol} differs from the plain build's in its {name}"
        for symbol, facts in theirs.items()
        if not (options.left_out and re.search(options.left_out, symbol))
        for name, fact in facts.items()
        if ours[symbol][name] != fact and not (options.reordered and name == "bytes")
    ]
    sys.exit("\n".join(faults) or None)


main()
