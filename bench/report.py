"""Results as a Markdown table, with each miss of a target spelled out."""

import math
from dataclasses import dataclass, field

from bench.process import Measure
from bench.row import SCALES, Row

PAGE_MEMORY_BYTES = 700 << 20
# For ten times the input. Shorter times than the least are mostly fixed costs and noise.
MOST_GROWTH = 12
MIN_MS_FOR_GROWTH = 50

HEADER = """\
| work | size | Python | command line | page | also | misses |
| --- | --- | --- | --- | --- | --- | --- |"""


@dataclass
class Result:
    row: Row
    size: str
    input_bytes: int
    # By "python", "command", "page", or the name of a peer.
    measures: dict[str, Measure] = field(default_factory=dict)
    failures: list[str] = field(default_factory=list)

    def speedup(self, way: str) -> float | None:
        if way in self.measures and "python" in self.measures:
            return self.measures["python"].ms / self.measures[way].ms
        return None


def number(value: float) -> str:
    return f"{value:,.0f}" if value >= 10 else f"{value:.2g}"


def megabytes(count: int) -> str:
    return f"{number(count / 1e6)} MB"


def figure(name: str, value: float) -> str:
    """A figure is in milliseconds unless its name ends in a unit."""
    label, _, unit = name.partition(", ")
    return f"{'' if label == 'done' else label} {number(value)} {unit or 'ms'}".strip()


def cell(result: Result, way: str) -> str:
    if way not in result.measures:
        return ""
    measure, speedup = result.measures[way], result.speedup(way)
    ratio = f" (**{speedup:,.1f}×**)" if speedup and way in ("command", "page") else ""
    return f"{number(measure.ms)} ms{ratio}, {megabytes(measure.peak_bytes)}"


def extras(result: Result) -> list[str]:
    notes = [f"{peer} {cell(result, peer)}" for peer in result.row.peers if peer in result.measures]
    if page := result.measures.get("page"):
        notes += [figure(name, value) for name, value in page.figures.items() if name != "done"]
    if result.row.output_bytes and (command := result.measures.get("command")):
        notes.append(f"command {number(result.row.output_bytes * SCALES[result.size] / command.ms / 1e6)} GB/s")
    return notes


def misses(result: Result, smaller: Result | None) -> list[str]:
    row, found = result.row, list(result.failures)
    for way, wanted in row.speedups.items():
        if (speedup := result.speedup(way)) and speedup < wanted:
            found.append(f"{way} under {wanted}×")
    if page := result.measures.get("page"):
        found += [
            f"over {figure(name, most)}"
            for name, most in row.ceilings.items()
            if page.figures.get(name, math.inf) > most
        ]
        if page.peak_bytes > PAGE_MEMORY_BYTES and not row.is_decoded_whole:
            found.append("page over 700 MiB")
    if smaller and SCALES[result.size] == 10 * SCALES[smaller.size]:
        for way in {"command", "page"} & result.measures.keys() & smaller.measures.keys():
            growth = result.measures[way].ms / max(smaller.measures[way].ms, MIN_MS_FOR_GROWTH)
            found += [f"{way} grew {growth:.0f}×"] * (growth > MOST_GROWTH)
    return found


def line(result: Result, smaller: Result | None) -> str:
    cells = [
        result.row.name,
        megabytes(result.input_bytes),
        *(cell(result, way) for way in ("python", "command", "page")),
        "; ".join(extras(result)),
        "; ".join(misses(result, smaller)).replace("|", "/"),
    ]
    return f"| {' | '.join(cells)} |"
