"""Compares a trace with arrays in memory, through `debug-print diff`."""

from __future__ import annotations

import json
import os
import sys
import tempfile
from collections.abc import Iterator, Mapping
from typing import Any

from . import _safetensors
from ._tool import run_tool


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


def _diff(trace: str, other: str, flags: Mapping[str, Any]) -> dict[str, Any]:
    with tempfile.TemporaryFile() as output:
        sys.stderr.writelines(run_tool("diff", {"json": True, **flags}, [trace, other], output))
        output.seek(0)
        result: dict[str, Any] = json.load(output)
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
    if not isinstance(trace, str | os.PathLike):
        raise TypeError(f"trace must be a path, not {type(trace).__name__}")
    is_exact = any(flags.get(key) is not None for key in ("atol", "rtol", "ulp"))
    flags = {"auto": not is_exact, "name": name, **flags}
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
