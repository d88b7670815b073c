"""usage: numpy_views.py LIBRARY SCRATCH_FILE [SLICE]"""

import ctypes
import os
import subprocess
import sys

import numpy as np

TYPES = "bool int8 int16 int32 int64 uint8 uint16 uint32 uint64 float16 float32 float64 complex64"
SLICES = {"": (), "1:,::-2": np.s_[1:, ::-2], "-3:-1,:9:3,5:0:-1": np.s_[-3:-1, :9:3, 5:0:-1]}

if len(sys.argv) == 3:
    # The options are read once for each process.
    for text in SLICES:
        subprocess.run([sys.executable, *sys.argv, text], check=True)
    sys.exit()

library, scratch, text = sys.argv[1:]
os.environ.update(
    DEBUG_PRINT_FORMAT="compact",
    DEBUG_PRINT_PRECISION="exact",
    DEBUG_PRINT_OUTPUT=scratch,
    DEBUG_PRINT_SLICE=text,
)
dump = ctypes.CDLL(library).debug_print_tensor
dump.argtypes = [ctypes.c_void_p, ctypes.c_char_p, ctypes.c_void_p]
unwrap = ctypes.pythonapi.PyCapsule_GetPointer
unwrap.argtypes, unwrap.restype = [ctypes.py_object, ctypes.c_char_p], ctypes.c_void_p

random = np.random.default_rng(2024)
views = []
for _ in range(300):
    kind = np.dtype(random.choice(TYPES.split()))
    memory = np.frombuffer(bytearray(random.bytes(1000 * kind.itemsize)), kind)
    memory = memory.view(np.uint8) > 127 if kind.kind == "b" else memory
    rank = random.integers(1, 9)
    shape = random.integers(0 if random.random() < 0.1 else 1, 3 + 12 // rank**2, rank)
    strides = random.integers(-20, 21, rank) * kind.itemsize
    view = np.lib.stride_tricks.as_strided(memory[500:], shape, strides)
    capsule = view.__dlpack__()
    dump(unwrap(capsule, b"dltensor"), b"view", None)
    views.append(view)

with open(scratch) as output:
    lines = output.read().splitlines()
for view, header, values in zip(views, lines[::2], lines[1::2], strict=True):
    assert f"shape=({', '.join(map(str, view.shape))})" in header, header
    expected = view[SLICES[text][: view.ndim]]
    words = values.replace("[", " ").replace("]", " ").replace(",", " ").split()
    read = {"b": lambda word: word == "true", "f": float, "c": complex}.get(view.dtype.kind, int)
    printed = np.array([read(word) for word in words], view.dtype).reshape(expected.shape)
    np.testing.assert_array_equal(printed, expected, header)
    assert values.count("[") == 1 or expected.size != 0
