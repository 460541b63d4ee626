"""--latest: each key's last record, as compaction would leave it."""

import pytest

from harness import Record, wait_until

T0 = 1_760_000_000_000


@pytest.fixture(scope="module")
def stock(kafka):
    """A record each second, and each in a batch of its own."""
    changes = [
        ("oak", "oak low"),
        ("elm", "elm low"),
        ("ash", "ash low"),
        (None, "no key"),
        ("fir", "fir full"),
        ("oak", "oak full"),
        ("elm", None),
        ("ash", None),
        ("yew", "yew low"),
        ("ash", "ash full"),
        (None, "no key"),
    ]
    records = (Record(value, key, 0, T0 + n * 1000) for n, (key, value) in enumerate(changes))
    topic = kafka.topic()
    topic.produce(*records, batch_num_messages=1)
    return topic


STATE = ["fir full", "oak full", "yew low", "ash full"]


def test_deleted_keys_and_records_with_no_key_are_left_out(read, stock):
    result = read(stock, "--latest")
    assert (result.values, result.offsets, result.ending) == (STATE, [4, 5, 8, 9], (0, "end"))
    assert (result.stats["matched"], result.stats["keyless"]) == (4, 2)
    assert read(stock, "--latest", "--count").lines == ["4"]


def test_a_filter_never_sees_an_older_record(read_once, stock):
    assert read_once(stock, "--latest", "--contains", "low").values == ["yew low"]
    assert read_once(stock, "--latest", "--contains", "oak low").ending == (1, "end")
    assert read_once(stock, "--latest", "--where", "value missing").ending == (1, "end")
    assert read_once(stock, "--latest", "--key", "ash").values == ["ash full"]
    assert read_once(stock, "--latest", "--key", "elm").ending == (1, "end")
    script = "if (value === 'oak low') throw new Error('an older record'); return true"
    result = read_once(stock, "--latest", "--script", script)
    assert (result.values, result.ending) == (STATE, (0, "end"))


def test_keys_are_bytes_and_each_partition_has_its_own(read_once, kafka):
    keys = [b"", b"k", b"K", b"k\0", b"\xff", b"\xfe", b"x" * 5000 + b"a", b"x" * 5000 + b"b"]
    records = (Record(value, key, p) for value in ("old", "") for key in keys for p in (0, 1))
    topic, other = kafka.topic(*records, partitions=2), kafka.topic(Record("other", "k"))
    assert read_once(topic, "--latest").by_partition == {p: [*range(8, 16)] for p in (0, 1)}
    assert sorted(read_once(topic, other, "--latest", "--key", "k").values) == ["", "", "other"]


def test_only_a_committed_record_replaces_another(read, kafka):
    topic = kafka.topic(Record("a first", "a"), Record("b first", "b"), Record("c first", "c"))
    topic.transact(Record("a aborted", "a"), Record(None, "b"), commit=False)
    topic.transact(Record("c committed", "c"))
    still_open = topic.begin(Record("c pending", "c"))
    assert read(topic, "--latest").values == ["a first", "b first", "c committed"]
    everything = read(topic, "--latest", "--isolation", "uncommitted")
    assert everything.values == ["a aborted", "c pending"]
    still_open.commit_transaction()
    wait_until(lambda: read(topic, "--latest").values[-1] == "c pending", "the commit")


def test_an_end_gives_the_state_as_it_was(read_once, stock):
    then = ["ash low", "fir full", "oak full"]
    assert read_once(stock, "--latest", "--to", T0 + 6000).values == then
    assert read_once(stock, "--latest", "--to-offset", 6).values == then


def test_offsets_say_which_record_is_last_whatever_the_timestamps(read, kafka):
    changes = [
        ("a", "a replaced", 50),
        ("b", "b replaced", 10),
        ("c", "c deleted", 60),
        ("b", "b last", 70),
        ("a", "a last, stamped early", 20),
        ("c", None, 30),
    ]
    topic = kafka.topic(*(Record(value, key, 0, T0 + time) for key, value, time in changes))
    assert read(topic, "--latest").values == ["b last", "a last, stamped early"]
    # A start picks among the last records. It does not bring back one that was replaced.
    assert read(topic, "--latest", "--from", T0 + 40).values == ["b last"]
    assert read(topic, "--latest", "--to", T0 + 25).values == [
        "b replaced",
        "a last, stamped early",
    ]


def test_newest_first_and_sorted(read, stock):
    assert read(stock, "--latest", "--newest").values == STATE[::-1]
    assert read(stock, "--latest", "--recent", 5).values == ["ash full", "yew low"]
    assert read(stock, "--latest", "--sort", "time", "--limit", 3).values == STATE[:3]


@pytest.mark.parametrize(("order", "step"), [([], 1), (["--newest"], -1)], ids=["oldest", "newest"])
def test_pages_hold_each_key_once(read_once, stock, order, step):
    """Going back, the records that replace those of a later page are before its cursor."""
    values, resume = [], []
    for _ in STATE:
        page = read_once(stock, "--latest", *order, "--limit", 1, *resume)
        values += page.values
        resume = ["--cursor", page.stats["cursor"]]
    assert values == STATE[::step]
    rest = read_once(stock, "--latest", *order, *resume)
    assert (rest.values, rest.ending) == ([], (0, "end"))


def test_a_cursor_keeps_to_the_state_at_its_first_page(read_once, kafka):
    topic = kafka.topic(Record("a then", "a"), Record("b then", "b"))
    cursor = read_once(topic, "--latest", "--limit", 1).stats["cursor"]
    topic.produce(Record("b since", "b"))
    assert read_once(topic, "--latest", "--cursor", cursor).values == ["b then"]


def test_a_newest_first_cursor_keeps_to_that_state_too(read_once, kafka):
    topic = kafka.topic(*(Record(f"{key} {n}", key) for n, key in enumerate("abcab")))
    latest = [topic, "--latest", "--newest"]
    whole = read_once(*latest, "--limit", 1).stats["cursor"]
    early = read_once(*latest, "--limit", 1, "--to-offset", 2).stats["cursor"]
    topic.produce(Record("c since", "c"))
    assert read_once(*latest, "--cursor", whole).values == ["a 3", "c 2"]
    assert read_once(*latest, "--cursor", early).values == ["b 1", "a 0"]


def test_a_summary_is_of_the_current_state(read_once, stock):
    result = read_once(stock, "--latest", "--contains", "full", "--stat", "min:offset")
    assert result.groups == [([], 3, [4])]


def test_a_ceiling_before_the_last_records_are_known_gives_none(read_once, stock):
    result = read_once(stock, "--latest", "--max-scan", 5)
    assert (result.stdout, result.stats["cursor"], result.ending) == ("", None, (3, "scan-ceiling"))
    whole = read_once(stock, "--latest", "--max-scan", 11)
    assert (whole.values, whole.ending) == (STATE, (0, "end"))


@pytest.mark.parametrize("flags", [["--follow"], ["--group", "g"]], ids=["follow", "group"])
def test_a_read_with_no_fixed_end_is_refused(read_once, stock, flags):
    assert flags[0].removeprefix("--") in read_once(stock, "--latest", *flags, stats=False).error
