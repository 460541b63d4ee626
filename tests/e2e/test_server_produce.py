"""Writing through a server: typed records, uploads and `sluice produce --server`."""

import json
import signal
import subprocess

import pytest

from harness import Record, unique, wait_until
from harness.producing import stored, values, with_input
from harness.registry import AvroPeer, avro_record, pallet
from harness.server import Answer

T0 = 1_760_000_000_119
CANARY = "canary-51d0e7"
STAMP = ["--timestamp", T0]


def path(topic, route):
    return f"/clusters/main/topics/{topic}/{route}"


def send(api, topic, **members):
    return api.post(path(topic, "records"), members)


def upload(api, topic, data=b"", **options):
    body = json.dumps(options).encode() + b"\n" + data
    return api.post(path(topic, "uploads"), body, {"Content-Type": "application/octet-stream"})


class Stream:
    """An upload whose body is still open."""

    def __init__(self, api, topic, first=b"{}\n"):
        self.connection = api.server.connect()
        self.connection.putrequest("POST", "/api/v1" + path(topic, "uploads"))
        framing = {"Transfer-Encoding": "chunked", "Content-Type": "application/octet-stream"}
        for header in (api.headers | framing).items():
            self.connection.putheader(*header)
        self.connection.endheaders()
        self.socket = self.connection.sock
        self.write(first)
        self.answer = Answer(self.connection, "POST", path(topic, "uploads"))
        api.server.answers.append(self.answer)

    def write(self, data):
        self.socket.sendall(b"%x\r\n%s\r\n" % (len(data), data))


def wait_for(topic, count):
    wait_until(lambda: sum(topic.end_offsets()) >= count, "the records")


def closing_entry(server, action):
    def closing():
        return [entry for entry in server.audit(action=action) if "began" in entry]

    return wait_until(closing, "the closing entry")[-1]


def test_typed_records(serve, kafka):
    server, topic = serve(), kafka.topic(partitions=2)
    headers = [{"name": "hop", "value": "${counter}"}, {"name": "hop"}]
    record = {"key": "k${counter}", "headers": headers, "partition": 1, "timestamp": T0}
    done = send(server.anonymous, topic, value=CANARY, repeat=2, compression="zstd", **record).ok
    assert done == {"taken": 2, "sent": 2, "inDoubt": 0, "warnings": []}
    brief = kafka.topic(config={"retention.ms": 60_000})
    old = {"value": "x", "timestamp": "-1h", "dryRun": True}
    refusal = send(server.anonymous, brief, **old).json
    assert (refusal["status"], refusal["code"], refusal["member"]) == (409, "expired", "timestamp")
    assert refusal["detail"].endswith("; keepTimestamps sends it as it is")
    assert refusal["remedy"] == "keepTimestamps"
    assert send(server.anonymous, brief, **old, keepTimestamps=True).ok["taken"] == 1
    assert send(server.anonymous, topic, value="x", repeat=5, dryRun=True).ok["taken"] == 5
    send(server.anonymous, topic, key="gone", value=None, partition=1, timestamp=T0)
    assert stored(topic) == [
        *(
            Record(CANARY.encode(), b"k%d" % n, 1, T0, [("hop", b"%d" % n), ("hop", None)])
            for n in (1, 2)
        ),
        Record(None, b"gone", 1, T0),
    ]

    started, ended, *_ = server.audit(action="produce")
    assert (started["outcome"], started["topics"]) == ("started", [topic.name])
    assert (ended["outcome"], ended["began"], ended["details"]["sent"]) == (
        "done",
        started["id"],
        2,
    )
    assert server.metric("sluice_records_produced_total", cluster="main") == 3
    assert CANARY not in json.dumps(server.audit()) + server.log + server.page("/metrics")


