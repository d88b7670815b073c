"""Dumps the outputs of PyTorch's operators, under the name of the module that runs them."""

from __future__ import annotations

import functools
import os
import sys
from collections import OrderedDict
from typing import Any

import torch
from torch.utils._python_dispatch import TorchDispatchMode

from .. import _calls
from .._containers import leaves
from .modules import Watcher

_LIBRARIES = tuple(
    os.path.dirname(file) + os.sep for file in (torch.__file__, _calls.__file__) if file
)
_MOST_NODES = 1 << 18

Origin = tuple[str, tuple[str, int]]  # a module's name, and a file and line


@functools.cache
def _label(operator: Any) -> str | None:
    """None for one that computes nothing, whose output may hold whatever was in its memory."""
    name = str(operator).rpartition(".")[0] or str(operator)
    is_view = getattr(operator, "is_view", False) or name == "aten._unsafe_view"
    changes_layout = torch.Tag.inplace_view in getattr(operator, "tags", ())
    return None if is_view or changes_layout or "empty" in name else name


def _place() -> tuple[str, int]:
    """The innermost line outside PyTorch."""
    frame: Any = sys._getframe()
    while frame.f_back and frame.f_code.co_filename.startswith(_LIBRARIES):
        frame = frame.f_back
    return frame.f_code.co_filename, frame.f_lineno or 0


def _results(operator: Any, output: Any, args: tuple[Any, ...]) -> list[tuple[str, Any]]:
    if output is not None:
        # The other outputs of fused attention are scratch, with padding that is never written.
        is_attention = "attention" in str(operator) and "backward" not in str(operator)
        return leaves(output)[:1] if is_attention else leaves(output)
    # A custom operator often returns nothing, and writes to its arguments.
    parameters = zip(operator._schema.arguments, args, strict=False)
    written = [(p.name, value) for p, value in parameters if p.alias_info and p.alias_info.is_write]
    return [leaf for name, value in written for leaf in leaves(value, f".{name}")]


class OperatorWatch(TorchDispatchMode):  # type: ignore[misc]
    def __init__(self, watcher: Watcher) -> None:
        super().__init__()
        self._watcher = watcher
        self._site = functools.lru_cache(maxsize=16384)(watcher.site)
        self._nodes: OrderedDict[int, Origin] = OrderedDict()  # by their sequence numbers

    def _origin(self) -> tuple[Origin, str] | None:
        """Where the forward pass ran the operator, or the one whose backward it is part of."""
        if stack := self._watcher.thread.stack:
            origin = stack[-1].name, _place()
            # Autograd has made the operator's node, if it has one, on the way here.
            self._nodes.setdefault(torch.autograd._get_sequence_nr() - 1, origin)
            if len(self._nodes) > _MOST_NODES:
                self._nodes.popitem(last=False)
            return origin, ""
        node = torch._C._current_autograd_node()
        known = self._nodes.get(node._sequence_nr()) if node is not None else None
        return (known, f"{node.name()}/") if known else None

    def __torch_dispatch__(
        self, operator: Any, types: Any, args: tuple[Any, ...] = (), kwargs: Any = None
    ) -> Any:
        output = operator(*args, **(kwargs or {}))
        found = self._origin() if _calls.may_dump() else None
        if found and (label := _label(operator)):
            (module, place), node = found
            for path, value in _results(operator, output, args):
                if isinstance(value, torch.Tensor):
                    expression = "model gradient" if node else "operator output"
                    site = self._site(f"{module}/{node}{label}{path}", place, expression)
                    self._watcher.check(value, site)
        return output
