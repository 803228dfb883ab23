"""AD&D on the core: which steps are its own, and what it adds to the results."""

import math
from collections.abc import Collection, Iterator, Sequence
from functools import cached_property

from sim import limits
from sim.clock.patient import Patient
from sim.clock.playable import PlayableGame
from sim.data import dotted
from sim.errors import Fault
from sim.game.characters import Character
from sim.game.columns import RECOVERY, RECOVERY_METRICS
from sim.game.game import Health
from sim.game.keys.lines import lines_in
from sim.language.actions import Action
from sim.language.columns import Column, Metric, by_name
from sim.language.formulas import Formula
from sim.program.arithmetic import constant
from sim.program.refusing import stays_under
from sim.rulesets.adnd import checks, processes
from sim.rulesets.adnd.attack import AdndAttack
from sim.rulesets.adnd.characters import AdndCharacter
from sim.rulesets.adnd.fighter import AdndFighter
from sim.rulesets.adnd.file import LOCATIONS, AdndFile, Ring
from sim.rulesets.adnd.punches import Punches
from sim.rulesets.adnd.recovery import AdndRecovery
from sim.rulesets.adnd.resting import Rhythm
from sim.rulesets.adnd.round import AdndRound
from sim.rulesets.adnd.rules import GROUPS, NO_SHOCK, Rules
from sim.scenario.family import Origin
from sim.scenario.plan import Caution
from sim.text import count_of

_DAMAGE = Column("normal", "points", "Normal damage"), Column("temporary", "points", "Temporary damage")
_SHOCK = Column("shock_made", "maybe", "Made System Shock", among="knocked out")
_COLUMNS, _METRICS = list(RECOVERY.values()), list(RECOVERY_METRICS.values())
_KEYS_BEHIND = {
    **{name: (name,) for name in ("con", "level", "str", "dex")},
    **dict.fromkeys(GROUPS, ("class",)),
    **dict.fromkeys(("ac", "armor"), ("ac", "dex")),
    **dict.fromkeys(("max_hp", "numbed_at", "sapping", "specialist_attacks"), ()),
    "damage_bonus": ("str", "damage_bonus"),
}


