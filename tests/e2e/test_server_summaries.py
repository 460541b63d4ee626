"""Summaries, current state and timelines through the API: permissions, masks, ceilings, trail."""

import http.client
import json

import pytest

from harness import Record, Server, Sluice, unique

CANARY = "zq7canary41"
START = 1_700_000_040_000
# The key, city and retries of each order, a second apart. An order with no city is a tombstone.
ORDERS = [
    ("a", "Oslo", 1),
    ("b", "Oslo", 2**70),
    ("c", "Lima", "many"),
    ("a", "Oslo", 3),
    ("c", None, None),
    ("d", "Rome", 5),
]
BY_CITY = {"by": ["$.city"], "stats": ["sum:$.retries"]}


def order(number, key, city, retries):
    value = {"city": city, "retries": retries, "card": {"pin": CANARY}}
    return Record(
        city and json.dumps(value),
        key,
        timestamp=START + 1000 * number,
        headers=[("token", CANARY)],
    )


class Site:
    """A server with three topics. Masks cover `orders`, and the keys of `secrets`."""

    def __init__(self, kafka, sluice, folder):
        self.stem = unique("s")
        kept = {"retention.ms": "-1"}

        def topic(name, *records):
            return kafka.topic(*records, name=f"{self.stem}.{name}", config=kept).name

        self.orders = topic("orders", *(order(n, *each) for n, each in enumerate(ORDERS)))
        self.payments = topic("payments", Record('{"city":"Oslo"}', "a", timestamp=START + 1500))
        self.secrets = topic("secrets", Record('{"city":"Oslo"}', CANARY, timestamp=START + 500))
        self.server = Server(
            sluice,
            folder,
            kafka.address,
            masks=[
                {
                    "name": "pins",
                    "topics": [self.orders],
                    "value": ["$.card.pin"],
                    "headers": ["token"],
                },
                {"name": "keys", "topics": [self.secrets], "key": True},
            ],
            roles={"narrow": [{"allow": ["messages.read"], "topics": [self.orders, self.secrets]}]},
            server={"limits": {"allow_up_to": {"max_scan": 1000}}},
        ).start()
        self.reader = self.server.user("messages.read", "messages.export")
        self.trusted = self.server.user("messages.read", "messages.read.unmasked")
        self.narrow = self.server.user("narrow")

    def trail_of(self, call):
        """An answer that has been read to its end, and the entries that it made."""
        before = len(self.server.audit())
        answer = call()
        assert answer.events if answer.status == 200 else answer.problem
        return answer, self.server.audit()[before:]


@pytest.fixture(scope="module")
def site(kafka, tmp_path_factory, dead_address):
    folder = tmp_path_factory.mktemp("summaries")
    sluice = Sluice(folder, dead_address)
    try:
        made = Site(kafka, sluice, folder / "server")
        yield made
        made.server.close()
    finally:
        sluice.close()


def of_type(answer, kind):
    return [event for event in answer.events if event["type"] == kind]


def counts(answer):
    return [(*group["by"], group["count"]) for group in of_type(answer, "group")]


def test_groups_come_as_events_and_the_trail_has_only_their_numbers(site):
    answer, (started, done) = site.trail_of(lambda: site.reader.read(site.orders, top=2, **BY_CITY))
    assert of_type(answer, "group") == [
        {"type": "group", "by": ["Oslo"], "count": 3, "stats": {"sum:$.retries": 2**70 + 4}},
        {"type": "group", "by": [None], "count": 1, "stats": {"sum:$.retries": None}},
    ]
    assert answer.records == []
    end = answer.end
    assert (end["complete"], end["matched"], end["groups"]) == (True, 6, 4)
    assert end["notNumbers"] == [{"stat": "sum:$.retries", "count": 1}]

    asked = {"summary": "groups", "by": 1, "stats": 1, "masks": ["pins"]}
    assert asked.items() <= started["details"].items()
    assert (asked | {"groups": 4}).items() <= done["details"].items()
    assert "$." not in json.dumps([started, done])


