"""Comparing this build with another one, which $SLUICE_BASELINE names."""

import math
import os
import statistics
from collections.abc import Callable

from measure import Cost
from tables import table, verdict

BINARY = os.environ.get("SLUICE_BASELINE")
TARGET = 1.05
FEWEST_TURNS, MOST_TURNS = 4, 40

rows: list[list[str]] = []


def compare(name: str, ours: Callable[[], Cost], theirs: Callable[[], Cost]) -> None:
    """Time the two builds in turns, until it is clear on which side of the target their ratio is.

    A turn runs both, one straight after the other, and each goes first every other time. The
    ratio is the geometric mean of the turns' ratios, and its margin is two standard errors.
    """
    logs: list[float] = []
    while True:
        for order in ((ours, theirs), (theirs, ours)):
            wall = {run: run().wall for run in order}
            logs.append(math.log(wall[ours] / wall[theirs]))
        mean, margin = statistics.fmean(logs), 2 * statistics.stdev(logs) / math.sqrt(len(logs))
        is_clear = len(logs) >= FEWEST_TURNS and abs(mean - math.log(TARGET)) > margin
        if is_clear or len(logs) >= MOST_TURNS:
            break
    ratio = math.exp(mean)
    rows.append([name, str(len(logs)), f"{ratio:.3f}", f"{margin:.0%}", verdict(ratio <= TARGET)])
    print(f"# {name}: {ratio:.3f} of the baseline's time, in {len(logs)} turns", flush=True)


def report() -> None:
    if rows:
        print(f"## Beside {BINARY}")
        table(["Row", "Turns", "Wall / baseline's", "Margin", f"At most {TARGET}"], rows)
