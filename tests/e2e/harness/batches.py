"""Fetched record batches, taken apart with none of Sluice's code or libraries."""

import contextlib
import io
import struct
import subprocess
import zlib
from dataclasses import dataclass

from harness import segments
from harness.kafka import Record
from harness.wire import read_uvarint

CODECS = ["none", "gzip", "snappy", "lz4", "zstd"]
HEADER = struct.Struct(">qiibIhiqqqhii")
LOG_APPEND_TIME, CONTROL = 0x08, 0x20
LZ4_HAS_SIZE = 0x08
XERIAL_MAGIC = b"\x82SNAPPY\0"


def read_varint(source):
    number = read_uvarint(source)
    return number >> 1 ^ -(number & 1)


def read_sized(source):
    size = read_varint(source)
    return None if size < 0 else source.read(size)


def snappy_block(block):
    source, out = io.BytesIO(block), bytearray()
    with contextlib.suppress(ValueError):
        read_uvarint(source)
        while True:
            (tag,) = source.read(1)
            kind, size = tag & 3, (tag >> 2) + 1
            if kind == 0:
                size = size if size <= 60 else int.from_bytes(source.read(size - 60), "little") + 1
                out += source.read(size)
                continue
            back = int.from_bytes(source.read(1 << kind - 1), "little")
            if kind == 1:
                size, back = (tag >> 2 & 7) + 4, back | tag >> 5 << 8
            out += (out[-back:][:size] * size)[:size]
    return bytes(out)


def closed_lz4(frame):
    """Ends a frame after its last whole block. Its tool prints nothing of one that is cut short."""
    end = 15 if frame[4:5] and frame[4] & LZ4_HAS_SIZE else 7
    while size := int.from_bytes(frame[end : end + 4], "little") & 0x7FFFFFFF:
        if end + 4 + size > len(frame):
            return frame[:end] + bytes(4)
        end += 4 + size
    return frame


def decompressed(codec, data):
    """As much as can be had of it, if it is cut short."""
    if codec == "none":
        return data
    if codec == "gzip":
        return zlib.decompressobj(wbits=31).decompress(data)
    if codec != "snappy":
        data = closed_lz4(data) if codec == "lz4" else data
        return subprocess.run([codec, "-dc"], input=data, capture_output=True).stdout
    if not data.startswith(XERIAL_MAGIC):
        return snappy_block(data)
    source, out = io.BytesIO(data[16:]), b""
    while size := source.read(4):
        out += snappy_block(source.read(int.from_bytes(size)))
    return out


def split(records):
    """The bytes of each batch, in any format. The last may be cut short."""
    while records:
        end = 12 + int.from_bytes(records[8:12])
        yield records[:end]
        records = records[end:]


def contents(stored):
    """What one of `split` holds, as far as it goes."""
    if len(stored) > HEADER.size and stored[16] == 2:
        return decompressed(CODECS[stored[22] & 7], stored[HEADER.size :])
    if len(stored) > 34 and stored[16] == 1 and stored[17] & 7:
        return decompressed(CODECS[stored[17] & 7], stored[34:])
    return stored


@dataclass(frozen=True)
class Batch:
    """The header's fields that do not depend on the records' bytes, and {offset: Record}."""

    base_offset: int
    leader_epoch: int
    attributes: int
    last_offset_delta: int
    base_timestamp: int
    max_timestamp: int
    producer_id: int
    producer_epoch: int
    base_sequence: int
    records: dict

    @property
    def codec(self):
        return CODECS[self.attributes & 7]


def parsed(stored):
    """One of `split`, which has to be whole and sound."""
    base, length, epoch, magic, crc, attributes, *fields, count = HEADER.unpack_from(stored)
    assert (length, magic, crc) == (len(stored) - 12, 2, segments.crc32c(stored[21:]))
    batch, source = Batch(base, epoch, attributes, *fields, {}), io.BytesIO(contents(stored))
    for _ in range(count):
        record = io.BytesIO(read_sized(source)[1:])
        time, offset = batch.base_timestamp + read_varint(record), base + read_varint(record)
        time = batch.max_timestamp if attributes & LOG_APPEND_TIME else time
        key, value = read_sized(record), read_sized(record)
        pairs = [(read_sized(record), read_sized(record)) for _ in range(read_varint(record))]
        headers = [(name.decode(), text) for name, text in pairs]
        batch.records[offset] = Record(value, key, 0, time, headers)
    assert not source.read()
    return batch


def batch_values(records):
    """{offset: value} from whole batches."""
    batches = map(parsed, split(records))
    return {offset: item.value for batch in batches for offset, item in batch.records.items()}
