# REQUIRES: numpy, safetensors
# RUN: rm -rf %t && mkdir %t && cd %t && %harness %s %runtime %device_run
"""NumPy and safetensors load what `export` writes, bit for bit."""

import os
import subprocess
import sys
import zipfile

import numpy as np
import safetensors
import safetensors.numpy
from harness import Bits, expect, record, tool

rng = np.random.default_rng(1)


def random_bits(dtype, shape):
    size = int(np.prod(shape)) * np.dtype(dtype).itemsize
    return np.frombuffer(rng.bytes(size), dtype).reshape(shape)


def same(got, wanted):
    assert (got.dtype, got.shape) == (wanted.dtype, wanted.shape), (got, wanted)
    assert got.tobytes() == wanted.tobytes(), (got, wanted)


native = {
    t: random_bits(t, (3, 5))
    for t in ["i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8", "f2", "f4", "f8"]
}
native["bool"] = np.array([True, False])
native["scalar"] = np.array(2.5, "f4")
native["empty"] = np.zeros((2, 0, 3), "f4")
native["large"] = random_bits("f4", (300, 1000))
native["naïve x[i]"] = random_bits("u1", (1,) * 11 + (3,))
record("native.trace", native)

expect(tool("export", "native.trace", "-o", "all.npz"), "wrote 16 tensors")
assert zipfile.ZipFile("all.npz").testzip() is None
tool("export", "native.trace", "-o", "all.safetensors")
tool("export", "native.trace", "-o", "a folder/")
in_folder = {name[:-4]: np.load(f"a folder/{name}") for name in os.listdir("a folder")}
for loaded in (np.load("all.npz"), safetensors.numpy.load_file("all.safetensors"), in_folder):
    assert set(loaded) == set(native)
    for name, wanted in native.items():
        same(loaded[name], wanted)

tool("export", "native.trace", "--name", "large", "--slice", "::-7,5:900:3", "-o", "one.npy")
same(np.load("one.npy"), native["large"][::-7, 5:900:3])

# Types that NumPy lacks are widened exactly, or kept as bits.
bf16 = np.array([0x3FC0, 0xC020, 0x0001, 0x7F80], "u2")
complex_values = np.array([1 + 2j, -3.5j], "c8")
record(
    "narrow.trace",
    {
        "bf16": Bits(bf16, 4, 16),
        "e4m3": Bits(np.array([0x38, 0xFE], "u1"), 10, 8),
        "e2m1": Bits(np.array([0x21, 0xF7], "u1"), 17, 4),
        "i4": Bits(np.array([0x8F], "u1"), 0, 4),
        "c64": complex_values,
    },
)
tool("export", "narrow.trace", "-o", "wide.npz")
wide = np.load("wide.npz")
same(wide["bf16"], (bf16.astype("u4") << 16).view("f4"))
same(wide["e4m3"], np.array([1, -448], "f4"))
same(wide["e2m1"], np.array([0.5, 1, 6, -6], "f4"))
same(wide["i4"], np.array([-1, -8], "i1"))
same(wide["c64"], complex_values)
tool("export", "narrow.trace", "--raw", "-o", "raw.npz")
same(np.load("raw.npz")["bf16"], bf16)
tool("export", "narrow.trace", "-o", "narrow.safetensors")
with open("narrow.safetensors", "rb") as file:
    stored = dict(safetensors.deserialize(file.read()))
assert (stored["bf16"]["dtype"], stored["bf16"]["data"]) == ("BF16", bf16.tobytes())
assert (stored["e4m3"]["dtype"], stored["c64"]["shape"]) == ("F8_E4M3", [2, 2])

# Keys take the labels that differ, and never leave the folder or collide.
subprocess.run([sys.argv[2], "device.trace"], check=True)
tool("export", "device.trace", "-o", "device.npz")
device = np.load("device.npz")
assert {"a", "c.init", "c.exit", "out.launch1.exit"} < set(device), set(device)
same(device["acc.block0_1_0.thread1_0_0.pass1"], np.array([11, 1.5], "f4"))
names = ["../up", "x", "x", "x.0", "a/b", "a\nb", b"\xff", "__metadata__", "é" * 120]
record("names.trace", [(name, np.array(i)) for i, name in enumerate(names)])
tool("export", "names.trace", "-o", "names/")
assert sorted(int(np.load(f"names/{name}")) for name in os.listdir("names")) == list(range(9))
tool("export", "names.trace", "-o", "names.safetensors")
assert len(safetensors.numpy.load_file("names.safetensors")) == len(names)

subprocess.run([sys.argv[2], "kinds.trace", "kinds"], check=True)
expect(
    tool("export", "kinds.trace", "-o", "kinds.npz"),
    "1 record of structs left out",
    "1 record left out, with no elements",
    "1 record gathered with gaps",
)
expect(tool("export", "device.trace", "-o", "x.npy", status=2), "there are 17 (a, c.init, ...)")
expect(tool("export", "device.trace", "-o", "x.csv", status=2), "export needs -o with")
expect(tool("export", "device.trace", "--name=z", "-o", "x.npz", status=2), "no tensor to export")
os.link("device.trace", "link.npz")
expect(tool("export", "device.trace", "-o", "link.npz", status=2), "both an input and the output")
assert not os.path.exists("x.npy") and not os.path.exists("x.npz")
