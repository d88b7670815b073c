# RUN: env DEBUG_PRINT_TRACE=%t.trace %host_run count 20000
# RUN: %python %s %t.trace
"""Long work shows a progress bar on a terminal, erases it, and shows none elsewhere."""

import os
import pty
import re
import subprocess
import sys
import time


def show_slowly(stderr):
    command = ["debug-print", "show", sys.argv[1]]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=stderr, bufsize=0) as child:
        first = child.stdout.read(1)
        time.sleep(0.3)  # the full pipe holds it up for longer than the bar's delay
        text, errors = child.communicate()
    assert child.returncode == 0 and (first + text).count(b"\n") == 20000 and b"\r" not in text
    return errors


assert show_slowly(subprocess.PIPE) == b""

ours, theirs = pty.openpty()
show_slowly(theirs)
os.write(theirs, b"end")
drawn = b""
while not drawn.endswith(b"end"):
    drawn += os.read(ours, 4096)
assert re.fullmatch(rb"((\rreading \[[# ]{30}\] +\d+%)+\r\x1b\[K)+end", drawn), drawn
