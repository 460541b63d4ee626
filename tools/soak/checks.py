"""What a soak has to show: every record once and in order, and resources that stay flat."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise

PARTITIONS = 3
MIB = 1 << 20


class SoakError(Exception):
    pass


def partition_of(number: int) -> int:
    """A topic's records are numbered in the order of sending, and dealt out in turn."""
    return number % PARTITIONS


def delivery_faults(
    seen: Sequence[int], owed: Collection[int], allowed: Collection[int]
) -> list[str]:
    """What is wrong with the record numbers that one reader got, in the order that they came.

    It had to get all of `owed`, and could get any of `allowed` too.
    """
    counts = Counter(seen)
    partitions = ([n for n in counts if partition_of(n) == p] for p in range(PARTITIONS))
    kinds = {
        "lost": [n for n in owed if n not in counts],
        "repeated": [n for n, count in counts.items() if count > 1],
        "out of order": [b for numbers in partitions for a, b in pairwise(numbers) if b < a],
        "not to be shown": [n for n in counts if n not in allowed and n not in owed],
    }
    return [f"{len(ns):,} {kind}, from record {min(ns)}" for kind, ns in kinds.items() if ns]


def reached(seen: Sequence[int], numbers: Collection[int]) -> set[int]:
    """Those of `numbers` that a read which stopped early has gone past."""
    last = {partition_of(n): n for n in seen}
    return {n for n in numbers if n <= last.get(partition_of(n), -1)}


@dataclass(frozen=True)
class Slack:
    """How far a level may rise and still be flat: an amount, and a share of the level."""

    amount: float
    share: float = 0


SLACK = {
    "memory": Slack(2 * MIB, 0.1),
    "descriptors": Slack(2),
    "threads": Slack(2),
    "children": Slack(1),
}
# A pool grows whenever it is busier than ever before, so it is held to its size instead. The store
# keeps a writer and 16 readers, each with two files, and one that they share. The proxy has 32
# threads for filters, and 16 to dial each of the bootstrap address and the broker.
POOL_SIZES = {"pooled descriptors": 2 * 17 + 1, "pooled threads": 32 + 2 * 16}


@dataclass(frozen=True)
class Trend:
    """A resource's level in the second and the last third of a run. The first is the warm-up."""

    middle: float
    last: float
    peak: float

    @staticmethod
    def of(samples: Sequence[float]) -> "Trend":
        third = len(samples) // 3
        if third == 0:
            raise SoakError("there are too few samples to show a trend")
        return Trend(_level(samples[third : 2 * third]), _level(samples[-third:]), max(samples))


def _level(samples: Sequence[float]) -> float:
    """The lower quartile, as work in progress only adds to what is held for good."""
    return sorted(samples)[len(samples) // 4]


def _ceiling(name: str, middle: float) -> float:
    if name in POOL_SIZES:
        return POOL_SIZES[name]
    return middle * (1 + SLACK[name].share) + SLACK[name].amount


def growth_faults(trends: Mapping[str, Trend]) -> list[str]:
    return [
        f"{name} went from {trend.middle:,.0f} to {trend.last:,.0f}"
        for name, trend in trends.items()
        if trend.last > _ceiling(name, trend.middle)
    ]
