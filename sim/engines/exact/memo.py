"""What a step has been found to do, so that it is played only once for each of its inputs."""

import math

import numpy as np

from sim.engines.exact.branching import Branches, Outcomes
from sim.engines.exact.footprint import Footprint
from sim.engines.exact.register import Register
from sim.engines.exact.states import NO_STATES, Rows, States, Values, compact, ends_of, grouped, picked, together

_FORESEEN = 64  # inputs, up to which a step takes hardly longer than for one


class Memo:
    """A step's outcomes for each of the inputs in `register`: so many `counts`, from the row `firsts` on."""

    def __init__(self, footprint: Footprint) -> None:
        self.footprint, self.register = footprint, Register(footprint.inputs)
        self.firsts = self.counts = np.empty(0, np.intp)
        self.outcomes = Outcomes(np.empty(0), {})

    def inputs_of(self, states: States) -> tuple[Rows, States]:
        """The different inputs that these states give the step, and before them the place of each state's."""
        seen = {name: _as_seen(states.stored(name), *ends) for name, ends in self.footprint.inputs.items()}
        groups, examples = grouped(seen.values(), len(states))
        return groups, States(np.ones(len(examples)), picked(seen, examples))

    def numbered(self, inputs: States, foresee: bool) -> tuple[Rows, States]:
        """Each input's number, and those whose outcomes are to be learnt next. `foresee` is for a step in a loop."""
        numbers, known = self.register.numbers(inputs), len(self.counts)
        if len(self.register) == known:
            return numbers, NO_STATES
        new = inputs.rows(np.flatnonzero(numbers >= known))
        if foresee and len(later := self._to_come(new)):
            known = len(self.register)
            new = together([new, later.rows(np.flatnonzero(self.register.numbers(later) >= known))])
        return numbers, new

    def _to_come(self, inputs: States) -> States:
        """What a step adds to, such as hit points, will pass through each of the values that it tells apart."""
        ends = {name: pair for name, pair in self.footprint.inputs.items() if name in self.footprint.adds}
        spans = [high - low + 1 for low, high in ends.values()]
        if not ends or len(inputs) * math.prod(spans) > _FORESEEN:
            return NO_STATES
        rows, *places = np.indices([len(inputs), *spans]).reshape(1 + len(spans), -1)
        columns = {name: low + place for (name, (low, _)), place in zip(ends.items(), places, strict=True)}
        later = States(np.ones(len(rows)), picked(inputs.columns, rows) | columns).compact().merged()
        return States(np.ones(len(later)), later.columns)

    def learn(self, outcomes: States, counts: Rows) -> None:
        """Take all the outcomes so far, which end in so many for each of the new inputs."""
        self.firsts = np.concatenate([self.firsts, len(self.outcomes) + counts.cumsum() - counts])
        self.counts = np.concatenate([self.counts, counts])
        self.outcomes = Outcomes(outcomes.chances, outcomes.columns)

    def branches(self, groups: Rows, numbers: Rows) -> Branches:
        """For states in these groups, of which each has the input of its number."""
        branches = Branches(groups, self.firsts[numbers], counts := self.counts[numbers], self.outcomes)
        if len(self.outcomes) <= 4 * counts.sum() + 1000:
            return branches
        _, used = branches._replace(groups=np.arange(len(counts))).every()
        outcomes = Outcomes(self.outcomes.chances[used], picked(self.outcomes.columns, used))
        return Branches(groups, counts.cumsum() - counts, counts, outcomes)


def _as_seen(values: Values, low: int, high: int) -> Values:
    """A column within the ends that a step tells apart."""
    least, most = ends_of(values)
    low, high = min(max(least, low), high), min(max(most, low), high)
    return compact(values.clip(low, high) if low < high and (low, high) != (least, most) else values, low, high)
