"""A game of fights, joined to the three engines."""

from collections.abc import Collection, Sequence

from sim.clock.fights import play_trial
from sim.clock.patient import Patient, follow
from sim.game.bout import LEAD, ON_THE_CARDS, STOPPED
from sim.game.further_columns import further_columns
from sim.game.game import Game
from sim.game.keys.file import GameFile
from sim.game.whole_trial import whole_trial
from sim.language.columns import Needs
from sim.program.builder import Program, Purpose
from sim.program.statements import Drop, Record, Store
from sim.scenario.plan import Part, Rows, Tell


class PlayableGame(Game):
    """What a ruleset's game is a subclass of."""

    def __init__(self, file: GameFile) -> None:
        super().__init__(file)
        self.are_apart = not (self.bout or self.healers)
        if self.crowd:
            self.why_not_exact = f"{'a card' if self.card else 'a brawl'} has no exact odds: it can go too many ways"

    @property
    def tallies(self) -> Collection[str]:
        """The counts, and the time of a death."""
        knockdowns = ("knockdowns_taken", "knocked_down") if self.has_knockdowns else ()
        return "hits_landed", "damage_dealt", *knockdowns, *further_columns(self)

    @property
    def asked_together(self) -> Needs:
        """Whether each is knocked down, if that can happen."""
        return {(place, "knocked_down"): None for place in (0, 1) if self.has_knockdowns}

    def write(self, purpose: Purpose) -> Program:
        """A whole trial as one program."""
        return whole_trial(self, purpose)

    def play(self, seed: int, number: int, tell: Tell | None = None) -> Rows:
        """One trial in SimPy."""
        return play_trial(self, self.start_processes, seed, number, tell)

    def start_processes(self, him: Patient) -> None:
        """Start the SimPy processes of a fighter's recovery."""
        for happening in self.happenings:
            him.start(follow(him, happening))

    def parts(self) -> Sequence[Part]:
        """For exact odds, a stoppage needs no judges' cards, and a decision needs no stoppages."""
        if not (self.bout and self.bout.has_judges):
            return ()
        no_lead = None if self.reads("lead") else Store(self.program("odds").layout.cell("lead"), 0)
        return {ON_THE_CARDS: _drop, LEAD: lambda _: no_lead}, {STOPPED: _drop}


def _drop(record: Record) -> Drop:
    return Drop(record.value)
