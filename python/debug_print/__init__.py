"""Puts arrays into debug_print's output and trace, watches models, and reads traces back.

Importing it imports no array library, and does not start the runtime.
"""

from ._compare import assert_close
from ._jit import attach, instrument
from ._options import options, step
from ._print import print_tensor
from ._trace import Record, Trace, load
from ._watch import watch

__all__ = [
    "Record",
    "Trace",
    "assert_close",
    "attach",
    "instrument",
    "load",
    "options",
    "print_tensor",
    "step",
    "watch",
]
