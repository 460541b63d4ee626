"""Random summaries give what DuckDB gives for the same records."""

import io
import json
import random
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from functools import partial

import duckdb
import fastavro
import pytest

from harness import Record
from harness.registry import avro_record, framed
from localregistry import StandIn, message_classes

COUNT, PARTITIONS, T0 = 600, 3, 1_760_000_000_000
FORMS = ["json", "avro", "protobuf"]

CUSTOMER = json.loads(avro_record("Customer", city="string", email="string"))
ITEM = json.loads(avro_record("Item", sku="string", qty="int"))
AVRO = avro_record(
    "Order",
    status="string",
    retries=["null", "int"],
    big="long",
    price={"type": "bytes", "logicalType": "decimal", "precision": 24, "scale": 4},
    customer=["null", CUSTOMER],
    tags={"type": "array", "items": "string"},
    items={"type": "array", "items": ITEM},
)
PROTO = """syntax = "proto3";
message Order {
  string status = 1; optional int32 retries = 2; int64 big = 3; string price = 4;
  Customer customer = 5; repeated string tags = 6; repeated Item items = 7;
}
message Customer { string city = 1; string email = 2; }
message Item { string sku = 1; int32 qty = 2; }"""
COLUMNS = {
    "part": "INT",
    "place": "INT",
    "stamp": "BIGINT",
    "name": "TEXT",
    "hops": "TEXT[]",
    "deleted": "BOOL",
    "status": "TEXT",
    "retries": "INT",
    "big": "BIGINT",
    "price": "DECIMAL(24, 4)",
    "customer": "STRUCT(city TEXT, email TEXT)",
    "tags": "TEXT[]",
    "items": "STRUCT(sku TEXT, qty INT)[]",
}
MASK = {"name": "pii", "topics": ["*"], "value": ["$.customer.email"]}
MASKED_ORDERS = """SELECT * REPLACE (
    CASE WHEN customer IS NOT NULL THEN {'city': customer.city, 'email': '***'} END AS customer
) FROM orders"""

# Each target, and the list of its values in SQL.
TARGETS = {
    "$.status": "[status]",
    "$.retries": "[retries]",
    "$.customer.city": "[customer.city]",
    "$.customer.*": "[customer.city, customer.email]",
    "$.tags[*]": "tags",
    "$.items[*].sku": "[item.sku FOR item IN items]",
    "$.items[0].qty": "[items[1].qty]",
    "key": "[name]",
    "header:hop": "hops",
    "partition": "[part]",
    "time:1m": "[stamp // 60000 * 60000]",
}
NUMBERS = {
    "$.retries": "[retries]",
    "$.big": "[big]",
    "$.price": "[price]",
    "$.items[*].qty": "[item.qty FOR item IN items]",
    "offset": "[place]",
}
FUNCTIONS = {
    "sum": "list_sum({0})",
    "min": "list_min({0})",
    "max": "list_max({0})",
    # DuckDB's own average is a double.
    "avg": "[list_sum({0})::TEXT, list_count({0})::TEXT]",
    "distinct": "list_unique({0})",
    "p50": "list_aggregate({0}, 'quantile_disc', 0.5)",
    "p95": "list_aggregate({0}, 'quantile_disc', 0.95)",
    "p99": "list_aggregate({0}, 'quantile_disc', 0.99)",
}
FILTERS = {
    "$.status = FAILED": "lower(status) = 'failed'",
    "$.retries > 1": "retries > 1",
    "$.retries missing": "retries IS NULL",
    "$.price < 0": "price < 0",
    "$.tags[*] = oak": "list_contains(tags, 'oak')",
    "header:hop = a": "list_contains(hops, 'a')",
}
# What a question asks besides its groups. A test has each of these once.
COURSES = [
    set(),
    {"top"},
    {"where"},
    {"where", "top", "to"},
    {"where", "recent"},
    {"latest"},
    {"latest", "where", "to"},
    {"latest", "newest", "pages"},
    {"one partition", "where", "pages"},
    {"newest", "top", "pages"},
]


def random_order(rng):
    city = rng.choice(["Oslo", "oslo", "Tromsø", 'the "Hub"', "", "7"])
    customer = {"city": city, "email": f"user{rng.randrange(40)}@example.com"}
    items = [{"sku": rng.choice("abcd"), "qty": rng.randint(-2, 9)} for _ in range(3)]
    return {
        "status": rng.choice(["PAID", "PAID", "paid", "SHIPPED", "FAILED", "Failed"]),
        "retries": rng.choice([None, 0, 0, 1, 2, 5, 100]),
        "big": rng.choice([2**63 - 1, 2**53 + 1, -(2**62)]) - rng.randrange(5),
        "price": Decimal(rng.randrange(-(10**4), 10 ** rng.choice([3, 6, 22]))).scaleb(-4),
        "customer": rng.choice([customer] * 5 + [None]),
        "tags": rng.choices(["oak", "elm", "ash"], k=rng.randrange(4)),
        "items": items[: rng.randrange(4)],
    }


