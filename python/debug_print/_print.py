"""print_tensor."""

from __future__ import annotations

import sys
from collections.abc import Callable
from types import FrameType
from typing import Any

from . import _arrays, _calls, _dlpack
from ._calls import DISABLED, DUMPING, OFF, Site, flush_stdout, site_at
from ._containers import join, leaves

# By the exact type, once one such tensor has been seen.
_torch_dumpers: dict[type, Callable[[Any, Site, bool], object]] = {}


def checked_arguments(name: Any, print_ptr: Any) -> tuple[str, bool]:
    """Older printers take print_ptr ahead of the name."""
    if isinstance(name, bool):
        return (print_ptr if isinstance(print_ptr, str) else ""), name
    if not isinstance(name, str):
        raise TypeError(f"name must be a str, not {type(name).__name__}")
    if not isinstance(print_ptr, int):
        raise TypeError(f"print_ptr must be a bool, not {type(print_ptr).__name__}")
    return name, bool(print_ptr)


def refusal(x: Any) -> TypeError:
    return TypeError(
        "x must be a tensor, a real number of up to 64 bits, an object with DLPack, an array "
        "interface or a buffer, or a list, tuple, dict or dataclass of them, "
        f"not {type(x).__name__}"
    )


def _dump_leaves(x: Any, name: str, print_ptr: bool, file: str, line: int) -> None:
    torch = sys.modules.get("torch")
    for path, value in leaves(x):
        site = site_at(join(name, path), file, line)
        if torch is not None and isinstance(value, torch.Tensor):
            from ._torch.tensors import dump

            _torch_dumpers[type(value)] = dump
            dump(value, site, print_ptr)
        elif not _arrays.dump(value, site, print_ptr):
            if not path:
                raise refusal(x)
            _dlpack.dump_unread(site, b"unprintable")


def _stage_tracers(jax: Any, x: Any, name: str, print_ptr: bool, caller: FrameType) -> None:
    """jax.jit traces once, maybe while nothing is dumped, and its later runs must still print."""
    for path, value in leaves(x):
        if isinstance(value, jax.core.Tracer):
            site = site_at(join(name, path), caller.f_code.co_filename, caller.f_lineno or 0)
            _arrays.dump(value, site, print_ptr)


def print_tensor(x: object, name: str | bool = "", print_ptr: bool | str = False) -> None:
    """Dumps `x` under `name`, with the caller's file and line.

    `x` is a PyTorch, NumPy, CuPy or JAX array, any object with DLPack, an array interface or a
    buffer, or a list, tuple, dict or dataclass of them. Device memory is dumped by work on the
    library's current stream, so the call does not wait, and under capture each replay dumps it.

    A tensor's header always has its address; `print_ptr` gives a 0-d tensor, which is otherwise
    one line with no address, that header too. It may also come second, in place of the name.
    """
    if type(name) is not str or type(print_ptr) is not bool:
        name, print_ptr = checked_arguments(name, print_ptr)
    torch = sys.modules.get("torch")
    if torch is not None and torch.compiler.is_dynamo_compiling():
        # Dynamo runs an import, where it would trace a call. That registers the operator.
        from ._torch import compiled

        return compiled.add_to_graph(x, name, print_ptr)
    state = _calls.activity.value
    if state != DUMPING and (state >= DISABLED or not _calls.may_dump()):
        if (jax := sys.modules.get("jax")) and _calls.activity.value != OFF:
            _stage_tracers(jax, x, name, print_ptr, sys._getframe(1))
        return
    caller = sys._getframe(1)
    file, line = caller.f_code.co_filename, caller.f_lineno or 0
    flush_stdout()
    if dump := _torch_dumpers.get(type(x)):
        dump(x, site_at(name, file, line), print_ptr)
    else:
        _dump_leaves(x, name, print_ptr, file, line)
