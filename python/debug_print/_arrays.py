"""Dumps the arrays of any library but PyTorch, by the protocols that they offer."""

from __future__ import annotations

import array
import ctypes
import functools
import sys
from collections.abc import Mapping, Sequence
from typing import Any

from . import _dlpack
from ._calls import NO_STREAM, Site, may_dump, runtime, site_at

_layout = functools.lru_cache(maxsize=1024)(_dlpack.describe)

_KINDS = {"b": "bool", "i": "int", "u": "uint", "f": "float", "c": "complex"}
_KINDS_OF_FORMATS = {
    "?": "b",
    **dict.fromkeys("bhilqn", "i"),
    **dict.fromkeys("cBHILQN", "u"),
    **dict.fromkeys("efd", "f"),
    **dict.fromkeys(("Zf", "Zd"), "c"),
}


class _Buffer(ctypes.Structure):
    """Py_buffer, of which only the address is needed."""

    _fields_ = (("address", ctypes.c_void_p), ("rest", ctypes.c_void_p * 9))


_get_buffer = ctypes.PYFUNCTYPE(ctypes.c_int, ctypes.py_object, ctypes.c_void_p, ctypes.c_int)(
    ("PyObject_GetBuffer", ctypes.pythonapi)
)
_release_buffer = ctypes.PYFUNCTYPE(None, ctypes.c_void_p)(("PyBuffer_Release", ctypes.pythonapi))
_WITH_STRIDES = 0x18


def _address_of(view: memoryview) -> int:
    """It holds while the view does."""
    buffer = _Buffer()
    _get_buffer(view, ctypes.byref(buffer), _WITH_STRIDES)
    address = buffer.address or 0
    _release_buffer(ctypes.byref(buffer))
    return address


def _dtype_of(kind: str, size: int) -> str:
    return "bool" if kind == "b" else f"{_KINDS.get(kind, kind)}{8 * size}"


def _in_elements(strides: Sequence[int], shape: Sequence[int], size: int) -> tuple[int, ...] | None:
    if size == 0 or any(step % size for step, n in zip(strides, shape, strict=True) if n > 1):
        return None
    return tuple(step // size for step in strides)


def _dump_interface(
    x: Any, interface: Mapping[str, Any], device_type: int, site: Site, print_ptr: bool
) -> None:
    """NumPy's array interface, or the CUDA one that is modelled on it."""
    shape, typestr, data = tuple(interface["shape"]), interface["typestr"], interface.get("data")
    if typestr[1] not in "biufcV":
        return _dlpack.dump_unread(site, b"unknown", shape=shape)
    size = int(typestr[2:])
    # The interface has no words for the types of ml_dtypes.
    is_vague = typestr[1] == "V" or size == 1
    own_name = getattr(getattr(x, "dtype", None), "name", None) if is_vague else None
    dtype = own_name if own_name in _dlpack.DTYPES else _dtype_of(typestr[1], size)
    byte_strides = interface.get("strides")
    strides = _in_elements(byte_strides, shape, size) if byte_strides else None
    if (typestr[0] == ">" and size > 1) or (byte_strides and strides is None):
        return _dump_copy(x, device_type, shape, site, print_ptr)
    if isinstance(data, tuple):
        address = data[0]
    else:
        view = memoryview(x if data is None else data)
        address = _address_of(view) + interface.get("offset", 0)
    layout = _layout(dtype, shape, strides, device_type, print_ptr)
    stream = interface.get("stream") or NO_STREAM
    runtime().debug_print_dump_at_v2(site.pointer, layout, address, stream, None)


def _dump_copy(x: Any, device_type: int, shape: Sequence[int], site: Site, print_ptr: bool) -> None:
    """For memory that is byte-swapped, or whose strides are not whole elements."""
    numpy = sys.modules.get("numpy")
    if numpy is None or device_type != _dlpack.CPU:
        return _dlpack.dump_unread(site, b"unknown", shape=shape)
    values = numpy.asarray(x)
    dump(values.astype(values.dtype.newbyteorder("="), order="C"), site, print_ptr)


def _dump_buffer(view: memoryview, site: Site, print_ptr: bool) -> None:
    shape = view.shape or ()
    strides = _in_elements(view.strides or (), shape, view.itemsize)
    if strides is None or view.format[0] in ">!":
        return _dump_copy(view, _dlpack.CPU, shape, site, print_ptr)
    dtype = _dtype_of(_KINDS_OF_FORMATS.get(view.format.lstrip("@=<"), ""), view.itemsize)
    layout = _layout(dtype, shape, strides, _dlpack.CPU, print_ptr)
    runtime().debug_print_dump_at_v2(site.pointer, layout, _address_of(view), NO_STREAM, None)


def _as_buffer(x: Any) -> memoryview | None:
    """Python's own numbers, and lists of them, count too."""
    try:
        if isinstance(x, bool):
            return memoryview(ctypes.c_bool(x))
        if isinstance(x, float):
            return memoryview(ctypes.c_double(x))
        if isinstance(x, int) and -(2**63) <= x < 2**64:
            return memoryview(ctypes.c_int64(x) if x < 2**63 else ctypes.c_uint64(x))
        if isinstance(x, list | tuple | Mapping):
            return memoryview(array.array("q" if all(isinstance(n, int) for n in x) else "d", x))
        return memoryview(x)
    except (TypeError, OverflowError):
        return None


def _dump_jax(jax: Any, x: Any, site: Site, print_ptr: bool) -> None:
    def dump_when_run(values: Any) -> None:
        if may_dump():
            dump(values, site, print_ptr)

    if jax.dtypes.issubdtype(x.dtype, jax.dtypes.prng_key):
        x = jax.random.key_data(x)
    if isinstance(x, jax.core.Tracer):
        # JAX cannot order the effects of several devices.
        jax.debug.callback(dump_when_run, x, ordered=jax.device_count() == 1)
    elif len(x.devices()) == 1:
        _dlpack.dump_exported(x, site, print_ptr)
    else:
        for shard in x.addressable_shards:
            part = site_at(f"{site.name or 'tensor'}.shard[{shard.device.id}]", *site.place)
            _dlpack.dump_exported(shard.data, part, print_ptr)


def dump(x: Any, site: Site, print_ptr: bool) -> bool:
    """False if `x` offers none of the protocols."""
    jax = sys.modules.get("jax")
    if jax and isinstance(x, jax.Array):
        _dump_jax(jax, x, site, print_ptr)
    elif interface := getattr(x, "__array_interface__", None):
        _dump_interface(x, interface, _dlpack.CPU, site, print_ptr)
    # Of the two for device memory, only this one can name the producer's stream.
    elif (interface := getattr(x, "__cuda_array_interface__", None)) and (
        interface.get("stream") or not hasattr(x, "__dlpack__")
    ):
        _dump_interface(x, interface, _dlpack.CUDA, site, print_ptr)
    elif hasattr(x, "__dlpack__"):
        _dlpack.dump_exported(x, site, print_ptr)
    elif (view := _as_buffer(x)) is not None:
        _dump_buffer(view, site, print_ptr)
    else:
        return False
    return True
