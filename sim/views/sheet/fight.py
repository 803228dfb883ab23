"""The sheet of a game of fights: its fighters, a round, an attack, and what a fighter can choose or be."""

from collections.abc import Callable, Iterator

from sim.dice.notation import Dice
from sim.game.bout import Bout
from sim.game.characters import Character
from sim.game.keys.own_rules import Modifiers
from sim.game.keys.traits import Trait
from sim.language.actions import Action, Tactics
from sim.language.formulas import Formula, formula_name
from sim.program.arithmetic import constant
from sim.program.builder import Program
from sim.program.layout import Layout
from sim.text import count_of
from sim.views.page import Block
from sim.views.sheet import capital, numbered, section, sentences, side_by_side, table
from sim.views.sheet.formulas import Rank, Wording, exact
from sim.views.sheet.night import brawl, card
from sim.views.sheet.recovery import recovery, remedies
from sim.views.sheet.writer import Writer, share

_READING = (
    "“You” are whoever acts. Keep fractions as you work, and round each result down; round a time up to whole rounds. "
    "“(2 if …)” is 0 otherwise. A percentage passes on a d100 of that or less. A number that has a range stays "
    "within it. Read a test from the left, and roll its dice only if it is not yet settled."
)
_JUDGING = {
    "damage": "whoever has dealt more damage wins",
    "hits": "whoever has landed more hits wins",
    "ten-point must": "whoever has more points on the cards wins",
}
_ADDED = {"to_hit": "to hit", "defence": "defence", "initiative": "initiative"}
_CHANGED = {
    "attacks": "attacks",
    "damage": "damage",
    "knockout": "knockout %",
    "damage_taken": "damage taken",
    "knockout_taken": "knockout % against you",
}


def whole_sheet(writer: Writer) -> Iterator[Block]:
    """Every section that has anything in it."""
    game = writer.game
    skips = any(isinstance(line, Action) and line.verb == "name" and line.condition for _, line in game.lines)
    yield sentences(_READING, skips and "A name in quotes is 0 until a line gives it a value.")
    if writer.has_fighters:
        yield from section("The fighters", side_by_side(_fighters(writer)))
    yield from section("A fighter's numbers", _numbers(writer))
    if game.bout:
        yield from section("The fight", _fight(writer))
        yield from section("A round", numbered(_round(writer)))
        yield from section("An attack", [writer.about("attack", writer.rules.attack), *numbered(_attack(writer))])
        yield from section("Moves", _moves(writer))
    yield from section("Conditions", _conditions(writer))
    if game.bout:
        yield from section("Tactics", _tactics(writer))
    yield from section("A brawl", brawl(writer))
    yield from section("The card", card(writer))
    yield from section("After the fight", recovery(writer))
    yield from section("Remedies", remedies(writer))
    yield from writer.charts()
    yield from _tables(writer)


# The fighters.


def _fighters(writer: Writer) -> dict[str, dict[str, str]]:
    entries = {who.entry: who for who in writer.game.characters}
    return {
        f"{entry} (×{who.sheet.count})" if who.sheet.count else entry: _fighter(writer, who)
        for entry, who in entries.items()
    }


