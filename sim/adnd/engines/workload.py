"""Estimating the work of exact odds before any is done, by counting states roughly."""

import math
from collections.abc import Sequence

from sim.adnd.engines.exact_bout import CARDS_APART, JUDGED, SIDES, counts_knockdowns, hp_that_matters
from sim.adnd.rules.attack import turn_of
from sim.adnd.rules.damage import Damage, Hurt, split
from sim.adnd.rules.tables import D20, MAGIC, RED, Fighter, Tables
from sim.adnd.scenario.prepare import Prepared
from sim.dice.rolls import faces_of
from sim.engines.replay import NEGLIGIBLE, REPLAY_SECONDS
from sim.engines.states import ROW_SECONDS

_STEP_SECONDS = 1e-3
_HOPELESS = 1e3  # seconds
_DEVIATIONS = 8  # this far from the mean, a state is negligible


def _sides(tables: Tables, dice: int) -> int:
    return len(faces_of(tables.faces, dice))


def _pools(tables: Tables, fighter: Fighter) -> int:
    return 1 + sum(_sides(tables, dice) - 1 for dice in tables.blows[fighter.first_blow : fighter.end_blow])


def _other_hurts(tables: Tables, fighter: Fighter) -> int:
    return _sides(tables, fighter.wounds) * _sides(tables, fighter.temporary)


class _Attacker:
    """Rough figures for one fighter's attacks on a fresh target, in one round."""

    def __init__(self, prepared: Prepared, side: int, round: int) -> None:
        tables = prepared.tables
        turn, boxer, hp = turn_of(tables, side, round), tables.boxers[side], tables.fighters[1 - side].hp
        swings = tables.swings[turn.swings : turn.swings + (D20 * D20 if boxer.second_roll else D20)]
        self.mean = self.square = self.stops = self.falls = 0.0
        self.branches = 0
        damages = {0}
        for swing in (swing for swing in swings if swing.hit):
            for face in faces_of(tables.faces, swing.damage):
                effect, share = tables.effects[turn.effects + swing.effect + face.total], face.chance / len(swings)
                left = hp - effect.damage
                knockout = tables.chances[effect.knockout + left * boxer.knockout_per_hp]
                knockout *= 1 - tables.chances[effect.resist + left * boxer.resist_per_hp]
                get_up = tables.chances[effect.get_up + left * boxer.get_up_per_hp]
                self.mean += share * effect.damage
                self.square += share * effect.damage**2
                self.stops += share * knockout * (1 - get_up)
                self.falls += share * get_up
                self.branches += 3
                damages.add(effect.damage)
        self.damages, self.most = len(damages), max(damages)


class _Target:
    """Rough figures for what one fighter has taken so far."""

    def __init__(self, prepared: Prepared, side: int) -> None:
        self.prepared, self.tables, self.side = prepared, prepared.tables, side
        self.fighter = self.tables.fighters[side]
        self.starts = _pools(self.tables, self.fighter)
        self.known: dict[tuple[int, int], _Attacker] = {}
        self.attacks = self.most = self.damages = self.replays = 0
        self.mean = self.variance = self.rested = 0.0
        self.unstopped, self.knockdowns, self.gets_up = 1.0, 1, False

    def endure(self, round: int) -> int:
        """Add a round of the other's attacks, and give their number."""
        tables, other = self.tables, 1 - self.side
        turn = turn_of(tables, other, round)
        if not turn.attacks:
            return 0
        if (turn.swings, turn.effects) not in self.known:
            new = self.known[turn.swings, turn.effects] = _Attacker(self.prepared, other, round)
            self.replays += new.branches * hp_that_matters(self.prepared, other)
        him = self.known[turn.swings, turn.effects]
        self.gets_up |= him.falls > 0
        if self.gets_up and counts_knockdowns(tables, self.side):
            self.knockdowns = min(round, tables.ring.knockdown_limit or 20)
        self.attacks += turn.attacks
        self.most, self.damages = him.most, him.damages
        self.mean += turn.attacks * him.mean
        self.variance += turn.attacks * max(0, him.square - him.mean**2)  # rounding can take it below 0
        self.unstopped *= (1 - him.stops) ** turn.attacks
        return turn.attacks

    @property
    def span(self) -> float:
        """How many totals of damage he may have taken."""
        return 1 + min(self.attacks * self.most, _DEVIATIONS * math.sqrt(self.variance))

    def states(self, corner: int) -> float:
        """How many states he may be standing in, which is 0 once he has surely been worn down."""
        least = self.mean - self.rested - _DEVIATIONS * math.sqrt(self.variance)
        if self.tables.ring.count_at_zero:
            least = min(least, self.fighter.hp / 2)
        pools = min(max(0, self.fighter.hp - max(0, least)), self.starts + self.span + corner - 2)
        return pools * _other_hurts(self.tables, self.fighter) * self.knockdowns


