"""Notes on what is allowed, since a variant or a sweep may need it, but is seldom what the designer meant."""

import math
from collections.abc import Callable, Iterator, Sequence

from sim.data import dotted, get
from sim.errors import shown
from sim.game.game import Game
from sim.game.keys.card_and_healers import Points
from sim.game.keys.file import Ring
from sim.language.actions import AFTERWARDS, MOMENTS, Action
from sim.program.search import TooManyError, example
from sim.program.values import LARGEST, Whole
from sim.scenario.family import Origin
from sim.scenario.plan import Caution, TacticsNote, Unread, about
from sim.scenario.rulebook import Author

NO_BOUT = "has no effect, because the scenario has no [bout]."


def cautions(game: Game, origin: Origin, unread: Sequence[Unread]) -> Iterator[Caution]:
    """Keys that do nothing as the scenario stands, and values on the wrong scale. Of rules, only the designer's."""
    book = origin.rulebook
    for key, why in _idle_rules(game):
        # A designer's rules file is his whole game, of which a scenario is bound to leave some unused.
        if book.is_house_rule(key) and (book.is_published or book.author(key) is Author.SCENARIO):
            yield about(key, why)
    if game.bout:
        yield from _idle_ring_keys(game.bout, game)
        yield from _idle_tactics(game, unread)
        yield from _idle_actions(game.bout, game)
    yield from _small_percentages(game)
    yield from game.cautions(origin)
    yield from _idle_fighter_keys(game)
    yield from _idle_healing(game)
    yield from _idle_names(game, origin, unread)
    yield from _idle_card_keys(game)


def _can(game: Game, key: str, claim: Callable[[Whole], Whole]) -> bool:
    """Whether a claim can hold of what the program has watched under a key. Where that is hard to tell, it can."""
    watched = [(value, guards) for each, value, guards in game.program("sample").watched if each == key]
    try:
        return any(example(claim(value), guards) is not None for value, guards in watched)
    except TooManyError:
        return True


def _idle_rules(game: Game) -> Iterator[tuple[str, str]]:
    if not game.bout:
        of_the_ring = ("rules.attack.", "rules.knockout.chance", "rules.knockout.resist")
        yield from (
            (key, NO_BOUT)
            for key, each in game.formulas
            if key.startswith(of_the_ring) and not (each.is_plain and each.names)
        )
        yield "rules.moves", NO_BOUT
        yield from ((each.key, NO_BOUT) for moment in MOMENTS.keys() - AFTERWARDS for each in game.triggers(moment))
    elif game.rounds <= game.bout.period_length:
        why = "has no effect, because a bell comes between periods, and this bout has only one."
        yield from ((trigger.key, why) for trigger in game.triggers("bell"))


def _idle_ring_keys(ring: Ring, game: Game) -> Iterator[Caution]:
    if ring.rounds and ring.periods:
        yield about("bout.periods", "has no effect, because bout.rounds is the limit.")
    if "judging" in ring.model_fields_set and not ring.limit:
        yield about("bout.judging", "has no effect, because the bout has no limit in rounds or periods.")
    if "judging" in ring.model_fields_set and game.sides:
        yield about("bout.judging", "has no effect, because a brawl has no judges. The side with most left wins.")
    if ring.knockdown_limit and not game.has_knockdowns:
        yield about("bout.knockdown_limit", "has no effect without bout.get_up.")


def _idle_tactics(game: Game, unread: Sequence[Unread]) -> Iterator[Caution]:
    lists = {character.tactics_key: character.tactics for character in game.characters}
    if game.rules.tactics and not any(lists.values()):
        line = f'tactics = "{next(iter(game.rules.tactics))}"'
        text = f"No fighter has tactics, so each chooses attack in every round. Give one {line} or the like."
        yield TacticsNote(text, "fighters")
    if unused := [name for table, name, *_ in unread if table == "moves"]:
        moves = f"the {'moves' if unused[1:] else 'move'} {', '.join(unused)}"
        text = f"No tactics use {moves}. Name a move in a fighter's tactics for him to choose it."
        yield TacticsNote(text, dotted(("rules", "moves", unused[-1])))
    for key, tactics in lists.items():
        for number, tactic in enumerate(tactics, 1):
            if not _can(game, f"{key}.{number}", lambda takes: takes):
                why = "It never holds, or an earlier line always comes first."
                yield Caution(f"{key}: line {number}, {shown(tactic.text)}, is never reached. {why}", key)


def _idle_actions(ring: Ring, game: Game) -> Iterator[Caution]:
    if game.rules.attack.initiative_each == "fight":
        for key, _ in game.formulas:
            if key.endswith(".initiative") and key != "rules.attack.initiative":
                yield about(key, "counts only in round 1, since the order then stands for the whole fight.")
    if game.triggers("knockdown") and not ring.has_count:
        yield about(game.triggers("knockdown")[0].key, "never fires: nobody beats the count without bout.get_up.")
    for name, each in game.conditions.items():
        if not each.rule.holds and not game.does("give", what=name):
            fix = f'Add a while, or an action such as "give(foe, {name}, 1)".'
            yield Caution(f"Nothing gives the condition {each.name}. {fix}", each.key)
    for key, line in game.lines:
        if isinstance(line, Action) and line.verb == "score" and not (ring.has_judges or game.reads("lead")):
            yield _of_an_action(key, line, "decides nothing, because this bout never goes to the judges.")
        elif isinstance(line, Action) and line.verb == "clear" and not game.does("give", what=line.what):
            yield _of_an_action(key, line, "does nothing. It ends only what was given, and never a while.")


