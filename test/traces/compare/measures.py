# REQUIRES: numpy
# RUN: rm -rf %t && mkdir %t && cd %t && %harness %s %runtime
"""The measures of each pair in `--json`, against NumPy's in extended precision."""

import itertools

import numpy as np
from harness import Bits, bf16, diff_json, expect, record, rounded, tool

draw = np.random.default_rng(2)
SHAPES = [(), (7,), (1000,), (3, 300), (70, 5), (2, 3, 257)]
# Among them are sizes whose squares leave the range of their own type.
TYPES = [("f2", 1), ("f4", 1), ("f4", 1e30), ("f4", 1e-30), ("f8", 1e200), ("f8", 1e-200)]
TYPES += [("bf16", 1), ("i1", 20), ("i4", 1e8), ("i8", 1e18)]

a, b = {}, {}
for i, (shape, (kind, size)) in enumerate(itertools.product(SHAPES, TYPES)):
    exact = (draw.uniform(0.5, 2, shape) * draw.choice([-1, 1], shape)) * size
    for side, values in ((a, exact * draw.uniform(0.8, 1.2, shape)), (b, exact)):
        values = np.asarray(values)
        side[f"{kind} {i}"] = rounded(values) if kind == "bf16" else values.astype(kind)
for path, side in (("a", a), ("b", b)):
    record(path, {n: bf16(v) if "bf16" in n and v.ndim else v for n, v in side.items()})

for atol, rtol in ((0, 0), (0.1, 0), (0, 0.1), (0.05, 0.05)):
    result = diff_json("a", "b", f"--atol={atol}", f"--rtol={rtol}")
    assert [pair["name"] for pair in result["pairs"]] == list(a)
    for pair in result["pairs"]:
        x, y = (np.asarray(side[pair["name"]], np.longdouble) for side in (a, b))
        error = np.abs(x - y)
        beyond = error > atol + rtol * np.abs(y)
        assert (pair["elements"], pair["differing"]) == (x.size, beyond.sum()), pair
        assert (pair["status"] == "differs") == beyond.any(), pair
        if not error.any():
            continue
        norm_x, norm_y, norm_error = (np.sqrt((v * v).sum()) for v in (x, y, error))
        assert np.isclose(pair["relative_l2"], norm_error / norm_y, rtol=1e-5, atol=0), pair
        assert np.isclose(pair["cosine"], (x * y).sum() / norm_x / norm_y, rtol=1e-5), pair
        assert error[tuple(pair["worst"]["index"])] == error.max(), pair
        assert 1 <= pair["atol"] / error.max() < 1.02, pair
        assert 1 <= pair["rtol"] / (error / np.abs(y)).max() < 1.02, pair
        if beyond.any():
            assert pair["first_index"] == np.argwhere(beyond)[0].tolist(), pair

# Steps are counted alike for one element and for many.
halves = draw.integers(0, 0x7000, 3000, dtype="u2")
moves = draw.integers(0, 6, 3000, dtype="u2")
for code in (2, 4):
    record("a", {"x": Bits(halves + moves, code, 16)})
    record("b", {"x": Bits(halves, code, 16)})
    assert diff_json("a", "b", "--ulp=3")["first"]["differing"] == (moves > 3).sum()

name = 'a "quoted"\n\\ nämé'
record("a", {name: np.array([1, np.inf, 3], "f4"), "same": np.ones(2), "own": np.ones(1)})
record("b", {name: np.array([1, 2, 0], "f4"), "same": np.ones(2)})
result = diff_json("a", "b")
assert [pair["status"] for pair in result["pairs"]] == ["differs", "equal", "only_in_a"]
assert result["first"]["name"] == name
assert result["first"]["worst"] == {"index": [1], "a": "inf", "b": "2.0", "error": "inf"}
assert result["first"]["atol"] is None
assert result["counts"] == dict(
    pairs=2, differing=1, only_in_a=1, only_in_b=0, all_nan=0, not_read=0
)
listed = tool("diff", "a", "b", "--pairs", status=1)
expect(listed, "no tolerance would pass it", "equal      same", "only in A  own")
