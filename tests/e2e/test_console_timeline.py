"""Looking for an id in every topic, from the Topics screen."""

import gzip
import json

from playwright.sync_api import expect

from harness import Record, segments
from harness.kafka import unique
from harness.messages_screen import MessagesScreen
from harness.server import PASSWORD

NOON = 1_760_011_200_000  # 2025-10-09 12:00 UTC
KEPT = {"retention.ms": "-1"}
MARKUP = "<img src=x><b>bold</b>"


class TimelineScreen:
    """The Topics screen of a user who may read only the topics whose names start with `space`."""

    def __init__(self, serve, open_console, space, **sections):
        grant = {"allow": ["messages.read"], "topics": [f"{space}.*"]}
        self.server = serve(roles={"shop": [grant]}, **sections)
        self.server.user("shop", name="ada", password=PASSWORD)
        self.console = open_console(self.server, user="ada")
        self.page = page = self.console.page
        self.box = page.get_by_role("textbox", name="Find an id in every topic")
        self.period = page.get_by_role("combobox", name="Period")
        self.status = page.get_by_role("region", name="Search status")
        self.lanes = page.get_by_role("region", name="Lanes")
        self.table = page.get_by_role("table", name="Timeline")
        self.rows = self.table.get_by_role("rowgroup").last.get_by_role("row")

    def find(self, text):
        self.box.fill(text)
        self.box.press("Enter")

    def press(self, name):
        self.status.get_by_role("button", name=name, exact=True).click()

    def says(self, *texts):
        for text in texts:
            expect(self.status).to_contain_text(text)

    def column(self, number):
        return self.rows.locator(f"[role=cell]:nth-child({number})")


def test_an_id_is_followed_through_the_topics_that_the_user_may_read(serve, kafka, open_console):
    space = unique("shop")

    def topic(name, *records):
        return kafka.topic(*records, name=f"{space}.{name}", partitions=2, config=KEPT)

    def at(milliseconds, value, **parts):
        return Record(json.dumps(value), timestamp=NOON + milliseconds, **parts)

    topic(
        "orders",
        at(0, {"status": "NEW", "memo": MARKUP}, key="ord-7"),
        at(5, {"status": "NEW"}, key="ord-8"),
        at(201_370, {"status": "SENT"}, key="ord-7", partition=1),
    )
    topic("payments", at(120, {"pad": "." * 300, "order": "ORD-7", "card": "top-secret"}))
    topic("shipping", at(0, {}), at(1370, {"van": 3}, headers=[("order", "ord-7")]))
    topic("returns")
    kafka.topic("ord-7 in a topic that is not hers")
    masks = [{"name": "cards", "topics": f"{space}.payments", "value": ["$.card"]}]
    screen = TimelineScreen(serve, open_console, space, masks=masks)
    page = screen.page

    screen.find(" ord-7 ")
    screen.says("Reached the end: 4 matches in 6 records scanned, from 4 topics")
    screen.says(f"What masks hide was not searched, in {space}.payments")
    expect(screen.box).to_be_focused()
    assert page.url.endswith("/c/main/topics#find=ord-7")
    expect(screen.lanes.get_by_role("listitem")).to_have_text(
        [f"{space}.orders 2", f"{space}.payments 1", f"{space}.shipping 1"]
    )
    expect(screen.column(1).first).to_have_text("2025-10-09 12:00:00.000")
    expect(screen.column(2)).to_have_text(["", "+120 ms", "+1.25 s", "+3 min 20 s"])
    expect(screen.column(3)).to_contain_text(["orders", "payments", "shipping", "orders"])
    expect(screen.table.locator("mark")).to_have_text(["ord-7", "ORD-7", "ord-7"])
    expect(screen.rows.nth(2)).to_contain_text("In header order")
    expect(page.locator("main img, main b")).to_have_count(0)
    assert "top-secret" not in page.content()
    screen.console.review("timeline")

    screen.column(3).nth(2).click()
    pane = MessagesScreen(screen.console).pane
    expect(pane).to_contain_text("van: 3")
    reads = []
    page.on("request", lambda sent: '"sort"' in (sent.post_data or "") and reads.append(sent))
    page.go_back()
    screen.lanes.locator("a").last.click()
    expect(pane).to_contain_text("Partition 1 · Offset 0")
    assert not reads
    page.go_back()
    page.reload()
    expect(screen.rows).to_have_count(4)
    expect(screen.box).to_have_value("ord-7")

    screen.period.select_option("Last hour")
    screen.find("ord-7")
    expect(page.get_by_role("heading", name="No matches", exact=True)).to_be_visible()
    page.go_back()
    expect(screen.rows).to_have_count(4)
    expect(screen.period).to_have_value("")
    assert "ord-7" not in json.dumps(screen.server.audit()) + screen.server.log


def test_a_search_that_was_not_whole_says_why(serve, kafka, open_console):
    space = unique("shop")
    many = [Record(f"ord-{n}", timestamp=NOON + n * n) for n in range(1100)]
    kafka.topic(*many, name=f"{space}.orders", config=KEPT)
    screen = TimelineScreen(serve, open_console, space, server={"limits": {"max_scan": 500}})
    screen.console.expect_failures()
    page = screen.page

    screen.find("ord-")
    screen.says("The search was not whole", "Stopped at the 500-record scan ceiling")
    screen.press("Search without ceilings")
    screen.says("The search was not whole: 1,000 matches", "Only the oldest 1,000 matches")
    expect(screen.column(6).first).to_have_text("ord-0")

    kafka.topic(gzip.compress(b"ord-77 " * 20), name=f"{space}.packed")
    segments.damage(kafka.topic("rotten ord-77", name=f"{space}.rotten"), b"rotten")
    screen.find("ord-77")
    screen.press("Search without ceilings")
    screen.says(f"{space}.rotten could not be read.", f"{space}.packed: 1 value could not be")
    screen.says("The search was not whole: 11 matches")
    screen.console.review("timeline-not-whole")

    # A read that the server never answers is still running, however slow the test.
    held = []
    page.route("**/reads", lambda route: held.append(route))
    with page.expect_request("**/reads"):
        screen.press("Search again")
    expect(page.get_by_role("progressbar", name="Search")).to_be_attached()
    screen.console.shot("timeline-running")
    with page.expect_event("requestfailed"):
        screen.press("Stop")
    screen.says("Stopped before the end")
    for route in held:
        route.abort()
    page.unroute("**/reads")

    screen.console.go("/c/main/topics#find=ord-7&from=whenever")
    screen.says("Failed", "Expected a time such as")
