"""What python_rows.py times, each in a process of its own: python_work.py WORK [ARGUMENTS]."""

import statistics
import sys
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import partial
from typing import Any

import debug_print
import torch


def report(key: str, value: float) -> None:
    print(f"result {key} {value}", file=sys.stderr)


def calls() -> None:
    """In bursts that are too short to fill CUDA's queue, so that only the host's time counts."""
    x = torch.arange(12.0, device="cuda").reshape(3, 4)

    def seconds_each(work: Callable[[], object], bursts: int = 40) -> float:
        times = []
        for _ in range(bursts):
            start = time.perf_counter()
            for _ in range(100):
                work()
            times.append((time.perf_counter() - start) / 100)
            torch.cuda.synchronize()
        return statistics.median(times)

    report("on", seconds_each(lambda: debug_print.print_tensor(x, "x")))
    with debug_print.options(enabled=False):
        report("disabled", seconds_each(lambda: debug_print.print_tensor(x, "x")))
    report("operator", seconds_each(x.neg))
    report("print", seconds_each(lambda: print(x), 3))


@contextmanager
def isnan_hooks(model: Any) -> Iterator[None]:
    def check(module: Any, inputs: Any, output: Any) -> None:
        for value in output if isinstance(output, tuple) else [output]:
            if isinstance(value, torch.Tensor) and torch.isnan(value).any():
                raise FloatingPointError(type(module).__name__)

    handles = [module.register_forward_hook(check) for module in model.modules()]
    yield
    for handle in handles:
        handle.remove()


def gpt2(*sizes: str) -> None:
    """Each size is BATCHxTOKENS. The ways take turns, so that a drift falls on all alike."""
    import transformers

    torch.manual_seed(0)
    with torch.device("cuda"):
        model = transformers.GPT2LMHeadModel(transformers.GPT2Config()).bfloat16().eval()
    watch = debug_print.watch(model, trigger="nan")
    ways: dict[str, Callable[[], AbstractContextManager[Any]]] = {
        "plain": nullcontext,
        "watch": lambda: watch,
        "hooks": lambda: isnan_hooks(model),
    }

    def seconds_each(work: Callable[[], object]) -> float:
        torch.cuda.synchronize()
        start = time.perf_counter()
        for _ in range(4):
            work()
        torch.cuda.synchronize()
        return (time.perf_counter() - start) / 4

    with torch.no_grad():
        for size in sizes:
            ids = torch.randint(50257, tuple(map(int, size.split("x"))), device="cuda")
            forward = partial(model, ids)
            forward()
            # The hooks wait for the GPU, which a capture forbids.
            graphs = {name: torch.cuda.CUDAGraph() for name in ("plain", "watch")}
            for name, graph in graphs.items():
                with ways[name](), torch.cuda.graph(graph):
                    forward()
            times: dict[str, list[float]] = defaultdict(list)
            for _ in range(7):
                for name, way in ways.items():
                    with way():
                        times[name].append(seconds_each(forward))
                for name, graph in graphs.items():
                    times[f"graph_{name}"].append(seconds_each(graph.replay))
            for name, values in times.items():
                report(f"{name}_{size}", statistics.median(values))
        assert watch.first_offender() is None
        model.transformer.h[7].mlp.c_fc.bias[5] = torch.nan
        with watch:
            model(ids)
    assert watch.first_offender() == "transformer.h.7.mlp.c_fc.output"


if __name__ == "__main__":
    works: dict[str, Callable[..., None]] = {"calls": calls, "gpt2": gpt2}
    works[sys.argv[1]](*sys.argv[2:])