def _scores(prepared: Prepared, pair: Sequence[_Target], round: int) -> dict[str, float]:
    """How many times over each part of a tally multiplies the states, if it is carried."""
    rested, spans, attacks = pair[RED].rested, sum(him.span for him in pair), sum(him.attacks for him in pair)
    periods, into_period = divmod(round - 1, prepared.period_length)
    # With no corners and no count at zero, the pools tell most of what the cards do.
    hidden = 4 * rested + 10 * prepared.tables.ring.count_at_zero
    # Knockdowns cost points. Where the states do not count them already, the cards must tell them apart.
    falls = min(round, _DEVIATIONS) if any(him.gets_up and him.knockdowns == 1 for him in pair) else 1
    return {
        "damage": min(spans / 2, sum(him.starts for him in pair) - 1 + hidden),
        "hits": min(attacks, 6 * math.sqrt(attacks)) / 2 + 1,
        "period_damage": 1 + min(spans, into_period * sum(him.most * him.attacks for him in pair) / round),
        "points": 1 + min(periods, _DEVIATIONS * math.sqrt(periods)) * (2 if hidden else 1 / 2) * falls,
        "knockdowns": min(round, 10) if any(him.gets_up for him in pair) else 1,
    }


def bout_work(prepared: Prepared, count: tuple[str, int] | None = None) -> dict[str, float]:
    """The seconds that a bout takes, under its cause. `count` is a part of a tally that is carried as well."""
    tables, ring = prepared.tables, prepared.tables.ring
    if not ring.rounds:
        return {}
    corner, pair = faces_of(tables.faces, ring.corner), [_Target(prepared, side) for side in SIDES]
    rest = sum(face.total * face.chance for face in corner)
    gaps, seconds = () if count else JUDGED.get(ring.judging, ()), 0.0
    for round in range(1, ring.rounds + 1):
        attacks, scores = max(him.endure(round) for him in pair), _scores(prepared, pair, round)
        cards = math.prod(scores[field] for field in gaps)
        states = math.prod(him.states(len(corner)) for him in pair) * (scores[count[0]] if count else cards)
        gets_up, damages = any(him.gets_up for him in pair), max(him.damages for him in pair)
        unstopped = math.prod(him.unstopped for him in pair)
        rows = damages * (12.0 if gets_up else 8.0 if unstopped < 1 else 3.0)
        if cards >= CARDS_APART:
            rows = rows / cards + (damages + 1) * (5 if gets_up else 2)
        seconds += attacks * (states * rows * ROW_SECONDS + 2 * _STEP_SECONDS)
        if rest and turn_of(tables, RED, round).bell:
            seconds += states * len(corner) * 2 * ROW_SECONDS
            for him in pair:
                him.rested += rest
        if not states or unstopped < NEGLIGIBLE or seconds > _HOPELESS:
            break
    seconds += sum(him.replays * him.knockdowns for him in pair) * REPLAY_SECONDS
    carried = f"counting {count[0]}" if count else "the judges' cards" if gaps else "any knockdowns"
    hit_points = " and ".join(f"{fighter.hp:,}" for fighter in tables.fighters)
    return {f"a bout of up to {ring.rounds:,} rounds, at {hit_points} hit points, with {carried}": seconds}