def test_fields_show_masked_text_to_a_masked_reader(site):
    def tops(api):
        answer, (started, _) = site.trail_of(lambda: api.read(site.orders, fields=True, top=1))
        assert started["details"]["summary"] == "fields"
        return {field["path"]: field["top"] for field in of_type(answer, "field")}

    masked, plain = tops(site.reader), tops(site.trusted)
    assert masked["$.city"] == plain["$.city"] == [{"value": "Oslo", "count": 3}]
    assert masked["$.card.pin"] == [{"value": "***", "count": 5}]
    assert plain["$.card.pin"] == [{"value": CANARY, "count": 5}]


def test_latest_gives_records_and_the_filter_sees_only_the_last(site):
    answer, (started, _) = site.trail_of(lambda: site.reader.read(site.orders, latest=True))
    assert [record["offset"] for record in answer.records] == [1, 3, 5]
    assert started["details"]["range"] == {"latest": True}
    older = site.reader.read(site.orders, latest=True, conditions=["$.retries = 1"])
    assert (older.records, older.end["complete"]) == ([], True)


def test_a_summary_at_a_ceiling_says_so_on_every_route(site):
    asked = {"by": ["$.city"], "maxScan": 3}
    answer = site.reader.read(site.orders, **asked)
    assert counts(answer) == [("Oslo", 2), ("Lima", 1)]
    assert all(group["partial"] for group in of_type(answer, "group"))
    assert (answer.end["stop"], answer.end["complete"]) == ("scan-ceiling", False)
    rest = site.reader.read(site.orders, by=["$.city"], cursor=answer.end["cursor"])
    assert counts(rest) == [(None, 1), ("Oslo", 1), ("Rome", 1)]

    printed = site.reader.read(site.orders, route="prints", form="csv", **asked)
    assert printed.end["stop"] == "scan-ceiling"
    assert b"Partial" in printed.output
    with pytest.raises(http.client.IncompleteRead):
        assert site.reader.read(site.orders, route="exports", form="csv", **asked).raw


def test_the_cap_binds_summaries_and_a_follower_that_starts_with_old_records(site):
    tail = {"follow": True, "recent": 2, "maxTime": "100ms"}
    for members in [{"by": ["topic"]}, {"latest": True}, tail]:
        answer = site.reader.read(site.orders, maxScan="none", **members)
        assert answer.events[0]["maxScan"] == 1000, members


def test_exports_and_prints_take_summaries_and_chosen_columns(site):
    file = site.reader.read(site.orders, route="exports", form="csv", top=1, **BY_CITY)
    assert file.raw.decode().splitlines() == ["$.city,count,sum:$.retries", f"Oslo,3,{2**70 + 4}"]
    assert file.headers["Content-Disposition"] == "attachment; filename=summary.csv"
    refused = site.trusted.read(site.orders, route="exports", form="csv", **BY_CITY)
    assert refused.problem == (403, "forbidden")

    select = ["key", "$.card.pin", "$.absent"]
    file = site.reader.read(site.orders, route="exports", form="csv", select=select, limit=1)
    assert file.raw.decode().splitlines() == [",".join(select), "a,***,"]
    printed, (started, _) = site.trail_of(
        lambda: site.reader.read(site.orders, route="prints", form="json", select=select, limit=1)
    )
    assert json.loads(printed.output) == {"key": "a", "$.card.pin": "***", "$.absent": None}
    assert (printed.end["blankColumns"], started["details"]["select"]) == ([2], 3)

    table = site.reader.read(site.orders, route="prints", form="table", terminal=True, width=70)
    assert table.end["complete"]
    assert 40 < max(map(len, table.output.decode().splitlines())) <= 70