def _of_an_action(key: str, action: Action, text: str) -> Caution:
    return Caution(f"{key}: {shown(action.text)} {text}", key)


def _small_percentages(game: Game) -> Iterator[Caution]:
    """The program watches each percentage under its key."""
    for key, formula in game.formulas:
        if not formula.names or formula.uses_book or formula.below or formula.line:
            continue
        if _can(game, key, lambda odds: odds > 0) and not _can(game, key, lambda odds: odds > LARGEST // 100 + 1):
            yield about(
                key, "never comes to more than 1%. It is on a scale of 0 to 100, so multiply a fraction by 100."
            )


def _idle_fighter_keys(game: Game) -> Iterator[Caution]:
    for character in game.characters:
        sheet, words = character.sheet, game.vocabulary
        if not game.bout:
            yield from (character.caution(key, NO_BOUT) for key in ("tactics", "side") if getattr(sheet, key))
        if sheet.target and not game.sides:
            why = "has no effect, because the scenario is not a brawl. For one, give everyone a side."
            yield character.caution("target", why)
        for trait in sorted({*sheet.traits, *game.rules.traits} & {*words.derived, *words.changing}):
            key = character.key("traits", trait) if trait in sheet.traits else f"rules.traits.{trait}"
            yield Caution(f"The trait {trait} hides a fighter's own {trait} from formulas. Rename it to use both.", key)
        for track, (low, high) in character.ends.items():
            called, key, rule = game.tracks[track]
            start = character.starts.get(track)
            if start is None and "start" in rule.model_fields_set and not rule.start.dice:
                start = math.floor(character.fixed(key, rule.start))
            if start is not None and not low <= start <= high:
                text = f"{called} starts at {min(max(start, low), high)}, not {start}: it runs from {low} to {high}."
                yield Caution(f"{character.entry}'s {text}", character.key())


def _idle_healing(game: Game) -> Iterator[Caution]:
    givers = [(key, healer.remedy, healer.amount) for _, key, healer in game.healers]
    for entry, healing in enumerate(game.file.healing):
        key = f"healing.{entry}"
        if not (game.bout or healing.who or "unconscious" in game.facts):
            yield about(key, "has no effect, because it goes to the unconscious, and nobody is. Give it a who.")
        else:
            givers.append((key, healing.remedy, healing.amount))
        if game.bout and (at := game.clock.rounds(healing.at).totals)[-1]:
            when = " to ".join(dict.fromkeys(game.clock.say(end) for end in (at[0], at[-1])))
            sooner = f"Healing during a bout is {game.healing_in_a_bout}."
            yield Caution(f"{healing.remedy} comes {when} after the fight ends. {sooner}", "healing")
    for key, remedy, amount in givers:
        if amount and not game.uses_amount(remedy):
            yield about(f"{key}.amount", f"has no effect, because {remedy} does nothing with it.")


def _idle_names(game: Game, origin: Origin, unread: Sequence[Unread]) -> Iterator[Caution]:
    """A name that nothing reads is most often a slip. A step in Python may read a built-in ruleset's number."""
    for table, name, why, _ in unread:
        if table in ("numbers", "tables", "formulas") and get(origin.rulebook.book, table, name) is None:
            yield about(f"rules.{table}.{name}", f"has no effect, because {why}.")
    read = {(key, name) for key, formula in game.formulas for name in formula.names}
    read |= {("rules.attack.rolls", name) for _, name in read}
    for key, line in game.lines:
        if isinstance(line, Action) and line.verb == "name" and (key, line.what) not in read:
            yield _of_an_action(key, line, 'names a value that no later line uses. A track is written "me.TRACK".')


def _idle_card_keys(game: Game) -> Iterator[Caution]:
    if card := game.card:
        if card.best_of and card.format != "series":
            yield about("card.best_of", f"has no effect, because the card is a {card.format} and not a series.")
        if card.draw != "as listed" and card.format != "bracket" and (card.draw, card.format) != ("random", "league"):
            yield about("card.draw", f"has no effect, because the card is a {card.format} and not a bracket.")
        for key, usual in {"meetings": 1, "points": Points.model_validate({})}.items():
            if getattr(card, key) != usual and card.format != "league":
                yield about(f"card.{key}", f"has no effect, because the card is a {card.format} and not a league.")
    is_a_trait = any("eliminated" in character.numbers for character in game.characters)
    if (not card or card.format == "league") and not is_a_trait:
        why = "nobody is put out of a league" if card else "the scenario has no [card]"
        for key in (key for key, formula in game.formulas if "eliminated" in formula.numbers):
            yield about(key, f"reads eliminated, which is never true here, because {why}.")
