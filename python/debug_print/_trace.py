"""Reads traces. `debug-print index` checks and lists the records; values are read when asked for."""

from __future__ import annotations

import array
import itertools
import json
import math
import mmap
import os
import struct
import tempfile
import warnings
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, overload

from ._tool import run_tool

if TYPE_CHECKING:
    import numpy

_NUMPY_TYPES = {
    "bool": "bool",
    **{f"{kind}{bits}": f"{kind}{bits // 8}" for kind in "iu" for bits in (8, 16, 32, 64)},
    **{f"f{bits}": f"f{bits // 8}" for bits in (16, 32, 64)},
    **{"c64": "c8", "c128": "c16", "tf32": "f4", "ptr": "u8", "u1": "u1"},
}
_ML_TYPES = {
    **{"bf16": "bfloat16", "e5m2": "float8_e5m2", "e4m3": "float8_e4m3fn"},
    **{"e4m3fnuz": "float8_e4m3fnuz", "e5m2fnuz": "float8_e5m2fnuz", "ue4m3": "float8_e4m3fn"},
    **{"e8m0": "float8_e8m0fnu", "e2m3": "float6_e2m3fn", "e3m2": "float6_e3m2fn"},
    **{"e2m1": "float4_e2m1fn", "i4": "int4", "u4": "uint4", "i2": "int2", "u2": "uint2"},
}
# The bits of an item that belong to its value, where not all do.
_VALUE_BITS = {"tf32": 0xFFFFE000, "ue4m3": 0x7F, "e2m3": 0x3F, "e3m2": 0x3F, "u1": 1}
_VALUE_BITS |= {"e2m1": 0xF, "i4": 0xF, "u4": 0xF, "i2": 3, "u2": 3}

_FRAME_HEADER = struct.Struct(
    "<8xQQ8xI4x"
)  # the payload's size and checksum, the description's size
_LARGEST_COPY = 256 << 20


def _numpy_type(name: str, item_bytes: int) -> Any:
    import numpy

    if name not in _ML_TYPES:
        return numpy.dtype(_NUMPY_TYPES.get(name, f"V{item_bytes}"))
    try:
        import ml_dtypes
    except ImportError as error:
        raise ImportError(f"the values of type {name} need `pip install ml_dtypes`") from error
    return numpy.dtype(getattr(ml_dtypes, _ML_TYPES[name]))


@dataclass(frozen=True)
class Record:
    """One record of a trace. The fields are those of the `json` format; None stands for none."""

    name: str
    kind: str
    file: str
    line: int
    moment: str
    hit: int
    step: int | None
    rank: int | None
    dtype: str | None
    shape: tuple[int, ...] | None
    stride: tuple[int, ...] | None
    address: int | None
    space: str | None
    device: int | None
    kernel: str | None
    launch: int | None
    graph: int | None
    replay: int | None
    block: tuple[int, int, int] | None
    thread: tuple[int, int, int] | None
    not_read: str | None
    fields: dict[str, Any] = field(repr=False, compare=False)

    def __repr__(self) -> str:
        shown = ("name", "dtype", "shape", "step", "rank", "kernel", "launch", "replay", "not_read")
        facts = [f"{key}={getattr(self, key)!r}" for key in shown if getattr(self, key) is not None]
        return f"Record({', '.join(facts)}, at={os.path.basename(self.file)}:{self.line})"

    def _payload(self) -> numpy.ndarray[Any, Any]:
        import numpy

        path, frame = self.fields["path"], self.fields["frame"]
        with open(path, "rb") as file:
            header = os.pread(file.fileno(), _FRAME_HEADER.size, frame).ljust(_FRAME_HEADER.size)
            size, checksum, description_size = _FRAME_HEADER.unpack(header)
            start = frame + _FRAME_HEADER.size + description_size
            is_there = start + size <= os.fstat(file.fileno()).st_size
            if not is_there or checksum != int(self.fields["checksum"], 16):
                raise ValueError(f"{path} has changed since it was loaded; load it again")
            if size > _LARGEST_COPY:
                return numpy.memmap(file, numpy.uint8, "r", start, size)
            return numpy.fromfile(file, numpy.uint8, size, offset=start)

    @property
    def values(self) -> numpy.ndarray[Any, Any]:
        """Read anew each time. Past 256 MiB it is a read-only map of the file, and not a copy."""
        import numpy

        if "frame" not in self.fields:
            raise ValueError(
                f"{self.name} has no values: {self.not_read or f'it is a {self.kind}'}"
            )
        name, item_bytes = self.fields["dtype"], self.fields["item_bytes"]
        shape = self.fields.get("slice_shape", self.fields["shape"])
        payload, end = self._payload(), math.prod(shape) * item_bytes
        items = payload[:end]
        if name in _VALUE_BITS:
            items = items.view(f"u{item_bytes}") & _VALUE_BITS[name]
        if name == "c32":
            values = items.view("f2").astype("f4").view("c8").reshape(shape)
        else:
            values = items.view(_numpy_type(name, item_bytes)).reshape(shape)
        is_absent = payload[end:].view("i4") < 0
        return numpy.ma.masked_array(values, is_absent) if is_absent.any() else values

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> numpy.ndarray[Any, Any]:
        values = self.values
        if hasattr(values, "mask"):
            raise ValueError(f"{self.name} lacks some elements; its `values` are a masked array")
        return values.astype(values.dtype if dtype is None else dtype, copy=bool(copy))


