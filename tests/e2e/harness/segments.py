"""Log segments written by hand, for logs that no producer of today could make, or not quickly."""

import struct
import zlib

from harness.kafka import Topic, unique

TIMESTAMP = 1_760_000_000_000
GZIP = 1


def crc32c_table():
    table = list(range(256))
    for _ in range(8):
        table = [crc >> 1 ^ (0x82F63B78 if crc & 1 else 0) for crc in table]
    return table


def crc32c(data):
    table = crc32c_table()
    crc = 0xFFFFFFFF
    for byte in data:
        crc = table[(crc ^ byte) & 0xFF] ^ crc >> 8
    return crc ^ 0xFFFFFFFF


def varint(number):
    rest = number << 1 ^ number >> 63
    out = bytearray()
    while rest > 0x7F:
        out.append(rest & 0x7F | 0x80)
        rest >>= 7
    return bytes(out) + bytes([rest])


def record(offset_delta, value):
    """With no key and no headers."""
    body = b"\0\0" + varint(offset_delta) + varint(-1) + varint(len(value)) + value + b"\0"
    return varint(len(body)) + body


def raw_batch(base, payload, *, count, span, codec=0):
    """A format 2 batch around any bytes, with a right CRC. It covers `span` offsets."""
    checked = struct.pack(">hiqqqhii", codec, span - 1, TIMESTAMP, TIMESTAMP, -1, -1, -1, count)
    checked += payload
    return struct.pack(">qiibI", base, len(checked) + 9, 0, 2, crc32c(checked)) + checked


def batch(base, values, span=None):
    """`values` is a list, or {offset delta: value} for a batch that compaction thinned."""
    kept = values if isinstance(values, dict) else dict(enumerate(values))
    payload = b"".join(record(delta, value) for delta, value in kept.items())
    return raw_batch(base, payload, count=len(kept), span=span or max(kept) + 1)


def moved(whole_batch, base):
    """The same batch at another offset, which its CRC does not cover."""
    return base.to_bytes(8) + whole_batch[8:]


def gzipped(data):
    return zlib.compress(data, level=1, wbits=31)


def old_message(offset, value, codec=0, key=None):
    """Format 1, which brokers before Kafka 0.11 wrote."""
    body = struct.pack(">bbqi", 1, codec, TIMESTAMP, -1 if key is None else len(key)) + (key or b"")
    body += len(value).to_bytes(4) + value
    return struct.pack(">qiI", offset, len(body) + 4, zlib.crc32(body)) + body


def old_gzip_set(base, values):
    inner = b"".join(old_message(delta, value) for delta, value in enumerate(values))
    return old_message(base + len(values) - 1, gzipped(inner), GZIP)


def plant(kafka, *segments):
    """A topic with a partition for each segment. The broker adopts logs that it finds in place."""
    topic = Topic(kafka, unique("planted"))
    for partition, segment in enumerate(segments):
        topic.folder(partition).mkdir()
        (topic.folder(partition) / f"{0:020}.log").write_bytes(segment)
    topic.create(len(segments))
    return topic


def damage(topic, text):
    """Flip one bit of the text where the broker keeps it, as a bad disk does."""
    with (topic.folder() / f"{0:020}.log").open("r+b") as segment:
        segment.seek(segment.read().index(text))
        segment.write(bytes([text[0] ^ 1]))
