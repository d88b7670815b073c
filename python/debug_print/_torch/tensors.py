"""Dumps a torch.Tensor. Its own DLPack export is slow, and refuses one that needs a gradient."""

from __future__ import annotations

import functools
from typing import Any

import torch

from .. import _dlpack
from .._calls import NO_STREAM, Site, runtime

_DEVICE_TYPES = {"cpu": _dlpack.CPU, "cuda": _dlpack.CUDA}

# PyTorch's public ways to ask these take microseconds each.
_dispatch_keys = torch._C._dispatch_keys
_storage_address = torch._C._data_address  # data_ptr() would make a lazy clone copy itself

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


def dump(x: torch.Tensor, site: Site, print_ptr: bool = False) -> bool | None:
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
    stream = torch._C._cuda_getCurrentRawStream(x.get_device()) if on_gpu else NO_STREAM
    is_dumped: bool = runtime().debug_print_dump_at_v1(site.pointer, layout, address, stream)
    return is_dumped


def remember(x: torch.Tensor, site: Site) -> None:
    """After `dump` has read `x`, so that `dump_like_last` knows the site's next tensor."""
    if x.is_cuda and x.is_floating_point():
        strides = x.stride()
        layout = _layout(x.dtype, x.shape, strides, _dlpack.CUDA, False)[0]
        site.last = (
            x.dtype,
            x.shape,
            strides,
            x.get_device(),
            layout,
            runtime().debug_print_dump_at_v1,
        )


def dump_like_last(x: torch.Tensor, site: Site) -> bool | None:
    """As `dump`, in half the time, for a tensor that a model is using, and whose storage so has
    its full size. None, with nothing done, unless it is laid out like the one remembered."""
    if site.last is None or type(x) is not torch.Tensor:
        return None
    dtype, shape, strides, device, layout, dump_at = site.last
    try:
        if x.dtype is not dtype or x.shape != shape or x.stride() != strides:
            return None
        address = x.data_ptr()
    except RuntimeError:  # it is sparse, nested or a wrapper
        return None
    if not address or x.get_device() != device or not x.is_cuda or x.is_neg():
        return None
    is_dumped: bool = dump_at(
        site.pointer, layout, address, torch._C._cuda_getCurrentRawStream(device)
    )
    return is_dumped
