"""Describes memory to the runtime as a DLTensor, and takes one out of a DLPack capsule."""

from __future__ import annotations

import ctypes
from collections.abc import Sequence
from typing import Any

from ._calls import NO_STREAM, Site, runtime

CPU, CUDA, OTHER_DEVICE = 1, 2, 12
_CUDA_MANAGED = 13

# DLPack's code, bits and lanes, by the names that NumPy, ml_dtypes and PyTorch share.
DTYPES = {
    "bool": (6, 8, 1),
    **{f"int{bits}": (0, bits, 1) for bits in (2, 4, 8, 16, 32, 64)},
    **{f"uint{bits}": (1, bits, 1) for bits in (2, 4, 8, 16, 32, 64)},
    **{f"float{bits}": (2, bits, 1) for bits in (16, 32, 64)},
    **{f"complex{bits}": (5, bits, 1) for bits in (32, 64, 128)},
    "bfloat16": (4, 16, 1),
    "float8_e4m3fn": (10, 8, 1),
    "float8_e4m3fnuz": (11, 8, 1),
    "float8_e5m2": (12, 8, 1),
    "float8_e5m2fnuz": (13, 8, 1),
    "float8_e8m0fnu": (14, 8, 1),
    "float6_e2m3fn": (15, 6, 1),
    "float6_e3m2fn": (16, 6, 1),
    "float4_e2m1fn": (17, 4, 1),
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


class _Layout(ctypes.Structure):
    _fields_ = (("tensor", DLTensor), ("is_padded", ctypes.c_bool))


class _Versioned(ctypes.Structure):
    _fields_ = (
        ("major", ctypes.c_uint32),
        ("minor", ctypes.c_uint32),
        ("manager", ctypes.c_void_p),
        ("deleter", ctypes.c_void_p),
        ("flags", ctypes.c_uint64),
        ("tensor", DLTensor),
    )


_PADDED_FLAG = 4
_capsule_name = ctypes.PYFUNCTYPE(ctypes.c_char_p, ctypes.py_object)(
    ("PyCapsule_GetName", ctypes.pythonapi)
)
_capsule_pointer = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)


def describe(
    dtype: str,
    shape: Sequence[int] = (),
    strides: Sequence[int] | None = None,
    device_type: int = CPU,
    print_ptr: bool = False,
) -> Any:
    """The argument for all tensors of this layout. Strides count elements; none means row-major."""
    if print_ptr and not shape:
        shape = strides = (1,)
    code, bits, lanes = DTYPES.get(dtype, _OTHER_DTYPE)
    axes = ctypes.c_int64 * len(shape)
    tensor = DLTensor(None, device_type, 0, len(shape), code, bits, lanes, axes(*shape))
    if strides is not None:
        tensor.strides = axes(*strides)
    return ctypes.byref(_Layout(tensor, lanes == 1))


def dump_unread(site: Site, reason: bytes, dtype: str = "", shape: Sequence[int] = ()) -> None:
    runtime().debug_print_unread_v2(site.pointer, describe(dtype, shape), reason)


def _export(x: Any) -> Any:
    # The dump follows the work of all streams, so any of them serves for the handshake.
    legacy_stream = {"stream": 1} if x.__dlpack_device__()[0] in (CUDA, _CUDA_MANAGED) else {}
    try:
        return x.__dlpack__(max_version=(1, 1), **legacy_stream)
    except TypeError:  # which is how a producer from before DLPack 1.0 answers
        return x.__dlpack__(**legacy_stream)


def dump_exported(x: Any, site: Site, print_ptr: bool) -> None:
    """DLPack does not tell the producer's stream, so all its later work waits for the dump."""
    capsule = _export(x)  # left unused, so that it frees what it holds
    kind = _capsule_name(capsule)
    address = _capsule_pointer(capsule, kind)
    if kind != b"dltensor_versioned":
        layout = _Layout(DLTensor.from_address(address), False)
    elif (managed := _Versioned.from_address(address)).major == 1:
        layout = _Layout(managed.tensor, managed.flags & _PADDED_FLAG != 0)
    else:
        return dump_unread(site, b"version")
    tensor = layout.tensor
    if print_ptr and tensor.ndim == 0:
        tensor.ndim = 1
        tensor.shape = tensor.strides = (ctypes.c_int64 * 1)(1)
    runtime().debug_print_dump_at_v2(
        site.pointer, ctypes.byref(layout), tensor.data, NO_STREAM, None
    )
