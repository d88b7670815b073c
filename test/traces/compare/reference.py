# REQUIRES: numpy
# RUN: rm -rf %t && mkdir %t && cd %t && %harness %s %runtime %device_run
"""`diff` against arrays that NumPy wrote."""

import subprocess
import sys

import numpy as np
from harness import expect, record, tool

x = np.arange(24 * 31 * 17, dtype="f4").reshape(24, 31, 17)
z = np.array([1 + 2j, 3 - 4j], "c8")
record("run.trace", {"x": x, "z": z})

wrong = x.copy()
wrong[3, 4, 5] = -1
for dtype in ("<f4", ">f4", ">f8", "<i8", ">i2"):
    for order in "CF":
        np.save("ref.npy", x.astype(dtype, order=order))
        expect(tool("diff", "run.trace", "ref.npy", "--name", "x"), "no difference in 1 pair")
        np.save("ref.npy", wrong.astype(dtype, order=order))
        expect(tool("diff", "run.trace", "ref.npy", "--name=x", status=1), "[3, 4, 5]", "1654.0")

expect(tool("diff", "ref.npy", "run.trace", "--name=x", status=1), "A:     -1 (i16)", "x at api")
expect(tool("diff", "run.trace", "ref.npy", "--name=x", "--slice=3,::-1", status=1), "[3, 4, 5]")
tool("diff", "run.trace", "ref.npy", "--name=x", "--slice=4:")
expect(tool("diff", "run.trace", "ref.npy", "--name=x", "--slice=::-1", status=1), "first of 1 ")
expect(tool("diff", "run.trace", "ref.npy", status=2), "say with --name")
np.save("ref.npy", x[2:4])
tool("diff", "run.trace", "ref.npy", "--name=x", "--slice=2:4")
expect(tool("diff", "run.trace", "ref.npy", "--name=x", status=1), "(24, 31, 17) in A and (2, 31,")

for save in (np.savez, np.savez_compressed):
    save("ref.npz", x=x, z=z.astype(">c16"))
    expect(tool("diff", "run.trace", "ref.npz"), "no difference in 2 pairs")
    save("ref.npz", x=wrong, z=z, typo=z)
    expect(tool("diff", "run.trace", "ref.npz", status=1), "[3, 4, 5]", "only in B: typo")
    tool("diff", "run.trace", "ref.npz", "--name", "z")
    save("ref.npz", z.conj())
    expect(tool("diff", "run.trace", "ref.npz", "--name", "z", status=1), "1.0-2.0j")

np.savez("two.npz", first=x, second=z)
expect(tool("diff", "run.trace", "two.npz", "--name=x", status=2), "its keys: first, second")
for path in ("X.NPY", "X.NPZ"):
    tool("export", "run.trace", "--name=x", "-o", path)
    assert isinstance(np.load(path), np.ndarray) == (path == "X.NPY")
    expect(tool("diff", "run.trace", path, "--name=x"), "no difference in 1 pair")

# A name stands for its last record, and an exported key for its own.
subprocess.run([sys.argv[2], "device.trace"], check=True)
np.save("c.npy", [[1, -2], [3, -4]])
expect(tool("diff", "device.trace", "c.npy", "--name=c"), "the last of the 2 records of c")
tool("diff", "device.trace", "c.npy", "--name=c", "--at=init", status=1)
tool("export", "device.trace", "-o", "device.npz")
expect(tool("diff", "device.trace", "device.npz"), "no difference in 17 pairs")


def diff(a, b, *flags, status):
    np.save("b.npy", b)
    return tool("diff", record("a.trace", {"v": a}), "b.npy", *flags, status=status)


diff(np.array([np.nan, np.inf, -0.0], "f4"), np.array([np.nan, np.inf, 0.0]), status=0)
expect(diff(np.array([np.nan], "f4"), [1.0], "--atol=1e300", status=1), "error: inf")
diff(np.array([np.inf], "f2"), np.array([65504], "f2"), "--ulp=5", "--rtol=9", status=1)
expect(diff(np.array([2**63 + 1], "u8"), np.array([2**63], "u8"), status=1), "error: 1 ")
expect(diff(np.array([0.1], "f4"), [0.1], status=1), "0.10000000149011612 (f32)", "0.1 (f64)")
diff(np.array([0.1], "f4"), [0.1], "--ulp=0.5", status=0)
tiny = np.nextafter(np.float32(0), np.float32(1))
expect(diff(np.array([tiny]), np.array([-tiny]), status=1), "2 ulp")
below, above = np.nextafter(np.float16(2), np.float16([0, 9]))
expect(diff(np.array([below]), np.array([above]), status=1), "2 ulp")


def refused(path, contents, reason):
    with open(path, "wb") as file:
        file.write(contents)
    expect(tool("diff", "run.trace", path, "--name=x", status=2), reason)


def npy(descr, shape):
    header = f"{{'descr': {descr}, 'fortran_order': True, 'shape': {shape}}}\n".encode()
    return b"\x93NUMPY\1\0" + len(header).to_bytes(2, "little") + header + bytes(8)


refused("bad.npy", b"", "does not start as one")
refused("bad.npy", npy("'<f4'", "(1000000, 1000000)"), "needs 4000000000000 bytes, and it holds 8")
refused("bad.npy", npy("'<f4'", (2**40, 2**40)), "shape is too large")
refused("bad.npy", npy("'<f4'", "(-1,)"), "other than extents")
refused("bad.npy", npy("'<f4'", (1,) * 13), "more than 12 axes")
refused("bad.npy", npy("'|O'", "(1,)"), "its type |O is not")
refused("bad.npy", npy("[('a', '<f4')]", "(1,)"), "convert it with astype")
refused("bad.npy", b"\x93NUMPY\2\0\xff\xff\xff\xff", "longer than 65535 bytes")
for save in (np.savez, np.savez_compressed):
    save("good.npz", x=x)
    with open("good.npz", "rb") as file:
        good = file.read()
    refused("bad.npz", good[:-30], "it has no directory")
    refused(
        "bad.npz", good[:999] + bytes([good[999] ^ 1]) + good[1000:], "as a .npz archive: x.npy"
    )
