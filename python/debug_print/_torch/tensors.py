"""Dumps a torch.Tensor. Its own DLPack export is slow, and refuses one that needs a gradient."""

from __future__ import annotations

import functools
from ctypes import byref
from typing import Any

import torch

from .. import _dlpack, _repeat
from .._calls import NO_STREAM, Site, runtime
from .._repeat import STALE

_DEVICE_TYPES = {"cpu": _dlpack.CPU, "cuda": _dlpack.CUDA}

# PyTorch's public ways to ask these take microseconds each.
_dispatch_keys = torch._C._dispatch_keys
_storage_address = torch._C._data_address  # data_ptr() would make a lazy clone copy itself
_raw_stream: Any = getattr(torch._C, "_cuda_getCurrentRawStream", None)  # not in a CPU build

# The kind of a tensor's memory follows from its dispatch keys.
_kinds: dict[int, bytes | int] = {}


def _dtype_name(dtype: torch.dtype) -> str:
    return str(dtype).removeprefix("torch.")


def _kind_of(x: torch.Tensor) -> bytes | int:
    """Its DLPack device type, or why its memory does not hold its values."""
    if x.is_nested or x.layout != torch.strided:
        return b"sparse"
    if x.is_meta:
        return b"meta"
    if x.is_neg() or x.is_conj():
        return b"lazy"
    if (
        not torch._C._has_storage(x)
        or torch._is_functional_tensor(x)
        or torch._C._functorch.is_functorch_wrapped_tensor(x)
        or _dispatch_keys(x).has(torch._C.DispatchKey.Python)
    ):
        return b"wrapper"
    return _DEVICE_TYPES.get(x.device.type, _dlpack.OTHER_DEVICE)


@functools.lru_cache(maxsize=4096)
def _layout(
    dtype: torch.dtype, shape: torch.Size, strides: tuple[int, ...], kind: int, print_ptr: bool
) -> tuple[Any, int, int]:
    """The runtime's argument, the bytes of an element, and how many elements the view spans."""
    span = 0 if 0 in shape else 1 + sum((n - 1) * s for n, s in zip(shape, strides, strict=True))
    name = _dtype_name(dtype)
    # PyTorch's integers of less than a byte are placeholders, whose packing is up to their user.
    if name in ("int2", "int4", "uint2", "uint4"):
        name = ""
    return _dlpack.describe(name, shape, strides, kind, print_ptr), dtype.itemsize, span


def _dump_unread(x: torch.Tensor, site: Site, reason: bytes) -> None:
    if isinstance(x, torch._subclasses.FakeTensor):
        reason = b"meta"
    has_shape = not x.is_nested and all(isinstance(n, int) for n in x.shape)
    _dlpack.dump_unread(site, reason, _dtype_name(x.dtype), x.shape if has_shape else ())


def _dump_anew(x: torch.Tensor, site: Site, print_ptr: bool) -> bool | None:
    keys = _dispatch_keys(x).raw_repr()
    kind = _kinds.get(keys) or _kinds.setdefault(keys, _kind_of(x))
    if isinstance(kind, bytes):
        _dump_unread(x, site, kind)
        return None
    layout, size, span = _layout(x.dtype, x.shape, x.stride(), kind, print_ptr)
    address = 0
    if span:
        offset = x.storage_offset()
        if (offset + span) * size > x.untyped_storage().nbytes():
            _dump_unread(x, site, b"shrunk")
            return None
        if base := _storage_address(x):
            address = base + offset * size
    on_gpu = kind == _dlpack.CUDA
    stream = _raw_stream(x.get_device()) if on_gpu else NO_STREAM
    # A plan costs more than it saves where the shape changes each time.
    kept = _repeat.Kept() if on_gpu and site.layout is layout else None
    site.layout = layout
    is_dumped: bool = runtime().debug_print_dump_at_v2(
        site.pointer, layout, address, stream, kept if kept is None else byref(kept)
    )
    if kept:
        # One call compares the class, the dispatch keys, the type, the device and the layout.
        guard = torch._C._dynamo.guards.TensorGuards(
            x, dynamic_dims_sizes=[list(x.shape)], dynamic_dims_strides=[list(x.stride())]
        )
        facts = print_ptr, size, span, kept
        site.last = guard.check, _repeat.again(), kept.value, x.get_device(), facts
    return is_dumped


def dump(x: torch.Tensor, site: Site, print_ptr: bool = False) -> bool | None:
    """Whether the filters let it through; None if it cannot be read."""
    if (last := site.last) is not None:
        is_alike, again, plan, device, (had_pointer, size, span, _) = last
        if print_ptr == had_pointer and is_alike(x):
            offset = x.storage_offset()
            if (offset + span) * size <= x.untyped_storage().nbytes():
                outcome: int = again(plan, _storage_address(x) + offset * size, _raw_stream(device))
                if outcome != STALE:
                    return outcome > 0
    return _dump_anew(x, site, print_ptr)


def check(x: torch.Tensor, site: Site) -> bool | None:
    """As `dump`, under a watch's trigger."""
    if (last := site.last) is not None:
        is_alike, again, plan, device, _ = last
        if is_alike(x):
            outcome: int = again(plan, x.data_ptr(), _raw_stream(device))
            if outcome != STALE:
                return outcome > 0
    if not (x.is_floating_point() or x.is_complex()):
        return True
    return _dump_anew(x, site, False)