def _fighter(writer: Writer, who: Character) -> dict[str, str]:
    sheet, rules, words = who.sheet, writer.rules, writer.words
    lines = {"side": sheet.side or "", **writer.fighter(who)}
    steady = [formula_name(name) for name in writer.in_play("formulas", rules.formulas) if writer.is_steady(name)]
    for name in (*writer.in_play("traits", {**rules.traits, **sheet.traits}), *steady):
        lines[words.nouns[name]] = exact(who.numbers[name])
    for name in writer.in_play("tracks", rules.tracks):
        track, spelt = rules.tracks[name], formula_name(name)
        low, high = who.ends[spelt]
        start = who.starts.get(spelt, constant(track.start))
        begins = words.number(track.start) if start is None else exact(min(max(start // 1, low), high))
        ends = f"{exact(low)} to {exact(high)}" if track.most else f"{exact(low)} or more"
        lines[words.nouns[spelt]] = f"{begins} ({ends})"
    if sheet.knocked_out:
        lines["starts knocked out"] = "yes" if sheet.knocked_out == 1 else f"{share(sheet.knocked_out)} of the time"
    if sheet.target and writer.game.sides:
        lines["picks the target with the highest"] = words.number(sheet.target)
    return lines


def _numbers(writer: Writer) -> Iterator[str]:
    """What the table of fighters cannot show. With no such table, that is how each number starts."""
    rules, words = writer.rules, writer.afterwards

    def line(name: str, rule: object, text: str) -> str:
        said = sentences(writer.about(name, rule), text)
        return f"{capital(name)}: {said}" if said else ""

    for name in writer.in_play("traits", rules.traits):
        yield line(name, rules.traits[name], "" if writer.has_fighters else _trait(words, rules.traits[name]))
    for name in writer.in_play("formulas", rules.formulas):
        yield line(name, None, f"It is {words.number(rules.formulas[name])}.")
    for name in writer.in_play("tracks", rules.tracks):
        track = rules.tracks[name]
        top = f"to {words.number(track.most)}" if track.most else "upwards"
        text = f"It starts at {words.number(track.start)}, and runs from {words.number(track.least)} {top}."
        yield line(name, track, "" if writer.has_fighters else text)
    for name in filter(writer.about, writer.in_play("numbers", rules.numbers)):
        yield line(name, None, f"It is {exact(rules.numbers[name])}.")


def _trait(words: Wording, trait: Trait) -> str:
    ends = "" if trait.least is None and trait.most is None else f" It is {trait.range_in_words}."
    if trait.default is None:
        return f"Choose it.{ends}"
    usual = words.number(trait.default) if isinstance(trait.default, Formula) else exact(trait.default)
    return f"Usually {usual}.{ends}"


# The fight.


def _fight(writer: Writer) -> Iterator[str]:
    game, ring = writer.game, writer.game.bout
    assert ring
    length = f"lasts at most {count_of(ring.limit, 'round')}" if ring.limit else "goes on to a finish"
    periods = f", in periods of {ring.period_length}" if ring.period_length > 1 else ""
    yield sentences(
        f"It {length}{periods}.",
        writer.stoppage(),
        ring.knockdown_limit
        and game.has_knockdowns
        and f"Knockdown number {ring.knockdown_limit} stops him, by technical knockout.",
        not game.sides
        and "One who is stopped or knocked out loses, once that step or attack is over. If both are, it is a draw. "
        "To be stopped is not to be knocked out, and a knockout outranks it.",
    )
    if ring.limit and not game.sides:
        judging = _JUDGING.get(ring.judging)
        yield f"If it goes the distance, {f'{judging}, and level is a draw' if judging else 'it is a draw'}."
    if ring.judging == "ten-point must" and game.has_knockdowns and not game.sides:
        yield f"Each knockdown takes {count_of(writer.rules.scoring.knockdown, 'point')} off his card at once."
    if game.reads("lead"):
        scored = {"damage": "damage dealt", "hits": "hits landed"}.get(ring.judging, "points")
        yield f"Your lead is your {scored} less the foe's."
    yield writer.triggers("fight start", "Before round 1, each fighter:")
    if game.rules.triggers or game.rules.attack.do or any(move.do for move in game.rules.moves.values()):
        yield "Where both act in one step and the order matters, draw lots."


def _round(writer: Writer) -> Iterator[str]:
    """The game's own order of steps. One that has no words here is told by its docstring."""
    for step in Bout(Program(Layout(writer.game.width)), writer.game).steps.order:
        yield _STEPS[step.__name__](writer) if step.__name__ in _STEPS else step.__doc__ or ""


def _open(writer: Writer) -> str:
    up = writer.game.has_knockdowns and "Whoever was knocked down is up again."
    return sentences(up, writer.triggers("round start", "Each fighter:"))


def _choose(writer: Writer) -> str:
    return sentences(
        bool(writer.rules.moves) and "Each chooses a move that he is allowed, unseen by the other.",
        any(map(writer.game.reads, writer.game.moves)) and "Until both have, “chose” means in the last round.",
    )


def _make_moves(writer: Writer) -> str:
    return sentences(
        any(move.do for move in writer.rules.moves.values()) and "Each does what his move has under “At once”."
    )


def _attacks(writer: Writer) -> str:
    rules = writer.rules.attack
    when = "" if rules.initiative_each == "round" else ", in round 1 only, and the order then stands"
    added = ", plus that of your move and conditions" if writer.modified("initiative") else ""
    order = "Lots break a tie. Each makes all his attacks in his turn."
    if rules.order == "exchanges":
        order = (
            "Both make their first attacks in that order, then any second attacks, and so on. On a tie, work out both "
            "blows from how things stood before them; both land, and then comes whatever follows each."
        )
    changed = ", as your move and conditions change it" if writer.modified("attacks") else ""
    attacks = writer.words.where(base=writer.usual_attacks()).number(rules.attacks)
    return sentences(
        f"Initiative is {writer.initiative()}{added}{when}. The {rules.first} goes first. {order}",
        f"Attacks each round: {attacks}{changed}.",
        constant(rules.attacks, book=1) is None and "Look again before each attack.",
        not writer.game.sides and "Once anyone has fallen in a round, nobody attacks again in it.",
    )


def _bell(writer: Writer) -> str:
    ring, scoring = writer.game.bout, writer.rules.scoring
    assert ring
    marking = ""
    if ring.judging == "ten-point must" and not writer.game.sides:
        marking = (
            f"Whoever dealt less damage in the period scores {scoring.period_lost} points, and the other "
            f"{scoring.period_won}. If they are level, both score {scoring.period_won}."
        )
    between = sentences(writer.corners(), writer.triggers("bell", "Each fighter:"))
    if not marking and not between:
        return ""
    when = f"every {ring.period_length} rounds, and after the last" if ring.period_length > 1 else "after every round"
    return sentences(f"The bell rings {when}.", marking, between and f"Then, unless the fight is over: {between}")


def _wear_off(writer: Writer) -> str:
    return sentences(writer.game.does("give") and "A condition whose last round this was wears off.")


_STEPS: dict[str, Callable[[Writer], str]] = {
    "open": _open,
    "choose": _choose,
    "make_moves": _make_moves,
    "attack": _attacks,
    "close": lambda writer: writer.triggers("round end", "Each fighter:"),
    "bell": _bell,
    "wear_off": _wear_off,
}
"""By the name of each step of `Round`."""


def _attack(writer: Writer) -> Iterator[str]:
    rules, words, ring = writer.rules.knockout, writer.words, writer.game.bout
    assert ring
    yield from writer.strike()
    if "knockout by a blow" in writer.game.facts:
        chance = words.where(base=writer.usual_knockout()).number(rules.chance)
        resist = constant(rules.resist, book=0) != 0 and words.where(base="0").number(rules.resist)
        yield sentences(
            writer.about("knockout", rules),
            f"The knockout % is {chance}.",
            writer.chain("knockout"),
            "If a d100 passes, the foe is knocked out.",
            resist and f"The percentage that he shrugs that off is {resist}.",
        )
    if ring.has_count:
        yield (
            f"{writer.count()} The percentage that he beats it is {words.where(base='0').number(ring.get_up)}. "
            "If he does, it is only a knockdown."
        )
    if does := words.actions(writer.rules.attack.do):
        yield f"On a hit: {does}"
    yield writer.triggers("hit", "After a hit, even one that ends the fight:")
    yield writer.triggers("miss", "After a miss:")
    if ring.has_count:
        yield writer.triggers("knockdown", "After a count is beaten, “you” are the one who beat it:")


# What he can choose, and what he can be.


def _effects(writer: Writer, rule: Modifiers) -> str:
    words, effects = writer.words, []
    for key, what in _ADDED.items():
        if formula := getattr(rule, key):
            added = words.number(formula, Rank.SUM)
            effects.append(f"{what} {added if added.startswith('−') else f'+{added}'}")
    effects += [words.change(getattr(rule, key), what) for key, what in _CHANGED.items() if getattr(rule, key)]
    effects += writer.effects(rule)
    if rule.keeps_target and writer.game.sides:
        effects.append("you keep your target while he stands")
    return f"{capital('; '.join(effects))}." if effects else ""


def _moves(writer: Writer) -> Iterator[Block]:
    if not writer.rules.moves:
        return
    rows = []
    for name, _, move in writer.game.moves.values():
        allowed = move.allowed and f"Only if {writer.words.test(move.allowed)}."
        effects = sentences(writer.about(name, move), _effects(writer, move)) or "The attack as it stands."
        rows.append([capital(name), sentences(allowed, writer.words.actions(move.do)), effects])
    yield from table(["Move", "At once", "For this round"], rows)


def _conditions(writer: Writer) -> Iterator[Block]:
    rows, game = [], writer.game
    for name in writer.in_play("conditions", writer.rules.conditions):
        rule = writer.rules.conditions[name]
        times = [f"at any moment while {writer.words.test(rule.holds)}"] if rule.holds else []
        times += ["when a rule gives it"] if game.does("give", what=formula_name(name)) else []
        rows.append(
            [capital(name), capital(", or ".join(times)), sentences(writer.about(name, rule), _effects(writer, rule))]
        )
    yield from table(["Condition", "In force", "Effect"], rows)
    if game.does("give"):
        yield "Given again, a condition lasts for the longer of the two times. What is given ends with the fight."


def _tactics(writer: Writer) -> Iterator[str]:
    def said(tactics: Tactics) -> str:
        moves = writer.game.moves
        lines = [moves[move].name + (f" if {writer.words.test(test)}" if test else "") for _, move, test in tactics]
        return " ".join(f"({number}) {capital(line)}." for number, line in enumerate(lines, 1))

    lists = {
        capital(name): sentences(writer.about(name), said(tactics)) for name, tactics in writer.rules.tactics.items()
    }
    if writer.has_fighters:
        lists = {
            who.entry: sentences(
                isinstance(who.sheet.tactics, str) and writer.about(who.sheet.tactics), said(who.tactics)
            )
            for who in writer.game.characters
            if who.tactics
        }
    if lists:
        yield "With no player, a fighter skips lines that are not allowed, and takes the first that holds, or Attack."
        yield from (f"{name}: {text}" for name, text in lists.items())


def _tables(writer: Writer) -> Iterator[Block]:
    tables = writer.rules.tables
    for name in writer.in_play("tables", tables.designers):
        entries = tables.__pydantic_extra__[name]
        values = (value.text if isinstance(value, Dice) else exact(value) for value in entries.values)
        rows = [[str(rolls), value] for rolls, value in zip(entries.ranges, values, strict=True)]
        yield from section(
            f"The {name.replace('_', ' ')} table", [writer.about(name, entries), *table(["For", "Entry"], rows)]
        )
