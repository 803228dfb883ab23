"""The round clock that SimPy processes share."""

from collections.abc import Generator
from typing import Any

import simpy
from simpy.events import NORMAL

Process = Generator[simpy.Event, Any, None]


class Wait(simpy.Event):
    """A timeout that also says where in its round it falls: lower steps go first.

    SimPy's own timeouts tie in the order that they were made, which is not the order of the rules.
    """

    def __init__(self, env: simpy.Environment, rounds: int, step: int) -> None:
        self.env, self.callbacks, self._ok, self._value = env, [], True, None
        env.schedule(self, NORMAL + 1 + step, rounds)  # type: ignore[arg-type]  # any int is a priority
