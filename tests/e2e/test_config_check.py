"""sluice config check, and the same check of masks at a start or a reload."""

import json
import re
import socket

import pytest

from harness import Record, unique
from harness.registry import PEERS, avro_record
from localkafka import ROOT


@pytest.fixture
def check(sluice, kafka, tmp_path):
    """The mask's topics are on line 5, and its paths follow from line 7."""

    def run(topics, *paths, cluster="", brokers=kafka.address, side="value", flags=()):
        lines = ["clusters:", f"  main: {{bootstrap: '{brokers}', {cluster}}}", "masks:"]
        lines += ["  - name: pii", f"    topics: {topics}", f"    {side}:"]
        lines += [f"      - {path}" for path in paths]
        (tmp_path / "s.yaml").write_text("\n".join(lines))
        return sluice.run("config", "check", tmp_path / "s.yaml", *flags)

    return run


@pytest.mark.parametrize("peer", PEERS)
@pytest.mark.parametrize("side", ["key", "value"])
def test_paths_are_compared_through_references(check, kafka, registry, peer, side):
    topic = kafka.topic()
    peer(registry).register(f"{topic}-{side}")
    place = {"cluster": f"registry: '{registry.url}'", "side": side}
    good = check(f"{topic}*", "$.size.unit.name", "$..width", **place)
    assert good.status == 0
    assert re.fullmatch(r"sluice: \S+ is valid\n", good.stderr)

    bad = check(f"{topic}*", "$.id", "$.size.unit.nmae", **place)
    assert re.search(
        r"line 8: \$.size.unit.nmae of the mask pii .*mean \$.size.unit.name", bad.error
    )


def test_a_path_may_be_in_an_older_version_or_in_one_topic_of_several(check, registry):
    base = unique("t")
    registry.register(f"{base}.a-value", avro_record("A", old="int"), "AVRO")
    registry.register(f"{base}.a-value", avro_record("A", new="int"), "AVRO")
    registry.register(f"{base}.b-value", avro_record("B", other="int"), "AVRO")
    registry.register("elsewhere-value", avro_record("C", foreign="int"), "AVRO")
    paths = ["$.old", "$.new", "$.other", "$.foreign"]
    said = check(f"{base}.*", *paths, cluster=f"registry: '{registry.url}'").error
    assert re.findall(r"(\S+) of the mask pii is in no schema", said) == ["$.foreign"]


def test_a_topic_without_a_schema_excuses_only_a_path_that_is_no_typo(check, kafka, registry):
    base = unique("t")
    kafka.topic(name=f"{base}.text")
    registry.register(f"{base}.avro-value", avro_record("A", email="string"), "AVRO")
    cluster = f"registry: '{registry.url}'"
    excused = check(f"{base}.*", "$.telephone", cluster=cluster)
    assert excused.status == 0
    assert re.search(rf"note: .*line 7: .*topic {base}.text: there is no schema", excused.stderr)
    assert "did you mean $.email?" in check(f"{base}.*", "$.emial", cluster=cluster).error
    bare = check(f"{base}.text", "$.email", cluster=cluster)
    assert (bare.status, "was not checked" in bare.stderr) == (0, True)


def test_offline_asks_nobody_and_still_reads_schema_files(check, registry, dead_address, tmp_path):
    (tmp_path / "a.avsc").write_text(avro_record("A", email="string"))
    cluster = f"registry: '{registry.url}', serdes: [{{topics: 'orders.*', value_schema: a.avsc}}]"
    place = {"cluster": cluster, "brokers": dead_address, "flags": ["--offline"]}
    for topics in ["orders.eu", "ord*"]:
        assert check(topics, "$.email", **place).status == 0
        assert "did you mean $.email?" in check(topics, "$.emial", **place).error
    assert "subjects of main: --offline" in check("other", "$.emial", **place).stderr
    assert not registry.requests