def recovery_work(prepared: Prepared, names: Sequence[str]) -> dict[str, float]:
    """The seconds that each fighter's recovery takes, under its cause."""
    tables, rules, work = prepared.tables, prepared.tables.recovery, {}
    for place, (name, fighter) in enumerate(zip(names, tables.fighters, strict=True)):
        rolled = [*tables.blows[fighter.first_blow : fighter.end_blow], fighter.wounds, fighter.temporary]
        *blows, wounds, carried = (faces_of(tables.faces, dice)[-1].total for dice in rolled)
        pools, pool = _pools(tables, fighter), sum(blows)
        seconds = pools * sum(_sides(tables, dice) for dice in rolled[:-2]) * ROW_SECONDS / 2
        if tables.ring.rounds:
            most = prepared.calling[1 - place].most_damage
            dealt = most * sum(turn.attacks for turn in tables.turns[1 - place :: 2])
            pools, pool = min(fighter.hp + most, pools + dealt), min(fighter.hp + most, pool + dealt)
        damages = pools * _other_hurts(tables, fighter)
        can_be_out = fighter.knocked_out or tables.ring.rounds
        timers = _sides(tables, rules.timer) + _sides(tables, rules.failed_timer) if can_be_out else 1
        lameness = _sides(tables, rules.useless_for) if fighter.useless else 1
        seconds += damages * (timers * lameness * (lameness + 4) * ROW_SECONDS + 2 * REPLAY_SECONDS)
        seconds += lameness**2 * fighter.useless.bit_count() * REPLAY_SECONDS
        work[f"the {damages * timers * lameness:,} ways that {name}'s damage and timers can be rolled"] = seconds
        doses = tables.doses[fighter.first_dose : fighter.end_dose]
        cause = (
            f"{name}'s {len(doses)} healings, with {sum(_sides(tables, dose.at) for dose in doses):,} possible times"
        )
        worst = split(rules, Hurt(pool, wounds, carried))
        # A Useless location soon comes back or is healed, so about half of its rolls are still told apart.
        work[cause] = _healing_work(tables, fighter, damages, worst, timers * (lameness + 1) // 2)
    return work


def _healing_work(tables: Tables, fighter: Fighter, starts: int, worst: Damage, timers: int) -> float:
    doses = tables.doses[fighter.first_dose : fighter.end_dose]
    times = [faces_of(tables.faces, dose.at) for dose in doses]
    amounts = [min(sum(worst), faces_of(tables.faces, dose.amount)[-1].total) for dose in doses]
    rounds = {face.total for faces in times for face in faces}
    # Magic works down one line of damage, normal first. Time and medicine lead off that line.
    lines = 1 + min(worst.normal, sum(dose.kind != MAGIC for dose in doses) + max(rounds, default=0) // 20)
    damages = min(starts * (min(sum(worst), sum(amounts)) + 1) * lines, (worst.normal + 1) * (worst.temporary + 1))
    seconds = len(rounds) * (2 * damages * REPLAY_SECONDS + _STEP_SECONDS)
    for dose, own in zip(doses, times, strict=True):
        early, late = own[0].total, own[-1].total
        open_ = sum(len(other) > 1 and other[0].total <= late and early <= other[-1].total for other in times)
        states = 2 ** min(open_, 60) * damages + starts * timers * (1 + open_ * _sides(tables, dose.amount))
        seconds += len(own) * (states * (2 + _sides(tables, dose.amount) / 2) * ROW_SECONDS + _STEP_SECONDS)
        seconds += damages * _sides(tables, dose.amount) * REPLAY_SECONDS
    return seconds
