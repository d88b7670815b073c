"""Compares a trace with arrays in memory, through `debug-print diff`."""

from __future__ import annotations

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Mapping
from typing import Any

from . import _safetensors
from ._library import loaded_runtime, program

_DIFFERENT = 1


def _leaves(tree: Mapping[Any, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in tree.items():
        if isinstance(value, Mapping):
            yield from _leaves(value, f"{prefix}{key}.")
        else:
            yield f"{prefix}{key}", value


def _named_arrays(expected: Any) -> dict[str, Any]:
    if not isinstance(expected, Mapping):
        return {"the expected array": expected}
    arrays: dict[str, Any] = {}
    for name, value in _leaves(expected):
        if name in arrays or name == "__metadata__":
            raise ValueError(f"the name {name} is taken twice, or is reserved")
        arrays[name] = value
    return arrays


def _arguments(flags: Mapping[str, Any]) -> Iterator[str]:
    for key, given in flags.items():
        flag = "--" + key.replace("_", "-")
        if isinstance(given, Mapping):
            given = [f"{old}={new}" for old, new in given.items()]
        for value in given if isinstance(given, list) else [given]:
            if value is not None and value is not False:
                yield flag if value is True else f"{flag}={value}"


def _wait_for_own_records() -> None:
    if (library := loaded_runtime()) is None:
        return
    if (torch := sys.modules.get("torch")) and torch.cuda.is_initialized():
        torch.cuda.synchronize()
    library.debug_print_catch_up_v1()


def _diff(trace: str, other: str, flags: Mapping[str, Any]) -> dict[str, Any]:
    command = [program(), "diff", "--json", *_arguments(flags), "--", trace, other]
    done = subprocess.run(command, capture_output=True, check=False)
    messages = done.stderr.decode(errors="replace")
    if done.returncode not in (0, _DIFFERENT):
        raise ValueError(messages.strip() or f"debug-print ended with status {done.returncode}")
    # This process has not ended its trace, and that is no news.
    unended = f"may be incomplete: process {os.getpid()} "
    sys.stderr.writelines(line for line in messages.splitlines(True) if unended not in line)
    result: dict[str, Any] = json.loads(done.stdout)
    return result


def assert_close(
    trace: str | os.PathLike[str],
    expected: Any,
    name: str | list[str] | None = None,
    *,
    equal_nan: bool = False,
    **flags: Any,
) -> dict[str, Any]:
    """Raises AssertionError unless the trace's tensors are close to `expected`.

    `expected` is an array, a dict of arrays by name, or the path of a reference or a trace. `flags`
    are those of `debug-print diff`; with no `atol`, `rtol` or `ulp`, it runs with `--auto`. Returns
    what `--json` writes. Bad input raises ValueError or TypeError.
    """
    __tracebackhide__ = True  # pytest then points at the caller
    is_exact = any(flags.get(key) is not None for key in ("atol", "rtol", "ulp"))
    flags = {"auto": not is_exact, "name": name, **flags}
    _wait_for_own_records()
    if isinstance(expected, str | os.PathLike):
        result = _diff(os.fspath(trace), os.fspath(expected), flags)
    else:
        if not isinstance(expected, Mapping) and name is None:
            flags["name"] = "*"
        with tempfile.NamedTemporaryFile(suffix=".safetensors") as file:
            _safetensors.write(file, _named_arrays(expected))
            result = _diff(os.fspath(trace), file.name, flags)
    if not result["same"]:
        raise AssertionError(result["text"].strip())
    for pair in [] if equal_nan else result["pairs"]:
        if pair.get("both_nan"):
            raise AssertionError(
                f"{pair['place']}: {pair['both_nan']} of {pair['elements']} elements are NaN on "
                "both sides; equal_nan=True allows that"
            )
    return result
