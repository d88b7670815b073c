"""Checks the labels in the JSON records of launches.cu."""

import json
import sys

records = [json.loads(line) for line in sys.stdin]
for kernel in ("left", "right"):
    pairs = [
        (r["launch"], r["values"])
        for r in records
        if (r["kernel"], r["name"]) == (kernel, "ticket")
    ]
    assert sorted(launch for launch, _ in pairs) == list(range(400)), pairs
    tickets = dict(sorted(pairs))
    for thread in range(4):
        assert [t % 1000 for t in tickets.values() if t // 1000 == thread] == list(range(100))
    if kernel == "left":
        cells = {(r["launch"], r["moment"]): r["values"] for r in records if r["name"] == "cell"}
        for launch, ticket in tickets.items():
            assert cells[launch, "init"] == [ticket - 1 if ticket % 1000 else -1]
            assert cells[launch, "exit"] == [ticket]
