"""The demo's records: a shop's last few days. Every name and number in them is made up."""

import json
import math
import random
import time
from collections.abc import Iterable, Iterator
from itertools import count, cycle

import msgpack

from loading import Message
from order_formats import Document, Format
from orders import CITIES, order

DAYS = 3
DAY_MS = 86_400_000
# Beyond this many, orders repeat all but their ids and times. Making each anew takes a minute more.
DISTINCT_ORDERS = 100_000
FAILURES = [
    ("java.net.SocketTimeoutException", "Read timed out after 5000 ms"),
    ("java.net.SocketTimeoutException", "Connect timed out"),
    ("shop.billing.CardDeclinedException", "The issuer declined the card"),
    ("java.lang.IllegalStateException", "The order has no delivery address"),
]


def compact(document: Document) -> bytes:
    return json.dumps(document, ensure_ascii=False, separators=(",", ":")).encode()


REFUND = Format(
    "json",
    "JSON",
    json.dumps(
        {
            "$schema": "http://json-schema.org/draft-07/schema#",
            "title": "Refund",
            "type": "object",
            "properties": {
                "orderId": {"type": "string"},
                "amount": {"type": "number", "exclusiveMinimum": 0},
                "reason": {"enum": ["damaged", "late", "unwanted"]},
            },
            "required": ["orderId", "amount", "reason"],
        }
    ),
    compact,
)


def order_id(number: int) -> str:
    return f"ord-{number:09d}"


def wanted_order(total: int) -> str:
    """The one to search for. It is well inside a topic of that many."""
    return order_id(total * 5 // 13)


def past(total: int) -> Iterator[int]:
    """That many rising timestamps that end now, with a busy time and a quiet one in each day."""
    start = time.time() * 1000 - DAYS * DAY_MS
    for number in range(total):
        days = DAYS * number / total
        yield int(start + DAY_MS * (days + 0.5 * math.sin(math.tau * days) / math.tau))


def present() -> Iterator[int]:
    while True:
        yield int(time.time() * 1000)


def documents(times: Iterable[int]) -> Iterator[Document]:
    rng = random.Random(1)
    return (order(number, rng) | {"createdAt": at} for number, at in enumerate(times))


def order_endings() -> Iterator[bytes]:
    """What follows `createdAt` in each order's JSON."""
    for each in documents(range(DISTINCT_ORDERS)):
        text = compact(each)
        yield text[text.index(b'"customer"') :]


def orders(times: Iterable[int], first: int = 0) -> Iterator[Message]:
    rng = random.Random(first)
    for number, at, ending in zip(count(first), times, cycle(order_endings())):
        key, trace = order_id(number).encode(), b"%016x" % rng.getrandbits(64)
        value = b'{"orderId":"%s","traceId":"%s","createdAt":%d,%s' % (key, trace, at, ending)
        yield Message(value, key, None, at)


def registry_orders(times: Iterable[int], form: Format, schema_id: int) -> Iterator[Message]:
    """The orders in a registry's format, or with REFUND a refund of each."""
    rng = random.Random(1)
    for each in documents(times):
        document = each
        if form is REFUND:
            reason, amount = rng.choice(["damaged", "late", "unwanted"]), each["items"][0]["price"]
            document = {"orderId": each["orderId"], "amount": amount, "reason": reason}
        value = form.value(schema_id, document)
        yield Message(value, each["orderId"].encode(), None, each["createdAt"])


def dead_letters(times: Iterable[int]) -> Iterator[Message]:
    """Orders that a consumer gave up on, with its reasons in headers. A few were cut short."""
    rng = random.Random(1)
    for each in documents(times):
        value, (kind, reason) = compact(each), rng.choice(FAILURES)
        if rng.random() < 0.05:
            value, kind, reason = value[:120], "shop.json.ParseException", "Unexpected end of input"
        headers: dict[str, str | bytes | None] = {
            "error.class": kind,
            "error.message": reason,
            "error.attempts": str(rng.choice([1, 3, 5])),
            "source.topic": "orders",
            "source.group": "billing",
        }
        yield Message(value, each["orderId"].encode(), headers, each["createdAt"])


def customers(times: Iterable[int]) -> Iterator[Message]:
    """JSON with fields to mask."""
    rng = random.Random(1)
    for number, at in enumerate(times):
        customer = {
            "id": number,
            "email": f"user{number}@example.com",
            "city": rng.choice(CITIES),
            "card": {"number": f"0000{rng.randrange(10**12):012d}", "expires": "2031-04"},
            "tier": rng.choice(["basic", "basic", "basic", "plus"]),
        }
        yield Message(compact(customer), str(number).encode(), None, at)


def logs(times: Iterable[int]) -> Iterator[Message]:
    """Plain text. One line in ten has no trace id."""
    rng = random.Random(1)
    for at in times:
        path = rng.choice(["/cart", "/checkout", "/search", "/account"])
        status = rng.choice([200] * 46 + [302, 404, 500, 503])
        line = f"GET {path} status={status} took={rng.randrange(2, 900)}ms".encode()
        traced = rng.random() < 0.9
        yield Message(line, None, {"trace-id": rng.randbytes(8).hex()} if traced else None, at)


def stock(times: Iterable[int]) -> Iterator[Message]:
    """Keyed JSON, with a tombstone for each item that ran out."""
    rng = random.Random(1)
    for number, at in enumerate(times):
        left = rng.randrange(20)
        value = compact({"left": left}) if left else None
        yield Message(value, f"SKU-{number:05d}".encode(), None, at)


def readings(times: Iterable[int]) -> Iterator[Message]:
    """MessagePack, from the thermometers of some cold stores."""
    rng = random.Random(1)
    for at in times:
        sensor = f"fridge-{rng.randrange(40):02d}"
        value = msgpack.packb({"sensor": sensor, "celsius": round(rng.gauss(4, 1.5), 1)})
        yield Message(value, sensor.encode(), None, at)
