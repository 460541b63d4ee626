"""The toolbar of the console's Messages screen."""

import json
import re
from urllib.parse import parse_qs, urlsplit

import pytest
from playwright.sync_api import expect

from harness import Record, unique
from harness.messages_screen import MessagesScreen
from harness.registry import avro_record
from harness.waiting import wait_until

NEW_YEAR = 1_735_689_600_000
ORDERS = [
    Record(
        json.dumps({"card": {"pin": f"p{n}"}, "n": n, "status": status}),
        f"order-{n}",
        timestamp=NEW_YEAR + n * 60_000,
        headers=[("lane", "east")] if n == 2 else None,
    )
    for n, status in enumerate(["PAID", "FAILED", "failed", "baaad"])
]


class Toolbar(MessagesScreen):
    def __init__(self, console, topic):
        super().__init__(console.messages(topic))
        self.keys = self.page.keyboard
        self.phase = self.page.get_by_test_id("messages")

    def box(self, name):
        return self.page.get_by_role("textbox", name=name, exact=True)

    def list(self, name):
        return self.page.get_by_role("combobox", name=name, exact=True)

    def choose(self, name, label, at=None):
        self.list(name).select_option(label=label)
        if at is not None:
            self.box(f"{name} at").fill(at)

    def has_chosen(self, name, label):
        expect(self.list(name).locator(":checked")).to_have_text(label)

    def opener(self, name):
        return self.page.get_by_role("search").get_by_role("button", name=name)

    def condition(self, number, scope, selector, operator, operand=None):
        row = self.dialog.get_by_role("group", name=f"Condition {number}")
        row.get_by_label("Scope").select_option(label=scope)
        row.get_by_label("Header name" if scope == "Header" else "Path").fill(selector)
        row.get_by_label("Operator").select_option(label=operator)
        row.get_by_label("Operator").focus()
        if operand is None:
            expect(row.get_by_label("Compare with")).to_be_disabled()
        else:
            row.get_by_label("Compare with").fill(operand)
        return row

    def run(self, offsets, act=None, partition=0, phase="ended"):
        """Start a read, by default with Ctrl-Enter, and wait for its rows."""
        with self.expect_read() as answer:
            act() if act else self.keys.press("Control+Enter")
        assert answer.value.ok, answer.value.text()
        expect(self.phase).to_have_attribute("data-phase", phase)
        self.shows([f"{partition}-{offset}" for offset in offsets])

    def has_searched(self, member, wanted):
        """Wait for the address, which holds the search that ran."""

        def holds(url):
            (search,) = parse_qs(urlsplit(url).fragment).get("search", ["{}"])
            return json.loads(search).get(member) == wanted

        self.page.wait_for_url(holds)

    def is_refused(self, where, text):
        """Press Ctrl-Enter. `where` is a control's name or an element."""
        self.keys.press("Control+Enter")
        if isinstance(where, str):
            where = self.page.get_by_test_id(f"control-{where}")
        expect(where.get_by_role("alert")).to_contain_text(text)


@pytest.fixture(scope="module")
def orders(kafka):
    return kafka.topic(*ORDERS, config={"retention.ms": "-1"})


@pytest.fixture
def toolbar(serve, open_console):
    def make(topic, timezone="UTC", **sections):
        console = open_console(serve(**sections), "/preferences", timezone=timezone)
        console.expect_failures()
        return Toolbar(console, topic)

    return make


