"""Whole words in the console, and what it says of a topic's index."""

import json
import re
import shlex

import pytest
from playwright.sync_api import expect

from harness.messages_screen import MessagesScreen
from harness.server import PASSWORD
from harness.waiting import wait_until

SIZE = 6000
SKIPPED = re.compile(r"([\d,]+) records? scanned.*?, ([\d,]+) offsets skipped by the index")


@pytest.fixture(scope="module")
def orders(kafka):
    """`ord-599` is a whole word in one record, and starts a longer word in the last ten."""
    return kafka.topic(*(json.dumps({"id": f"ord-{n}"}) for n in range(SIZE)))


@pytest.fixture
def indexed(serve, orders):
    """Starts a server, and waits until it has indexed `orders`."""

    def start(**sections):
        server = serve(index=[{"topics": [orders.name]}], **sections)
        wait_until(lambda: f"the index of {orders} on main covers" in server.log, "the index")
        return server

    return start


def word(text):
    return {"mode": "contains", "text": text, "word": True}


def covered(status):
    """The records scanned and the offsets skipped, as a status gives them."""
    expect(status).to_contain_text(SKIPPED)
    return [int(count.replace(",", "")) for count in SKIPPED.search(status.inner_text()).groups()]


def share(screen, item):
    screen.button("Share").click()
    screen.page.get_by_role("menuitem", name=item).click()
    expect(screen.page.get_by_role("menu")).to_have_count(0)
    return screen.console.clipboard()


def test_the_browser_and_the_server_agree_on_whole_words(serve, kafka, open_console):
    values = ["ord-7 ord-77", "ord-77", "øord-7", "ord-7\u0301", "ord-7_", r'["a\nORD-7"]']
    screen = MessagesScreen(open_console(serve()).messages(kafka.topic(*values)))
    screen.says("6 records")
    screen.filter.fill("ord-7")
    expect(screen.page.get_by_text("6 of 6 shown")).to_be_visible()
    screen.whole_word.check()
    screen.shows(["0-0", "0-5"])
    expect(screen.grid.locator('[data-id="0-0"] mark')).to_have_count(1)
    screen.search("ord-7")
    screen.says("Reached the end: 2 matches in 6 records scanned")
    screen.shows(["0-0", "0-5"])
    expect(screen.status).not_to_contain_text("index")

    # Regex has no such switch, and the server would refuse it.
    screen.page.get_by_role("combobox", name="Filter mode").select_option("regex")
    expect(screen.whole_word).to_have_count(0)
    screen.search("ord-7")
    screen.says("6 matches")


def test_whole_words_are_offered_and_then_go_wherever_the_search_does(
    indexed, orders, open_console, sluice
):
    screen = MessagesScreen(open_console(indexed()))
    screen.console.messages(orders)
    screen.says("200 records")
    screen.search("ord-599")
    screen.says("11 matches in 6,000 records scanned")
    screen.review("index-offer")
    screen.button("Search for whole words").click()
    screen.shows(["0-599"])
    expect(screen.whole_word).to_be_checked()
    expect(screen.button("Search for whole words")).to_have_count(0)
    screen.says("Reached the end: 1 match")
    assert sum(covered(screen.status)) == SIZE
    screen.review("index-skipped")

    _, *arguments = shlex.split(share(screen, "Copy as command"))
    assert sluice.run(*arguments).values == [{"id": "ord-599"}]
    link = share(screen, "Copy link")
    screen.console.go("/preferences").page.goto(link)
    screen.shows(["0-599"])

    screen.button("Save search").click()
    screen.dialog.get_by_role("textbox").fill("One order")
    screen.page.keyboard.press("Enter")
    expect(screen.dialog).to_have_count(0)
    screen.console.go("/searches")
    expect(screen.page.get_by_text("whole word ord-599")).to_be_visible()
    screen.button("One order").click()
    screen.shows(["0-599"])

    screen.page.goto(f"{link}&by=$.id")
    summary = screen.page.get_by_role("region", name="Summary status")
    expect(summary).to_contain_text(re.compile("1 group of 1 match, .* skipped by the index"))


def test_a_topic_that_the_index_rules_out_is_not_called_empty(indexed, orders, open_console):
    screen = MessagesScreen(open_console(indexed()))
    screen.open(orders, filter=word("rd-599"))
    expect(screen.page.get_by_role("heading", name="No matches", exact=True)).to_be_visible()
    ruled_out = "The index ruled out 6,000 offsets, which is the whole topic."
    expect(screen.page.get_by_text(ruled_out)).to_be_visible()
    screen.review("index-none")
    screen.button("Search inside words too").click()
    screen.says("11 matches")


def test_a_link_can_do_without_the_index(indexed, orders, open_console):
    screen = MessagesScreen(open_console(indexed()))
    screen.open(orders, filter=word("ord-599"), noIndex=True)
    screen.says("1 match in 6,000 records scanned")
    assert "--no-index" in share(screen, "Copy as command")
    screen.page.get_by_role("button", name="More").click()
    screen.review("index-more")
    screen.page.get_by_role("checkbox", name="Scan without the index").uncheck()
    screen.page.keyboard.press("Escape")
    screen.button("Run").click()
    assert sum(covered(screen.status)) == SIZE


@pytest.mark.parametrize("start", [{}, {"newest": True}])
def test_a_continued_search_counts_each_offset_once(indexed, orders, open_console, start):
    screen = MessagesScreen(open_console(indexed(server={"limits": {"max_scan": 5}})))
    screen.open(orders, filter=word("ord-3000"), **start)
    screen.says("Stopped at the 5-record scan ceiling")
    screen.button("Continue").click()
    screen.says("in 10 records scanned")
    screen.button("Search the whole topic").click()
    screen.says("Reached the end: 1 match")
    screen.shows(["0-3000"])
    assert sum(covered(screen.status)) == SIZE


def test_an_index_that_does_not_fit_is_only_noted(indexed, orders, open_console):
    screen = MessagesScreen(open_console(indexed()))
    screen.open(orders, filter=word("ord-599"), keySerde="hex")
    screen.says(
        "Reached the end: 1 match in 6,000 records scanned",
        f"Scanned where the index of {orders} could not be used: it was built with other serdes.",
    )
    screen.review("index-note")


def test_a_search_of_every_topic_offers_whole_words(indexed, orders, open_console):
    server = indexed(roles={"shop": [{"allow": ["messages.read"], "topics": [orders.name]}]})
    server.user("shop", name="ada", password=PASSWORD)
    screen = MessagesScreen(open_console(server, user="ada"))
    screen.console.go("/c/main/topics#find=ord-599")
    status = screen.page.get_by_role("region", name="Search status")
    expect(status).to_contain_text("11 matches in 6,000 records scanned")
    screen.review("index-timeline-offer")
    screen.button("Search for whole words").click()
    expect(status).to_contain_text("Reached the end: 1 match")
    expect(screen.whole_word).to_be_checked()
    assert sum(covered(status)) == SIZE
    screen.review("index-timeline")
    screen.whole_word.uncheck()
    screen.button("Find").click()
    expect(status).to_contain_text("11 matches")
