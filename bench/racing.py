"""Running the tools fairly, and checking their answers."""

import os
from collections.abc import Callable, Mapping
from functools import partial
from typing import TypeVar

import baseline
import contenders
import measure
from localkafka import ROOT
from measure import BenchError, Cost, Pipeline
from workload import Topic

Name = TypeVar("Name")


def show(pipeline: Pipeline) -> None:
    print(measure.spelled(pipeline).replace(f"{ROOT}/", ""), flush=True)


def checked(
    pipeline: Pipeline,
    expected: int,
    *,
    prints_count: bool = False,
    env: dict[str, str] | None = None,
) -> Cost:
    cost, output = measure.run(pipeline, finds_nothing=expected == 0, env=env)
    found = int(output) if prints_count else output.count(b"\n")
    if found != expected:
        raise BenchError(f"{measure.spelled(pipeline)}\ngave {found:,} and not {expected:,}")
    return cost


def floor_cost(topic: Topic, runs: int) -> Cost:
    """The first run is not counted: it warms the broker and the page cache for every tool."""
    # Otherwise the kernel writes a new topic to disk during the first measurements.
    os.sync()
    command = contenders.floor(topic)
    costs = [checked(command, topic.records, prints_count=True) for _ in range(runs + 1)]
    return measure.median(costs[1:])


def beside_baseline(pipeline: Pipeline, matches: int, *, prints_count: bool = False) -> None:
    """If it is a command of Sluice's, time it beside the other builds, if any are named."""
    (program, *arguments), *rest = pipeline

    def run_with(binary: str) -> Callable[[], float]:
        command = [[binary, *arguments], *rest]
        return lambda: checked(command, matches, prints_count=prints_count).wall

    if program == contenders.SLUICE:
        theirs = {binary: run_with(binary) for binary in baseline.BINARIES}
        baseline.compare(f"`{measure.spelled([arguments])}`", run_with(program), theirs)


def in_turns(tools: Mapping[Name, Callable[[], Cost]], runs: int) -> dict[Name, Cost]:
    """The tools take turns, so that a slow spell on the machine falls on them all."""
    rounds = [{tool: run() for tool, run in tools.items()} for _ in range(runs)]
    return {tool: measure.median([costs[tool] for costs in rounds]) for tool in tools}


def race(pipelines: dict[Name, Pipeline], matches: int, runs: int) -> dict[Name, Cost]:
    """Time commands that each print the same number of lines."""
    for pipeline in pipelines.values():
        show(pipeline)
    costs = in_turns(
        {tool: partial(checked, command, matches) for tool, command in pipelines.items()}, runs
    )
    for pipeline in pipelines.values():
        beside_baseline(pipeline, matches)
    return costs
