"""How the console says that a read goes and ends, the ways on from there, and the histogram."""

import gzip
import re

import pytest
from playwright.sync_api import expect

from harness import Record
from harness.browser import held_address
from harness.messages_screen import MessagesScreen
from harness.waiting import wait_until

NEEDLE = {"mode": "contains", "text": "needle"}
NOON = 1_760_011_200_000  # 2025-10-09 12:00 UTC
KEPT = {"retention.ms": "-1"}


@pytest.fixture
def screen_of(open_console):
    return lambda server, **options: MessagesScreen(open_console(server, **options))


@pytest.fixture
def address():
    with held_address() as held:
        yield held


def haystack(kafka, size, needles):
    return kafka.topic(*(f"needle {n}" if n in needles else f"hay {n}" for n in range(size)))


def ids(offsets):
    return [f"0-{offset}" for offset in offsets]


def heading(screen, name):
    return screen.page.get_by_role("heading", name=name, exact=True)


def test_most_recent_says_how_far_it_looked_and_offers_the_rest(serve, kafka, screen_of):
    topic = haystack(kafka, 500, {3, 350})
    screen = screen_of(serve()).open(topic, recent=200, filter=NEEDLE)
    screen.says("1 match in 200 records", "searches only the newest 200 records")
    screen.review("status-recent")
    screen.button("Search older records too").click()
    screen.says("Reached the end: 2 matches in 500 records")
    expect(screen.page.get_by_role("combobox", name="Start", exact=True)).to_have_value("newest")

    screen.open(topic, recent=100, filter=NEEDLE)
    expect(heading(screen, "No recent matches")).to_be_visible()
    expect(screen.page.get_by_text("searches only the newest 100 records")).to_have_count(1)
    screen.review("status-recent-none")
    screen.button("Search older records too").click()
    screen.shows(ids([3, 350]))


def test_an_empty_table_names_what_was_searched(serve, kafka, screen_of):
    topic = haystack(kafka, 30, {3})
    screen = screen_of(serve()).open(topic, filter={"mode": "contains", "text": "thread"})
    expect(screen.page.get_by_text("Searched 30 records, which is the whole topic")).to_be_visible()
    screen.open(topic, offset=10, filter=NEEDLE)
    expect(screen.page.get_by_text("Searched 20 records from offset 10")).to_be_visible()
    screen.button("Switch to From the beginning").click()
    screen.shows(ids([3]))
    screen.open(topic, to=NOON)
    expect(heading(screen, "No records in this range")).to_be_visible()
    screen.open(kafka.topic())
    expect(heading(screen, "This topic is empty")).to_be_visible()


def test_no_matches_says_what_was_not_searched_and_offers_it(serve, kafka, screen_of):
    topic = kafka.topic(Record("a", "ord-7"), Record("b", headers=[("order", "ord-7")]), "c")
    screen = screen_of(serve()).open(topic, recent=200)
    screen.says("3 records")
    screen.search("ord-7 ")
    expect(heading(screen, "No matches")).to_be_visible()
    expect(screen.page.get_by_text("not in keys or headers")).to_contain_text("ends with a space")
    screen.review("status-oversights")
    screen.button("Search without the space").click()
    expect(screen.button("Search without the space")).to_have_count(0)
    expect(screen.filter).to_have_value("ord-7")
    screen.button("Search keys and headers too").click()
    screen.shows(ids([0, 1]))


def test_continue_keeps_to_the_limit_and_load_more_adds_as_many(serve, kafka, screen_of):
    topic = haystack(kafka, 20, ())
    screen = screen_of(serve(server={"limits": {"max_scan": 3}})).open(topic, limit=5)
    for button, count in [("Continue", 5), ("Load more", 8), ("Continue", 10)]:
        screen.button(button).click()
        screen.says(f"{'Stopped before the end' if count == 8 else 'Reached the limit'}: {count} ")
    screen.shows(ids(range(10)))


def test_a_record_that_a_script_throws_at_can_be_opened_and_passed(serve, kafka, screen_of):
    topic = kafka.topic('{"a":{"n":1}}', '{"odd":1}', '{"a":{"n":1}}', '{"a":{"n":2}}')
    script = {"mode": "script", "text": "return value.a.n == 1"}
    screen = screen_of(serve()).open(topic, newest=True, filter=script)
    screen.says("Failed: 1 match")
    expect(screen.button("Continue")).to_have_count(0)
    screen.button("Open the record").click()
    expect(screen.pane).to_contain_text("odd: 1")
    screen.review("status-threw")
    screen.button("Pass it and continue").click()
    passed = "Passed without being searched: offset 1 of partition 0"
    screen.says("Ended with gaps: 2 matches", passed)
    screen.shows(ids([0, 2]))

    screen.button("Copy link").click()
    link = screen.console.clipboard()
    screen.console.go("/preferences").page.goto(link)
    screen.says("Ended with gaps: 2 matches", passed)


