"""Keep a server and a proxy under mixed load, while their broker and their registry restart.

It fails if a record is lost, repeated, out of order or unmasked, or if either program's memory,
descriptors, threads or children grow. With $SLUICE_BINARY, it runs that and builds nothing.
"""

import argparse
import json
import os
import shutil
import signal
import sys
import tempfile
import time
from collections import Counter
from contextlib import ExitStack
from pathlib import Path

from localkafka import ROOT, KafkaError
from localsluice import ServeError
from soak import api_load, kafka_load
from soak.checks import MIB, Trend, growth_faults
from soak.crew import PATIENCE_SECONDS, Crew, Tail
from soak.rig import ROUND_SECONDS, Rig, disturb
from soak.topics import SECRET, every, is_failed
from soak.usage import cpu_seconds, usage

# A soak in which one of these never happened has not shown what it is for.
REQUIRED = [
    "Idempotent records acknowledged",
    "Transactional records committed",
    "Transactional records aborted",
    "Invalid records rejected",
    "Follows resumed by cursor",
    "API requests abandoned",
    "Registry restarts",
    "Broker restarts after SIGTERM",
    "Broker restarts after SIGKILL",
    *(f"Whole searches: {kind}" for kind in [*api_load.FILTERS, "export"]),
]

Samples = dict[str, list[dict[str, int]]]


def start_readers(crew: Crew, rig: Rig) -> list[Tail]:
    tails = []
    for topic in rig.topics:
        for way, wanted in (("broker", every), ("mask", every), ("view", is_failed)):
            tail = Tail(f"consumer of {topic.name} at the {way}", topic, wanted)
            address = rig.listeners.get(way, rig.cluster.address())
            crew.start(tail.name, kafka_load.consume, address, tail, way != "broker")
            tails.append(tail)
        for way, wanted in (("no filter", every), ("script", is_failed)):
            tail = Tail(f"follower of {topic.name} with {way}", topic, wanted)
            crew.start(tail.name, api_load.follow, rig.api, tail, api_load.FILTERS.get(way, {}))
            tails.append(tail)
    return tails


def start_load(crew: Crew, rig: Rig) -> None:
    events, payments = rig.topics
    front = rig.listeners["validate"]
    crew.start("idempotent producer", kafka_load.produce_idempotently, front, events)
    crew.start("transactional producer", kafka_load.produce_in_transactions, front, payments)
    crew.start("invalid producer", kafka_load.produce_invalid, front, rig.topics)
    crew.start("abandoned connections", kafka_load.abandon_connections, rig.listeners["view"])
    crew.start("searches", api_load.search, rig.api, rig.topics)
    crew.start("abandoned requests", api_load.abandon_requests, rig.api, rig.topics)
    crew.start("restarts", disturb, rig)


def watch(rig: Rig, crews: list[Crew], seconds: int) -> Samples:
    """Take a sample each second, until the time is over or something has gone wrong."""
    samples: Samples = {name: [] for name in rig.programs}
    began = time.monotonic()
    for second in range(1, seconds + 1):
        time.sleep(max(0, began + second - time.monotonic()))
        for name, running in rig.programs.items():
            if running.process.poll() is not None:
                raise ServeError(f"the {name} ended with status {running.process.returncode}")
            samples[name].append(usage(running.process.pid))
        if any(crew.faults for crew in crews):
            break
        if second % ROUND_SECONDS == 0:
            held = (f"{name} {its[-1]['memory'] / MIB:.1f} MiB" for name, its in samples.items())
            print(f"Minute {second // ROUND_SECONDS}: {', '.join(held)}", file=sys.stderr)
    return samples


