# REQUIRES: torch
# RUN: rm -rf %t && mkdir %t && cd %t && %torch_python %s
"""PyTorch gets its own tensors back from `export`, bit for bit."""

import json
import os
import subprocess
import sys

import numpy as np
import torch

values = torch.linspace(-3, 3, 12).reshape(3, 4).T
types = {
    "F32": torch.float32,
    "F16": torch.float16,
    "BF16": torch.bfloat16,
    "F8_E4M3": torch.float8_e4m3fn,
    "F8_E5M2": torch.float8_e5m2,
    "I64": torch.int64,
}
tensors = {name: values.to(dtype) for name, dtype in types.items()}

if sys.argv[1:] == ["record"]:
    import debug_print

    for name, tensor in tensors.items():
        debug_print.print_tensor(tensor, name)
    sys.exit()

tracing = os.environ | {"DEBUG_PRINT_TRACE": "run.trace"}
subprocess.run([sys.executable, "-B", __file__, "record"], env=tracing, check=True)
for path in ("run.npz", "run.safetensors"):
    subprocess.run(["debug-print", "export", "run.trace", "-o", path], check=True)

# PyTorch's environment has no safetensors package; export.py checks the container with it.
with open("run.safetensors", "rb") as file:
    header = json.loads(file.read(int.from_bytes(file.read(8), "little")))
    data = bytearray(file.read())
for name, wanted in tensors.items():
    start, stop = header[name]["data_offsets"]
    native = torch.frombuffer(data[start:stop], dtype=types[header[name]["dtype"]])
    widened = torch.from_numpy(np.load("run.npz")[name])
    assert native.dtype == wanted.dtype, name
    for got in (native.reshape(header[name]["shape"]), widened):
        assert torch.equal(got.double(), wanted.double()), (name, got, wanted)
