"""Seeds faults into GPT-2 on the CPU, and counts how often `diff --auto` names the right layer.

It needs PyTorch and transformers, and takes the model from Hugging Face.
"""

import argparse
import ctypes
import json
import os
import random
import subprocess
import sys
import tempfile
import traceback
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from transformers import AutoModel, AutoTokenizer

TEXTS = [
    "The harbour was quiet that morning, and the ferry left late because the fog had not lifted "
    "from the water. Nobody on board seemed to mind, least of all the captain.",
    "def mean(values):\n    total = 0\n    for value in values:\n        total += value\n"
    "    return total / len(values)\n",
    "In 1987 the council voted 14 to 3 to widen the bridge, at a cost of $2.4 million; the work "
    "began two years later and was never finished, for reasons that remain unclear.",
    "Whisk the eggs with the sugar until pale, fold in the flour, and bake for twenty minutes. "
    "Let the cake cool before you cut it, or it will fall apart on the plate.",
]
TOKENS = 32
HEAD = 64
# The outputs that are traced in each layer. "context" is the attention back end's own.
POINTS = ["ln_1", "attn.c_attn", "context", "attn.c_proj", "ln_2", "mlp.c_fc", "mlp.act"]
POINTS += ["mlp.c_proj", "out"]
PRODUCTS = [point for point in POINTS if ".c_" in point]


@dataclass(frozen=True)
class Setting:
    dtype: str
    attention: str

    def __str__(self) -> str:
        return f"{self.dtype} {self.attention}"


# The suspect run, and the good one.
COMPARISONS = [
    (Setting("bfloat16", "eager"), Setting("float32", "eager")),
    (Setting("bfloat16", "sdpa"), Setting("bfloat16", "eager")),
    (Setting("bfloat16", "sdpa"), Setting("float32", "eager")),
    (Setting("float32", "sdpa"), Setting("float32", "eager")),
]


@dataclass
class Step:
    """What a fault may change, and what it may use."""

    x: torch.Tensor  # the output, as (tokens, features), to be changed in place
    source: torch.Tensor  # the module's input; for "context" and "out", the record before
    module: Any
    size: float  # from 0, the least, to 1
    draw: random.Random

    def between(self, least: float, most: float) -> float:
        return float(least * (most / least) ** self.size)

    def count(self, least: int, most: int) -> int:
        return round(self.between(least, most))

    def typical(self) -> torch.Tensor:
        """The first token's values are far larger than the rest."""
        return self.x[1:].square().mean().sqrt()

    def attend(self, factor: float = 1, lookahead: int = 0) -> None:
        q, k, v = self.source.view(len(self.x), 3, -1, HEAD).permute(1, 2, 0, 3)
        mask = torch.ones(len(self.x), len(self.x), dtype=torch.bool).tril(lookahead)
        heads = torch.nn.functional.scaled_dot_product_attention(q * factor, k, v, mask)
        self.x[:] = heads.transpose(0, 1).flatten(1)

    def normalize(self, mean: torch.Tensor | float, variance: torch.Tensor) -> None:
        scaled = (self.source - mean) / (variance + self.module.eps).sqrt()
        self.x[:] = scaled * self.module.weight + self.module.bias


Change = Callable[[Step], None]
KINDS: list[tuple[Change, list[str]]] = []


def kind(*points: str) -> Callable[[Change], None]:
    """A kind of fault, and where it can be."""
    return lambda change: KINDS.append((change, list(points)))


@kind(*POINTS)
def scale(s: Step) -> None:
    s.x *= 1 + s.between(0.05, 0.5)


@kind(*POINTS)
def offset(s: Step) -> None:
    s.x += s.between(0.05, 0.5) * s.typical()


@kind(*POINTS)
def noise(s: Step) -> None:
    s.x += s.between(0.05, 0.5) * s.typical() * torch.randn(s.x.shape)


@kind(*POINTS)
def last_rows(s: Step) -> None:
    s.x[-s.count(1, 8) :] = 0


@kind(*POINTS)
def last_columns(s: Step) -> None:
    s.x[:, -s.count(1, 32) :] = 0


@kind(*POINTS)
def stale_tile(s: Step) -> None:
    side = s.count(4, 16)
    row, column = s.draw.randrange(len(s.x) - side), s.draw.randrange(side, s.x.shape[1] - side)
    rows = s.x[row : row + side]
    rows[:, column : column + side] = rows[:, column - side : column]