def test_a_refusal_names_its_member(serve, kafka):
    server = serve()
    limits = {"max.message.bytes": "2000", "message.timestamp.after.max.ms": "1000"}
    topic = kafka.topic(config=limits | {"cleanup.policy": "compact"})
    large = CANARY * 200
    for members, status, member in [
        ({"value": "${" + CANARY + "}"}, 400, "value"),
        ({"key": "${" + CANARY}, 400, "key"),
        ({"headers": [{"name": "a"}, {"name": "b", "value": "${x}"}]}, 400, "headers[1]"),
        ({"headers": [{"value": CANARY}]}, 400, "headers[0].name"),
        ({"value": CANARY, "valueSerde": "int32"}, 400, "value"),
        ({"key": CANARY, "keySerde": "uuid"}, 400, "key"),
        ({"value": "21474836${counter}0", "valueSerde": "int32", "repeat": 5}, 400, "value"),
        ({"keySerde": "nosuch"}, 400, "keySerde"),
        ({"valueSerde": "avro"}, 400, "valueSerde"),
        ({"valueSerde": "protobuf-raw"}, 400, "valueSerde"),
        ({"valueSubject": "depot.Order"}, 400, "valueSubject"),
        ({"valueSchema": "order.avsc"}, 400, None),
        ({"partition": 1}, 404, "partition"),
        ({"partition": -1}, 400, "partition"),
        ({"timestamp": "soon"}, 400, "timestamp"),
        ({"timestamp": -5}, 400, "timestamp"),
        ({"timestamp": 4 * T0}, 400, "timestamp"),
        ({"key": None}, 400, "key"),
        ({"value": large}, 422, "value"),
        ({"key": large}, 422, "key"),
        ({"headers": [{"name": "a", "value": large}]}, 422, "headers"),
        ({"headers": [{"name": ""}] * 10_001}, 400, "headers"),
        ({"repeat": 0}, 400, "repeat"),
        ({"repeat": 100_001}, 400, "repeat"),
        ({"compression": "brotli"}, 400, "compression"),
    ]:
        answer = send(server.anonymous, topic, **{"key": "k", "value": "1"} | members)
        assert (answer.status, answer.json.get("member")) == (status, member), (members, answer)
        assert "--" not in answer.json["detail"]
        assert CANARY not in answer.json["detail"]
    assert send(server.anonymous, topic, key="no tombstone").json["member"] == "value"
    assert {entry["outcome"] for entry in server.audit(action="produce")} == {"refused"}
    assert stored(topic) == []


def test_permissions(serve, kafka):
    mine, other, trail = kafka.topic(), kafka.topic(), kafka.topic()
    missing = unique("missing")
    grant = {"allow": ["messages.write"], "topics": [mine.name, trail.name, missing]}
    server = serve(start=False, roles={"writer": [grant]})
    server.config["clusters"]["alias"] = {"bootstrap": kafka.address}
    server.config["server"]["audit"] = {"cluster": "alias", "topic": trail.name}
    server.save()
    writer, reader = server.user("writer"), server.user("messages.read")
    server.start()
    for write in (send, upload):
        assert write(writer, mine, value="v").status == 200
        assert write(writer, missing, value="v").problem == (404, "not-found")
        for api, topic in [(writer, other), (writer, unique("t")), (reader, mine), (writer, trail)]:
            assert write(api, topic, value=CANARY).problem == (403, "forbidden")
        assert write(reader, mine, value="v", dryRun=True).problem == (403, "forbidden")
        assert write(server.anonymous, mine, value="v").problem == (401, "unauthenticated")
    refused = reader.run("produce", mine, "--cluster", "main", "--value", "v").error
    assert refused == f"sluice: you do not have messages.write on topic {mine}; 0 records sent\n"
    wait_for(mine, 2)
    assert (values(mine), values(other)) == ([b"v", b"v"], [])
    assert missing not in kafka.topic_names()


