"""watch: its arguments and its result. _torch/modules.py does the watching."""

from __future__ import annotations

import contextlib
import ctypes
import sys
import warnings
from collections.abc import Sequence
from typing import TYPE_CHECKING

from . import _calls
from ._options import in_keywords, spell

if TYPE_CHECKING:
    import torch


class watch:
    """Inside a `with` block, dumps the inputs, outputs and gradients of each module of `model`.

    With a `trigger`, which is spelled as DEBUG_PRINT_TRIGGER is, only the first offender of each
    pass through the model prints, and `stop` then ends the program. `operators` adds the output of
    each of PyTorch's operators. Nothing waits for the GPU, and a CUDA graph that is captured inside
    the block goes on dumping at each replay.
    """

    def __init__(
        self,
        model: torch.nn.Module,
        trigger: str | Sequence[str] | None = None,
        *,
        gradients: bool = True,
        operators: bool = False,
        stop: bool = False,
    ) -> None:
        torch = sys.modules.get("torch")
        if torch is None or not isinstance(model, torch.nn.Module):
            raise TypeError(f"model must be a torch.nn.Module, not {type(model).__name__}")
        for name, value in {"gradients": gradients, "operators": operators, "stop": stop}.items():
            if not isinstance(value, bool):
                raise TypeError(f"{name} must be a bool, not {type(value).__name__}")
        rule = "" if trigger is None else spell("trigger", trigger).strip()
        if stop and not rule:
            raise ValueError('stop needs a trigger, such as trigger="nan"')
        number = ctypes.c_uint32()
        encoded = rule.replace("\0", "\\0").encode(errors="backslashreplace")
        if complaint := _calls.runtime().debug_print_watch_v1(encoded, stop, number):
            raise ValueError(in_keywords(complaint))

        from ._torch.modules import Watcher

        self._number = number.value
        self._watcher = Watcher(model, self._number, bool(rule), gradients)
        self._has_operators = operators
        self._undo = contextlib.ExitStack()

    def __enter__(self) -> watch:
        if self._number == 0:  # the process is off
            return self
        with contextlib.ExitStack() as undo:
            undo.enter_context(self._watcher.attached())
            if self._has_operators:
                from ._torch.operators import OperatorWatch

                undo.enter_context(OperatorWatch(self._watcher))
            self._undo = undo.pop_all()
        return self

    def __exit__(self, error_type: type[BaseException] | None, *details: object) -> None:
        self._undo.close()
        if self._number != 0 and error_type is None and not self._watcher.has_seen_a_call:
            warnings.warn(
                "debug_print.watch saw no call of the model's modules; it cannot see into "
                "torch.compile, nor into a CUDA graph that was captured outside it",
                RuntimeWarning,
                stacklevel=2,
            )

    def first_offender(self) -> str | None:
        """The name of the first record that has offended the trigger. It waits for the GPU."""
        if self._number == 0:
            return None
        _calls.wait_for_records()
        name = _calls.runtime().debug_print_first_offender_v1(self._number)
        return name.decode(errors="replace") if name else None