def test_the_box_in_each_mode(toolbar, orders):
    bar = toolbar(orders)
    expect(bar.filter).to_be_focused()
    expect(bar.filter).to_have_attribute("placeholder", "Value contains…")
    bar.review("toolbar")
    bar.filter.fill("east")
    bar.run([], lambda: bar.keys.press("Enter"))
    bar.page.get_by_label("Also keys and headers").check()
    bar.run([2], bar.button("Run").click)
    bar.button("Empty the box").click()
    expect(bar.filter).to_be_focused()
    expect(bar.filter).to_have_value("")

    bar.choose("Filter mode", "Regex")
    warning = bar.page.get_by_role("status", name="Pattern warning")
    bar.filter.fill("ba++d")
    warning.focus()
    expect(bar.page.get_by_role("tooltip")).to_contain_text("will not narrow as you type")
    bar.review("toolbar-pattern")
    bar.run([3])
    bar.filter.fill("FAILED")
    expect(warning).to_be_hidden()
    bar.run([1, 2])
    bar.filter.fill("(?-i)FAILED")
    bar.run([1])
    bar.filter.fill("(secret")
    bar.is_refused("filter", "parenthesis")
    expect(bar.filter).to_have_attribute("aria-invalid", "true")

    bar.choose("Filter mode", "JSONPath")
    note = bar.page.get_by_role("search").get_by_role("note")
    expect(note).to_contain_text(re.compile(r"narrows when you press Run.*subsetof.*stddev\(\)"))
    bar.filter.fill("$[?(@.status =~ /a/)]")
    bar.is_refused("filter", "=~")
    bar.review("toolbar-jsonpath")
    bar.filter.fill("$[?(@.n > 2)]")
    bar.run([3])


def test_a_filter_searches_the_whole_topic_unless_a_start_was_chosen(toolbar, kafka):
    bar = toolbar(kafka.topic(Record("needle", "first"), *["hay"] * 300))
    bar.has_chosen("Start", "Most recent")
    bar.search("needle")
    bar.has_chosen("Start", "Newest first")
    bar.says("Reached the end: 1 match in 301 records")
    bar.shows(["0-0"])
    bar.search("")
    bar.says("Read the most recent: 200 records")
    bar.opener("More").click()
    bar.box("Exact key").fill("first")
    bar.run([0])
    bar.choose("Start", "Most recent")
    bar.run([])
    bar.says("Searched only the most recent")


def test_scripts(toolbar, orders):
    bar = toolbar(orders)
    bar.choose("Filter mode", "Script")
    expect(bar.filter).to_be_hidden()
    expect(bar.page.get_by_role("note")).to_contain_text("narrows when you press Run")
    bar.button("Script").click()
    editor = bar.box("Script")
    expect(editor).to_be_focused()
    expect(bar.dialog.get_by_role("table")).to_contain_text("keySize, valueSize")
    expect(bar.dialog).to_contain_text("ES2023")
    editor.fill("return value.n >")
    bar.is_refused(bar.dialog, "compile")
    bar.review("toolbar-script")
    bar.keys.press("Escape")
    expect(bar.page.get_by_test_id("control-filter")).to_contain_text("compile")

    bar.button("Script").click()
    bar.keys.press("Control+a")
    bar.keys.insert_text("return 1 //".ljust(8001, "x"))
    expect(bar.dialog).to_contain_text("8,001 of 8,000")
    bar.is_refused(bar.dialog, re.compile("8,?000"))
    bar.keys.press("Control+a")
    bar.keys.type("return key == 'order-1' \n")
    bar.run([1])
    bar.has_searched("filter", {"mode": "script", "text": "return key == 'order-1' \n"})
    expect(bar.dialog).to_be_hidden()

    bar.button("Script").click()
    editor.fill("return value.no.such")
    bar.keys.press("Tab")
    expect(bar.button("Apply")).to_be_focused()
    bar.run([], lambda: bar.keys.press("Enter"), phase="failed")
    expect(bar.page.get_by_role("alert").first).to_contain_text(re.compile(r"offset \d.*such"))


