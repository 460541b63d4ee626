"""The indexes that a server keeps."""

import json

import pytest

from harness import Record, wait_until

COUNT = 12_000
MASK = {"name": "pii", "topics": ["*"], "value": ["$.email"]}


def people(kafka, hidden):
    values = ({"id": f"p{n}", "email": hidden(n), "note": "x" * 150} for n in range(COUNT))
    return kafka.topic(*(Record(json.dumps(value)) for value in values))


def word(text):
    return {"mode": "contains", "text": text, "word": True}


def wait_for_indexes(server, count):
    wait_until(lambda: server.log.count(" offsets in ") >= count, "the indexes")


def test_a_masked_reader_has_the_speed_and_learns_nothing(hurried, serve, kafka):
    one = people(kafka, lambda n: f"zq{n}@example.com")
    other = people(kafka, lambda n: "p7000 " * (n % 40))
    server = serve(masks=[MASK], index=[{"topics": [str(one), str(other)]}])
    masked = server.user("messages.read")
    unmasked = server.user("messages.read", "messages.read.unmasked")
    wait_for_indexes(server, 4)

    def seen(api, topic, **search):
        end = api.read(topic, **search).end
        return end["matched"], end["scanned"], end["skipped"], end["complete"]

    for search, matches in [
        ({"filter": word("p7000")}, 1),
        ({"filter": word("zq7000")}, 0),
        ({"conditions": ["$.id = p7000"], "newest": True}, 1),
    ]:
        matched, _, skipped, complete = counts = seen(masked, one, **search)
        assert (matched, skipped > COUNT / 2, complete) == (matches, True, True)
        assert counts == seen(masked, other, **search)
    matched, _, skipped, _ = seen(unmasked, one, filter=word("zq7000"))
    assert (matched, skipped > COUNT / 2) == (1, True)
    assert seen(unmasked, one, filter=word("zq7000"), noIndex=True) == (1, COUNT, 0, True)

    result = masked.run("read", one, "-w", "p7000")
    assert (result.values[0]["email"], "the index skipped" in result.stderr) == ("***", True)
    assert server.audit()[-1]["details"]["skipped"] > COUNT / 2


def test_it_follows_the_topic_the_masks_and_the_file(hurried, sluice, serve, kafka):
    topic = kafka.topic('{"id":"first","email":"zq1"}')
    server = serve(masks=[MASK], index=[{"topics": [str(topic)]}])
    reader = server.user("messages.read")

    def listed():
        flags = ["--data-dir", server.data_dir, "-b", kafka.address]
        return [each["offsets"] for each in sluice.run("index", *flags).records]

    wait_for_indexes(server, 2)
    topic.produce('{"id":"second","email":"zq2"}')
    wait_until(lambda: listed() == [2, 2], "the new record")
    assert reader.read(topic, filter=word("zq2")).end["skipped"] == 2

    server.config["masks"] = [MASK | {"value": ["$.id"]}]
    assert server.reload()
    assert reader.read(topic, filter=word("zq2")).values == ['{"id":"***","email":"zq2"}']
    wait_for_indexes(server, 4)
    assert listed() == [2, 2]

    del server.config["index"]
    assert server.reload()
    wait_until(lambda: listed() == [], "the indexes to go")


def test_a_misspelt_topic_or_field_is_logged(hurried, serve, kafka):
    topic = kafka.topic('{"id":1}')
    server = serve(index=[{"topics": [str(topic), "no-such-topic"], "fields": ["$.di"]}])
    wait_until(lambda: "has $.di" in server.log, "the warning")
    assert server.log.count("no-such-topic") == 1


def test_it_keeps_within_its_disk(hurried, serve, kafka):
    topic = people(kafka, str)
    limits = {"limits": {"index_disk": "12kB"}}
    server = serve(index=[{"topics": [str(topic)]}], server=limits)
    wait_for_indexes(server, 1)
    assert sum(file.stat().st_size for file in server.data_dir.rglob("*.spans")) <= 12_000
    end = server.anonymous.read(topic, filter=word("p3")).end
    assert (end["matched"], 0 < end["skipped"] < COUNT / 2) == (1, True)


@pytest.mark.parametrize(
    ("section", "said"),
    [
        (["orders"], "must be a list such as"),
        ([{"fields": ["$.id"]}], "topics"),
        ([{"topics": ["orders"], "fields": ["id"]}], "has $. before it"),
    ],
)
def test_a_mistake_in_the_section_is_named(sluice, serve, section, said):
    server = serve(start=False, index=section)
    assert said in sluice.run("config", "check", "--offline", server.file).error
