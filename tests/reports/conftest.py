"""One real browser for all the pages."""

import os
import shutil

import pytest
from playwright.sync_api import sync_playwright

OFFLINE = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
FOLDED = "[...document.querySelectorAll('details:not([open])')].slice(0, 60)"
# The lowest contrast between any text and what is behind it.
CONTRAST = """() => {
  const light = (colour) => colour.match(/[\\d.]+/g).slice(0, 3).map((n) => ((n / 255 + 0.055) / 1.055) ** 2.4)
    .reduce((sum, n, at) => sum + n * [0.2126, 0.7152, 0.0722][at], 0.05);
  const behind = (node) => {
    const colour = getComputedStyle(node).backgroundColor;
    return colour === "rgba(0, 0, 0, 0)" ? behind(node.parentElement) : colour;
  };
  return Math.min(...[...document.querySelectorAll("h1, p, span, pre, li, td, th, dt, a")].slice(0, 400).map((node) => {
    const ratio = light(getComputedStyle(node).color) / light(behind(node));
    return Math.max(ratio, 1 / ratio);
  }));
}"""


# Not for the whole session, since Playwright's event loop would then be in other tests' way.
@pytest.fixture(scope="package")
def show(tmp_path_factory):
    """Opens a page from a file, and fails if it asks for anything, errs, scrolls sideways or is hard to read."""
    if not (program := shutil.which("chromium")):
        (pytest.fail if os.environ.get("DEX_REQUIRE_BROWSER") else pytest.skip)("chromium is not installed")
    file = tmp_path_factory.mktemp("pages") / "page.html"
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program, args=OFFLINE)
        tab, troubles = browser.new_page(permissions=["clipboard-read", "clipboard-write"]), []
        tab.on("request", lambda one: one.url == file.as_uri() or troubles.append(one))
        for event in ("pageerror", "dialog", "console"):
            tab.on(event, lambda one: troubles.append(one))

        def opened(text):
            file.write_text(text, encoding="utf-8")
            tab.goto("about:blank")
            tab.goto(file.as_uri())
            folded = tab.evaluate_handle(FOLDED)
            folded.evaluate("all => all.forEach((one) => one.open = true)")
            for scheme, width in [("dark", 375), ("light", 1200)]:
                tab.emulate_media(color_scheme=scheme)
                tab.set_viewport_size({"width": width, "height": 800})
                assert tab.evaluate("document.documentElement.scrollWidth") <= width
                assert tab.evaluate(CONTRAST) >= 4.5
            folded.evaluate("all => all.forEach((one) => one.open = false)")
            assert (troubles, tab.locator("img").count(), tab.locator("script").count()) == ([], 0, 1)
            return tab

        yield opened
        assert troubles == []
