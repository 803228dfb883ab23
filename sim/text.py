"""Matching words as people type and paste them, and putting numbers into words."""

import math
import unicodedata
from collections.abc import Iterable
from decimal import Decimal
from fractions import Fraction
from functools import lru_cache

from sim import limits
from sim.errors import ScenarioError, shown, suggest, unknown

_PASTED = str.maketrans(
    dict.fromkeys("\u2010\u2011\u2012\u2013\u2014\u2212\ufe63\uff0d", "-")
    | dict.fromkeys("\u200b\ufeff")
    | {"×": "*", "÷": "/", "\u2044": "/", "≤": "<=", "≥": ">=", "≠": "!="}
)


def tidy(value: object, wanted: str) -> str:
    """A value as lower-case text with plain signs and single spaces."""
    if isinstance(value, bool) or not isinstance(value, str | int | float):
        raise ScenarioError(f"expected {wanted}, not {shown(value)}.")
    if not isinstance(value, str) and not abs(value) < 10**18:
        raise ScenarioError(f"expected {wanted}, not {shown(value)}.")
    # A float goes by way of its shortest spelling, so that 16.9 is not read as 16.899999999999999.
    text = f"{Decimal(str(value)):.15f}".rstrip("0").rstrip(".") if isinstance(value, float) else str(value)
    if len(text) > limits.TEXT:
        raise ScenarioError(f"this is {len(text):,} characters long, and the limit is {limits.TEXT}.")
    return " ".join(text.translate(_PASTED).lower().split())


@lru_cache(maxsize=4096)
def fold(word: str) -> str:
    """What is left of a key or a name when case, spacing and the way an accent is stored are ignored."""
    text = unicodedata.normalize("NFC", word).translate(_PASTED).casefold().strip()
    # A dash parts words, except at the start, where it is a minus.
    return "_".join((text[:1] + text[1:].replace("-", " ")).replace("_", " ").split())


def find(word: str, options: Iterable[str]) -> str | None:
    """The option that this word spells, if any."""
    folded = fold(word)
    for option in options:
        if fold(option) == folded:
            return option
    return None


def read_word(value: object, options: Iterable[str], what: str = "a choice here") -> str:
    """One word from a fixed list."""
    options = list(options)
    word = str(value) if isinstance(value, str) else shown(value)
    found = find(word, options)
    if found is None:
        raise ScenarioError(unknown(word, f"{shown(value)} is not {what}.", suggest(word, options)))
    return found


def read_flag(value: object) -> bool:
    """True or false, also as yes or no."""
    return read_word(value, ("true", "false", "yes", "no", "1", "0")) in ("true", "yes", "1")


def say_number(number: float | Fraction, places: int = 1) -> str:
    """A number without needless decimals."""
    if not math.isfinite(number):
        return "–" if math.isnan(number) else "∞" if number > 0 else "-∞"
    text = f"{round(float(number), places) + 0.0:,.{places}f}"
    return text.rstrip("0").rstrip(".") if places else text


def count_of(number: float, thing: str) -> str:
    """Such as "1 round" or "3 rounds"."""
    text = say_number(number)
    return f"{text} {thing}" if text == "1" else f"{text} {thing}s"
