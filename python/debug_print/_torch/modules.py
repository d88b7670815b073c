"""Follows the calls of a model's modules, and the gradients of their tensors.

It stands in for Module.__call__, as torch.fx does. Hooks on the modules would cost more, would be
copied and pickled with the model, and would turn off the fused path of TransformerEncoderLayer.
"""

from __future__ import annotations

import contextlib
import ctypes
import functools
import sys
import threading
import warnings
import weakref
from collections.abc import Iterator
from dataclasses import dataclass, field
from types import FrameType
from typing import Any

import torch
from torch import Tensor
from torch.compiler import is_dynamo_compiling

from .. import _calls
from .._calls import DUMPING, Site
from .._containers import leaves, may_have_parts
from .tensors import check, dump

# The types that modules have passed around, and that can hold no tensor.
_plain_types: set[type] = set()
_is_flat = {Tensor, type(None)}.__contains__


class _Sites(dict[str, Site]):
    """Those of one module as one line calls it, by what follows the module's name."""

    def __init__(self, watched: _Watched, caller: FrameType) -> None:
        self._watched, self.code = watched, caller.f_code
        self.place = self.code.co_filename, caller.f_lineno or 0

    def __missing__(self, path: str) -> Site:
        watched = self._watched
        kind = "input" if path.startswith("input") else "output"
        expression = f"{'model' if watched.is_root else 'module'} {kind}"
        if path.startswith("grad_"):
            expression = "model gradient"
        site = self[path] = watched.watcher.site(f"{watched.name}.{path}", self.place, expression)
        return site


@dataclass(slots=True)
class _Watched:
    watcher: Watcher
    module: torch.nn.Module  # which keeps its id from being reused
    name: str
    is_root: bool
    # PyTorch's own modules change no tensor behind its version counter's back.
    is_builtin: bool
    sites: dict[int, _Sites] = field(default_factory=dict)  # by the calling instruction


@dataclass(slots=True)
class _Gradient:
    """The names of one tensor's gradient, in the order of the forward pass."""

    tensor: weakref.ref[Tensor]
    version: int
    sites: dict[Site, None]
    handle: Any


class _Thread(threading.local):
    def __init__(self) -> None:
        self.stack: list[_Watched] = []
        self.checked: dict[int, tuple[weakref.ref[Tensor], int]] = {}


_attaching = threading.Lock()
_watched: dict[int, _Watched] = {}
_plain_call = torch.nn.Module.__call__


def _watched_call(self: torch.nn.Module, /, *args: Any, **kwargs: Any) -> Any:
    if is_dynamo_compiling() or (watched := _watched.get(id(self))) is None:
        return _plain_call(self, *args, **kwargs)
    watcher = watched.watcher
    thread = watcher.thread
    stack, checked = thread.stack, thread.checked
    if not stack and not watcher.begin_pass(checked):
        return _plain_call(self, *args, **kwargs)

    caller = sys._getframe(1)
    sites = watched.sites.get(caller.f_lasti)
    if sites is None or sites.code is not caller.f_code:
        sites = watched.sites[caller.f_lasti] = _Sites(watched, caller)
    if len(args) == 1:
        watcher.show(args[0], sites, "input", checked, True)
    else:
        for i, value in enumerate(args):
            if type(value) not in _plain_types:
                watcher.show(value, sites, f"input[{i}]", checked, True)
    if kwargs:
        for key, value in kwargs.items():
            if type(value) not in _plain_types:
                watcher.show(value, sites, f"input.{key}", checked, True)
    stack.append(watched)
    try:
        output = _plain_call(self, *args, **kwargs)
    finally:
        stack.pop()
    watcher.show(output, sites, "output", checked, watched.is_builtin)
    return output


def _is_compiled(module: torch.nn.Module) -> bool:
    if isinstance(module, torch.jit.ScriptModule):
        return len(module._modules) != 0
    return "_orig_mod" in module._modules or module._compiled_call_impl is not None


