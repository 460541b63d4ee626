"""The console in a real browser. What a page does wrong is kept, to fail the test at its end."""

import contextlib
import functools
import os
import socket
from pathlib import Path
from urllib.parse import quote, urlsplit

from playwright.sync_api import expect

from chromium import VIEWPORT
from harness.waiting import wait_until
from localkafka import ROOT

# How long an action or an `expect` may wait. Generous, for a busy machine.
PATIENCE_MS = 60_000
expect.set_options(timeout=PATIENCE_MS)

REPORT_VIOLATIONS = """
addEventListener("securitypolicyviolation", (event) => {
  console.error(`${event.violatedDirective} blocked ${event.blockedURI} at ${event.sourceFile}`);
});
"""
# A toast may be gone by the time that a test looks.
KEEP_TOASTS = """
window.toasts = new Set();
new MutationObserver(() => {
  const toast = document.querySelector("#root > [aria-live] > p");
  if (toast?.checkVisibility()) toasts.add(toast.textContent);
}).observe(document, { childList: true, characterData: true, subtree: true });
"""
COLOUR_RULES = ["color-contrast", "link-in-text-block"]
# Colours are judged once they have stopped changing.
RUN_AXE = """async (options) => {
  await new Promise(requestAnimationFrame);
  const ends = (animation) => animation.effect.getComputedTiming().endTime < 2000;
  const running = document.getAnimations().filter((one) => one.playState === "running");
  await Promise.allSettled(running.filter(ends).map((animation) => animation.finished));
  return (await axe.run({ preload: false, resultTypes: ["violations"], ...options })).violations;
}"""


@functools.cache
def axe_source():
    return (ROOT / "web/node_modules/axe-core/axe.min.js").read_text()


def describe(finding):
    lines = [f"{finding['id']} ({finding['impact']}): {finding['help']}"]
    for node in finding["nodes"][:5]:
        lines += [f"  {node['html'][:200]}", "    " + " ".join(node["failureSummary"].split())]
    if len(finding["nodes"]) > 5:
        lines.append(f"  and {len(finding['nodes']) - 5} more")
    return "\n".join(lines)


@contextlib.contextmanager
def held_address():
    """For a server that restarts. Meanwhile it refuses connections, and is given to nobody else."""
    with socket.socket() as held:
        held.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        held.bind(("127.0.0.1", 0))
        yield f"127.0.0.1:{held.getsockname()[1]}"


class Console:
    """One person's browser, with storage and cookies of its own. `user` has harness's PASSWORD."""

    def __init__(self, browser, server, user=None, theme="light", timezone="UTC"):
        self.server = server
        self._faults = []
        self._failed_calls = []
        self._expects_failures = False
        self.context = browser.new_context(
            viewport=VIEWPORT,
            color_scheme=theme,
            timezone_id=timezone,
            locale="en-US",
            permissions=["clipboard-read", "clipboard-write"],
            accept_downloads=True,
        )
        self.context.set_default_timeout(PATIENCE_MS)
        self.context.add_init_script(REPORT_VIOLATIONS)
        self.context.add_init_script(KEEP_TOASTS)
        self.context.on("console", self._on_message)
        self.context.on("weberror", self._on_error)
        self.context.on("request", self._on_request)
        if user:
            name, _, value = server.sign_in(user).headers["Cookie"].partition("=")
            cookie = {"name": name, "value": value, "httpOnly": True, "sameSite": "Strict"}
            self.context.add_cookies([cookie | {"url": server.url}])
        self.page = self.context.new_page()

    def _on_message(self, message):
        if message.type != "error":
            return
        url = message.location["url"]
        is_call = urlsplit(url).path.startswith("/api/")
        failed = is_call and message.text.startswith("Failed to load resource")
        (self._failed_calls if failed else self._faults).append(f"{message.text} ({url})")

    def _on_error(self, event):
        self._faults.append(f"uncaught: {event.error.stack or event.error.message}")

    def _on_request(self, request):
        if not request.url.removeprefix("blob:").startswith(self.server.url + "/"):
            self._faults.append(f"a request to another origin: {request.url}")

    def expect_failures(self):
        """Allow calls of the API that are refused or cut, at any time in the test."""
        self._expects_failures = True

    def go(self, path):
        self.page.goto(self.server.url + path)
        return self

    def messages(self, topic):
        """Open a topic, and wait for its first read to end."""
        self.go(f"/c/main/topics/{quote(str(topic))}")
        expect(self.page.get_by_test_id("messages")).to_have_attribute("data-phase", "ended")
        return self

    def has_toasted(self, text):
        """Wait until the page has shown a toast with this in it."""
        wait_until(
            lambda: any(text in toast for toast in self.page.evaluate("[...toasts]")),
            f"a toast with {text!r}",
        )

    def clipboard(self):
        """Wait for something to be copied, and take it out, so that it is not found again."""
        text = wait_until(lambda: self.page.evaluate("navigator.clipboard.readText()"), "a copy")
        self.page.evaluate("navigator.clipboard.writeText('')")
        return text

    def set_theme(self, theme):
        """Change the system's preference."""
        self.page.emulate_media(color_scheme=theme)

    def check_accessibility(self, **options):
        """Fail on what axe-core finds serious or critical. `options` are axe's."""
        if not self.page.evaluate("'axe' in window"):
            self.page.evaluate(f"() => {{ {axe_source()} }}")
        findings = self.page.evaluate(RUN_AXE, options)
        grave = [describe(one) for one in findings if one["impact"] in ("serious", "critical")]
        if grave:
            raise AssertionError("\n".join(grave))

    def shot(self, name):
        """Save a screenshot, if $SLUICE_SHOTS names a folder."""
        if folder := os.environ.get("SLUICE_SHOTS"):
            self.page.screenshot(path=Path(folder) / f"{name}.png", animations="disabled")

    def review(self, name):
        """Check and shoot what is shown, in both themes. It ends in the light one."""
        # A theme changes only colours.
        for theme, options in (("dark", {"runOnly": COLOUR_RULES}), ("light", {})):
            self.set_theme(theme)
            self.shot(f"{name}-{theme}")
            self.check_accessibility(**options)

    def close(self):
        """Return the faults, and forget them."""
        self.context.close()
        faults = self._faults + ([] if self._expects_failures else self._failed_calls)
        self._faults, self._failed_calls = [], []
        return faults
