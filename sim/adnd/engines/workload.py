"""Estimating the work of exact odds before any is done. The estimates count states, and err on the high side."""

import math
from collections.abc import Sequence

from sim.adnd.engines.exact_bout import JUDGED, SIDES, counts_knockdowns, hp_that_matters
from sim.adnd.rules.attack import turn_of
from sim.adnd.rules.tables import D20, MAGIC, RED, Fighter, Tables
from sim.adnd.scenario.prepare import Prepared
from sim.dice.rolls import faces_of
from sim.engines.replay import NEGLIGIBLE, REPLAY_SECONDS
from sim.engines.states import ROW_SECONDS

_STEP_SECONDS = 1e-3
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
        self.mean = self.square = self.stops = self.falls = self.branches = 0.0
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
        self.ways = len(damages) * (3 if self.falls else 2)
        self.most = max(damages)


def bout_work(prepared: Prepared, count: tuple[str, int] | None = None) -> dict[str, float]:
    """The seconds that a bout takes, under its cause. `count` is a part of a tally that is carried as well."""
    tables, ring = prepared.tables, prepared.tables.ring
    if not ring.rounds:
        return {}
    corner = faces_of(tables.faces, ring.corner)
    rested = sum(face.total * face.chance for face in corner)
    known: dict[tuple[int, ...], _Attacker] = {}
    made, dealt, squares, relief, alive, seconds, round, most = [0, 0], [0.0, 0.0], [0.0, 0.0], 0.0, 1.0, 0.0, 0, 1.0
    gaps = () if count else JUDGED.get(ring.judging, ())
    while round < ring.rounds and alive > NEGLIGIBLE and seconds < 1e3:
        round, states, ways, spans, attacks = round + 1, 1.0, 1, [], 0
        for side in SIDES:
            turn, target = turn_of(tables, side, round), tables.fighters[1 - side]
            states *= _other_hurts(tables, target)
            reach = _pools(tables, target) + made[side] * prepared.calling[side].most_damage
            spread = 1 + _DEVIATIONS * math.sqrt(squares[side])
            spans.append(min(reach, spread))
            states *= min(target.hp, reach, _pools(tables, target) + spread + len(corner))
            if dealt[side] - relief - spread > target.hp and not ring.count_at_zero:
                alive = 0
            if not turn.attacks:
                continue
            alike = (side, turn.swings, turn.effects)
            knockdowns = min(round, ring.knockdown_limit or 20) if counts_knockdowns(tables, 1 - side) else 1
            if alike not in known:
                known[alike] = _Attacker(prepared, side, round)
                seconds += known[alike].branches * hp_that_matters(prepared, side) * knockdowns * REPLAY_SECONDS
            him = known[alike]
            states *= knockdowns if him.falls else 1
            made[side] += turn.attacks
            dealt[side] += turn.attacks * him.mean
            squares[side] += turn.attacks * max(0, him.square - him.mean**2)  # rounding can take it below 0
            alive *= (1 - him.stops) ** turn.attacks
            ways, attacks = max(ways, him.ways), max(attacks, turn.attacks)
        follows_pools = not rested and not ring.count_at_zero
        scores = {
            "damage": 1 if follows_pools else min(sum(spans) / 2, 1 + 4 * relief + 10 * ring.count_at_zero),
            "hits": min(sum(made), 4 * math.sqrt(sum(made))) / 2 + 1,
            "period_damage": min(sum(spans), 1 + 3 * ((round - 1) % prepared.period_length) * ways / 2),
            "points": min(round // prepared.period_length, 4 * math.sqrt(round / prepared.period_length)) + 1,
            "knockdowns": min(round, 10),
        }
        states *= math.prod(scores[field] for field in gaps) * (scores[count[0]] if count else 1)
        most = max(most, states)
        seconds += attacks * (states * ways * 4 * ROW_SECONDS + 2 * _STEP_SECONDS)
        if turn_of(tables, RED, round).bell and rested:
            seconds += states * len(corner) * 2 * ROW_SECONDS
            relief += rested
    carried = f"counting {count[0]}" if count else "the judges' cards" if gaps else "any knockdowns"
    hit_points = " and ".join(f"{fighter.hp:,}" for fighter in tables.fighters)
    return {f"a bout of up to {ring.rounds:,} rounds, at {hit_points} hit points, with {carried}": seconds}


def recovery_work(prepared: Prepared, names: Sequence[str]) -> dict[str, float]:
    """The seconds that each fighter's recovery takes, under its cause."""
    tables, rules, work = prepared.tables, prepared.tables.recovery, {}
    for place, (name, fighter) in enumerate(zip(names, tables.fighters, strict=True)):
        rolled = [*tables.blows[fighter.first_blow : fighter.end_blow], fighter.wounds, fighter.temporary]
        pools, worst = _pools(tables, fighter), sum(faces_of(tables.faces, dice)[-1].total for dice in rolled)
        seconds = pools * sum(_sides(tables, dice) for dice in rolled[:-2]) * ROW_SECONDS / 2
        if tables.ring.rounds:
            most = prepared.calling[1 - place].most_damage
            dealt = most * sum(turn.attacks for turn in tables.turns[1 - place :: 2])
            pools, worst = min(fighter.hp + most, pools + dealt), min(fighter.hp + most, worst + dealt)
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
        work[cause] = _healing_work(tables, fighter, damages, worst, timers * lameness)
    return work


def _healing_work(tables: Tables, fighter: Fighter, starts: int, worst: int, timers: int) -> float:
    doses = tables.doses[fighter.first_dose : fighter.end_dose]
    times = [faces_of(tables.faces, dose.at) for dose in doses]
    amounts = [min(worst, faces_of(tables.faces, dose.amount)[-1].total) for dose in doses]
    rounds = {face.total for faces in times for face in faces}
    # Magic works down one line of damage, normal first. Time and medicine lead off that line.
    lines = 1 + min(worst // 4, sum(dose.kind != MAGIC for dose in doses) + max(rounds, default=0) // 20)
    damages = min(starts * min(worst + 1, sum(amounts) + 1) * lines, (worst + 1) * (worst // 4 + starts))
    seconds = len(rounds) * (2 * damages * REPLAY_SECONDS + _STEP_SECONDS)
    for dose, own in zip(doses, times, strict=True):
        early, late = own[0].total, own[-1].total
        open_ = sum(len(other) > 1 and other[0].total <= late and early <= other[-1].total for other in times)
        states = 2 ** min(open_, 60) * damages / 2 + starts * timers * (1 + open_ * _sides(tables, dose.amount))
        seconds += len(own) * (states * (2 + _sides(tables, dose.amount) / 2) * ROW_SECONDS + _STEP_SECONDS)
        seconds += damages * _sides(tables, dose.amount) * REPLAY_SECONDS
    return seconds