class Watcher:
    def __init__(
        self, model: torch.nn.Module, number: int, has_trigger: bool, has_gradients: bool
    ) -> None:
        self._model, self._number = model, number
        self._has_trigger, self._has_gradients = has_trigger, has_gradients
        self._pass = ctypes.c_uint16()
        self._modules: dict[int, _Watched] = {}
        self._gradients: dict[int, _Gradient] = {}
        self._is_attached = False
        self._has_warned = False
        self.thread = _Thread()
        self.has_seen_a_call = False

    def site(self, name: str, place: tuple[str, int], expression: str) -> Site:
        return Site(name, *place, expression, self._number, self._pass)

    def _find_modules(self) -> dict[int, _Watched]:
        found = {}
        compiled: list[str] = []
        for name, module in self._model.named_modules():
            if compiled and (compiled[-1] == "" or name.startswith(compiled[-1] + ".")):
                continue
            if _is_compiled(module):
                compiled.append(name)
            is_builtin = type(module).__module__.startswith("torch.nn.")
            label = name or type(module).__name__
            known = self._modules.get(id(module))  # with its sites, from an earlier `with` block
            if known is None or known.name != label:
                known = _Watched(self, module, label, not name, is_builtin)
            found[id(module)] = known
        if compiled:
            warnings.warn(
                f"debug_print.watch sees only the inputs and outputs of {compiled[0] or 'the model'}"
                f"{' and its like' if compiled[1:] else ''}, which PyTorch has compiled",
                RuntimeWarning,
                stacklevel=6,
            )
        return found

    @contextlib.contextmanager
    def attached(self) -> Iterator[None]:
        global _plain_call
        modules = self._modules = self._find_modules()
        with _attaching:
            if not modules.keys().isdisjoint(_watched):
                raise ValueError("model, or one of its modules, is being watched already")
            if not _watched:
                _plain_call, torch.nn.Module.__call__ = torch.nn.Module.__call__, _watched_call
            _watched.update(modules)
        self._is_attached = True
        try:
            if self._has_gradients:
                self._follow_parameters()
            yield
        finally:
            self._is_attached = False
            self.thread = _Thread()
            while self._gradients:
                self._gradients.popitem()[1].handle.remove()
            with _attaching:
                for key in modules:
                    del _watched[key]
                if not _watched:
                    torch.nn.Module.__call__ = _plain_call

    def begin_pass(self, checked: dict[int, Any]) -> bool:
        """Whether anything may be dumped."""
        self.has_seen_a_call = True
        if _calls.activity.value != DUMPING and not _calls.may_dump():
            return False
        _calls.flush_stdout()
        checked.clear()
        # A checkpoint runs its modules again in backward, which belongs to the same pass.
        if torch._C._current_graph_task_id() == -1:
            self._pass.value += 1
        return True

    def show(
        self, value: Any, sites: _Sites, path: str, checked: dict[int, Any], may_skip: bool
    ) -> None:
        """With `may_skip`, a tensor that has been checked and not written since is left alone."""
        if type(value) is not Tensor and not isinstance(value, Tensor):
            return self._show_parts(value, sites, path, checked, may_skip)
        if value.requires_grad and self._has_gradients and torch.is_grad_enabled():
            self._follow(value, sites["grad_" + path])
        if not self._has_trigger:
            dump(value, sites[path])
            return
        key = id(value)
        if may_skip and key in checked:
            reference, version = checked[key]
            if reference() is value and version == value._version:
                return
        if is_dumped := check(value, sites[path]):
            if not value.is_inference():
                checked[key] = weakref.ref(value), value._version
        elif is_dumped is None:
            self._warn_of_unread(sites[path])

    def _show_parts(
        self, value: Any, sites: _Sites, path: str, checked: dict[int, Any], may_skip: bool
    ) -> None:
        if type(value) is tuple and all(map(_is_flat, map(type, value))):  # as most outputs are
            parts = [(f"{path}[{i}]", part) for i, part in enumerate(value) if part is not None]
        elif not may_have_parts(value):
            return _plain_types.add(type(value))
        else:
            try:
                parts = leaves(value, path)
            except ValueError as error:
                return self._warn(f"{sites[path].name}: {error}")
        for part_path, part in parts:
            if isinstance(part, Tensor):
                self.show(part, sites, part_path, checked, may_skip)

    def check(self, tensor: Tensor, site: Site) -> bool:
        """Whether the filters let it through."""
        is_dumped = (check if self._has_trigger else dump)(tensor, site)
        if is_dumped is None and self._has_trigger:
            self._warn_of_unread(site)
        return bool(is_dumped)

    def _warn_of_unread(self, site: Site) -> None:
        self._warn(f"{site.name}: its memory does not hold its values")

    def _warn(self, what: str) -> None:
        if not self._has_warned:
            self._has_warned = True
            warnings.warn(f"debug_print.watch skips {what}", RuntimeWarning, stacklevel=1)

    def _follow_parameters(self) -> None:
        caller: Any = sys._getframe()
        while caller.f_globals.get("__name__", "").partition(".")[0] in (
            "debug_print",
            "contextlib",
        ):
            caller = caller.f_back
        place = caller.f_code.co_filename, caller.f_lineno
        for name, parameter in self._model.named_parameters():
            if parameter.requires_grad and not torch.nn.parameter.is_lazy(parameter):
                self._follow(parameter, self.site(f"{name}.grad", place, "model gradient"))

    def _follow(self, tensor: Tensor, site: Site) -> None:
        """A hook on the tensor, unlike one on the module, leaves the autograd graph as it is."""
        if tensor.is_inference():
            return
        key = id(tensor)
        # A write gives any other tensor a new gradient.
        version = 0 if tensor.is_leaf else tensor._version
        known = self._gradients.get(key)
        if known is None or known.version != version:
            sites: dict[Site, None] = {}
            handle = tensor.register_hook(functools.partial(self._show_gradient, sites))
            reference = weakref.ref(tensor, lambda _: self._gradients.pop(key, None))
            known = self._gradients[key] = _Gradient(reference, version, sites, handle)
        known.sites[site] = None

    def _show_gradient(self, sites: dict[Site, None], gradient: Tensor | None) -> None:
        if gradient is None or not self._is_attached or not _calls.may_dump():
            return
        # The module that took the tensor last is the first whose backward reaches it.
        for site in reversed(sites):
            if self.check(gradient, site) and self._has_trigger:
                return
