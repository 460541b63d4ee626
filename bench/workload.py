"""The searches, the topics and the data that they share."""

import hashlib
import json
import re
import subprocess
import sys
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

from loading import Message, load_topic
from localkafka import ROOT
from order_formats import Format

FOLDER = ROOT / ".dev" / "bench"
GENERATOR = ROOT / "bench" / "orders.py"


@dataclass(frozen=True)
class Search:
    name: str
    flags: list[str]
    baseline: list[str]  # The same search of lines on standard input.
    holds: Callable[[bytes], object]  # The same search again, to count the right answer.
    speed_target: float  # On zstd: how many times faster than the baseline.
    cpu_target: float | None = None  # On zstd: at most this share of the baseline's CPU time.


FAILED = Search(
    "jsonpath",
    ["--jsonpath", '$[?(@.status=="FAILED")]'],
    ["jq", "-c", 'select(.status=="FAILED")'],
    lambda line: json.loads(line)["status"] == "FAILED",
    speed_target=15,
)
RETRIED = Search(
    "where",
    ["--where", "$.retries > 3"],
    ["jq", "-c", "select(.retries > 3)"],
    lambda line: json.loads(line)["retries"] > 3,
    speed_target=10,
)
NEEDLE = Search(
    "contains",
    ["--contains", "needle-7731"],
    ["grep", "-iF", "needle-7731"],
    lambda line: b"needle-7731" in line.lower(),
    speed_target=3,
    cpu_target=0.25,
)
# No two orders give it the same values, so it runs for each.
UNIQUE_SCRIPT = Search(
    "script on unique values",
    ["--script", 'return value.orderId.endsWith("7") && !value.paid'],
    ["jq", "-c", 'select((.orderId | endswith("7")) and (.paid | not))'],
    lambda line: (order := json.loads(line))["orderId"].endswith("7") and not order["paid"],
    speed_target=4,
)
SEARCHES = [
    NEEDLE,
    Search(
        "regex",
        ["--regex", r"user1\d{3}@example"],
        ["grep", "-iP", r"user1\d{3}@example"],
        lambda line: re.search(rb"user1\d{3}@example", line.lower()),
        speed_target=2,
    ),
    FAILED,
    RETRIED,
    Search(
        "script",
        ["--script", "return value.items.length > 1 && !value.paid"],
        ["jq", "-c", "select((.items | length) > 1 and (.paid | not))"],
        lambda line: len((order := json.loads(line))["items"]) > 1 and not order["paid"],
        speed_target=4,
    ),
]


@dataclass(frozen=True)
class Layout:
    name: str
    codec: str
    partitions: int


ZSTD = Layout("zstd", "zstd", 4)
LAYOUTS = [
    ZSTD,
    Layout("lz4", "lz4", 4),
    Layout("uncompressed", "none", 4),
    Layout("one-partition", "zstd", 1),
]


@dataclass(frozen=True)
class Topic:
    address: str
    name: str
    records: int
    matches: dict[str, int]  # By the name of the search.
    registry: str | None = None  # Its URL.
    properties: str | None = None  # The file that says how to connect.


class Orders:
    """Generated records and each search's right count, kept from one run to the next."""

    def __init__(self, records: int, batch_bytes: int) -> None:
        self.records = records
        self.batch_bytes = batch_bytes
        self._name = f"orders-{digest(GENERATOR.read_bytes())}-{records}"
        self.file = FOLDER / f"{self._name}.jsonl"
        if not self.file.exists():
            self._generate()
        self._matches = {search.name: self.count(search) for search in SEARCHES}

    def topic(self, address: str, layout: Layout, copies: int = 1) -> Topic:
        """A topic that holds the records `copies` times over."""
        name = f"{self._name}x{copies}-{layout.name}-{self.batch_bytes}"
        count = self.records * copies
        values = (line for _ in range(copies) for line in self.lines())
        self._load(address, name, layout, values, count)
        return Topic(
            address, name, count, {n: found * copies for n, found in self._matches.items()}
        )

    def registry_topic(self, address: str, registry: str, form: Format, schema_id: int) -> Topic:
        """A topic that holds the records in the registry's wire format."""
        schema = f"{form.name}-{digest(form.schema.encode())}-{schema_id}"
        name = f"{self._name}-{schema}-{self.batch_bytes}"
        values = (form.value(schema_id, json.loads(line)) for line in self.lines())
        self._load(address, name, ZSTD, values, self.records)
        return Topic(address, name, self.records, self._matches, registry)

    def lines(self) -> Iterator[bytes]:
        with self.file.open("rb") as lines:
            for line in lines:
                yield line[:-1]

    def _load(
        self, address: str, name: str, layout: Layout, values: Iterable[bytes], count: int
    ) -> None:
        load_topic(
            address,
            name,
            map(Message, values),
            count=count,
            partitions=layout.partitions,
            settings={"compression.type": layout.codec, "batch.size": self.batch_bytes},
        )

    def _generate(self) -> None:
        print(f"Generating {self.records:,} records", file=sys.stderr)
        FOLDER.mkdir(parents=True, exist_ok=True)
        part = self.file.with_suffix(".part")
        with part.open("wb") as out:
            subprocess.run([sys.executable, GENERATOR, str(self.records)], stdout=out, check=True)
        part.rename(self.file)

    def count(self, search: Search) -> int:
        """How many of the orders match."""
        kept = self.file.with_suffix(f".{digest(repr(search.flags).encode())}.count")
        if not kept.exists():
            kept.write_text(str(sum(1 for line in self.lines() if search.holds(line))))
        return int(kept.read_text())


def digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:6]
