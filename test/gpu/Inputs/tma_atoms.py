"""Reads each tile's records: whether it is K-major, its storage, and two tensors with their layouts."""

import json
import sys

records = [json.loads(line) for line in sys.stdin]
assert len(records) == 6 * int(sys.argv[1]), len(records)
for at in range(0, len(records), 6):
    k_major, raw, tensor, offsets, sparse, sparse_offsets = (
        r["values"] for r in records[at : at + 6]
    )
    what = records[at + 3]["remark"]
    assert sparse == [[value for value in row for _ in (0, 1)] for row in tensor], what
    assert sparse_offsets == [[2 * o + s for o in row for s in (0, 1)] for row in offsets], what
    if not k_major:
        tensor, offsets = (list(zip(*m, strict=True)) for m in (tensor, offsets))
    expected = [i % 251 for i in range(len(raw))]
    assert [value for row in tensor for value in row] == expected, what
    assert [raw[offset] for row in offsets for offset in row] == expected, what
    assert (raw == expected) == ("Swizzle<0" in what), what
