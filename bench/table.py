"""One line of the benchmarks' results."""

from dataclasses import astuple, dataclass

HEADING = "| compiler | work | debug_print | baseline | ratio | target |\n" + "| --- " * 6 + "|"


def duration(seconds: float) -> str:
    scale, unit = (1, "s") if seconds >= 1 else (1e3, "ms") if seconds >= 1e-3 else (1e6, "µs")
    return f"{seconds * scale:.3g} {unit}"


def verdict(target: str, met: bool) -> str:
    return f"{target}: {'met' if met else 'MISSED'}"


@dataclass
class Row:
    work: str
    ours: str
    baseline: str = ""
    ratio: str = ""
    target: str = ""

    @staticmethod
    def faster(work: str, ours: float, baseline: float, least: int | None = None) -> "Row":
        target = verdict(f"{least}×", baseline / ours >= least) if least else ""
        ratio = f"{baseline / ours:.0f}× faster"
        return Row(work, duration(ours), duration(baseline), ratio, target)

    @staticmethod
    def slower(work: str, ours: float, baseline: float, most: float | None = None) -> "Row":
        target = verdict(f"{most:.2f}×", ours / baseline <= most) if most else ""
        return Row(work, duration(ours), duration(baseline), f"{ours / baseline:.2f}×", target)

    @staticmethod
    def rate(work: str, ours: float, baseline: float, least: float | None = None) -> "Row":
        target = verdict(f"{least:.0%}", baseline / ours >= least) if least else ""
        ratio = f"{baseline / ours:.0%} of the rate"
        return Row(work, duration(ours), duration(baseline), ratio, target)

    def line(self, compiler: str) -> str:
        return f"| {' | '.join([compiler, *astuple(self)])} |"
