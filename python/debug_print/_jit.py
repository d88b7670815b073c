"""Makes kernels print that have no host code: those of NVRTC, and those in a cubin."""

from __future__ import annotations

import ctypes
import functools
import gc
import sys
from collections.abc import Iterable
from typing import AnyStr

from ._library import runtime

_OPTION = "-D__DEBUG_PRINT_REQUESTED__"

# After the source, whose lines so keep their numbers. The first line break may end a continued line.
_GUARD = """

#ifndef __DEBUG_PRINT_NVRTC__
#error "debug_print did not see this compilation; compile in the process that called \
debug_print.instrument, with a shared NVRTC, or use debug-print run"
#endif
// debug_print.instrument
"""


@functools.cache
def attach() -> None:
    """Does for this process, from now on, what `debug-print run` does from its start.

    Annotated kernels print that NVRTC compiles, or that are loaded from a file.
    """
    library = runtime()
    library.debug_print_attach_v1.restype = None
    library.debug_print_attach_v1()
    # Each holds the address that dlsym once gave. isinstance would ask proxies for their class.
    base = ctypes.CFUNCTYPE(None).__base__
    assert base is not None
    functions = [found for found in gc.get_objects() if issubclass(type(found), base)]
    pointers = (ctypes.c_void_p * len(functions))(*map(ctypes.addressof, functions))
    library.debug_print_adopt_v1.restype = None
    library.debug_print_adopt_v1(pointers, ctypes.c_size_t(len(functions)))
    # CuPy would go on with the key of a plain build, and load that from its cache.
    getattr(sys.modules.get("cupy.cuda.compiler"), "_empty_file_preprocess_cache", {}).clear()


def instrument(
    source: AnyStr, options: Iterable[str] | Iterable[bytes] = ()
) -> tuple[AnyStr, list[str | bytes] | tuple[str | bytes, ...]]:
    """Returns the source and the options to hand to NVRTC, in this process, so that kernels print.

    The sites are added as NVRTC compiles, since only then are the architecture and the search path
    known; a mistake in an annotation is an error in its log. A list of options gives a list, and
    anything else a tuple.
    """
    if not isinstance(source, (str, bytes)):
        raise TypeError(f"source must be a str or bytes, not {type(source).__name__}")
    if isinstance(options, (str, bytes)) or not isinstance(options, Iterable):
        raise TypeError(f"options must be a sequence of strings, not {type(options).__name__}")
    given: list[str | bytes] = list(options)
    for option in given:
        if not isinstance(option, (str, bytes)):
            raise TypeError(f"options must hold strings, not {type(option).__name__}")
    guard = _GUARD if isinstance(source, str) else _GUARD.encode()
    attach()

    # A cache that has met these options before the hooks were there now sees new ones.
    marker = _OPTION if isinstance(given[0] if given else source, str) else _OPTION.encode()
    if marker not in given:
        given.append(marker)
    return (
        source if source.endswith(guard) else source + guard,
        given if isinstance(options, list) else tuple(given),
    )
