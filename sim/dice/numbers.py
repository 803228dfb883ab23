"""Numbers, shares and percentages, as people type and paste them."""

import re
from fractions import Fraction

from sim.errors import ScenarioError, shown
from sim.text import tidy

_NUMBER = re.compile(r"([+-]?) ?(?:([0-9]{1,18}) ?/ ?([0-9]{1,18})|([0-9]{0,18})(?:([.,])([0-9]{1,18}))?)")
_THOUSANDS = re.compile(r"[+-]?[1-9][0-9]{0,2},[0-9]{3}")
_FINEST = 10**9  # keeps a share times any damage inside 64 bits


def as_number(text: str) -> Fraction | None:
    """The number that tidied text spells, or None if it is something else."""
    if _THOUSANDS.fullmatch(text):
        raise ScenarioError(
            f'the comma in "{text}" could mark thousands or decimals. '
            f"Write {text.replace(',', '')} or {text.replace(',', '.')}."
        )
    match = _NUMBER.fullmatch(text)
    if not match or not (match[2] or match[4] or match[6]):
        return None
    if match[2] and not int(match[3]):
        raise ScenarioError(f'"{text}" divides by zero.')
    size = Fraction(int(match[2]), int(match[3])) if match[2] else Fraction(f"0{match[4]}.{match[6] or 0}")
    return -size if match[1] == "-" else size


def check_point(text: str) -> None:
    """Refuse "1.000" where a count is needed, as much of the world writes a thousand so."""
    if _THOUSANDS.fullmatch(text.replace(".", ",")):
        mark, digits = "point" if "." in text else "comma", re.sub("[.,]", "", text)
        raise ScenarioError(
            f"the {mark} in {shown(text)} could mark thousands or decimals. For {digits}, write only the digits."
        )


def read_number(value: object, wanted: str = "a number") -> Fraction:
    """A number such as 3, "3/2" or "4,5"."""
    number = as_number(tidy(value, wanted))
    if number is None:
        raise ScenarioError(f"expected {wanted}, not {shown(value)}.")
    return number.limit_denominator(_FINEST)


def read_whole(value: object, low: int, high: int) -> int:
    """A whole number within limits."""
    if type(value) is int and low <= value <= high:
        return value
    wanted = f"a whole number from {low:,} to {high:,}"
    check_point(text := tidy(value, wanted))
    number = read_number(value, wanted)
    if number.denominator != 1:
        raise ScenarioError(f"expected {wanted}, not {shown(value)}.")
    if low > 0 and text.startswith("+"):
        raise ScenarioError(
            f"{shown(value)} looks like a modifier, and this is the whole value. Write it with no sign."
        )
    if not low <= number <= high:
        raise ScenarioError(f"{shown(value)} is past the limit: expected {wanted}.")
    return int(number)


def read_share(value: object) -> Fraction:
    """A part of a whole: "25%", "1/4" or 0.25."""
    wanted = 'a share such as "25%", "1/4" or 0.25'
    text = tidy(value, wanted)
    percent = text.endswith("%")
    share = read_number(text.removesuffix("%"), wanted) / (100 if percent else 1)
    if 1 < share <= 100 and not percent and "/" not in text:
        raise ScenarioError(f'a bare {text} is not a share. Did you mean "{text}%"?')
    if not 0 <= share <= 1:
        raise ScenarioError(f"{shown(value)} is not between 0% and 100%.")
    return share


def read_percent(value: object) -> Fraction:
    """A number on the scale of 0 to 100: 40 or "40%"."""
    wanted = 'a percentage such as 40 or "40%"'
    text = tidy(value, wanted)
    percent = read_number(text.removesuffix("%"), wanted)
    if 0 < percent < 1 and not text.endswith("%"):
        raise ScenarioError(
            f'a bare {text} is ambiguous as a percentage. Write "{float(percent * 100):g}%" or "{float(percent):g}%".'
        )
    if not 0 <= percent <= 100:
        raise ScenarioError(f"{shown(value)} is not between 0% and 100%.")
    return percent