@kind(*POINTS)
def every_nth(s: Step) -> None:
    s.x.view(-1)[:: s.count(256, 4)] = 0


@kind(*POINTS)
def transposed_tile(s: Step) -> None:
    side = s.count(8, 32)
    column = s.draw.randrange(s.x.shape[1] - side)
    tile = s.x[-side:, column : column + side]
    tile[:] = tile.T.clone()


@kind(*POINTS)
def shifted_rows(s: Step) -> None:
    rows = s.x[-s.count(1, len(s.x)) :]
    rows[:] = rows.roll(1, 1)


@kind(*POINTS)
def one_element(s: Step) -> None:
    row = s.x[s.draw.randrange(len(s.x))]
    row[s.draw.randrange(len(row))] += s.between(2, 20) * row.square().mean().sqrt()


@kind("context")
def softmax_scale(s: Step) -> None:
    s.attend(factor=s.between(1.1, 8))


@kind("context")
def leaky_mask(s: Step) -> None:
    s.attend(lookahead=s.count(1, TOKENS))


@kind("context")
def swapped_heads(s: Step) -> None:
    heads = s.x.view(len(s.x), -1, HEAD)
    pair = s.draw.sample(range(heads.shape[1]), 2)
    heads[:, pair] = heads[:, pair[::-1]]


@kind(*PRODUCTS)
def short_sum(s: Step) -> None:
    terms = s.count(4, 64)
    s.x -= s.source[:, -terms:] @ s.module.weight[-terms:].float()


@kind(*PRODUCTS)
def no_bias(s: Step) -> None:
    s.x -= s.module.bias


@kind("mlp.act")
def other_activation(s: Step) -> None:
    s.x[:] = s.source.relu() if s.size < 0.5 else torch.nn.functional.silu(s.source)


@kind("ln_1", "ln_2")
def short_reduction(s: Step) -> None:
    part = s.source[:, : -s.count(32, 384)]
    s.normalize(part.mean(1, keepdim=True), part.var(1, correction=0, keepdim=True))


@kind("ln_1", "ln_2")
def neighbours_statistics(s: Step) -> None:
    other = s.source.clone()
    rows = s.count(1, 16)
    other[-rows:] = s.source[-rows - 1 : -1]
    s.normalize(other.mean(1, keepdim=True), other.var(1, correction=0, keepdim=True))


@kind(*POINTS)
def saturation(s: Step) -> None:
    most = s.x.abs().flatten().quantile(1 - s.between(0.001, 0.05))
    s.x.clamp_(-most, most)


@kind("out")
def added_twice(s: Step) -> None:
    rows = s.count(1, len(s.x))
    s.x[-rows:] += s.source[-rows:]


@dataclass
class Fault:
    change: Change
    size: float
    record: str
    seed: int

    def applied(self, x: torch.Tensor, source: torch.Tensor, module: Any) -> torch.Tensor:
        changed = x[0].float().clone()
        torch.manual_seed(self.seed)
        self.change(Step(changed, source[0].float(), module, self.size, random.Random(self.seed)))
        return changed.to(x.dtype)[None]


