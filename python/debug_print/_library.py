"""Finds the runtime and the `debug-print` program: beside this package, or else by name."""

from __future__ import annotations

import ctypes
import functools
import os
from pathlib import Path

from ._dlpack import DLTensor

_LIBRARY = "libdebug_print.so.1"
_LIB = Path(__file__).absolute().parents[2]


@functools.cache
def runtime() -> ctypes.CDLL:
    installed = _LIB / _LIBRARY
    library = ctypes.CDLL(str(installed) if installed.exists() else _LIBRARY)
    tensor = ctypes.POINTER(DLTensor)
    library.debug_print_tensor.argtypes = [tensor, ctypes.c_char_p, ctypes.c_void_p]
    library.debug_print_tensor.restype = None
    library.debug_print_unread_v1.argtypes = [tensor, ctypes.c_char_p, ctypes.c_char_p]
    library.debug_print_unread_v1.restype = None
    return library


def loaded_runtime() -> ctypes.CDLL | None:
    """Never loads it, since a runtime that starts empties the trace."""
    try:
        return ctypes.CDLL(_LIBRARY, mode=os.RTLD_NOLOAD)
    except OSError:
        return None


def program() -> str:
    installed = _LIB.parent / "bin/debug-print"
    return str(installed) if installed.exists() else "debug-print"
