"""The proxy's part: the same load straight to a broker, through HAProxy and through Sluice."""

import math
import random
import resource
import statistics
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from confluent_kafka import TopicCollection
from confluent_kafka.admin import AdminClient

import baseline
import measure
import proxy_routes
from contenders import SLUICE as THIS_BUILD
from loading import Message, client_settings, load_topic
from localkafka import Cluster
from measure import BenchError
from proxy_load import Link, Log, records_in
from proxy_routes import Middle
from tables import table, verdict
from workload import FOLDER

DIRECT, HAPROXY, SLUICE = "Direct", "HAProxy", "Sluice"
PRODUCE, CONSUME = "Produce", "Consume"
RECORD_BYTES = 500
CONNECTIONS = 4
RECORDS_PER_ROUND_TRIP = 400
IDLE_CONNECTIONS = 1000
BATCHES_PER_TURN = 8
ROUND_TRIPS_PER_TURN = 500
CPU_TARGET = 1.25  # At most this many times HAProxy's.
IDLE_TARGET_MIB = 64


@dataclass(frozen=True)
class Pass:
    megabytes_per_second: float
    cpu_per_gigabyte: float


class Bench:
    def __init__(self, broker: str, middles: dict[str, Middle]) -> None:
        self.middles = middles
        self.routes = {DIRECT: broker} | {name: each.address for name, each in middles.items()}
        self._broker = broker
        self._topics = 0

    def logs(self, partitions: int, records: int = 0) -> list[Log]:
        """A new topic. Its records are in one batch that can be produced again and again."""
        self._topics += 1
        name = f"load-{self._topics:03}"
        values = (Message(random.Random(n).randbytes(RECORD_BYTES)) for n in range(records))
        room = (records + 1) * 2 * RECORD_BYTES + 1000
        plain = {"enable.idempotence": False, "batch.size": room, "message.max.bytes": room}
        load_topic(self._broker, name, values, count=records, partitions=partitions, settings=plain)
        admin = AdminClient({**client_settings(self._broker)})
        topic_id = admin.describe_topics(TopicCollection([name]))[name].result().topic_id
        halves = topic_id.get_most_significant_bits(), topic_id.get_least_significant_bits()
        raw_id = b"".join(half.to_bytes(8, signed=True) for half in halves)
        return [Log(name, raw_id, partition) for partition in range(partitions)]

    def batch(self, records: int) -> bytes:
        (log,) = self.logs(1, records)
        with closing(Link(self._broker)) as link:
            return link.first_batch(log)

    @contextmanager
    def links(self, route: str, count: int) -> Iterator[list[Link]]:
        """Afterwards the proxy has to have counted exactly the bytes that these moved."""
        middle = self.middles.get(route)
        before = middle.traffic() if middle else (0, 0)
        with ExitStack() as stack:
            links = []
            for _ in range(count):
                links.append(stack.enter_context(closing(Link(self.routes[route]))))
                links[-1].greet()
            yield links
        moved = sum(link.sent for link in links), sum(link.received for link in links)
        expected = before[0] + moved[0], before[1] + moved[1]
        if middle:
            proxy_routes.eventually(
                lambda: middle.traffic() == expected,
                lambda: f"{route} counted {middle.traffic()} bytes and not {expected}",
            )

    def timed(self, route: str, logs: list[Log], work: Callable[[Link, Log], None]) -> Pass:
        """Each partition has a connection and a thread."""

        def cpu() -> float:
            return measure.cpu_seconds(self.middles[route].pid) if route in self.middles else 0

        with self.links(route, len(logs)) as links, ThreadPoolExecutor(len(logs)) as threads:
            cpu_before, started = cpu(), time.perf_counter()
            list(threads.map(work, links, logs))
            wall, used = time.perf_counter() - started, cpu() - cpu_before
        moved = sum(link.sent + link.received for link in links)
        return Pass(moved / 1e6 / wall, used / (moved / 1e9))


def produce_and_consume(bench: Bench, route: str, batch: bytes, times: int) -> dict[str, Pass]:
    def produce(link: Link, log: Log) -> None:
        if link.produce(log, batch, times) != (times - 1) * records_in(batch):
            raise BenchError(f"{route} produced the wrong number of records")

    logs = bench.logs(CONNECTIONS)
    return {
        PRODUCE: bench.timed(route, logs, produce),
        CONSUME: bench.timed(route, logs, lambda link, log: link.consume(log, batch, times)),
    }