def test_a_follow_says_when_the_server_has_frozen(serve, kafka, screen_of):
    topic, server = kafka.topic(), serve()
    screen = screen_of(server).open(topic, follow=True)
    screen.says("Live")
    topic.produce("before")
    screen.shows(ids([0]))
    with server.running.suspended():
        topic.produce("during")
        screen.says("No answer", "The server has sent nothing")
        screen.review("status-silent")
    screen.says("Live")
    screen.shows(ids([0, 1]))


def test_a_follow_goes_on_after_the_histogram_with_nothing_lost(serve, kafka, screen_of):
    topic = kafka.topic(config=KEPT)
    screen = screen_of(serve()).open(topic, follow=True)
    screen.says("Live")
    topic.produce(*(Record("v", timestamp=NOON + minute * 60_000) for minute in range(3)))
    screen.shows(ids(range(3)))
    plot = screen.page.get_by_role("slider", name="Time range")
    for count, back in [(4, screen.button("Zoom out").click), (5, screen.page.go_back)]:
        expect(plot).to_have_attribute("aria-valuetext", re.compile("Records per"))
        plot.press("Home")
        plot.press("Enter")
        screen.says("Reached the end: 1 record")
        expect(screen.page).to_have_url(re.compile(str(NOON)))
        topic.produce(Record("meanwhile", timestamp=NOON + count * 60_000))
        back()
        screen.says("Live")
        screen.shows(ids(range(count)))


def test_a_read_goes_on_past_a_ceiling_or_the_limit_with_each_record_once(serve, kafka, screen_of):
    needles = [150, 199, 200, 450, 999]
    topic = haystack(kafka, 1000, needles)
    screen = screen_of(serve(server={"limits": {"max_scan": 100}})).open(topic, filter=NEEDLE)
    screen.says("Stopped at the 100-record scan ceiling")
    expect(heading(screen, "The search did not finish")).to_be_visible()
    screen.review("status-ceiling")
    screen.button("Continue").click()
    screen.says("Stopped before the end: 2 matches in 200 records")
    expect(screen.status).to_be_focused()
    screen.button("Search the whole topic").click()
    screen.says("Reached the end: 5 matches in 1,000 records")
    screen.shows(ids(needles))

    screen.open(topic, limit=4)
    screen.says("Reached the limit: 4 records")
    screen.button("Load more").click()
    screen.shows(ids(range(8)))


def test_a_cap_that_cannot_be_lifted_is_named(serve, kafka, screen_of):
    server = serve(server={"limits": {"allow_up_to": {"max_scan": 100}}})
    screen = screen_of(server).open(haystack(kafka, 250, {249}), filter=NEEDLE)
    screen.button("Search the whole topic").click()
    screen.says("This server allows no more")
    expect(screen.button("Search the whole topic")).to_have_count(0)
    screen.button("Continue").click()
    screen.says("Reached the end: 1 match in 250 records")


def test_a_slow_read_can_be_stopped_and_runs_out_of_time(serve, kafka, relay, screen_of):
    topic = kafka.topic(config=KEPT).fill_segments(4, 3)
    server = serve(cluster={"bootstrap": relay.address})
    relay.hold_fetches(after=2)
    screen = screen_of(server).open(topic, filter={"mode": "regex", "text": "."})
    expect(screen.status).to_contain_text(re.compile(r"Searching.*records?/s"))
    progress = screen.page.get_by_role("progressbar", name="Read")
    expect(progress).to_have_attribute("aria-valuenow", re.compile(r"^[1-9]\d$"))
    expect(screen.status.get_by_role("status")).to_have_text("Searching")
    screen.review("status-running")
    screen.button("Stop").click()
    screen.says("Stopped before the end")

    server.config["server"]["limits"] = {"max_time": "1s"}
    assert server.reload()
    screen.button("Continue").click()
    screen.says("Ran out of time after 1 s")
    relay.release()
    screen.button("Search the whole topic").click()
    screen.says("Reached the end: 12 matches in 12 records")
    screen.shows(ids(range(12)))


def test_following_misses_and_repeats_nothing_across_a_pause_or_a_restart(
    serve, kafka, screen_of, address
):
    topic = kafka.topic("old")
    server = serve(server={"listen": address})
    screen = screen_of(server).open(topic, follow=True)
    screen.console.expect_failures()
    expect(heading(screen, "Waiting for new records")).to_be_visible()
    topic.produce("a", "b")
    screen.shows(ids([1, 2]))
    screen.button("Pause").click()
    screen.says("Paused: 2 records")
    topic.produce("c", "d")
    screen.button("Resume").click()
    screen.says("Live")
    screen.shows(ids(range(1, 5)))

    server.running.process.kill()
    screen.says("Failed: 4 records", "The connection to the server was lost")
    screen.review("status-lost")
    topic.produce("e")
    server.start()
    screen.button("Continue").click()
    screen.shows(ids(range(1, 6)))

    topic.produce(*map(str, range(10_020)))
    screen.says("10,025 records", "Dropped the oldest 25 rows")
    plot = screen.page.get_by_role("slider", name="Time range")

    def counts_the_dropped_rows():
        for key in ("Escape", "Home", "Shift+End"):
            plot.press(key)
        return plot.get_attribute("aria-valuetext").startswith("10,025 records")

    wait_until(counts_the_dropped_rows, "the histogram to have every record")
    screen.review("status-live")