def test_avro_and_subjects(serve, kafka, registry):
    topic, bare, hidden = kafka.topic(), kafka.topic(), "payroll"
    peer = AvroPeer(registry)
    expected = peer.record(topic, pallet(1)).value
    registry.register(f"{hidden}-value", avro_record("Pay", n="int"), "AVRO")
    registry.register("depot.Count", avro_record("Count", n="int"), "AVRO")
    grant = {"allow": ["messages.write"], "topics": [topic.name, bare.name]}
    server = serve(cluster={"registry": {"url": registry.url}}, roles={"writer": [grant]})
    api, text = server.user("writer"), json.dumps(pallet(1))

    assert send(api, topic, value=text).ok["sent"] == 1
    assert api.run("produce", topic, "--value", text).status == 0
    assert send(api, bare, value=text, valueSubject=f"{topic}-value").ok["sent"] == 1
    assert values(topic) + values(bare) == [expected] * 3
    assert send(api, topic, value='{"id":"x"}').json["member"] == "value"
    assert send(api, bare, value='{"n":1}', valueSubject="depot.Count").ok["sent"] == 1

    for subject in (f"{hidden}-value", "nosuch-key"):
        answer = send(api, bare, value='{"n":1}', valueSubject=subject)
        assert (answer.status, answer.json["member"]) == (403, "valueSubject")
        assert upload(api, bare, value='{"n":1}', valueSubject=subject).status == 403
    near = send(api, bare, value="{}", valueSubject="depot.Cuont").json
    assert (near["status"], near["member"]) == (404, "valueSubject")
    assert near["detail"].endswith("name one with valueSubject (depot.Count is close)")
    typo = f"{hidden}_value"
    assert "is close" not in send(api, bare, value="{}", valueSubject=typo).json["detail"]
    said = api.run("produce", bare, "--value", "{}", "--value-subject", typo).error
    assert "has no subject" in said
    assert "is close" not in said


def test_a_value_is_held_against_the_topic_only_for_its_readers(serve, kafka):
    server, topic = serve(), kafka.topic(*[json.dumps({"pin": CANARY})] * 20)
    both, writer = server.user("messages.read", "messages.write"), server.user("messages.write")
    broken = {"value": '{"broken": ', "dryRun": True}
    refusal = send(both, topic, **broken).json
    assert (refusal["status"], refusal["code"], refusal["member"]) == (409, "mismatch", "value")
    assert refusal["remedy"] == "force"
    assert "are JSON, and this is not valid JSON at line 1, column 12" in refusal["detail"]
    assert upload(both, topic, b"text\n").end["error"]["code"] == "mismatch"
    assert "--force" in both.run("produce", topic, "--value", "text").error
    for choice in ({"force": True}, {"valueSerde": "string"}):
        assert send(both, topic, **broken | choice).ok["taken"] == 1
    assert send(writer, topic, **broken).ok == send(writer, kafka.topic(), **broken).ok
    assert topic.end_offsets() == [20]


def test_unknown_members_take_lenient(serve, kafka, registry):
    topic = kafka.topic()
    registry.register(f"{topic}-value", avro_record("Count", n="int"), "AVRO")
    api = serve(cluster={"registry": {"url": registry.url}}).anonymous
    value = '{"n":1,"a":2,"b":3}'
    refusal = send(api, topic, value=value, dryRun=True).json
    assert (refusal["status"], refusal["member"]) == (400, "value")
    assert refusal["detail"].endswith("(the schema also lacks $.b); lenient leaves them out")
    assert refusal["remedy"] == "lenient"
    assert len(send(api, topic, value=value, lenient=True).ok["warnings"]) == 2
    assert [each[5:] for each in values(topic)] == [b"\x02"]


