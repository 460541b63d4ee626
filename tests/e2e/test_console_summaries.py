"""What the Messages screen counts over all matches: fields, the histogram and summaries."""

import csv
import json
import re
import shlex

import pytest
from playwright.sync_api import expect

from harness import Record, unique
from harness.messages_screen import MessagesScreen
from harness.server import PASSWORD
from harness.waiting import wait_until

NOON = 1_760_011_200_000  # 2025-10-09 12:00 UTC
BIG = 9007199254740993
CITIES = ["Oslo", "Oslo", "Oslo", "Lyon", "Lyon", "=1+1"]
STATUSES = ["PAID"] * 7 + ["FAILED"] * 2 + ['salt and "pepper"']
COUNT = 1200


def order(n):
    """Ten seconds after the one before. Each customer, which is the key, has two."""
    value = {"id": n, "status": STATUSES[n % 10], "customer": {"city": CITIES[n % 6]}}
    value |= {"retries": "many" if n == 7 else n % 4, "cents": BIG, "pin": f"p{n % 3}"}
    if n % 4 < 2:
        value["coupon"] = "SPRING" if n % 4 else None
    return value


@pytest.fixture(scope="module")
def orders(kafka):
    records = (
        Record(json.dumps(order(n)), f"c{n % 600}", timestamp=NOON + n * 10_000)
        for n in range(COUNT)
    )
    return kafka.topic(*records, name=unique("orders"), config={"retention.ms": "-1"})


class Screen(MessagesScreen):
    def __init__(self, console):
        super().__init__(console)
        self.fields = self.page.get_by_role("complementary", name="Fields")
        self.summary = self.page.get_by_role("region", name="Summary", exact=True)
        self.summary_status = self.page.get_by_role("region", name="Summary status")
        self.chart = self.page.get_by_role("figure", name="Chart")
        self.groups = self.page.get_by_role("table", name="Groups")

    def field(self, path):
        return self.fields.get_by_role("listitem", name=path, exact=True)

    def box(self, name):
        return self.page.get_by_role("combobox", name=name, exact=True)

    def has_groups(self, *rows):
        expect(self.groups.get_by_role("cell")).to_have_text([cell for row in rows for cell in row])

    def share(self, item):
        self.button("Share").click()
        self.page.get_by_role("menuitem", name=item).click()
        expect(self.page.get_by_role("menu")).to_have_count(0)
        return self.console.clipboard()


def test_the_sidebar_and_the_histogram_count_every_match(serve, orders, open_console):
    server = serve(masks=[{"name": "pii", "topics": ["*"], "value": ["$.pin"]}])
    screen = Screen(open_console(server).messages(orders))
    expect(screen.histogram).to_contain_text("the newest 200 records only")
    screen.button("Count all").click()
    expect(screen.histogram).to_contain_text("Records per 2 minutes on 2025-10-09 · all 1,200")

    screen.button("Fields").click()
    expect(screen.fields).to_contain_text("Of all 1,200 records")
    expect(screen.field("$.coupon")).to_contain_text("50%")
    expect(screen.field("$.pin")).to_contain_text(re.compile(r"Masked.*\*\*\*"))
    expect(screen.field("$.pin").get_by_role("button")).to_have_count(1)
    expect(screen.button(f"Only {BIG} 1,200")).to_be_visible()
    screen.field("$.id").get_by_role("button").click()
    expect(screen.field("$.id")).to_contain_text("estimate")
    screen.review("fields")

    # The records with a null coupon or none stay.
    screen.button("Exclude SPRING").click()
    expect(screen.fields).to_contain_text("Of all 900 matches")
    expect(screen.histogram).to_contain_text("all 900")
    screen.says("Reached the limit: 200 matches")
    screen.button('Only salt and "pepper" 60').click()
    screen.says("Reached the end: 60 matches")
    expect(screen.fields).to_contain_text("Of all 60 matches")
    screen.button("Only Lyon 20").click()
    expect(screen.fields).to_contain_text("Of all 20 matches")

    # Counts go one at a time, so one that is never answered has to be cancelled by the next Run.
    held = []
    screen.page.route("**/reads", lambda route: held.append(route), times=1)
    screen.button("Count the fields again").click()
    wait_until(lambda: screen.fields.is_visible() and held, "the sidebar's read")
    screen.search('"id":39,')
    expect(screen.fields).to_contain_text("Of 1 match")

    # Nothing is read for a closed sidebar, or for a histogram that has every match as a row.
    screen.button("Fields").click()
    screen.search("nowhere")
    screen.says("Reached the end: 0 matches")
    screen.button("Fields").click()
    expect(screen.fields).to_contain_text("No matches")
    rows, histograms, sidebars = 6, 2, 5
    assert len(server.audit(action="read", outcome="done")) == rows + histograms + sidebars


