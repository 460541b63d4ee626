"""sluice config check."""

import re

import pytest

from harness import unique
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
    assert re.search(r"line 8: \$.size.unit.nmae of the mask pii .*did you mean name\?", bad.stderr)
    assert (bad.status, "warning" in bad.stderr) == (
        (0, True) if peer.kind == "JSON" else (2, False)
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
    assert re.search(rf"warning: .*line 7: .*topic {base}.text has no schema", excused.stderr)
    assert "did you mean email?" in check(f"{base}.*", "$.emial", cluster=cluster).error
    bare = check(f"{base}.text", "$.email", cluster=cluster)
    assert (bare.status, "was not checked" in bare.stderr) == (0, True)


def test_offline_asks_nobody_and_still_reads_schema_files(check, registry, dead_address, tmp_path):
    (tmp_path / "a.avsc").write_text(avro_record("A", email="string"))
    cluster = f"registry: '{registry.url}', serdes: [{{topics: 'orders.*', value_schema: a.avsc}}]"
    place = {"cluster": cluster, "brokers": dead_address, "flags": ["--offline"]}
    for topics in ["orders.eu", "ord*"]:
        assert check(topics, "$.email", **place).status == 0
        assert "did you mean email?" in check(topics, "$.emial", **place).error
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
