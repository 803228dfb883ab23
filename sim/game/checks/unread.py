"""The designer's names that nothing reads. One that a command makes is most often a slip."""

from collections.abc import Collection, Iterable, Iterator

from sim.dice.tables import RangeTable
from sim.game.game import Game
from sim.game.keys.lines import lines_in
from sim.language.formulas import Formula
from sim.scenario.plan import Unread


def unread_names(game: Game) -> Iterator[Unread]:
    """Each entry under `rules`, and each fighter's trait, that can play no part."""
    rules, sheets = game.rules, game.file.fighters.values()
    formulas = [line for _, line in (*game.lines, *lines_in("", game.other_formulas())) if isinstance(line, Formula)]
    read = {name for formula in formulas for name in formula.numbers}
    lists = [*rules.tactics.values(), *(who.tactics for who in game.characters)]
    chosen = {"attack", *(line.move for tactics in lists for line in tactics)}

    def among(table: str, names: Iterable[str], used: Collection[str], why: str) -> Iterator[Unread]:
        return (Unread(table, name, why, tuple(used)) for name in names if name not in used)

    bare = {name for formula in formulas for name in formula.names if "." not in name}
    yield from among("numbers", rules.numbers, bare, "no formula uses it")
    looked_up = {part.name for formula in formulas for part in formula.parts if isinstance(part, RangeTable)}
    yield from among("tables", rules.tables.designers, looked_up, "no formula reads it")
    traits = dict.fromkeys([*rules.traits, *(name for sheet in sheets for name in sheet.traits)])
    yield from among("traits", traits, read, "no formula reads it")
    used = [each.name for name, each in game.named_formulas.items() if name in read]
    yield from among("formulas", rules.formulas, used, "no formula reads it")
    tracks = [each.name for name, each in game.tracks.items() if name in read or game.does("=", "+=", "-=", what=name)]
    yield from among("tracks", rules.tracks, tracks, "no formula reads it, and no action changes it")
    moves = [each.name for name, each in game.moves.items() if name in chosen]
    yield from among("moves", rules.moves, moves, "no tactics name it")
    conditions = [
        each.name for name, each in game.conditions.items() if each.rule.holds or game.does("give", what=name)
    ]
    yield from among("conditions", rules.conditions, conditions, "it has no while, and no action gives it")
    named = [sheet.tactics for sheet in sheets if isinstance(sheet.tactics, str)]
    yield from among("tactics", rules.tactics, named, "no fighter has these tactics")
    yield from among("charts", *game.unread_charts(), "no style, move or condition uses it")
    yield from among("remedies", rules.remedies, game.remedies_given, "no healing or healer gives it")