def test_a_summary_is_exact_and_is_the_same_as_a_link_a_command_and_a_file(
    serve, orders, open_console
):
    server = serve()
    screen = Screen(open_console(server)).open(orders, conditions=["$.status = FAILED"])
    screen.console.expect_failures()
    screen.button("Summarise").click()
    screen.review("summary-empty")
    screen.box("Group by 1").fill("city")
    screen.box("Group by 1").press("Enter")
    expect(screen.summary_status).to_contain_text("Nothing was counted")
    expect(screen.box("Group by 1")).to_have_attribute("aria-invalid", "true")

    screen.box("Group by 1").fill("$.customer.city")
    for number, field in enumerate(["$.cents", "$.retries"], 1):
        screen.button("Add a statistic").click()
        screen.box(f"Field of statistic {number}").fill(field)
    screen.box("Statistic 2").select_option("max")
    screen.button("Apply").click()
    groups = [("Oslo", 120, 120 * BIG, 3), ("Lyon", 80, 80 * BIG, 3), ("=1+1", 40, 40 * BIG, 3)]
    shown = [(city, *(f"{number:,}" for number in numbers)) for city, *numbers in groups]
    screen.has_groups(*shown)
    expect(screen.summary_status).to_contain_text("3 groups of all 240 matches")
    expect(screen.summary_status).to_contain_text("max:$.retries left out 1 value that is not a")
    expect(screen.chart.get_by_role("img")).to_contain_text("120Oslo80Lyon40=1+1")
    screen.review("summary")

    screen.button("CSV").click()
    with screen.page.expect_download() as download:
        screen.dialog.get_by_role("button", name="Export", exact=True).click()
    assert download.value.suggested_filename == f"{orders}-summary.csv"
    _, *rows = csv.reader(download.value.path().read_text("utf-8-sig").splitlines())
    assert [row[1:] for row in rows] == [list(map(str, group[1:])) for group in groups]
    assert not rows[2][0].startswith("=")
    screen.button("Done").click()

    _, *words = shlex.split(screen.share("Copy as command"))
    printed = server.sluice.start(*words).finish().records
    assert [(*one["by"], one["count"], *one["stats"].values()) for one in printed] == groups
    link = screen.share("Copy link")
    screen.console.go("/preferences").page.goto(link)
    screen.has_groups(*shown)
    screen.button("Save search").click()
    screen.dialog.get_by_role("textbox").fill("by city")
    screen.dialog.get_by_role("textbox").press("Enter")
    screen.console.has_toasted("Saved the search")
    screen.page.get_by_role("link", name="Saved searches").click()
    screen.button("by city").click()
    screen.has_groups(*shown)

    screen.button("Add a grouping").click()
    screen.box("Group by 2").fill("time:10m")
    screen.button("Run").click()
    expect(screen.summary_status).to_contain_text("60 groups of all 240 matches")
    expect(screen.groups).to_contain_text("2025-10-09 12:10:00")
    expect(screen.chart.locator("path[data-series]")).to_have_count(3)
    screen.review("summary-over-time")
    screen.box("Chart of").select_option("max:$.retries")
    screen.page.get_by_role("textbox", name="Top").fill("30")
    screen.button("Apply").click()
    expect(screen.chart).to_contain_text("the largest 30 of 60 groups")
    expect(screen.chart.get_by_role("img", name="max:$.retries by")).to_be_visible()
    screen.console.shot("summary-lines")
    screen.button("Records").click()
    screen.says("Reached the limit: 200 matches")
    expect(screen.page).not_to_have_url(re.compile("by="))


def test_whatever_stopped_at_a_ceiling_says_so(serve, orders, open_console):
    server = serve(server={"limits": {"max_scan": 500}})
    server.user("messages.read", name="reader", password=PASSWORD)
    screen = Screen(open_console(server, user="reader")).open(orders, limit=5)
    ceiling = "Stopped at the 500-record scan ceiling. These counts are of only a part of the range"
    expect(screen.histogram).to_contain_text(ceiling)
    expect(screen.histogram).to_contain_text("only the first 500")
    screen.button("Fields").click()
    expect(screen.fields).to_contain_text(ceiling)
    screen.review("counts-ceiling")
    screen.histogram.get_by_role("button", name="Count without ceilings").click()
    expect(screen.histogram).to_contain_text("all 1,200")

    screen.button("Summarise by $.status").click()
    expect(screen.summary_status).to_contain_text(ceiling)
    screen.has_groups(("PAID", "350"), ("FAILED", "100"), (STATUSES[-1], "50"))
    expect(screen.chart).to_contain_text("only a part of the range")
    expect(screen.summary).to_contain_text("Not the whole summary: only a part of the range")
    expect(screen.button("CSV")).to_have_count(0)
    screen.review("summary-ceiling")
    screen.summary_status.get_by_role("button", name="Count without ceilings").click()
    screen.has_groups(("PAID", "840"), ("FAILED", "240"), (STATUSES[-1], "120"))
    expect(screen.summary).not_to_contain_text("only a part")

    screen.open(orders, latest=True, limit=5)
    screen.says("Latest per key has to read the whole range before it shows a record")
    expect(screen.button("Continue")).to_have_count(0)
    screen.button("Search the whole topic").click()
    screen.shows([f"0-{offset}" for offset in range(600, 605)])


def test_latest_per_key_shows_each_key_as_it_is_now(serve, kafka, open_console):
    changes = [("a", "NEW"), ("b", "NEW"), ("c", "NEW"), ("a", "PAID"), ("b", None), (None, "NEW")]
    topic = kafka.topic(
        *(Record(state and f'{{"state":"{state}"}}', key) for key, state in changes)
    )
    screen = Screen(open_console(serve()).messages(topic))
    switch = screen.page.get_by_role("switch", name="Latest per key")
    switch.check()
    screen.shows(["0-2", "0-3"])
    screen.says("Latest per key left out 1 record that has no key")
    screen.review("latest")
    screen.search("NEW")
    screen.says("Reached the end: 1 match")
    screen.shows(["0-2"])
    assert "--latest" in screen.share("Copy as command").split()

    # A follow has no latest, and its fields are those of the records since it began.
    screen.box("Stop").select_option("follow")
    expect(switch).to_be_disabled()
    screen.search("")
    screen.says("Live")
    topic.produce('{"state":"SENT"}')
    screen.shows(["0-6"])
    screen.button("Fields").click()
    expect(screen.fields).to_contain_text("Of 1 record at the time of counting")
    topic.produce('{"state":"SENT"}')
    screen.shows(["0-6", "0-7"])
    screen.button("Count the fields again").click()
    expect(screen.button("Only SENT 2")).to_be_visible()
