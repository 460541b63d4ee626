"""Kafka's protocol by hand: any message at any version as a dict, by the table in messages.txt.

Keys are the table's names in snake case, and a key that is left out takes its default. Tagged
fields that the table lacks are {tag: bytes} under "unknown_tags".
"""

import io
import socket
import struct
from pathlib import Path

from generate_messages import parse_table
from harness import segments
from harness.waiting import PATIENCE

TABLE = Path(__file__).parents[3] / "src/kafka/protocol/messages.txt"
APIS = {api.name: api for api in parse_table(TABLE.read_text())}
API_NAMES = {api.key: api.name for api in APIS.values()}
REQUEST, RESPONSE = 0, 1

NUMBERS = {"bool": "?", "int8": "b", "int16": "h", "error": "h", "uint16": "H", "int32": "i"}
NUMBERS |= {"int64": "q", "float64": "d", "uuid": "16s"}
EMPTY = {"string": "", "bytes": b"", "records": b"", "uuid": bytes(16), "bool": False}
WORDS = {"null": None, "true": True, "false": False}


def versions(api):
    first, last = APIS[api].versions
    return range(first, last + 1)


def within(span, version):
    return span[0] <= version <= span[1]


def uvarint(number):
    return (
        bytes([number]) if number < 0x80 else bytes([number & 0x7F | 0x80]) + uvarint(number >> 7)
    )


def read_uvarint(source):
    (byte,) = source.read(1)
    return byte if byte < 0x80 else byte & 0x7F | read_uvarint(source) << 7


def read_number(source, code):
    return struct.unpack(f">{code}", source.read(struct.calcsize(code)))[0]


def write_tags(tags):
    fields = (uvarint(tag) + uvarint(len(data)) + data for tag, data in sorted(tags.items()))
    return uvarint(len(tags)) + b"".join(fields)


def read_tags(source):
    count = read_uvarint(source)
    return {read_uvarint(source): source.read(read_uvarint(source)) for _ in range(count)}


class Codec:
    """The body of one API's request or response, at one version."""

    def __init__(self, api, side, version):
        self.message = APIS[api].messages[side]
        self.structs = {each.name: each for each in self.message.nested}
        self.version = version
        self.flexible = version >= APIS[api].first_flexible

    def write(self, values, shape=None):
        """Values that this version has no field for are left out."""
        shape = shape or self.message
        strangers = values.keys() - {field.name for field in shape.fields} - {"unknown_tags"}
        assert not strangers, f"{shape.name} has no {strangers}"
        parts, tags = [], dict(values.get("unknown_tags", {}))
        for field in self._fields(shape):
            default = self._default(field)
            value = values.get(field.name, default)
            if field.tag is None:
                parts.append(self._write(field, value, field.is_array))
            elif value != default:
                tags[field.tag] = self._write(field, value, field.is_array)
        return b"".join(parts) + (write_tags(tags) if self.flexible else b"")

    def read(self, source, shape=None):
        fields = self._fields(shape or self.message)
        values = {f.name: self._read(f, source, f.is_array) for f in fields if f.tag is None}
        tags = read_tags(source) if self.flexible else {}
        for field in fields:
            if field.tag in tags:
                data = io.BytesIO(tags.pop(field.tag))
                values[field.name] = self._read(field, data, field.is_array)
            elif field.tag is not None:
                values[field.name] = self._default(field)
        return values | ({"unknown_tags": tags} if tags else {})

    def _fields(self, shape):
        return [field for field in shape.fields if within(field.versions, self.version)]

    def _default(self, field):
        if field.default in WORDS:
            return WORDS[field.default]
        if field.default is not None:
            return field.default if field.element == "string" else int(field.default, 0)
        if field.is_array:
            return []
        return {} if field.element in self.structs else EMPTY.get(field.element, 0)

    def _write(self, field, value, as_array):
        if not as_array and field.element in NUMBERS:
            return struct.pack(f">{NUMBERS[field.element]}", value)
        if not as_array and field.element in self.structs:
            if value is None:
                return b"\xff"
            marked = not field.is_array and within(field.nullable, self.version)
            return b"\1" * marked + self.write(value, self.structs[field.element])
        data = value.encode() if isinstance(value, str) else value
        size = -1 if data is None else len(data)
        if as_array:
            data = b"".join(self._write(field, each, False) for each in data or [])
        code = "h" if field.element == "string" and not as_array else "i"
        return (uvarint(size + 1) if self.flexible else struct.pack(f">{code}", size)) + (
            data or b""
        )

    def _read(self, field, source, as_array):
        if not as_array and field.element in NUMBERS:
            return read_number(source, NUMBERS[field.element])
        if not as_array and field.element in self.structs:
            marked = not field.is_array and within(field.nullable, self.version)
            if marked and read_number(source, "b") < 0:
                return None
            return self.read(source, self.structs[field.element])
        code = "h" if field.element == "string" and not as_array else "i"
        size = read_uvarint(source) - 1 if self.flexible else read_number(source, code)
        if size < 0:
            return None
        if as_array:
            return [self._read(field, source, False) for _ in range(size)]
        return source.read(size).decode() if field.element == "string" else source.read(size)


