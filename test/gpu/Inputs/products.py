"""Reads compact records in threes, and checks that the third is the product of the first two."""

import ast
import sys

import numpy as np

lines = sys.stdin.read().splitlines()
records = [
    (line[len("name=") : line.index(",")], np.array(ast.literal_eval(lines[number + 1])))
    for number, line in enumerate(lines)
    if line.startswith("name=")
]
for (_, a), (_, b), (name, c) in zip(*[iter(records)] * 3, strict=True):
    matrix = b.reshape(a.shape[1], -1)
    assert c.any() and np.array_equal(a @ matrix, c), (a, matrix, c)
    print(name, c.shape, "is", a.shape, "times", matrix.shape)