def test_a_mistake_is_refused_with_its_member(site):
    wrong = [
        ("reads", {"by": ["topic", "$.["]}, "by[1]"),
        ("reads", {"stats": ["median:$.retries"]}, "stats[0]"),
        ("reads", {"by": ["topic"], "count": True}, "count"),
        ("reads", {"sort": "size"}, "sort"),
        ("reads", {"by": ["topic"], "follow": True}, None),
        ("reads", {"select": ["key"]}, None),
        ("prints", {"fields": True, "count": True}, "count"),
        ("prints", {"select": ["key", "$.["]}, "select[1]"),
        ("prints", {"width": 10_001}, "width"),
    ]
    for route, members, member in wrong:
        answer = site.reader.read(site.orders, route=route, **members)
        assert (answer.problem, answer.json.get("member")) == ((400, "invalid"), member), members
    for form in ["export", "value"]:
        answer = site.reader.read(site.payments, route="exports", form=form, by=["topic"])
        assert answer.problem == (400, "invalid"), form


def test_routes_for_single_records_refuse_the_members_and_saved_searches_keep_them(site):
    record = f"/clusters/main/topics/{site.orders}/partitions/0/records/0"
    assert site.reader.get(record + "?latest=true").problem == (400, "invalid")
    replay = {"topic": site.orders, "records": [{"partition": 0, "offset": 0}], "to": "x"}
    refused = site.reader.post("/clusters/main/replays", replay | {"latest": True})
    assert refused.problem == (400, "invalid")

    for name, members in enumerate(
        [BY_CITY | {"top": 3, "latest": True}, {"fields": True}, {"sort": "time"}]
    ):
        search = {"topics": [site.orders]} | members
        draft = {"name": str(name), "cluster": "main", "search": search}
        assert site.reader.post("/searches", draft).ok["search"] == search


def test_what_a_mask_hides_cannot_be_grouped_added_up_or_compared(site):
    for topic, members, member in [
        (site.orders, {"by": ["topic", "$.card.pin"]}, "by[1]"),
        (site.orders, {"by": ["header:token"]}, "by[0]"),
        (site.orders, {"stats": ["sum:$.retries", "distinct:$.card.pin"]}, "stats[1]"),
        (site.secrets, {"by": ["key"]}, "by[0]"),
        (site.secrets, {"latest": True}, "latest"),
    ]:
        answer = site.reader.read(topic, **members)
        assert (answer.problem, answer.json["member"]) == ((403, "masked"), member), members
        assert site.server.audit()[-1]["reason"] == "masked"
        assert site.trusted.read(topic, **members).end["complete"]
    assert site.narrow.read(site.payments, by=["topic"]).problem == (403, "forbidden")
    assert counts(site.narrow.read(f"{site.stem}.*", by=["topic"])) == [
        (site.orders, 6),
        (site.secrets, 1),
    ]


def test_a_timeline_goes_on_without_the_topics_that_are_refused(site):
    whole = site.reader.read(f"{site.stem}.*", sort="time", limit=4)
    assert [(record["topic"], record["timestamp"] - START) for record in whole.records] == [
        (site.orders, 0),
        (site.secrets, 500),
        (site.orders, 1000),
        (site.payments, 1500),
    ]

    answer, (forbidden, masked, started, done) = site.trail_of(
        lambda: site.narrow.read(site.payments, site.orders, site.secrets, sort="time", key="a")
    )
    assert [record["offset"] for record in answer.records] == [0, 3]
    assert [topic["name"] for topic in answer.events[0]["topics"]] == [site.orders]
    end = answer.end
    assert (end["stop"], end["complete"], end.get("error")) == ("end", False, None)
    reasons = {failed["topic"]: failed["reason"] for failed in end["failedTopics"]}
    assert reasons.keys() == {site.payments, site.secrets}
    assert "you do not have messages.read" in reasons[site.payments]
    assert 'the mask "keys"' in reasons[site.secrets]

    assert [(e["outcome"], e.get("reason"), e["topics"]) for e in (forbidden, masked)] == [
        ("refused", "forbidden", [site.payments]),
        ("refused", "masked", [site.secrets]),
    ]
    assert forbidden["details"]["needs"] == "messages.read"
    assert (started["topics"], done["topics"]) == ([site.orders], [site.orders])
    assert (done["outcome"], done["details"]["failedTopics"]) == ("done", 2)
    assert done["details"]["range"] == {"sorted": True}
    assert "needs" not in done["details"]


