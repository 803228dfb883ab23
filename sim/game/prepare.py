"""From a game to the plan that the engines play and the studies ask of."""

from dataclasses import replace

from sim import limits
from sim.errors import Faults
from sim.game.checks.cautions import cautions
from sim.game.checks.faults import check, triggers_that_never_fire
from sim.game.checks.unread import unread_names
from sim.game.columns import metrics_of, period_metrics
from sim.game.game import Game
from sim.game.keys.card_and_healers import names_of
from sim.game.night_columns import all_columns, all_metrics, is_league
from sim.scenario.family import Origin
from sim.scenario.plan import Plan

_EVENT_SECONDS = 5e-6


def prepare(game: Game, origin: Origin) -> Plan:
    """Refuse whatever could go wrong in play, and say what can be asked."""
    game.columns = all_columns(game)
    check(game, origin)
    cost, worst_cost = _costs(game)
    unread = tuple(unread_names(game))
    plan = Plan(
        game,
        tuple(character.name for character in game.characters),
        game.clock,
        metrics=all_metrics(game, metrics_of(game)),
        headline=_headline(game),
        waiting="wake",
        health={name: kind.label for name, kind in game.health.items()},
        cost=cost,
        worst_cost=worst_cost,
        unread=unread,
        reads=frozenset(key for number in game.numbers_read() for key in game.keys_behind(number)),
        moves=tuple(move.name for move in game.moves.values()),
        duel=game.bout is not None and not game.crowd,
        prize="champion" if game.card else "win" if game.bout else "",
        runners=_runners(game),
        alike={entry: names_of(entry, sheet.count) for entry, sheet in game.file.fighters.items() if sheet.count},
        notes=tuple(dict.fromkeys(cautions(game, origin, unread))),
    )
    if origin.as_written:
        Faults(triggers_that_never_fire(game, plan, origin)).check()
    if not game.card:
        return plan
    bouts = game.but(by_bout=True, rows=2 * len(game.pairings))
    bouts.columns = all_columns(bouts)
    return replace(plan, bouts=replace(plan, game=bouts, fighters=tuple(map(str, range(bouts.rows))), metrics={}))


def _runners(game: Game) -> dict[str, tuple[str, ...]]:
    cast = game.characters
    if game.sides:
        return {side: tuple(who.name for who in cast if game.side_of(who) == n) for n, side in enumerate(game.sides)}
    is_gauntlet = game.card and game.card.format == "gauntlet"
    return {who.name: (who.name,) for who in (cast[:1] if is_gauntlet else cast)}


def _headline(game: Game) -> tuple[str, ...]:
    if is_league(game):
        return "champion", "points_mean", "bouts_missed_mean"
    if game.card:
        return "champion", "forfeited", "any_forfeit"
    if game.sides:
        return "win", "left_standing_mean", "rounds_mean", "all_awake_median"
    if game.bout:
        return "win", "went_distance", "rounds_mean", *list(period_metrics(game))[:1], "wake_mean"
    return "wake_median", "wake_p90", "wake_mean"


def _costs(game: Game) -> tuple[float, float]:
    """About how long SimPy takes over a usual trial, and over the longest."""
    fighters, doses = len(game.characters), len(game.file.healing)
    step = 1 + len(game.lines) / 40
    recovering, fighting = fighters * (10 + 3 * doses), 6 * step * game.rounds * fighters
    turns = fighters * len(game.triggers("every")) * step
    usual = recovering + game.usual_work() + min(fighting, 60 * step) + 300 * turns
    worst = recovering + fighters * doses**2 / 10 + fighting + limits.TURNS * turns
    if game.crowd:  # each fighter's share of a lone bout is what he does in each of his, or to each of his enemies
        times = 2 * len(game.pairings) / fighters if game.card else 1 + fighters / 20
        usual, worst = (usual + 60 * step * fighters) * times, worst * times
    for _, _, healer in game.healers:
        usual += fighters * (30 + min(healer.doses or 30, 30))
        worst += fighters * (healer.doses or limits.TURNS)
    return usual * _EVENT_SECONDS, worst * _EVENT_SECONDS
