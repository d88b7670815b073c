# REQUIRES: numpy, safetensors
# RUN: rm -rf %t && mkdir %t && cd %t && %harness %s %runtime
"""References in safetensors, as raw elements, and with floats that NumPy lacks."""

import json
import pickle
import zipfile
from pathlib import Path

import numpy as np
from harness import Bits, bf16, bf16_bits, expect, record, tool
from safetensors.numpy import save_file

x = np.arange(6, dtype="f4").reshape(2, 3)
z = np.array([1 + 2j, 3 - 4j])
e4m3 = np.array([0x30, 0xC4], "u1")  # 0.5 and -3
e5m2 = np.array([0x38, 0xC2], "u1")
record("run", {"x": x, "z": z, "h": bf16(x), "q": Bits(e4m3, 10, 8), "r": Bits(e5m2, 12, 8)})


def diff(path, name, *flags, status=0):
    return tool("diff", "run", path, f"--name={name}", *flags, status=status)


tool("export", "run", "-o", "own.safetensors")
expect(tool("diff", "run", "own.safetensors"), "no difference in 5 pairs")
save_file({"x": x.astype("i8"), "h": x + (x == 4), "q": np.array([0.5, -3])}, "é b", {"k": "v"})
expect(tool("diff", "run", "é b", status=1), "first divergence: h", "[1, 1]", "1 of 3 pairs")

x.tofile("x.bin")
diff("x.bin", "x", "--dtype=f32")
for shape in ("2,3", "2x3", "(2, 3)", "[6]"):
    diff("x.bin", "x", "--dtype", "torch.Float32", "--shape", shape)
diff("x.bin", "x", "--dtype=f32", "--slice=1")
diff("x.bin", "x", "--dtype=i32", status=1)
expect(diff("x.bin", "x", status=2), "give their one type with --dtype")
expect(diff("x.bin", "x", "--dtype=f32", "--shape=2,4", status=2), "holds 24 bytes", "needs 32")
expect(diff("x.bin", "x", "--dtype=f32", "--shape=2,-3", status=2), "--shape=2,-3 is not valid")
expect(diff("x.bin", "x", "--dtype=real", status=2), "--dtype=real is not valid")
Path("cut.bin").write_bytes(x.tobytes()[:-1])
expect(diff("cut.bin", "x", "--dtype=f32", status=2), "no whole number of f32")
bf16_bits(x).tofile("h.dat")
diff("h.dat", "x", "--dtype=bfloat16")
np.array([0xB0], "u1").tofile("scale.bin")
tool("diff", record("half", {"x": np.array([0.5])}), "scale.bin", "--dtype=ue4m3")


def npy(descr, shape, data):
    header = f"{{'descr': '{descr}', 'fortran_order': False, 'shape': {shape}}}\n".encode()
    Path("a.npy").write_bytes(b"\x93NUMPY\1\0" + bytes([len(header), 0]) + header + data.tobytes())
    return "a.npy"


diff(npy("<V2", "(2L, 3L)", bf16_bits(x)), "h")
diff(npy("<f1", "(2L,)", e5m2), "r")
expect(diff(npy("<V1", (2,), e4m3), "q", status=2), "give --dtype")
diff("a.npy", "q", "--dtype=float8_e4m3fn")
diff("a.npy", "q", "--dtype=e5m2", status=1)
diff(npy("|u1", (2,), e4m3), "q", "--dtype=e4m3")
expect(diff(npy("<u2", (2, 3), bf16_bits(x)), "h", status=2), "--dtype bf16 or --dtype u16")
diff("a.npy", "h", "--dtype=bf16")
diff("a.npy", "x", "--dtype=bf16")
diff("a.npy", "h", "--dtype=u16", status=1)
diff(npy("<u2", (2, 3), x.astype("u2")), "h")


def refused(header, reason, data=bytes(24)):
    text = header if isinstance(header, bytes) else json.dumps(header).encode()
    Path("bad.safetensors").write_bytes(len(text).to_bytes(8, "little") + text + data)
    expect(diff("bad.safetensors", "x", status=2), reason)


entry = {"dtype": "F32", "shape": [2, 3], "data_offsets": [0, 24]}
refused({"x": entry}, "it is cut short: x ends at byte 24", bytes(23))
refused({"x": entry}, "belong to no tensor", bytes(25))
refused({"x": entry, "y": entry}, "a gap or an overlap")
refused({"x": entry | {"shape": [2**40, 2**40]}}, "do not fit its shape")
refused({"x": entry | {"shape": [-6]}}, "lacks a valid")
refused({"x": entry | {"data_offsets": [0, 2**70]}}, "lacks a valid")
refused({"x": entry | {"dtype": "F4"}}, "has the type F4")
refused(b'{"x": ', "is not JSON")
refused(b'{"x":' + b"[" * 100000, "nests more than")
for size in (0, 5, 40):
    Path("bad.safetensors").write_bytes(Path("own.safetensors").read_bytes()[:size])
    expect(diff("bad.safetensors", "x", status=2), "cannot be read as a safetensors file")

Path("old.pt").write_bytes(pickle.dumps(x))
with zipfile.ZipFile("pytorch_model.bin", "w") as archive:
    archive.writestr("model/data.pkl", pickle.dumps(x))
for path in ("old.pt", "pytorch_model.bin"):
    expect(diff(path, "x", status=2), "is a pickle", "debug_print.assert_close")