class AdndGame(PlayableGame):
    """A scenario under one of the rulesets in this folder."""

    character_type, fighter_type, attack_type = AdndCharacter, AdndFighter, AdndAttack
    round_type, recovery_type = AdndRound, AdndRecovery
    recovery_columns = by_name(*_DAMAGE, *_COLUMNS[:3], _SHOCK, *_COLUMNS[3:])
    recovery_metrics = by_name(*_METRICS[:3], Metric("shock_made", "Makes System Shock", _SHOCK), *_METRICS[3:])
    played_tables = ("regeneration", "natural_healing", "locations", "deaths_door", *PlayableGame.played_tables)
    field_labels = {"normal": "normal_damage", "temporary": "temporary_damage"}  # noqa: RUF012
    knockout_event, healing_in_a_bout = "system shock", "bout.corner"

    file: AdndFile
    rules: Rules
    bout: Ring | None
    characters: Sequence[AdndCharacter]

    def __init__(self, file: AdndFile) -> None:
        super().__init__(file)
        needs = {character.awake_at for character in self.characters}
        self.health = {"hp": Health("Hit points", "hp", min(0, *needs))}
        self.senseless = f"below {count_of(min(needs), 'hit point')}" if len(needs) == 1 else "short of hit points"
        self.ends_senseless = self.senseless
        self.highest_hp = max(character.hp for character in self.characters)

    def start_processes(self, him: Patient) -> None:
        """Those of `processes.py`."""
        fading, mending = self.rhythms
        processes.recover(him, fading.every, mending.every)

    # What its steps read.

    @property
    def ring(self) -> Ring:
        """The ring rules, for a step of a fight."""
        assert self.bout
        return self.bout

    @cached_property
    def punches(self) -> Punches:
        """Every row that a blow can land on."""
        return Punches(self.rules, self.characters)

    @cached_property
    def rhythms(self) -> list[Rhythm]:
        """Regeneration, and natural healing."""
        rhythms = []
        for name, damage, size in (
            ("regeneration", "temporary", "fade_rate"),
            ("natural_healing", "normal", "mend_rate"),
        ):
            key, rate = f"rules.{name}", getattr(self.rules, name)
            every = self.interval(f"{key}.every", rate.every, " To turn it off, set amount = 0.")
            rhythms.append(Rhythm(key, rate, every, damage, size))
        return rhythms

    @cached_property
    def locations(self) -> list[str]:
        """The hit locations that can be Useless."""
        listed = {location for character in self.characters for location in character.sheet.useless}
        return [location for location in LOCATIONS if location in listed or self.does("disable", what=location)]

    @cached_property
    def lowest_hp(self) -> int:
        """No fighter's hit points go under this."""
        if self.does("hurt", "wound"):
            return -limits.BELOW_ZERO
        blows = limits.HIT_POINTS * (len(self.characters) - 1 if self.sides else bool(self.bout))
        return min(min(who.hp - who.sheet.worst, who.awake_at - blows) for who in self.characters)

    @property
    def has_temporary(self) -> bool:
        """Whether any damage can be temporary."""
        return self.rules.damage.lasting < 1 or "temporary" in self.facts

    @property
    def can_fail_shock(self) -> bool:
        """Whether the percentage to make System Shock can be under 100."""
        return constant(self.rules.knockout.shock) != 100

    @property
    def rolls_shock(self) -> bool:
        """Whether the game has a System Shock roll. Building on none with a chance under 100 brings one in."""
        return self.can_fail_shock or self.rules.knockout.shock.layers[0].text != NO_SHOCK.text

    @property
    def has_deaths_door(self) -> bool:
        """Whether a cure may find anybody at death's door."""
        return constant(self.rules.deaths_door.applies) != 0

    # What the core asks.

    def _lines(self) -> Iterator[tuple[str, Formula | Action]]:
        yield from (line for line in super()._lines() if line[0] != "rules.locations.numbed")
        for name, chart in self.rules.charts.items():
            for place, row in enumerate(chart):
                if row.do:
                    yield from lines_in(dotted(("rules", "charts", name, place, "do")), row.do)

    def at_his_best(self, character: Character, number: str) -> int:
        """His full hit points."""
        return int(character.numbers["max_hp"])

    def other_formulas(self) -> tuple[object, ...]:
        """Those that are worked out on loading."""
        rules, tables = self.rules, self.rules.tables
        by_level = tables.thac0, tables.attack_bonus, tables.attacks
        return *super().other_formulas(), rules.damage.awake_at, rules.locations.numbed, *by_level

    @property
    def actions_can_drop(self) -> bool:
        """Besides actions, normal damage can outlast the count that gives back the rest of a blow."""
        wounding = (formula for key, formula in self.formulas if key.endswith(".wounding"))
        outlasts = self.ring.at_zero == "count" and any(constant(formula, book=0) != 0 for formula in wounding)
        return self.does("hurt", "wound") or outlasts

    def uses_amount(self, remedy: str) -> bool:
        """Medicine and magic heal by it."""
        return self.rules.remedies[remedy].kind != "none" or super().uses_amount(remedy)

    @property
    def actions_on_a_hit(self) -> tuple[object, ...]:
        """Those of the charts' rows."""
        return tuple(row.do for row in self.punches if row.do)

    @property
    def is_plain(self) -> bool:
        """A share with many digits could pass a limit by itself."""
        return super().is_plain and self.rules.damage.lasting.denominator < 10**9

    def is_harmless(self, key: str, formula: Formula) -> bool:
        """The commonest house rules only scale a chart's damage or its knockouts, whose range is known."""
        if key == "rules.attack.damage":
            rolled = max(row.damage.totals[-1] for row in self.punches)
            bonus = max(0, *(who.damage_bonus for who in self.characters))
            critical_hit = 2 * max(rolled + bonus, self.rules.attack.least_damage)
            return stays_under(formula, limits.HIT_POINTS, critical_hit)
        if key == "rules.knockout.chance" and not any(row.sap for row in self.punches):
            bottom = math.lcm(*(row.knockout.denominator for row in self.punches))
            return stays_under(formula, math.inf, 100, bottom)
        return super().is_harmless(key, formula)

    def faults(self, origin: Origin) -> Iterator[Fault]:
        """See `checks.py`."""
        return checks.faults(self)

    def cautions(self, origin: Origin) -> Iterator[Caution]:
        """See `checks.py`."""
        return checks.cautions(self, origin)

    def idle_rules(self) -> set[str]:
        """See `checks.py`."""
        return checks.idle_rules(self)

    def idle_figures(self) -> Collection[str]:
        """Not every edition has System Shock or temporary damage."""
        idle = [] if self.can_fail_shock else ["shock_made"]
        if not self.has_temporary:
            idle += ["temporary"] if self.locations else ["temporary", "recovered", "recovered_median"]
        return idle

    def unread_charts(self) -> tuple[Sequence[str], Sequence[str]]:
        """The names of its charts, and of those that are used."""
        return list(self.rules.charts), self.punches.charts_in_use

    def timers(self) -> dict[str, object]:
        """A failed System Shock and a Useless location have theirs."""
        failed, useless = self.rules.knockout.failed_timer, self.rules.locations.useless_for
        return super().timers() | {"rules.knockout.failed_timer": failed, "rules.locations.useless_for": useless}

    def numbers_read(self) -> set[str]:
        """System Shock goes by Constitution."""
        to_be_awake = self.definitions.reached(self.rules.damage.awake_at.numbers) - self.named_formulas.keys()
        return {"con", *super().numbers_read(), *to_be_awake}

    def keys_behind(self, number: str) -> tuple[str, ...]:
        """A trait may have taken a built-in name."""
        is_a_trait = number in self.rules.traits or any(number in who.sheet.traits for who in self.characters)
        return super().keys_behind(number) if is_a_trait else _KEYS_BEHIND[number]

    def usual_work(self) -> float:
        """A tick for each point of damage."""
        sheets = [character.sheet for character in self.characters]
        comes_with = sum(dice.mean for sheet in sheets for dice in (*sheet.blows, sheet.wounds, sheet.temporary))
        return comes_with + (sum(character.hp for character in self.characters) / 4 if self.bout else 0)

    def size(self) -> str:
        """Hit points make a bout large."""
        return f", at {' and '.join(f'{character.hp:,}' for character in self.characters)} hit points"

    def endings_in_words(self) -> Iterator[str]:
        """Whether one with no hit points gets a count makes the difference."""
        if self.ring.at_zero == "count":
            yield (
                "In boxing's words, a knockout and an ending below 1 hit point are both count-outs (KO): he fell, and "
                "did not beat the count. A technical knockout (TKO) is a stoppage, such as by the limit on "
                "knockdowns."
            )
        else:
            yield (
                "In boxing's words, a knockout is a count-out (KO): he did not beat the count, or had no hit points "
                "left to try. An ending below 1 hit point has no count. Like a technical knockout, it is a "
                "stoppage (TKO)."
            )
        if self.does("knock_out", "hurt", "wound"):
            yield "Only a blow brings a count, so a bout that an action of your own rules ends is no count-out."