def test_gaps_and_failures_never_read_as_no_matches(serve, kafka, screen_of):
    topic = kafka.topic(b"\0\0\0\0\x07\x02a", "hay")
    transaction = topic.begin("needle")
    screen = screen_of(serve()).open(topic, filter=NEEDLE)
    screen.says("Ended with gaps", "1 value has Schema Registry framing")
    screen.says("An open transaction holds back 1 offset of partition 0")
    expect(heading(screen, "Some records could not be searched")).to_be_visible()
    screen.review("status-gaps")
    transaction.abort_transaction()

    screen.open(topic, valueSerde="int32")
    screen.says("1 key or value was taken as text", "1 key or value was not decoded exactly")
    screen.open(topic, filter={"mode": "script", "text": "return value.broken.field"})
    expect(screen.status.get_by_role("alert")).to_contain_text("script threw")
    expect(heading(screen, "The search did not finish")).to_be_visible()


def test_values_that_could_not_be_searched_count_over_a_continue(serve, kafka, screen_of):
    topic = kafka.topic(*[gzip.compress(b"hay")] * 3, "hay", "hay")
    screen = screen_of(serve(server={"limits": {"max_scan": 2}})).open(topic, filter=NEEDLE)
    for count in (2, 3):
        screen.says(f"{count} values could not be searched: likely compressed with gzip.")
        screen.button("Continue").click()
    screen.says("Ended with gaps: 0 matches in 5 records", "3 values could not be searched")
    expect(heading(screen, "Some records could not be searched")).to_be_visible()


def test_what_retention_took_and_what_a_mask_withheld_are_told(serve, kafka, screen_of):
    topic = kafka.topic(*(f'{{"pin":{n}}}' for n in range(6)), '{"pin":')
    server = serve(masks=[{"name": "pii", "topics": ["*"], "value": ["$.pin"]}])
    screen = screen_of(server).open(topic, limit=2)
    screen.says("Reached the limit")
    topic.delete_before(5)
    screen.button("Load more").click()
    screen.says("Retention deleted records before they were read: 3 offsets of partition 0")
    screen.says("1 key or value was withheld or not decoded exactly")


def test_a_follower_is_told_what_retention_took_during_a_pause(serve, kafka, screen_of):
    topic = kafka.topic("first")
    screen = screen_of(serve()).open(topic, follow=True, offset=0)
    screen.shows(["0-0"])
    screen.button("Pause").click()
    topic.produce("gone", "gone", b"\0\0\0\0\x07\x02a")
    topic.delete_before(3)
    screen.button("Resume").click()
    screen.says(
        "Live",
        "Retention deleted records before they were read",
        "1 value has Schema Registry framing",
    )
    screen.shows(["0-0", "0-3"])


def test_the_histogram_narrows_the_time_range_by_pointer_and_keyboard(serve, kafka, screen_of):
    minutes = [minute for minute in range(80) for _ in range(1 + minute % 5)]
    records = (Record(str(minute), timestamp=NOON + minute * 60_000) for minute in minutes)
    topic = kafka.topic(*records, config=KEPT)
    screen = screen_of(serve(), timezone="Asia/Kolkata").open(topic, limit=230)
    page = screen.page
    histogram = screen.histogram
    expect(histogram).to_contain_text("Records per minute on 2025-10-09 · all 240")
    screen.button("Load more").click()
    screen.says("Reached the end: 240 records")
    expect(histogram).not_to_contain_text(" · ")

    plot = page.get_by_role("slider", name="Time range")
    box = plot.bounding_box()

    def point_at(minute):
        page.mouse.move(box["x"] + box["width"] * (minute + 0.5) / 80, box["y"] + 10)

    point_at(19)
    expect(histogram).to_contain_text("5 records, 2025-10-09 17:49:00 to 17:50:00")
    page.mouse.down()
    point_at(10)
    screen.review("histogram-drag")
    page.mouse.up()
    screen.says("Reached the end: 30 records")
    expect(page.get_by_role("combobox", name="Start", exact=True)).to_have_value("time")
    expect(page).to_have_url(re.compile(f"{NOON + 600_000}.*{NOON + 1_199_999}"))
    screen.review("histogram-narrowed")

    page.mouse.move(0, 0)
    for key in ["Home", *["Shift+ArrowRight"] * 6]:
        plot.press(key)
    expect(plot).to_have_attribute("aria-valuetext", "3 records, 2025-10-09 17:40:00 to 17:41:10")
    plot.press("Enter")
    screen.says("Reached the end: 3 records")
    expect(plot).to_be_focused()
    plot.press("Backspace")
    screen.says("Reached the end: 30 records")
    screen.button("Zoom out").click()
    screen.says("Reached the limit: 230 records")
    expect(screen.button("Zoom out")).to_have_count(0)
