"""Puts PyTorch tensors into debug_print's output and trace, and compares a trace with arrays."""

from __future__ import annotations

import sys
from typing import TYPE_CHECKING

from ._compare import assert_close
from ._dlpack import describe
from ._library import runtime

# Only print_tensor needs PyTorch.
if TYPE_CHECKING:
    import torch

__all__ = ["assert_close", "print_tensor"]

_NO_STREAM = -1


def _why_unread(x: torch.Tensor) -> bytes | None:
    """Why the tensor's memory does not hold its values, if it does not."""
    import torch

    if x.is_nested or x.layout != torch.strided:
        return b"sparse"
    if x.is_meta or isinstance(x, torch._subclasses.FakeTensor):
        return b"meta"
    if x.is_neg() or x.is_conj():
        return b"lazy"
    if (
        not torch._C._has_storage(x)
        or torch._is_functional_tensor(x)
        or torch._C._functorch.is_functorch_wrapped_tensor(x)
        or torch._C._dispatch_keys(x).has(torch._C.DispatchKey.Python)
    ):
        return b"wrapper"
    last = x.storage_offset() + sum((n - 1) * x.stride(i) for i, n in enumerate(x.shape))
    if x.numel() > 0 and (last + 1) * x.element_size() > x.untyped_storage().nbytes():
        return b"shrunk"
    return None


def print_tensor(x: torch.Tensor, name: str = "", print_ptr: bool = False) -> None:
    """Dumps `x` under `name`.

    A CUDA tensor is dumped by work on the current stream, so the call does not wait, and under
    capture each replay dumps it. A tensor's header always has its address; `print_ptr` gives a
    0-d tensor, which is otherwise one line with no address, that header too.
    """
    import torch

    if not isinstance(x, torch.Tensor):
        raise TypeError(f"print_tensor takes a torch.Tensor, not {type(x).__name__}")
    if not isinstance(name, str):
        raise TypeError(f"the name must be a str, not {type(name).__name__}")
    if "\0" in name:
        raise ValueError("the name must not hold a null character")
    title = name.encode(errors="backslashreplace")
    # The runtime writes past Python's buffer.
    if sys.stdout is not None:
        sys.stdout.flush()

    if reason := _why_unread(x):
        has_shape = not x.is_nested and all(isinstance(n, int) for n in x.shape)
        tensor = describe(x, tuple(x.shape) if has_shape else ())
        runtime().debug_print_unread_v1(tensor, title, reason)
        return
    as_vector = print_ptr and x.dim() == 0
    tensor = describe(x, (1,), (1,)) if as_vector else describe(x, tuple(x.shape), x.stride())
    # data_ptr() would make a copy-on-write tensor copy itself.
    if x.numel() > 0 and (base := torch._C._data_address(x)):
        tensor.data = base + x.storage_offset() * x.element_size()
    stream = torch.cuda.current_stream(x.device).cuda_stream if x.is_cuda else _NO_STREAM
    runtime().debug_print_tensor(tensor, title, stream)
