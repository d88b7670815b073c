# REQUIRES: numpy
# RUN: rm -rf %t && mkdir %t && cd %t && %harness %s %runtime
"""Shards, other shapes and other names."""

import numpy as np
from harness import expect, record, tool

x = np.arange(24, dtype="f4").reshape(4, 6)
bias = np.ones(6, "f4")
record("whole", [("x", x), ("bias", bias), ("x", -x)])


def ranks(shards):
    for rank, shard in enumerate(shards):
        tensors = [("x", shard), ("bias", bias), ("x", -shard)]
        record(f"part.{rank}", tensors, RANK=str(rank), WORLD_SIZE=str(len(shards)))
    return "part.%r"


parts = ranks(np.split(x, 2))
expect(tool("diff", parts, "whole", status=1), "A has 2 ranks and B has 1; --concat AXIS")
expect(tool("diff", parts, "whole", "--concat=0"), "no difference in 4 pairs")
expect(tool("diff", "whole", parts, "--concat=-2"), "no difference in 4 pairs")
expect(tool("diff", parts, "whole", "--concat=1", status=1), "(2, 12) in A and (4, 6) in B")
expect(tool("diff", parts, "whole", "--concat=2", status=1), "has no axis 2")
expect(tool("diff", parts, "whole", "--concat=rows", status=2), "it takes an axis")
np.savez("whole.npz", x=-x, bias=bias)
expect(tool("diff", parts, "whole.npz", "--concat=0"), "no difference in 3 pairs")
wrong = x.copy()
wrong[2, 5] = 0
expect(tool("diff", ranks(np.split(wrong, [4], 1)), "whole", "--concat=1", status=1), "[2, 5]")

record("a", {"x": x})
record("b", {"x": wrong.ravel()})
expect(tool("diff", "a", "b", status=1), "(4, 6) in A and (24) in B", "row-major", "[2, 5]")
expect(tool("diff", "a", record("b", {"x": x.ravel()})), "no difference in 1 pair")
expect(
    tool("diff", "a", record("b", {"x": x[1:]}), status=1), "the shape is (4, 6) in A and (3, 6)"
)

record("a", {"in": x, "h.0.q": x + 1, "h.0.k": bias, "out": x})
record("b", {"in": x, "layers.0.q": x + 1, "layers.0.k": bias, "out": x})
expect(tool("diff", "a", "b", status=1), "h.0.q in A may be layers.0.q in B; --rename auto")
expect(tool("diff", "a", "b", "--rename=auto"), "pairing h.0.k in A with layers.0.k", "4 pairs")
expect(tool("diff", "a", "b", "--rename=h.*=layers.*"), "no difference in 4 pairs")
expect(tool("diff", "a", "b", "--rename", "h.0.q = layers.0.q", "--name=h.0.q"), "in 1 pair")
expect(tool("diff", "a", "b", "--rename=h", status=2), "it takes OLD=NEW")
np.savez("b.npz", **{"layers.0.k": bias})
expect(tool("diff", "a", "b.npz", "--rename=h.*=layers.*"), "no difference in 1 pair")
record("b", {"in": x, "layers.0.qk": x, "out": x})
expect(tool("diff", "a", "b", "--rename=auto", status=1), "it is ambiguous which names from h.0.q")
