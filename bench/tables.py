"""Results as Markdown."""

from collections.abc import Iterable

from measure import Cost

COST_HEADING = ["Search", "Tool", "Matches", "Wall, s", "CPU, s", "Peak, MiB", "Wall / floor"]


def table(heading: list[str], rows: Iterable[list[str]]) -> None:
    print()
    for row in (heading, ["---"] * len(heading), *rows):
        print(f"| {' | '.join(row)} |")
    print(flush=True)


def verdict(met: bool) -> str:
    return "met" if met else "**missed**"


def cost_row(search: str, tool: str, matches: int | None, cost: Cost, floor: Cost) -> list[str]:
    return [
        search,
        tool,
        "" if matches is None else f"{matches:,}",
        f"{cost.wall:.2f}",
        f"{cost.cpu:.2f}",
        f"{cost.memory:.0f}",
        f"{cost.wall / floor.wall:.1f}",
    ]


def floor_row(floor: Cost) -> list[str]:
    return cost_row("floor", "sluice_floor", None, floor, floor)
