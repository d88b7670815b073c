"""Reads this many JSON records, whose element at each row-major position i must be i % 251."""

import json
import sys

records = [json.loads(line) for line in sys.stdin if line.startswith("{")]
assert len(records) == int(sys.argv[1]), len(records)
for record in records:
    values = record["values"]
    while isinstance(values[0], list):
        values = [value for row in values for value in row]
    assert values == [i % 251 for i in range(len(values))], record
