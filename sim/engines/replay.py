"""The exact odds of a rule, found by playing it once down every branch of its dice."""

from collections.abc import Callable, Hashable, Sequence
from typing import TypeVar

from sim.dice.rolls import Face, Roller, faces_of
from sim.engines.budget import Budget

Outcome = TypeVar("Outcome", bound=Hashable)

REPLAY_STEPS = 8_000
NEGLIGIBLE = 1e-19
"""A state less likely than this is dropped. All of them together stay far below the promised 1e-9."""


class _Branches:
    """Stands in for dice: takes the turnings that it is given, and the first turning at any fork after those."""

    def __init__(self) -> None:
        self.taken: list[int] = []
        self.forks: list[int] = []
        self.depth, self.probability = 0, 1.0

    def _turn(self, ways: int) -> int:
        if self.depth == len(self.taken):
            self.taken.append(0)
            self.forks.append(ways)
        self.depth += 1
        return self.taken[self.depth - 1]

    def die(self, purpose: int, occurrence: int, sides: int) -> int:
        self.probability /= sides
        return self._turn(sides) + 1

    def chance(self, purpose: int, occurrence: int, probability: float) -> bool:
        if not 0 < probability < 1:
            return probability > 0
        happens = self._turn(2) == 0
        self.probability *= probability if happens else 1 - probability
        return happens

    def roll(self, purpose: int, occurrence: int, faces: Sequence[Face], place: int) -> int:
        if faces[place].last > place:
            place += self._turn(faces[place].last - place + 1)
            self.probability *= faces[place].chance
        return faces[place].total

    def advance(self) -> bool:
        """Move to the next branch, if there is one."""
        while self.taken and self.taken[-1] == self.forks[-1] - 1:
            del self.taken[-1], self.forks[-1]
        if self.taken:
            self.taken[-1] += 1
        self.depth, self.probability = 0, 1.0
        return bool(self.taken)


def outcomes(play: Callable[..., Outcome], budget: Budget, *inputs: object) -> dict[Outcome, float]:
    """Everything that `play(dice, *inputs)` can return, with its probability. No address may be rolled twice."""
    branches, found = _Branches(), dict[Outcome, float]()
    dice: Roller = branches
    while True:
        budget.spend(REPLAY_STEPS)
        outcome = play(dice, *inputs)
        found[outcome] = found.get(outcome, 0.0) + branches.probability
        if not branches.advance():
            return found


def hazards(faces: Sequence[Face], place: int, chance: float) -> dict[int, float]:
    """For something that comes with this chance, at a rolled time: the chance at each time, if it has not come yet."""
    later, found = 0.0, {}
    for face in reversed(faces_of(faces, place)):
        later += face.chance
        found[face.total] = chance * face.chance / (1 - chance + chance * later)
    return dict(reversed(found.items()))
