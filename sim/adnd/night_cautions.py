"""Notes on the keys of healers, cards and brawls that do nothing as the scenario stands."""

from collections.abc import Iterator

from sim.adnd.scenario.game import Game
from sim.dice.formulas import Formula


def night_cautions(game: Game) -> Iterator[str]:
    """Each is allowed, since a variant or a sweep may need it."""
    if card := game.card:
        if card.best_of and card.format != "series":
            yield f"card.best_of has no effect, because the card is a {card.format} and not a series."
        if card.draw != "as listed" and card.format != "bracket":
            yield f"card.draw has no effect, because the card is a {card.format} and not a bracket."
    else:
        yield from _without_a_card(game)
    if game.sides and game.bout and "judging" in game.bout.model_fields_set:
        yield "bout.judging has no effect, because a brawl has no judges. The side with most left wins."
    for name, sheet in game.file.fighters.items():
        if sheet.side and not game.bout:
            yield f"{name}'s side has no effect, because the scenario has no [bout]."
        elif sheet.target and not game.sides:
            yield f"{name}'s target has no effect, because the scenario is not a brawl. For one, give everyone a side."
    for _, key, healer in game.healers:
        if healer.amount and game.rules.remedies[healer.remedy].kind == "none":
            yield f'{key}.amount has no effect, because {healer.remedy} is of the kind "none".'


def _without_a_card(game: Game) -> Iterator[str]:
    if any("eliminated" in who.numbers for who in game.characters):
        return
    for key, part in game.parts:
        if isinstance(part, Formula) and "eliminated" in part.numbers:
            yield f"{key} reads eliminated, which is never true here, because the scenario has no [card]."
