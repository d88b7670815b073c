"""Finds the runtime and the `debug-print` program: beside this package, or else by name."""

from __future__ import annotations

import ctypes
import functools
import os
from pathlib import Path

_LIBRARY = "libdebug_print.so.1"
_LIB = Path(__file__).absolute().parents[2]


@functools.cache
def runtime() -> ctypes.CDLL:
    installed = _LIB / _LIBRARY
    return ctypes.CDLL(str(installed) if installed.exists() else _LIBRARY)


def loaded_runtime() -> ctypes.CDLL | None:
    """Never loads it, since a runtime that starts empties the trace."""
    try:
        return ctypes.CDLL(_LIBRARY, mode=os.RTLD_NOLOAD)
    except OSError:
        return None


def program() -> str:
    installed = _LIB.parent / "bin/debug-print"
    return str(installed) if installed.exists() else "debug-print"
