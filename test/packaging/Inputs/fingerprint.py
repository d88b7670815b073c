"""usage: fingerprint.py LOADER MODULE INCLUDE; fails unless the loader holds the others' digest."""

import sys
from hashlib import sha256
from pathlib import Path

loader, module, include = map(Path, sys.argv[1:])
files = [module, *sorted(include.rglob("*.h"), key=str)]
digests = "".join(sha256(file.read_bytes()).hexdigest() for file in files)
assert sha256(digests.encode()).hexdigest().encode() in loader.read_bytes()
