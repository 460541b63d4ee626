"""The topics, schemas and files that the manual's examples take for granted."""

import json
import random
import shutil
import struct

import msgpack

from demo_records import REFUND, compact, dead_letters, past
from harness import manual
from harness.kafka import Record, Topic
from harness.registry import avro_record
from localkafka import USER
from order_formats import AVRO
from orders import order

STAMP = 1_760_000_000_119
NINE_O_CLOCK = 1_760_000_400_000  # 2025-10-09T09:00Z
DECIMAL = {"type": "bytes", "logicalType": "decimal", "precision": 9, "scale": 2}
PROTO = 'syntax = "proto3"; {}'
FILES = {
    "orders.txt": 'k1:{"n":1}\nk2:{"n":2}\n',
    "late.js": "return value.retries > 1",
    "password.txt": "example-password\n",
    "invoice.avsc": avro_record("Invoice", id="long", total=DECIMAL),
    "order.avsc": avro_record("Order", id="long"),
    "depot.proto": PROTO.format('import "size.proto"; message Pallet { Size size = 1; }'),
    "parcel.proto": PROTO.format('import "size.proto"; message Parcel { Size size = 1; }'),
    "protos/size.proto": PROTO.format("message Size { int32 width = 1; }"),
}
FILES["api/depot/parcel.proto"] = FILES["parcel.proto"]
FILES["vendor/size.proto"] = FILES["protos/size.proto"]


def sample_orders():
    """Among them is ord-000077310, with the coupon NEEDLE-7731."""
    rng = random.Random(1)
    return [order(number, rng) for number in range(76_500, 77_500)]


def payments():
    """One every ten seconds, of which each 250th failed."""
    for n in range(1, 1001):
        value = {
            "id": f"pay-{n:04d}",
            "amount": 5 + n * 37 % 400,
            "status": "PAID" if n % 250 else "FAILED",
            "customer": {"email": f"user{n}@example.com", "card": f"4{n:015d}"},
        }
        headers = [("trace-id", f"t-{n:03x}")]
        yield Record(compact(value), value["id"], 0, NINE_O_CLOCK + n * 10_000, headers)


def failed_charges():
    failures = [(20, "timeout"), ("12.5", "bad-amount"), (75, "timeout")]
    for n, (amount, error) in enumerate(failures, 1):
        value = compact({"id": f"ch-{n}", "amount": amount})
        yield Record(value, f"ch-{n}", 0, NINE_O_CLOCK + n * 1000, [("error", error)])


def register(registry):
    """Return the id of the orders' Avro schema."""
    registry.register("orders-value", avro_record("Order", orderId="string"))
    registry.register("depot.Order", FILES["order.avsc"])
    registry.register("refunds-value", REFUND.schema, "JSON")
    for subject in ("orders-value", "orders-avro-value"):
        schema_id = registry.register(subject, AVRO.schema)
    return schema_id


def topics(schema_id):
    """{name: records}. As in a topic with a history, `orders` has JSON, Avro and a tombstone."""
    orders = sample_orders()
    avro = [AVRO.value(schema_id, each) for each in orders]
    json_orders = [Record(compact(each), each["orderId"]) for each in orders]
    letters = [Record(m.value, m.key, headers=m.headers) for m in dead_letters(past(20))]
    return {
        "orders": [*json_orders, avro[77_310 - 76_500], Record(None, "k0")],
        "orders-avro": avro,
        "orders.dlq": letters,
        "orders.copy": [],
        "invoices": [],
        "refunds": [],
        "totals": [Record('{"n":9007199254740993}', "k1", 0, STAMP, [("hop", "a")])],
        "blobs": [Record(b"\xff\x00\xc3(", "k1", 0, STAMP, [("hop", "a"), ("hop", None)])],
        "readings": [Record(struct.pack(">d", 21.5), struct.pack(">q", 7))],
        "carts": [msgpack.packb({"qty": 3})],
        "parcels": [b"\x0a\x02\x08\x07"],
        "probes": [b"\x08\x96\x01\x12\x07testing\x1a\x02\x08\x01\x21" + struct.pack("<d", 1.5)],
        # The guides show exact counts, so no two pages write to one of these.
        "payments": list(payments()),
        "charges.dlq": list(failed_charges()),
        "charges": [],
        "signups": [],
        "greetings": [],
    }


def create_topics(kafka, schema_id):
    """The names are fixed, so what an interrupted run left is deleted first."""
    made, left = [], kafka.topic_names()
    for name, records in topics(schema_id).items():
        if name in left:
            Topic(kafka, name).delete()
        # The guide to dead letters replays records that are past a week's retention.
        config = {"retention.ms": "604800000" if name == "charges" else "-1"}
        made.append(kafka.topic(*records, name=name, config=config))
    made[0].commit("billing", {0: 10})
    return made


def write_files(folder, pki):
    """They have the manual's addresses in them, which a Shell maps."""
    cell = json.dumps(sample_orders()[0]).replace('"', '""')
    login = f"security.protocol=SASL_SSL\nsasl.mechanism=PLAIN\nsasl.username={USER}\n"
    files = FILES | {
        "orders.csv": f'key,value\nk1,"{cell}"\n',
        "sluice.yaml": manual.blocks("docs/configuration.md", "yaml")[0][1],
        "base.properties": f"bootstrap.servers=kafka:9094\nssl.ca.location=ca.pem\n{login}",
        "client.properties": "bootstrap.servers=localhost:9092\n"
        + manual.blocks("docs/connecting.md", "properties")[0][1],
        ".curlrc": "fail-with-body\nsilent\nshow-error\n",
    }
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    copies = {"ca.pem": pki.ca, "clients.pem": pki.ca, "trust.jks": pki.truststore_jks}
    for name in ("server", "proxy"):
        copies |= {f"{name}.pem": pki.server_cert, f"{name}.key": pki.server_key}
    for name, source in copies.items():
        shutil.copy(source, folder / name)
