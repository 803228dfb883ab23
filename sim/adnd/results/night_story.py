"""Telling a night that several fighters share: healers, a card or a brawl."""

from typing import Any

from sim.adnd.results.bout_story import BoutStory
from sim.adnd.results.recovery_story import RecoveryStory
from sim.adnd.results.story import Seen
from sim.adnd.scenario.columns import DRAW, UNFINISHED, WIN
from sim.adnd.scenario.night_columns import stage_names
from sim.dice.recorded import as_d100
from sim.program.values import LARGEST, NEVER
from sim.results.timeline import BOUT, NIGHT
from sim.text import count_of

_NOBODY: dict[str, Any] = {"fighter": "", "hp": None}


class NightStory(BoutStory, RecoveryStory):
    """Each line has its time on the night's clock. That starts at the first bell, or else when a lone bout ends."""

    start = 0
    treatment = ""

    def write(self, seen: Seen, event: str, text: str, **changes: Any) -> None:
        """A line about the event's fighter."""
        if seen.phase == BOUT and not self.game.crowd:
            self.start = seen.clock
        else:
            own = (each.time for each in reversed(self.events) if each.fighter == self.names[seen.who])
            changes["time"] = next(own) if event == "never" else seen.clock - self.start
        if seen.phase == BOUT and self.game.card:
            changes["bout"] = seen.bout + 1
        super().write(seen, event, text, **changes)

    def shared_healer(self, seen: Seen) -> None:
        """Whether and when he comes."""
        name, _, healer = self.game.healers[seen.healer]
        doses = "" if healer.doses is None else f"{count_of(healer.doses, 'dose')} of "
        when = f"will come in {self.game.clock.say(seen.at)}" if seen.at else "is at hand"
        text = f"{name} does not come" if seen.at == NEVER else f"{name} {when}, with {doses}{healer.remedy}"
        roll = f" ({as_d100(seen.draw, seen.odds)})" if seen.odds < LARGEST else ""
        self.write(seen, "healer", f"{text}{roll}.", **_NOBODY)

    def treated(self, seen: Seen) -> None:
        """It goes on the line of its dose."""
        name, _, healer = self.game.healers[seen.healer]
        self.treatment = f"{name} treats him, with dose {seen.given}{f' of {healer.doses}' if healer.doses else ''}. "

    def dose(self, seen: Seen) -> None:
        """A dose, and who gave it."""
        super().dose(seen)
        self.events[-1], self.treatment = self.events[-1]._replace(text=self.treatment + self.events[-1].text), ""

    # A card.

    def arrives(self, seen: Seen) -> None:
        """How he comes. Like the blows of a bout, this is left out of the brief story."""
        self.write(seen, "arrives", f"{self.names[seen.who]} comes with {seen.hp} hp.", phase=BOUT, bout=0)

    def called(self, seen: Seen) -> None:
        """Two are called to the ring."""
        assert self.game.card
        pair = (seen.who, seen.hp, seen.absent, seen.dead), (seen.foe, seen.foe_hp, seen.foe_absent, seen.foe_dead)
        stage = f", in {stage_names(self.game)[seen.stage]}" if self.game.card.format == "bracket" else ""
        red, blue = (f"{self.names[who]} ({hp} of {self.game.characters[who].hp} hp)" for who, hp, *_ in pair)
        self._announce(seen, "called", f"Bout {seen.number + 1}{stage}: {red} against {blue}.")
        for who, hp, absent, dead in pair:
            if absent:
                text = f"{self.names[who]} is {'dead' if dead else 'unconscious'}, and forfeits."
                self.write(seen, "forfeits", text, phase=NIGHT, bout=seen.number + 1, fighter=self.names[who], hp=hp)

    def _announce(self, seen: Seen, event: str, text: str) -> None:
        self.write(seen, event, text, phase=NIGHT, bout=seen.number + 1, **_NOBODY)

    def verdict(self, seen: Seen) -> None:
        """On a card, this is all that the brief story has of a bout."""
        super().verdict(seen)
        if self.game.card:
            text = f"Bout {seen.bout + 1} ends in round {seen.round}. {self.events[-1].text}"
            self.events[-1] = self.events[-1]._replace(phase=NIGHT, text=text)

    def settled(self, seen: Seen) -> None:
        """What a bout means for the card."""
        assert self.game.card
        red, blue, form = self.names[seen.who], self.names[seen.foe], self.game.card.format
        if form == "bracket" and not seen.decided:
            self._announce(seen, "lots", f"Lots decide that {red if seen.stays else blue} goes on.")
        elif form == "series":
            self._announce(seen, "standing", f"Bouts won: {red} {seen.wins}, {blue} {seen.foe_wins}.")
        if seen.champion or seen.foe_champion:
            self._announce(seen, "champion", f"{red if seen.champion else blue} is champion.")
        elif seen.over:
            end = "The series ends level" if form == "series" else f"The gauntlet is over for {red}"
            self._announce(seen, "champion", f"{end}, and nobody is champion.")

    # A brawl.

    def steps_in(self, seen: Seen) -> None:
        """In a brawl, what he needs to hit depends on whom he attacks."""
        if not self.game.sides:
            return super().steps_in(seen)
        who, self.rolls = self.game.characters[seen.who], []
        state = "" if who.sheet.state == "ready" else f" He is {who.sheet.state}."
        return self.write(seen, "steps in", f"{who.name} has {seen.hp} hp, and is with {who.sheet.side}.{state}")

    def targets(self, _: Seen) -> None:
        """His target is named when he attacks. The dice that he picked him with are not told."""
        self.rolls = []

    def rolls_initiative(self, seen: Seen) -> None:
        """Everybody's goes on one line."""
        last, own, self.rolls = self.events[-1], f"{seen.own} for {self.names[seen.who]}", []
        if (last.event, last.round) == ("initiative", seen.round):
            self.events[-1] = last._replace(text=f"{last.text[:-1]}, {own}.")
        else:
            self.write(seen, "initiative", f"Initiative is {own}.", **_NOBODY)

    def is_left(self, seen: Seen) -> None:
        """Each of several blows at once was told as if it were the only one."""
        name = self.names[seen.who]
        told = next(event.hp for event in reversed(self.events) if event.fighter == name and event.hp is not None)
        if told != seen.hp:
            self.write(seen, "is hit", f"As the blows land, {name} is left with {seen.hp} hp.")

    def brawl_bell(self, seen: Seen) -> None:
        """The end of a period."""
        self.write(seen, "bell", f"The bell ends period {seen.period}.", **_NOBODY)

    def side_ends(self, seen: Seen) -> None:
        """A side's result is told for the first of its fighters."""
        sides = [self.game.side_of(who) for who in self.game.characters]
        if sides.index(sides[seen.who]) == seen.who:
            result = {WIN: "a win", DRAW: "a draw", UNFINISHED: "unfinished"}.get(seen.result, "a loss")
            text = f"For {self.game.sides[sides[seen.who]]} the brawl is {result}, with {seen.standing} left standing."
            self.write(seen, "verdict", text, **_NOBODY)
