"""Comparing two records on the Messages screen."""

import json

from playwright.sync_api import expect

from harness import Record
from harness.messages_screen import MessagesScreen

BIG = 9007199254740993
MARKUP = "<img src=x><b>bold</b>"


def test_two_whole_records_are_compared_by_field_or_by_line(serve, kafka, open_console):
    # All that differs lies beyond the end of a row's preview.
    order = {"pad": "." * 40_000, "n": BIG, "total": 12, "status": "NEW"}
    later = order | {"n": BIG - 1, "total": 12.0, "status": "PAID", "memo": MARKUP}
    topic = kafka.topic(
        Record(
            json.dumps(order), "ord-7", headers=[("try", "1"), ("via", "web"), ("pin", "pin-one")]
        ),
        Record(json.dumps(later), "ord-7", headers=[("try", "2"), ("pin", "pin-two")]),
        Record("Dear Ada,\nyour order is on its way.\nBye", "ord-7"),
        Record("Dear Ada,\nyour parcel is on its way.\nSorry for the wait.\nBye"),
    )
    masks = [{"name": "pins", "topics": topic.name, "headers": ["pin"]}]
    screen = MessagesScreen(open_console(serve(masks=masks)).messages(topic))
    key, value, headers = (
        screen.dialog.get_by_role("region", name=name) for name in ("Key", "Value", "Headers")
    )

    def lists(part, *rows):
        expect(part.locator("tbody :is(th, td)")).to_have_text([c for row in rows for c in row])

    for position in ("0-0", "0-1"):
        expect(screen.button("Compare")).to_have_count(0)
        screen.grid.get_by_role("checkbox", name=f"Choose {position}").click()
    screen.button("Compare").click()
    lists(
        value,
        ["$.n", str(BIG), str(BIG - 1)],
        ["$.status", '"NEW"', '"PAID"'],
        ["$.memo", "not there", f'"{MARKUP}"'],
    )
    lists(headers, ["try", "1", "2"], ["via", "web", "not there"])
    expect(key).to_have_text("KeySame")
    expect(screen.dialog).to_contain_text("Masked by pins")
    expect(screen.dialog.locator("img, b")).to_have_count(0)
    assert "pin-one" not in screen.page.content()
    screen.review("compare-fields")
    screen.page.keyboard.press("Escape")
    expect(screen.button("Compare")).to_be_focused()
    screen.button("Clear the chosen rows").click()

    screen.open_record("0-2")
    screen.button("Compare with another record").click()
    expect(screen.pane).to_contain_text("Now open the other record")
    screen.search("parcel")
    screen.says("Reached the end: 1 match")
    screen.open_record("0-3")
    expect(screen.pane).to_contain_text("Picked: Partition 0 · Offset 2")
    screen.review("compare-picked")
    screen.button("Compare").click()
    lists(
        value,
        ["Line 2", "your order is on its way.", "your parcel is on its way."],
        ["Line 3", "not there", "Sorry for the wait."],
    )
    expect(value.locator("mark")).to_have_text(["order", "parcel", "Sorry for the wait."])
    lists(key, ["Whole key", "ord-7", "<null>"])
    screen.console.shot("compare-lines")
    screen.page.keyboard.press("Escape")
    expect(screen.dialog).to_have_count(0)
    screen.button("Cancel").click()
    expect(screen.pane).not_to_contain_text("Picked")
