"""Driving a read on the console's Messages screen."""

import json
from urllib.parse import urlencode

from playwright.sync_api import expect


class MessagesScreen:
    def __init__(self, console):
        self.console = console
        self.page = console.page
        self.status = self.page.get_by_role("region", name="Read status")
        self.grid = self.page.get_by_role("grid", name="Records")
        self.histogram = self.page.get_by_role("region", name="Histogram")
        self.filter = self.page.get_by_role("textbox", name="Filter", exact=True)
        self.whole_word = self.page.get_by_role("checkbox", name="Whole word")
        self.pane = self.page.get_by_role("complementary", name="Record")
        self.dialog = self.page.get_by_role("dialog")

    def open(self, topic, columns=(), **search):
        """Follow a link to a search."""
        members = {"search": json.dumps(search), "column": columns}
        self.console.go(f"/c/main/topics/{topic}#{urlencode(members, doseq=True)}")
        return self

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True)

    def expect_read(self):
        """Around a Run. The histogram's read ends first, so that it is not taken for the Run's."""
        expect(self.button("Stop counting")).to_have_count(0)
        return self.page.expect_response("**/reads")

    def search(self, text):
        """Type in the box, and press Run."""
        self.filter.fill(text)
        with self.expect_read():
            self.button("Run").click()

    def open_record(self, position):
        self.grid.locator(f'[data-id="{position}"]').click()
        expect(self.pane).to_be_visible()

    def says(self, *texts):
        for text in texts:
            expect(self.status).to_contain_text(text)

    def shows(self, ids):
        """Wait for exactly these rows, each once. They have to fit in the window."""
        expect(self.grid.locator("[data-id]")).to_have_count(len(ids))
        for each in ids:
            expect(self.grid.locator(f'[data-id="{each}"]')).to_have_count(1)

    def review(self, name):
        self.console.review(name)