class Runner:
    def __init__(self, build: Path, model: str, scratch: Path) -> None:
        self.build, self.scratch = build, scratch
        self.tokenizer = AutoTokenizer.from_pretrained(model)
        self.models = {
            dtype: AutoModel.from_pretrained(model, dtype=getattr(torch, dtype)).eval()
            for dtype in ("float32", "bfloat16")
        }
        self.layers: int = self.models["float32"].config.n_layer
        # The same weights, in the order for which PyTorch has a fast bf16 product on any CPU.
        for name, weight in self.models["bfloat16"].named_parameters():
            if ".c_" in name and weight.dim() == 2:
                weight.data = weight.data.T.contiguous().T

    def forward(self, setting: Setting, text: int, fault: Fault | None) -> None:
        import debug_print

        records: list[torch.Tensor] = []

        def seen(name: str, x: torch.Tensor, source: Any = None, module: Any = None) -> Any:
            if fault and fault.record == name:
                x = fault.applied(
                    x, records[-1] if name.endswith(("context", "out")) else source, module
                )
            debug_print.print_tensor(x, name)
            records.append(x)
            return x

        def watch(module: Any, name: str) -> None:
            module.register_forward_hook(lambda _, inputs, x: seen(name, x, inputs[0], module))

        model = self.models[setting.dtype]
        model.set_attn_implementation(setting.attention)
        watch(model.drop, "embedding")
        watch(model.ln_f, "ln_f")
        for i, layer in enumerate(model.h):
            for point in set(POINTS) - {"context"}:
                watch(layer if point == "out" else layer.get_submodule(point), f"h.{i}.{point}")
            layer.attn.c_proj.register_forward_pre_hook(
                lambda _, x, name=f"h.{i}.context": seen(name, x[0])
            )
        with torch.no_grad():
            model(torch.tensor([self.tokenizer(TEXTS[text]).input_ids[:TOKENS]]), use_cache=False)

    def trace(self, setting: Setting, text: int, fault: Fault | None = None) -> Path:
        """Runs in a child, since a process has one trace."""
        label = f".{fault.seed}" if fault else ""
        path = self.scratch / f"{setting.dtype}.{setting.attention}.{text}{label}.trace"
        if path.exists():
            return path
        if (child := os.fork()) == 0:
            try:
                os.environ["DEBUG_PRINT_TRACE"] = str(path)
                self.forward(setting, text, fault)
                ctypes.CDLL(None).exit(0)
            finally:
                traceback.print_exc()
                os._exit(1)
        if os.waitpid(child, 0)[1] != 0:
            sys.exit(f"the run in {setting} failed")
        return path

    def culprit(self, *arguments: object) -> Any:
        """The name of the first record that is out of line, or None."""
        command = [str(self.build / "bin/debug-print"), "diff", "--json", *map(str, arguments)]
        result = json.loads(subprocess.run(command, stdout=subprocess.PIPE).stdout)
        return result["first"] and result["first"]["name"]


def draw_faults(seed: int, count: int, layers: int) -> list[Fault]:
    draw = random.Random(seed)
    faults = []
    for i in range(count):
        change, points = KINDS[i % len(KINDS)]
        record = f"h.{draw.randrange(layers)}.{draw.choice(points)}"
        faults.append(Fault(change, draw.random(), record, draw.randrange(2**31)))
    return faults


def evaluate(runner: Runner, faults: list[Fault]) -> None:
    alarms = 0
    for suspect, good in COMPARISONS:
        for text in range(len(TEXTS)):
            named = runner.culprit("--auto", runner.trace(suspect, text), runner.trace(good, text))
            alarms += named is not None
            print(f"no fault, {suspect} against {good}, text {text}: {named or 'only noise'}")
    layers = records = 0
    for i, fault in enumerate(faults):
        suspect, good = COMPARISONS[(i + i // len(KINDS)) % len(COMPARISONS)]
        text = fault.seed % len(TEXTS)
        named = runner.culprit(
            "--auto", runner.trace(suspect, text, fault), runner.trace(good, text)
        )
        is_hit = named is not None and named.split(".")[:2] == fault.record.split(".")[:2]
        layers += is_hit
        records += named == fault.record
        print(
            f"{fault.change.__name__} of size {fault.size:.2f} in {fault.record}, {suspect} against "
            f"{good}: {named or 'only noise'}{'' if is_hit else ' (MISSED)'}"
        )
    print(f"{alarms} false alarms in {len(COMPARISONS) * len(TEXTS)} comparisons of correct runs")
    print(f"of {len(faults)} faults, {layers} got the right layer and {records} the right record")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="a build folder")
    parser.add_argument("--model", default="openai-community/gpt2")
    parser.add_argument("--seed", type=int, required=True)
    parser.add_argument("--faults", type=int, default=20)
    parser.add_argument("--keep", type=Path, help="a folder that keeps the traces for another run")
    options = parser.parse_args()
    build = options.build.resolve()
    sys.path.insert(0, str(build / "lib/python"))
    sys.stdout.reconfigure(line_buffering=True)  # type: ignore[union-attr]
    torch.set_num_threads(1)
    with tempfile.TemporaryDirectory() as scratch:
        runner = Runner(build, options.model, options.keep or Path(scratch))
        evaluate(runner, draw_faults(options.seed, options.faults, runner.layers))


if __name__ == "__main__":
    main()