def test_conditions_that_block_the_read(toolbar, orders):
    bar = toolbar(orders, masks=[{"name": "pii", "topics": ["*"], "value": ["$.card.pin"]}])
    bar.opener("Conditions").click()
    for _ in range(2):
        bar.button("Add condition").click()
    bar.condition(1, "Value", "$.n", "is at least", "1")
    second = bar.condition(2, "Header", "", "exists")
    bar.is_refused(second, "Condition 2: name the header.")
    bar.condition(2, "Header", "lane", "equals", "")
    bar.is_refused(second, "Condition 2: enter something to compare against.")
    bar.review("toolbar-conditions")
    bar.keys.press("Escape")
    expect(bar.opener("Conditions")).to_have_text("Conditions 2")
    expect(bar.page.get_by_test_id("control-conditions")).to_contain_text("Condition 2: enter")
    bar.console.shot("toolbar-conditions-closed")
    bar.button("Run").click()
    expect(second.get_by_label("Compare with")).to_be_focused()

    bar.condition(2, "Value", "$.n", "is less than", "few")
    bar.is_refused(second, re.compile("^Condition 2: .*number"))
    bar.condition(2, "Value", "$.card.pin", "equals", "p1")
    bar.is_refused(second, re.compile('^Condition 2: .*"pii"'))
    bar.button("Remove condition 2").click()
    bar.run([1, 2, 3], bar.button("Apply").click)
    expect(bar.dialog).to_be_hidden()


def test_awkward_conditions_mean_the_same_to_the_server(toolbar, kafka):
    cases = [
        ("a b=c", "=>3", "=>3"),
        ('say "x"', "", '""'),
        ("it's\\", " a ", '" a "'),
        ("x exists", '"q"', "'\"q\"'"),
        (" é[(", "a\u00a0", "a\u00a0"),
    ]
    names = [name for name, _, _ in cases]
    records = [Record("{}", headers=[(name, value)]) for name, value, _ in cases]
    near = [Record("{}", headers=[(name, text) for name in names]) for text in ("a", "q", "3")]
    bar = toolbar(kafka.topic(*records, *near, Record('{"a = b": "exists"}', '{"id": 1}')))
    bar.opener("Conditions").click()
    bar.button("Add condition").click()
    for offset, (name, _, typed) in enumerate(cases):
        bar.condition(1, "Header", name, "equals", typed)
        bar.run([offset])
        bar.opener("Conditions").click()
    bar.is_refused(bar.condition(1, "Value", "$.a = b", "exists"), "operator")
    bar.condition(1, "Value", "$['a = b']", "contains", "exists")
    bar.button("Add condition").click()
    bar.condition(2, "Key", "id", "is at most", "1")
    bar.run([8])


def test_each_start_and_stop(toolbar, orders):
    group = unique("g")
    orders.commit(group, {0: 3})
    bar = toolbar(orders, timezone="Asia/Kolkata")
    bar.box("Limit").fill("0")
    bar.is_refused("limit", "from 1 to 100,000")
    bar.box("Limit").fill("2")
    bar.run([2, 3])
    bar.has_searched("recent", 2)
    bar.choose("Start", "Newest first")
    bar.run([2, 3])
    bar.has_searched("newest", True)
    bar.choose("Start", "From the beginning")
    bar.run([0, 1])
    bar.choose("Start", "From a group", group)
    bar.run([3])
    bar.choose("Start", "From an offset", "1")
    bar.choose("Stop", "At an offset", "x")
    bar.is_refused("stop", "whole number")
    bar.box("Stop at").fill("1")
    bar.run([1])

    bar.choose("Start", "From a time", "soon")
    bar.choose("Stop", "At a time", "2025-01-01 05:32:00")
    bar.is_refused("start", "Expected a time")
    bar.console.shot("toolbar-time-refused")
    bar.box("Start at").fill("2025-01-01 05:31:00")
    bar.run([1, 2])
    bar.review("toolbar-times")
    bar.choose("Stop", "At the end")
    bar.button("UTC+5:30: quick times").click()
    expect(bar.page.get_by_role("menu")).to_contain_text(re.compile("Asia/(Kolkata|Calcutta)"))
    bar.review("toolbar-presets")
    bar.page.get_by_role("menuitem", name="1 hour ago").click()
    bar.run([], bar.button("Run").click)
    bar.has_searched("from", "-1h")


