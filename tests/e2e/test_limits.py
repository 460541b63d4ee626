"""The limits of docs/limits.md, at and just past each, under a cap on memory and processor time.

Those that have both sides tested beside their own code are not repeated here.
"""

import base64
import contextlib
import json
import os
import resource
import shutil
import socket
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlsplit

import pytest

from harness import segments, wait_until, wire
from harness.batches import CODECS
from harness.scripts import export_lines
from harness.segments import varint
from harness.server import Answer
from harness.waiting import PATIENCE
from soak.usage import usage

KIB, MIB = 1 << 10, 1 << 20
# Each thread's stack counts towards the cap, and there are some for each core.
STACK = 8 * MIB
OCTETS = {"Content-Type": "application/octet-stream"}


@pytest.fixture(autouse=True)
def cap(sluice):
    """`cap(mebibytes)` changes the cap for later runs. The harness limits the time that passes."""

    def change(mebibytes, *more):
        data = mebibytes * MIB + 4 * STACK * os.cpu_count()
        limits = [f"--data={data}", f"--stack={STACK}", f"--cpu={PATIENCE}", "--core=0"]
        sluice.launcher = [shutil.which("prlimit"), *limits, *more]

    change(384)
    return change


@pytest.fixture
def save(tmp_path):
    def write(name, content):
        (tmp_path / name).write_text(content if isinstance(content, str) else json.dumps(content))
        return tmp_path / name

    return write


@pytest.fixture
def search(sluice, save):
    """`search(value, *flags)` reads one record, with no broker."""

    def run(value, *flags, **members):
        (line,) = export_lines("")
        del line["value"]
        line["valueBase64"] = base64.b64encode(value).decode()
        return sluice.run("read", "--file", save("export", line | members), "--stats", *flags)

    return run


@pytest.fixture(scope="module")
def topic(kafka):
    """Tests only read it, or write to it in a dry run."""
    return kafka.topic("oak")


@pytest.fixture
def check(sluice, kafka, topic, save):
    """`check(text, *flags)` encodes one value, and sends nothing."""

    def run(text, *flags):
        file = save("input", text)
        return sluice.run("produce", topic, file, "-b", kafka.address, "--dry-run", *flags)

    return run


def nested(opening, core, closing, depth):
    return opening * depth + core + closing * depth


def note(result):
    """Why the one record's value fell back to text, or None."""
    (record,) = result.records
    assert result.stats["fallbacks"] == (record["valueSerde"] == "string")
    return "".join(record["notes"]) or None


# Reading


def batch_that_unpacks_to(size):
    """One record of zeros and then "oak", in a zstd frame that is mostly run-length blocks."""

    def block(kind, length, data, last=False):
        return (length << 3 | kind << 1 | last).to_bytes(3, "little") + data

    head = varint(size - 5) + b"\0\0\0" + varint(-1) + varint(size - 15)
    assert len(head) == 14
    whole, rest = divmod(size - len(head) - 4, 128 * KIB)
    frame = bytes.fromhex("28b52ffd 80 38") + size.to_bytes(4, "little") + block(0, 14, head)
    frame += block(1, 128 * KIB, b"\0") * whole + block(1, rest, b"\0")
    frame += block(0, 4, b"oak\0", last=True)
    return segments.raw_batch(0, frame, count=1, span=1, codec=CODECS.index("zstd"))


def test_a_decompressed_batch(cap, read, kafka):
    cap(1024)
    planted = segments.plant(kafka, *map(batch_that_unpacks_to, (256 * MIB, 256 * MIB + 1)))
    assert read(planted, "-p", 0, "--contains", "oak", "--count").stdout == "1\n"
    assert "256 MiB" in read(planted, "-p", 1, "--contains", "oak", "--count").error


def test_the_depth_of_json(search):
    def where(depth):
        return search(nested(b'{"a":', b"7", b"}", depth), "--where", "$..a = 7", "--count")

    assert where(1024).stdout == "1\n"
    assert "offset 0" in where(1025).stats["error"]


@pytest.mark.parametrize(
    ("flag", "start", "filler"),
    [
        ("--regex", "oak|", "é"),
        ("--jsonpath", "$[?@=='oak'||@=='", "é"),
        ("--script", "return 1//", "é"),
    ],
    ids=["pattern", "path", "script"],
)
def test_the_length_of_a_filter(search, flag, start, filler):
    end = "']" if flag == "--jsonpath" else ""
    assert search(b'["oak"]', flag, start.ljust(8000 - len(end), filler) + end).offsets == [0]
    error = search(b'["oak"]', flag, start.ljust(8001 - len(end), filler) + end).error
    assert "8000" in error.replace(",", "")


