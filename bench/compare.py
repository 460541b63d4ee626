"""Run the same searches with Sluice and other tools on one local Kafka, and print Markdown.

Data and topics are kept in .dev/bench/. A wrong match count ends the run with status 2. A missed
target is marked in the tables.
"""

import argparse
import os
import re
import shutil
import sys
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import contenders
import measure
from localkafka import ROOT, Cluster, KafkaError
from measure import BenchError, Cost, Pipeline
from workload import FOLDER, LAYOUTS, SEARCHES, ZSTD, Orders, Search, Topic

MEMORY_TARGET_MIB = 256
SCALE = 10
# Peak memory varies by about this much between runs of one command.
MEMORY_NOISE = 1.1


@dataclass(frozen=True)
class Plan:
    searches: list[Search]
    tools: list[str]
    runs: int


def table(heading: list[str], rows: Iterable[list[str]]) -> None:
    print()
    for row in (heading, ["---"] * len(heading), *rows):
        print(f"| {' | '.join(row)} |")
    print(flush=True)


def verdict(met: bool) -> str:
    return "met" if met else "**missed**"


def columns(cost: Cost) -> list[str]:
    return [f"{cost.wall:.2f}", f"{cost.cpu:.2f}", f"{cost.memory:.0f}"]


def checked(pipeline: Pipeline, expected: int, *, prints_count: bool = False) -> Cost:
    cost, output = measure.run(pipeline)
    found = int(output) if prints_count else output.count(b"\n")
    if found != expected:
        raise BenchError(f"{measure.spelled(pipeline)}\ngave {found:,} and not {expected:,}")
    return cost


def floor_cost(topic: Topic, runs: int) -> Cost:
    """The first run is not counted: it warms the broker and the page cache for every tool."""
    command = contenders.floor(topic)
    costs = [checked(command, topic.records, prints_count=True) for _ in range(runs + 1)]
    return measure.median(costs[1:])


def race(search: Search, topic: Topic, tools: list[str], runs: int) -> dict[str, Cost]:
    """The tools take turns, so that a slow spell on the machine falls on them all."""
    pipelines = {
        tool: contenders.pipeline(tool, search, topic)
        for tool in tools
        if contenders.takes_part(tool, search)
    }
    for pipeline in pipelines.values():
        print(measure.spelled(pipeline).replace(f"{ROOT}/", ""), flush=True)
    rounds = [
        {tool: checked(command, topic.matches[search.name]) for tool, command in pipelines.items()}
        for _ in range(runs)
    ]
    return {tool: measure.median([costs[tool] for costs in rounds]) for tool in pipelines}


def compare(topic: Topic, plan: Plan, *, has_targets: bool) -> None:
    print(f"```sh\n{measure.spelled(contenders.floor(topic))}")
    floor = floor_cost(topic, plan.runs)
    results = [(search, race(search, topic, plan.tools, plan.runs)) for search in plan.searches]
    print("```")

    rows = [["floor", "sluice_floor", "", *columns(floor), "1.0"]]
    for search, costs in results:
        for tool, cost in costs.items():
            name = tool if tool.startswith("sluice") else f"{tool} \\| {search.baseline[0]}"
            matches = f"{topic.matches[search.name]:,}"
            rows.append(
                [search.name, name, matches, *columns(cost), f"{cost.wall / floor.wall:.1f}"]
            )
    table(["Search", "Tool", "Matches", "Wall, s", "CPU, s", "Peak, MiB", "Wall / floor"], rows)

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
        print(measure.spelled(command(topic)), flush=True)
    smalls, larges = [], []
    for _ in range(runs):
        before = [run(small) for _ in range(SCALE // 2)]
        larges.append(run(large))
        smalls.append(measure.mean(before + [run(small) for _ in range(SCALE // 2)]))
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


def describe_setting(args: argparse.Namespace) -> None:
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    kafka = next((ROOT / ".dev" / "jars").glob("kafka-clients-*.jar")).stem.rpartition("-")[2]
    print(
        f"{len(os.sched_getaffinity(0))} cores{f' of {model[1]}' if model else ''}, shared with"
        f" Kafka {kafka} on loopback. {', '.join(contenders.versions(args.tools))}.\n"
        f"{args.records:,} records in batches of up to {args.batch_bytes:,} bytes."
        f" Medians of {args.runs} runs, with LC_ALL=C.\n"
    )


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="./dev bench", description=__doc__)
    parser.add_argument("--records", type=int, default=2_000_000)
    parser.add_argument("--runs", type=int, default=3, help="of each command; the median counts")
    parser.add_argument("--batch-bytes", type=int, default=1_000_000, help="before compression")
    for option, names in (
        ("--parts", [*(layout.name for layout in LAYOUTS), "scale"]),
        ("--searches", [search.name for search in SEARCHES]),
        ("--tools", contenders.TOOLS),
    ):
        parser.add_argument(option, nargs="+", choices=names, default=names)
    parser.add_argument("--keep", action="store_true", help="leave Kafka running, for profiling")
    args = parser.parse_args()
    if min(args.records, args.runs, args.batch_bytes) < 1:
        parser.error("--records, --runs and --batch-bytes must be positive")
    if "kcat" in args.tools and not shutil.which("kcat"):
        parser.error("kcat is not on PATH: install it, or leave it out of --tools")
    return args


def benchmark(args: argparse.Namespace, address: str) -> None:
    plan = Plan([s for s in SEARCHES if s.name in args.searches], args.tools, args.runs)
    orders = Orders(args.records, args.batch_bytes)
    topics = {each: orders.topic(address, each) for each in LAYOUTS if each.name in args.parts}
    sizes = [orders.topic(address, ZSTD, n) for n in (1, SCALE) if "scale" in args.parts]
    # Otherwise the kernel writes the new topics to disk during the first measurements.
    os.sync()

    describe_setting(args)
    for layout, topic in topics.items():
        print(f"## Compression {layout.codec}, partitions {layout.partitions}\n")
        compare(topic, plan, has_targets=layout is ZSTD)
    if sizes:
        print(f"## From {sizes[0].records:,} to {sizes[1].records:,} records\n")
        scale(sizes[0], sizes[1], plan)


def main() -> int:
    args = parse_arguments()
    cluster = Cluster(FOLDER / "kafka", detach=args.keep, jvm=["-Xmx1g"])
    try:
        cluster.start()
        benchmark(args, cluster.address())
    except (BenchError, KafkaError) as error:
        print(f"bench: {error}", file=sys.stderr)
        return 2
    finally:
        if args.keep:
            print(f"Kafka stays up until the next run without --keep: {cluster.address()}")
        else:
            cluster.stop()
    return 0


if __name__ == "__main__":
    sys.exit(main())