def test_following_pauses_and_resumes(toolbar, kafka):
    topic = kafka.topic("old")
    bar = toolbar(topic)
    bar.choose("Stop", "Follow")
    bar.has_chosen("Start", "From now")
    expect(bar.box("Limit")).to_be_disabled()
    bar.choose("Start", "Newest first")
    bar.has_chosen("Stop", "At the end")
    bar.choose("Start", "From now")
    bar.has_chosen("Stop", "Follow")
    bar.choose("Stop", "At the end")
    bar.has_chosen("Start", "Most recent")

    bar.choose("Start", "From now")
    bar.run([], phase="running")
    topic.produce("one")
    bar.shows(["0-1"])
    place = bar.button("Pause").bounding_box()
    bar.button("Pause").click()
    expect(bar.button("Resume")).to_be_focused()
    assert bar.button("Resume").bounding_box() == place
    topic.produce("two")
    bar.console.shot("toolbar-paused")
    bar.opener("Resume").click()
    expect(bar.button("Pause")).to_be_focused()
    bar.shows(["0-1", "0-2"])

    bar.filter.fill("t")
    bar.run([2], bar.button("Run").click, phase="running")
    topic.produce("four", "ten")
    bar.shows(["0-2", "0-4"])
    bar.filter.fill("o")
    bar.run([1, 2, 3], bar.button("Run").click, phase="running")
    bar.run([], lambda: bar.filter.press("Enter"), phase="running")


def test_partitions_and_more(toolbar, kafka):
    topic = kafka.topic(Record("a", "k"), Record("b", "k", 11), Record("c", "K", 11), partitions=12)
    topic.transact(Record("ghost", "k", 11), commit=False)
    bar = toolbar(topic)
    bar.opener("Partitions").click()
    bar.box("Numbers").fill("1-12")
    expect(bar.dialog.get_by_role("alert")).to_contain_text("from 0 to 11")
    expect(bar.button("Apply")).to_be_disabled()
    bar.box("Numbers").fill("1-3")
    for key in ("Tab", "End", "Space"):
        bar.keys.press(key)
    expect(bar.box("Numbers")).to_have_value("1-3, 11")
    bar.review("toolbar-partitions")
    bar.run([0, 1], partition=11)
    bar.has_searched("partitions", [1, 2, 3, 11])

    bar.opener("More").click()
    bar.box("Exact key").fill("k")
    bar.dialog.get_by_label("Include uncommitted records").check()
    bar.review("toolbar-more")
    bar.run([0, 2], partition=11)
    expect(bar.opener("More")).to_have_text("More 2")
    bar.choose("Key serde", "Int (32)")
    expect(bar.page.get_by_role("alert")).to_contain_text("key to look for")


def test_a_masked_key_is_refused_in_its_panel(toolbar, orders):
    bar = toolbar(orders, masks=[{"name": "pii", "topics": ["*"], "key": True}])
    bar.open(orders, key="order-1")
    expect(bar.dialog.get_by_role("alert")).to_contain_text('"pii"')
    expect(bar.box("Exact key")).to_have_attribute("aria-invalid", "true")


def test_the_serde_lists(toolbar, kafka, registry):
    topic = kafka.topic(b"\xff\xff\xff\xf9")
    bar = toolbar(topic, cluster={"registry": registry.url})
    options = bar.list("Value serde").get_by_role("option")
    numbers = ["Int (32)", "Int (64)", "Unsigned Int (32)", "Unsigned Int (64)"]
    expect(options).to_contain_text(["String", *numbers, "Hex", "MessagePack", "Protobuf (raw)"])
    bar.has_chosen("Value serde", "String")
    assert "Schema Registry" not in options.all_inner_texts()
    for label, shown in [("Unsigned Int (32)", "4294967289"), ("Hex", "FF FF FF F9")]:
        bar.choose("Value serde", label)
        expect(bar.grid).to_contain_text(shown)
    bar.has_searched("valueSerde", "hex")
    bar.run([0], lambda: bar.choose("Value serde", "String"))
    bar.has_searched("valueSerde", None)

    registry.register(f"{topic}-value", avro_record("A", pin="string"), "AVRO")
    api, path = bar.console.server.anonymous, f"/clusters/main/topics/{topic}/serdes"
    wait_until(lambda: api.get(path).ok["value"][0]["name"] == "registry", "the new subject")
    bar.button("Refresh the lists").click()
    bar.has_chosen("Value serde", "Schema Registry")
    bar.has_chosen("Key serde", "String")


