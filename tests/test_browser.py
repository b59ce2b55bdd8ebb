"""Read the built book in a headless browser."""

import functools
import shutil
import threading
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote, urldefrag

import pytest
from playwright.sync_api import expect, sync_playwright

from lipidlab.runner import book

BROWSER = shutil.which("chromium") or shutil.which("google-chrome")
PAGES = sorted(
    p.relative_to(book.PAGES).with_suffix(".html").as_posix()
    for kind in ("md", "py")
    for p in book.PAGES.rglob(f"*.{kind}")
)
PHONE = {"width": 375, "height": 700}
pytestmark = pytest.mark.skipif(not BROWSER, reason="needs Chromium or Chrome")


@pytest.fixture(scope="module")
def site(built):
    with ThreadingHTTPServer(
        ("127.0.0.1", 0), functools.partial(SimpleHTTPRequestHandler, directory=built / "html")
    ) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/"
        server.shutdown()


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=BROWSER)


@pytest.fixture
def page(browser, site):
    """A tab that fails its test on any script error, missing file or request to another host, which is not sent."""
    with browser.new_context(base_url=site) as context:
        tab, trouble = context.new_page(), []
        tab.route(
            lambda url: not url.startswith(site), lambda route: (trouble.append(route.request.url), route.abort())
        )
        tab.on("response", lambda response: response.ok or "favicon" in response.url or trouble.append(response.url))
        tab.on("pageerror", lambda error: trouble.append(error.message))
        yield tab
    assert trouble == []


@pytest.mark.parametrize("name", PAGES)
def test_nothing_is_broken_even_on_a_phone(page, site, built, name):
    page.set_viewport_size(PHONE)
    page.goto(name)
    page.evaluate("document.querySelectorAll('details').forEach((fold) => { fold.open = true; })")
    if formulas := page.locator("article .math").count():
        expect(page.locator("article .math > mjx-container")).to_have_count(formulas, timeout=60_000)
    assert page.locator("mjx-merror, mjx-mtext[style*='red'], .problematic").count() == 0
    assert page.evaluate("[...document.images].filter((image) => !image.naturalWidth || !image.alt).length") == 0
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]
    assert not page.locator("article p").filter(has_text="{glue").count() or name == "guide/extending.html"
    read = functools.cache(lambda address: (built / "html" / address.removeprefix(site)).read_text(encoding="utf-8"))
    for link in page.evaluate("[...new Set([...document.links].map((link) => link.href))]"):
        address, anchor = urldefrag(link)
        if address.startswith(site):
            assert (f'id="{unquote(anchor)}"' if anchor else "<html") in read(address), link


@pytest.mark.parametrize("chapter", book.chapters())
def test_each_explorer_answers_to_the_keyboard(page, chapter):
    page.goto(f"studies/{chapter}.html")
    shown = page.locator(".lipidlab-explorer .frame:visible")
    for slider in page.locator(".lipidlab-explorer input").all():
        before = shown.get_attribute("src"), slider.get_attribute("aria-valuetext")
        slider.press("Home")
        assert shown.get_attribute("src") != before[0] and slider.get_attribute("aria-valuetext") != before[1]
    expect(shown).to_have_count(1)


def test_pointing_at_the_lattice_diagram_picks_a_cell(page):
    page.goto("studies/lattice.html")
    page.locator(".lipidlab-explorer .map").hover(position={"x": 2, "y": 2})
    temperature, delta = page.locator(".lipidlab-explorer input").all()
    assert (temperature.input_value(), delta.input_value()) == (temperature.get_attribute("max"), "0")


def test_search_finds_a_chapter(page):
    page.goto("intro.html")
    page.locator(".search-button__button:visible").first.click()
    page.keyboard.type("Taguchi\n")
    expect(page.locator("#search-results a[href*='studies/ternary']").first).to_be_visible(timeout=30_000)


def test_the_phone_menu_leads_to_a_chapter(page):
    page.set_viewport_size(PHONE)
    page.goto("intro.html")
    page.locator(".primary-toggle:visible").click()
    page.locator("dialog[open] a[href*='studies/ternary']").click()
    expect(page.locator("article h1")).to_contain_text("A mixture")