def framed(payload):
    return len(payload).to_bytes(4) + payload


def request_frame(api, version, body=None, correlation_id=1, client_id="by-hand"):
    codec = Codec(api, REQUEST, version)
    name = (client_id or "").encode()
    size = -1 if client_id is None else len(name)
    header = struct.pack(">hhih", APIS[api].key, version, correlation_id, size) + name
    return framed(header + b"\0" * codec.flexible + codec.write(body or {}))


def response_frame(api, version, body, correlation_id):
    codec = Codec(api, RESPONSE, version)
    tags = b"\0" * (codec.flexible and api != "ApiVersions")
    return framed(struct.pack(">i", correlation_id) + tags + codec.write(body))


def read_body(codec, source, header_has_tags):
    if header_has_tags:
        read_tags(source)
    body = codec.read(source)
    assert not source.read(), f"bytes are left over after {codec.message.name}"
    return body


def parse_request(payload):
    """(API, version, correlation id, body) of a frame without its size."""
    source = io.BytesIO(payload)
    key, version, correlation_id, name_size = struct.unpack(">hhih", source.read(10))
    source.read(max(name_size, 0))
    codec = Codec(API_NAMES[key], REQUEST, version)
    return API_NAMES[key], version, correlation_id, read_body(codec, source, codec.flexible)


def parse_response(api, version, payload):
    """(correlation id, body) of a frame without its size."""
    source = io.BytesIO(payload)
    correlation_id = read_number(source, "i")
    # A refusal of the version comes in version 0.
    refused = api == "ApiVersions" and payload[4:6] == b"\0\x23"
    codec = Codec(api, RESPONSE, 0 if refused else version)
    return correlation_id, read_body(codec, source, codec.flexible and api != "ApiVersions")


class Wire:
    """One connection, to "HOST:PORT" or a loopback port. `tls` is an ssl.SSLContext."""

    def __init__(self, address, tls=None, server_name="localhost"):
        if isinstance(address, socket.socket):
            self.socket = address
        else:
            host, _, port = str(address).rpartition(":")
            self.socket = socket.create_connection((host or "127.0.0.1", int(port)), PATIENCE)
        self.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.own_address = "{}:{}".format(*self.socket.getsockname())
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_hostname=server_name)
        self._last_id = 0
        self._awaited = []

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()

    def close(self):
        self.socket.close()

    def call(self, api, version, /, **body):
        self.send(api, version, **body)
        return self.receive()

    def send(self, api, version, /, **body):
        self.send_bytes(self.prepare(api, version, **body))

    def prepare(self, api, version, /, **body):
        """The next request's frame, for the caller to send."""
        self._last_id += 1
        if api != "Produce" or body.get("acks"):
            self._awaited.append((api, version, self._last_id))
        return request_frame(api, version, body, self._last_id)

    def receive(self):
        """The next response, which must be to the oldest request that awaits one."""
        api, version, awaited_id = self._awaited.pop(0)
        payload = self.receive_frame()
        assert payload is not None, f"the connection closed with {api} unanswered"
        correlation_id, body = parse_response(api, version, payload)
        assert correlation_id == awaited_id
        return body

    def send_bytes(self, data):
        self.socket.sendall(data)

    def receive_bytes(self, size):
        """Fewer than `size` only if the connection ends."""
        data = bytearray()
        try:
            while len(data) < size and (more := self.socket.recv(min(size - len(data), 1 << 20))):
                data += more
        except ConnectionError:
            pass
        return bytes(data)

    def receive_frame(self):
        """Without its size. None if the connection ends first."""
        size = self.receive_bytes(4)
        payload = self.receive_bytes(int.from_bytes(size))
        return payload if len(size) == 4 and len(payload) == int.from_bytes(size) else None

    def is_closed(self):
        """Waits for the other side to close, or to send something."""
        return not self.receive_bytes(1)


def produce(topic, *values, acks=1, partition=0, topic_id=bytes(16)):
    """The body of a Produce request with one batch."""
    data = [{"index": partition, "records": segments.batch(0, list(values))}]
    topics = [{"name": str(topic), "topic_id": topic_id, "partition_data": data}]
    return {"acks": acks, "timeout_ms": PATIENCE * 1000, "topic_data": topics}


def fetch(topic, offset=0, partition=0, topic_id=bytes(16), max_bytes=1 << 20):
    """The body of a Fetch request for one partition."""
    places = [{"partition": partition, "fetch_offset": offset, "partition_max_bytes": max_bytes}]
    return {"topics": [{"topic": str(topic), "topic_id": topic_id, "partitions": places}]}
