"""Topics with many times the generated orders, in which every copy has ids of its own."""

import json
import subprocess
from dataclasses import dataclass
from itertools import islice

from loading import check_loaded, prepare_topic
from localkafka import Cluster
from order_formats import AVRO, Document
from workload import ZSTD, Orders, Topic, digest

# These stand for the number of the copy, in each order id and each trace id.
IN_ORDER_ID, IN_TRACE_ID = "ord-@@", "@#"
# No value holds this.
BETWEEN = b"\n<>\n"


@dataclass(frozen=True)
class ManyOrders:
    topic: Topic
    log_bytes: int
    # Of one order near the end.
    order_id: str
    trace_id: str


def with_places(line: bytes) -> Document:
    order: Document = json.loads(line)
    order["orderId"] = IN_ORDER_ID + order["orderId"][len(IN_ORDER_ID) :]
    order["traceId"] = IN_TRACE_ID + order["traceId"][len(IN_TRACE_ID) :]
    return order


def as_copy(data: bytes, number: int) -> bytes:
    data = data.replace(IN_ORDER_ID.encode(), b"ord-%02d" % number)
    # In JSON a quote comes before the trace id, and in Avro its length.
    for before in (b'"', b"\x20"):
        data = data.replace(before + IN_TRACE_ID.encode(), before + b"%02x" % number)
    return data


def encoded(order: Document, schema_id: int | None) -> bytes:
    if schema_id is not None:
        return AVRO.value(schema_id, order)
    return json.dumps(order, ensure_ascii=False, separators=(",", ":")).encode()


def load(
    orders: Orders,
    cluster: Cluster,
    copies: int,
    *,
    partitions: int = ZSTD.partitions,
    avro: tuple[str, int] | None = None,
) -> ManyOrders:
    """As JSON, or with `avro` by that registry and schema id. kcat loads them, as it is quick."""
    registry, schema_id = avro or (None, None)
    form = f"avro-{digest(AVRO.schema.encode())}-{schema_id}" if avro else "json"
    name = f"{orders.file.stem}-{copies}-copies-{form}-{partitions}-{orders.batch_bytes}"
    address, count = cluster.address(), orders.records * copies
    if prepare_topic(address, name, count=count, partitions=partitions):
        lines, pieces = orders.lines(), []
        while some := list(islice(lines, 10_000)):
            pieces.append(b"".join(encoded(with_places(one), schema_id) + BETWEEN for one in some))
        kcat = ["kcat", "-P", "-b", address, "-t", name, "-D", BETWEEN.decode(), "-z", ZSTD.codec]
        for setting in (
            "enable.idempotence=true",
            "linger.ms=500",
            "sticky.partitioning.linger.ms=0",
            f"batch.size={orders.batch_bytes}",
        ):
            kcat += ["-X", setting]
        with subprocess.Popen(kcat, stdin=subprocess.PIPE) as producer:
            assert producer.stdin
            producer.stdin.writelines(as_copy(p, n) for n in range(copies) for p in pieces)
        check_loaded(address, name, count=count, partitions=partitions)

    segments = cluster.nodes[1].data.glob(f"{name}-[0-9]*/*.log")
    wanted = with_places(next(islice(orders.lines(), orders.records * 2 // 3, None)))
    wanted = json.loads(as_copy(encoded(wanted, None), copies - 1))
    return ManyOrders(
        Topic(address, name, count, {}, registry),
        sum(segment.stat().st_size for segment in segments),
        wanted["orderId"],
        wanted["traceId"],
    )