def test_it_says_what_it_could_not_check(check, kafka, dead_address):
    result = check(kafka.topic(), "$.a", cluster=f"registry: 'http://{dead_address}'")
    assert result.status == 0
    assert re.search(
        rf"line 2: masks were not compared with the subjects.*{dead_address}", result.stderr
    )
    assert "line 7: $.a of the mask pii was not checked" in result.stderr


def test_a_glob_that_matches_no_topic_gets_a_warning(check, kafka):
    topic = kafka.topic()
    result = check(f"[{topic}, {topic}x]", "$.a")
    assert result.status == 0
    (warning,) = re.findall(r"warning: .*line 5: (.*)", result.stderr)
    assert warning == f"{topic}x of the mask pii matches no topic; did you mean {topic}?"


def test_a_misspelt_topic_is_refused_while_the_right_one_is_in_the_clear(check, kafka):
    base = unique("t")
    kafka.topic(name=f"{base}.orders.v1")
    for typed in ("odrers.v1", "order.v1", "Orders.v1", "orders-v1", "ordrs*"):
        said = check(f"{base}.{typed}", "$.a").error
        assert f"matches no topic, and topic {base}.orders.v1 is in the clear" in said
    assert "is in the clear" in check(f"'*{base[2:]}.ordrs.v1'", "$.a").error
    for planned in ("orders.v2", "orders.v12", "orders.v2*", "offers.v1"):
        assert check(f"{base}.{planned}", "$.a").status == 0


@pytest.fixture(params=["server", "proxy"])
def unstarted(request, serve, proxy, kafka):
    """`unstarted(*masks, **cluster)` is a server or a proxy, and the command that starts it."""

    def make(*masks, **cluster):
        parts = {"start": False, "masks": list(masks), "cluster": cluster}
        if request.param == "server":
            return serve(**parts), "serve"
        return proxy(kafka.address, **parts), "proxy"

    return make


def pii(topics, *paths):
    return {"name": "pii", "topics": list(map(str, topics)), "value": list(paths)}


def test_a_path_that_is_not_in_the_schema_stops_a_start_and_a_reload(
    unstarted, sluice, kafka, registry
):
    topic = kafka.topic()
    registry.register(f"{topic}-value", avro_record("A", email="string"), "AVRO")
    process, command = unstarted(pii([topic], "$.telephone"), registry=registry.url)
    said = sluice.run(command, "--config", process.file).error
    assert "$.telephone of the mask pii is in no schema of its topics" in said
    assert sluice.run("config", "check", process.file).error == said

    process.config["masks"] = [pii([topic], "$.email")]
    process.save()
    process.start()
    process.config["masks"] = [pii([topic], "$.emial")]
    assert not process.reload()
    assert re.search(r"kept the old .*did you mean \$.email\?", process.log)


def test_each_topic_is_checked_against_its_schema_or_its_records(
    unstarted, sluice, kafka, registry
):
    base = unique("pay")
    registry.register(f"{base}.cards-value", avro_record("A", email="string"), "AVRO")
    kafka.topic('{"id": "CANARY"}', name=f"{base}.log")
    record = Record('{"customer": {"email": "CANARY"}}', "CANARY", partition=2)
    orders = kafka.topic(record, Record(None, partition=2), "CANARY", partitions=3)
    topics = [f"{base}*", orders]
    process, command = unstarted(pii(topics, "$.email"), registry=registry.url)
    for words in (["config", "check"], [command, "--config"]):
        refused = sluice.run(*words, process.file)
        assert refused.status == 2
        assert f"not in topic {orders}, where $.customer.email is in the clear" in refused.stderr
        assert "CANARY" not in refused.stderr

    process.config["masks"] = [pii(topics, "$.email", "$.customer.email")]
    process.save()
    assert re.search(rf"warn.*\$.email .* not found in .* topic {base}.log\n", process.start().log)


