"""Checks that exactly this many JSON records have the bits that expected.h printed for them."""

import json
import math
import struct
import sys


def bits(number):
    return "nan" if math.isnan(number) else struct.pack("f", number)


def flat(values):
    return [v for row in values for v in flat(row)] if isinstance(values, list) else [values]


expected, checked = {}, []
lines = sys.stdin.read().splitlines()
for words in (line.split() for line in lines if line.startswith("expect ")):
    expected[words[1]] = [None if w == "_" else bits(float.fromhex(w)) for w in words[2:]]
for record in (json.loads(line) for line in lines if line.startswith("{")):
    name = record["name"]
    if (wanted := expected.get(name.split()[0])) is None:
        continue
    assert "values" in record, record
    got = [None if value is None else bits(float(value)) for value in flat(record["values"])]
    assert len(got) == len(wanted), (name, len(got), len(wanted))
    wrong = [i for i, value in enumerate(got) if value != wanted[i]]
    assert not wrong, (name, len(wrong), wrong[0], got[wrong[0]], wanted[wrong[0]])
    checked.append(name)
assert len(checked) == int(sys.argv[1]), (len(checked), checked)
