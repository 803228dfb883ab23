"""The workbench and the report, in Chromium."""

import re
import shutil
import socket
import subprocess
import sys
import time
from urllib.parse import urlparse

import pytest

import sim

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
FLAGS = ["--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking", "--disable-sync"]
ODD = "<script>x</script> [bold] $a$ :smile: *b*"

pytestmark = [
    pytest.mark.skipif(not CHROMIUM, reason="there is no chromium on the PATH to drive"),
    pytest.mark.xdist_group("browser"),
]
playwright = pytest.importorskip("playwright.sync_api")
expect = playwright.expect
expect.set_options(timeout=120_000)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("workbench")


@pytest.fixture(scope="module")
def port(folder):
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        free = probe.getsockname()[1]
    line = [sys.executable, "-m", "sim", "explore", "rematch", "--no-browser", "--port", str(free)]
    with subprocess.Popen(line, cwd=folder) as server:
        try:
            for _ in range(1_200):
                with socket.socket() as probe:
                    if probe.connect_ex(("127.0.0.1", free)) == 0:
                        break
                assert server.poll() is None
                time.sleep(0.1)
            yield free
        finally:
            server.kill()


@pytest.fixture(scope="module")
def browser():
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=CHROMIUM, args=[*FLAGS, "--disable-component-update"])


@pytest.fixture
def page(browser):
    """A page that may reach nothing but this machine's loopback."""
    own, outside = browser.new_page(viewport={"width": 1400, "height": 1400}), []
    own.set_default_timeout(120_000)

    def guard(route):
        if urlparse(route.request.url).hostname in (None, "127.0.0.1"):
            return route.continue_()
        outside.append(route.request.url)
        return route.abort()

    own.route("**/*", guard)
    yield own
    own.close()
    assert not outside


@pytest.fixture
def bench(page, port):
    page.goto(f"http://127.0.0.1:{port}")
    expect(shock(page)).to_contain_text(re.compile(r"8[78]\.\d%"))
    return page


def shock(page):
    return page.get_by_role("row").filter(has_text="Makes System Shock")


def enter(page, label, text):
    box = page.get_by_role("textbox", name=label, exact=True).first
    box.fill(text)
    box.press("Enter")


def lower_constitution(page):
    page.get_by_role("slider", name="con").press("ArrowLeft")
    expect(shock(page)).to_contain_text(re.compile(r"8[45]\.\d%"))  # 85% at Con 13


def download(page, label, path):
    with page.expect_download() as started:
        page.get_by_role("button", name=label).click()
    started.value.save_as(path)
    return path


def upload(page, text):
    page.locator("input[type=file]").set_input_files({"name": "up.toml", "mimeType": "text/plain", "buffer": text})


def test_the_odds_follow_constitution_and_the_downloads_work(bench, command, tmp_path):
    lower_constitution(bench)
    expect(bench.locator("img").first).to_be_visible()
    assert sim.load(download(bench, "Download the scenario", tmp_path / "s.toml")).fighters == ("Cassius",)
    assert re.search(r"Makes System Shock +8[45]\.", command("run s.toml --seed 1").out)
    assert "con = 13" in download(bench, "Download the report", tmp_path / "r.html").read_text(encoding="utf-8")


def test_a_bad_value_shows_its_message_and_keeps_other_edits(bench):
    lower_constitution(bench)
    enter(bench, "hp", "lots")
    expect(bench.get_by_test_id("stSidebar").get_by_role("alert")).to_contain_text('not "lots"')
    expect(shock(bench)).to_have_count(0)
    enter(bench, "hp", "31")
    expect(bench.get_by_role("row").filter(has_text="Half are awake by")).to_contain_text("25 rounds")
    expect(shock(bench)).to_contain_text(re.compile(r"8[45]\.\d%"))


def test_a_pinned_baseline_a_rule_a_healing_and_a_sample_trial(bench):
    bench.get_by_role("button", name="Pin as the baseline").click()
    median = bench.get_by_role("row").filter(has_text="Half are awake by")
    expect(median).to_contain_text("within noise")
    bench.get_by_text("Rules", exact=True).click()
    enter(bench, "every", "10 rounds")
    expect(median).to_contain_text("+20 rounds")
    bench.get_by_text("Healing", exact=True).click()
    bench.get_by_role("button", name="Add a healing").click()
    expect(median).to_contain_text("−20 rounds")  # 1d8 at once is 4 or more, and wakes him, 5 times in 8
    bench.get_by_text("A sample trial").click()
    expect(bench.get_by_text("He gets cure light wounds")).to_be_visible()


def test_an_upload_shows_its_names_as_typed(bench):
    upload(bench, sim.load({"title": ODD, "fighters": {ODD: {"hp": 9, "knocked_out": True}}}).to_toml().encode())
    expect(bench.get_by_role("heading", name=ODD, exact=True)).to_be_visible()
    expect(bench.get_by_test_id("stSidebar").get_by_text(ODD, exact=True).first).to_be_visible()
    expect(bench.get_by_role("columnheader", name=ODD, exact=True).first).to_be_visible()


def test_an_upload_cannot_read_local_files(bench, folder):
    (folder / "local.toml").write_text("[rules.knockout]\nshock = 1\n")
    upload(bench, b'ruleset = "local.toml"\n[fighters.A]\nhp = 9\n')
    expect(bench.get_by_role("alert")).to_contain_text("cannot read other files")


def test_it_listens_on_loopback_only(port):
    psutil = pytest.importorskip("psutil")
    servers = psutil.Process().children()
    listening = [link.laddr for own in servers for link in own.net_connections() if link.status == "LISTEN"]
    assert [address.ip for address in listening if address.port == port] == ["127.0.0.1"]


def test_the_report_opens_offline_and_shows_names_as_typed(page, tmp_path):
    scenario = sim.load("title-fight").replace({"title": ODD})
    sim.report(scenario, tmp_path / "report.html", 2_000, 1)
    page.goto((tmp_path / "report.html").as_uri())
    expect(page.get_by_role("heading", level=1)).to_have_text(ODD)
    assert page.evaluate("[...document.images].map(image => image.naturalWidth > 500)") == [True] * 4
    assert page.evaluate("document.scripts.length") == 0
    page.emulate_media(media="print")
    page.set_viewport_size({"width": 680, "height": 900})
    assert page.evaluate("document.documentElement.scrollWidth") <= 680
