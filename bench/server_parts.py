"""The part that goes through `sluice serve`: what it adds to a search, and how it bears a crowd."""

import http.client
import json
import math
import statistics
import time
from collections import defaultdict
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import ExitStack, closing

import baseline
import contenders
import measure
from measure import BenchError, Cost
from racing import checked, floor_cost, show
from serving import BUDGET_MIB, MASKED_FIELD, Server, serving
from tables import table, verdict
from workload import RETRIED, Topic

LOCAL, SERVED, MASKED = "local", "through the server", f"with a mask on `{MASKED_FIELD}`"
# At most this many times the local wall time.
TARGETS = {SERVED: 1.25, MASKED: 3}
# At most this many times the wall time through the server with no mask.
MASK_TARGET = 1.4

READS = 50
FOLLOWERS = 20
READS_PER_USER = 10
HEALTH_INTERVAL = 0.02


def overhead(topic: Topic, runs: int) -> None:
    print("## Through the server\n")
    floor_cost(topic, 1)
    matches = topic.matches[RETRIED.name]
    costs: dict[str, list[Cost]] = defaultdict(list)
    server_cpu: dict[str, list[float]] = defaultdict(list)
    with ExitStack() as servers:
        server = servers.enter_context(serving(topic))
        local = contenders.pipeline("sluice", RETRIED, topic)
        remote = server.read(RETRIED, "--output", "value")
        ways = {
            LOCAL: (server, local, ""),
            SERVED: (server, remote, server.add_user("open")),
            MASKED: (server, remote, server.add_user("masked", masked=True)),
        }
        print("```sh")
        show(local)
        show(remote)
        print("```")
        check_mask(server, ways[MASKED][2])
        for _ in range(runs):
            for way, (its_server, command, token) in ways.items():
                before = its_server.cpu_seconds()
                costs[way].append(checked(command, matches, env={"SLUICE_TOKEN": token}))
                server_cpu[way].append(its_server.cpu_seconds() - before)
        others = {path: servers.enter_context(serving(topic, path)) for path in baseline.BINARIES}
        for way in (SERVED, MASKED):
            theirs = {path: reader(other, way == MASKED) for path, other in others.items()}
            baseline.compare(way, reader(server, way == MASKED), theirs)

    rows = []
    for way in ways:
        cost = measure.median(costs[way])
        ratio = cost.wall / measure.median(costs[LOCAL]).wall
        target = TARGETS.get(way)
        seconds = (cost.wall, cost.cpu, statistics.median(server_cpu[way]))
        judged = f"{ratio:.2f} (target {target}: {verdict(ratio <= target)})" if target else ""
        rows.append([way, f"{matches:,}", *(f"{each:.2f}" for each in seconds), judged])
    table(["Read", "Matches", "Wall, s", "CLI's CPU, s", "Server's CPU, s", "Wall / local"], rows)
    ratio = measure.median(costs[MASKED]).wall / measure.median(costs[SERVED]).wall
    print(f"Masked / plain: {ratio:.2f} (target {MASK_TARGET}: {verdict(ratio <= MASK_TARGET)})\n")


def reader(server: Server, masked: bool) -> Callable[[], float]:
    """Adds a user, and gives a function that runs that user's search."""
    token = server.add_user("timed-masked" if masked else "timed", masked=masked)
    command, matches = server.read(RETRIED, "--output", "value"), server.topic.matches[RETRIED.name]
    return lambda: checked(command, matches, env={"SLUICE_TOKEN": token}).wall


def check_mask(server: Server, token: str) -> None:
    command = server.read(RETRIED, "--output", "value", "--limit", "1")
    _, output = measure.run(command, env={"SLUICE_TOKEN": token})
    if json.loads(output)["customer"]["email"] != "***":
        raise BenchError("the mask hides nothing")


def stall(server: Server, connection: http.client.HTTPConnection, token: str) -> None:
    """Follow the whole topic from its start, and take none of it."""
    body = json.dumps({"topics": [server.topic.name], "follow": True, "offset": 0})
    headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}
    connection.request("POST", "/api/v1/clusters/main/reads", body, headers)
    response = connection.getresponse()
    if response.status != http.HTTPStatus.OK:
        raise BenchError(f"a follower was refused: {response.read().decode()}")


def crowd(topic: Topic) -> None:
    print(f"## {READS} reads at once, beside {FOLLOWERS} stalled followers\n")
    matches = topic.matches[RETRIED.name]
    with serving(topic) as server, ExitStack() as followers, ThreadPoolExecutor(READS) as pool:
        users = math.ceil((READS + FOLLOWERS) / READS_PER_USER)
        tokens = [server.add_user(f"user{number}") for number in range(users)] * READS_PER_USER
        for _ in range(FOLLOWERS):
            stall(server, followers.enter_context(closing(server.connect())), tokens.pop())

        # Only counted, as fifty files of matches would time the disk.
        command = [*server.read(RETRIED, "--output", "value"), ["wc", "-l"]]
        print("```sh")
        show(command)
        print("```")
        started = time.perf_counter()
        reads = [
            pool.submit(checked, command, matches, prints_count=True, env={"SLUICE_TOKEN": token})
            for token in tokens[:READS]
        ]
        health = [server.health_seconds()]
        while wait(reads, HEALTH_INTERVAL).not_done:
            health.append(server.health_seconds())
        wall, peak = time.perf_counter() - started, server.peak_mib()
        right = [read.result() for read in reads]

    health.sort()
    latencies = (health[math.ceil(share * len(health)) - 1] for share in (0.5, 0.99, 1))
    heading = ["Right counts", "Wall, s", "Server's peak, MiB", "`/healthz` calls"]
    row = [
        f"{len(right)} of {READS}",
        f"{wall:.1f}",
        f"{peak:.0f} (budget {BUDGET_MIB}: {verdict(peak <= BUDGET_MIB)})",
        f"{len(health):,}",
        *(f"{seconds * 1000:.1f}" for seconds in latencies),
    ]
    table([*heading, "p50, ms", "p99, ms", "Max, ms"], [row])
