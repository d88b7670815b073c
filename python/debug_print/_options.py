"""Changes the run-time options, and names the step, while the program runs."""

from __future__ import annotations

import contextlib
import ctypes
import operator
import os
import re
import threading
from collections.abc import Mapping
from typing import Any

from ._calls import flush_stdout, is_capturing, runtime

_LAST_STEP = 2**32 - 2
_STREAMS = ("stdout", "stderr")

_changing = threading.RLock()
_in_force: dict[str, str | None] = {}  # by keyword; None or no entry leaves the environment's


def spell(keyword: str, value: Any) -> str:
    """The value as its variable would hold it."""
    if isinstance(value, str):
        return value
    if hasattr(value, "__index__"):
        return str(int(operator.index(value)))
    if isinstance(value, float):
        return str(int(value)) if value.is_integer() else str(value)
    if isinstance(value, range):
        if not value:
            raise ValueError(f"{keyword}={value!r} is empty")
        return f"{value[0]}-{value[-1]}" if value.step == 1 else ",".join(map(str, value[:9]))
    if isinstance(value, slice):
        return ":".join("" if n is None else str(n) for n in (value.start, value.stop, value.step))
    if value is Ellipsis:
        return "..."
    if isinstance(value, list | tuple | set | frozenset) and value:
        parts = ",".join(spell(keyword, part) for part in value)
        return (
            f"({parts})" if isinstance(value, tuple) and keyword in ("block", "thread") else parts
        )
    raise TypeError(f"{keyword} must be a str, a number, a range or a list of them, not {value!r}")


def _spell_path(keyword: str, value: Any) -> str:
    if not isinstance(value, str | os.PathLike):
        raise TypeError(f"{keyword} must be a path, not {type(value).__name__}")
    if value == "" or (keyword == "output" and str(value).lower() in _STREAMS):
        return str(value)
    path = os.path.abspath(os.path.expanduser(os.fsdecode(value)))
    folder = os.path.dirname(path)
    if os.path.isdir(path) or not ("%" in folder or os.path.isdir(folder)):
        problem = "is a folder" if os.path.isdir(path) else "is in a folder that does not exist"
        raise ValueError(f"{keyword}={os.fsdecode(value)} {problem}")
    return path


def _text_of(keyword: str, value: Any) -> str:
    if value is None:
        text = "none" if keyword in ("limit", "threshold") else ""
    else:
        text = (_spell_path if keyword in ("trace", "output") else spell)(keyword, value)
    if "\0" in text:
        raise ValueError(f"{keyword} must not hold a null character")
    return text


def in_keywords(complaint: bytes) -> str:
    """The runtime's message, with `name` for DEBUG_PRINT_NAME."""

    def keyword(match: re.Match[str]) -> str:
        return (match[1] or "enabled").lower()

    return re.sub(r"\bDEBUG_PRINT(?:_(\w+))?\b", keyword, complaint.decode(errors="replace"))


def _apply(texts: Mapping[str, str | None]) -> None:
    strings = ctypes.c_char_p * len(texts)
    variables = ["DEBUG_PRINT" if k == "enabled" else f"DEBUG_PRINT_{k.upper()}" for k in texts]
    flush_stdout()
    complaint = runtime().debug_print_set_options_v1(
        len(texts),
        strings(*map(os.fsencode, variables)),
        strings(*(None if text is None else os.fsencode(text) for text in texts.values())),
        is_capturing(),
    )
    if complaint and b" is not an option" in complaint:
        complaint = complaint.replace(b"DEBUG_PRINT may be followed by", b"there are enabled,")
        raise TypeError(re.sub(r"\b_", "", in_keywords(complaint).lower()))
    if complaint:
        raise ValueError(in_keywords(complaint))
    _in_force.update(texts)


class _Restorer(contextlib.AbstractContextManager[None]):
    def __init__(self, before: Mapping[str, str | None]) -> None:
        self._before = before

    def __enter__(self) -> None:
        pass

    def __exit__(self, *exception: object) -> None:
        with _changing:
            _apply(self._before)


def options(**changes: Any) -> contextlib.AbstractContextManager[None]:
    """Sets run-time options for the whole process, at once; a `with` block undoes that at its end.

    `name` is DEBUG_PRINT_NAME, and so on; `enabled` is DEBUG_PRINT. A value is the variable's text,
    a number, a range, a slice or a list; None stands for no filter, limit or file. Work that is
    already queued keeps its options: if the GPU has dumped, a change waits for it.
    """
    texts = {key.lower(): _text_of(key.lower(), value) for key, value in changes.items()}
    with _changing:
        before = {key: _in_force.get(key) for key in texts}
        _apply(texts)
    return _Restorer(before)


def step(number: int | None) -> None:
    """Later records carry `step=number`, on which DEBUG_PRINT_STEP filters. None ends that."""
    if number is not None:
        if isinstance(number, bool) or not hasattr(number, "__index__"):
            raise TypeError(f"number must be an int or None, not {type(number).__name__}")
        number = operator.index(number)
        if not 0 <= number <= _LAST_STEP:
            raise ValueError(f"number must be from 0 to {_LAST_STEP}, not {number}")
    runtime().debug_print_step_v1(-1 if number is None else number, is_capturing())
