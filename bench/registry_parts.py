"""The parts that search the orders in a Schema Registry's formats."""

import os
from dataclasses import dataclass, replace
from urllib.parse import urlsplit

import contenders
from delay_line import WINDOW_BYTES, Address, delay_line
from localkafka import PASSWORD, RELAY, ROOT, USER, Cluster, Listener
from measure import Pipeline
from order_formats import AVRO, Format
from racing import floor_cost, race, show
from tables import COST_HEADING, cost_row, floor_row, table, verdict
from workload import FAILED, FOLDER, Topic

# How many times faster than each peer Sluice is to be.
TARGETS = {"python": 15, "java": 2}
ROUND_TRIP_SECONDS = 0.08


@dataclass(frozen=True)
class Question:
    """One set of records, and each way to ask for it."""

    matches: int
    searches: dict[str, list[str]]  # Sluice's flags, by the name of the search.
    peers: dict[str, Pipeline]


def compare(
    topic: Topic, question: Question, tools: list[str], runs: int, *, has_targets: bool = True
) -> None:
    ours = {
        (search, tool): contenders.sluice(tool, flags, topic)
        for search, flags in question.searches.items()
        for tool in tools
        if tool in contenders.SLUICE_TOOLS
    }
    theirs = {("", peer): command for peer, command in question.peers.items()}
    print("```sh")
    show(contenders.floor(topic))
    floor = floor_cost(topic, runs)
    costs = race(ours | theirs, question.matches, runs)
    print("```")

    rows = [cost_row(*names, question.matches, cost, floor) for names, cost in costs.items()]
    table(COST_HEADING, [floor_row(floor), *rows])

    def ratios(search: str, peer: str) -> list[str]:
        sluice, other, target = costs[search, "sluice"], costs["", peer], TARGETS[peer]
        speed = other.wall / sluice.wall
        mark = f" (target {target}: {verdict(speed >= target)})" if has_targets else ""
        return [search, peer, f"{speed:.1f}{mark}", f"{sluice.cpu / other.cpu:.0%}"]

    if "sluice" in tools and question.peers:
        table(
            ["Search", "Peer", "Times faster", "Share of its CPU"],
            (ratios(search, peer) for search in question.searches for peer in question.peers),
        )


def find_failed_orders(topic: Topic, form: Format, tools: list[str], runs: int) -> None:
    print(f"## Registry {form.name.title()}\n")
    peers = {}
    if "python" in tools:
        peers["python"] = contenders.python_consumer(topic, form, "FAILED")
    if "java" in tools and form is AVRO:
        peers["java"] = contenders.java_consumer(topic, "status", "FAILED")
    searches = {"where": ["--where", "$.status = FAILED"]}
    compare(topic, Question(topic.matches[FAILED.name], searches, peers), tools, runs)


def find_one_order(topic: Topic, cluster: Cluster, tools: list[str], runs: int) -> None:
    """Over SASL_SSL, nearby and from afar. Every tool reads the whole topic."""
    order_id = f"ord-{topic.records * 2 // 3:09d}"
    searches = {
        "where": ["--where", f"$.orderId = {order_id}"],
        "contains": ["--contains", order_id],
    }

    def find(route: Topic, *, has_targets: bool) -> None:
        peers = {}
        if "java" in tools:
            peers["java"] = contenders.java_consumer(route, "orderId", order_id)
        compare(route, Question(1, searches, peers), tools, runs, has_targets=has_targets)

    print("## One order in the Avro topic, over SASL_SSL\n")
    near = replace(topic, address=cluster.address(Listener.SASL_SSL), properties=login(cluster))
    find(near, has_targets=True)

    print(
        f"## The same, with {ROUND_TRIP_SECONDS * 1000:.0f} ms more for each round trip\n\n"
        f"The broker and the registry are behind relays, with up to {WINDOW_BYTES >> 20} MiB in"
        " flight on a connection.\n"
    )
    broker, relay = cluster.address(Listener.RELAYED), cluster.address(RELAY)
    registry = urlsplit(str(topic.registry))
    with (
        delay_line(split(broker), ROUND_TRIP_SECONDS, port=split(relay)[1]),
        delay_line(split(registry.netloc), ROUND_TRIP_SECONDS) as (host, port),
    ):
        far_registry = registry._replace(netloc=f"{host}:{port}").geturl()
        find(replace(near, address=relay, registry=far_registry), has_targets=False)


def split(address: str) -> Address:
    host, _, port = address.rpartition(":")
    return host, int(port)


def login(cluster: Cluster) -> str:
    """Write the properties file that every tool connects with, and return its path."""
    assert cluster.pki
    module = "org.apache.kafka.common.security.plain.PlainLoginModule"
    file = FOLDER / "client.properties"
    file.write_text(
        "security.protocol=SASL_SSL\n"
        "ssl.truststore.type=PEM\n"
        f"ssl.truststore.location={os.path.relpath(cluster.pki.ca, ROOT)}\n"
        "sasl.mechanism=PLAIN\n"
        f'sasl.jaas.config={module} required username="{USER}" password="{PASSWORD}";\n'
    )
    return str(file.relative_to(ROOT))
