"""The record policies' part: kcat reads the orders through a mask and a view, and writes them
through validation."""

import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from confluent_kafka.admin import AdminClient

import baseline
import contenders
import localsluice
import measure
from loading import client_settings, count_records, load_topic
from localkafka import ROOT
from localsluice import Running
from measure import BenchError
from proxy_load import Link
from racing import checked
from tables import table, verdict
from workload import FAILED, FOLDER, ZSTD, Orders, Topic

MASK, VIEW, VALIDATE = "mask", "view", "validate"
# The topic that the producer writes to.
SINK = "validated-orders"
MASK_TARGET = 1.5  # At most this many times the floor's CPU.
# Several, so that some share an I/O thread with the load.
PROBES = 4
PROBE_PAUSE_SECONDS = 0.002
# A load that ends sooner is repeated, or there would be too few round trips for a p99.
PROBE_SECONDS = 5


@dataclass(frozen=True)
class Pass:
    wall: float
    cpu: float  # The proxy's alone.


def start_proxy(
    policy: str, topic: Topic, stack: ExitStack, binary: str = contenders.SLUICE
) -> Running:
    settings: dict[str, dict[str, object]] = {
        MASK: {},
        VIEW: {"topics": [topic.name], "where": ["$.status = FAILED"]},
        VALIDATE: {"topics": [SINK], "value": "json"},
    }
    filters = [{"type": policy, **settings[policy]}]
    listener = {
        "name": policy,
        "listen": "127.0.0.1:0",
        "filters": filters,
        "masks": policy == MASK,
    }
    file = {
        "clusters": {"main": {"bootstrap": topic.address}},
        "masks": [{"name": "emails", "topics": [topic.name], "value": ["$.customer.email"]}],
        "proxy": {"listeners": [listener]},
    }
    folder = Path(stack.enter_context(tempfile.TemporaryDirectory(dir=FOLDER)))
    return stack.enter_context(localsluice.proxy(ROOT / binary, folder, file))


def consumer(topic: Topic, address: str) -> list[str]:
    """With the settings that suit a direct read best."""
    tuned = contenders.tuned_kcat(topic.address, topic.name)
    return [address if word == topic.address else word for word in tuned]


def consume(topic: Topic, address: str, expected: int) -> float:
    """Returns the wall time. Printing the values would slow the direct read most."""
    return checked([[*consumer(topic, address), "-f", r"\n"]], expected).wall


def produce(orders: Orders, topic: Topic, address: str) -> float:
    """Returns the wall time."""
    admin = AdminClient({**client_settings(topic.address)})
    before = count_records(admin, SINK, ZSTD.partitions)
    batching = ["-X", f"batch.size={orders.batch_bytes}", "-X", "linger.ms=100"]
    command = ["kcat", "-P", "-b", address, "-t", SINK, "-z", ZSTD.codec, *batching]
    cost, _ = measure.run([[*command, "-l", str(orders.file)]])
    if (written := count_records(admin, SINK, ZSTD.partitions) - before) != topic.records:
        raise BenchError(f"{SINK} got {written:,} records and not {topic.records:,}")
    return cost.wall


def check_values(topic: Topic, proxy: Running, text: str, expected: int) -> None:
    checked([consumer(topic, proxy.url), ["grep", "-cF", text]], expected, prints_count=True)


def check_refusal(proxy: Running) -> None:
    command = ["kcat", "-P", "-b", proxy.url, "-t", SINK]
    done = subprocess.run(command, input="{\n", capture_output=True, text=True, check=False)
    if "failed to validate record" not in done.stderr:
        raise BenchError(f"a value that is not JSON was not refused\n{done.stderr}")


def floor(topic: Topic) -> tuple[float, int]:
    """Its CPU seconds, and the topic's decompressed bytes."""
    _, output = measure.run([["build/bin/sluice_mask_floor", topic.address, topic.name]])
    records, size, cpu = output.split()
    if int(records) != topic.records:
        raise BenchError(f"the floor read {int(records):,} records and not {topic.records:,}")
    return float(cpu), int(size)


def timed(proxy: Running, load: Callable[[], float]) -> Pass:
    before = measure.cpu_seconds(proxy.process.pid)
    wall = load()
    return Pass(wall, measure.cpu_seconds(proxy.process.pid) - before)


def load_of(policy: str, orders: Orders, topic: Topic, proxy: Running) -> Callable[[], float]:
    if policy == VALIDATE:
        return partial(produce, orders, topic, proxy.url)
    expected = topic.matches[FAILED.name] if policy == VIEW else topic.records
    return partial(consume, topic, proxy.url, expected)


def cpu_under_load(policy: str, orders: Orders, topic: Topic, proxy: Running) -> float:
    return timed(proxy, load_of(policy, orders, topic, proxy)).cpu


