"""The server, and the steps that a user takes."""

import json
import shutil
import socket
import subprocess
import sys
import time
from html import unescape
from re import findall
from urllib.parse import urlencode

import pytest
from jinja2.utils import htmlsafe_json_dumps

from sim.scenario.files import bundled

# The headless shell has no window to draw, and takes half the time.
CHROMIUM = next(filter(None, map(shutil.which, ("chromium-headless-shell", "chromium", "chromium-browser"))), None)
FIREFOX = shutil.which("firefox-esr") or shutil.which("firefox")
FLAGS = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]
MARKS = [
    pytest.mark.skipif(not CHROMIUM, reason="there is no chromium on the PATH to drive"),
    pytest.mark.xdist_group("browser"),
]
playwright = pytest.importorskip("playwright.sync_api")
expect = playwright.expect
expect.set_options(timeout=30_000)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


class Server:
    """`sim explore rematch`, on a free port."""

    def __init__(self, folder):
        self.folder, self.port = folder, free_port()
        self.address = f"http://127.0.0.1:{self.port}/"

    def start(self, **options):
        line = [sys.executable, "-m", "sim", "explore", "rematch", "--no-browser", "--port", str(self.port)]
        self.process = subprocess.Popen(line, cwd=self.folder, **options)
        while True:
            with socket.socket() as probe:
                if probe.connect_ex(("127.0.0.1", self.port)) == 0:
                    return
            assert self.process.poll() is None
            time.sleep(0.1)

    def stop(self):
        self.process.kill()
        self.process.wait()


class Bench:
    """The workbench, in a page."""

    def __init__(self, page, server):
        self.page, self.address, self.figures = page, server.address, page.locator("#figures")
        self.file, self.warning = page.get_by_label("The scenario file"), page.locator("#warning")

    def open(self, source, tool="odds", trials=""):
        """Follow a link to a bundled scenario or to a text. A tool that waits for its button draws nothing."""
        text = bundled()[source].read_text(encoding="utf-8") if source in bundled() else source
        link = {"scenario": text, "tool": tool, "asked": json.dumps({"how": {"trials": str(trials)}})}
        self.page.goto(f"{self.address}#{urlencode(link)}")
        expect(self.page.locator("#figures p").first).to_be_attached()
        return self

    def add(self, noun, name, *keys):
        """Add an entry to the table under these keys, and name it."""
        self.part(*keys).get_by_role("button", name=f"Add a {noun}").click()
        expect(self.page.get_by_label(f"Name of {noun}", exact=True)).to_be_focused()
        self.type(name, "")
        return self.part(*keys, name)

    def part(self, *keys):
        """The controls under these keys, unfolded."""
        for depth in range(1, len(keys) + 1):
            at = str(htmlsafe_json_dumps(keys[:depth])).replace("\\", "\\\\")
            found = self.page.locator(f"[data-at='{at}']")
            if found.evaluate("fold => fold.open === false"):
                found.locator("> summary").click()
        return found

    def box(self, *keys):
        return self.part(*keys).locator("[data-do=set], [data-do=lines]").first

    def press(self, words):
        self.page.get_by_role("button", name=words, exact=True).click()

    def fill(self, fields):
        for label, text in fields.items():
            self.page.get_by_label(label, exact=True).locator("visible=true").fill(text)

    def type(self, *texts):
        """Type wherever the focus is, with Tab between the texts."""
        for place, text in enumerate(texts):
            if place:
                self.page.keyboard.press("Tab")
            self.page.keyboard.type(text)

    def download(self, words, encoding="utf-8-sig"):
        with self.page.expect_download() as started:
            self.press(words)
        content = started.value.path().read_bytes()
        return content.decode(encoding) if encoding else content

    def upload(self, content):
        self.page.locator("#file").set_input_files({"name": "up.toml", "mimeType": "text/plain", "buffer": content})

    def shows(self, page):
        """Every cell on the screen is that of this page from the Python interface."""
        cells = [unescape(cell) for cell in findall("<t[dh]>(.*?)</t[dh]>", page.html())]
        assert cells
        expect(self.page.locator("#answer[aria-busy=false] :is(th, td:not(.bar))")).to_have_text(cells)

    def has_pictures(self, count=1):
        expect(self.page.locator("#pictures img[aria-busy=false]")).to_have_count(count)
        expect(self.page.locator("#pictures img")).to_have_count(count)  # so that none is still to come