def test_the_depth_of_a_path(search):
    def within(depth):
        return search(b"[1]", "--jsonpath", "$[?" + nested("(", "@==1", ")", depth - 1) + "]")

    assert within(64).offsets == [0]
    assert "more than 64 deep" in within(65).error


def test_the_budget_of_a_pattern(search):
    """Each further letter doubles the steps."""
    fits, past = (search(b"a" * count + b"!", "--regex", "^(a+)+$") for count in (19, 23))
    assert fits.ending == (1, "end")
    assert "simplify or anchor the pattern" in past.error


@pytest.mark.parametrize(
    ("statements", "fits", "past", "cause"),
    [
        ("let n = {}; do {{}} while (--n)", 49_000_000, 51_000_000, "instruction budget"),
        ("const down = n => n && down(n - 1) + 1; down({})", 2000, 3000, "recursion"),
        ("new Uint8Array({})", 60_000_000, 68_000_000, "64 MB"),
    ],
    ids=["instructions", "recursion", "memory"],
)
def test_what_a_script_may_use(search, statements, fits, past, cause):
    assert search(b"v", "--script", f"{statements.format(fits)}; return true").offsets == [0]
    assert cause in search(b"v", "--script", f"{statements.format(past)}; return true").error


def test_the_partitions_of_an_export(search):
    assert search(b"v", partition=199_999).offsets == [0]
    assert "more than 200000 partitions" in search(b"v", partition=200_000).error


def test_the_length_of_a_line(cap, sluice, tmp_path):
    def read(size):
        with (tmp_path / "export").open("wb") as file:
            file.write(json.dumps(*export_lines("oak")).encode())
            while (rest := size - file.tell()) > 0:
                file.write(b" " * min(rest, MIB))
            file.write(b"\n")
        return sluice.run("read", "--file", tmp_path / "export")

    cap(2048)
    assert read(384 * MIB).values == ["oak"]
    assert "line 1 is longer than 384 MiB" in read(384 * MIB + 1).error
    (tmp_path / "export").unlink()


# Formats


def avro_record(name, **field):
    return {"type": "record", "name": name, "fields": [{"name": "a", **field}]}


def test_the_size_of_an_avro_decimal(search, save):
    schema = save("s.avsc", {"type": "bytes", "logicalType": "decimal", "precision": 2500})
    fits, past = (search(varint(n) + b"\1" * n, "--value-schema", schema) for n in (1024, 1025))
    assert (note(fits), fits.values) == (None, [str(int.from_bytes(b"\1" * 1024))])
    assert "decimal" in note(past)


