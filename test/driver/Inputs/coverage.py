"""Usage: coverage.py RUNTIME SYMBOLS. Names the CUDA symbols that should be intercepted and are not."""

import ctypes
import re
import sys
from pathlib import Path

WATCHED = re.compile(
    r"Launch|Synchronize|Query|(Begin|End)Capture|Unload|Memcpy|Free|GetProcAddress|EntryPoint"
    r"|Ctx(Destroy|Detach|Release|Reset(_v2)?$)|DeviceReset|ThreadExit|MemUnmap|IpcClose"
    r"|Graph(Exec)?(Kernel)?NodeSetParams|GraphExecUpdate|Graph(Exec)?Destroy"
)
EXCUSED = {
    "runs no kernel": r"LaunchHostFunc|Graph.*(Memcpy|Free)",
    "does not wait": r"Peer|Batch|FreeAsync|AddressFree|[AD]to[AD]|ArrayToArray|Hto.Async|To\w+Async",
    "has 32-bit pointers": r"^cuMem(Free|cpy(2D|3D|.to.)(Unaligned|Async)?)$",
    "takes a whole graph": r"ChildGraph",
    "private to CUDA": r"^__cudaGetProcAddress$",
    "gone in CUDA 13": r"^cudaLaunchCooperativeKernelMultiDevice$",
}

runtime = ctypes.CDLL(sys.argv[1])
runtime.debug_print_interceptor_v2.restype = ctypes.c_void_p
intercepted = 0
for symbol in re.findall(r"^_*cu\w+", Path(sys.argv[2]).read_text(), re.MULTILINE):
    if runtime.debug_print_interceptor_v2(symbol.encode()):
        intercepted += 1
    elif WATCHED.search(symbol) and not any(re.search(p, symbol) for p in EXCUSED.values()):
        print("missed:", symbol)
print("intercepted:", intercepted)
