"""The parts that set the plain scan beside what bounds it: the floor, and a far link."""

from dataclasses import replace
from functools import partial

import baseline
import contenders
from delay_line import WINDOW_BYTES, delay_line
from localkafka import RELAY, Cluster, Listener
from many_orders import ManyOrders
from racing import checked, floor_cost, in_turns, show
from registry_parts import ROUND_TRIP_SECONDS, login, split
from tables import table, verdict
from workload import NEEDLE, RETRIED, UNIQUE_SCRIPT, Orders, Topic

# At most this many times the floor's wall time.
TARGETS = [(NEEDLE, 1.2), (RETRIED, 1.7), (UNIQUE_SCRIPT, 4)]
TURNS_PER_RUN = 5
FAR_COPIES, FAR_TARGET = 5, 2.5


def over_the_floor(orders: Orders, topic: Topic, runs: int) -> None:
    print("## Over the floor\n\n```sh")
    floor_cost(topic, 1)
    tools = {"floor": partial(checked, contenders.floor(topic), topic.records, prints_count=True)}
    for search, _ in TARGETS:
        command = contenders.pipeline("sluice", search, topic)
        show(command)
        tools[search.name] = partial(checked, command, orders.count(search))
    costs = in_turns(tools, runs * TURNS_PER_RUN)
    print("```")
    floor = costs["floor"]
    rows = [["floor", f"{floor.wall:.3f}", f"{floor.cpu:.2f}", ""]]
    for search, target in TARGETS:
        cost = costs[search.name]
        ratio = cost.wall / floor.wall
        judged = f"{ratio:.2f} (target {target}: {verdict(ratio <= target)})"
        rows.append([search.name, f"{cost.wall:.3f}", f"{cost.cpu:.2f}", judged])
    table(["Search", "Wall, s", "CPU, s", "Wall / floor"], rows)


def far_partition(many: ManyOrders, cluster: Cluster, runs: int) -> None:
    """One connection cannot beat a window in each round trip, so that time is the yardstick."""
    size = many.log_bytes
    print(f"## One partition of {size / 1e6:,.0f} MB on the far link\n\n```sh")
    floor_cost(many.topic, 1)
    broker, relay = split(cluster.address(Listener.RELAYED)), cluster.address(RELAY)
    far = replace(many.topic, address=relay, properties=login(cluster))
    _, *arguments = contenders.sluice("sluice", ["--contains", many.order_id], far)[0]
    show([[contenders.SLUICE, *arguments]])
    binaries = [contenders.SLUICE, *baseline.BINARIES]
    with delay_line(broker, ROUND_TRIP_SECONDS, port=split(relay)[1]):
        costs = in_turns(
            {each: partial(checked, [[each, *arguments]], 1) for each in binaries}, runs
        )
    print("```")
    ours = costs.pop(contenders.SLUICE)
    others = {"One connection, at best": size / WINDOW_BYTES * ROUND_TRIP_SECONDS}
    rows = [["Sluice", f"{ours.wall:.2f}", f"{ours.memory:.0f}", ""]]
    for name, wall in (others | {binary: cost.wall for binary, cost in costs.items()}).items():
        faster = wall / ours.wall
        judged = f"{faster:.1f} (target {FAR_TARGET}: {verdict(faster >= FAR_TARGET)})"
        rows.append([name, f"{wall:.2f}", "", judged])
    table(["Reader", "Wall, s", "Peak, MiB", "Sluice is faster by"], rows)
