"""Checks an example on a GPU.

usage: compare_dumps.py INSTRUMENTED PLAIN [SANITIZER...]

Its dumps must match the references that it computes on the CPU, its results must equal those of
the plain build bit for bit, and compute-sanitizer's memcheck and racecheck must find nothing.
"""

import collections
import math
import os
import re
import subprocess
import sys

instrumented, plain, *tools = sys.argv[1:]
environment = {**os.environ, "DEBUG_PRINT_FORMAT": "compact", "DEBUG_PRINT_PRECISION": "exact"}


def run(*command):
    result = subprocess.run(command, env=environment, capture_output=True, text=True, check=False)
    assert result.returncode == 0 and not result.stderr, (
        command,
        re.findall("=====.*", result.stdout)[:40] or result.stdout[-3000:],
        result.stderr,
    )
    return result.stdout


def by_name(pattern, text):
    found = collections.defaultdict(list)
    for match in re.finditer(pattern, text, re.MULTILINE):
        name, values = (group for group in match.groups() if group is not None)
        # Of a barrier or a struct, only the numbers count.
        values = re.sub(r"\w+=(<tensor>)?|[{}]", "", values)
        found[name].append([float(word) for word in re.findall(r"[^][, ]+", values)])
    return found


def fingerprints(text):
    return re.findall(r"^fingerprint .*", text, re.MULTILINE)


output = run(instrumented)
dumps = by_name(r"^name=(.*), addr=.*\n(.*)|^(?!name=)(.*) = (.*)", output)
references = by_name(r"^reference (.*):([^:\n]*)$", output)
assert references and dumps.keys() == references.keys(), (dumps.keys(), references.keys())
for name, records in references.items():
    for number, (dumped, expected) in enumerate(zip(dumps[name], records, strict=True)):
        for index, (a, b) in enumerate(zip(dumped, expected, strict=True)):
            assert math.isclose(a, b, rel_tol=1e-5, abs_tol=2e-5), (name, number, index, a, b)

assert fingerprints(output) and fingerprints(output) == fingerprints(run(plain))
for tool in tools or ("memcheck", "racecheck"):
    checked = run("compute-sanitizer", f"--tool={tool}", "--error-exitcode=1", instrumented)
    assert "name=" in checked
