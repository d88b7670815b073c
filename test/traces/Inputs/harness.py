"""Makes traces of NumPy arrays through the runtime's C function, and runs the tool on them."""

import ctypes
import json
import os
import subprocess
import sys
import traceback

import numpy as np

LIBRARY = sys.argv[1]
DLPACK_CODES = {"i": 0, "u": 1, "f": 2, "c": 5, "b": 6}


class DLTensor(ctypes.Structure):
    _fields_ = [
        ("data", ctypes.c_void_p),
        ("device_type", ctypes.c_int32),
        ("device_id", ctypes.c_int32),
        ("ndim", ctypes.c_int32),
        ("code", ctypes.c_uint8),
        ("bits", ctypes.c_uint8),
        ("lanes", ctypes.c_uint16),
        ("shape", ctypes.POINTER(ctypes.c_int64)),
        ("strides", ctypes.c_void_p),
        ("byte_offset", ctypes.c_uint64),
    ]


class Bits:
    """Storage to be read as a DLPack type that NumPy lacks."""

    def __init__(self, storage, code, bits):
        self.storage, self.code, self.bits = storage, code, bits


def bf16_bits(values):
    """Rounded to the nearest."""
    bits = np.asarray(values, "f4").view("u4")
    return ((bits + 0x7FFF + (bits >> 16 & 1)) >> 16).astype("u2")


def bf16(values):
    return Bits(bf16_bits(values), 4, 16)


def rounded(values):
    """To bf16, and held as float32."""
    return (bf16_bits(values).astype("u4") << 16).view("f4")


def dump(library, name, value):
    array = np.array(value.storage if isinstance(value, Bits) else value, order="C", copy=None)
    shape = list(array.shape)
    code, bits = DLPACK_CODES[array.dtype.kind], array.itemsize * 8
    if isinstance(value, Bits):
        shape[-1] = shape[-1] * bits // value.bits
        code, bits = value.code, value.bits
    extents = (ctypes.c_int64 * len(shape))(*shape)
    tensor = DLTensor(array.ctypes.data, 1, 0, len(shape), code, bits, 1, extents, None, 0)
    library.debug_print_tensor(ctypes.byref(tensor), os.fsencode(name), ctypes.c_void_p(-1))


def record(path, tensors, **environment):
    """Dumps (name, value) pairs in a child process, since options are read once in each."""
    child = os.fork()
    if child == 0:
        try:
            os.environ.update(DEBUG_PRINT_TRACE=path, **environment)
            library = ctypes.CDLL(LIBRARY)
            for name, value in tensors.items() if isinstance(tensors, dict) else tensors:
                dump(library, name, value)
            ctypes.CDLL(None).exit(0)
        finally:
            traceback.print_exc()
            os._exit(1)
    assert os.waitpid(child, 0)[1] == 0
    return path


def python(program, **environment):
    """Runs a program that uses the Python module as `dp`."""
    package = os.path.join(os.path.dirname(LIBRARY), "python")
    command = [sys.executable, "-B", "-c", "import debug_print as dp, numpy as np\n" + program]
    subprocess.run(command, env={**os.environ, "PYTHONPATH": package, **environment}, check=True)


def tool(*args, status=0):
    """Returns stdout and stderr together."""
    done = subprocess.run(
        ["debug-print", *args], stdout=subprocess.PIPE, stderr=subprocess.STDOUT, check=False
    )
    output = done.stdout.decode(errors="replace")
    assert done.returncode == status, (args, done.returncode, output)
    return output


def diff_json(*args):
    done = subprocess.run(["debug-print", "diff", "--json", *args], capture_output=True)
    assert done.returncode in (0, 1), (args, done.stderr)
    result = json.loads(done.stdout, parse_constant=lambda word: sys.exit(f"{word} is not JSON"))
    assert result["same"] == (done.returncode == 0)
    return result


def expect(output, *pieces):
    for piece in pieces:
        assert piece in output, (piece, output)
