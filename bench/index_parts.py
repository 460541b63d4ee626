"""The part that finds one id among many orders, with the index and without."""

import json
import os
import shutil
import statistics
import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from urllib.parse import urlencode, urlsplit

import chromium
import contenders
import measure
from console_parts import time_first_rows
from delay_line import delay_line
from localkafka import RELAY, ROOT, Cluster, Listener
from localsluice import serve
from many_orders import ManyOrders
from measure import BenchError, Cost, Pipeline
from racing import checked, floor_cost, in_turns, show
from registry_parts import ROUND_TRIP_SECONDS, login, split
from tables import table, verdict
from workload import FOLDER, RETRIED, Topic

COPIES = 25
SPEED_TARGET, FETCHED_TARGET = 50, 0.01
SIZE_TARGETS = {"every field": 0.2, "one field": 0.03}
BUILD_TARGET, BUILD_MEMORY_MIB = 3, 256
CACHE = FOLDER / "cache"
ENV = {"XDG_CACHE_HOME": str(CACHE)}
# The server's data folder is the command's cache, so it takes the indexes that are there.
DATA_DIR = CACHE / "sluice"
ONE_FIELD = ["--field", "$.orderId"]


def judged(figure: str, target: str, met: bool) -> str:
    return f"{figure} (target {target}: {verdict(met)})"


def loopback_bytes() -> int:
    return int(Path("/sys/class/net/lo/statistics/rx_bytes").read_text())


def build(topic: Topic, flags: list[str]) -> Cost:
    shutil.rmtree(DATA_DIR / "index" / topic.name, ignore_errors=True)
    return measure.run([contenders.sluice_command(topic, "index", flags)], env=ENV)[0]


def time_builds(many: ManyOrders, runs: int) -> None:
    topic, sizes = many.topic, {}

    def build_and_weigh(name: str, flags: list[str]) -> Cost:
        cost = build(topic, flags)
        files = (DATA_DIR / "index" / topic.name).glob("*/*")
        sizes[name] = sum(file.stat().st_size for file in files)
        return cost

    scan = [contenders.sluice_command(topic, "read", [*RETRIED.flags, "--count"])]
    costs = in_turns(
        {
            "scan": lambda: measure.run(scan)[0],
            "one field": partial(build_and_weigh, "one field", ONE_FIELD),
            "every field": partial(build_and_weigh, "every field", []),
        },
        runs,
    )
    rows = [
        ["A `--where` count", f"{costs['scan'].wall:.2f}", "", f"{costs['scan'].memory:.0f}", ""]
    ]
    for name, target in SIZE_TARGETS.items():
        cost, share = costs[name], sizes[name] / many.log_bytes
        slower = cost.wall / costs["scan"].wall
        rows.append(
            [
                f"Index {name}",
                f"{cost.wall:.2f}",
                judged(f"{slower:.2f}", str(BUILD_TARGET), slower <= BUILD_TARGET),
                judged(f"{cost.memory:.0f}", str(BUILD_MEMORY_MIB), cost.memory < BUILD_MEMORY_MIB),
                judged(f"{share:.2%}", f"{target:.0%}", share <= target),
            ]
        )
    table(["Command", "Wall, s", "Wall / count", "Peak, MiB", "Size / log"], rows)


def conditions(many: ManyOrders) -> dict[str, str]:
    return {"order id": f"$.orderId = {many.order_id}", "trace id": f"$.traceId = {many.trace_id}"}


def speed_cells(scan: float, indexed: float, *, has_target: bool = True) -> list[str]:
    faster = f"{scan / indexed:.0f}"
    if has_target:
        faster = judged(faster, str(SPEED_TARGET), scan / indexed >= SPEED_TARGET)
    return [f"{scan:.2f}", f"{indexed:.3f}", faster]


