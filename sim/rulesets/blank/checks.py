"""The slips that a blank page invites: those that are refused, and those that get a note."""

from collections.abc import Iterator
from contextlib import suppress
from typing import TYPE_CHECKING

from sim.errors import Fault, ScenarioError, suggest
from sim.game.recovery import arrive
from sim.language.actions import AFTERWARDS
from sim.language.vocabulary import reads_the_foe
from sim.program.builder import Program
from sim.program.layout import Layout
from sim.program.values import bounds
from sim.rulesets.blank.attack import FRACTIONAL_INITIATIVE
from sim.rulesets.blank.file import MODIFIERS, STATES
from sim.scenario.plan import Caution, about

if TYPE_CHECKING:
    from sim.rulesets.blank.game import BlankGame

_OF_A_TRACE = ("phase", "round", "time", "bout", "event", "text")
"""A trace's table has these columns, beside one for each track that the states read."""


def faults(game: "BlankGame") -> Iterator[Fault]:
    """What would otherwise be played as some other game."""
    hits = game.rules.attack.hits
    if game.bout and not hits:
        yield Fault('a bout needs to know when an attack hits. Add hits = "2d6 >= 7" or the like.', "rules.attack.hits")
    if hits and hits.uses_book:
        yield Fault("there is no test below this one to build on. Write it without base.", "rules.attack.hits")
    if hits:
        yield from _unread_modifiers(game)
    if "damage" in game.roll_names and not any("damage" in each.names for each in game.rules.attack.damage.layers):
        cause = 'rolls names damage, but what a hit deals is this key. Write damage = "damage" here.'
        yield Fault(cause, "rules.attack.damage")
    for name in sorted(game.read_by_states(*STATES) & {*game.conditions}):
        holds = game.conditions[name].rule.holds
        if holds and reads_the_foe(holds):
            cause = f"the states are about one fighter, and they read {name}, whose while reads his foe."
            yield Fault(f"{cause} Keep it in a track.", "rules.states")
    for name in sorted(game.health.keys() & _OF_A_TRACE):
        yield Fault(f"a trace already has a column called {name}. Choose another name.", game.tracks[name].key)
    yield from _beaten_from_the_start(game)


def _unread_modifiers(game: "BlankGame") -> Iterator[Fault]:
    read = {name for _, formula in game.formulas for name in formula.names}
    for _, key, rule in (*game.moves.values(), *game.conditions.values()):
        for name in MODIFIERS:
            if getattr(rule, name) and name not in read:
                example = "3d6 <= me.skill + to_hit" if name == "to_hit" else "2d6 >= 7 + defence"
                cause = (
                    f"no formula reads {name}, so this would change nothing. Put it in rules.attack where it belongs"
                )
                yield Fault(f'{cause}, as in "{example}".', f"{key}.{name}")


def _beaten_from_the_start(game: "BlankGame") -> Iterator[Fault]:
    """Most often, a track that counts down has been left to start at 0."""
    if not game.bout or game.triggers("fight start"):
        return
    for who, character in enumerate(game.characters):
        me, is_beaten = game.fighter(Program(Layout(game.width)), who), False
        with suppress(ScenarioError):  # which the other checks report, in better words
            arrive(me)
            is_beaten = bool(bounds(me.senseless)[0])
        if is_beaten:
            fix = "A track starts at 0 unless it has a start, such as start = 10."
            yield Fault(f"{character.name} is unconscious or dead before the bout begins. {fix}", "rules.states")
            return


def cautions(game: "BlankGame") -> Iterator[Caution]:
    """Notes on what is allowed, but seldom meant."""
    for character in game.characters:
        for name in character.sheet.traits:
            if name not in game.rules.traits and not game.reads(name):
                why = f"has no effect, because no formula reads it. {suggest(name, game.rules.traits)}"
                yield character.caution(f"traits.{name}", why)
    if not (ring := game.bout):
        return
    reads_damage = any("damage" in formula.names for key, formula in game.formulas if not key.endswith(".damage"))
    if game.deals_damage and not reads_damage:
        yield about(
            "rules.attack.damage", 'changes no track by itself. For that, add do = "foe.TRACK += damage" or the like.'
        )
    if reads_damage and not game.deals_damage:
        yield about("rules.attack.damage", "is 0, so damage is 0 in every formula that reads it.")
    by_damage = ring.has_judges and ring.judging in ("damage", "ten-point must") and not game.sides
    if by_damage and not (game.deals_damage or game.does("score")):
        yield about(
            "bout.judging", 'counts damage, and rules.attack.damage is 0. Give it a formula, or use judging = "hits".'
        )
    if game.card:
        yield from _tracks_that_start_afresh(game)
    if "fall" not in game.facts:
        yield about("rules.states.unconscious", "never holds, and nothing else can stop a fighter either.")
    if FRACTIONAL_INITIATIVE in game.facts:
        yield about("rules.attack.initiative", "is rounded down. To keep quarters apart, multiply it by 4.")


def _tracks_that_start_afresh(game: "BlankGame") -> Iterator[Caution]:
    """One that his recovery goes by is most often a lasting injury."""
    keys = tuple(f"{trigger.key}." for moment in AFTERWARDS for trigger in game.triggers(moment))
    read = (name for key, formula in game.formulas if key.startswith(keys) for name in formula.numbers)
    for name in sorted(game.definitions.reached(read) & game.tracks.keys()):
        if game.tracks[name].rule.carries is None and not game.carries(name):
            text = "starts afresh in each bout, as no state reads it. Add carries = true to keep it, or else false."
            yield about(game.tracks[name].key, text)
