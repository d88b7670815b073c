"""Dumps a torch.Tensor. Its own DLPack export is slow, and refuses one that needs a gradient."""

from __future__ import annotations

import functools
from ctypes import byref
from typing import Any

import torch

from .. import _dlpack
from .._calls import NO_STREAM, KeptCheck, Site, runtime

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


def dump(
    x: torch.Tensor, site: Site, print_ptr: bool = False, kept: KeptCheck | None = None
) -> bool | None:
    """Whether the filters let it through; None if it cannot be read."""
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
    is_dumped: bool = (
        runtime().debug_print_dump_at_v1(site.pointer, layout, address, stream)
        if kept is None
        else runtime().debug_print_check_at_v1(site.pointer, layout, address, stream, byref(kept))
    )
    return is_dumped


def check(x: torch.Tensor, site: Site) -> bool | None:
    """As `dump`, under a watch's trigger. It is quick for a tensor like the site's last one."""
    if site.last is not None:
        is_alike, check_again, argument, device = site.last
        if is_alike(x):
            outcome: int = check_again(argument, x.data_ptr(), _raw_stream(device))
            if outcome >= 0:
                return outcome > 0
    if not (x.is_floating_point() or x.is_complex()):
        return True
    kept = KeptCheck()
    is_dumped = dump(x, site, kept=kept)
    if kept.is_filled:
        # One call compares the class, the dispatch keys, the type, the device and the layout.
        guard = torch._C._dynamo.guards.TensorGuards(
            x, dynamic_dims_sizes=[list(x.shape)], dynamic_dims_strides=[list(x.stride())]
        )
        site.last = guard.check, runtime().debug_print_check_again_v1, byref(kept), x.get_device()
    return is_dumped