def test_what_belongs_to_no_control_is_shown_too(toolbar, orders, dead_address):
    rules = [{"topics": "*", "key": "string", "value": "string"}]
    bar = toolbar(orders, cluster={"registry": f"http://{dead_address}", "serdes": rules})
    search = bar.page.get_by_role("search")
    expect(search.get_by_role("status")).to_contain_text(dead_address)
    bar.console.go(f"/c/main/topics/{orders}#search=%7B")
    expect(search.get_by_role("alert")).to_contain_text("link is damaged")
    bar.review("toolbar-notices")
    bar.open(orders, valueSerde="morse")
    bar.has_chosen("Value serde", "morse")
    expect(search.get_by_role("alert")).to_contain_text("serde")


def test_a_search_by_keyboard_alone(toolbar, orders):
    bar = toolbar(orders)
    bar.keys.type("fail")
    for key in ("Tab", "Tab", "Tab", "Tab", "Enter"):
        bar.keys.press(key)
    expect(bar.button("Add condition")).to_be_focused()
    bar.keys.press("Enter")
    options = bar.page.get_by_role("listbox", name="Suggestions").get_by_role("option")
    expect(options).to_have_text(["$.card", "$.n", "$.status", "$.card.pin"])
    bar.keys.press("ArrowDown")
    bar.review("toolbar-suggestions")
    bar.keys.press("Escape")
    expect(options).to_have_count(0)
    for key in ("Shift+Tab", "End", "Tab"):
        bar.keys.press(key)
    expect(options).to_have_text(["lane"])
    for key in ("ArrowDown", "Enter", "Tab", "Tab"):
        bar.keys.press(key)
    bar.keys.type("EAST")
    bar.run([2], lambda: bar.keys.press("Enter"))
    bar.has_searched("conditions", ["header:lane = EAST"])
    expect(bar.opener("Conditions")).to_be_focused()
    bar.keys.press("/")
    bar.keys.type("a/b")
    expect(bar.filter).to_have_value("a/b")


@pytest.mark.parametrize(
    ("opener", "role"), [("Conditions 0", "dialog"), ("Share", "menu"), ("Export", "dialog")]
)
def test_what_has_closed_gives_back_only_a_focus_that_is_free(toolbar, orders, opener, role):
    bar = toolbar(orders)
    button, overlay, clock = bar.button(opener), bar.page.get_by_role(role), bar.page.clock
    clock.install()
    for taken in (False, True):
        button.click()
        expect(overlay).to_be_visible()
        # The focus goes back on a timer, which a busy browser runs after the next keys.
        clock.pause_at(bar.page.evaluate("Date.now()") / 1000 + 60)
        overlay.press("Escape")
        expect(overlay).to_have_count(0)
        if taken:
            bar.filter.focus()
        clock.run_for(1000)
        expect(bar.filter if taken else button).to_be_focused()
        clock.resume()


STICKS_OUT = """() => [...document.querySelectorAll(":is(main, [role=dialog]) *")]
  .filter((each) => !each.closest("[role=grid], [role=slider], .for-screen-readers"))
  .filter((each) => each.getBoundingClientRect().right > innerWidth + 1)
  .map((each) => each.outerHTML.slice(0, 80))"""


def test_the_screen_fits_a_phone(toolbar, orders):
    bar = toolbar(orders)
    bar.page.set_viewport_size({"width": 390, "height": 844})

    def fits(name):
        wait_until(lambda: not bar.page.evaluate(STICKS_OUT), f"{name} to fit")
        assert bar.page.evaluate("document.documentElement.scrollWidth") == 390
        bar.console.shot(f"phone-{name}")

    fits("rows")
    bar.open_record("0-2")
    fits("record")
    bar.button("Close").click()
    bar.choose("Start", "From a time", "2025-01-01 00:01:00")
    bar.search("east ")
    expect(bar.button("Search without the space")).to_be_visible()
    fits("nothing")
    bar.opener("Conditions").click()
    bar.button("Add condition").click()
    fits("conditions")
