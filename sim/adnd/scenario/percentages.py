"""Working out a percentage formula ahead of time, for every hit that a bout can have."""

from collections.abc import Mapping
from dataclasses import dataclass

from sim import limits
from sim.dice.formulas import Formula, Number, as_chance
from sim.errors import Fault, ScenarioError, located, shown

Inputs = Mapping[str, Number]


def check_combinations(count: int, formula: Formula, key: str) -> None:
    """Refuse a formula that has too many inputs to work out."""
    if count > limits.COMBINATIONS:
        cause = (
            f"{shown(formula.text)} is past the limit of {limits.COMBINATIONS:,} combinations of its inputs. "
            "Use fewer of round, hp_left and knockdowns, or give the bout fewer rounds or a knockdown limit."
        )
        raise ScenarioError(Fault(cause, key))


@dataclass(frozen=True)
class Target:
    """The states that a defender can be in when he is hit."""

    hp: int
    most_damage: int
    most_knockdowns: int


class Percentage:
    """One formula, for one attacker. Hits that look alike to it share a block of `chances`.

    A block has an entry for each `hp_left` and `knockdowns` that the formula uses. Inputs that cannot occur are left
    at 0 and never worked out, so they cannot divide by zero.
    """

    def __init__(self, key: str, formula: Formula, fixed: Inputs, target: Target, least_hp: int | None = None) -> None:
        self.key, self.formula, self.fixed, self.target = key, formula, fixed, target
        self.least_hp = 1 - target.most_damage if least_hp is None else least_hp
        self.varying = sorted(formula.names - {"hp_left", "knockdowns"} - set(fixed))
        self.per_knockdown = int("knockdowns" in formula.names)
        self.width = target.most_knockdowns * self.per_knockdown + 1
        self.per_hp = self.width if "hp_left" in formula.names else 0
        self.size = self.per_hp * (target.hp + target.most_damage) or self.width
        self.blocks: dict[tuple[Number, ...], int] = {}
        self.damages: list[set[int]] = []

    def place(self, hit: Inputs) -> int:
        """Where a hit's entry for 0 hit points left and 0 knockdowns is, from the start of this formula's blocks."""
        block = self.blocks.setdefault(tuple([hit[name] for name in self.varying]), len(self.blocks))
        if block == len(self.damages):
            check_combinations(len(self.blocks) * self.size, self.formula, self.key)
            self.damages.append(set())
        self.damages[block].add(int(hit["damage"]))
        return block * self.size + (self.target.most_damage - 1) * self.per_hp

    def worked_out(self) -> list[float]:
        """The blocks of every hit that was placed."""
        chances, solve, target = [0.0] * (len(self.blocks) * self.size), self.formula.solver(), self.target
        with located(self.key):
            for (values, block), damages in zip(self.blocks.items(), self.damages, strict=True):
                inputs = {**self.fixed, **dict(zip(self.varying, values, strict=True))}
                lefts = range(max(self.least_hp, 1 - max(damages)), target.hp - min(damages) + 1)
                earlier_falls = min(self.width, int(inputs.get("round", self.width)))
                for left in lefts if self.per_hp else lefts[:1]:
                    start = block * self.size + (left + target.most_damage - 1) * self.per_hp
                    for knockdowns in range(earlier_falls):
                        inputs["hp_left"], inputs["knockdowns"] = left, knockdowns
                        chances[start + knockdowns] = as_chance(solve(inputs))
        return chances
