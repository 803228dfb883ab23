"""One `sim explore` and one Chromium for all of these tests, and a fresh page for each."""

from urllib.parse import urlparse

import pytest

from .driving import CHROMIUM, FLAGS, Bench, Server, playwright


@pytest.fixture(scope="package")
def server(tmp_path_factory):
    own = Server(tmp_path_factory.mktemp("workbench"))
    own.start()
    yield own
    own.stop()


@pytest.fixture(scope="package")
def browser():
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=CHROMIUM, args=FLAGS)


@pytest.fixture
def page(browser):
    """A page that must ask for nothing beyond this machine, and whose scripts must not fail."""
    context, asked, errors = browser.new_context(viewport={"width": 1440, "height": 1000}), set(), []
    context.set_default_timeout(30_000)
    context.on("request", lambda request: asked.add(urlparse(request.url).hostname))
    context.on("weberror", lambda error: errors.append(error.error))
    yield context.new_page()
    context.close()
    assert not errors
    assert asked <= {None, "127.0.0.1"}


@pytest.fixture
def bench(page, server):
    return Bench(page, server)
