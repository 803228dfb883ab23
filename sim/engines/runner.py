"""The one batch runner: runs, searches and studies all play their trials through a `Method`."""

import math
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, groupby
from typing import Any, NamedTuple, Self

from sim.dice.numbers import read_whole
from sim.engines.budget import read_budget
from sim.engines.distributions import add_to
from sim.engines.pool import spread_out
from sim.engines.progress import Bar
from sim.engines.sampling import choose_engine, choose_seed, choose_trials
from sim.errors import ScenarioError, located
from sim.scenario.scenario import Scenario

_KERNEL_SPEEDUP = 100  # over SimPy, at the least
_BATCH_ROWS = 2**18
_CROWD = 8  # fighters
_MOST_TRUSTED = 8  # times the safe size
_BATCH_SECONDS = 0.3  # so that Ctrl-C is answered soon


class Task(NamedTuple):
    """`job(engine, seed, batch)` is done for each batch of trials, and plays these scenarios. `tag` is the caller's."""

    job: Callable[[str, int, range], Any]
    scenarios: Sequence[Scenario]
    tag: Any = None


@dataclass
class _Pace:
    """How many times its safe size the latest batch of a study could have been."""

    margin: float = 1


class _Batches:
    """A task's trials in runs that are short in time and small in memory. No result depends on where they are cut.

    Compiled runs start at a size that is safe if every trial is as long as can be, and grow as they prove quick.
    The points of a study are much alike, so the later ones start larger if the earlier ones were quick.
    """

    def __init__(self, task: Task, engine: str, trials: range, pace: _Pace) -> None:
        plans = [scenario.plan for scenario in task.scenarios]
        cost = sum(plan.worst_cost / _KERNEL_SPEEDUP if engine == "compiled" else plan.cost for plan in plans)
        self.task, self.left, self.pace, self.safe = task, trials, pace, max(1, int(_BATCH_SECONDS / cost))
        self.size = int(self.safe * min(pace.margin, _MOST_TRUSTED))
        self.most = _BATCH_ROWS // max(2, *(len(plan.fighters) for plan in plans))
        self.is_crowded, self.quickest = self.most < _BATCH_ROWS // _CROWD, math.inf

    def __iter__(self) -> Iterator[range]:
        while batch := self.left[: min(self.size, self.most)]:
            self.left = self.left[len(batch) :]
            yield batch

    def took(self, batch: range, seconds: float) -> None:
        """Learn from a batch that is done. With a hundred fighters even the smallest is slow, and must still grow."""
        self.quickest = min(self.quickest, seconds)
        allowed = _BATCH_SECONDS + 3 * self.quickest * self.is_crowded
        fitting = int(len(batch) * min(64, allowed / (seconds or 1e-9)))
        self.size, self.pace.margin = max(self.size, fitting), max(1, fitting / self.safe)


def _timed(job: Callable[..., Any], *arguments: Any) -> tuple[Any, float]:
    start = time.thread_time()  # without the waits for other threads, which would keep the batches small
    return job(*arguments), time.thread_time() - start


@dataclass(frozen=True)
class Method:
    """How the numbers are got. With no `trials`, they are exact."""

    trials: int | None
    seed: int | None
    engine: str = "auto"
    workers: int | None = None
    executor: Executor | None = None
    progress: bool = True
    budget: float = 1
    best_play: bool | str = False
    """Whether the fighters play their best, or the name of the one who does. It is always exact."""

    @classmethod
    def chosen(
        cls, scenario: Scenario, trials: int | None, seed: int | None, exact: bool = False, *how: Any, **named: Any
    ) -> Self:
        """The user's choices, checked. `how` and `named` are the fields from `engine` on."""
        given = cls(None, None, *how, **named)
        exact = exact or bool(given.best_play)
        with located("workers"):
            workers = None if given.workers is None else read_whole(given.workers, 1, 1_024)
        method = replace(given, workers=workers, budget=read_budget(given.budget))
        if exact and method.engine != "auto":
            raise ScenarioError("exact odds use no sampling engine. Leave engine out, or leave exact out.")
        if not exact and method.budget != 1:
            raise ScenarioError("a budget is only for exact odds. Leave budget out, or ask for exact.")
        return method if exact else replace(method, trials=choose_trials(scenario, trials), seed=choose_seed(seed))

    def play(
        self, tasks: Iterable[Task], count: int = 1, trials: range | None = None, bar: Bar | None = None
    ) -> Iterator[tuple[Task, range, Any]]:
        """Each of `count` tasks with each batch of the trials and its answer, in order. All meet the same dice."""
        tasks, trials = iter(tasks), range(self.trials or 0) if trials is None else trials
        first, total = next(tasks), count * len(trials)
        engine = choose_engine(first.scenarios[0], total * len(first.scenarios), self.engine)
        pace = _Pace()
        jobs = (
            ((batches, batch), partial(_timed, batches.task.job, engine, self.seed or 0, batch))
            for batches in (_Batches(task, engine, trials, pace) for task in chain([first], tasks))
            for batch in batches
        )
        seconds = total * sum(scenario.plan.cost for scenario in first.scenarios)
        with bar or Bar("Playing", total, self.progress) as shown:
            done = spread_out(jobs, engine, seconds, self.workers, self.executor, shown)
            for (batches, batch), (answer, took) in done:
                if engine == "compiled":
                    batches.took(batch, took)
                yield batches.task, batch, answer
                shown.advance(len(batch))

    def totals(
        self, tasks: Iterable[Task], count: int = 1, trials: range | None = None, bar: Bar | None = None
    ) -> Iterator[tuple[Any, dict[Any, Any]]]:
        """As `play`, for jobs that give a dict of counts: each task's tag, with its batches added up."""
        for _, answers in groupby(self.play(tasks, count, trials, bar), lambda answer: id(answer[0])):
            total: dict[Any, Any] = {}
            for task, _, more in answers:  # noqa: B007 (they are all of one task)
                add_to(total, more)
            yield task.tag, total
