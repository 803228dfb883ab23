"""A league is set up with the controls alone."""

import tomllib

from .driving import MARKS, expect

pytestmark = MARKS


def test_a_tournament_becomes_a_league(bench):
    bench.open("tournament", trials=200)
    bench.box("card", "format").select_option("league")
    bench.box("card", "meetings").fill("2")
    bench.box("card", "points", "win").fill("2")
    bench.page.keyboard.press("Tab")
    expect(bench.figures).to_contain_text("each meets each twice: 14 bouts each")
    expect(bench.figures).to_contain_text("A win is worth 2 points, a draw 1 and a loss 0")
    bench.has_pictures(2)
    card = tomllib.loads(bench.file.input_value())["card"]
    assert card == {"format": "league", "rest": "10 minutes", "meetings": 2, "points": {"win": 2}}
