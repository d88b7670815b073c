"""Runs the trace commands of `debug-print`."""

from __future__ import annotations

import os
import subprocess
from collections.abc import Iterator, Mapping, Sequence
from typing import IO, Any

from ._calls import wait_for_records
from ._library import program
from ._options import spell

_DIFFERENT = 1


def _arguments(flags: Mapping[str, Any]) -> Iterator[str]:
    for key, given in flags.items():
        flag = "--" + key.replace("_", "-")
        if isinstance(given, Mapping):
            given = [f"{old}={new}" for old, new in given.items()]
        elif isinstance(given, list) and not given:  # with no flag, a filter would keep everything
            raise ValueError(f"{key}=[] is empty")
        for value in given if isinstance(given, list) else [given]:
            if value is not None and value is not False:
                is_sequence = isinstance(value, range | slice | tuple)
                yield (
                    flag
                    if value is True
                    else f"{flag}={spell(key, value) if is_sequence else value}"
                )


def run_tool(
    command: str, flags: Mapping[str, Any], operands: Sequence[str], output: IO[bytes]
) -> list[str]:
    """Sees this process's own records too. Returns the messages, or raises ValueError with them."""
    wait_for_records()
    words = [program(), command, *_arguments(flags), "--", *operands]
    done = subprocess.run(words, stdout=output, stderr=subprocess.PIPE, check=False)
    messages = done.stderr.decode(errors="replace")
    if done.returncode not in (0, _DIFFERENT):
        raise ValueError(messages.strip() or f"debug-print ended with status {done.returncode}")
    # This process has not ended its trace, and that is no news.
    unended = f"may be incomplete: process {os.getpid()} "
    return [line for line in messages.splitlines(True) if unended not in line]