@pytest.mark.parametrize(
    ("side", "serde", "stored"),
    [
        ("key", "string", b'{"user": {"email": 1}}'),
        ("value", "string", rb'{"user": "{\"email\": 1}"}'),
        ("value", "msgpack", b"\x81\xa4user\x81\xa5email\x01"),
    ],
)
def test_records_are_sampled_through_the_topics_serde(check, kafka, side, serde, stored):
    topic = kafka.topic()
    topic.produce(Record(stored, stored), compression_type="zstd")
    place = {"cluster": f"serdes: [{{topics: '*', {side}: {serde}}}]", "side": side}
    assert "where $.user.email is in the clear" in check(topic, "$.email", **place).error
    assert check(topic, "$.user.email", **place).stderr.count("\n") == 1


def test_records_under_a_schema_that_no_subject_of_the_topic_has(check, kafka, registry):
    schema_id = registry.register("com.example.A", avro_record("A", email="string"), "AVRO")
    topic = kafka.topic(b"\0" + schema_id.to_bytes(4) + b"\x02a")
    said = check(topic, "$.emial", cluster=f"registry: '{registry.url}'").error
    assert "did you mean $.email?" in said


def test_a_field_that_a_new_version_moves_is_an_error(check, registry):
    topic, contact = unique("t"), json.loads(avro_record("Contact", email="string"))
    registry.register(f"{topic}-value", avro_record("A", email="string"), "AVRO")
    registry.register(f"{topic}-value", avro_record("A", contact=contact), "AVRO")
    cluster = f"registry: '{registry.url}'"
    assert "where $.contact.email is in" in check(topic, "$.email", cluster=cluster).stderr
    assert check(topic, "$.email", cluster=cluster).status == 2
    assert check(topic, "$.email", "$.contact.email", cluster=cluster).status == 0


def test_a_start_goes_on_while_the_broker_is_down_and_the_registry_hangs(unstarted, dead_address):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        registry = f"http://127.0.0.1:{silent.getsockname()[1]}"
        process, _ = unstarted(
            pii(["orders"], "$.email"), bootstrap=dead_address, registry=registry
        )
        log = process.start().log
        assert process.running.interrupt().status == 0
    assert re.search(rf"not compared with the topics of \w+: .*{dead_address}", log)
    assert re.search(r"not compared with the subjects of \w+: the registry did not answer", log)
    assert "$.email of the mask pii was not checked in topic orders" in log


def test_a_star_is_sampled_by_the_check_and_not_at_a_start(serve, sluice, kafka):
    name = unique("secret").replace("-", "")
    topic = kafka.topic(json.dumps({"user": {name: 1}}))
    server = serve(masks=[pii(["*"], f"$.{name}")])
    assert "only `sluice config check` reads records" in server.log
    checked = sluice.run("config", "check", server.file)
    assert re.search(rf"topic {topic}, where \$.user.{name} is in", checked.error)


def test_it_refuses_what_serve_refuses(check, sluice, tmp_path):
    for rule in ["value: mspgack", "value_schema: absent.avsc", "vaule: hex"]:
        said = check("t", "$.a", cluster=f"serdes: [{{topics: t, {rule}}}]").error
        assert "s.yaml, line 2" in said
        assert sluice.run("serve", "--config", tmp_path / "s.yaml").error == said
    assert "absent.yaml" in sluice.run("config", "check", tmp_path / "absent.yaml").error


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_the_manuals_example_is_valid_however_it_is_saved(sluice, tmp_path, encoding):
    manual = (ROOT / "docs" / "configuration.md").read_text()
    example = re.search(r"```yaml\n(.*?)```", manual, re.DOTALL)[1]
    (tmp_path / "s.yaml").write_text(example, encoding=encoding, newline="\r\n")
    env = {"SR_PASSWORD": "secret"}
    result = sluice.run("config", "check", "--offline", tmp_path / "s.yaml", env=env)
    assert result.status == 0, result
