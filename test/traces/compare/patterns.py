# REQUIRES: numpy
# RUN: rm -rf %t && mkdir %t && cd %t && %harness %s %runtime
"""Each pattern is named where it fits, both exactly and under bf16's noise, and nowhere else."""

import numpy as np
from harness import bf16, diff_json, record

draw = np.random.default_rng(3)
x = draw.normal(size=(96, 96)).astype("f4")
garbage = draw.normal(size=x.shape).astype("f4") * 3


def patterns(a, b, *flags):
    first = diff_json(record("a", {"x": a}), record("b", {"x": b}), *flags)["first"]
    return [(found["kind"], found["text"]) for found in first["patterns"]]


def spoiled(place, source=garbage):
    wrong = x.copy()
    wrong[place] = source[place]
    return wrong


flat = np.arange(x.size).reshape(x.shape)
for wrong, kind, words in [
    (spoiled(np.s_[-3:]), "last", "the last 3 rows, [93:96, :]"),
    (spoiled(np.s_[:, -1]), "last", "the last column, [:, 95]"),
    (spoiled(np.s_[-1], 0 * x), "last", "; A is zero there"),
    (spoiled((flat % 96 > 92) & (flat > 200) & (flat % 5 > 0)), "last", "the last 3 columns"),
    (spoiled(np.s_[:2]), "first", "the first 2 rows"),
    (spoiled(np.s_[40]), "band", "one row, [40, :]"),
    (spoiled(np.s_[16:32, 64:80]), "tile", "one tile, [16:32, 64:80]"),
    (spoiled(np.s_[:, 1::4]), "every_nth", "every 4th column, [:, 1:94:4]"),
    (spoiled(flat % 7 == 2), "every_nth", "every 7th element in row-major order, from [0, 2]"),
    (spoiled(np.s_[5, 6], x + 9), "element", "one element, [5, 6]"),
    (x.T, "transpose", "A holds B transposed"),
    (x * 0.125, "factor", "A is B times 0.125"),
    (-x, "factor", "A is B times -1"),
    (x + 2, "offset", "A is B plus 2"),
    (0 * x, "zeros", "A holds zeros"),
    (np.roll(x, 1, 1), "shift", "along axis 1: A[i] = B[i - 1]"),
    (np.roll(x, -1, 0), "shift", "along axis 0: A[i] = B[i + 1]"),
]:
    for found in (patterns(wrong, x), patterns(bf16(wrong), x, "--auto")):
        assert len(found) == 1 and found[0][0] == kind and words in found[0][1], (words, found)

assert patterns(x[:32].T, x[:32])[0][0] == "transpose"
assert patterns(x.reshape(4, 48, 48).swapaxes(1, 2), x.reshape(4, 48, 48))[0][0] == "transpose"

two_tiles = spoiled(np.s_[:8, :8])
two_tiles[50:58, 70:78] = 5
for wrong in [
    garbage,
    x + garbage / 20,
    spoiled(draw.random(x.shape) < 0.01),
    spoiled(draw.random(x.shape) < 0.5),
    spoiled(np.tri(96, dtype=bool)),
    spoiled([3, 17, 90]),
    two_tiles,
    np.roll(x, 2, 1),
    x * draw.uniform(1.5, 2.5, (96, 1)).astype("f4"),
]:
    for found in (patterns(wrong, x), patterns(bf16(wrong), x, "--auto")):
        assert found == [], found

# A relation is checked on the whole tensor, and not only on a sample of it.
large = draw.normal(size=(1024, 1024)).astype("f4")
wrong = large * 2
wrong[777, 100:150] = 1e6
assert patterns(wrong, large) == [("factor", "A is B times 2, except in 50 elements")]
