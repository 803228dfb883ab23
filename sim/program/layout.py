"""Where each number of the state is kept."""

from sim.program.statements import Cell
from sim.program.values import Value, Whole

TRIAL = Cell(0, 0, 1)
"""Where an engine puts the key of the trial's dice."""


class Layout(dict[str, int]):
    """The address of each field of the state. Programs that share a layout can take turns on one state."""

    def __init__(self, fighters: int) -> None:
        self.fighters = fighters
        self._cells: dict[tuple[str, int], Cell] = {}

    def __missing__(self, field: str) -> int:
        return self.setdefault(field, 1 + len(self) * self.fighters)

    def cell(self, field: str, who: Whole = 0) -> Cell:
        """One fighter's cell of a field."""
        if isinstance(who, Value):
            return Cell(self[field], who, self.fighters)
        cell = self._cells.get((field, who))
        return cell or self._cells.setdefault((field, who), Cell(self[field], who, self.fighters))

    def entry(self, field: str, length: int, place: Whole, who: Whole) -> Cell:
        """One entry of a list that each fighter has."""
        first, *_ = (self[f"{field} {number}"] for number in range(length))
        return Cell(first, place * self.fighters + who, length * self.fighters)