def throughput(bench: Bench, records: int, batch_bytes: int, runs: int) -> None:
    batch = bench.batch(max(1, batch_bytes // RECORD_BYTES))
    times = math.ceil(records / CONNECTIONS / records_in(batch))
    print(
        f"Each pass moves {CONNECTIONS * times * records_in(batch):,} records,"
        f" in batches of {len(batch):,} bytes, over {CONNECTIONS} connections."
    )
    for route in bench.routes:
        produce_and_consume(bench, route, batch, math.ceil(times / 4))
    passes: dict[tuple[str, str], list[Pass]] = defaultdict(list)
    for _ in range(runs):
        for route in bench.routes:
            for load, cost in produce_and_consume(bench, route, batch, times).items():
                passes[load, route].append(cost)

    cpu = {key: statistics.median(p.cpu_per_gigabyte for p in each) for key, each in passes.items()}
    rows = []
    for load, route in sorted(passes, key=lambda key: key[0], reverse=True):
        speed = statistics.median(each.megabytes_per_second for each in passes[load, route])
        ratio = cpu[load, route] / cpu[load, HAPROXY]
        spent = ["", ""] if route == DIRECT else [f"{cpu[load, route]:.2f}", f"{ratio:.2f}"]
        target = verdict(ratio <= CPU_TARGET) if route == SLUICE else ""
        rows.append([load, route, f"{speed:,.0f}", *spent, target])
    table(["Load", "Route", "MB/s", "CPU, s per GB", "Times HAProxy's", f"{CPU_TARGET}"], rows)


def round_trips(bench: Bench, log: Log, batch: bytes, count: int) -> dict[str, list[float]]:
    """Each route's percentiles in microseconds. The routes take turns, request by request."""
    times: dict[str, list[float]] = defaultdict(list)
    with ExitStack() as stack:
        links = {route: stack.enter_context(bench.links(route, 1))[0] for route in bench.routes}
        turns, order = list(links), random.Random(0)
        for _ in range(count):
            # Otherwise one route would always find the broker as another has left it.
            order.shuffle(turns)
            for route in turns:
                started = time.perf_counter()
                links[route].produce(log, batch, 1)
                times[route].append((time.perf_counter() - started) * 1e6)
    return {route: statistics.quantiles(each, n=100) for route, each in times.items()}


def latency(bench: Bench, count: int, runs: int) -> None:
    batch, (log,) = bench.batch(1), bench.logs(1)
    # The first round warms the broker.
    rounds = [round_trips(bench, log, batch, count) for _ in range(runs + 1)][1:]
    rows = []
    for route in bench.routes:
        own = [statistics.median(each[route][p - 1] for each in rounds) for p in (50, 99)]
        added = [
            statistics.median(each[route][p - 1] - each[DIRECT][p - 1] for each in rounds)
            for p in (50, 99)
        ]
        cells = [f"{value:,.0f}" for value in (own if route == DIRECT else own + added)]
        rows.append([route, *cells, *[""] * (4 - len(cells))])
    heading = [f"{count:,} round trips", "p50, µs", "p99, µs", "Added p50, µs", "Added p99, µs"]
    table(heading, rows)


def memory(bench: Bench) -> None:
    rows = []
    for route, middle in bench.middles.items():
        peak = measure.memory_mib(middle.pid, "VmHWM")
        with bench.links(route, IDLE_CONNECTIONS):
            idle = measure.memory_mib(middle.pid, "VmRSS")
        target = verdict(idle < IDLE_TARGET_MIB) if route == SLUICE else ""
        rows.append([route, f"{peak:.0f}", f"{idle:.0f}", target])
    idle_heading = f"With {IDLE_CONNECTIONS:,} idle connections, MiB"
    table(["Proxy", "Peak under load, MiB", idle_heading, f"{IDLE_TARGET_MIB} MiB"], rows)


def beside_baseline(bench: Bench, other: str, batch_bytes: int) -> None:
    batch, one_record = bench.batch(max(1, batch_bytes // RECORD_BYTES)), bench.batch(1)
    logs, (small_log,) = bench.logs(CONNECTIONS), bench.logs(1)

    def produce(route: str) -> float:
        def work(link: Link, log: Log) -> None:
            link.produce(log, batch, BATCHES_PER_TURN)

        return bench.timed(route, logs, work).cpu_per_gigabyte

    def consume(route: str) -> float:
        def work(link: Link, log: Log) -> None:
            link.consume(log, batch, BATCHES_PER_TURN * baseline.FEWEST_TURNS)

        return bench.timed(route, logs, work).cpu_per_gigabyte

    def round_trip(route: str) -> float:
        with bench.links(route, 1) as (link,):
            started = time.perf_counter()
            link.produce(small_log, one_record, ROUND_TRIPS_PER_TURN)
            return time.perf_counter() - started

    for name, cost in (
        ("CPU to produce", produce),
        ("CPU to consume", consume),
        ("round trips", round_trip),
    ):
        baseline.compare(
            f"The proxy's {name}", partial(cost, SLUICE), {other: partial(cost, other)}
        )


def run(records: int, batch_bytes: int, runs: int) -> None:
    """It has a broker of its own, so that all that it writes goes when it ends."""
    print(f"## The proxy, beside HAProxy {proxy_routes.haproxy_version()}\n")
    _, most_files = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))
    FOLDER.mkdir(parents=True, exist_ok=True)
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(dir=FOLDER)))
        cluster = Cluster(folder / "kafka", jvm=["-Xmx1g"])
        cluster.start()
        stack.callback(cluster.kill)
        (node,), broker = cluster.nodes, cluster.address()
        middles = {
            HAPROXY: stack.enter_context(proxy_routes.haproxy(broker, folder)),
            SLUICE: stack.enter_context(proxy_routes.sluice(broker, node, folder)),
        }
        bench = Bench(broker, middles)
        latency(bench, max(100, records // RECORDS_PER_ROUND_TRIP), runs)
        throughput(bench, records, batch_bytes, runs)
        memory(bench)
        for binary in baseline.FIRST:
            # Both are new processes, as one that has been under load behaves differently.
            fresh = {}
            for number, (route, program) in enumerate({SLUICE: THIS_BUILD, binary: binary}.items()):
                (own := folder / f"beside-{number}").mkdir()
                fresh[route] = stack.enter_context(proxy_routes.sluice(broker, node, own, program))
            bench.middles |= fresh
            bench.routes |= {route: each.address for route, each in fresh.items()}
            beside_baseline(bench, binary, batch_bytes)
