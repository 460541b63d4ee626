"""The console's limit in docs/limits.md that takes a browser. The rest are tested in web/src."""

from playwright.sync_api import expect

from harness import limits

cap = limits.cap


def test_a_value_in_the_detail_pane(serve, kafka, open_console):
    values = ["elm ".ljust(1_000_001, "x"), "oak ".ljust(1_000_000, "x")]
    server = serve()
    page = open_console(server).messages(kafka.topic(*values)).page
    pane = page.get_by_role("complementary", name="Record").get_by_role("region", name="Value")
    only_a_preview = "Only the start of the value is shown."

    page.locator('[data-id="0-0"]').click()
    expect(pane).to_contain_text(only_a_preview)
    with page.expect_response("**/records/1*"):
        page.locator('[data-id="0-1"]').click()
    expect(pane).to_contain_text("oak x")
    expect(pane).not_to_contain_text(only_a_preview)
