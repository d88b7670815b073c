"""Runs soak.cu under many filters, and compares all its records with a model. usage: soak.py PROGRAM"""

import json
import os
import subprocess
import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

SITES = ["tile", "scalar", "row", "warp", "block", "when", "window", "countdown"]
# The bit of Mix.sites that turns each site on.
BITS = {site: bit for bit, site in enumerate(SITES)} | {"swizzled": 0}
FIRST_EXTENTS = {"tile": 9, "swizzled": 9, "row": 5, "window": 3, "countdown": 7, "marks": 2}
GROUP_WIDTHS = {"warp": 32, "block": 1024}

Values = tuple[int | None, ...]
# A record's kernel, launch, name, block, first thread of its group, pass and values.
Record = tuple[str, int, str, int, int, int, Values]


class Mix(NamedTuple):
    launch: int
    sites: int
    first_block: int
    first_thread: int
    thread_step: int
    passes: int
    columns: int
    blocks: int
    threads: int
    has_parameters: int


@dataclass
class Scenario:
    launches: int
    blocks: Sequence[int] = ()
    threads: Sequence[int] = ()
    hits: Sequence[int] = ()
    names: Sequence[str] = ()
    limit: int | None = None
    buffer: str = "16M"
    reverses: bool = False

    def options(self) -> dict[str, str]:
        lists = {"BLOCK": self.blocks, "THREAD": self.threads, "HIT": self.hits, "NAME": self.names}
        options = {name: ",".join(map(str, items)) for name, items in lists.items() if items}
        options |= {"FORMAT": "json", "LIMIT": str(self.limit or "none"), "BUFFER": self.buffer}
        options |= {"SLICE": "::-2"} if self.reverses else {}
        return {f"DEBUG_PRINT_{name}": value for name, value in options.items()}

    def wants(self, name: str) -> bool:
        return not self.names or name in self.names

    def sliced(self, name: str, values: Values) -> Values:
        if not self.reverses or name in GROUP_WIDTHS:
            return values
        width = len(values) // FIRST_EXTENTS.get(name, len(values))
        starts = range(0, len(values), width)[::-2]
        return tuple(value for start in starts for value in values[start : start + width])


def arrivals(mix: Mix, site: str) -> tuple[Sequence[int], Sequence[int]]:
    blocks = range(mix.first_block, mix.blocks)
    threads = range(mix.first_thread, mix.threads, mix.thread_step)
    if site == "when":
        return [b for b in blocks if b % 64 == 3], [t for t in threads if t % 128 < 3]
    return blocks, range(mix.threads) if site == "tile" else threads


def senders(scenario: Scenario, mix: Mix, site: str) -> Iterator[tuple[int, int]]:
    """Where no filter and no `when` chooses, the lowest block and the lowest thread dump."""
    blocks, threads = arrivals(mix, site)
    width = GROUP_WIDTHS.get(site, 1)
    groups = sorted({thread // width * width for thread in threads})
    if scenario.blocks:
        blocks = [block for block in blocks if block in scenario.blocks]
    elif site != "when":
        blocks = blocks[:1]
    if scenario.threads:
        groups = [g for g in groups if any(g <= t < g + width for t in scenario.threads)]
    elif site != "when":
        groups = groups[:1]
    return ((block, group) for block in blocks for group in groups)


def values_at(mix: Mix, site: str, block: int, thread: int, number: int) -> Values:
    of_block = ((mix.launch * 512 + block) * 4 + number) * 1024
    own = of_block + thread
    if site in GROUP_WIDTHS:
        members = range(thread, min(thread + GROUP_WIDTHS[site], mix.threads))
        came = arrivals(mix, site)[1]
        return tuple(of_block + member if member in came else None for member in members)
    if site == "window":
        starts = [own % 61 + row * (mix.columns + number) for row in range(3)]
        return tuple(start + column for start in starts for column in range(mix.columns))
    if site == "swizzled":
        return tuple(
            of_block + row * 33 + (column ^ row) for row in range(9) for column in range(31)
        )
    runs = {
        "tile": range(of_block, of_block + 9 * 33),
        "row": range(own, own + 5),
        "countdown": range(own + 6, own - 1, -1),
    }
    return tuple(runs.get(site, [own]))


def expected_records(scenario: Scenario, mixes: list[Mix]) -> Iterator[Record]:
    launched: Counter[str] = Counter()
    for mix in mixes:
        kernel = "with_parameters" if mix.has_parameters else "without_parameters"
        launch = (kernel, launched[kernel])
        launched[kernel] += 1
        parameters = [
            ("table", tuple(range(mix.columns))),
            ("marks", (0, 0, 0, 0)),
            ("marks", (0, 0, 0, mix.launch + 1)),
        ]
        for name, values in parameters if mix.has_parameters else []:
            if scenario.wants(name):
                yield (*launch, name, -1, -1, 0, scenario.sliced(name, values))
        passes = [n for n in range(mix.passes) if not scenario.hits or n in scenario.hits]
        for site, bit in BITS.items():
            if mix.sites >> bit & 1 and scenario.wants(site):
                for block, thread in senders(scenario, mix, site):
                    for n in passes[: scenario.limit]:
                        values = values_at(mix, site, block, thread, n)
                        yield (*launch, site, block, thread, n, scenario.sliced(site, values))


def flattened(values: Any) -> list[int | None]:
    if not isinstance(values, list):
        return [values]
    return [v for row in values for v in row] if isinstance(values[0], list) else values


def parsed(line: str) -> Record:
    r = json.loads(line)
    width = GROUP_WIDTHS.get(r["name"], 1)
    place = (r["block"][0], r["thread"][0] // width * width) if "block" in r else (-1, -1)
    return (r["kernel"], r["launch"], r["name"], *place, r["pass"], tuple(flattened(r["values"])))


def soak(program: str, seed: int, scenario: Scenario) -> None:
    command = [program, str(seed), str(scenario.launches)]
    environment = os.environ | scenario.options()
    result = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=300)
    notes = result.stderr.splitlines()
    mixes = [Mix(*map(int, note.split()[1:])) for note in notes if note.startswith("mix ")]
    trouble = [n for n in notes if not n.startswith(("mix ", "debug_print: DEBUG_PRINT_LIMIT="))]
    assert result.returncode == 0 and not trouble, (scenario, trouble[:5], result.stdout[-200:])
    assert len(mixes) == scenario.launches
    found = Counter(map(parsed, result.stdout.splitlines()))
    expected = Counter(expected_records(scenario, mixes))
    for what, records in [("missing", expected - found), ("unexpected", found - expected)]:
        for record in list(records)[:5]:
            print(what, str(record)[:200], f"and {len(records) - 1} others")
    assert found == expected, scenario
    print(f"{scenario.launches} launches, {found.total()} records: {scenario}", flush=True)


SCENARIOS = [
    Scenario(1000),
    Scenario(400, buffer="64K"),
    Scenario(300, blocks=[1, 3, 131]),
    Scenario(300, threads=[0, 5, 6, 130]),
    Scenario(300, blocks=[0, 3, 199], threads=[1, 5, 128]),
    Scenario(200, reverses=True),
    Scenario(300, hits=[2, 1, 2]),
    Scenario(300, names=["warp", "window", "marks"]),
    # Threads that `when` chooses would race for the limit.
    Scenario(300, limit=2, names=[site for site in BITS if site != "when"]),
    Scenario(200, limit=1, blocks=[3], names=[site for site in BITS if site != "when"]),
]

for seed, scenario in enumerate(SCENARIOS):
    soak(sys.argv[1], seed, scenario)