def costs(
    topic: Topic, proxies: dict[str, Running], loads: dict[str, Callable[[], float]], runs: int
) -> None:
    floors, directs, rounds = [], [], []
    for _ in range(runs):
        floors.append(floor(topic))
        directs.append(consume(topic, topic.address, topic.records))
        rounds.append({policy: timed(proxies[policy], load) for policy, load in loads.items()})
    least, megabytes = statistics.median(cpu for cpu, _ in floors), floors[0][1] / 1e6
    direct = statistics.median(directs)
    wall = {policy: statistics.median(each[policy].wall for each in rounds) for policy in loads}
    cpu = {policy: statistics.median(each[policy].cpu for each in rounds) for policy in loads}

    print(f"The records take {megabytes:,.0f} MB when decompressed.")
    rows = [
        ["Direct read", f"{direct:.2f}", "", ""],
        ["Floor of a mask", "", f"{least:.2f}", f"{megabytes / least:,.0f}"],
        *([p, f"{wall[p]:.2f}", f"{cpu[p]:.2f}", f"{megabytes / cpu[p]:,.0f}"] for p in loads),
    ]
    table(["Route", "Wall, s", "CPU, s", "MB/s per core"], rows)
    mask, view = cpu[MASK] / least, wall[VIEW] / direct
    targets = [
        ["Mask's CPU / floor's", f"{mask:.2f}", f"{MASK_TARGET}: {verdict(mask <= MASK_TARGET)}"],
        ["View's wall time / direct read's", f"{view:.2f}", f"Under 1: {verdict(view < 1)}"],
    ]
    table(["Ratio", "Measured", "Target"], targets)


def repeat(load: Callable[[], object]) -> None:
    end = time.monotonic() + PROBE_SECONDS
    while time.monotonic() < end:
        load()


def round_trips(load: Callable[[], object], addresses: list[str]) -> list[list[float]]:
    """Of ApiVersions to each address during the load, in milliseconds."""
    times: dict[str, list[float]] = {address: [] for address in addresses}
    with ExitStack() as stack:
        links = [(each, stack.enter_context(closing(Link(each)))) for each in addresses * PROBES]
        for _, link in links:
            link.greet()
        loading = stack.enter_context(ThreadPoolExecutor(1)).submit(repeat, load)
        while not loading.done():
            for address, link in links:
                time.sleep(PROBE_PAUSE_SECONDS)
                started = time.perf_counter()
                link.greet()
                times[address].append((time.perf_counter() - started) * 1e3)
        loading.result()
    return list(times.values())


def p99(times: list[float]) -> float:
    return statistics.quantiles(times, n=100, method="inclusive")[98]


def latency(
    broker: str, proxies: dict[str, Running], loads: dict[str, Callable[[], float]]
) -> None:
    """It has passes of its own, so that the probes add nothing to the proxy's CPU time."""
    rows = []
    for policy, load in loads.items():
        routes = [proxies[policy].url, broker]
        idle, _ = round_trips(partial(time.sleep, PROBE_SECONDS), routes)
        busy, direct = round_trips(load, routes)
        # A stall delays only the one request that is out, so the p99 alone could hide it.
        figures = (p99(idle), p99(busy), max(busy), p99(direct), max(direct))
        rows.append([policy, f"{len(busy):,}", *(f"{each:.2f}" for each in figures)])
    print("Another connection's round trips, in ms:")
    heads = ["Idle p99", "p99 meanwhile", "Longest", "Direct p99 meanwhile", "Direct longest"]
    table(["Policy", "Round trips", *heads], rows)


def run(orders: Orders, broker: str, runs: int) -> None:
    topic = orders.topic(broker, ZSTD)
    failed = topic.matches[FAILED.name]
    print("## Record policies\n")
    load_topic(broker, SINK, [], count=0, partitions=ZSTD.partitions, settings={})
    admin = AdminClient({**client_settings(broker)})
    with ExitStack() as stack:
        stack.callback(lambda: admin.delete_topics([SINK])[SINK].result())
        proxies = {policy: start_proxy(policy, topic, stack) for policy in (MASK, VIEW, VALIDATE)}
        loads = {policy: load_of(policy, orders, topic, proxies[policy]) for policy in proxies}
        # These also warm the broker and the page cache.
        check_values(topic, proxies[MASK], '"email":"***"', topic.records)
        check_values(topic, proxies[VIEW], '"status":"FAILED"', failed)
        check_refusal(proxies[VALIDATE])
        costs(topic, proxies, loads, runs)
        latency(broker, proxies, loads)
        for policy, proxy in proxies.items():
            others = {each: start_proxy(policy, topic, stack, each) for each in baseline.FIRST}
            cpu = partial(cpu_under_load, policy, orders, topic)
            theirs: dict[str, Callable[[], float]] = {
                binary: partial(cpu, other) for binary, other in others.items()
            }
            baseline.compare(f"The proxy's CPU with `{policy}`", partial(cpu, proxy), theirs)