def test_what_an_avro_value_expands_to(search, save):
    schema = save("s.avsc", {"type": "array", "items": "null"})

    def nulls(size):
        return search(varint(size // len("null,")) + b"\0", "--value-schema", schema)

    assert note(nulls(8 * MIB)) is None
    assert note(nulls(8 * MIB + KIB))


def test_the_depth_of_an_avro_schema(search, save):
    def arrays(depth):
        schema = nested('{"type":"array","items":', '"int"', "}", depth)
        return search(b"\0", "--value-schema", save("s.avsc", schema))

    assert arrays(256).values == [[]]
    assert "more than 256 deep" in arrays(257).error


def test_the_size_of_an_avro_default(check, save):
    def with_values(count):
        """The array is one of them."""
        kind = {"type": "array", "items": "int"}
        schema = avro_record("R", type=kind, default=[0] * (count - 1))
        return check("{}", "--value-schema", save("s.avsc", schema))

    assert with_values(100_000).status == 0
    assert "default is too large" in with_values(100_001).error


def test_the_depth_of_a_protobuf_message(search, check, save):
    schema = ["--value-schema", save("s.proto", 'syntax = "proto3"; message M { M a = 1; }')]

    def inside(depth):
        data = b""
        for _ in range(depth):
            data = b"\n" + wire.uvarint(len(data)) + data
        return data

    assert note(search(inside(100), *schema)) is None
    assert "100" in note(search(inside(101), *schema))
    assert check(nested('{"a":', "{}", "}", 100), *schema).status == 0
    assert "100" in check(nested('{"a":', "{}", "}", 101), *schema).error


def test_what_a_protobuf_message_expands_to(search, save):
    name = "n" * 1000
    text = f'syntax = "proto3"; message M {{ repeated E a = 1; }} message E {{ int32 {name} = 1; }}'
    # An empty element takes two bytes, which allow 64 of its text.
    most = 32 * MIB // (len(f'"{name}":0') - 64)

    def elements(count):
        return search(b"\n\0" * count, "--value-schema", save("s.proto", text))

    assert note(elements(most - 100)) is None
    assert note(elements(most + 100))


@pytest.fixture
def validate(check, registry, topic):
    def run(schema, text):
        registry.register(f"{topic}-value", json.dumps(schema), "JSON")
        return check(text, "--registry", registry.url)

    return run


def test_json_schemas_inside_each_other(validate):
    schema = {"type": "array", "items": {"$ref": "#"}}
    assert validate(schema, nested("[", "", "]", 400)).status == 0
    assert "schemas deep" in validate(schema, nested("[", "", "]", 402)).error


def test_the_steps_of_a_json_schema(validate):
    def doubling(times):
        """Each level takes three steps: itself and its two references."""
        levels = {f"{n}": {"allOf": [{"$ref": f"#/$defs/{n + 1}"}] * 2} for n in range(times)}
        return {"$ref": "#/$defs/0", "$defs": levels | {f"{times}": {"minimum": 0}}}

    assert validate(doubling(19), "1").status == 0
    assert "steps" in validate(doubling(22), "1").error


def test_the_number_of_json_schemas(cap, validate):
    cap(1024)
    assert validate({"anyOf": [{}] * 499_999}, "1").status == 0
    assert "more than 500000 schemas" in validate({"anyOf": [{}] * 500_000}, "1").error


def test_the_digits_of_multiple_of(validate):
    fits, past = int("7" * 37), int("7" * 38)
    assert validate({"multipleOf": fits}, str(2 * fits)).status == 0
    assert "multiple" in validate({"multipleOf": fits}, str(2 * fits + 1)).error
    assert "at most 37" in validate({"multipleOf": past}, str(past)).error


# The server


def connect(server):
    address = urlsplit(server.url)
    return socket.create_connection((address.hostname, address.port), PATIENCE)


def status_of(link, request):
    link.sendall(request)
    return int(link.recv(4096).split()[1])


HEALTH = b"GET /healthz HTTP/1.1\r\nHost: localhost\r\n"


def test_the_head_of_a_request(serve):
    def ask(headers):
        with connect(server) as link:
            return status_of(link, HEALTH + headers + b"\r\n")

    def filling(size):
        return b"A: ".ljust(size - len(HEALTH) - 4, b"a") + b"\r\n"

    server = serve()
    assert (ask(b"A: b\r\n" * 99), ask(b"A: b\r\n" * 100)) == (200, 431)
    assert (ask(filling(32 * KIB)), ask(filling(32 * KIB + 1))) == (200, 431)


def test_the_size_of_a_body(serve, topic):
    api = serve().anonymous
    for route, body, most in [
        ("reads", {"topics": [str(topic)]}, MIB),
        (f"topics/{topic}/records", {"value": "v", "dryRun": True}, 32 * MIB),
    ]:
        text = json.dumps(body).encode()
        assert api.post(f"/clusters/main/{route}", text.ljust(most)).status == 200
        refused = api.post(f"/clusters/main/{route}", text.ljust(most + 1))
        assert refused.problem == (413, "too-large")


def test_the_members_of_a_read(serve, topic):
    api = serve().anonymous

    def globs(count):
        return [f"[{topic.name[0]}{number}]{topic.name[1:]}" for number in range(count)]

    for member, fits, past in [
        ("topics", globs(1000), globs(1001)),
        ("conditions", ["value exists"] * 64, ["value exists"] * 65),
        ("brokerTimeout", "10m", "600001ms"),
        ("format", "%s" * 32, "%s" * 33),
        ("format", "%s".ljust(4 * KIB, "."), "%s".ljust(4 * KIB + 1, ".")),
        ("preview", MIB, MIB + 1),
    ]:
        route = "prints" if member == "format" else "reads"
        assert api.read(topic, route=route, **{member: fits}).end["matched"] == 1, member
        refused = api.read(topic, route=route, **{member: past})
        assert refused.status == (422 if member == "conditions" else 400)
        assert refused.json["member"] == member


def test_the_size_of_a_preview(serve, kafka):
    fits, past = serve().anonymous.read(kafka.topic("a" * 16 * KIB, "a" * (16 * KIB + 1))).records
    assert (fits["value"], fits.get("cut")) == ("a" * 16 * KIB, None)
    assert (past["value"], past["cut"]) == ("a" * 16 * KIB, ["value"])


def test_the_usual_ceiling_on_records(serve, kafka):
    thousand = segments.batch(0, [b""] * 1000)
    million = b"".join(segments.moved(thousand, 1000 * number) for number in range(1000))
    planted = segments.plant(kafka, million, million + segments.batch(1_000_000, [b""]))
    api = serve().anonymous
    ends = [api.read(planted, partitions=[number], count=True).end for number in (0, 1)]
    assert [(end["scanned"], end["stop"]) for end in ends] == [
        (1_000_000, "end"),
        (1_000_000, "scan-ceiling"),
    ]


def upload(api, topic, data=b"", **options):
    body = json.dumps(options).encode() + b"\n" + data
    return api.post(f"/clusters/main/topics/{topic}/uploads", body, OCTETS)


def test_the_members_of_a_write(serve, topic):
    api = serve().anonymous
    for member, fits, past in [
        ("repeat", 100_000, 100_001),
        ("headers", [{"name": "a"}] * 10_000, [{"name": "a"}] * 10_001),
    ]:
        route, body = f"/clusters/main/topics/{topic}/records", {"value": "v", "dryRun": True}
        assert api.post(route, body | {member: fits}).ok["sent"] == 0
        assert api.post(route, body | {member: past}).json["member"] == member
    for member, fits, past in [("repeat", 10**9, 10**9 + 1), ("brokerTimeout", "10m", "600001ms")]:
        taken = upload(api, topic, value="v", dryRun=True, **{member: fits})
        assert taken.take(1, "start")
        taken.close()
        assert upload(api, topic, value="v", dryRun=True, **{member: past}).json["member"] == member


def test_the_records_of_a_replay(serve, kafka):
    source, target = kafka.topic(*["v"] * 10_001), kafka.topic()
    api = serve().anonymous

    def replay(count):
        places = [{"partition": 0, "offset": offset} for offset in range(count)]
        body = {"topic": str(source), "to": str(target), "records": places}
        return api.post("/clusters/main/replays", body)

    assert replay(10_000).ok["sent"] == 10_000
    assert replay(10_001).json["member"] == "records"
    assert target.end_offsets() == [10_000]


def padded(size):
    """A record, and blanks."""
    return b"v\n" + (b" " * 999 + b"\n") * ((size - 2) // 1000) + b"\n" * ((size - 2) % 1000)


def test_the_size_of_an_upload_and_of_its_lines(serve, topic):
    api = serve(server={"limits": {"max_upload": "5MiB", "max_record_body": "2MiB"}}).anonymous

    def error_of(data, **options):
        return upload(api, topic, data, dryRun=True, **options).end.get("error")

    assert error_of(padded(5 * MIB), whole=True) is None
    assert "(max_upload)" in error_of(padded(5 * MIB + 1), whole=True)["detail"]
    for whole in (True, False):
        assert error_of(b" " * 2 * MIB + b"\r\nv\n", whole=whole) is None
        assert "longer than 2 MiB" in error_of(b" " * 2 * MIB + b" \nv\n", whole=whole)["detail"]


def test_the_disk_that_uploads_share(serve, topic):
    server = serve(server={"limits": {"disk": "8MiB"}})
    options = b'{"whole":true,"dryRun":true}\n'
    route = f"/clusters/main/topics/{topic}/uploads"

    def error_of(size):
        end = upload(server.anonymous, topic, padded(size), whole=True, dryRun=True).end
        wait_until(lambda: server.metric("sluice_reads_running") <= 1, "the upload to end")
        return end.get("error", {}).get("code")

    assert (error_of(8 * MIB), error_of(8 * MIB + 1)) == (None, "too-large")
    unfinished = server.connect()
    length = {"Content-Length": str(len(options) + 6 * MIB)}
    unfinished.request("POST", "/api/v1" + route, options + padded(5 * MIB), OCTETS | length)
    held = Answer(unfinished, "POST", route)
    wait_until(lambda: held.take(1, "progress")[0]["received"] == len(options) + 5 * MIB, "it all")
    assert (error_of(3 * MIB), error_of(3 * MIB + 1)) == (None, "busy")
    held.close()
    wait_until(lambda: server.metric("sluice_reads_running") == 0, "the upload to end")
    assert error_of(8 * MIB) is None


def test_the_memory_of_large_requests_is_given_back(cap, serve, topic):
    cap(1024)
    server = serve()

    def held():
        assert server.metric("sluice_reads_running") == 0
        return usage(server.running.process.pid)["memory"]

    def send(_):
        return upload(server.anonymous, topic, padded(6 * MIB), whole=True, dryRun=True).end

    before = held()
    with ThreadPoolExecutor(8) as pool:
        assert not any("error" in end for end in pool.map(send, range(32)))
    wait_until(lambda: server.metric("sluice_reads_running") == 0, "the uploads to end")
    assert held() < before + 24 * MIB


def test_the_size_of_a_saved_search(serve):
    api = serve().anonymous

    def saved(name, size):
        around = len('{"topics":["t"]}{"a":""}')
        body = {"search": {"topics": ["t"]}, "view": {"a": "x" * (size - around)}}
        return api.post("/searches", body | {"name": name, "cluster": "main"})

    assert saved("n" * 255, 64 * KIB).status == 201
    assert saved("n" * 256, KIB).json["member"] == "name"
    assert saved("n", 64 * KIB + 1).problem == (413, "too-large")


def test_reads_at_once(cap, serve, topic):
    cap(6144)  # Nearly all of it is stacks that are never touched.
    server = serve()
    users = [server.user("messages.read") for _ in range(11)]
    held = [user.read(topic, follow=True) for user in users[:10] for _ in range(10)]
    assert {answer.status for answer in held} == {200}
    assert users[0].read(topic).problem == (429, "too-many")
    assert users[10].read(topic).problem == (503, "busy")
    assert server.running.peak_memory() < 1024 * MIB


@pytest.mark.alone
def test_the_requests_of_one_user(cap, serve):
    """Each waits for a cluster that never answers. The ten that could be reads count too."""
    cap(2048)
    with socket.create_server(("127.0.0.1", 0)) as silent, contextlib.ExitStack() as held:
        server = serve(cluster={"bootstrap": f"127.0.0.1:{silent.getsockname()[1]}"})
        silent.settimeout(PATIENCE)

        def hold(count):
            for _ in range(count):
                link = held.enter_context(contextlib.closing(server.connect()))
                link.request("GET", "/api/v1/clusters/main/topics")
                held.enter_context(silent.accept()[0])

        hold(33)
        assert server.anonymous.get("/clusters").status == 200
        hold(1)
        assert server.anonymous.get("/clusters").problem == (429, "too-many")


@pytest.mark.parametrize(("descriptors", "most"), [(400, 200), (10_000, 4096)])
def test_connections(cap, serve, descriptors, most):
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    descriptors = min(descriptors, hard)
    most = min(most, descriptors // 2)
    cap(384, f"--nofile={descriptors}")
    server = serve()
    with contextlib.ExitStack() as held:
        held.callback(resource.setrlimit, resource.RLIMIT_NOFILE, (soft, hard))
        resource.setrlimit(resource.RLIMIT_NOFILE, (hard, hard))

        def another():
            link = held.enter_context(connect(server))
            assert status_of(link, HEALTH + b"\r\n") == 200
            return link

        first, second, *_ = (another() for _ in range(most))
        assert status_of(first, HEALTH + b"\r\n") == 200
        another()
        assert second.recv(1) == b""
        assert status_of(first, HEALTH + b"\r\n") == 200


# The proxy


def test_the_usual_size_of_a_frame(cap, proxy, staged):
    def request(client, size):
        def frame(room):
            return client.prepare("SyncGroup", 3, assignments=[{"assignment": bytes(room)}])

        return frame(size + 4 - len(frame(0)))

    cap(512)
    front = proxy(staged.address)
    with wire.Wire(front.address) as client:
        client.send_bytes(request(client, 100 * MIB))
        assert client.receive_frame()
        client.send_bytes((100 * MIB + 1).to_bytes(4) + bytes(100))
        assert client.is_closed()
    front.wait_for_log("max_frame")


def test_the_records_of_a_batch_under_a_policy(proxy, kafka):
    def hollow(count):
        packed = segments.gzipped(b"".join(records[:count]))
        return segments.raw_batch(0, packed, count=count, span=count, codec=segments.GZIP)

    records = [segments.record(delta, b"1") for delta in range(1_000_001)]
    target = kafka.topic(config={"max.message.bytes": 10 * MIB})
    rule = {"type": "validate", "topics": ["*"], "value": "json"}
    front = proxy(kafka.address, listener={"filters": [rule]})
    with wire.Wire(front.node_port(1)) as client:

        def error_of(count):
            body = wire.produce(str(target), b"1")
            body["topic_data"][0]["partition_data"][0]["records"] = hollow(count)
            (answer,) = client.call("Produce", 9, **body)["responses"][0]["partition_responses"]
            return answer["error_code"]

        assert (error_of(1_000_000), error_of(1_000_001)) == (0, 87)
    assert target.end_offsets() == [1_000_000]
