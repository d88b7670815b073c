# RUN: %python %s %host_run
"""The heat format is coloured only on a terminal whose user allows it."""

import os
import pty
import subprocess
import sys


def on_terminal(**environment):
    ours, theirs = pty.openpty()
    settings = {"DEBUG_PRINT_FORMAT": "heat", "DEBUG_PRINT_NAME": "leading", "TERM": "xterm"}
    inherited = {key: value for key, value in os.environ.items() if key != "NO_COLOR"}
    subprocess.run(
        [sys.argv[1], "nonfinite"],
        stdout=theirs,
        env=inherited | settings | environment,
        check=True,
    )
    text = b""
    while b"the program ended" not in text:
        text += os.read(ours, 4096)
    return text


assert b"\x1b[30;48;5;196mNN\x1b[30;48;5;226m  \x1b[30;48;5;53m  \x1b[0m\r\n" in on_terminal()
for plain in (on_terminal(NO_COLOR="1"), on_terminal(TERM="dumb")):
    assert b"\x1b" not in plain and b"[0] NN@@..\r\n" in plain, plain
