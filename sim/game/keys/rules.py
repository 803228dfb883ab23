"""The keys under `rules` that every game of fights has. Their values are in the rulesets."""

from collections.abc import Mapping
from functools import cached_property
from typing import Annotated

from sim import limits
from sim.data import Keys, dotted
from sim.dice.notation import Dice, fixed, read_amount
from sim.game.definitions import Definitions
from sim.game.keys.formulas import NotNegative, Rolls, Timer, actions, attacks_formula, formula, percent_formula
from sim.game.keys.lines import lines_in
from sim.game.keys.own_rules import (
    Condition,
    FewRules,
    Formulas,
    Move,
    NamedTactics,
    Numbers,
    RuleName,
    Track,
    Trigger,
    at_most,
)
from sim.game.keys.tables import Tables
from sim.game.keys.traits import DeclaredTraits
from sim.language.actions import Action, Actions
from sim.language.formulas import Formula, formula_name
from sim.language.vocabulary import BLOW, FIGHT, PAIR, ROLL, SIDES
from sim.scenario.fields import ClockRules, Described, Few, Name, Reads, Section, Sentence, key, one_of, whole

ALL = fixed(10**9)
OF_A_ROUND = ("base", *FIGHT, PAIR)
OF_A_SWING = (*OF_A_ROUND, "swing", ROLL)

HitPercent = Annotated[Formula, percent_formula(*OF_A_SWING, "damage", BLOW, "knockdowns"), NotNegative]
Healed = Annotated[Dice, Reads(lambda value: ALL if str(value).strip().lower() == "all" else read_amount(value))]


class KnockoutRules(Described):
    """Being knocked out."""

    timer: Timer = key("How long a knockout lasts.")
    chance: HitPercent = key("The percentage that a hit knocks out.")
    resist: HitPercent = key("The percentage to shrug a knockout off.")


class AttackRules(Described):
    """Attacks."""

    rolls: Rolls = key("Lines that name values, for the rest of the attack to use.", [])
    hits: Annotated[Formula, formula(*OF_A_SWING)] = key("Whether the attack hits.")
    damage: Annotated[Formula, formula(*OF_A_SWING), NotNegative] = key("A formula for the damage of a hit.")
    do: Annotated[Actions, actions("hit", *SIDES)] = key("Actions on a hit, before the hit triggers.", [])
    attacks: Annotated[Formula, attacks_formula(*OF_A_ROUND), NotNegative] = key("His attacks in this round.")
    initiative: Annotated[Formula, formula(*OF_A_ROUND)] = key("What is added to his initiative.")
    first: Annotated[str, one_of("lowest", "highest")] = key("Whose initiative goes first.")
    initiative_each: Annotated[str, one_of("round", "fight")] = key("How often initiative is rolled.")
    order: Annotated[str, one_of("exchanges", "turns")] = key("Whether all of a fighter's attacks come together.")


class ScoringRules(Section):
    """Ten-point must judging."""

    period_won: Annotated[int, whole(0, 100)] = key("Points for a period won or level.")
    period_lost: Annotated[int, whole(0, 100)] = key("Points for a period lost.")
    knockdown: Annotated[int, whole(0, 100)] = key("What a knockdown costs.")


class Remedy(Described):
    """A spell, a potion or a treatment."""

    amount: Healed = key('Dice, or "all".', 0)
    do: Annotated[Actions, actions("healed")] = key("Actions on the patient, after its healing.", [])


class Rules(Section):
    """House rules on top of the ruleset."""

    clock: ClockRules
    knockout: KnockoutRules
    attack: AttackRules
    scoring: ScoringRules
    remedies: Annotated[Mapping[Name, Remedy], Few]
    numbers: Numbers = key("Constants that any formula can use.", {})
    traits: DeclaredTraits = key("Each fighter's own numbers: a default, or a table with default, min and max.", {})
    formulas: Formulas = key("Formulas of me, which others read as me.NAME or foe.NAME.", {})
    tracks: Annotated[dict[RuleName, Track], FewRules] = key("Numbers that each fighter has, and that change.", {})
    moves: Annotated[Mapping[RuleName, Move], FewRules] = key("What a fighter can choose each round.", {})
    conditions: Annotated[Mapping[RuleName, Condition], FewRules] = key("What a fighter can be, for a time.", {})
    triggers: Annotated[Mapping[Name, Trigger], at_most(limits.TRIGGERS)] = key("When this happens, do that.", {})
    tables: Tables = key("Tables that any formula can read, as NAME(X).", {})
    tactics: NamedTactics = key("Named lists of tactics.", {})
    about: Annotated[dict[Name, Sentence], Few] = key("A sentence for people about each of your names.", {})

    @cached_property
    def definitions(self) -> Definitions:
        """What is worked out from a fighter's other numbers."""
        found: list[tuple[str, Keys, object]] = [
            (name, ("formulas", name), each) for name, each in self.formulas.items()
        ]
        found += [(name, ("traits", name), trait.default) for name, trait in self.traits.items()]
        found += [(name, ("conditions", name, "while"), each.holds) for name, each in self.conditions.items()]
        return Definitions(
            (formula_name(name), [(dotted(("rules", *keys)), each)])
            for name, keys, each in found
            if isinstance(each, Formula)
        )

    def lines_under(self, table: str) -> list[tuple[str, Formula | Action]]:
        """Every formula and action in one of its tables. The points of a study mostly share their rules."""
        if table not in self._lines:
            self._lines[table] = list(lines_in(f"rules.{table}", getattr(self, table)))
        return self._lines[table]

    @cached_property
    def _lines(self) -> dict[str, list[tuple[str, Formula | Action]]]:
        return {}
