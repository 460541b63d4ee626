"""Timing a pipeline of programs."""

import os
import shlex
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from localkafka import ROOT

Pipeline = list[list[str]]


class BenchError(Exception):
    """A program failed, or gave a wrong answer."""


@dataclass(frozen=True)
class Cost:
    wall: float  # Seconds.
    cpu: float  # User and system seconds of every stage. The broker's are not counted.
    memory: float  # MiB: the sum of the stages' peak resident sizes.


def spelled(pipeline: Pipeline) -> str:
    return " | ".join(shlex.join(stage) for stage in pipeline)


def average(costs: list[Cost], of: Callable[[list[float]], float]) -> Cost:
    return Cost(
        of([cost.wall for cost in costs]),
        of([cost.cpu for cost in costs]),
        of([cost.memory for cost in costs]),
    )


def median(costs: list[Cost]) -> Cost:
    return average(costs, statistics.median)


def mean(costs: list[Cost]) -> Cost:
    return average(costs, statistics.fmean)


def cpu_seconds(pid: int) -> float:
    """Of all of a running process's threads, by the clock that clock_getcpuclockid(3) names."""
    return time.clock_gettime(~pid << 3 | 2)


def memory_mib(pid: int, field: str) -> float:
    """`field` is VmRSS for the resident size, or VmHWM for its peak."""
    status = Path(f"/proc/{pid}/status").read_text()
    return int(status.partition(f"{field}:")[2].split()[0]) / 1024


def run(
    pipeline: Pipeline, *, finds_nothing: bool = False, env: dict[str, str] | None = None
) -> tuple[Cost, bytes]:
    """Run once, into a file: grep stops at the first match when its output is /dev/null."""
    with (
        tempfile.TemporaryDirectory() as folder,
        tempfile.TemporaryFile() as output,
        tempfile.TemporaryFile() as errors,
    ):
        peaks = [Path(folder, str(number)) for number in range(len(pipeline))]
        stages: list[subprocess.Popen[bytes]] = []
        started = time.perf_counter()
        for stage, peak in zip(pipeline, peaks, strict=True):
            source = stages[-1].stdout if stages else None
            # A child of Python would report Python's own peak memory as its least, so GNU time
            # stands between. grep is at its quickest in the C locale.
            stages.append(
                subprocess.Popen(
                    ["time", "--quiet", "--format=%M", f"--output={peak}", *stage],
                    cwd=ROOT,
                    env=os.environ | {"LC_ALL": "C"} | (env or {}),
                    stdin=source or subprocess.DEVNULL,
                    stdout=output if stage is pipeline[-1] else subprocess.PIPE,
                    stderr=errors,
                )
            )
            if source:
                source.close()
        cpu = sum(wait(process) for process in stages)
        wall = time.perf_counter() - started

        # With status 1, Sluice and grep say that nothing matched, and the others that they failed.
        allowed = (0, 1) if finds_nothing else (0,)
        if any(process.returncode not in allowed for process in stages):
            errors.seek(0)
            raise BenchError(f"{spelled(pipeline)}\n{errors.read().decode(errors='replace')}")
        output.seek(0)
        return Cost(wall, cpu, sum(int(peak.read_text()) for peak in peaks) / 1024), output.read()


def wait(process: subprocess.Popen[bytes]) -> float:
    """Wait for the end, and return the CPU time used."""
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    return usage.ru_utime + usage.ru_stime
