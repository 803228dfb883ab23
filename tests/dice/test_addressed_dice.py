"""The addressed dice are uniform, and independent along every part of an address."""

import math
from collections import Counter
from itertools import combinations, product

import pytest
from addresses import Cup

from sim.dice.notation import read_dice
from sim.dice.rolls import PURPOSES, mix
from sim.engines.python import as_function
from sim.program.builder import Program
from sim.program.layout import TRIAL, Layout
from sim.program.sentences import d100
from sim.program.values import LARGEST, odds

ROLLS = 10_000
ADDRESS = {"seed": 7, "trial": 3, "fighter": 0, "purpose": 5, "occurrence": 2}


def die(sides, seed, trial, fighter, purpose, occurrence):
    return Cup(seed, trial, fighter).die(purpose, occurrence, sides)


def assert_uniform(seen, cells):
    """Chi-squared is within 4.5 standard deviations either way (Wilson and Hilferty): too even is suspect too."""
    counts, expected, freedom = Counter(seen), len(seen) / cells, cells - 1
    assert len(counts) == cells
    squares = sum((count - expected) ** 2 / expected for count in counts.values())
    variance = 2 / (9 * freedom)
    assert abs((squares / freedom) ** (1 / 3) - 1 + variance) < 4.5 * math.sqrt(variance)


def loaded(operation, argument):
    """What an operation of a program gives for each draw."""
    program = Program(Layout(1))
    step = as_function(program, operation(program, program.load(TRIAL, 0, LARGEST), argument))
    return lambda draw: step({TRIAL.first: draw}, None)


def test_the_mixer_gives_splitmix64s_reference_outputs():
    outputs = [6457827717110365317, 3203168211198807973, 9817491932198370423, 4593380528125082431]
    assert [mix(1234567, counter) for counter in range(4)] == outputs


@pytest.mark.parametrize("part", ["seed", "trial", "fighter", "occurrence"])
def test_a_run_of_addresses_is_uniform_singly_and_in_pairs(part):
    rolls = [die(10, **ADDRESS | {part: number}) for number in range(2 * ROLLS)]
    assert set(rolls) == set(range(1, 11))
    assert_uniform(rolls, 10)
    assert_uniform(list(zip(rolls[::2], rolls[1::2], strict=True)), 100)


@pytest.mark.parametrize("part", ["seed", "fighter", "purpose", "occurrence"])
def test_neighbouring_addresses_are_independent_across_trials(part):
    addresses = (ADDRESS | {"trial": trial} for trial in range(ROLLS))
    assert_uniform([(die(10, **at), die(10, **at | {part: at[part] + 1})) for at in addresses], 100)


def test_every_two_purposes_are_independent():
    cups = [Cup(1, trial, 0) for trial in range(1_000)]
    rolls = [[dice.die(purpose, 0, 6) for dice in cups] for purpose in range(PURPOSES)]
    for first, second in combinations(rolls, 2):
        assert_uniform(list(zip(first, second, strict=True)), 36)


def test_no_two_nearby_addresses_share_a_draw():
    addresses = list(product(range(10), range(20), range(4), range(PURPOSES), range(3)))
    assert len({Cup(*at[:3]).draw(*at[3:]) for at in addresses}) == len(addresses)


@pytest.mark.parametrize(("text", "sides"), [("1d8", [8]), ("3d6", [6] * 3), ("1d4+1d20", [4, 20]), ("7d2", [2] * 7)])
def test_each_total_takes_its_share_of_the_draws_in_order(text, sides):
    roll = loaded(Program.roll, [read_dice(text)])
    totals = sorted(map(sum, product(*(range(1, side + 1) for side in sides))))
    for number, total in enumerate(totals):
        # Both ends of each throw's share, but for what rounding may move.
        for draw in (number * 2**53 // len(totals) + 99, (number + 1) * 2**53 // len(totals) - 99):
            assert roll(draw) == total


@pytest.mark.parametrize("sides", [2, 3, 20, 997, 1_000])
def test_the_lowest_and_highest_draws_stay_on_the_die(sides):
    for draw, total in ((0, 1), (2**53 - 1, sides)):
        assert loaded(Program.die, sides)(draw) == total
        assert loaded(Program.chance, odds(1, sides))(draw) == (total == 1)


@pytest.mark.parametrize(
    ("draw", "chance", "told"),
    [(0.875, 0.88, "88 against 88%"), (0.885, 0.88, "89 against 88%"), (0.0425, 0.045, "4.3 against 4.5%")],
)
def test_a_check_is_told_as_a_roll_that_agrees_with_its_outcome(draw, chance, told):
    assert d100(int(draw * 2**53), int(chance * 2**53)) == told
