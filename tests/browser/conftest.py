import itertools
import shutil

import pytest

from tests.factories import PASSWORD
from tests.real_site import RealSite

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
_numbers = itertools.count()


@pytest.fixture(scope="package")
def chromium():
    playwright = pytest.importorskip("playwright.sync_api", reason="Playwright is not installed")
    path = shutil.which("chromium") or shutil.which("chromium-browser")
    if path is None:
        pytest.skip("there is no Chromium on PATH")
    playwright.expect.set_options(timeout=20_000)
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=path, args=QUIET)


@pytest.fixture(scope="package")
def caching_chromium(chromium):
    """With the back/forward cache, which people's browsers have and Playwright turns off."""
    return chromium.browser_type.launch(
        executable_path=shutil.which("chromium") or shutil.which("chromium-browser"),
        args=QUIET,
        ignore_default_args=["--disable-back-forward-cache"],
    )


@pytest.fixture(scope="package")
def site(chromium):
    with RealSite(FEEDSITE_RATE_LIMITS="off") as site:
        yield site.start()


@pytest.fixture
def join(chromium, site):
    """Signs a new person up in a browser of their own. Any script or CSP error fails the test."""
    contexts, errors = [], []

    def note(message):
        if message.type == "error" and not message.text.startswith(("Failed to load", "WebSocket")):
            errors.append(message.text)

    def join(browser=chromium, **options):
        contexts.append(browser.new_context(base_url=site.url, **options))
        page = contexts[-1].new_page()
        page.on("console", note)
        page.on("pageerror", lambda error: errors.append(error.message))
        page.name = f"person{next(_numbers)}"
        page.goto("/")
        page.get_by_role("link", name="Create an account").click()
        page.get_by_label("Username").fill(page.name)
        page.get_by_label("Email").fill(f"{page.name}@example.org")
        page.get_by_label("Password").fill(PASSWORD)
        page.get_by_role("button", name="Create my account").click()
        page.wait_for_url("/home")
        return page

    yield join
    for context in contexts:
        context.close()
    assert errors == []


@pytest.fixture(params=["cache off", "cache on"])
def either_cache(request, join, chromium):
    """A member whose browser does or does not keep pages for Back."""
    keeps_pages = request.param == "cache on"
    page = join(request.getfixturevalue("caching_chromium") if keeps_pages else chromium)
    page.keeps_pages = keeps_pages
    return page