def test_a_timeline_with_no_topic_left_is_refused(site):
    answer, (entry,) = site.trail_of(lambda: site.narrow.read(site.payments, sort="time"))
    assert answer.problem == (403, "forbidden")
    assert (entry["topics"], entry["details"]["needs"]) == ([site.payments], "messages.read")

    answer, (entry,) = site.trail_of(
        lambda: site.narrow.read(site.payments, site.secrets, sort="time", key="a")
    )
    assert answer.problem[0] == 403
    assert (entry["outcome"], entry["topics"]) == ("refused", [site.payments, site.secrets])

    # A file that lacks a topic is cut.
    topics = [site.orders, unique("absent")]
    with pytest.raises(http.client.IncompleteRead):
        assert site.reader.read(*topics, route="exports", form="csv", sort="time").raw


def test_the_canary_is_in_no_masked_answer_refusal_log_or_entry(site):
    around = ["$", "$.card", "$.*", "$..*", "$.card.*", "$..pin", "$.card.pin", "value", "key"]
    around += ["header:token", "header:TOKEN", "key:$"]
    asked = [{"by": [target]} for target in around]
    asked += [{"stats": [f"{name}:$..*"]} for name in ["min", "max", "distinct"]]
    asked += [{"fields": True, "top": 100}, {"latest": True}, {"sort": "time"}]
    asked += [{"by": [f"$[{CANARY}"]}, {"by": [CANARY]}, {"stats": [f"{CANARY}:key"]}]
    asked += [{"sort": CANARY}, {"by": [f"time:{CANARY}"]}]
    seen = []
    for topic in [site.orders, site.secrets]:
        seen += [site.reader.read(topic, **members).raw for members in asked]
        for route in ["prints", "exports"]:
            columns = site.reader.read(topic, route=route, form="csv", select=around)
            assert b"***" in columns.raw
            seen.append(columns.raw)
            seen.append(site.reader.read(topic, route=route, form="csv", select=[CANARY]).raw)
    # These name it themselves, so only their entries and the log matter.
    assert site.reader.read(site.orders, by=[f"$.{CANARY}"], stats=[f"sum:$.{CANARY}"]).end
    stray = {"sort": "time", "filter": {"mode": "contains", "text": "half"}}
    for api in [site.reader, site.narrow]:
        assert api.read(site.orders, CANARY, **stray).end["failedTopics"]

    answers = b"\n".join(seen).decode()
    assert answers.count("***") > 20
    for text in [answers, site.server.log, json.dumps(site.server.audit())]:
        assert CANARY not in text.lower()


def test_a_timeline_that_outgrows_its_memory_keeps_to_the_servers_disk(serve, kafka, tmp_path):
    topics = [kafka.topic(*["x" * 500_000] * 12) for _ in range(2)]
    scratch = tmp_path / "scratch"
    server = serve(start=False, server={"limits": {"memory": "1MiB", "disk": "1MiB"}})
    server.start(env={"TMPDIR": str(scratch)})

    def timeline():
        return server.anonymous.read(*topics, sort="time", preview=2**20)

    answer = timeline()
    assert (answer.records, answer.end["error"]["code"]) == ([], "limit")
    assert "(disk)" in answer.end["error"]["detail"]

    server.config["server"]["limits"]["disk"] = "1GiB"
    assert server.reload()
    end = timeline().end
    assert (end["error"]["code"], end["cursor"]) == ("unavailable", None)
    assert str(scratch) not in json.dumps(end)
    assert "TMPDIR" in server.log
    assert [entry["reason"] for entry in server.audit(outcome="failed")] == ["limit", "unavailable"]

    scratch.mkdir()
    answer = timeline()
    assert (len(answer.records), answer.end["complete"]) == (24, True)
