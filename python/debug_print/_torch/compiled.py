"""print_tensor under torch.compile, as an operator in the graph."""

from __future__ import annotations

import sys
from typing import Any

import numpy
import torch

from .. import _calls, _dlpack, _print
from .._containers import join, leaves
from .tensors import dump


def _caller() -> tuple[str, int]:
    """Of the print_tensor that is running now."""
    frame: Any = sys._getframe()
    while frame.f_back and frame.f_code.co_filename != _print.__file__:
        frame = frame.f_back
    return (frame.f_back.f_code.co_filename, frame.f_back.f_lineno) if frame.f_back else ("", 0)


def _run(x: torch.Tensor, name: str, file: str, line: int, print_ptr: bool, is_read: bool) -> None:
    if not _calls.may_dump():
        return
    site = _calls.site_at(name, *((file, line) if line else _caller()))
    _calls.flush_stdout()
    if is_read:
        dump(x, site, print_ptr)
    else:
        _dlpack.dump_unread(site, b"unprintable")


_operator = torch.library.custom_op("debug_print::print_tensor", _run, mutates_args=())
_operator.register_fake(lambda *arguments: None)
# Or the compiler would drop an operator with no result, or move it past another.
_operator.register_effect(torch._library.effects.EffectType.ORDERED)


def _traced_place() -> tuple[str, int] | None:
    """Runs while Dynamo traces. None if the process is off for good, and its graphs stay plain."""
    _calls.runtime()
    if _calls.activity.value == _calls.OFF:
        return None
    ours = (__file__, _print.__file__)
    callers = [f for f in torch._guards.TracingContext.extract_stack() if f.filename not in ours]
    # After a graph break, print_tensor may be compiled by itself, once for all its callers.
    return (callers[-1].filename, callers[-1].lineno or 0) if callers else ("", 0)


torch.compiler.assume_constant_result(_traced_place)


def add_to_graph(x: Any, name: str, print_ptr: bool) -> None:
    place = _traced_place()
    if place is None:
        return
    for path, value in leaves(x):
        is_read = True
        if isinstance(value, torch.Tensor):
            value = value.detach()
        elif isinstance(value, float):
            value = torch.scalar_tensor(value, dtype=torch.float64)
        elif isinstance(value, (int, list, tuple, numpy.ndarray)):
            is_real = isinstance(value, (list, tuple)) and any(isinstance(n, float) for n in value)
            value = torch.as_tensor(value, dtype=torch.float64 if is_real else None)
        elif path:
            value, is_read = torch.empty(0), False
        else:
            raise _print.refusal(x)
        torch.ops.debug_print.print_tensor(value, join(name, path), *place, print_ptr, is_read)
