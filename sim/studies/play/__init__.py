"""`play`: a bout to play by hand, in one HTML file."""

import os
import zlib
from importlib.resources import files
from pathlib import Path

from sim.engines.javascript import as_data
from sim.engines.sampling import choose_seed
from sim.errors import ScenarioError, located
from sim.game.game import Game
from sim.program.layout import TRIAL, Layout
from sim.results.export import check_output, whole_file
from sim.scenario.loading import Source, load
from sim.studies.play.best import best_play
from sim.studies.play.programs import PICK, programs
from sim.studies.sheet import sheet
from sim.text import read_word
from sim.version import __version__
from sim.views.page import STYLE
from sim.views.wording import say_round

OPPONENTS = ("tactics", "best")
_SCRIPTS = ("sentences.js", "story.js", "fight.js", "chances.js", "review.js", "page.js")


def play(
    scenario: Source,
    fighter: str | None = None,
    out: str | os.PathLike[str] | None = None,
    seed: int | None = None,
    *,
    against: str = "tactics",
    progress: bool = True,
) -> str:
    """A lone bout to play by hand, as one HTML page that opens offline. It is returned, and written to any `out`.

    The player picks the moves of `fighter`, or of the first. The other follows his tactics, or with `against="best"`
    plays his best. With a `seed`, the page's first fight has the dice of `sim.trace` with that seed.
    """
    from jinja2 import Environment, PackageLoader

    scenario = load(scenario)
    game = scenario.plan.game
    if not (scenario.plan.duel and isinstance(game, Game)):
        with located(file=scenario.name):
            raise ScenarioError(
                "only one [bout] between two fighters can be played by hand, and not a recovery, a card or a brawl. "
                "Try the bundled queensberry."
            )
    with located("fighter"):
        player = 0 if fighter is None else scenario.place(fighter)
    with located("against"):
        is_best = read_word(against, OPPONENTS) == "best"
    first_seed = None if seed is None else str(choose_seed(seed))  # a number in JSON has too few digits
    if out is not None:
        check_output(Path(out), (".html", ".htm"))
    layout = Layout(2)
    best = best_play(scenario, layout, progress) if is_best else None
    script = programs(game, layout, (0, 1) if is_best else (player,))
    column = scenario.column("bout_rounds")
    setup = {
        "fighters": scenario.fighters,
        "player": player,
        "hasTactics": bool(game.characters[player].tactics),
        "moves": [{"name": move.name, "about": move.rule.about or ""} for move in game.moves.values()],
        "rounds": [say_round(round, column) for round in range(game.rounds + 1)],
        "limit": game.bout and game.bout.limit,
        "clock": as_data(game.clock),
        "cells": {"trial": TRIAL.first, **{field: layout[field] for field in (PICK, "move", "round")}},
        "size": 1 + 2 * len(layout),
        "seed": first_seed,
        "stamp": zlib.crc32(f"{__version__} {scenario.to_toml()} {player} {is_best}".encode(errors="replace")),
        "best": best,
        "data": script.data,
    }
    static = files(__name__) / "static"
    templates = Environment(loader=PackageLoader(__name__, "."), autoescape=True, trim_blocks=True)
    templates.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    html = templates.get_template("page.html.j2").render(
        scenario=scenario,
        me=scenario.fighters[player],
        foe=scenario.fighters[1 - player],
        setup=setup,
        sheet=sheet(scenario).page().html(),
        style=STYLE + (static / "page.css").read_text("utf-8"),
        code="\n".join([script.code, *((static / name).read_text("utf-8") for name in _SCRIPTS)]),
        version=__version__,
    )
    if out is not None:
        with whole_file(Path(out)) as scratch:
            scratch.write_text(html, encoding="utf-8")
    return html