EXPORT = (
    b'{"format":1,"topic":"t","partition":1,"offset":7,"timestamp":1760000000119,"key":"",'
    b'"valueBase64":"/wDDKA==","headers":[{"name":"a","value":null}]}\n'
)
NUMBERS = b"".join(b"k%d:%d\n" % (n, n) for n in range(60_000))
TYPED = {
    "repeated": ["-k", "k${counter}", "--value", "v${counter}", "--repeat", 300, "-z", "lz4"],
    "nulls": ["--null-key", "--null-value", "-H", "a", "-H", "b=", "-p", 1],
    "not UTF-8": ["-k", b"\xff", "--value", b"\xc3(", "-H", b"h=\xfe"],
    "empty": ["-k", "", "--value", "", "--rate", "0.5"],
    "serde": ["-k", "7", "--key-serde", "int64", "--value", '{"a":1}', "--value-serde", "msgpack"],
    "bad value": ["--value", "21474836${counter}0", "--value-serde", "int32", "--repeat", 9],
    "bad serde": ["--value", "1", "--value-serde", "nosuch"],
    "bad partition": ["--value", "1", "-p", 9],
    "bad variable": ["--value", "${x}"],
    "bad codec": ["--value", "1", "-z", "brotli"],
    "dry run": ["-k", "k", "--value", "v${counter}", "--repeat", 5000, "--dry-run"],
}
LENIENT = ["--lenient", "--empty-value", "tombstone"]
ROWS = ["--as-values", "--skip-lines", 1, "--csv-delimiter", ":", "--key-field", "id"]
INPUTS = {
    "many lines": (NUMBERS, "-K", ":"),
    "many lines, dry": (NUMBERS, "-K", ":", "--dry-run"),
    "an early bad line": (b"a:1\nb\n" + NUMBERS * 8, "-K", ":"),
    "nothing": (b"",),
    "no last newline": (b"\xef\xbb\xbfa\t1\r\n\r\nb\t2", "-K", "\\t"),
    "UTF-16": ("a:\u00e9\r\nb:2\r\n".encode("utf-16"), "-K", ":"),
    "Windows-1252": (b"a\nb\xe9\n", "-k", "k"),
    "named encoding": (b"\xa3\n", "-k", "k", "--encoding", "windows-1250"),
    "binary": (b"a\xff\x00\r\n", "--binary", "-K", "\\xff"),
    "csv": (b'key;value;x\nk;"1\n2";3\nj;;\n', "--input", "csv"),
    "lenient csv": (b'key;value;x\nk;"1\n2";3\nj;;\n', "--input", "csv", *LENIENT),
    "rows": (b"a,b\nid:value\n1:2\n", "--input", "csv", *ROWS),
    "reversed": (
        EXPORT + EXPORT.replace(b'"offset":7', b'"offset":6').replace(b"/wDD", b"/wAA"),
        "--input",
        "export",
    ),
    "bad json, dry": (b'{"key":"k","value":{"a":1}}\n{\n', "--input", "json", "--dry-run"),
    "export": (EXPORT, "--input", "export", "--keep-partitions"),
    "export as lines": (EXPORT,),
}


def test_it_prints_and_sends_what_it_does_locally(serve, kafka, sluice, tmp_path):
    server, file = serve(), tmp_path / "input"
    cases = [(name, b"", flags) for name, flags in TYPED.items()]
    for name, (data, *flags) in INPUTS.items():
        cases += [(name, data, flags), (f"{name} in a file", data, [file, *flags])]
    routes = {kafka.topic(partitions=2): ["-b", kafka.address]}
    routes[kafka.topic(partitions=2)] = ["--server", server.url]
    statuses = set()
    for name, data, flags in cases:
        file.write_bytes(data)
        seen = []
        for topic, route in routes.items():
            result = with_input(sluice, data, "produce", topic, *route, *flags, *STAMP)
            said = [each.replace(topic.name, "T") for each in (result.stderr, result.stdout)]
            seen.append((result.status, *said, topic.end_offsets()))
        assert seen[0][:2] == seen[1][:2], name
        assert seen[0] == seen[1], name
        statuses.add(result.status)
    assert statuses == {0, 2}
    local, remote = map(stored, routes)
    assert len(local) > 120_000
    assert local == remote


@pytest.mark.parametrize(
    "flags", [["-b", "127.0.0.1:1"], ["--value-schema", "a.avsc"], ["--proto-path", "."]]
)
def test_flags_that_a_server_cannot_take(serve, flags):
    said = serve().anonymous.run("produce", "orders", "--value", "1", *flags).error
    assert flags[0] in said
    assert "--server" in said


def start_typing(api, topic):
    """A run whose first line has been sent, and whose second is half typed."""
    running = api.start("produce", topic, stdin=subprocess.PIPE)
    running.process.stdin.write(b"one\ntw")
    wait_for(topic, 1)
    return running


def test_standard_input_is_sent_as_it_comes_until_ctrl_c(serve, kafka):
    server, topic = serve(), kafka.topic()
    running = start_typing(server.anonymous, topic)
    running.process.stdin.write(b"o\nthr")
    wait_for(topic, 2)
    result = running.interrupt()
    assert (result.status, result.stderr) == (
        128 + signal.SIGINT,
        "sluice: cancelled; 2 records sent; the first without an acknowledgement is line 3\n",
    )
    assert values(topic) == [b"one", b"two"]
    entry = closing_entry(server, "upload")
    assert (entry["reason"], entry["details"]["sent"]) == ("cancelled", 2)


def test_ctrl_c_counts_exactly_while_input_is_queued(serve, kafka, tmp_path):
    server, topic = serve(), kafka.topic()
    (tmp_path / "input").write_bytes(NUMBERS * 20)
    with (tmp_path / "input").open() as stdin:
        running = server.anonymous.start("produce", topic, "--rate", 50, stdin=stdin)
    wait_for(topic, 2)
    said = running.interrupt().stderr
    assert f"cancelled; {len(values(topic))} records sent" in said


