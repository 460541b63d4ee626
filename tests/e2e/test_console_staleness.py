"""What the console shows and does always belongs to one search, and to one user."""

import time

from playwright.sync_api import expect

from harness import Record
from harness.messages_screen import MessagesScreen
from harness.server import PASSWORD

NEEDLE = {"mode": "contains", "text": "needle"}


def box(screen):
    return screen.page.get_by_role("textbox", name="Filter", exact=True)


def test_an_earlier_read_neither_answers_nor_joins_a_run_that_waits(serve, kafka, open_console):
    topic = kafka.topic("hay", "hay", "hay", "needle")
    screen = MessagesScreen(open_console(serve())).open(topic, limit=2)
    screen.says("Reached the limit")
    expect(screen.histogram).to_contain_text("all 4")
    box(screen).fill("needle")
    screen.says("From the last Run")

    held = []
    screen.page.route("**/reads", lambda route: held.append(route))
    screen.button("Run").click()
    screen.says("Starting")
    expect(screen.button("Stop")).to_be_visible()
    expect(screen.button("Load more")).to_have_count(0)
    expect(screen.status).not_to_contain_text("Reached")
    while not held:
        screen.page.wait_for_timeout(20)
    held[0].continue_()
    screen.says("Reached the end: 1 match in 4 records")
    expect(screen.status).not_to_contain_text("From the last Run")


def test_continuing_remembers_an_open_transaction(serve, kafka, open_console):
    topic = kafka.topic(*["hay"] * 5)
    transaction = topic.begin("needle")
    server = serve(server={"limits": {"max_scan": 3}})
    screen = MessagesScreen(open_console(server)).open(topic, filter=NEEDLE, partitions=[0])
    expect(screen.button("Search the whole range")).to_be_visible()
    screen.open(topic, filter=NEEDLE).button("Search the whole topic").click()
    screen.says("Reached the end", "An open transaction holds back")
    expect(screen.page.get_by_text("Searched 5 records.", exact=True)).to_be_visible()
    transaction.abort_transaction()


def test_searching_the_topic_while_following_looks_back(serve, kafka, open_console):
    topic = kafka.topic("needle")
    screen = MessagesScreen(open_console(serve())).open(topic, follow=True)
    screen.says("Live")
    topic.produce("hay")
    screen.shows(["0-1"])
    box(screen).fill("needle")
    screen.button("Search the topic").click()
    screen.shows(["0-0"])


def test_an_export_covers_the_time_that_the_read_did(serve, kafka, open_console):
    topic = kafka.topic(Record("needle", timestamp=int(time.time() * 1000)))
    server = serve()
    screen = MessagesScreen(open_console(server))
    screen.open(topic, **{"from": "-15m"}).says("Reached the end: 1 record")
    screen.button("Export").click()
    screen.dialog.get_by_role("button", name="Export", exact=True).click()
    expect(screen.dialog).to_contain_text("Saved")
    read, export = (entry["details"]["range"]["from"] for entry in server.audit(outcome="done"))
    assert read == export


def test_a_replay_says_how_many_of_its_rows_are_hidden(serve, kafka, open_console):
    topic, target = kafka.topic("hay", "hay", "needle"), kafka.topic()
    screen = MessagesScreen(open_console(serve()).messages(topic))
    screen.grid.get_by_role("columnheader").get_by_role("checkbox").check()
    box(screen).fill("needle")
    expect(screen.page.get_by_text("3 chosen, 2 of them not shown")).to_be_visible()
    screen.button("Replay 3").click()
    screen.dialog.get_by_label("To topic").fill(str(target))
    screen.button("Review").click()
    expect(screen.dialog).to_contain_text("The filter box hides 2 of them.")
    assert target.end_offsets() == [0]


def test_a_tab_does_not_act_as_whoever_signed_in_on_another(serve, kafka, open_console):
    server = serve()
    for name in ["first", "second"]:
        server.user("messages.read", name=name, password=PASSWORD)
    screen = MessagesScreen(open_console(server, user="first").messages(kafka.topic("v")))
    screen.console.expect_failures()
    other = server.sign_in("second")
    name, _, value = other.headers["Cookie"].partition("=")
    screen.button("Save search").click()
    screen.dialog.get_by_role("textbox").fill("mine")

    def as_the_other(route):
        screen.page.context.add_cookies([{"name": name, "value": value, "url": server.url}])
        route.continue_()

    screen.page.route("**/searches", as_the_other, times=1)
    with screen.page.expect_response("**/searches") as answer:
        screen.dialog.get_by_role("textbox").press("Enter")
    assert answer.value.status == 403
    expect(screen.button("Account: second")).to_be_visible()
    assert other.get("/searches").ok["searches"] == []


def test_a_link_is_not_run_without_a_part_of_its_search(serve, kafka, open_console):
    screen = MessagesScreen(open_console(serve())).open(kafka.topic("v"), newest=True, offset=1)
    expect(screen.page.get_by_role("alert")).to_contain_text("cannot hold this link's newest")
    screen.says("Not run")