def as_json(rng, order):
    """Spelt in any of the ways that mean the same."""
    price, retries = order["price"], order["retries"]
    members = {
        name: json.dumps(value, ensure_ascii=rng.random() < 0.5)
        for name, value in order.items()
        if name != "price" and (value is not None or rng.random() < 0.5)
    }
    members["price"] = rng.choice([f"{price:f}", f"{price:f}00", f"{price:e}"])
    if retries is not None:
        members["retries"] = f"{retries}{rng.choice(['', '.0', 'e0'])}"
    shuffled = rng.sample(list(members), len(members))
    return "{" + ", ".join(f'"{name}": {members[name]}' for name in shuffled) + "}"


def writers(registry, rng):
    avro_id = registry.register("order-avro", AVRO, "AVRO")
    proto_id = registry.register("order-proto", PROTO, "PROTOBUF")
    schema = fastavro.parse_schema(json.loads(AVRO))
    message = message_classes({"order.proto": PROTO})["Order"]

    def as_avro(order):
        out = io.BytesIO()
        fastavro.schemaless_writer(out, schema, order)
        return framed(avro_id, out.getvalue())

    def as_protobuf(order):
        made = message(**order | {"price": str(order["price"])})
        return framed(proto_id, b"\0" + made.SerializeToString())

    return {"json": partial(as_json, rng), "avro": as_avro, "protobuf": as_protobuf}


@pytest.fixture(scope="module")
def orders():
    """Pairs of an order, or None for a tombstone, and the other columns. Time only rises."""
    rng, ends, made = random.Random(17), [0] * PARTITIONS, []
    for number in range(COUNT):
        part = rng.randrange(PARTITIONS)
        order = random_order(rng) if rng.random() < 0.9 else None
        columns = {
            "part": part,
            "place": ends[part],
            "stamp": T0 + number * 700,
            "name": f"k{rng.randrange(60)}" if rng.random() < 0.9 else None,
            "hops": rng.choices("abc", k=rng.randrange(3)),
            "deleted": order is None,
        }
        ends[part] += 1
        made.append((order, columns))
    return made


@pytest.fixture(scope="module")
def database(orders, tmp_path_factory):
    file = tmp_path_factory.mktemp("duckdb") / "orders.jsonl"
    rows = (json.dumps(columns | (order or {}), default=str) for order, columns in orders)
    file.write_text("\n".join(rows))
    with duckdb.connect(config={"threads": 1, "autoinstall_known_extensions": False}) as opened:
        opened.execute(f"CREATE TABLE orders AS FROM read_json('{file}', columns = {COLUMNS})")
        opened.execute(f"CREATE TABLE masked_orders AS {MASKED_ORDERS}")
        yield opened


@pytest.fixture(scope="module")
def schemas():
    with StandIn() as running:
        yield running


@pytest.fixture(scope="module")
def topics(kafka, schemas, orders):
    """The orders in each format, in many batches."""

    def record(write, order, columns):
        headers = [("hop", hop) for hop in columns["hops"]]
        value = write(order) if order else None
        return Record(value, columns["name"], columns["part"], columns["stamp"], headers)

    made = {}
    for form, write in writers(schemas, random.Random(1)).items():
        made[form] = kafka.topic(partitions=PARTITIONS)
        made[form].produce(*(record(write, *each) for each in orders), batch_num_messages=25)
    return made


