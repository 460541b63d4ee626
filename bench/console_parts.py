"""The part that runs in Chromium: how soon the console shows rows, and how smoothly they scroll."""

import json
import math
import statistics
import tempfile
import time
from collections.abc import Callable, Mapping
from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path
from urllib.parse import urlencode

from playwright.sync_api import Browser, Error, Page

import baseline
import chromium
import demo_cluster
from contenders import SLUICE
from demo_records import wanted_order
from localkafka import ROOT
from localsluice import serve
from measure import BenchError
from tables import table, verdict

FIRST_ROWS_TARGET_MS = 300
CLICKS_PER_RUN = 3
SCROLLED_ROWS = 100_000
SCROLL_SECONDS = 5
WHEEL_PIXELS = 120
# Two frames at 60 Hz are 33.3 ms, so this counts every frame that took the place of two.
SLOW_FRAME_MS = 33
PATIENCE_MS = 120_000

CELL = "[data-testid=messages] [role=gridcell]"
# A message that is posted in an animation frame arrives once that frame has been painted.
TIME_FIRST_ROWS = """(cell) => {
  window.firstRows = new Promise((resolve) => {
    addEventListener("click", (click) => {
      const look = () => {
        if (!document.querySelector(cell)) return requestAnimationFrame(look);
        const { port1, port2 } = new MessageChannel();
        port1.onmessage = () => resolve(performance.now() - click.timeStamp);
        port2.postMessage(null);
      };
      requestAnimationFrame(look);
    }, { capture: true, once: true });
  });
}"""
FIND_SCROLLER = """(element) => {
  while (!/auto|scroll/.test(getComputedStyle(element).overflowY)) element = element.parentElement;
  return element;
}"""
RECORD_FRAMES = """(seconds) => {
  window.frameTimes = (async () => {
    const times = [await new Promise(requestAnimationFrame)];
    while (times.at(-1) - times[0] < seconds * 1000) {
      window.eachFrame?.(times.length);
      times.push(await new Promise(requestAnimationFrame));
    }
    return times.slice(1).map((time, index) => time - times[index]);
  })();
}"""
# Steps of the golden ratio land far apart, so no row of one frame is in the next.
JUMP = """(scroller) => {
  window.eachFrame = (frame) => scroller.scrollTo(0, scroller.scrollHeight * (frame * 0.618 % 1));
}"""


def new_page(browser: Browser) -> closing[Page]:
    page = browser.new_page(viewport=chromium.VIEWPORT)
    page.set_default_timeout(PATIENCE_MS)
    return closing(page)


def link(url: str, search: Mapping[str, object]) -> str:
    return f"{url}/c/demo/topics/orders#{urlencode({'search': json.dumps(search)})}"


def time_first_rows(browser: Browser, address: str) -> float:
    with new_page(browser) as page:
        # A link runs its search at once. With that read cut, the toolbar is set but no row shows.
        page.route("**/reads", lambda route: route.abort())
        with page.expect_event("requestfailed"):
            page.goto(address)
        page.unroute_all()
        page.evaluate(TIME_FIRST_ROWS, CELL)
        if page.locator(CELL).count():
            raise BenchError("the console shows rows before Run")
        page.get_by_role("button", name="Run", exact=True).click()
        # Asking the page for its rows while it works would slow it.
        timeout = f"new Promise((_, fail) => setTimeout(fail, {PATIENCE_MS}, 'no row came'))"
        return float(page.evaluate(f"Promise.race([firstRows, {timeout}])"))


def first_rows(browser: Browser, url: str, others: dict[str, str], records: int, runs: int) -> None:
    """`others` has the URL of each other build's server."""
    failed = {"conditions": ["$.status = FAILED"], "limit": 200}
    one_order = {"filter": {"mode": "contains", "text": wanted_order(records)}}
    searches: dict[str, Mapping[str, object]] = {
        "Most recent": {"recent": 200},
        "From the beginning": {"limit": 200},
        "From the beginning, `$.status = FAILED`": failed,
        "Newest first, `$.status = FAILED`": failed | {"newest": True},
        "From the beginning, one order id": one_order,
        "Newest first, one order id": one_order | {"newest": True},
    }
    rows = []
    for name, search in searches.items():
        times = [time_first_rows(browser, link(url, search)) for _ in range(runs * CLICKS_PER_RUN)]
        median = statistics.median(times)
        rows.append(
            [name, f"{median:.0f}", f"{max(times):.0f}", verdict(median <= FIRST_ROWS_TARGET_MS)]
        )
        click = partial(time_first_rows, browser)
        theirs: dict[str, Callable[[], float]] = {
            binary: partial(click, link(other, search)) for binary, other in others.items()
        }
        baseline.compare(f"First rows: {name}", partial(click, link(url, search)), theirs)
    table(
        ["From Run to the first rows", "Median, ms", "Worst, ms", f"{FIRST_ROWS_TARGET_MS} ms"],
        rows,
    )


def frame_row(name: str, page: Page, act: Callable[[], None] | None = None) -> list[str]:
    """The times between frames, while `act` is called over and over."""
    page.evaluate(RECORD_FRAMES, SCROLL_SECONDS)
    deadline = time.monotonic() + SCROLL_SECONDS
    while act and time.monotonic() < deadline:
        act()
    times = sorted(page.evaluate("frameTimes"))
    ranks = (times[math.ceil(share * len(times)) - 1] for share in (0.5, 0.95, 1))
    slow = sum(each > SLOW_FRAME_MS for each in times) / len(times)
    return [name, str(len(times)), *(f"{each:.1f}" for each in ranks), f"{slow:.1%}"]


def scrolling(browser: Browser, url: str, records: int) -> None:
    wanted = min(records, SCROLLED_ROWS)
    with new_page(browser) as page:
        rows = [frame_row("An idle, empty page", page)]
        page.goto(link(url, {"limit": wanted}))
        # The heading is a row too.
        page.locator(f"[data-phase=ended] [aria-rowcount='{wanted + 1}']").wait_for()
        cell = page.locator(CELL).first
        scroller = cell.evaluate_handle(FIND_SCROLLER)
        cell.hover()
        rows.append(frame_row("By wheel", page, lambda: page.mouse.wheel(0, WHEEL_PIXELS)))
        if not scroller.evaluate("(scroller) => scroller.scrollTop"):
            raise BenchError("the wheel did not scroll the table")
        scroller.evaluate(JUMP)
        rows.append(frame_row("By a jump in every frame", page))
    heading = ["Frames", "p50, ms", "p95, ms", "Max, ms", f"Over {SLOW_FRAME_MS} ms"]
    table([f"Scrolling {wanted:,} rows", *heading], rows)


def run(address: str, records: int, runs: int) -> None:
    demo_cluster.load_orders(address, records)
    with ExitStack() as stack:

        def start(binary: str) -> str:
            folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
            settings = demo_cluster.server_settings(address, None, folder, 0)
            return stack.enter_context(serve(ROOT / binary, folder, settings)).url

        browser = stack.enter_context(chromium.launch())
        print(f"## The console, in Chromium {browser.version}")
        url, others = start(SLUICE), {binary: start(binary) for binary in baseline.FIRST}
        try:
            first_rows(browser, url, others, records, runs)
            scrolling(browser, url, records)
        except Error as error:
            raise BenchError(error.message) from error
