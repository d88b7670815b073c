"""Runs routes.cu under several options. The host's own reading of each view is the reference."""

import os
import re
import subprocess
import sys

ROUTES = {"host", "queued", "parameter", "thread", "accessor", "indexed_parameter"}

for options in [
    {"THRESHOLD": "none"},
    {"THRESHOLD": "none", "BUFFER": "4K"},
    {"THRESHOLD": "none", "SLICE": "::-1,1:,:,::2,1::3"},
    {"THRESHOLD": "none", "SLICE": ":,:,:,:,2:-1"},
    {"THRESHOLD": "20", "EDGE": "2"},
]:
    variables = {f"DEBUG_PRINT_{k}": v for k, v in (options | {"FORMAT": "hex"}).items()}
    result = subprocess.run(sys.argv[1], env=os.environ | variables, capture_output=True, text=True)
    assert result.returncode == 0 and not result.stderr, (options, result.stderr)
    # A mean's last digits depend on the order of the sum.
    text = re.sub(r", mean=[^,\n]*", "", result.stdout)
    *records, (_, columns) = re.findall(
        r"^name=(\w+), .*\n((?:(?!name=).*\n)*)", text, re.MULTILINE
    )
    assert len(records) == 6 * 8 * len(ROUTES), (options, len(records))
    for first in range(0, len(records), len(ROUTES)):
        values = dict(records[first : first + len(ROUTES)])
        assert values.keys() == ROUTES, (options, first, values.keys())
        for route, shown in values.items():
            assert shown == values["host"], (options, first, route, shown, values["host"])
    if "SLICE" not in options:
        assert [int(word, 16) for word in re.findall(r"0x\w+", columns)] == [0, 3, 1, 4], columns
