"""Finds the runtime and the `debug-print` program: beside this package, or else by name."""

from __future__ import annotations

import ctypes
import functools
import os
from pathlib import Path

_LIBRARY = "libdebug_print.so.1"


def _installed(part: str) -> Path | None:
    """The package is in an install's lib/python; or in an environment's site-packages or top."""
    above = Path(__file__).absolute().parents[1:5]
    prefixes = [folder / "libexec/debug-print" for folder in above]
    if above[0].name == "python":
        prefixes[:0] = above[2:3]
    return next((prefix / part for prefix in prefixes if (prefix / part).exists()), None)


@functools.cache
def runtime() -> ctypes.CDLL:
    # A second copy would write to the same trace.
    return loaded_runtime() or ctypes.CDLL(str(_installed(f"lib/{_LIBRARY}") or _LIBRARY))


def loaded_runtime() -> ctypes.CDLL | None:
    """Never loads it, since a runtime that starts empties the trace."""
    try:
        return ctypes.CDLL(_LIBRARY, mode=os.RTLD_NOLOAD)
    except OSError:
        return None


def program() -> str:
    return str(_installed("bin/debug-print") or "debug-print")
