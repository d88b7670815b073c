"""The short way to dump a tensor that is like the one before; see runtime/cuda/repeated_dump.h."""

from __future__ import annotations

import ctypes
import functools
from collections.abc import Callable
from ctypes import c_char_p, c_int, c_void_p, py_object

from ._calls import runtime

STALE = -1
_METH_FASTCALL = 0x80
_API = "PyLong_AsVoidPtr", "PyLong_FromLong", "PyEval_SaveThread", "PyEval_RestoreThread"


class _MethodDef(ctypes.Structure):
    _fields_ = (("name", c_char_p), ("body", c_void_p), ("flags", c_int), ("doc", c_char_p))


class Kept(c_void_p):
    """Owns the runtime's plan of a dump."""

    def __init__(self) -> None:
        super().__init__()
        self._forget = runtime().debug_print_forget_v1

    def __del__(self) -> None:
        self._forget(self.value)


@functools.cache
def again() -> Callable[[int, int, int], int]:
    """Takes a plan, an address and a stream. Returns STALE, or whether the filters let it through."""
    python, library = ctypes.pythonapi, runtime()
    api = (c_void_p * len(_API))(*(ctypes.cast(python[name], c_void_p) for name in _API))
    library.debug_print_use_python_v1(api)
    method = _MethodDef(
        b"again", ctypes.cast(library.debug_print_again_v1, c_void_p), _METH_FASTCALL
    )
    make = ctypes.PYFUNCTYPE(py_object, c_void_p, py_object, c_void_p)(
        ("PyCFunction_NewEx", python)
    )
    # As the function's `self`, the definition lives as long as it.
    function: Callable[[int, int, int], int] = make(ctypes.addressof(method), method, None)
    return function
