"""Shortens compact records: values that count up by one become "from FIRST"."""

import re
import sys

lines = iter(sys.stdin)
for line in lines:
    header = re.match(r"name=(.*), addr=.*, shape=(.*), stride=", line)
    if not header or "not read" in line:
        print(line.split("  (")[0].rstrip())
        continue
    text = next(lines)
    words = [word.removesuffix(".0000") for word in re.findall(r"[^][, \n]+", text)]
    counts_up = words[0].isdigit() and words == [str(int(words[0]) + i) for i in range(len(words))]
    remarks = [remark for remark in ("may be torn", "clashes") if remark in line]
    print(*header.groups(), *remarks, f"from {words[0]}" if counts_up else " ".join(words))