def test_a_cut_upload_sends_no_half_line(serve, kafka):
    server, topic = serve(), kafka.topic()
    start_typing(server.anonymous, topic).process.kill()
    assert closing_entry(server, "upload")["details"]["sent"] == 1
    whole = Stream(server.anonymous, topic, b'{"whole":true}\na\nb\n')
    whole.answer.take(1, "progress")
    whole.answer.close()
    wait_until(lambda: len(server.audit(action="upload", outcome="failed")) == 2, "the end")
    assert values(topic) == [b"one"]


def test_losing_access_stops_an_upload(serve, kafka):
    server, topic = serve(roles={"writer": [{"allow": ["messages.write"]}]}), kafka.topic()
    running = start_typing(server.user("writer"), topic)
    server.config["roles"]["writer"] = [{"allow": ["messages.read"]}]
    assert server.reload()
    assert running.process.wait(30) == 2
    assert f"messages.write on topic {topic}; 1 record sent" in running.stderr
    assert closing_entry(server, "upload")["reason"] == "revoked"
    assert values(topic) == [b"one"]


@pytest.mark.parametrize(
    ("stop", "said"),
    [(signal.SIGTERM, "is stopping; 1 record sent"), (signal.SIGKILL, "may have been sent")],
)
def test_a_server_that_goes_away(serve, kafka, stop, said):
    server, topic = serve(), kafka.topic()
    running = start_typing(server.anonymous, topic)
    server.running.process.send_signal(stop)
    assert running.process.wait(30) == 2
    assert said in running.stderr
    assert server.audit(action="upload", outcome="started")


def test_only_its_owner_cancels_an_upload(serve, kafka):
    server, topic = serve(), kafka.topic()
    owner, other = server.user("messages.write"), server.user("messages.write")
    answer = Stream(owner, topic, b"{}\none\ntw").answer
    cancel = path(topic, f"uploads/{answer.next_event()['id']}/cancel")
    assert other.post(cancel).problem == (404, "not-found")
    wait_for(topic, 1)
    assert owner.post(cancel).ok == {}
    assert (answer.end["sent"], answer.end["error"]["code"]) == (1, "cancelled")


def test_limits_on_sizes_and_options(serve, kafka, tmp_path):
    limits = {"max_upload": "1MiB", "max_record_body": "1MiB"}
    server, topic = serve(server={"limits": limits}), kafka.topic()
    api, file = server.anonymous, tmp_path / "input"
    file.write_bytes(NUMBERS * 2)
    assert "(max_upload)" in api.run("produce", topic, file).error
    assert upload(api, topic, NUMBERS * 2, whole=True).end["error"]["code"] == "too-large"
    for data, flags in [(b"x" * 2**21, []), (b'value\n"' + NUMBERS * 2, ["--input", "csv"])]:
        result = with_input(server.sluice, data, "produce", topic, "--server", server.url, *flags)
        assert "1 MiB; 0 records sent" in result.error
    for options, member in [
        ({"value": "v"}, "value"),
        ({"input": "xml"}, "input"),
        ({"rate": 0}, "rate"),
        ({"brokerTimeout": "1h"}, "brokerTimeout"),
        ({"base64": True, "key": "*"}, "key"),
    ]:
        assert upload(api, topic, b"line\n", **options).json["member"] == member
    assert stored(topic) == []


@pytest.mark.alone
def test_limits_on_time_and_number(serve, kafka):
    limits = {"request_timeout": "3s", "reads_per_user": 2}
    api, topic = serve(server={"limits": limits}).anonymous, kafka.topic()
    assert Stream(api, topic, b'{"value":').answer.problem == (408, "timeout")
    assert stored(topic) == []

    streams = [Stream(api, topic) for _ in range(2)]
    for write in (send, upload):
        assert write(api, topic, value="v").problem == (429, "too-many")
    # Idle for longer than request_timeout, which is only for the options.
    streams[0].answer.take(5, "progress")
    for data in (b"late", b""):
        streams[0].write(data)
    assert streams[0].answer.end["sent"] == 1
