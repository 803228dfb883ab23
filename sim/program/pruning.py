"""Cutting a program down to what its answers need. This is also how exact odds know what to carry."""

from collections.abc import Callable, Iterable

from sim.program.statements import Block, Drop, Note, Record, Refusal, Repeat, Statement, Step, Store, When, operands
from sim.program.values import DICE, Value

Names = frozenset[int]


class Pruned:
    """A program without the statements that nothing depends on.

    `ask` gives what stands in for a record: itself, a store or nothing. `kept` names the cells that are needed at the
    end. With `odds`, dice need no draws. `needs` names the cells that are read before they are set, and `live`
    has, with `odds` and by a statement's id, the values and cells that are needed before it and after it.
    """

    def __init__(
        self, block: Block, ask: Callable[[Record], Statement | None], kept: Iterable[int] = (), odds: bool = False
    ) -> None:
        self.ask, self.odds = ask, odds
        self.live: dict[int, tuple[Names, Names]] = {}
        self.needs = set(kept)
        self.block = self._prune(block, self.needs)

    def _prune(self, block: Block, live: set[int]) -> Block:
        kept: Block = []
        for each in reversed(block):
            statement = self.ask(each) if type(each) is Record else each
            if isinstance(statement, Value):
                if statement.name not in live:
                    continue
                after = frozenset(live) if self.odds and statement.op in DICE else None
                live.remove(statement.name)
                for arg in statement.args if after is None else statement.args[1:]:
                    if isinstance(arg, Value):
                        live.add(arg.name)
                if statement.op == "load":
                    live.update(statement.data.names)
                elif after is not None:
                    self.live[id(statement)] = frozenset(live), after
            elif isinstance(statement, (Store, Record, Note, Drop, Refusal)):
                if isinstance(statement, Store):
                    if live.isdisjoint(names := statement.cell.names):
                        continue
                    if not statement.adds and len(names) == 1:
                        live.remove(names[0])
                for value in operands(statement):
                    live.add(value.name)
            elif statement is None or (statement := self._nested(statement, live)) is None:
                continue
            kept.append(statement)
        return kept[::-1]

    def _nested(self, statement: When | Repeat | Step, live: set[int]) -> Statement | None:
        if _never_runs(statement):
            return None
        after, inner = frozenset(live), set(live)
        condition = {value.name for value in operands(statement)}
        if isinstance(statement, Repeat):
            if not self._has_effect(statement, live):
                return None
            body, at_end = Block(), None
            while (more := inner | after | condition) != at_end:
                at_end, inner = more, set(more)
                body = self._prune(statement.body, inner)
            statement = Repeat(statement.condition, body, statement.clock, statement.most)
        elif not (body := self._prune(statement.body, inner)):
            return None
        elif isinstance(statement, When):
            inner |= after | condition
            statement = When(statement.condition, body)
        else:
            statement = Step(statement.cause, body)
        live.clear()
        live.update(inner)
        if self.odds:
            self.live[id(statement)] = frozenset(live), after
        return statement

    def _has_effect(self, statement: Statement | None, live: set[int]) -> bool:
        """Whether anything of a statement would be kept. It is far quicker to tell than what would."""
        if isinstance(statement, Record) and (standing_in := self.ask(statement)) is not statement:
            return self._has_effect(standing_in, live)
        if isinstance(statement, Value):
            return statement.name in live
        if isinstance(statement, Store):
            return not live.isdisjoint(statement.cell.names)
        if isinstance(statement, (When, Repeat, Step)):
            return not _never_runs(statement) and any(self._has_effect(each, live) for each in statement.body[::-1])
        return statement is not None


def _never_runs(statement: Statement) -> bool:
    return isinstance(statement, When) and not isinstance(statement.condition, Value)
