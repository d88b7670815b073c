"""Writes arrays for `debug-print diff` to read. The format's library takes one framework's only."""

from __future__ import annotations

import ctypes
import json
import math
import sys
from collections.abc import Mapping
from typing import IO, Any

# By the names that NumPy, ml_dtypes and PyTorch share.
_TYPES = {
    "bool": "BOOL",
    **{f"int{bits}": f"I{bits}" for bits in (8, 16, 32, 64)},
    **{f"uint{bits}": f"U{bits}" for bits in (8, 16, 32, 64)},
    **{f"float{bits}": f"F{bits}" for bits in (16, 32, 64)},
    "bfloat16": "BF16",
    "float8_e4m3fn": "F8_E4M3",
    "float8_e5m2": "F8_E5M2",
    "float8_e4m3fnuz": "F8_E4M3FNUZ",
    "float8_e5m2fnuz": "F8_E5M2FNUZ",
    "float8_e8m0fnu": "F8_E8M0",
    "complex64": "C64",
}
# The format lacks these, so they get a last axis of two.
_PARTS = {"complex32": "F16", "complex128": "F64"}


def _is_tensor(value: Any) -> bool:
    return "torch" in sys.modules and isinstance(value, sys.modules["torch"].Tensor)


def _as_array(value: Any) -> Any:
    if _is_tensor(value):
        return value
    import numpy

    # CuPy refuses to be copied to the host by NumPy.
    on_device = hasattr(value, "__cuda_array_interface__") and hasattr(value, "get")
    return numpy.asarray(value.get() if on_device else value)


def _describe(name: str, array: Any, start: int) -> dict[str, Any]:
    kind = str(array.dtype).removeprefix("torch.") if _is_tensor(array) else array.dtype.name
    if kind not in _TYPES and kind not in _PARTS:
        raise TypeError(f"{name} holds {kind}; convert it to booleans, integers or floats")
    return {
        "dtype": _TYPES.get(kind) or _PARTS[kind],
        "shape": [*array.shape, *([2] if kind in _PARTS else [])],
        "data_offsets": [start, start + math.prod(array.shape) * array.dtype.itemsize],
    }


def _write_elements(file: IO[bytes], array: Any, size: int) -> None:
    if _is_tensor(array):
        dense = array.detach().to_dense().cpu().resolve_conj().resolve_neg().contiguous()
        address = dense.data_ptr()
    else:
        dense = array if array.dtype.isnative else array.astype(array.dtype.newbyteorder())
        dense = dense.astype(dense.dtype, order="C", copy=False)
        address = dense.ctypes.data
    if size != 0 and address == 0:
        raise TypeError(f"this {type(array).__name__} has no memory of its own to compare")
    file.write((ctypes.c_char * size).from_address(address) if size != 0 else b"")


def write(file: IO[bytes], values: Mapping[str, Any]) -> None:
    """Holds a copy of at most one array at a time, where they are NumPy's or PyTorch's."""
    arrays = {name: _as_array(value) for name, value in values.items()}
    header: dict[str, dict[str, Any]] = {}
    end = 0
    for name, array in arrays.items():
        header[name] = _describe(name, array, end)
        end = header[name]["data_offsets"][1]
    text = json.dumps(header).encode()
    file.write(len(text).to_bytes(8, "little") + text)
    for name, array in arrays.items():
        start, end = header[name]["data_offsets"]
        _write_elements(file, array, end - start)
    file.flush()
