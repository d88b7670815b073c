"""Writes random programs that each annotate one variable, and checks what they dump.

Built plainly with -DREFERENCE, a program prints the variable's state after each statement. `check`
holds the annotated build's records against those states, and its own output against the plain one's.
"""

import argparse
import random
import re
import sys
from dataclasses import dataclass, field
from pathlib import Path

ELEMENTS = ("x[0]", "x[1]", "x[2]")
ARRAY_WRITES = ("*(1 + x) += 2;", "for (int i = 0; i < 3; ++i) x[i] += i;", "by_pointer(x + 2);")
RANGE_WRITES = ("for (auto& v : x) v += 2;", "{ auto it = x.begin(); *it += 3; }")
VECTOR_WRITES = (
    *RANGE_WRITES,
    "x = step(std::move(x));",
    "{ ints t = std::move(x); t[0] += 5; x = t; }",
    "x.reserve(x.capacity() + 9);",
)


@dataclass(frozen=True)
class Kind:
    declaration: str  # @ stands for the annotation
    elements: tuple[str, ...] = ELEMENTS
    writes: tuple[str, ...] = ()  # beside those that any element allows
    unseen_writes: tuple[str, ...] = ()
    endings: tuple[str, ...] = ("",)  # each takes the values away
    ahead: str = ""
    on_device: bool = False
    is_parameter: bool = False

    @property
    def attributes(self) -> list[str]:
        return ["debug_print::shape(3)" if "*" in self.declaration else "debug_print"]


KINDS = [
    Kind("@ int x = 1;", ("x",), on_device=True),
    Kind("@ int x[3] = {1, 2, 3};", writes=ARRAY_WRITES, on_device=True),
    Kind("@ triple x{1, 2, 3};", ("x.a", "x.b", "x.c"), ("x.shape(2);",), on_device=True),
    Kind("@ std::array<int, 3> x{1, 2, 3};", writes=RANGE_WRITES),
    Kind("@ int& x", ("x",), unseen_writes=("++outside;",), is_parameter=True),
    Kind(
        "@ ints x{1, 2, 3};",
        writes=VECTOR_WRITES,
        endings=("", "sink(std::move(x));", "{ const ints t = std::move(x); }"),
    ),
    Kind(
        "@ int* x = allocate(1);",
        writes=(
            *ARRAY_WRITES,
            "x = static_cast<int*>(std::realloc(x, coin() ? 12 : 4000));",
            "{ release(x); x = allocate(20); }",
        ),
        endings=(
            "std::free(x);",
            "release(x);",
            "dispose(x);",
            "{ int* copy = x; std::free(copy); }",
            "{ release(x); x = nullptr; }",
        ),
    ),
    Kind(
        "@ int* x = owner.data();",
        writes=(*ARRAY_WRITES, "owner[1] += 2;"),
        endings=("", "owner.resize(999);", "ints().swap(owner);", "sink(std::move(owner));"),
        ahead="ints owner{1, 2, 3};",
    ),
    Kind(
        "@ auto& x = queue.front();",
        writes=(*RANGE_WRITES, "queue.front()[1] += 2;"),
        endings=("", "queue.pop_front();", "queue.erase(queue.begin());", "drain(queue);"),
        ahead="std::deque<ints> queue{{1, 2, 3}, {4, 5, 6}};",
    ),
]

# E stands for an element.
WRITES = (
    "E += 1;",
    "++E;",
    "(E) = 40;",
    "by_reference(E);",
    "by_alias(E);",
    "by_pointer(&E);",
    "matrix_free_apply(&E);",
    "forwarded(E);",
    "bump<int>{}(E);",
    "[](auto& v) { v += 2; }(E);",
    "[&] { E += 3; }();",
    "[&v = E] { v += 4; }();",
    "{ int_reference r = E; r += 5; }",
    "{ auto* p = &E; *p += 6; }",
    "{ holder h{E}; h.held += 7; }",
    "{ int other = 0; (coin() ? E : other) += 8; }",
    "{ const int nine = 9; memcpy(&E, &nine, sizeof nine); }",
)
UNSEEN_WRITES = ("cast_away(E);", "{ stash(&E); poke(); }")
READS = ("consume(E);", "consume(peek(E) + 1);", "{ const int copy = E; consume(copy); }")
MOMENTS = ("default", "default", "exit", "init, exit", "init, write")


