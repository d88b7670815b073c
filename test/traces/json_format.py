# REQUIRES: numpy
# RUN: rm -rf %t && mkdir %t && cd %t && %harness %s %runtime %S/Inputs/version1.trace
"""The json format is strict JSON, exact, and never elided."""

import json
import sys

import numpy as np
from harness import record, tool


def parse(text):
    def reject(constant):
        raise ValueError(constant)

    return [json.loads(line, parse_constant=reject) for line in text.split("\n")[:-1]]


floats = np.frombuffer(np.random.default_rng(2).bytes(4 * 70000), "f4")
floats = floats[np.isfinite(floats)]
name = 'q"\\\n\x1b[31m\x9bé😀'
tensors = [
    ("floats", floats),
    (name, np.array([[np.nan, np.inf], [-np.inf, -0.0]])),
    (b"bad\xff\xed\xa0\x80", np.array([2**64 - 1], "u8")),
    ("z", np.array(1 - 2j)),
]
record("a.trace", tensors, DEBUG_PRINT_FORMAT="json", DEBUG_PRINT_OUTPUT="live.json")
with open("live.json", encoding="utf-8") as file:
    live = file.read()
assert live == tool("show", "a.trace", "--format", "json")
assert "\x1b" not in live and "\x9b" not in live
many, special, wide, z = parse(live)
assert np.array(many["values"], "f4").tobytes() == floats.tobytes()
assert (special["name"], special["shape"]) == (name, [2, 2])
assert special["values"] == [["nan", "inf"], ["-inf", 0]]
assert (wide["name"], wide["values"]) == ("bad" + "\ufffd" * 4, [2**64 - 1])
assert z["values"] == [1, -2]

for command in ("show", "summary"):
    text = tool(command, "a.trace")
    assert "\x1b" not in text and "\x9b" not in text and r"\n\x1b[31m\u009bé" in text

kinds = {r["name"]: r for r in parse(tool("show", sys.argv[2], "--format=json"))}
tile = kinds["tile"]
assert tile["values"] == [[1, 2], [None, 4]]
assert (tile["block"], tile["replay"], tile["pass"]) == ([1, 2, 3], 5, 9)
assert (tile["slice_start"], tile["slice_step"]) == ([0, 4], [1, -2])
assert kinds["point"]["values"] == ["{n=7, v=[1, 2]}"]
assert "values" not in kinds["freed"] and "negative" in kinds["freed"]["not_read"]
