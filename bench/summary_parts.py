"""The parts that summarise: beside a count and DuckDB, and with more groups than memory holds."""

import json
import subprocess
import sys
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from importlib.metadata import version
from typing import Any

import contenders
import measure
from loading import check_loaded, prepare_topic
from measure import BenchError, Cost, Pipeline
from racing import floor_cost, in_turns, show
from tables import table, verdict
from workload import FOLDER, ZSTD, Orders, Topic

SUM = "sum:$.retries"
SUMMARY = ["--by", "$.status", "--stat", SUM]
# Every order passes both, so both fields are read in each.
COUNT = ["--where", "$.status exists and $.retries >= 0", "--count"]
DUCKDB = [sys.executable, "bench/duckdb_summary.py"]
COUNT_TARGET, DUCKDB_TARGET, MEMORY_TARGET_MIB = 1.25, 5, 512

# The first of this many trace ids comes once more, the second twice more, and so on.
REPEATED = 10


def whole(lines: list[Any]) -> object:
    return lines


@dataclass(frozen=True)
class Task:
    """A command that prints JSON lines, and what `picked` has to find in them."""

    pipeline: Pipeline
    expected: object
    picked: Callable[[list[Any]], object] = whole

    def run(self) -> Cost:
        # /tmp may be in memory, where a spill would not count towards the peak.
        cost, output = measure.run(self.pipeline, env={"TMPDIR": str(FOLDER)})
        found = self.picked([json.loads(line) for line in output.splitlines()])
        if found != self.expected:
            raise BenchError(
                f"{measure.spelled(self.pipeline)}\ngave {found} and not {self.expected}"
            )
        return cost


def time_tasks(tasks: dict[str, Task], runs: int) -> dict[str, Cost]:
    print("```sh")
    for task in tasks.values():
        show(task.pipeline)
    costs = in_turns({name: task.run for name, task in tasks.items()}, runs)
    print("```")
    table(
        ["Command", "Wall, s", "CPU, s", "Peak, MiB"],
        ([name, f"{c.wall:.2f}", f"{c.cpu:.2f}", f"{c.memory:.0f}"] for name, c in costs.items()),
    )
    return costs


def right_groups(orders: Orders) -> list[dict[str, Any]]:
    counts: Counter[str] = Counter()
    retries: Counter[str] = Counter()
    for order in map(json.loads, orders.lines()):
        counts[order["status"]] += 1
        retries[order["status"]] += order["retries"]
    return [
        {"by": [status], "count": counts[status], "stats": {SUM: retries[status]}}
        for status in sorted(counts, key=lambda status: (-counts[status], status))
    ]


def top_statuses(fields: list[Any]) -> object:
    return [field["top"] for field in fields if field["path"] == "$.status"]


def time_format(
    name: str, topic: Topic, groups: list[dict[str, Any]], *, beside_duckdb: bool, runs: int
) -> None:
    print(f"## Summaries of {name}\n")
    sluice = partial(contenders.sluice_command, topic)
    statuses = [{"value": group["by"][0], "count": group["count"]} for group in groups]
    tasks = {
        "summary": Task([sluice("read", SUMMARY)], groups),
        "count": Task([sluice("read", COUNT)], [topic.records]),
        "fields": Task([sluice("fields", ["--all"])], [statuses], top_statuses),
    }
    if beside_duckdb:
        print(f"DuckDB {version('duckdb')}.\n")
        tasks["kcat \\| DuckDB"] = Task(
            [contenders.tuned_kcat(topic.address, topic.name), DUCKDB], groups
        )
        tasks["DuckDB's start"] = Task([["true"], DUCKDB], [])
    floor_cost(topic, 1)
    wall = {task: cost.wall for task, cost in time_tasks(tasks, runs).items()}

    slower = wall["summary"] / wall["count"]
    mark = f"at most {COUNT_TARGET}: {verdict(slower <= COUNT_TARGET)}"
    rows = [["summary / count", f"{slower:.2f} ({mark})"]]
    if beside_duckdb:
        faster = (wall["kcat \\| DuckDB"] - wall["DuckDB's start"]) / wall["summary"]
        mark = f"target {DUCKDB_TARGET}: {verdict(faster >= DUCKDB_TARGET)}"
        rows.append(["kcat \\| DuckDB, less its start / summary", f"{faster:.1f} ({mark})"])
    table(["Wall times", "Ratio"], rows)


def speed(orders: Orders, as_json: Topic, as_avro: Topic, tools: list[str], runs: int) -> None:
    groups = right_groups(orders)
    time_format("JSON", as_json, groups, beside_duckdb="kcat" in tools, runs=runs)
    time_format("Avro", as_avro, groups, beside_duckdb=False, runs=runs)


def trace_id(number: int) -> str:
    """Scattered, and distinct for distinct numbers, as the factor is odd."""
    return f"{number * 0x9E3779B97F4A7C15 % 2**64:016x}"


def trace_lines(distinct: int) -> Iterator[str]:
    """A key and a value each. The repeats come last, so that a spill parts them from the first."""
    repeats = [number for number in range(REPEATED) for _ in range(number + 1)]
    for numbers in (range(distinct), repeats):
        for name in map(trace_id, numbers):
            yield f'{name} {{"traceId":"{name}"}}\n'


def trace_topic(address: str, distinct: int) -> Topic:
    """Loaded by kcat, which is many times quicker than a producer in Python."""
    name, count = f"traces-{distinct}", distinct + REPEATED * (REPEATED + 1) // 2
    if prepare_topic(address, name, count=count, partitions=ZSTD.partitions):
        kcat = ["kcat", "-P", "-b", address, "-t", name, "-K", " ", "-z", ZSTD.codec]
        kcat += ["-X", "enable.idempotence=true", "-X", "linger.ms=100"]
        with subprocess.Popen(kcat, stdin=subprocess.PIPE, text=True) as producer:
            assert producer.stdin
            producer.stdin.writelines(trace_lines(distinct))
        check_loaded(address, name, count=count, partitions=ZSTD.partitions)
    return Topic(address, name, count, {})


def memory(address: str, distinct: int, runs: int) -> None:
    sluice = partial(contenders.sluice_command, trace_topic(address, distinct), "read")
    print(f"## {distinct:,} distinct values\n")
    top = [([trace_id(number)], number + 2) for number in reversed(range(REPEATED))]
    tasks = {
        "--by": Task(
            [sluice(["--by", "$.traceId", "--top", str(REPEATED)])],
            top,
            lambda groups: [(group["by"], group["count"]) for group in groups],
        ),
        "--latest": Task([sluice(["--latest", "--count"])], [distinct]),
    }
    costs = time_tasks(tasks, runs)
    table(
        ["Command", f"Under {MEMORY_TARGET_MIB} MiB"],
        ([name, verdict(cost.memory < MEMORY_TARGET_MIB)] for name, cost in costs.items()),
    )