class Writer:
    def __init__(self, dice: random.Random, kind: Kind, on_device: bool) -> None:
        self.dice = dice
        self.kind = kind
        self.on_device = on_device
        self.steps = 0
        self.unseen = UNSEEN_WRITES + kind.unseen_writes
        # Device code compares only numbers and arrays of them.
        if on_device and "triple" in kind.declaration:
            self.unseen = ()

    def report(self) -> str:
        self.steps += 1
        return f"STATE({', '.join(self.kind.elements)}) tick({self.steps});"

    def simple(self) -> str:
        unseen = self.unseen or READS
        pool = self.dice.choice([WRITES, self.kind.writes or WRITES, READS, READS, unseen])
        text = re.sub(r"\bE\b", self.dice.choice(self.kind.elements), self.dice.choice(pool))
        return f"{text} {'UNSEEN ' * (pool is self.unseen)}{self.report()}"

    def ending(self) -> str:
        return self.dice.choice(self.kind.endings)

    def block(self, depth: int, in_loop: bool) -> str:
        count = self.dice.randint(1, 3)
        return "\n".join(self.statement(depth, in_loop) for _ in range(count))

    def statement(self, depth: int, in_loop: bool) -> str:
        if depth == 0 or self.dice.random() < 0.5:
            return self.simple()
        form = self.dice.choice(["if", "else", "for", "while", "switch", "leave", "jump"])
        if form == "leave":
            how = self.dice.choice(["return", "goto out"] + ["throw 0"] * (not self.on_device))
            return f"if (coin()) {{\n{self.ending()} {how};\n}}"
        if form == "jump" and in_loop:
            return f"if (coin()) {self.dice.choice(['break', 'continue'])};"
        body = self.block(depth - 1, in_loop or form in ("for", "while"))
        if form == "for":
            return f"for (int n{depth} = 0; n{depth} < 3; ++n{depth}) {{\n{body}\n}}"
        if form == "while":
            return f"while (coin()) {{\n{body}\n}}"
        other = self.block(depth - 1, in_loop) if form in ("else", "switch") else ""
        if form == "switch":
            return (
                f"switch (+coin()) {{\ncase 0: {{\n{body}\nbreak; }}\ndefault: {{\n{other}\n}} }}"
            )
        return f"if (coin()) {{\n{body}\n}}" + (f" else {{\n{other}\n}}" if other else "")

    def function(self, number: int, moments: str) -> str:
        kind = self.kind
        at = [f"debug_print::at({moments})"] * (moments != "default")
        declaration = kind.declaration.replace("@", f"[[{', '.join(kind.attributes + at)}]]")
        return f"""
FUNCTION void program_{number}({declaration * kind.is_parameter}) {{
{{ {kind.ahead}
{declaration * (not kind.is_parameter)}
{self.report()}
{self.block(2, False)}
{self.ending()}
}}
goto out;
out:;
}}"""


def write(seed: int, count: int, on_device: bool) -> None:
    dice = random.Random(seed)
    kinds = [kind for kind in KINDS if kind.on_device or not on_device]
    print('#include "programs.h"\nGLOBAL int outside = 1;')
    calls = []
    for number in range(count):
        kind = kinds[number % len(kinds)]
        choice = dice.randrange(len(MOMENTS))
        print(Writer(dice, kind, on_device).function(number, MOMENTS[choice]))
        call = f"program_{number}({'outside' * kind.is_parameter});"
        call = call if on_device else f"try {{ {call} }} catch (int) {{}}"
        calls.append(f"for (int run = 0; run < 4; ++run) {{ tick({9000 + choice}); {call} }}")
    print("FUNCTION void run_all() {", *calls, "tick(9000);\n}", sep="\n")
    print("""#ifdef __CUDACC__
__global__ void kernel() { run_all(); }
int main() { kernel<<<1, 1>>>(); return cudaDeviceSynchronize(); }
#else
int main() { run_all(); }
#endif""")


