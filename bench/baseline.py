"""Comparing this build with others, which $SLUICE_BASELINE lists with colons between."""

import math
import os
import statistics
from collections import defaultdict
from collections.abc import Callable

from tables import table, verdict

BINARIES = [path for path in os.environ.get("SLUICE_BASELINE", "").split(":") if path]
# The proxy and the console are compared with the first alone.
FIRST = BINARIES[:1]
TARGET = 1.05
FEWEST_TURNS, MOST_TURNS = 6, 120

rows: dict[str, list[list[str]]] = defaultdict(list)


def estimate(logs: list[float]) -> tuple[float, float]:
    """The mean of the logarithms of some ratios, and two standard errors of it."""
    return statistics.fmean(logs), 2 * statistics.stdev(logs) / math.sqrt(len(logs))


def is_settled(logs: list[float]) -> bool:
    if not FEWEST_TURNS <= len(logs) < MOST_TURNS:
        return len(logs) >= MOST_TURNS
    mean, margin = estimate(logs)
    return abs(mean - math.log(TARGET)) > margin


def compare(name: str, ours: Callable[[], float], theirs: dict[str, Callable[[], float]]) -> None:
    """Time the builds in turns, until it is clear on which side of the target each ratio is.

    A turn runs them one straight after the other, in an order that is reversed every other time.
    A ratio is the geometric mean of the turns' ratios.
    """
    logs: dict[str, list[float]] = {binary: [] for binary in theirs}
    while unsettled := [binary for binary in theirs if not is_settled(logs[binary])]:
        runs = [theirs[binary] for binary in unsettled]
        runs.insert(1, ours)
        for order in (runs, runs[::-1]):
            cost = {run: run() for run in order}
            for binary in unsettled:
                logs[binary].append(math.log(cost[ours] / cost[theirs[binary]]))
    for binary, turns in logs.items():
        mean, margin = estimate(turns)
        ratio = f"{math.exp(mean):.3f}"
        met = verdict(math.exp(mean) <= TARGET)
        rows[binary].append([name, str(len(turns)), ratio, f"{margin:.0%}", met])
        print(f"# {name}: {ratio} of the time of {binary}, in {len(turns)} turns", flush=True)


def report() -> None:
    for binary, its_rows in rows.items():
        print(f"## Beside {binary}")
        table(["Row", "Turns", "Time / baseline's", "Margin", f"At most {TARGET}"], its_rows)
