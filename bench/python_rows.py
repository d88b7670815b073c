"""The Python module's rows. They need a GPU, and PyTorch and transformers in this Python."""

from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path

from machine import Machine
from table import Row, duration, verdict

WORK = str(Path(__file__).with_name("python_work.py"))
GPT2_SIZES = ["1x128", "8x1024"]


def can_run() -> bool:
    return all(find_spec(name) for name in ("torch", "transformers"))


def print_tensor(machine: Machine) -> Iterator[Row]:
    off = machine.run(WORK, "calls", off=True)
    on = machine.run(WORK, "calls")
    assert machine.text().count("[ 8.0000,  9.0000, 10.0000, 11.0000]]") == 4000
    for work, seconds, most in [
        ("`DEBUG_PRINT=0`", off["on"], 2),
        ("`options(enabled=False)`", on["disabled"], 2),
        ("on", on["on"], 15),
    ]:
        baseline = f"`x.neg()` {duration(on['operator'])}, `print(x)` {duration(on['print'])}"
        target = verdict(f"{most} µs", seconds <= most * 1e-6)
        yield Row(f"`print_tensor`'s host time, {work}", duration(seconds), baseline, "", target)


def watch(machine: Machine) -> Iterator[Row]:
    times = machine.run(WORK, "gpt2", *GPT2_SIZES)
    for size in GPT2_SIZES:
        work, plain = (
            f"a GPT-2 forward pass of {size.replace('x', '×')} tokens",
            times[f"plain_{size}"],
        )
        yield Row.slower(f'{work}, `watch(trigger="nan")`', times[f"watch_{size}"], plain, 1.3)
        yield Row.slower(f"{work}, hooks with `torch.isnan().any()`", times[f"hooks_{size}"], plain)
        replays = times[f"graph_watch_{size}"], times[f"graph_plain_{size}"]
        yield Row.slower(f"{work}, watched in a CUDA graph", *replays, 1.3)


ROWS = [print_tensor, watch]