@dataclass
class Question:
    """A summary, as flags and as SQL. `matches` selects its records from `{table}`, in order."""

    by: list
    stats: list
    top: int | None
    flags: list
    matches: str

    @staticmethod
    def draw(rng, course, functions=tuple(FUNCTIONS)):
        by = rng.sample(list(TARGETS), rng.choice([0, 1, 1, 1, 2, 2, 3]))
        stats = [
            (name, rng.choice(list(TARGETS | NUMBERS if name == "distinct" else NUMBERS)))
            for name in rng.sample(functions, rng.randint(0 if by else 1, len(functions)))
        ]
        top = rng.randint(1, 8) if "top" in course else None
        flags = [word for target in by for word in ("--by", target)]
        flags += [word for stat in stats for word in ("--stat", ":".join(stat))]
        flags += ["--top", top] if top else []

        matches = "FROM {table}"
        if "one partition" in course:
            flags += ["-p", part := rng.randrange(PARTITIONS)]
            matches += f" WHERE part = {part}"
        if "to" in course:
            flags += ["--to", end := T0 + rng.randrange(COUNT // 2, COUNT) * 700]
            matches = f"FROM ({matches}) WHERE stamp <= {end}"
        if "recent" in course:
            flags += ["--recent", window := rng.randrange(100, COUNT)]
            matches = f"FROM ({matches}) ORDER BY stamp DESC LIMIT {window}"
        if "latest" in course:
            flags += ["--latest"]
            last = "place = max(place) OVER (PARTITION BY part, name)"
            matches = f"FROM ({matches}) QUALIFY {last} AND name IS NOT NULL AND NOT deleted"
        if "where" in course:
            flags += ["--where", condition := rng.choice(list(FILTERS))]
            matches = f"FROM ({matches}) WHERE {FILTERS[condition]}"
        flags += ["--newest"] if "newest" in course else []
        order = "DESC" if "newest" in course else "ASC"
        return Question(by, stats, top, flags, f"FROM ({matches}) ORDER BY stamp {order}")

    def answer(self, database, table, page=""):
        """All of DuckDB's groups, as {by: (count, stats)}."""
        source = f"({self.matches.format(table=table)} {page})"
        names = [f"by{n}" for n in range(len(self.by))]
        for name, target in zip(names, self.by, strict=True):
            values = f"list_distinct({TARGETS[target]})"
            source += f", unnest(if(len({values}) > 0, {values}, [NULL])) AS {name}s({name})"
        stats = [
            FUNCTIONS[name].format(f"flatten(list({(TARGETS | NUMBERS)[target]}))")
            for name, target in self.stats
        ]
        columns = ", ".join([*names, "count(*)", *stats])
        query = f"SELECT {columns} FROM {source} GROUP BY ({', '.join(names)}) HAVING count(*) > 0"
        rows, n = database.execute(query).fetchall(), len(names)
        return {row[:n]: (row[n], [*map(exact, row[n + 1 :])]) for row in rows}

    def check(self, result, expected):
        assert result.status != 2, (self.flags, result)
        assert result.stats["groups"] == len(expected), self.flags
        groups = result.groups
        counts = [count for _, count, _ in groups]
        largest = sorted((count for count, _ in expected.values()), reverse=True)[: self.top]
        if "time:1m" in self.by:
            times = [by[self.by.index("time:1m")] for by, _, _ in groups]
            assert times == sorted(times), self.flags
            counts.sort(reverse=True)
        assert counts == largest, self.flags
        assert len({tuple(by) for by, _, _ in groups}) == len(groups), self.flags
        for by, count, stats in groups:
            assert (count, stats) == expected[tuple(by)], (self.flags, by)


@dataclass(eq=False)
class Average:
    """Equal to what is right to 17 digits."""

    value: Fraction

    def __eq__(self, number):
        return number is not None and abs(Fraction(number) - self.value) * 10**16 <= abs(self.value)


def exact(cell):
    if not isinstance(cell, list):
        return cell
    total, count = cell
    return None if total is None else Average(Fraction(total) / int(count))


def pages(summarise, *flags):
    """The results of a command that is repeated with its cursor until it reaches the end."""
    result = summarise(*flags)
    yield result
    while result.stats["stop"] != "end":
        assert result.status != 2, result
        result = summarise(*flags, "--cursor", result.stats["cursor"])
        yield result


def ask_each_course(rng, summarise, database, table):
    for course in COURSES:
        question = Question.draw(rng, course)
        if "pages" not in course:
            question.check(summarise(*question.flags), question.answer(database, table))
            continue
        matches = len(database.execute(question.matches.format(table=table)).fetchall())
        size, seen = rng.randint(matches // 3 + 1, matches - 1), 0
        for result in pages(summarise, *question.flags, "--limit", size):
            question.check(result, question.answer(database, table, f"LIMIT {size} OFFSET {seen}"))
            seen += result.stats["matched"]
        assert seen == matches, question.flags


@pytest.fixture
def local(read_once, schemas, topics, form):
    return partial(read_once, topics[form], "--registry", schemas.url)


@pytest.mark.parametrize("form", FORMS)
def test_a_summary_agrees_with_duckdb(local, database, form):
    ask_each_course(random.Random(form), local, database, "orders")


@pytest.mark.parametrize("form", FORMS)
def test_a_masked_summary_agrees_with_duckdb_on_masked_rows(serve, schemas, topics, database, form):
    server = serve(cluster={"registry": {"url": schemas.url}}, masks=[MASK])
    masked = partial(server.user("messages.read").run, "read", topics[form], "--stats")
    ask_each_course(random.Random(f"masked {form}"), masked, database, "masked_orders")

    # Whatever was drawn, one question passes through the masked field.
    flags = ["--by", "$.customer.*", "--stat", "distinct:$.customer.*"]
    around = Question(["$.customer.*"], [("distinct", "$.customer.*")], None, flags, "FROM {table}")
    around.check(masked(*flags), around.answer(database, "masked_orders"))
    assert "pii" in masked("--by", "$.customer.email").error


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("cut", ["--limit", "--max-scan"])
def test_the_pages_of_several_partitions_add_up(local, database, form, cut):
    """Partitions interleave freely, so only the whole is known."""
    rng = random.Random(form + cut)
    question = Question.draw(rng, set(), functions=["sum"])
    totals = {}
    for result in pages(local, *question.flags, cut, rng.randint(COUNT // 4, COUNT // 2)):
        for by, count, sums in result.groups:
            before, earlier = totals.get(tuple(by), (0, [None] * len(sums)))
            totals[tuple(by)] = (before + count, [*map(add, earlier, sums)])
    assert totals == question.answer(database, "orders"), question.flags


def add(*numbers):
    given = [Fraction(number) for number in numbers if number is not None]
    return sum(given) if given else None