@dataclass
class Step:
    """What a build printed up to a tick."""

    tick: int = 0
    state: list[int] | None = None
    is_unseen: bool = False
    records: list[tuple[str, list[int], str]] = field(default_factory=list)  # moment, values, text


def read_steps(path: Path) -> list[Step]:
    steps = [Step()]
    lines = iter(path.read_text().splitlines())
    for line in lines:
        step = steps[-1]
        if line.startswith("tick = "):
            step.tick = int(line.split()[2])
            steps.append(Step())
        elif line.startswith("state"):
            step.state = [int(word) for word in line.split()[1:]]
        elif line == "unseen":
            step.is_unseen = True
        else:
            place = re.search(r":\d+ (init|exit|write)\b", line)
            if not place:
                sys.exit(f"{path}: unexpected: {line}")
            has_body = line.startswith("name=") and "not read" not in line
            values = next(lines) if has_body else re.split(r"\(|^name", line)[0]
            step.records.append((place[1], [int(n) for n in re.findall(r"-?\d+", values)], line))
    return steps


def faults_of_run(moments: str, expected: list[Step], actual: list[Step]) -> list[str]:
    """The last step of each holds the end of the scope."""
    faults = []
    states = [step.state for step in expected if step.state]
    records = [record for step in actual for record in step.records]
    inits, exits = ([values for at, values, _ in records if at == m] for m in ("init", "exit"))
    if inits != states[:1] * (moments != "exit"):
        faults.append(f"init shows {inits}, not {states[0]}")
    if exits != states[-1:] and (exits or "exit" in moments):
        faults.append(f"exit shows {exits}, not {states[-1]}")
    if not records or records[-1][1] != states[-1]:
        faults.append(f"the last state, {states[-1]}, is not shown")
    before = states[0]
    for wanted, step in zip(expected, actual, strict=True):
        now = wanted.state or before
        writes = [values for at, values, _ in step.records if at == "write"]
        is_due = "write" in moments and now != before and not wanted.is_unseen
        if (is_due or (writes and not wanted.is_unseen)) and writes[-1:] != [now]:
            faults.append(f"step {step.tick % 100000} shows the writes {writes}, not {now}")
        before = now
    return [f"{fault}; near {records[0][2] if records else '?'}" for fault in faults]


def check(reference: Path, annotated: Path) -> None:
    expected, actual = read_steps(reference), read_steps(annotated)
    if [step.tick for step in expected] != [step.tick for step in actual]:
        sys.exit("the program's own output has changed")
    starts = [i for i, step in enumerate(expected) if step.tick % 100000 >= 9000]
    faults = []
    for first, last in zip(starts, starts[1:], strict=False):
        moments = MOMENTS[expected[first].tick % 100000 - 9000]
        run = slice(first + 1, last + 1)
        faults += faults_of_run(moments, expected[run], actual[run])
    if faults or len(starts) < 2:
        sys.exit("\n".join(faults) or "nothing ran")
    print(f"{len(starts) - 1} runs, {sum(len(step.records) for step in actual)} records")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(dest="command", required=True)
    writer = commands.add_parser("write")
    writer.add_argument("seed", type=int)
    writer.add_argument("count", type=int)
    writer.add_argument("--device", action="store_true")
    checker = commands.add_parser("check")
    checker.add_argument("reference", type=Path)
    checker.add_argument("annotated", type=Path)
    options = parser.parse_args()
    if options.command == "write":
        write(options.seed, options.count, options.device)
    else:
        check(options.reference, options.annotated)


if __name__ == "__main__":
    main()