def catch_up(readers: Crew, tails: list[Tail]) -> None:
    """Wait for what the readers are owed, and then a little for what they are not."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    for tail in tails:
        owed = len(tail.topic.kept(tail.wanted))
        while len(tail.seen) < owed and not readers.faults and time.monotonic() < deadline:
            time.sleep(0.2)
    time.sleep(2)


def closing_faults(rig: Rig, counts: Counter[str]) -> list[str]:
    """Stop both programs, and look at what they have left."""
    faults = [f"it never came to this: {what}" for what in REQUIRED if not counts[what]]
    for name, running in rig.programs.items():
        running.process.terminate()
        if status := running.process.wait(PATIENCE_SECONDS):
            faults.append(f"the {name} stopped with status {status}")
        log = running.log.read_text()
        said = (word for word in (SECRET, "Sanitizer", "kept the old") if word in log)
        faults += [f"the {name} logged {word!r}" for word in said]

    entries = [json.loads(line) for line in rig.command("audit").splitlines()]
    started = {entry["id"]: entry["action"] for entry in entries if entry["outcome"] == "started"}
    if sum(action != "upload" for action in started.values()) < counts["Reads served"]:
        faults.append("the audit trail lacks reads that were served")
    if unended := started.keys() - {entry.get("began") for entry in entries}:
        faults.append(f"{len(unended)} audit entries have no end, from id {min(unended)}")
    return faults


def report_usage(rig: Rig, samples: Samples) -> list[str]:
    faults = []
    print("| Held by | Second third | Last third | Peak |\n|---|---|---|---|")
    for program, its in samples.items():
        trends = {name: Trend.of([sample[name] for sample in its]) for name in its[0]}
        faults += [f"the {program}'s {fault}" for fault in growth_faults(trends)]
        for name, trend in trends.items():
            if not trend.peak:
                continue
            levels = (trend.middle, trend.last, trend.peak)
            cells = (f"{n / MIB:.1f} MiB" if name == "memory" else f"{n}" for n in levels)
            print(f"| The {program}: {name} | {' | '.join(cells)} |")
    pids = {name: running.process.pid for name, running in rig.programs.items()}
    spent = (f"{name} {cpu_seconds(pid):.0f} s" for name, pid in pids.items())
    print(f"\nCPU time: {', '.join(spent)}, clients {time.process_time():.0f} s\n")
    return faults


def soak(minutes: int, folder: Path, started: ExitStack) -> list[str]:
    binary = Path(os.environ.get("SLUICE_BINARY") or ROOT / "build/bin/sluice").resolve()
    rig = Rig(binary, folder, started)
    readers, load = Crew(), Crew()
    tails = start_readers(readers, rig)
    start_load(load, rig)
    try:
        samples = watch(rig, [readers, load], minutes * ROUND_SECONDS)
        load.stop()
        catch_up(readers, tails)
    finally:
        load.stop()
        readers.stop()
    if faults := load.faults + readers.faults:
        return faults

    counts = load.counts + readers.counts
    counts["Records that consumers and followers checked"] = sum(len(tail.seen) for tail in tails)
    print("\n| What | Count |\n|---|---|")
    print("".join(f"| {what} | {count:,} |\n" for what, count in sorted(counts.items())))
    faults = [fault for tail in tails for fault in tail.faults()]
    return faults + report_usage(rig, samples) + closing_faults(rig, counts)


def main() -> int:
    parser = argparse.ArgumentParser(prog="./dev soak", description=__doc__)
    parser.add_argument("--minutes", type=int, default=12, help="of load; a third is the warm-up")
    minutes = parser.parse_args().minutes
    if minutes < 3:
        parser.error("--minutes must be at least 3")
    for each in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(each, signal.default_int_handler)
    folder = Path(tempfile.mkdtemp(prefix="soak-", dir=ROOT / ".dev"))
    print(f"The logs are in {folder}, which is kept unless the soak passes", file=sys.stderr)
    try:
        with ExitStack() as started:
            faults = soak(minutes, folder, started)
    except (KafkaError, ServeError, OSError) as error:
        faults = [str(error)]
    except KeyboardInterrupt:
        return 130
    if faults:
        print("".join(f"FAILED: {fault}\n" for fault in faults), end="")
        return 1
    shutil.rmtree(folder)
    print("Passed")
    return 0


if __name__ == "__main__":
    sys.exit(main())