def _record(fields: dict[str, Any]) -> Record:
    known = {key: fields.get(key) for key in Record.__dataclass_fields__}
    known |= {key: tuple(value) for key, value in known.items() if isinstance(value, list)}
    address = int(fields["addr"], 16) if "addr" in fields else None
    known |= {"hit": fields["pass"], "address": address, "fields": fields}
    return Record(**known)  # type: ignore[arg-type]


class Trace(Sequence[Record]):
    """The records of a trace, in its order. It keeps eight bytes of memory for each."""

    def __init__(self, index: mmap.mmap | bytes, folder: str) -> None:
        self._index, self._folder = index, folder
        lines = iter(index.readline, b"") if isinstance(index, mmap.mmap) else ()
        self._starts = array.array("Q", itertools.accumulate(map(len, lines), initial=0))

    def __len__(self) -> int:
        return len(self._starts) - 1

    def __repr__(self) -> str:
        return f"<debug_print.Trace of {len(self)} records>"

    @overload
    def __getitem__(self, key: int | str) -> Record: ...
    @overload
    def __getitem__(self, key: slice) -> list[Record]: ...
    def __getitem__(self, key: int | str | slice) -> Record | list[Record]:
        """By position, or by a name that only one record has."""
        if isinstance(key, str):
            found = self.named(key)
            if len(found) != 1:
                hint = "; `named` gives them all" if found else ""
                raise KeyError(f"{len(found)} records are named {key}{hint}")
            return found[0]
        chosen = range(len(self))[key]
        if isinstance(chosen, range):
            return [self[i] for i in chosen]
        fields = json.loads(self._index[self._starts[chosen] : self._starts[chosen + 1]])
        if "path" in fields:
            fields["path"] = os.path.join(self._folder, fields["path"])
        return _record(fields)

    def __contains__(self, item: object) -> bool:
        return any(item in (record, record.name) for record in self)

    def named(self, name: str) -> list[Record]:
        return [record for record in self if record.name == name]


def load(trace: str | os.PathLike[str] | Sequence[str | os.PathLike[str]], **filters: Any) -> Trace:
    """Opens a trace, or several, of any size; a path may hold `%r`, `%p` and wildcards.

    `filters` are those of the trace commands: `name`, `step`, `launch`, `hit`, `rank`, `block`,
    `thread` and `at`. Damage and lost records give a warning, and bad input ValueError or TypeError.
    """
    paths: Sequence[Any] = trace if isinstance(trace, list | tuple) else [trace]
    if not paths or not all(isinstance(path, str | os.PathLike) for path in paths):
        raise TypeError(f"trace must be a path or a list of paths, not {trace!r}")
    with tempfile.TemporaryFile() as index:
        operands = [os.path.expanduser(os.fsdecode(path)) for path in paths]
        for message in run_tool("index", filters, operands, index):
            warnings.warn(message.strip(), RuntimeWarning, stacklevel=2)
        is_empty = os.fstat(index.fileno()).st_size == 0  # which cannot be mapped
        lines = b"" if is_empty else mmap.mmap(index.fileno(), 0, access=mmap.ACCESS_READ)
    return Trace(lines, os.getcwd())
