"""The runtime's functions, as runtime/python_calls.h declares them."""

from __future__ import annotations

import ctypes
import functools
import os
import sys
from ctypes import POINTER, c_bool, c_char_p, c_int, c_longlong, c_uint16, c_uint32, c_void_p
from typing import Any

from . import _library

# The runtime's `activity`, and two states of our own.
NOT_STARTED, DUMPING, BETWEEN_STEPS, DISABLED, OFF = range(-1, 4)
# Once the runtime has started, this is its own variable, which is quicker to read than to call for.
activity = c_int(NOT_STARTED)

NO_STREAM = -1

_SIGNATURES = {
    "debug_print_start_v1": (c_void_p, []),
    "debug_print_dump_at_v2": (c_bool, [c_void_p, c_void_p, c_void_p, c_void_p, c_void_p]),
    "debug_print_forget_v1": (None, [c_void_p]),
    "debug_print_unread_v2": (None, [c_void_p, c_void_p, c_char_p]),
    "debug_print_set_options_v1": (c_char_p, [c_int, POINTER(c_char_p), POINTER(c_char_p), c_bool]),
    "debug_print_step_v1": (None, [c_longlong, c_bool]),
    "debug_print_watch_v1": (c_char_p, [c_char_p, c_bool, POINTER(c_uint32)]),
    "debug_print_first_offender_v1": (c_char_p, [c_uint32]),
}


@functools.cache
def runtime() -> ctypes.CDLL:
    """Starts it, which reads the environment's options."""
    global activity
    library = _library.runtime()
    for name, (result, arguments) in _SIGNATURES.items():
        function = getattr(library, name)
        function.restype, function.argtypes = result, arguments
    address = library.debug_print_start_v1()
    activity = c_int.from_address(address) if address else c_int(OFF)
    return library


def is_capturing() -> bool:
    """Whether PyTorch or CuPy captures its current stream, which the runtime may not have seen."""
    torch, cupy = sys.modules.get("torch"), sys.modules.get("cupy")
    if torch and torch.cuda.is_initialized() and torch.cuda.is_current_stream_capturing():
        return True
    stream = cupy.cuda.get_current_stream() if cupy else None
    return bool(stream is not None and stream.ptr and stream.is_capturing())


def may_dump() -> bool:
    runtime()
    state = activity.value
    return state == DUMPING or (state == BETWEEN_STEPS and is_capturing())


def flush_stdout() -> None:
    """The runtime writes past Python's buffer."""
    if sys.stdout is not None:
        sys.stdout.flush()


def wait_for_records() -> None:
    """Of this process, if it has the runtime."""
    if (library := _library.loaded_runtime()) is None:
        return
    if is_capturing():
        raise RuntimeError("debug_print cannot wait for records while a CUDA graph is captured")
    flush_stdout()
    library.debug_print_catch_up_v1()


class _SiteFields(ctypes.Structure):
    _fields_ = (
        ("name", c_char_p),
        ("expression", c_char_p),
        ("file", c_char_p),
        ("line", c_uint32),
        ("watch", c_uint32),
        ("watch_pass", POINTER(c_uint16)),
    )


class Site:
    """All about a dump but its tensor. `pointer` is the argument that stands for it."""

    __slots__ = ("last", "layout", "name", "place", "pointer")

    def __init__(
        self,
        name: str,
        file: str,
        line: int,
        expression: str = "tensor",
        watch: int = 0,
        watch_pass: c_uint16 | None = None,
    ) -> None:
        if "\0" in name:
            raise ValueError(f"name must not hold a null character, as {name!r} does")
        title = name.encode(errors="backslashreplace")
        fields = _SiteFields(title, expression.encode(), os.fsencode(file), line, watch)
        if watch_pass is not None:
            fields.watch_pass = ctypes.pointer(watch_pass)
        self.name, self.place = name, (file, line)
        # What its user remembers of the tensors before.
        self.layout: Any = None
        self.last: tuple[Any, ...] | None = None
        self.pointer = ctypes.byref(fields)


# A program may make up names without end.
site_at = functools.lru_cache(maxsize=4096)(Site)