def search_row(
    name: str, command: list[str], many: ManyOrders, runs: int, *, has_target: bool = True
) -> list[str]:
    fetched = []

    def indexed() -> Cost:
        before = loopback_bytes()
        cost = checked([command], 1, env=ENV)
        fetched.append((loopback_bytes() - before) / many.log_bytes)
        return cost

    scan: Pipeline = [[*command, "--no-index"]]
    show([command])
    costs = in_turns({"scan": partial(checked, scan, 1, env=ENV), "index": indexed}, runs)
    share = statistics.median(fetched)
    # Through a relay, every byte crosses the loopback twice.
    said = judged(f"{share:.2%}", f"{FETCHED_TARGET:.0%}", share < FETCHED_TARGET)
    cells = speed_cells(costs["scan"].wall, costs["index"].wall, has_target=has_target)
    return [name, *cells, said if has_target else ""]


def local_command(topic: Topic, flags: list[str]) -> list[str]:
    return contenders.sluice("sluice", flags, topic)[0]


def served_rows(many: ManyOrders, runs: int) -> list[list[str]]:
    topic = many.topic
    cluster = {"bootstrap": topic.address} | (
        {"registry": topic.registry} if topic.registry else {}
    )
    settings = {
        "clusters": {"main": cluster},
        "index": [{"topics": [topic.name]}],
        "server": {"listen": "127.0.0.1:0", "data_dir": str(DATA_DIR)},
    }
    rows = []
    with serve(ROOT / contenders.SLUICE, CACHE, settings) as server, chromium.launch() as browser:
        # It first reads the index through, to check it.
        time.sleep(2)
        for name, condition in conditions(many).items():
            read = [contenders.SLUICE, "read", topic.name, "--server", server.url]
            read += ["--where", condition, "--output", "value"]
            rows.append(search_row(f"{name}, through the server", read, many, runs))

            def click(no_index: bool, condition: str = condition) -> Callable[[], Cost]:
                search = json.dumps({"conditions": [condition], "noIndex": no_index})
                page = f"{server.url}/c/main/topics/{topic.name}#{urlencode({'search': search})}"
                return lambda: Cost(time_first_rows(browser, page) / 1000, 0, 0)

            costs = in_turns({"scan": click(True), "index": click(False)}, runs)
            cells = speed_cells(costs["scan"].wall, costs["index"].wall)
            rows.append([f"{name}, in the console", *cells, ""])
    return rows


def far_row(many: ManyOrders, cluster: Cluster) -> list[str]:
    """An index belongs to an address, so it is built through the relay while that is quick."""
    broker, relay = split(cluster.address(Listener.RELAYED)), cluster.address(RELAY)
    far = replace(many.topic, address=relay, properties=login(cluster))
    with delay_line(broker, 0, port=split(relay)[1]):
        build(far, ONE_FIELD)
    registry = urlsplit(str(far.registry))
    with (
        delay_line(broker, ROUND_TRIP_SECONDS, port=split(relay)[1]),
        delay_line(split(registry.netloc), ROUND_TRIP_SECONDS) as (host, port),
    ):
        far = replace(far, registry=registry._replace(netloc=f"{host}:{port}").geturl())
        command = local_command(far, ["--where", conditions(many)["order id"]])
        return search_row("order id, on the far link", command, many, 1, has_target=False)


def run(many: ManyOrders, cluster: Cluster, runs: int) -> None:
    topic = many.topic
    if many.log_bytes == 0:
        raise BenchError(f"the log of {topic.name} was not found")
    form = "Avro" if topic.registry else "JSON"
    print(
        f"## The index: {topic.records:,} orders as {form}, {many.log_bytes / 1e6:,.0f} MB of log"
    )
    floor_cost(topic, 1)
    try:
        time_builds(many, runs)
        os.sync()
        print("```sh")
        searches = {name: ["--where", each] for name, each in conditions(many).items()}
        searches["order id, `-w`"] = ["-w", many.order_id]
        rows = [
            search_row(name, local_command(topic, flags), many, runs)
            for name, flags in searches.items()
        ]
        rows += served_rows(many, runs)
        if topic.registry:
            rows.append(far_row(many, cluster))
        print("```")
        table(["Search", "Scan, s", "With the index, s", "Times faster", "Fetched / log"], rows)
    finally:
        shutil.rmtree(CACHE, ignore_errors=True)
