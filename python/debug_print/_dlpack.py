"""A DLTensor, filled in directly: torch's own export refuses tensors that need a gradient."""

from __future__ import annotations

import ctypes
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import torch

_DEVICE_TYPES = {"cpu": 1, "cuda": 2}
_OTHER_DEVICE = 12

# DLPack's code, bits and lanes.
_DTYPES = {
    "bool": (6, 8, 1),
    **{f"int{bits}": (0, bits, 1) for bits in (8, 16, 32, 64)},
    **{f"uint{bits}": (1, bits, 1) for bits in (8, 16, 32, 64)},
    **{f"float{bits}": (2, bits, 1) for bits in (16, 32, 64)},
    **{f"complex{bits}": (5, bits, 1) for bits in (32, 64, 128)},
    "bfloat16": (4, 16, 1),
    "float8_e4m3fn": (10, 8, 1),
    "float8_e4m3fnuz": (11, 8, 1),
    "float8_e5m2": (12, 8, 1),
    "float8_e5m2fnuz": (13, 8, 1),
    "float8_e8m0fnu": (14, 8, 1),
    "float4_e2m1fn_x2": (17, 4, 2),
}
_OTHER_DTYPE = (255, 8, 1)


class DLTensor(ctypes.Structure):
    _fields_ = (
        ("data", ctypes.c_void_p),
        ("device_type", ctypes.c_int32),
        ("device_id", ctypes.c_int32),
        ("ndim", ctypes.c_int32),
        ("code", ctypes.c_uint8),
        ("bits", ctypes.c_uint8),
        ("lanes", ctypes.c_uint16),
        ("shape", ctypes.POINTER(ctypes.c_int64)),
        ("strides", ctypes.POINTER(ctypes.c_int64)),
        ("byte_offset", ctypes.c_uint64),
    )


def describe(x: torch.Tensor, shape: tuple[int, ...], strides: tuple[int, ...] = ()) -> DLTensor:
    """All but the address."""
    code, bits, lanes = _DTYPES.get(str(x.dtype).removeprefix("torch."), _OTHER_DTYPE)
    axes = ctypes.c_int64 * len(shape)
    return DLTensor(
        device_type=_DEVICE_TYPES.get(x.device.type, _OTHER_DEVICE),
        device_id=x.device.index or 0,
        ndim=len(shape),
        code=code,
        bits=bits,
        lanes=lanes,
        shape=axes(*shape),
        strides=axes(*strides),
    )
