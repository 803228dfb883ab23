"""The exact engine: a program run on every state at once, with probabilities in place of dice."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator

import numpy as np

from sim.engines.budget import Budget
from sim.engines.distributions import Floats
from sim.engines.exact.branching import branch_out
from sim.engines.exact.footprint import Footprint, most_outcomes, ways_to_fall
from sim.engines.exact.memo import Memo
from sim.engines.exact.states import (
    NO_STATES,
    SORTING_BYTES,
    Columns,
    Rows,
    States,
    Values,
    ends_of,
    grouped,
    picked,
    sums_by,
    together,
    varies,
)
from sim.engines.exact.stretches import Stretch, column_of
from sim.engines.exact.throws import Throw
from sim.errors import Fault, ScenarioError
from sim.program.pruning import Names, Pruned
from sim.program.statements import Block, Record, Refusal, Repeat, Statement, Step, When, walk
from sim.program.values import Value, bounds

Ask = Callable[[Record], Statement | None]
"""What stands in for a record: see `Pruned`."""

_ORIGIN = 0  # a column for the inputs that a row began as; no value or cell has this name
_FAULTS = -(2**41)  # from here down, a column for each refusal, which marks the outcomes of a step that meet it
_TOLERATED = 1e-12  # the chance of meeting a refusal, up to which no figure is changed
_MANY = 100_000  # states, from which it pays to merge them as soon as possible
_FEW = 1_000  # states, whose memory is not worth counting
_PLAYED_OUT = 5_000  # states after a step, up to which it is quicker to play it for each than to find those alike
_BATCH = 2**14  # states that are calculated on at once, so that the working stays in the processor's cache
_WORKING = 2**23  # numbers, at most, in the working of a batch
_REMEMBERED = 1_500_000  # outcomes of one step


class Exact:
    """Runs a program, carrying only what the answers need. See `Pruned` for `ask` and `kept`.

    `records` gathers the values and chances of each record that is asked for, by the fighter's place and the column.
    """

    def __init__(self, block: Block, budget: Budget, ask: Ask, kept: Iterable[int] = ()) -> None:
        self.kept = frozenset(kept)
        self.program, self.budget = Pruned(block, ask, self.kept, odds=True), budget
        self.records: dict[tuple[int, str], list[States]] = defaultdict(list)
        self._recording = True
        self._loops = 0
        """How many loops the statement being played is in."""
        self._conditional = False
        """Whether chances are those of a step's outcomes given its inputs, and not yet the true ones."""
        faults = dict.fromkeys(each.fault for each in walk(self.program.block) if isinstance(each, Refusal))
        self._faults = {fault: _FAULTS - number for number, fault in enumerate(faults)}
        self._risks = dict.fromkeys(faults, 0.0)
        self._marks = marks = {_ORIGIN, *self._faults.values()}
        # These go by the id of a statement or a block.
        self._live = {key: (before | marks, after | marks) for key, (before, after) in self.program.live.items()}
        self._throws: dict[int, Throw] = {}
        self._ways: dict[int, float] = {}
        self._memos: dict[int, Memo] = {}
        self._narrowed: dict[int, tuple[int, int]] = {}
        self._stretches: dict[int, list[Stretch]] = {}

    def run(self, states: States | None = None) -> States:
        """The states at the end, from these or from the one state before anything is rolled. They are not merged."""
        return self._block(self.program.block, States(np.ones(1), {}) if states is None else states, self.kept)

    def _block(self, block: Block, states: States, live: Names, start: int = 0) -> States:
        for place, stretch in enumerate(self._cut(block)[start:], start):
            fork = stretch.fork
            states = self._calculate(stretch, states, live if fork is None else self._live[id(fork)][0])
            if not len(states):
                break
            if isinstance(fork, Repeat):
                # The states that leave a loop go on in batches, since the rest of the block may merge most of them.
                parts = [self._merged(self._block(block, part, live, place + 1)) for part in self._repeat(fork, states)]
                return self._together(parts)
            if isinstance(fork, When):
                states = self._when(fork, states)
            elif isinstance(fork, Step):
                states = self._step(fork, states)
            elif isinstance(fork, Value):
                states = self._throw(fork, states)
        return states

    def _cut(self, block: Block) -> list[Stretch]:
        if id(block) not in self._stretches:
            stretches = self._stretches[id(block)] = [Stretch(self._narrowed)]
            for statement in block:
                stretches[-1].add(statement)
                if stretches[-1].fork is not None:
                    stretches.append(Stretch(self._narrowed))
        return self._stretches[id(block)]

    def _room(self, states: States, working: int = 0) -> None:
        """Count a table's memory, and refuse unless a copy of it fits too, with so many more bytes for each row."""
        if len(states) > _BATCH:
            self.budget.hold(len(self._tracked(states)) * (states.row_bytes + working))

    def _merged(self, states: States) -> States:
        self._room(states, SORTING_BYTES)
        return self._tracked(states.merged())

    def _tracked(self, states: States) -> States:
        if len(states) > _FEW:
            self.budget.track(states.arrays())
        return states

    def _together(self, parts: list[States]) -> States:
        if (rows := sum(map(len, parts))) > _BATCH and len(parts) > 1:
            self.budget.track(array for part in parts for array in part.arrays())
            self.budget.hold(rows * max(part.row_bytes for part in parts))
        return together(parts)

    def _calculate(self, stretch: Stretch, states: States, live: Names) -> States:
        if not stretch.statements:
            return states.only(live)
        self.budget.spend(len(stretch.statements) * (3000 + 2 * len(states)))
        if len(states) <= (batch := min(_BATCH, _WORKING // (1 + stretch.size))):
            return stretch.run(states, live, self._report)
        self._room(states)
        self.budget.spend(stretch.size * len(states))
        parts = (
            stretch.run(states.rows(slice(at, at + batch)), live, self._report) for at in range(0, len(states), batch)
        )
        return self._together([part.compact() for part in parts if len(part)])

    def _report(self, statement: Record | Refusal, states: States) -> None:
        if isinstance(statement, Refusal):
            self._refuse(statement.fault, column_of(statement.condition, states), states)
        elif self._recording:
            found = _totalled(column_of(statement.value, states), states.chances)
            self.records[bounds(statement.cell.who)[0], statement.column].append(self._tracked(found))

    def _refuse(self, fault: Fault, condition: Values, states: States) -> None:
        if self._conditional:
            if np.any(condition):
                states.columns[self._faults[fault]] = states[self._faults[fault]] | (condition != 0)
            return
        self._risks[fault] += np.sum(states.chances * (condition != 0))
        if self._risks[fault] > _TOLERATED:
            raise ScenarioError(fault)

    def _when(self, when: When, states: States) -> States:
        self.budget.spend(4 * len(states) * len(states.columns))
        self._room(states, 8)
        after = self._live[id(when)][1]
        yes, no = states.split(column_of(when.condition, states), None, after)
        if not len(yes):
            return no
        self._tracked(no)
        yes = self._block(when.body, yes, after)
        return self._together([yes, no]) if len(no) else yes

    def _throw(self, dice: Value, states: States) -> States:
        """Each state, once for each way that the dice can fall."""
        if len(states) > 100 and len(states) * ways_to_fall(dice) > _PLAYED_OUT:
            states = self._merged(states)
        after = self._live[id(dice)][1]
        if id(dice) not in self._throws:
            self._throws[id(dice)] = Throw(dice)
        given = np.full(len(states), column_of(dice.args[1], states))
        if isinstance(dice.args[1], Value) and dice.op in ("die", "roll"):
            given = given.clip(*bounds(dice.args[1]))  # an input that is only foreseen may lead past what play can
        states = self._throws[id(dice)](states.only(after), given, self.budget)
        self.budget.spend(50_000 + len(states) * (40 + 2 * len(after)))
        return states

    def _repeat(self, loop: Repeat, states: States) -> Iterator[States]:
        before, after = self._live[id(loop)]
        done, rows_done, turn, last_cost = list[States](), 0, 0, 0.0
        at_end = before | after | {loop.condition.name} if isinstance(loop.condition, Value) else before | after
        while len(states := self._merged(states)):
            waiting, left, turn = NO_STATES, self.budget.left, turn + 1
            if loop.clock and varies(now := states[loop.clock.name]):
                states, waiting = states.split(now == now.min())
                self._tracked(waiting)
            self.budget.spend(50_000 + 40 * (len(states) + len(waiting)))
            self._loops += 1
            states = self._block(loop.body, states, at_end)
            self._loops -= 1
            if len(states):
                self._room(states, 8)
                states, ended = states.split(column_of(loop.condition, states), before, after)
                done.append(self._tracked(ended))
                rows_done += len(ended)
            states = self._together([states, waiting])
            if (cost := left - self.budget.left) > last_cost:  # work that has grown for so long takes as long to fade
                self.budget.expect(cost * min(turn, loop.most - turn))
            last_cost = cost
            if rows_done > _MANY:
                yield self._together(done)
                done, rows_done = [], 0
        yield self._together(done)

    def _step(self, step: Step, states: States) -> States:
        cause, self.budget.cause = self.budget.cause, step.cause or self.budget.cause
        if id(step) not in self._ways:
            self._ways[id(step)] = most_outcomes(step)
        if len(states) * self._ways[id(step)] <= _PLAYED_OUT:
            states = self._merged(self._block(step.body, states, self._live[id(step)][1]))
        else:
            states = self._shared_step(step, states)
        self.budget.cause = cause
        return states

    def _shared_step(self, step: Step, states: States) -> States:
        """A step, played once for all the states that look alike to it."""
        before, after = self._live[id(step)]
        if id(step) not in self._memos:
            self._memos[id(step)] = Memo(Footprint(step, before, after))
            self._narrowed |= self._memos[id(step)].footprint.narrowed
        footprint = self._memos[id(step)].footprint
        if not (footprint.records and self._recording):
            return self._by_memo(step, states, after)
        alike = self._merged(states.only(footprint.inputs))
        changes_states = footprint.sets or footprint.adds or footprint.drops
        if changes_states and 4 * len(alike) > len(states):
            return self._merged(self._block(step.body, states, after))
        self._block(step.body, alike, frozenset())  # it records without carrying what only later steps need
        if changes_states:
            self._recording = False
            states = self._by_memo(step, states, after)
            self._recording = True
        return states

    def _by_memo(self, step: Step, states: States, after: Names) -> States:
        """Play a step once for each of its inputs that is new, and give every state the outcomes of its inputs."""
        self._room(states, SORTING_BYTES)
        if len((memo := self._memos[id(step)]).outcomes) > _REMEMBERED:
            memo = self._memos[id(step)] = Memo(memo.footprint)
        groups, inputs = memo.inputs_of(states)
        self.budget.spend(200_000 + (400 + 10 * len(inputs.columns)) * len(inputs))
        self.budget.hold(len(inputs) * (200 + 2 * inputs.row_bytes))
        numbers, new = memo.numbered(inputs, foresee=self._loops > 0)
        self.budget.track([groups, memo.register])
        if len(new):
            found, counts = self._outcomes(step, memo.footprint, new)
            memo.learn(self._together([memo.outcomes, found]), counts)
            self.budget.track([memo.firsts, memo.counts, *memo.outcomes.arrays()])
        branches = memo.branches(groups, numbers)
        states = branch_out(states.only(after - memo.footprint.sets), branches, self.budget)
        for fault, name in self._faults.items():
            self._refuse(fault, states.columns.pop(name, 0), states)
        return states

    def _outcomes(self, step: Step, footprint: Footprint, inputs: States) -> tuple[States, Rows]:
        """What a step sets and what it adds, in the order of these inputs, and how many outcomes each input has."""
        conditional, self._conditional = self._conditional, True
        start = States(inputs.chances, {_ORIGIN: np.arange(len(inputs))} | inputs.columns)
        found = self._block(step.body, start, footprint.sets | footprint.adds | self._marks)
        self._conditional = conditional
        if not len(found):
            return NO_STATES, np.zeros(len(inputs), np.intp)
        self._room(found, SORTING_BYTES)
        origins = np.broadcast_to(found[_ORIGIN], len(found))
        columns: Columns = {name: values for name, values in found.columns.items() if name != _ORIGIN}
        for name, values in picked(inputs.only(footprint.adds).columns, origins).items():
            columns[name] = found[name] - values
        found = States(found.chances, columns).compact()
        groups, examples = grouped([origins, *found.columns.values()], len(found))
        return found.rows(examples, sums_by(groups, found.chances)), np.bincount(origins[examples], None, len(inputs))


def _totalled(values: Values, chances: Floats) -> States:
    """Each different value, as column 0, with its total chance."""
    low, high = ends_of(values)
    if low == high:
        return States(chances.sum(keepdims=True), {0: low})
    if high - low > 4 * len(chances):
        return States(chances, {0: values}).merged()
    sums = sums_by(values - low if low else values, chances)
    return States(sums[met := sums.nonzero()[0]], {0: met + low})
