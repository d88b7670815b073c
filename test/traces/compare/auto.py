# REQUIRES: numpy
# RUN: rm -rf %t && mkdir %t && cd %t && %harness %s %runtime && rm -rf %t
"""`diff --auto` and `--noise`, on twelve layers in bf16 and on each clause of the rule."""

import numpy as np
from harness import Bits, bf16, diff_json, expect, record, rounded, tool

draw = np.random.default_rng(1)
WIDTH = 128
weights = rounded(draw.normal(size=(12, 2, WIDTH, WIDTH)) / np.sqrt(WIDTH))
tokens = rounded(draw.normal(size=(48, WIDTH)))


def model(path, pieces, fault=None):
    """Each product is summed in `pieces` parts. With none, it is all in float32."""
    keep, store = (rounded, bf16) if pieces else (np.asarray, np.asarray)
    records = []

    def product(x, w):
        parts = np.split(np.arange(WIDTH), pieces or 1)
        return keep(sum(keep(x[:, part] @ w[part]) for part in parts))

    def seen(name, x):
        if fault and fault[0] == name:
            x = keep(fault[1](x.copy()))
        records.append((name, store(x)))
        return x

    x = tokens
    for i, (up, down) in enumerate(weights):
        normed = keep(x / np.sqrt((x * x).mean(1, keepdims=True)))
        hidden = seen(f"{i}.hidden", keep(np.tanh(product(normed, up))))
        x = seen(f"{i}.out", keep(x + product(hidden, down)))
    return record(path, records)


def culprit(*args):
    first = diff_json(*args)["first"]
    return first and first["name"]


def zeroed(place):
    def fault(x):
        x[place] = 0
        return x

    return fault


exact, good, other = model("f32", 0), model("good", 1), model("other", 2)
expect(tool("diff", other, good, status=1), "first divergence: 0.hidden", "24 of 24 pairs differ")
for b in (good, exact):
    assert tool("diff", "--auto", other, b).startswith("only noise in 24 pairs; the largest")
expect(tool("diff", model("third", 4), good, "--noise", other), "only noise")
for name, fault in {
    "0.hidden": lambda x: x * 1.03,
    "3.out": lambda x: x + 0.1,
    "5.hidden": zeroed(np.s_[-1]),
    "7.hidden": zeroed(np.s_[:, -1]),
    "9.out": zeroed(np.s_[8:16, 32:40]),
    "11.out": lambda x: np.roll(x, 1, 1),
}.items():
    bad = model("bad", 4, (name, fault))
    assert tool("diff", "--auto", bad, good, status=1).startswith(f"first out of line: {name} ")
    assert culprit("--auto", bad, exact) == name
    assert culprit("--noise", other, bad, good) == name


def judge(a, b, *flags, status):
    return tool("diff", "--auto", record("a", a), record("b", b), *flags, status=status)


def noisy(values, size):
    return (values * (1 + size * draw.normal(size=values.shape))).astype("f4")


x = draw.normal(size=(64, 64)).astype("f4")

# The type sets the noise, unless another is named, or a second run shows it.
judge({"x": bf16(noisy(x, 1e-3))}, {"x": x}, status=0)
judge({"x": noisy(x, 1e-7)}, {"x": x}, status=0)
expect(judge({"x": noisy(x, 1e-3)}, {"x": x}, status=1), "where noise explains up to")
tool("diff", "--auto", "a", "b", "--computed-in=tf32")
tool("diff", "a", "b", "--noise", record("c", {"x": noisy(x, 1e-3)}))
tool("diff", "a", "b", "--noise", record("c", {"x": noisy(x, 1e-5)}), status=1)
expect(tool("diff", "a", "b", "--noise", record("c", {"y": x}), status=2), "no tensor in common")
expect(tool("diff", "a", "b", "--computed-in=tf32", status=2), "goes with --auto")

# An error may grow step by step to a size at which it may not appear at once.
steps = {f"x{i}": noisy(x, 1e-6 * 2**i) for i in range(10)}
judge(steps, dict.fromkeys(steps, x), status=0)
expect(tool("diff", "--auto", "a", "b", "--name=x0,x9", status=1), "out of line: x9")

# A noisy tensor of each layer excuses nothing in a quiet one, once that has two peers.
sizes = {"a": 4e-6, "b": 1.2e-5, "c": 3e-5, "d": 1e-7, "e": 1e-7, "f": 1e-7}
layers = {f"{i}.{part}": noisy(x, size) for i in range(3) for part, size in sizes.items()}
judge(layers, dict.fromkeys(layers, x), status=0)
layers["2.f"] = noisy(x, 3e-5)
expect(judge(layers, dict.fromkeys(layers, x), status=1), "out of line: 2.f")
tool("diff", "--auto", "a", "b", "--name=1.*,2.*")

# No rounding makes a NaN, or changes an index; and a tolerance still lets a pair pass.
wrong = x.copy()
wrong[3, 4] = np.nan
expect(judge({"x": wrong}, {"x": x}, status=1), "1 of its values differ as no rounding", "[3, 4]")
indices = np.arange(1000) + 2**40
expect(judge({"i": indices + (indices == 2**40 + 7)}, {"i": indices}, status=1), "must be equal")
tool("diff", "--auto", "a", "b", "--atol=1")

# Neither a mask nor one huge row hides a fault in the rest.
for filler in (np.finfo("f4").min, -np.inf, 1e6):
    masked = x.copy()
    masked[0] = filler
    wrong = masked.copy()
    wrong[9] *= 1.01
    judge({"x": wrong}, {"x": masked}, status=1)

# A flipped step in fp8 is rounding, and it excuses nothing in the float32 that follows.
codes = draw.integers(0x20, 0x50, size=(64, 64), dtype="u1")
flipped = Bits(codes + (draw.random(codes.shape) < 0.01).astype("u1"), 10, 8)
judge({"q": flipped}, {"q": Bits(codes, 10, 8)}, status=0)
both = judge({"q": flipped, "x": x * 1.2}, {"q": Bits(codes, 10, 8), "x": x}, status=1)
expect(both, "out of line: x ")

expect(judge({"x": x, "y": x}, {"x": x}, status=1), "first unpaired record, only in A: y")
tool("diff", "--auto", "a", "b", "--paired-only")
nan = np.full(4, np.nan, "f4")
expect(judge({"x": nan}, {"x": nan}, status=0), "nothing but NaN was compared")
expect(tool("diff", "a", "b"), "no difference in 1 pair, but nothing but NaN was compared")
