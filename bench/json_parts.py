"""The parts that search the orders as JSON: beside kcat, and at ten times the size."""

from dataclasses import dataclass

import contenders
import measure
from measure import Cost, Pipeline
from racing import beside_baseline, checked, floor_cost, race, show
from tables import COST_HEADING, cost_row, floor_row, table, verdict
from workload import Search, Topic

MEMORY_TARGET_MIB = 256
SCALE = 10
# Peak memory varies by about this much between runs of one command.
MEMORY_NOISE = 1.1


@dataclass(frozen=True)
class Plan:
    searches: list[Search]
    tools: list[str]
    runs: int


def run_search(search: Search, topic: Topic, plan: Plan) -> dict[str, Cost]:
    pipelines = {
        tool: contenders.pipeline(tool, search, topic)
        for tool in plan.tools
        if contenders.takes_part(tool, search)
    }
    return race(pipelines, topic.matches[search.name], plan.runs)


def compare(topic: Topic, plan: Plan, *, has_targets: bool) -> None:
    print("```sh")
    show(contenders.floor(topic))
    floor = floor_cost(topic, plan.runs)
    results = [(search, run_search(search, topic, plan)) for search in plan.searches]
    print("```")

    rows = [floor_row(floor)]
    for search, costs in results:
        for tool, cost in costs.items():
            name = tool if tool.startswith("sluice") else f"{tool} \\| {search.baseline[0]}"
            rows.append(cost_row(search.name, name, topic.matches[search.name], cost, floor))
    table(COST_HEADING, rows)

    if "sluice" in plan.tools and "kcat" in plan.tools:
        heading = ["Search", "Times faster than kcat", "Share of its CPU", "Peak, MiB"]
        table(heading, (ratios(*result, has_targets) for result in results))


def ratios(search: Search, costs: dict[str, Cost], has_targets: bool) -> list[str]:
    ours, theirs = costs["sluice"], costs["kcat"]
    speed, share = theirs.wall / ours.wall, ours.cpu / theirs.cpu
    row = [search.name, f"{speed:.1f}", f"{share:.0%}", f"{ours.memory:.0f}"]
    if has_targets:
        row[1] += f" (target {search.speed_target}: {verdict(speed >= search.speed_target)})"
        if search.cpu_target:
            row[2] += f" (target {search.cpu_target:.0%}: {verdict(share <= search.cpu_target)})"
    row[3] += f" (target {MEMORY_TARGET_MIB}: {verdict(ours.memory < MEMORY_TARGET_MIB)})"
    return row


def both_sizes(search: Search, small: Topic, large: Topic, runs: int) -> tuple[Cost, Cost]:
    """Each large run stands amid as much work in small ones, so slow spells fall on both alike.

    The output is only counted, as a file ten times the size would time the kernel's page cache.
    """

    def command(topic: Topic) -> Pipeline:
        return [*contenders.pipeline("sluice", search, topic), ["wc", "-l"]]

    def run(topic: Topic) -> Cost:
        return checked(command(topic), topic.matches[search.name], prints_count=True)

    for topic in (small, large):
        show(command(topic))
    smalls, larges = [], []
    for _ in range(runs):
        before = [run(small) for _ in range(SCALE // 2)]
        larges.append(run(large))
        smalls.append(measure.mean(before + [run(small) for _ in range(SCALE // 2)]))
    beside_baseline(command(large), large.matches[search.name], prints_count=True)
    return measure.median(smalls), measure.median(larges)


def scale(small: Topic, large: Topic, plan: Plan) -> None:
    for topic in (small, large):
        floor_cost(topic, 1)
    rows = []
    print("```sh")
    for search in plan.searches:
        a, b = both_sizes(search, small, large, plan.runs)
        flat = b.memory <= a.memory * MEMORY_NOISE and b.memory < MEMORY_TARGET_MIB
        rows.append(
            [
                search.name,
                f"{a.wall:.2f} to {b.wall:.2f}",
                f"{b.wall / a.wall:.1f} ({verdict(b.wall <= a.wall * SCALE)})",
                f"{a.memory:.0f} to {b.memory:.0f}",
                f"{b.memory / a.memory:.2f} ({verdict(flat)})",
            ]
        )
    print("```")
    time_heading, memory_heading = f"Growth, at most {SCALE}", f"Growth, at most {MEMORY_NOISE}"
    table(["Search", "Wall, s", time_heading, "Peak, MiB", memory_heading], rows)
