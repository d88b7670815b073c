"""Finds the values in lists, tuples, dicts and dataclasses. torch.compile traces this code."""

from __future__ import annotations

import dataclasses
from collections.abc import Mapping
from typing import Any

MAX_DEPTH = 32


def _parts(value: Any) -> list[tuple[str, Any]] | None:
    """None for anything that prints as one record, as a list of plain numbers does."""
    if isinstance(value, (list, tuple)):
        if hasattr(value, "_fields"):
            return [(f".{key}", part) for key, part in zip(value._fields, value, strict=True)]
        if all(isinstance(part, (int, float)) for part in value):
            return None
        return [(f"[{i}]", part) for i, part in enumerate(value)]
    if isinstance(value, Mapping):
        keyed = [(f".{k}" if isinstance(k, str) else f"[{k}]", v) for k, v in value.items()]
        return keyed or None
    if hasattr(type(value), "__dataclass_fields__") and not _is_array(value):
        return [(f".{f.name}", getattr(value, f.name, None)) for f in dataclasses.fields(value)]
    return None


def may_have_parts(value: Any) -> bool:
    """The answer is the same for all values of a type."""
    return isinstance(value, (list, tuple, Mapping)) or hasattr(type(value), "__dataclass_fields__")


def _is_array(value: Any) -> bool:
    protocols = ("__dlpack__", "__array_interface__", "__cuda_array_interface__")
    return any(hasattr(value, protocol) for protocol in protocols)


def leaves(value: Any, path: str = "", depth: int = 0) -> list[tuple[str, Any]]:
    """All but None, each with a path such as `.layers[2]`, which is empty for `value` itself."""
    parts = _parts(value)
    if parts is None:
        return [(path, value)]
    if depth == MAX_DEPTH:
        raise ValueError(f"x holds itself, or is nested more than {MAX_DEPTH} deep")
    found = []
    for step, part in parts:
        if part is not None:
            found += leaves(part, path + step, depth + 1)
    return found


def join(name: str, path: str) -> str:
    """With no name, a dict's keys stand alone."""
    if name or not path:
        return name + path
    return path[1:] if path[0] == "." else "tensor" + path
